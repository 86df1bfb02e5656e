//! The instruction that comes before each of the others in probed code.

use luwu_bytecode::{Instruction, OPEN, Op, Source};

use super::{Callee, Seen, Site, pace, spots, tag};
use crate::heap::Object;
use crate::interpreter::machine::Action;
use crate::interpreter::{Control, Ip, closure, dispatch, slow};
use crate::operations::Outcome;
use crate::prototype::Prototype;
use crate::table::array_index;
use crate::thread::Place;
use crate::value::Slot;
use crate::{Builtin, Metamethod, Table, Value, Vm};

/// After its first executions, one in this many is recorded.
const SAMPLING: u16 = 23;

pub(in crate::interpreter) struct Probe {
    pub pc: u32,
    /// Null if it is there only to end a nested loop.
    pub site: *const Site,
    /// The same instruction in ordinary code, if that can be entered there.
    pub ordinary: Option<Ip>,
}

impl Probe {
    #[inline(always)]
    fn site(&self) -> Option<&Site> {
        // SAFETY: a site lives as long as the probed code, in the same profile.
        unsafe { self.site.as_ref() }
    }
}

pub(in crate::interpreter) fn probe(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    let ((probe, next), pace) = (ip.read::<Probe>(), &vm.tier.pace);
    if vm.tier.is_waiting_for_this_frame(vm) {
        vm.tier.stopped_at.set(probe.pc);
        vm.frame().ip.set(ip);
        return Control::Stopped;
    }
    let Some(site) = probe.site() else { return dispatch(next, regs, vm, 0.0) };
    if site.attention.get() == 0 && pace.fuel.get() <= 0 {
        return dispatch(probe.ordinary.unwrap_or(next), regs, vm, 0.0);
    }
    site.hits.update(|hits| hits.saturating_add(1));
    if site.attention.get() == 0 && !site.hits.get().is_multiple_of(SAMPLING) {
        pace.burn(pace::PROBING);
        return dispatch(next, regs, vm, 0.0);
    }
    slow(ip, regs, vm, |probe: &Probe, regs, vm| {
        let prototype = closure(vm).prototype.get();
        if let Some(profile) = prototype.profile.get() {
            let site = &profile.sites[probe.pc as usize];
            site.attention.update(|left| left.saturating_sub(1));
            vm.tier.pace.burn(pace::RECORDING);
            Recorder { vm, regs, prototype, site }.record(&profile.sites, probe.pc as usize);
            vm.gc.rescan(prototype.header());
        }
        Ok(Action::CONTINUE)
    })
}

fn is_protecting(builtin: &Builtin) -> bool {
    matches!(builtin.name(), "pcall" | "xpcall")
}

struct Recorder<'a> {
    vm: &'a Vm,
    regs: Place,
    prototype: &'a Prototype,
    site: &'a Site,
}

impl<'a> Recorder<'a> {
    fn source(&self, operand: u32) -> Value<'a> {
        match Source::decode(operand) {
            Source::Register(register) => self.regs.add(register.into()).get(),
            Source::Constant(index) => {
                self.prototype.unit.constant(self.prototype.bytecode().constants[index as usize])
            }
        }
    }

    /// Notes whether one of `objects` has the metamethod, and what that is.
    fn overload(&self, objects: &[Value<'a>], metamethod: Metamethod) {
        let find = |&object: &Value<'a>| {
            let metatable = self.vm.metatable(object)?;
            Some((metatable, metatable.metamethod(self.vm, metamethod)?))
        };
        let Some((metatable, handler)) = objects.iter().find_map(find) else {
            return self.site.note(Seen::PLAIN, true);
        };
        self.site.note(Seen::CALLS, true);
        self.site.note_metashape(metatable);
        self.callee(handler);
    }

    fn operands<const N: usize>(&self, operands: [u32; N]) -> [Value<'a>; N] {
        let values = operands.map(|operand| self.source(operand));
        values.into_iter().enumerate().for_each(|(index, value)| self.site.note_operand(index, value));
        self.site.note(
            Seen::METATABLES,
            values.iter().take(1).any(|first| first.as_table().is_some_and(|table| table.metatable().is_some())),
        );
        values
    }

    fn record(&self, sites: &[Site], pc: usize) {
        let (vm, site, code) = (self.vm, self.site, &self.prototype.bytecode().code);
        let Instruction { op, a, b, c } = code[pc];
        site.note(Seen::REACHED, true);
        if let Some(
            &Instruction { op: Op::Call | Op::CallBuiltin, a, c: OPEN, .. }
            | &Instruction { op: Op::Varargs, a, b: OPEN, .. },
        ) = code[..pc].last()
        {
            sites[pc - 1].note_results(vm.stack.top.get().since(self.regs.add(a as usize)));
        }
        if let Some(&Instruction { op: Op::Call | Op::CallBuiltin, a, c: 1.., .. }) = code[..pc].last()
            && matches!(sites[pc - 1].callee(), Callee::Native(builtin) if is_protecting(builtin))
        {
            sites[pc - 1].note(Seen::FAILURES, !self.source(a).is_truthy());
        }
        let (environment, name) = (closure(vm).environment().into(), |index| Source::Constant(index).encode());
        match op {
            Op::Negate => self.overload(&self.operands([b]), Metamethod::Negate),
            Op::And | Op::Or => drop(self.operands([b])),
            Op::JumpIfEq | Op::JumpUnlessEq => {
                let [left, right] = self.operands([a, b]);
                let is_overloaded = matches!(vm.equal(left, right), Outcome::Call(_));
                self.overload(&[left][..is_overloaded.into()], Metamethod::Eq);
            }
            Op::Length => site.note(Seen::CALLS, vm.metamethod(self.operands([b])[0], Metamethod::Len).is_some()),
            Op::GetField | Op::Method => self.member(self.operands([b, name(c)]), op),
            Op::GetIndex => self.read(self.operands([b, c]), false),
            Op::GetGlobal => self.read([environment, self.source(name(b))], true),
            Op::SetField => self.write(self.operands([b, name(c)]), self.source(a), true),
            Op::SetIndex => self.write(self.operands([b, c]), self.source(a), false),
            Op::SetGlobal => {
                let key = self.source(name(b));
                self.write([environment, key], self.source(a), true);
                // Machine code replaces a global only if no cache can hold the old value.
                site.note(
                    Seen::WATCHED,
                    matches!(closure(vm).environment().get(vm, key).tag(), tag::NIL | tag::NATIVE | tag::TABLE),
                );
            }
            Op::Concat | Op::Interpolate => {
                let is_text = |value: Value<'_>| value.as_string().is_some() || value.as_number().is_some();
                let needs_call = |value| {
                    !is_text(value) && (op == Op::Concat || vm.metamethod(value, Metamethod::ToString).is_some())
                };
                site.note(Seen::CALLS, (b..=c).any(|register| needs_call(self.source(register))));
            }
            Op::ForPrepare | Op::ForLoop => {
                let controls = self.operands([a, if b == 1 { a } else { a + 1 }, a + 2]);
                site.note(Seen::CALLS, controls.iter().any(|control| control.as_number().is_none()));
            }
            Op::IteratePrepare => {
                let [iterator] = self.operands([a]);
                site.note_callee(iterator);
                site.note(
                    Seen::CALLS,
                    [Metamethod::Iter, Metamethod::Call]
                        .into_iter()
                        .any(|name| vm.metamethod(iterator, name).is_some()),
                );
            }
            Op::IterateLoop => self.iterate(self.operands([a, a + 1, a + 2])),
            Op::Call | Op::CallBuiltin | Op::TailCall => self
                .call(a, if b == OPEN { vm.stack.top.get().since(self.regs.add(a as usize + 1)) } else { b as usize }),
            _ => match (super::metamethod_of(op), code[pc].target()) {
                (Some(metamethod), Some(_)) => self.overload(&self.operands([a, b]), metamethod),
                (Some(metamethod), None) => self.overload(&self.operands([b, c]), metamethod),
                _ => {}
            },
        }
    }

    /// Notes how a key falls in a table, and returns its slot in the keyed part.
    fn locate(&self, table: &'a Table, key: Value<'_>, is_named: bool) -> Option<&'a Slot> {
        let site = self.site;
        site.note(Seen::DICTIONARIES, table.dictionary().is_some());
        site.note(Seen::FIELDS, table.dictionary().is_none());
        if is_named && table.dictionary().is_none() {
            site.note_shape(table.shape.get());
        }
        let index = key.as_number().and_then(array_index).filter(|&index| index <= table.array_length());
        site.note(if table.has_numbers() { Seen::NUMBERS } else { Seen::VALUES }, index.is_some());
        site.note(Seen::APPENDS, index == Some(table.array_length()));
        site.note(Seen::MISSES, index.is_none());
        site.note(Seen::NILS, index.and_then(|index| table.try_element(index)).is_some_and(Value::is_nil));
        table.find(self.vm, key).inspect(|slot| site.note(Seen::NILS, slot.get().is_nil()))
    }

    fn member(&self, operands @ [object, name]: [Value<'a>; 2], op: Op) {
        let (vm, site) = (self.vm, self.site);
        let Some((object, name)) = object.as_userdata().zip(name.as_short_string()) else {
            return self.read(operands, true);
        };
        if let Some(position) = vm.tags.find_direct_field(object.tag(), name).filter(|_| op == Op::GetField) {
            return site.note_direct_field(position);
        }
        if let Some(metatable) = object.metatable().filter(|_| op == Op::Method) {
            site.note(Seen::MEMBERS, true);
            if metatable.metamethod(vm, Metamethod::Namecall).is_some() {
                return site.note_metashape(metatable);
            }
            site.note_metatable(metatable);
        }
        self.read(operands, true)
    }

    fn read(&self, [object, key]: [Value<'a>; 2], is_named: bool) {
        if let Some(table) = object.as_table() {
            let own = self.locate(table, key, is_named);
            self.site.note(Seen::MISSES, self.site.has_seen(Seen::APPENDS));
            // A global's site has no tags for its object, and needs its slot for a link.
            if let Some(metatable) = table.metatable().filter(|_| own.is_none() && self.site.has_any(0, !0)) {
                self.site.note_metatable(metatable);
            }
        }
        match self.vm.index(object, key) {
            Ok(Outcome::Value(value)) => {
                self.site.note_operand(2, value);
                self.site.note(Seen::PLAIN, true);

                self.site.note(Seen::NILS, value.is_nil() && !self.site.has_any(0, !0));
                self.site.note_constant(
                    value,
                    is_named
                        && (value.as_native().is_some_and(|native| !native.builtin.name().is_empty())
                            || self.holds_builtins(value)),
                );
            }
            Ok(Outcome::Call([_, holder, _])) if holder.is_identical(object) => {
                self.overload(&[object], Metamethod::Index)
            }
            _ => self.site.note(Seen::CALLS | Seen::PLAIN, true),
        }
    }

    /// Whether a table's first value is a native function, as in a library. Other tables are not kept alive by a site.
    fn holds_builtins(&self, value: Value<'a>) -> bool {
        value.as_table().and_then(|table| table.fields().first()).is_some_and(|first| first.get().tag() == tag::NATIVE)
    }

    fn write(&self, [object, key]: [Value<'a>; 2], value: Value<'_>, is_named: bool) {
        let Some(table) = object.as_table() else {
            self.site.note(Seen::CALLS, true);
            return self.overload(&[object], Metamethod::NewIndex);
        };
        let own = self.locate(table, key, is_named);
        self.site.note(Seen::REPLACEMENTS, own.is_some_and(|slot| !slot.get().is_nil()));
        self.overload(&[object][..table.get(self.vm, key).is_nil().into()], Metamethod::NewIndex);
        self.site.note(Seen::CALLS, table.is_frozen());
        self.site.note(Seen::REMOVALS, value.is_nil());
        self.site.note(Seen::VALUES, value.as_number().is_none() && self.site.has_seen(Seen::NUMBERS));
        self.site.note(Seen::WATCHED, table.header.has(Table::WATCHED) && self.site.has_any(0, !0));
    }

    fn iterate(&self, [iterator, state, _]: [Value<'a>; 3]) {
        match state.as_table().filter(|_| !iterator.is_truthy()) {
            Some(table) => {
                self.site
                    .note(if table.has_numbers() { Seen::NUMBERS } else { Seen::VALUES }, table.array_length() > 0);
                self.site.note(Seen::DICTIONARIES, table.dictionary().is_some());
                self.site.note(Seen::FIELDS, table.dictionary().is_none());
                let has_keys = iterator.is_nil() && table.shape.get() != self.vm.shapes.empty.get();
                self.site
                    .note(Seen::MISSES, has_keys || table.values().iter().take(16).any(|slot| slot.get().is_nil()));
            }
            None => self.callee(iterator),
        }
    }

    fn call(&self, a: u32, count: usize) {
        let arguments = self.regs.add(a as usize + 1).slots(count);
        arguments
            .iter()
            .take(2)
            .enumerate()
            .for_each(|(index, argument)| self.site.note_operand(index, argument.get()));
        self.site
            .note(Seen::METATABLES, arguments.first().and_then(|first| first.get().as_table()?.metatable()).is_some());
        self.site
            .note(Seen::MISSES, matches!(arguments, [_, second, third] if !second.get().is_identical(third.get())));
        let callee = self.source(a);
        if callee.as_table().is_some() {
            return self.overload(&[callee], Metamethod::Call);
        }
        self.site.note(Seen::PLAIN, true);
        if callee.as_native().is_some_and(|native| is_protecting(native.builtin)) {
            self.site.note_callee(callee);
            let body = arguments.first().and_then(|body| body.get().as_closure());
            self.site.note_script(body.map(|body| body.prototype.get()));
        }
        self.callee(callee);
    }

    /// Notes a callee, and has it profiled too, in case it is inlined.
    fn callee(&self, callee: Value<'_>) {
        self.site.note_callee(callee);
        self.site.only_script().inspect(|callee| spots::sample(self.vm, callee));
    }
}
