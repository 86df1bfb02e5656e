//! Leaving machine code in the middle: how the interpreter's frames and registers are rebuilt.
//!
//! A unit has about an exit for each instruction, so what describes one is kept small.

use std::cell::Cell;

use super::objects::follow;
use super::profile::{Position, Profile};
use super::{Location, Shape, Site, TableLayout, tag};
use crate::function::Closure;
use crate::heap::{Gc, Object};
use crate::interpreter::{WORD, machine};
use crate::prototype::Prototype;
use crate::thread::{Marker, Place, Register, Want, Wanted};
use crate::value::Slot;
use crate::{Error, Result, Table, Value, Vm};

/// Why an exit is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Something differs from the profile, or has none.
    Guard,
    /// A whole number has left the range that its loop assumed.
    Overflow,
    /// The open list before the instruction has another length.
    Results,
    /// The function's links, which are of this generation, have not been checked in this epoch.
    Link(u64),
    /// Nothing is wrong, but guards are being made to fail.
    Trial,
    /// The unit ends here.
    End,
}

/// A machine value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Word {
    /// It is the low bytes of the exit's value with this index.
    Saved(u16),
    /// It has these bits.
    Constant([u8; 8]),
}

/// How to make a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Recipe {
    /// From the exit's values with these indices, as its head and its payload.
    Boxed(u16, u16),
    /// From a head that is just this tag, and its payload.
    Tagged(u8, Word),
    /// A number, from a 64-bit integer.
    Whole(Word),
    /// A boolean, from a byte.
    Boolean(Word),
    /// A vector, from the last three of the four floats in the exit's value with this index.
    Vector(u16),
    /// The exit's object with this index.
    Object(u16),
}

/// What kind of object machine code did without.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// A table.
    Table(TableLayout, Shape),
    /// A closure of the prototype at this address.
    Closure(u64),
}

/// An object that machine code did without.
#[derive(PartialEq)]
pub struct ExitObject {
    /// What it is.
    pub form: Form,
    /// A table's fields, or a closure's upvalues.
    pub fields: Vec<Recipe>,
    /// A table's array.
    pub elements: Vec<Recipe>,
    /// The address of a table's metatable, which may be null, or of a closure's environment.
    pub table: Word,
}

/// How an inlined function was called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    /// By an instruction that wants this many results, or all of them.
    Call(Option<u8>),
    /// The same, through `pcall`, or `xpcall` if the flag is set. That function, and any handler, are just below.
    Protected(Option<u8>, bool),
    /// As a metamethod whose result goes to this register.
    Store(u8),
    /// As a metamethod whose results are dropped.
    Discard,
    /// As a comparison, which jumps this many bytes from where it returns to if the result's truth is as given.
    Jump(bool, i32),
}

impl Caller {
    fn wanted(self) -> Wanted {
        match self {
            Caller::Call(results) => Wanted::results(results.map(usize::from)),
            Caller::Protected(..) => Wanted::new(Want::Protected, 0),
            Caller::Store(register) => Wanted::in_register(Want::Store, Register::new(register.into())),
            Caller::Discard => Wanted::new(Want::Discard, 0),
            Caller::Jump(truth, bytes) => {
                Wanted::new(if truth { Want::JumpIf } else { Want::JumpUnless }, bytes / WORD as i32)
            }
        }
    }

    /// The word of the callee's frame that says what to do with its results, and how far its registers were moved.
    pub fn word(self, shift: usize) -> u64 {
        u64::from(self.wanted().bits()) | (shift as u64) << 32
    }

    /// Whether it counts towards the limit on nested calls.
    pub fn is_metamethod(self) -> bool {
        !matches!(self, Caller::Call(_) | Caller::Protected(..))
    }
}

/// A function that is running.
#[derive(Clone, Copy, PartialEq)]
pub struct ExitFrame {
    /// The address of its prototype.
    pub function: u64,
    /// The instruction that it is at.
    pub pc: u32,
    /// Its first register, among the unit's.
    pub base: u16,
    /// How many arguments a variadic function has below that, if it is inlined.
    pub shift: u16,
    /// How it was called, if it is inlined.
    pub caller: Caller,
}

/// The interpreter's state at one point of a unit.
#[derive(PartialEq)]
pub struct Exit {
    /// The unit's function, and those inlined into it, outermost first.
    pub frames: Box<[ExitFrame]>,
    /// The registers whose slots are out of date.
    pub registers: Box<[(u16, Recipe)]>,
    /// The objects to allocate.
    pub objects: Box<[ExitObject]>,
    /// The register after an open list, unless the VM has the top already.
    pub top: Option<u16>,
    /// Why it is taken.
    pub cause: Cause,
    /// The [summary](Site::summary) of its instruction's site.
    pub summary: u32,
}

impl ExitFrame {
    pub(super) fn prototype<'a>(&self) -> &'a Prototype {
        // SAFETY: `MachineCode` promises that it is one of the request's functions, which the unit keeps alive.
        unsafe { follow(self.function) }
    }

    pub(super) fn profile<'a>(&self) -> &'a Profile {
        self.prototype().profile.get().expect("a request has only functions that are profiled")
    }

    /// Pushes it, and the frame of any `pcall` that called it, and returns how many that was.
    fn push(&self, vm: &Vm, regs: Place) -> Result<usize> {
        let function = |place: Place| place.get().as_function().ok_or(Error::MEMORY);
        let origin = regs.add((self.base - self.shift - 1).into());
        if let Caller::Protected(results, is_handled) = self.caller {
            let below = origin.sub(1 + usize::from(is_handled));
            vm.push_frame(function(below)?, below.add(1), Caller::Call(results).wanted())?;
            machine::protect(vm, if is_handled { Marker::Handle } else { Marker::Catch }, origin);
        } else if self.caller.is_metamethod() {
            vm.frame().saved.set(0);
            vm.nest()?;
        }
        vm.push_frame(function(origin)?, regs.add(self.base.into()), self.caller.wanted())?
            .shift
            .set(self.shift.into());
        Ok(1 + usize::from(matches!(self.caller, Caller::Protected(..))))
    }
}

/// The values that machine code has stored for an exit.
#[derive(Clone, Copy)]
struct Saved<'a>(&'a [[Cell<u64>; 2]]);

impl Saved<'_> {
    fn word(self, word: Word) -> u64 {
        match word {
            Word::Saved(index) => self.0[usize::from(index)][0].get(),
            Word::Constant(bytes) => u64::from_ne_bytes(bytes),
        }
    }

    fn value<'v>(self, recipe: Recipe, objects: &[Value<'v>]) -> Value<'v> {
        match recipe {
            Recipe::Boxed(head, payload) => {
                Value::from_words(self.word(Word::Saved(payload)), self.word(Word::Saved(head)))
            }
            Recipe::Tagged(tag, payload) => Value::from_words(self.word(payload), tag.into()),
            Recipe::Whole(whole) => (self.word(whole) as i64 as f64).into(),
            Recipe::Boolean(byte) => (self.word(byte) as u8 != 0).into(),
            Recipe::Vector(index) => {
                let [low, high] = self.0[usize::from(index)].each_ref().map(Cell::get);
                Value::from_words(high, low >> 32 << 32 | u64::from(tag::VECTOR))
            }
            Recipe::Object(index) => objects[usize::from(index)],
        }
    }

    fn object<'v>(self, vm: &'v Vm, object: &ExitObject) -> Result<Value<'v>> {
        let slots = |recipes: &[Recipe]| recipes.iter().map(|&r| Slot::new(self.value(r, &[]))).collect::<Vec<_>>();
        // SAFETY: `MachineCode` promises that it is null or a table, and nothing has been collected since it was read.
        let table =
            Some(self.word(object.table)).filter(|&word| word != 0).map(|word| unsafe { follow::<Table>(word) });
        match object.form {
            Form::Table(TableLayout(layout), shape) => {
                // SAFETY: the cell is fresh, and the unit keeps the shape alive.
                let (new, shape) = unsafe {
                    (Table::create(vm.allocate_cell(layout.class)?, layout, vm.shapes.empty.get()), follow(shape.0))
                };
                new.set_fields(vm, shape, |position| self.value(object.fields[position], &[]))?;
                new.fill_fresh(&slots(&object.elements));
                new.metatable.set(table.map(Gc::from));
                Ok(new.into())
            }
            Form::Closure(prototype) => {
                let upvalues = slots(&object.fields);
                // SAFETY: the prototype is a child of one of the request's functions.
                let new = Closure::new(unsafe { follow(prototype) }, table.ok_or(Error::MEMORY)?, upvalues.len());
                let new = vm.allocate(new, size_of_val(&*upvalues))?;
                Place::from(new.trailer::<Slot>().cast_const()).fill_from(upvalues.as_ptr().into(), upvalues.len(), 0);
                Ok(new.into())
            }
        }
    }
}

impl Exit {
    /// About how many bytes it takes.
    pub fn size(&self) -> usize {
        let object = |object: &ExitObject| {
            size_of::<ExitObject>() + size_of_val(&*object.fields) + size_of_val(&*object.elements)
        };
        size_of::<Exit>()
            + size_of_val(&*self.frames)
            + size_of_val(&*self.registers)
            + self.objects.iter().map(object).sum::<usize>()
    }

    pub(super) fn innermost(&self) -> &ExitFrame {
        &self.frames[self.frames.len() - 1]
    }

    pub(super) fn location<'a>(&self) -> Location<'a> {
        Location { prototype: self.innermost().prototype(), pc: self.innermost().pc as usize, is_loop: false }
    }

    pub(super) fn site<'a>(&self) -> &'a Site {
        &self.innermost().profile().sites[self.innermost().pc as usize]
    }

    /// Leaves the interpreter ready to go on, and returns how many frames that has pushed.
    pub(super) fn restore(&self, vm: &Vm, saved: &[[Cell<u64>; 2]]) -> Result<usize> {
        let (saved, regs, mut pushed) = (Saved(saved), vm.frame().base.get(), 0);
        let objects = self.objects.iter().map(|object| saved.object(vm, object)).collect::<Result<Vec<_>>>()?;
        self.registers.iter().for_each(|&(index, recipe)| regs.add(index.into()).set(saved.value(recipe, &objects)));
        self.top.inspect(|&top| vm.stack.top.set(regs.add(top.into())));
        for [caller, callee] in self.frames.array_windows() {
            vm.frame().ip.set(caller.profile().ip(caller.pc as usize, Position::Return));
            pushed += callee.push(vm, regs)?;
        }
        vm.frame().ip.set(self.innermost().profile().ip(self.innermost().pc as usize, Position::Probe));
        Ok(pushed)
    }
}
