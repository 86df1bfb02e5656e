//! Leaving machine code in the middle: rebuilding the interpreter's state, and learning from the failure.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};

use luwu_bytecode::OPEN;

use super::spots::Visit;
use super::{EXITED, Event, Function, MachineCode, OUT_OF_MEMORY, Seen, Shape, Site, TableLayout};
use crate::gc::Tracer;
use crate::heap::Gc;
use crate::thread::Wanted;
use crate::value::Slot;
use crate::{Error, Result, Table, Value, Vm, table};

/// The executions of each instruction that are recorded after a failed guard.
const ATTENTION: u8 = 4;

/// Why an exit is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Something differs from the profile, or has none.
    Guard,
    /// A whole number has left the range that its loop assumed.
    Overflow,
    /// The open list before the instruction has another length.
    Results,
    /// The unit ends here.
    End,
}

/// A machine value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Word {
    /// It is the low bytes of the exit's value with this index.
    Saved(usize),
    /// It has these bits.
    Constant(u64),
}

/// How to make a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Recipe {
    /// From its head and its payload.
    Words(Word, Word),
    /// A number, from a 64-bit integer.
    Whole(Word),
    /// A boolean, from a byte.
    Boolean(Word),
    /// A vector, from three floats.
    Vector([Word; 3]),
    /// The exit's table with this index.
    Table(usize),
}

/// A table that machine code did without.
#[derive(PartialEq)]
#[allow(missing_docs)]
pub struct ExitTable<'a> {
    pub layout: TableLayout,
    pub shape: Shape<'a>,
    pub fields: Vec<Recipe>,
    pub elements: Vec<Recipe>,
    pub metatable: Option<Recipe>,
}

/// A function that is running, the instruction that it is at, and its first register among the unit's.
#[derive(PartialEq)]
#[allow(missing_docs)]
pub struct ExitFrame<'a> {
    pub function: Function<'a>,
    pub pc: usize,
    pub base: usize,
}

/// The interpreter's state at one point of a unit.
#[derive(PartialEq)]
pub struct Exit<'a> {
    /// The unit's function, and those inlined into it, outermost first.
    pub frames: Vec<ExitFrame<'a>>,
    /// The registers whose slots are out of date.
    pub registers: Vec<(usize, Recipe)>,
    /// The tables to allocate.
    pub tables: Vec<ExitTable<'a>>,
    /// The register after an open list, unless the VM has the top already.
    pub top: Option<usize>,
    /// Why it is taken.
    pub cause: Cause,
}

pub(super) type Outcome = OnceLock<Result<Box<dyn MachineCode>, String>>;

/// A compiled function or loop. What its exits and its machine code refer to is kept alive by the profiles of its
/// functions, which its own function's leads to, and by `shapes`.
pub(super) struct Unit {
    pub function: Function<'static>,
    pub spot: usize,
    pub exits: Vec<Exit<'static>>,
    /// For each exit, its site's summary at the time of compiling, and how often it has been taken.
    pub tallies: Vec<(u32, Cell<u32>)>,
    pub failures: Cell<u32>,
    pub shapes: Vec<Gc<table::Shape>>,
    pub outcome: Arc<Outcome>,
}

impl<'a> Exit<'a> {
    fn innermost(&self) -> &ExitFrame<'a> {
        &self.frames[self.frames.len() - 1]
    }

    pub(super) fn site(&self) -> &'a Site {
        self.innermost().function.site(self.innermost().pc)
    }

    fn restore(&self, vm: &Vm, saved: &[Cell<u64>]) -> Result<()> {
        let word = |word| match word {
            Word::Saved(index) => saved[index].get(),
            Word::Constant(bits) => bits,
        };
        let value = |recipe, tables: &[&Table]| match recipe {
            Recipe::Words(head, payload) => Value::from_words(word(payload), word(head)),
            Recipe::Whole(whole) => (word(whole) as i64 as f64).into(),
            Recipe::Boolean(byte) => (word(byte) as u8 != 0).into(),
            Recipe::Vector(components) => components.map(|component| f32::from_bits(word(component) as u32)).into(),
            Recipe::Table(index) => Value::from(tables[index]).erase(),
        };
        let allocate = |table: &ExitTable<'_>| {
            // SAFETY: the cell is fresh, the layout has room for the shape, and the fields are written at once.
            let new = unsafe {
                Table::create(vm.allocate_cell(table.layout.0.class)?, table.layout.0, vm.shapes.empty.get())
            };
            new.set_fields(vm, table.shape.0, |position| value(table.fields[position], &[]))?;
            new.fill_fresh(&table.elements.iter().map(|&element| Slot::new(value(element, &[]))).collect::<Vec<_>>());
            new.metatable.set(table.metatable.and_then(|metatable| value(metatable, &[]).as_table()).map(Gc::from));
            Ok(new)
        };
        let (tables, regs) = (self.tables.iter().map(allocate).collect::<Result<Vec<_>>>()?, vm.frame().base.get());
        self.registers.iter().for_each(|&(index, recipe)| regs.add(index).set(value(recipe, &tables)));
        self.top.inspect(|&top| vm.stack.top.set(regs.add(top)));
        for [caller, callee] in self.frames.array_windows() {
            vm.frame().ip.set(caller.function.ip(caller.pc, Function::RETURN));
            let results = Some(caller.function.bytecode().code[caller.pc].c).filter(|&results| results != OPEN);
            let function = regs.add(callee.base - 1).get().as_function().ok_or(Error::MEMORY)?;
            vm.push_frame(function, regs.add(callee.base), Wanted::results(results.map(|results| results as usize)))?;
        }
        vm.frame().ip.set(self.innermost().function.ip(self.innermost().pc, Function::PROBE));
        Ok(())
    }
}

impl Unit {
    /// The address of its machine code, or why there is none, once the compiler has finished.
    pub fn address(&self) -> Option<Result<usize, String>> {
        self.outcome.get().map(|outcome| outcome.as_ref().map(|code| code.address()).map_err(String::clone))
    }

    pub fn trace(&self, tracer: &mut impl Tracer) {
        self.shapes.iter().for_each(|shape| tracer.object(shape.get()));
    }

    fn fail(&self, vm: &Vm, number: usize) {
        let Some(profile) = self.function.0.profile.get() else { return };
        let (exit, tally) = (&self.exits[number], &self.tallies[number].1);
        let visit = Visit { vm, prototype: self.function.0, profile, index: self.spot };
        tally.update(|count| count.saturating_add(1));
        self.failures.update(|failures| failures.saturating_add(1));
        exit.site().attention.update(|left| left.max(ATTENTION));
        exit.site().note(Seen::OVERFLOWS, exit.cause == Cause::Overflow);
        if tally.get() == 1 {
            exit.frames
                .iter()
                .filter_map(|frame| frame.function.0.profile.get())
                .for_each(|profile| profile.pay_attention(ATTENTION));
        }
        if self.failures.get() != visit.tolerance() {
            return;
        }
        // A guard that has failed often, and taught its site nothing, would only be emitted again.
        for (exit, (summary, tally)) in self.exits.iter().zip(&self.tallies) {
            if exit.cause == Cause::Guard
                && tally.get() > 1
                && tally.get() * 4 >= self.failures.get()
                && exit.site().summary() == *summary
            {
                exit.site().strikes.update(|strikes| strikes.saturating_add(1));
            }
        }
        let worst = (0..self.exits.len())
            .max_by_key(|&number| self.tallies[number].1.get())
            .map_or(exit, |number| &self.exits[number]);
        visit.discard(self, Event::Discarded(worst.innermost().function, worst.innermost().pc, worst.cause));
    }
}

/// Takes the exit `number` of `unit`, whose values machine code has just stored.
pub(super) extern "C" fn exit(vm: &Vm, unit: &Unit, number: usize) -> i64 {
    let exit = &unit.exits[number];
    if exit.restore(vm, vm.tier.shared.get().map_or(&[], |shared| &shared.exit_values)).is_err() {
        return OUT_OF_MEMORY;
    }
    if exit.cause != Cause::End {
        unit.fail(vm, number);
    }
    EXITED - (exit.frames.len() as i64 - 1)
}
