//! The functions that machine code calls. Each public function gives the address of one, which takes the VM first.
//!
//! Only those that return a status may run a script or the collector. Any other that cannot do its job without one,
//! or fails, returns zero with nothing changed, and the interpreter does the instruction instead.

use std::ptr;

use super::{CONTINUE, EXITED, host, nested};

use crate::heap::{Header, SizeClass};
use crate::interpreter::machine;
use crate::interpreter::{Ip, closure, elements, fields, service_before, userdata};
use crate::operations::Outcome;

use crate::table::array_index;
use crate::thread::{Place, Variable};
use crate::value::Slot;
use crate::{Builtin, Cursor, Metamethod, Str, Table, Userdata, Value, Vm};

macro_rules! helpers {
    ($($(#[$doc:meta])* fn $name:ident($($parameter:ident: $type:ty),*) -> $result:ty $body:block)*) => {$(
        $(#[$doc])*
        pub fn $name() -> u64 {
            extern "C" fn helper($($parameter: $type),*) -> $result $body
            helper as *const () as usize as u64
        }
    )*};
}

/// The address of the helper that takes a unit and the number of one of its exits, and returns a status.
pub fn exit() -> u64 {
    super::unit::exit as *const () as usize as u64
}

/// What machine code calls for a function that has none of its own.
pub(crate) fn default_entry() -> usize {
    enter_in_full() as usize
}

/// Leaves a value for machine code, and returns its address.
fn result(vm: &Vm, value: Value<'_>) -> *const Slot {
    vm.tier.results[0].set(value);
    &vm.tier.results[0]
}

fn outcome(vm: &Vm, outcome: crate::Result<Outcome<'_>>) -> *const Slot {
    if let Ok(Outcome::Value(value)) = outcome { result(vm, value) } else { ptr::null() }
}

/// Does what is due at a safepoint, before the instruction that the innermost frame has saved.
fn safepoint(vm: &Vm) -> i64 {
    if !vm.tier.may_nest() {
        return CONTINUE;
    }
    match service_before(vm.frame().ip.get(), vm, 0.0) {
        Some(control) => nested::status(control),
        None if vm.tier.is_enabled() => 0,
        None => CONTINUE,
    }
}

#[inline(never)]
fn get_inherited(vm: &Vm, table: &Table, name: &Str) -> *const Slot {
    match table.metatable().and_then(|metatable| vm.lookups.try_inherited(metatable, name)) {
        Some(value) => result(vm, value),
        None if name.header.has(Str::IN_CODE) => outcome(vm, fields::get(vm, table.into(), name)),
        None => outcome(vm, vm.index(table.into(), name.into())),
    }
}

#[inline(never)]
fn get_anything(vm: &Vm, table: &Table, key: Value<'_>) -> *const Slot {
    outcome(vm, vm.index(table.into(), key))
}

/// Stores to the table itself, unless that needs a metamethod or fails.
#[inline(never)]
fn set_anything(vm: &Vm, table: &Table, key: Value<'_>, is_spelled_out: bool) -> bool {
    let (value, may_redirect) = (vm.tier.results[0].get(), !table.is_free_of(Metamethod::NewIndex));
    if may_redirect && vm.metamethod(table.into(), Metamethod::NewIndex).is_some() && table.get(vm, key).is_nil() {
        return false;
    }
    match key.as_short_string().filter(|_| is_spelled_out) {
        Some(name) => table.set_named(vm, name, value).is_ok(),
        None => table.set(vm, key, value).is_ok(),
    }
}

helpers! {
    /// Polls before the saved instruction. Returns a status.
    fn poll(vm: &Vm) -> i64 {
        safepoint(vm)
    }

    /// Polls at the start of a unit, and makes room for its bytes of values and of frames. Returns a status.
    fn prepare_unit(vm: &Vm, ip: Ip, values: usize, frames: usize) -> i64 {
        // Machine code pushes a frame and leaves it to the callee to check that its registers fit.
        let prototype = closure(vm).prototype.get();
        if vm.frame().base.get().add(prototype.frame_size) > vm.stack.limit.get()
            && let Err(status) = nested::enter_again(vm, prototype.parameters.into())
        {
            return status;
        }
        vm.frame().ip.set(ip);
        let status = if vm.poll.is_due() { safepoint(vm) } else { 0 };
        let has_room = || vm.reserve(vm.frame().base.get(), values / size_of::<Slot>()).is_ok() && vm.reserve_frames(frames);
        if status < 0 || has_room() { status } else { EXITED }
    }

    /// Interprets the saved instruction. Returns the number of the next, or a status.
    fn step(vm: &Vm) -> i64 {
        nested::interpret(vm, vm.thread().frames().len())
    }

    /// Runs the framed function whose frame has been pushed for a call. Returns a status.
    fn run_call(vm: &Vm, builtin: &Builtin) -> i64 {
        host::run::<true>(vm, builtin)
    }

    /// The same for a metamethod whose result is stored or dropped.
    fn run_metamethod(vm: &Vm, builtin: &Builtin) -> i64 {
        host::run::<false>(vm, builtin)
    }

    /// Leaves the value of the direct field at `position`, if that is one of this userdata.
    fn get_direct_field(vm: &Vm, object: &Userdata, position: usize) -> usize {
        let direct = vm.tags.direct_field(position).filter(|direct| direct.tag == object.tag());
        direct.map(|direct| userdata::read(direct, object, &vm.tier.results[0])).is_some().into()
    }

    /// The entry of any script function, whose frame has been pushed with `count` arguments. Returns a status.
    fn enter_in_full(vm: &Vm, count: usize) -> i64 {
        if let Err(status) = nested::enter_again(vm, count) {
            return status;
        }
        closure(vm).prototype.profile.get().and_then(|profile| profile.spots[0].entry()).map_or(EXITED, |address| nested::call(vm, address, 0))
    }

    /// Finishes a call whose callee moved the stacks, or gave too few results or a negative `status`. Returns their number, or a status.
    fn finish_call(vm: &Vm, status: i64) -> i64 {
        let status = nested::follow_tail_calls(vm, status);
        if status >= 0 {
            let _ = machine::finish(vm, vm.frame().origin(), status as usize);
            return status;
        }
        let (Some(inlined), frames) = (nested::exit_depth(status), vm.thread().frames()) else { return status };
        let depth = frames.len() - 1 - inlined;
        let origin = frames[depth].origin().since(frames[depth - 1].base.get());
        match nested::interpret(vm, depth) {
            0.. => vm.stack.top.get().since(vm.frame().base.get().add(origin)) as i64,
            status => status,
        }
    }

    /// Calls the leaf at `function`, leaves at least `least` results there, and sets the top.
    fn call_leaf(vm: &Vm, function: Place, count: usize, least: usize) -> usize {
        let leaf = function.get().as_native().and_then(|native| native.builtin.leaf);
        let Some(Ok(results)) = leaf.map(|leaf| leaf(vm, function, count)) else { return 0 };
        function.pad(results, least);
        vm.stack.top.set(function.add(results));
        1
    }

    /// The address of `table[name]`, for a short string.
    fn get_name(vm: &Vm, table: &Table, name: &Str) -> *const Slot {
        match table.find_name(vm, name) {
            Some(slot) if !slot.get().is_nil() => slot,
            _ if table.is_free_of(Metamethod::Index) => &vm.lookups.absent,
            _ => get_inherited(vm, table, name),
        }
    }

    /// The address of `table[key]`.
    fn get(vm: &Vm, table: &Table, head: u64, payload: u64) -> *const Slot {
        let key = Value::from_words(payload, head);
        let element = key.as_number().and_then(array_index).and_then(|index| table.try_element(index));
        match element.filter(|value| !value.is_nil()).or_else(|| elements::try_get_hashed(vm, table, key)) {
            Some(value) => result(vm, value),
            None => get_anything(vm, table, key),
        }
    }

    /// The address of what a value with `metatable` inherits for `name`.
    fn inherit(vm: &Vm, metatable: &Table, name: &Str) -> *const Slot {
        vm.find_inherited(metatable, name).map_or(ptr::null(), |found| found.slot)
    }

    /// Does `table[key] =` the first result, in the table itself.
    fn set(vm: &Vm, table: &Table, head: u64, payload: u64, is_spelled_out: usize) -> usize {
        let key = Value::from_words(payload, head);
        (elements::try_set(vm, table, key, vm.tier.results[0].get()) || set_anything(vm, table, key, is_spelled_out != 0)).into()
    }

    /// The address of `table[key]`, without `__index`.
    fn get_raw(vm: &Vm, table: &Table, head: u64, payload: u64) -> *const Slot {
        result(vm, table.get(vm, Value::from_words(payload, head)))
    }

    /// Copies `count` values from `source` to `first`, pads them to `least`, and sets the top.
    fn copy_list(vm: &Vm, first: Place, source: Place, count: usize, least: usize) -> usize {
        let fits = count <= vm.stack.limit.get().since(first);
        if fits {
            first.fill_from(source, count, least);
            vm.stack.top.set(first.add(count));
        }
        fits.into()
    }

    /// Stores the `count` values above the table at `table` in its array, from the index `start`.
    fn set_list(vm: &Vm, table: Place, count: usize, start: usize) -> usize {
        let fill = |list: &Table| list.set_list(vm, start, count, |index| table.add(index + 1).get()).is_ok();
        table.get().as_table().is_some_and(fill).into()
    }

    /// The write barrier for the value in `slot` of a table or a variable.
    fn barrier(vm: &Vm, owner: &Header, slot: &Slot) -> usize {
        match owner.downcast::<Table>() {
            Some(table) => vm.gc.table_barrier(table, slot, slot.get()),
            None => vm.gc.rescan(owner),
        }
        1
    }

    /// The next free cell of this size, which the caller takes from the run.
    fn refill(vm: &Vm, size: usize) -> usize {
        SizeClass::of(size).filter(|&class| vm.refill(class).is_ok()).map_or(0, |class| vm.heap.next_cell(class))
    }

    /// `#table`, leaving the array's length as it is.
    fn border(vm: &Vm, table: &Table) -> usize {
        table.try_len().unwrap_or_else(|| table.find_border(vm, false))
    }

    /// Leaves the key and the value at or after `cursor` as the results, and returns the next cursor.
    fn advance(vm: &Vm, table: &Table, cursor: usize, visits_all: usize) -> usize {
        let mut cursor = Cursor(cursor as u32);
        let Some((key, value)) = crate::interpreter::loops::next_entry(vm, table, &mut cursor, visits_all != 0) else { return 0 };
        vm.tier.results[1].set(value);
        result(vm, key);
        cursor.0 as usize
    }

    /// Two if the values are equal, and one if they are not.
    fn equal(vm: &Vm, left_head: u64, left: u64, right_head: u64, right: u64) -> usize {
        match vm.equal(Value::from_words(left, left_head), Value::from_words(right, right_head)) {
            Outcome::Value(is_equal) => 1 + usize::from(is_equal.is_truthy()),
            Outcome::Call(_) => 0,
        }
    }

    /// The order of two strings, as a sign.
    fn compare_strings(_vm: &Vm, left: &Str, right: &Str) -> i64 {
        left.compare(right) as i64
    }

    /// The address of the `count` values from `first`, joined. To interpolate, it may first make text of them in place.
    fn concatenate(vm: &Vm, first: Place, count: usize, is_interpolation: usize) -> *const Slot {
        for part in first.slots(count).iter().filter(|part| part.get().as_string().is_none() && part.get().as_number().is_none()) {
            match vm.display(part.get()) {
                Ok(text) if is_interpolation != 0 && vm.metamethod(part.get(), Metamethod::ToString).is_none() => part.set(text.into()),
                _ => return ptr::null(),
            }
        }
        vm.join(first.slots(count)).map_or(ptr::null(), |joined| result(vm, joined.into()))
    }

    /// The variable in the register at `place`.
    fn capture(vm: &Vm, place: Place) -> *const Variable {
        vm.thread().capture(vm, place).map_or(ptr::null(), ptr::from_ref)
    }

    /// Closes the variables from `first` up.
    fn close(vm: &Vm, first: Place) -> usize {
        vm.thread().close_variables(vm, first);
        1
    }
}
