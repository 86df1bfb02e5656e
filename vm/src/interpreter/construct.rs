//! Making tables and closures.

use luwu_bytecode::Capture;

use super::calls::Values;
use super::fields::CachedShape;
use super::machine::Action;
use super::{Control, Ip, closure, current, dispatch, slow, upvalue};
use crate::function::Closure;
use crate::heap::{Gc, Object, SizeClass};
use crate::prototype::Prototype;
use crate::table::Site;
use crate::thread::{Place, Register};
use crate::value::{Slot, tag};
use crate::{Result, Table, Value, Vm, operation_error};

/// A constructor that fits in one cell. For a record, `count` [`Initialiser`]s follow it, and then its constants.
#[repr(C)]
pub(super) struct NewTable {
    pub target: Register,
    pub count: u16,
    /// The bytes from the end of these operands to the next instruction.
    pub trailing: u16,
    pub site: Site,
    pub shape: CachedShape,
}

/// Where a field's first value is: that many bytes into the registers, or if negative, before the next instruction.
pub(super) type Initialiser = i16;

/// A constructor that does not fit in a cell, or has no shape.
#[repr(C)]
pub(super) struct NewLargeTable {
    pub target: Register,
    pub elements: u32,
    pub template: Option<u32>,
}

#[repr(C)]
pub(super) struct SetList {
    pub values: Values,
    pub start: u32,
}

/// Its captures follow it.
#[repr(C)]
pub(super) struct NewClosure {
    pub target: Register,
    pub count: u16,
    pub prototype: Gc<Prototype>,
}

/// Makes the table of the constructor at `ip`, unless the site is due to be retuned or the run of cells is used up.
#[inline(always)]
fn try_table<'a>(op: &NewTable, vm: &Vm) -> Option<&'a Table> {
    let (layout, countdown) = (op.site.layout.get(), op.site.countdown.get().checked_sub(1)?);
    let cell = vm.heap.try_cell(layout.class)?;
    op.site.countdown.set(countdown);
    // SAFETY: the cell is fresh, `expand` gave the site a shape and room for it, and callers write its fields.
    Some(unsafe { Table::create(cell, layout, op.shape.get().unwrap_unchecked()) })
}

#[inline(always)]
fn prepare_and_retry(ip: Ip, regs: Place, vm: &Vm) -> Control {
    crate::cold();
    slow(ip, regs, vm, |op: &NewTable, _, vm| {
        if op.site.countdown.get() == 0 {
            op.site.retune(&vm.sites);
        }
        vm.refill(op.site.layout.get().class)?;
        // A safepoint before the retry would take the run away again, so the instruction runs from here.
        let ip = current::<NewTable>(vm);
        let table = try_table(op, vm).ok_or(crate::Error::MEMORY)?;
        vm.frame().ip.set(initialise(ip, table, vm.frame().base.get(), op.trailing == 0));
        Ok(Action::CONTINUE)
    })
}

/// Fills in a list or a record that the instruction at `ip` has made, and returns the next instruction.
#[inline(always)]
fn initialise(ip: Ip, table: &Table, regs: Place, is_list: bool) -> Ip {
    let (op, trailer) = ip.read::<NewTable>();
    let next = if is_list { trailer } else { trailer.jump(op.trailing.into()) };
    if is_list {
        table.fill_fresh(regs.at(op.target).add(1).slots(op.count.into()));
    } else {
        for (position, &source) in trailer.list::<Initialiser>(op.count.into()).0.iter().enumerate() {
            let origin = if source < 0 { Place::from(next.0.cast::<Slot>()) } else { regs };
            // SAFETY: the table has room for the shape's fields, and there is an initialiser for each.
            unsafe { table.field_at(position * size_of::<Slot>()) }.set(origin.add_bytes(source as usize).get());
        }
    }
    regs.at(op.target).set(table.into());
    next
}

pub(super) fn new_table<const IS_LIST: bool>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    match try_table(ip.read().0, vm) {
        Some(table) => dispatch(initialise(ip, table, regs, IS_LIST), regs, vm, accumulator),
        None => prepare_and_retry(ip, regs, vm),
    }
}

pub(super) fn new_empty_table(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (op, next) = ip.read::<NewTable>();
    let Some(table) = try_table(op, vm) else { return prepare_and_retry(ip, regs, vm) };
    regs.at(op.target).set(table.into());
    dispatch(next, regs, vm, accumulator)
}

pub(super) fn new_large_table(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    slow(ip, regs, vm, |op: &NewLargeTable, regs, vm| {
        let prototype = closure(vm).prototype.get();
        let fields = op.template.map_or(&[][..], |index| &prototype.bytecode().templates[index as usize].fields);
        let table = vm.retrying(|| vm.table_with_capacity(op.elements as usize, fields.len()))?;
        for &(name, value) in fields {
            table.add(vm, prototype.unit.string(name).into(), prototype.unit.constant(value), true)?;
        }
        regs.at(op.target).set(table.into());
        Ok(Action::CONTINUE)
    })
}

fn constructed<'a>(place: Place) -> Result<&'a Table> {
    place.get().as_table().ok_or(operation_error!("damaged bytecode: a constructor has no table"))
}

pub(super) fn set_list<const OPEN: bool>(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    slow(ip, regs, vm, |op: &SetList, regs, vm| {
        let first = regs.at(op.values.first).add(1);
        let count = if OPEN { vm.stack.top.replace(first).since(first) } else { op.values.count.into() };
        constructed(first.sub(1))?.set_list(vm, op.start as usize, count, |index| first.add(index).get())?;
        Ok(Action::CONTINUE)
    })
}

pub(super) fn freeze(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    slow(ip, regs, vm, |&table: &Register, regs, vm| {
        constructed(regs.at(table))?.set_frozen(vm, true);
        Ok(Action::CONTINUE)
    })
}

/// What a capture that makes no new variable takes.
#[inline(always)]
fn captured<'a>(capture: Capture, regs: Place, vm: &Vm) -> Value<'a> {
    match capture {
        Capture::Value(register) | Capture::Cell(register) => regs.add(register.into()).get(),
        Capture::OuterValue(index) | Capture::OuterCell(index) => upvalue(vm, Register::new(index.into())).get(),
    }
}

/// Puts a closure in its register, and then takes its captures, which may include that register.
#[inline(always)]
fn take_captures(op: &NewClosure, captures: &[Capture], new: &Closure, regs: Place, vm: &Vm) {
    regs.at(op.target).set(new.into());
    for (index, &capture) in captures.iter().enumerate() {
        Place::from(new.trailer::<Slot>().cast_const()).add(index).set(captured(capture, regs, vm));
    }
}

/// Makes a closure that captures no register by reference.
pub(super) fn new_closure(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (op, trailer) = ip.read::<NewClosure>();
    let (captures, next) = trailer.list::<Capture>(op.count.into());
    let class = SizeClass::of(size_of::<Closure>() + captures.len() * size_of::<Slot>());
    let Some(cell) = class.and_then(|class| vm.heap.try_cell(class)) else {
        crate::cold();
        return new_any_closure::<false>(ip, regs, vm, accumulator);
    };
    // SAFETY: the cell is fresh, and has room for the closure and the captures that follow at once.
    let new = unsafe {
        cell.cast().write(Closure::new(&op.prototype, closure(vm).environment(), captures.len()));
        cell.cast().as_ref()
    };
    take_captures(op, captures, new, regs, vm);
    dispatch(next, regs, vm, accumulator)
}

/// Makes any closure. If `SHARED` and it is the first, it is kept for reuse.
#[inline(never)]
pub(super) fn new_any_closure<const SHARED: bool>(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    slow(ip, regs, vm, |op: &NewClosure, regs, vm| {
        let (captures, next) = vm.frame().ip.get().list::<Capture>(op.count.into());
        let new = Closure::new(&op.prototype, closure(vm).environment(), captures.len());
        let new = vm.allocate(new, captures.len() * size_of::<Slot>())?;
        let previous = regs.at(op.target).get();
        take_captures(op, captures, new, regs, vm);
        for (slot, capture) in new.upvalues().iter().zip(captures) {
            if let &Capture::Cell(register) = capture {
                // A closure without its variables must not be left where it could be called.
                let variable = vm
                    .thread()
                    .capture(vm, regs.add(register.into()))
                    .inspect_err(|_| regs.at(op.target).set(previous))?;
                slot.set(Value::object(tag::CELL, variable));
            }
        }
        if SHARED && op.prototype.shared.get().is_none() {
            op.prototype.shared.set(Some(new.into()));
            vm.gc.barrier(op.prototype.header(), new.into());
        }
        vm.frame().ip.set(next);
        Ok(Action::CONTINUE)
    })
}

pub(super) fn shared_closure(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (op, trailer) = ip.read::<NewClosure>();
    let (captures, next) = trailer.list::<Capture>(op.count.into());
    if let Some(shared) =
        op.prototype.shared.get().filter(|shared| std::ptr::eq(shared.environment(), closure(vm).environment()))
    {
        regs.at(op.target).set(shared.get().into());
        if shared
            .upvalues()
            .iter()
            .zip(captures)
            .all(|(own, &capture)| own.get().is_identical(captured(capture, regs, vm)))
        {
            return dispatch(next, regs, vm, accumulator);
        }
    }
    new_any_closure::<true>(ip, regs, vm, accumulator)
}
