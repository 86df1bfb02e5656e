//! What the probe of one instruction has seen. It only ever becomes more general.

use std::cell::Cell;

use super::objects::{address, follow};
use super::{Shape, Target, layout, tag};
use crate::gc::Tracer;
use crate::heap::{Gc, Kind};
use crate::prototype::Prototype;

use crate::{Builtin, Table, Value, table};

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
    /// An operation that needed no metamethod.
    pub const PLAIN: u32 = 1 << 13;
    /// A lookup through a metatable that no cache may depend on, when that was not the only one.
    pub const UNWATCHED: u32 = 1 << 14;
    /// A `pcall` that caught an error.
    pub const FAILURES: u32 = 1 << 15;
    /// A table whose keyed part has fields.
    pub const FIELDS: u32 = 1 << 16;
    /// A store over a value in the keyed part.
    pub const REPLACEMENTS: u32 = 1 << 17;
    /// A string whose bytes are not inline.
    pub const VIEWS: u32 = 1 << 27;
    /// A method or a direct field of a userdata.
    pub const MEMBERS: u32 = 1 << 28;
    pub(super) const MANY_SHAPES: u32 = 1 << 26;
    pub(super) const MANY_METASHAPES: u32 = 1 << 18;
    pub(super) const MANY_SCRIPTS: u32 = 1 << 19;
    pub(super) const OTHER_CALLEES: u32 = 1 << 20;
    pub(super) const MANY_NUMBERS: u32 = 1 << 21;
    pub(super) const MANY_VALUES: u32 = 1 << 22;
    pub(super) const UNLINKED: u32 = 1 << 23;
    pub(super) const OVERFLOWS: u32 = 1 << 24;
    pub(super) const REACHED: u32 = 1 << 25;

    /// The bit of `FRACTIONS` for one operand.
    pub const fn fraction(operand: usize) -> u32 {
        1 << operand
    }
}

/// What a call has called.
#[derive(Clone, Copy)]
pub enum Callee {
    /// Always closures of this function.
    Script(Target),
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
#[derive(Clone)]
pub struct Site {
    /// The address of the slot that it is linked to, or of the last metatable that it looked through.
    pub(super) slot: Cell<u64>,
    /// The value that it has always found, if a cache may take that by value.
    pub(super) constant: Cell<Value<'static>>,
    shapes: [Cell<Option<Gc<table::Shape>>>; MAX_SHAPES],
    /// The shape of the metatable whose metamethod it called.
    metashape: Cell<Option<Gc<table::Shape>>>,
    script: Cell<Option<Target>>,
    native: Cell<Option<&'static Builtin>>,
    tags: [Cell<u16>; 3],
    /// The length of its open list, or the position of its direct field.
    number: Cell<Option<u16>>,
    seen: Cell<u32>,
    pub(super) hits: Cell<u16>,
    pub(super) link: Cell<u8>,
    /// How many more executions are recorded.
    pub(super) attention: Cell<u8>,
    pub(super) strikes: Cell<u8>,
}

impl Site {
    /// The bit of a link to a value.
    pub(super) const CONSTANT: u8 = 1;
    /// The bit of a link to a slot.
    pub const SLOT: u8 = 2;

    pub(super) fn new() -> Site {
        let (slot, shapes, metashape, script, native, tags) = Default::default();
        let (number, seen, hits, link, attention, strikes) = Default::default();
        let constant = Cell::new(Value::NIL);
        Site { slot, constant, shapes, metashape, script, native, tags, number, seen, hits, link, attention, strikes }
    }

    /// How often the instruction has run in probed code.
    pub fn hits(&self) -> u32 {
        self.hits.get().into()
    }

    /// What machine code may take without looking it up, once it has checked its function's links.
    pub fn link(&self) -> u8 {
        self.link.get()
    }

    /// The tag that an operand has always had.
    pub fn only_tag(&self, operand: usize) -> Option<u32> {
        Some(self.tags[operand].get()).filter(|tags| tags.is_power_of_two()).map(u16::trailing_zeros)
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
    pub fn shapes(&self) -> Option<impl Iterator<Item = Shape>> {
        let is_known = self.shapes[0].get().is_some() && !self.has_seen(Seen::MANY_SHAPES | Seen::DICTIONARIES);
        is_known.then(|| self.shapes.iter().filter_map(|shape| Some(Shape(shape.get()?.address() as u64))))
    }

    /// The shape that the metatable with its metamethod has always had.
    pub fn metashape(&self) -> Option<Shape> {
        let shape = self.metashape.get().filter(|_| !self.has_seen(Seen::MANY_METASHAPES))?;
        Some(Shape(shape.address() as u64))
    }

    pub(super) fn live_shapes<'a>(&self) -> impl Iterator<Item = &'a table::Shape> {
        self.shapes.iter().chain([&self.metashape]).filter_map(|shape| Some(shape.get()?.get()))
    }

    /// The position of the direct field that it has always read.
    pub fn direct_field(&self) -> Option<u64> {
        self.number.get().filter(|_| !self.has_seen(Seen::MANY_NUMBERS)).map(u64::from)
    }

    /// The script function that a `pcall` has always protected.
    pub fn protected(&self) -> Option<Target> {
        self.script.get().filter(|_| !self.has_seen(Seen::MANY_SCRIPTS | Seen::OTHER_CALLEES))
    }

    fn prototype<'a>(&self) -> Option<&'a Prototype> {
        // SAFETY: only the VM's own sites get here, and they keep their script alive.
        self.script.get().map(|target| unsafe { follow(target.address) })
    }

    pub(super) fn only_script<'a>(&self) -> Option<&'a Prototype> {
        self.protected().and(self.prototype())
    }

    /// What it has called.
    pub fn callee(&self) -> Callee {
        match (self.script.get(), self.native.get()) {
            _ if self.has_seen(Seen::OTHER_CALLEES) => Callee::Unknown,
            (Some(_), None) if self.has_seen(Seen::MANY_SCRIPTS) => Callee::Scripts,
            (Some(target), None) => Callee::Script(target),
            (_, Some(builtin)) => Callee::Native(builtin),
            _ => Callee::Unknown,
        }
    }

    /// How many values its open list has always had.
    pub fn results(&self) -> Option<usize> {
        self.number.get().filter(|_| !self.has_seen(Seen::MANY_NUMBERS)).map(usize::from)
    }

    pub(super) fn constant(&self) -> Option<Value<'static>> {
        Some(self.constant.get()).filter(|value| !value.is_nil() && !self.has_seen(Seen::MANY_VALUES))
    }

    pub(super) fn note(&self, things: u32, is_so: bool) {
        self.seen.update(|seen| if is_so { seen | things } else { seen });
    }

    pub(super) fn note_operand(&self, operand: usize, value: Value<'_>) {
        self.note(Seen::VIEWS, value.as_string().is_some_and(|string| string.header.kind() != Kind::String));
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

    pub(super) fn note_metashape(&self, metatable: &Table) {
        self.metashape.update(|first| first.or(Some(metatable.shape.get())));
        let is_other = self.metashape.get() != Some(metatable.shape.get()) || metatable.dictionary().is_some();
        self.note(Seen::MANY_METASHAPES, is_other);
    }

    pub(super) fn note_direct_field(&self, position: usize) {
        self.note_number(position, u16::MAX.into());
        self.note(Seen::MEMBERS, true);
    }

    /// Notes a metatable that a name was looked up through.
    pub(super) fn note_metatable(&self, metatable: &Table) {
        let is_new = ![0, address(metatable)].contains(&self.slot.replace(address(metatable)));
        self.note(Seen::UNWATCHED, is_new && !metatable.header.has(Table::WATCHED));
    }

    /// Notes a script function that is called, or something else in its place.
    pub(super) fn note_script(&self, prototype: Option<&Prototype>) {
        self.script.update(|first| first.or(prototype.map(Target::of)));
        self.note(Seen::MANY_SCRIPTS, prototype.is_none() || self.script.get() != prototype.map(Target::of));
    }

    pub(super) fn note_callee(&self, callee: Value<'_>) {
        match (callee.as_closure(), callee.as_native()) {
            (Some(closure), _) => {
                self.note_script(Some(&closure.prototype));
                self.note(Seen::OTHER_CALLEES, self.native.get().is_some());
            }
            (_, Some(native)) => {
                self.note(Seen::OTHER_CALLEES, self.native.get().is_none() && self.script.get().is_some());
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
        self.note_number(count, MAX_RESULTS);
    }

    fn note_number(&self, number: usize, most: usize) {
        self.number.update(|first| first.or(Some(number as u16)));
        self.note(Seen::MANY_NUMBERS, number > most || self.number.get() != Some(number as u16));
    }

    pub(super) fn note_constant(&self, value: Value<'_>, is_eligible: bool) {
        if is_eligible && self.constant.get().is_nil() {
            self.constant.set(value.erase());
        }
        self.note(Seen::MANY_VALUES, !is_eligible || !self.constant.get().is_identical(value));
    }

    /// A number that changes when the site learns something.
    pub fn summary(&self) -> u32 {
        let shapes = self.shapes.iter().filter(|shape| shape.get().is_some()).count() as u32;
        self.seen.get().count_ones() + self.tags.iter().map(|tags| tags.get().count_ones()).sum::<u32>() + shapes
    }

    pub(super) fn trace(&self, tracer: &mut impl Tracer) {
        self.live_shapes().for_each(|shape| tracer.object(shape));
        self.prototype().inspect(|&prototype| tracer.object(prototype));
        tracer.value(self.constant.get());
    }
}
