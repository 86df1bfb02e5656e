//! What the probe of one instruction has seen. It only ever becomes more general.

use std::cell::Cell;

use super::{Function, Shape, layout, tag};
use crate::gc::Tracer;
use crate::heap::Gc;
use crate::prototype::Prototype;
use crate::value::Slot;
use crate::{Builtin, Value, table};

/// The most shapes that a site tells apart.
const MAX_SHAPES: usize = 4;
/// The longest open list whose length is worth assuming.
const MAX_RESULTS: usize = 16;

/// Bits for the things that an instruction can meet.
pub struct Seen;

impl Seen {
    /// An operand that is a number but not a whole one of 32 bits: see [`Seen::fraction`].
    pub const FRACTIONS: u32 = 0b111;
    /// A call of a metamethod, a coercion or an error.
    pub const CALLS: u32 = 1 << 3;
    /// An object with a metatable.
    pub const METATABLES: u32 = 1 << 4;
    /// `nil` in the slot that is read or replaced.
    pub const NILS: u32 = 1 << 5;
    /// A store of `nil`.
    pub const REMOVALS: u32 = 1 << 6;
    /// A key outside the array, a hole or a keyed part in a loop, or a call with unequal second and third arguments.
    pub const MISSES: u32 = 1 << 7;
    /// A store just past the end of the array.
    pub const APPENDS: u32 = 1 << 8;
    /// An element of an unboxed array.
    pub const NUMBERS: u32 = 1 << 9;
    /// An element of a boxed array.
    pub const VALUES: u32 = 1 << 10;
    /// A store that a cache may have to hear of.
    pub const WATCHED: u32 = 1 << 11;
    /// A table whose keyed part is a dictionary.
    pub const DICTIONARIES: u32 = 1 << 12;
    pub(super) const MANY_SHAPES: u32 = 1 << 13;
    pub(super) const MANY_SCRIPTS: u32 = 1 << 14;
    pub(super) const OTHER_CALLEES: u32 = 1 << 15;
    pub(super) const MANY_COUNTS: u32 = 1 << 16;
    pub(super) const MANY_VALUES: u32 = 1 << 17;
    pub(super) const OVERFLOWS: u32 = 1 << 18;
    pub(super) const REACHED: u32 = 1 << 19;

    /// The bit of `FRACTIONS` for one operand.
    pub const fn fraction(operand: usize) -> u32 {
        1 << operand
    }
}

/// What a call has called.
#[derive(Clone, Copy)]
pub enum Callee<'a> {
    /// Always closures of this function.
    Script(Function<'a>),
    /// Closures of several functions.
    Scripts,
    /// Always this native function.
    Native(&'static Builtin),
    /// Anything else.
    Unknown,
}

/// The profile of one instruction.
///
/// Its operands are numbered: the two sides of an operation; an object, its key and the value found; the first two
/// arguments of a call; the registers of a loop.
#[repr(C)]
pub struct Site {
    /// For a global: an epoch, and the slot that machine code may use during it.
    pub(super) cache: [Cell<u64>; 2],
    /// The value that it has always found, if a cache may take that by value.
    pub(super) constant: Slot,
    shapes: [Cell<Option<Gc<table::Shape>>>; MAX_SHAPES],
    script: Cell<Option<Gc<Prototype>>>,
    native: Cell<Option<&'static Builtin>>,
    tags: [Cell<u16>; 3],
    results: Cell<Option<u8>>,
    seen: Cell<u32>,
    /// How many more executions are recorded.
    pub(super) attention: Cell<u8>,
    pub(super) strikes: Cell<u8>,
}

impl Site {
    pub(super) fn new() -> Site {
        let (cache, shapes, script, native, tags, results, seen, attention, strikes) = Default::default();
        Site { cache, constant: Slot::new(Value::NIL), shapes, script, native, tags, results, seen, attention, strikes }
    }

    /// Whether the instruction has run.
    pub fn was_reached(&self) -> bool {
        self.has_seen(Seen::REACHED)
    }

    /// Whether it has met any of these [`Seen`] things.
    pub fn has_seen(&self, things: u32) -> bool {
        self.seen.get() & things != 0
    }

    /// Whether a whole number has left its range on the way into the loop that starts here.
    pub fn has_overflowed(&self) -> bool {
        self.has_seen(Seen::OVERFLOWS)
    }

    /// How many times its guards have kept failing for a reason that the profile does not show.
    pub fn strikes(&self) -> u8 {
        self.strikes.get()
    }

    /// Whether an operand has had any of a set of tags, with one bit for each.
    pub fn has_any(&self, operand: usize, tags: u64) -> bool {
        u64::from(self.tags[operand].get()) & tags != 0
    }

    /// Whether an operand has always had this tag.
    pub fn has_only(&self, operand: usize, tag: u32) -> bool {
        self.tags[operand].get() == 1 << tag
    }

    /// Whether an operand has always been a string.
    pub fn has_only_strings(&self, operand: usize) -> bool {
        self.has_any(operand, !0) && !self.has_any(operand, !(1 << tag::SHORT_STRING | 1 << tag::LONG_STRING))
    }

    /// Whether an operand has always been truthy, or always falsy.
    pub fn usual_truth(&self, operand: usize) -> Option<bool> {
        let falsy = (2 << tag::FALSE) - 1;
        let is_truthy = self.has_any(operand, !falsy);
        (is_truthy != self.has_any(operand, falsy)).then_some(is_truthy)
    }

    /// The kind that its arrays have always had.
    pub fn array_kind(&self) -> Option<u64> {
        match self.seen.get() & (Seen::NUMBERS | Seen::VALUES) {
            Seen::NUMBERS => Some(layout::NUMBERS),
            Seen::VALUES => Some(layout::VALUES),
            _ => None,
        }
    }

    /// The shapes of its tables, if there have been few.
    pub fn shapes(&self) -> Option<impl Iterator<Item = Shape<'_>>> {
        let is_known = self.shapes[0].get().is_some() && !self.has_seen(Seen::MANY_SHAPES | Seen::DICTIONARIES);
        is_known.then(|| self.shapes.iter().filter_map(|shape| Some(Shape(shape.get()?.get()))))
    }

    /// What it has called.
    pub fn callee(&self) -> Callee<'_> {
        match (self.script.get(), self.native.get()) {
            _ if self.has_seen(Seen::OTHER_CALLEES) => Callee::Unknown,
            (Some(_), None) if self.has_seen(Seen::MANY_SCRIPTS) => Callee::Scripts,
            (Some(prototype), None) => Callee::Script(Function(prototype.get())),
            (None, Some(builtin)) => Callee::Native(builtin),
            _ => Callee::Unknown,
        }
    }

    /// How many values its open list has always had.
    pub fn results(&self) -> Option<usize> {
        self.results.get().filter(|_| !self.has_seen(Seen::MANY_COUNTS)).map(usize::from)
    }

    /// The address of its cache.
    pub fn cache_address(&self) -> u64 {
        self.cache.as_ptr().expose_provenance() as u64
    }

    pub(super) fn constant<'a>(&self) -> Option<Value<'a>> {
        Some(self.constant.get()).filter(|value| !value.is_nil() && !self.has_seen(Seen::MANY_VALUES))
    }

    pub(super) fn note(&self, things: u32, is_so: bool) {
        self.seen.update(|seen| if is_so { seen | things } else { seen });
    }

    pub(super) fn note_operand(&self, operand: usize, value: Value<'_>) {
        self.tags[operand].update(|tags| tags | 1u16.wrapping_shl(value.tag()));
        self.note(
            Seen::fraction(operand),
            value.as_number().is_some_and(|number| table::array_index(number).is_none()),
        );
    }

    pub(super) fn note_shape(&self, shape: Gc<table::Shape>) {
        let place = self.shapes.iter().find(|place| place.get().is_none_or(|known| known == shape));
        self.note(Seen::MANY_SHAPES, place.inspect(|place| place.set(Some(shape))).is_none());
    }

    pub(super) fn note_callee(&self, callee: Value<'_>) {
        match (callee.as_closure(), callee.as_native()) {
            (Some(closure), _) => {
                self.script.update(|first| first.or(Some(closure.prototype)));
                self.note(Seen::MANY_SCRIPTS, self.script.get() != Some(closure.prototype));
            }
            (_, Some(native)) => {
                self.native.update(|first| first.or(Some(native.builtin)));
                self.note(
                    Seen::OTHER_CALLEES,
                    self.native.get().is_some_and(|first| !std::ptr::eq(first, native.builtin)),
                );
            }
            _ => self.note(Seen::OTHER_CALLEES, true),
        }
    }

    pub(super) fn note_results(&self, count: usize) {
        self.results.update(|first| first.or(Some(count as u8)));
        self.note(Seen::MANY_COUNTS, count > MAX_RESULTS || self.results.get() != Some(count as u8));
    }

    pub(super) fn note_constant(&self, value: Value<'_>, is_eligible: bool) {
        if is_eligible && self.constant.get().is_nil() {
            self.constant.set(value);
        }
        self.note(Seen::MANY_VALUES, !is_eligible || !self.constant.get().is_identical(value));
    }

    /// A number that changes when the site learns something.
    pub(super) fn summary(&self) -> u32 {
        let shapes = self.shapes.iter().filter(|shape| shape.get().is_some()).count() as u32;
        self.seen.get().count_ones() + self.tags.iter().map(|tags| tags.get().count_ones()).sum::<u32>() + shapes
    }

    pub(super) fn trace(&self, tracer: &mut impl Tracer) {
        self.shapes.iter().for_each(|shape| tracer.optional(shape.get()));
        tracer.optional(self.script.get());
        tracer.value(self.constant.get());
    }
}
