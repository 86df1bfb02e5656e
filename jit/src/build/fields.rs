//! Fields and methods.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};

use luwu_vm::tier::{Name, Seen, Shape, helpers, layout, tag};
use luwu_vm::{Metamethod, Type};

use super::Builder;
use super::state::{Kind, Val};
use super::values::slot;
use crate::ir::{self, Memory, Node, memory};

/// Whatever a lookup through other tables depends on, besides the name's own values.
pub const STRUCTURE: Memory = memory::LOOKUP | memory::METATABLE | memory::SHAPE | memory::KEYED;

/// The memory that holds the values of a name.
pub fn memory_of(name: Name) -> Memory {
    1 << (16 + name.hash % 48)
}

/// The memory that a store to a name may change. A metamethod can redirect any lookup.
pub fn changed_by(name: Name) -> Memory {
    if name.is_metamethod { memory::FIELDS } else { memory_of(name) }
}

impl Builder<'_> {
    pub(super) fn name(&self, constant: u32) -> Option<Name> {
        self.scope().function.constants[constant as usize].name
    }

    /// A key for remembering a lookup of `name` in `state.slots`, which no offset can be.
    pub(super) fn lookup_key(&mut self, name: Name) -> i32 {
        i32::MIN + self.word(name.address).0 as i32
    }

    pub(super) fn recall(&self, owner: Node, key: i32) -> Option<Val> {
        self.state.slots.get(&(owner, key)).map(|&(_, value)| value)
    }

    pub(super) fn metatable_of(&mut self, table: Node) -> Node {
        self.load(table, layout::TABLE_METATABLE, memory::METATABLE)
    }

    /// Guards that a value is a table, which may be virtual, and returns its metatable.
    pub(super) fn metatable_of_value(&mut self, value: Val) -> Node {
        match self.expect(value, tag::TABLE) {
            Val::Virtual(_, id) => self.state.virtuals[&id].table,
            table => {
                let table = self.words(table)[1];
                self.metatable_of(table)
            }
        }
    }

    /// Guards that a metatable, which may be null, has none of `metamethods`.
    pub(super) fn expect_lacks(&mut self, metatable: Node, metamethods: &[Metamethod]) {
        if self.bits_of(metatable) == Some(0) {
            return;
        }
        // An empty table stands in for a missing metatable, which saves a branch.
        let (is_null, stand_in) = (self.is(metatable, 0), self.word(self.request.plain_table));
        let metatable = self.select(is_null, stand_in, metatable);
        let shape = self.load(metatable, layout::TABLE_SHAPE, memory::SHAPE);
        let present = self.load_as(Opcode::Load, I32, shape, layout::SHAPE_METAMETHODS, memory::IMMUTABLE);
        let lacks = self.lacks(present, metamethods.iter().map(|&metamethod| 1 << metamethod as u32).sum());
        self.guard(lacks, true);
    }

    /// Guards that none of `metamethods` applies to a table.
    pub(super) fn expect_free_of(&mut self, table: Node, metamethods: &[Metamethod]) {
        let metatable = self.metatable_of(table);
        if self.site().has_seen(Seen::METATABLES) {
            self.expect_lacks(metatable, metamethods)
        } else {
            self.pin(metatable, 0)
        }
    }

    pub(super) fn expect_flags_clear(&mut self, table: Node, flags: u64) {
        let present = self.load_byte(table, layout::FLAGS, memory::FLAGS);
        let is_clear = self.lacks(present, flags);
        self.guard(is_clear, true);
    }

    pub(super) fn expect_present(&mut self, value: Val) -> Val {
        let is_nil = self.has_tag(value, tag::NIL);
        self.guard(is_nil, false);
        value
    }

    /// Like `expect_present`, but by the check that a later use would probably make anyway.
    pub(super) fn expect_usual(&mut self, value: Val) -> Val {
        match self.site().only_tag(2).filter(|&tag| tag >= tag::NUMBER && tag != tag::POINTER) {
            Some(tag) if value.kind() == Kind::Any => self.expect(value, tag),
            _ => self.expect_present(value),
        }
    }

    /// Guards that a table has one of `shapes`, and returns the number that goes with it.
    pub(super) fn dispatch(&mut self, table: Node, shapes: &[(Shape, i32)]) -> Node {
        let shape = self.load(table, layout::TABLE_SHAPE, memory::SHAPE);
        if let [(only, number)] = shapes {
            self.pin(shape, only.0);
            return self.word(*number as u64);
        }
        let mut chosen = self.word(u64::MAX);
        for &(candidate, number) in shapes {
            let (matches, number) = (self.is(shape, candidate.0), self.word(number as u64));
            chosen = self.select(matches, number, chosen);
        }
        let is_unknown = self.is(chosen, u64::MAX);
        self.guard(is_unknown, false);
        if shapes.iter().all(|other| other.1 == shapes[0].1) { self.word(shapes[0].1 as u64) } else { chosen }
    }

    /// The address of a field that every shape seen here has, as a pointer and an offset.
    fn own_field(&mut self, table: Node, name: Name) -> Option<(Node, i32)> {
        let shapes: Vec<_> = self
            .site()
            .shapes()?
            .map(|shape| Some((shape, slot(self.request.position(shape, name)?))))
            .collect::<Option<_>>()?;
        let offset = self.dispatch(table, &shapes);
        let fields = self.load(table, layout::TABLE_KEYED, memory::KEYED);
        Some(match self.bits_of(offset) {
            Some(offset) => (fields, offset as i32),
            None => (self.binary(Opcode::Iadd, fields, offset), 0),
        })
    }

    /// The value that a helper has found, by its address. Zero stands for needing a metamethod.
    pub(super) fn found(&mut self, address: Node) -> Val {
        self.guard_nonzero(address);
        self.load_any(address, 0)
    }

    /// What a value with `metatable`, which is not null, inherits for `name`.
    pub(super) fn inherited(&mut self, metatable: Node, name: Name) -> Val {
        let key = self.lookup_key(name);
        if let Some(value) = self.recall(metatable, key) {
            return value;
        }
        let (site, address) = (self.site(), self.word(name.address));
        let value = if site.has_seen(Seen::UNWATCHED) {
            let found = self.helper(helpers::inherit(), &[metatable, address]);
            self.found(found)
        } else {
            self.cached_inheritance(metatable, name)
        };
        self.remember(metatable, key, STRUCTURE | memory_of(name), value);
        value
    }

    /// Like `inherited`, through the VM's cache. A slot that has become `nil` there hides whatever is behind it.
    fn cached_inheritance(&mut self, metatable: Node, name: Name) -> Val {
        let may_be_nil = self.site().has_any(2, 1 << tag::NIL) || self.site().strikes() > 0;
        let (vm, address, epoch) = (self.vm(), self.word(name.address), self.load_vm(layout::EPOCH, memory::LOOKUP));
        let (done, missed) = (self.fork(&[I64]), self.cold_label());
        let scaled = self.with(Opcode::Ishl, metatable, 1);
        let mixed = self.with(Opcode::Bxor, scaled, u64::from(name.hash) << 5 & layout::INHERITED_MASK);
        let offset = self.with(Opcode::Band, mixed, layout::INHERITED_MASK);
        let (entry, mut difference) = (self.binary(Opcode::Iadd, vm, offset), self.word(0));
        for (field, expected) in [(0, metatable), (8, address), (24, epoch)] {
            let cached = self.load(entry, layout::INHERITED + field, memory::VOLATILE);
            let bits = self.binary(Opcode::Bxor, expected, cached);
            difference = self.binary(Opcode::Bor, difference, bits);
        }
        let matches = self.is(difference, 0);
        self.divert(matches, false, missed);
        let cached = self.load(entry, layout::INHERITED + 16, memory::VOLATILE);
        if may_be_nil {
            let value = self.load_any(cached, 0);
            let (is_nil, absent) = (self.has_tag(value, tag::NIL), self.request.vm + layout::ABSENT as u64);
            let is_a_slot = self.compare_with(IntCC::NotEqual, cached, absent);
            let is_hiding = self.binary(Opcode::Band, is_nil, is_a_slot);
            self.divert(is_hiding, true, missed);
        }
        self.jump(done, &[cached]);
        self.bind(missed);
        let found = self.helper(helpers::inherit(), &[metatable, address]);
        self.guard_nonzero(found);
        let found = self.join(done, &[found])[0];
        let value = self.load_any(found, 0);
        if may_be_nil { value } else { self.expect_usual(value) }
    }

    /// What a table that does not have `name` itself gives for it.
    fn fall_through(&mut self, metatable: Node, name: Name) -> Val {
        if self.bits_of(metatable) == Some(0) || !self.site().has_seen(Seen::METATABLES) {
            self.pin(metatable, 0);
            return self.nil();
        }
        self.guard_nonzero(metatable);
        self.inherited(metatable, name)
    }

    fn look_up(&mut self, object: Val, name: Name) -> Option<Val> {
        let site = self.site();
        if let Val::Virtual(tag::TABLE, id) = object {
            let table = &self.state.virtuals[&id];
            let (position, metatable) = (self.request.position(table.shape()?, name), table.table);
            return match position.map(|position| table.fields[position]) {
                value if self.bits_of(metatable) == Some(0) => Some(value.unwrap_or_else(|| self.nil())),
                Some(value) if !value.is_nil() => {
                    (value.kind() != Kind::Any || !site.has_seen(Seen::NILS)).then(|| self.expect_present(value))
                }
                _ => Some(self.inherited(metatable, name)),
            };
        }
        if site.has_only_strings(0) {
            self.string(object);
            if let Some(method) = self.linked_constant() {
                return Some(method);
            }
            let metatable = self.load_vm(layout::type_metatable(Type::String), memory::LOOKUP);
            self.guard_nonzero(metatable);
            self.expect_lacks(metatable, &[Metamethod::Namecall]);
            let method = self.inherited(metatable, name);
            return Some(self.expect_present(method));
        }
        let table = site.has_only(0, tag::TABLE).then(|| self.payload(object, tag::TABLE))?;
        let key = self.lookup_key(name) + (1 << 30);
        if let Some(value) = self.recall(table, key) {
            return Some(value);
        }
        let is_risky = site.has_seen(Seen::METATABLES) && site.has_seen(Seen::NILS);
        if site.strikes() == 0
            && let Some((address, offset)) = self.own_field(table, name)
        {
            let value = self.load_value(address, offset, memory_of(name));
            return Some(match site.has_seen(Seen::METATABLES) {
                _ if value.kind() != Kind::Any && !value.is_nil() => value,
                true if is_risky => self.or_inherited(value, table, name),
                true => self.expect_usual(value),
                false => {
                    self.expect_free_of(table, &[]);
                    value
                }
            });
        }
        let absent: Option<Vec<_>> = site.shapes().and_then(|shapes| {
            shapes.map(|shape| self.request.position(shape, name).is_none().then_some((shape, 0))).collect()
        });
        if let Some(shapes) = absent.filter(|_| site.strikes() == 0) {
            self.dispatch(table, &shapes);
            let metatable = self.metatable_of(table);
            return Some(self.fall_through(metatable, name));
        }
        let string = self.word(name.address);
        let value = self.any_field(table, string, Some(name));
        self.remember(table, key, STRUCTURE | memory_of(name), value);
        Some(value)
    }

    /// A field's `value`, or what the table inherits if that is `nil`.
    fn or_inherited(&mut self, value: Val, table: Node, name: Name) -> Val {
        let (is_nil, words, metatable) = (self.has_tag(value, tag::NIL), self.words(value), self.metatable_of(table));
        let is_plain = self.is(metatable, 0);
        let (done, own) = (self.fork(&[I64, I64]), self.label(&[]));
        self.divert(is_nil, false, own);
        self.divert(is_plain, true, own);
        let inherited = self.inherited(metatable, name);
        let inherited = self.words(inherited);
        self.jump(done, &inherited);
        self.bind(own);
        let joined = self.join(done, &words);
        self.boxed(joined[0], joined[1])
    }

    /// A short string and its hash.
    pub(super) fn hashed(&mut self, string: Node, name: Option<Name>) -> [Node; 2] {
        match name {
            Some(name) => [string, self.word(u64::from(name.hash) & i32::MAX as u64)],
            None => [string, self.load_count(string, layout::STRING_HASH, memory::IMMUTABLE)],
        }
    }

    /// `table[string]` for a table of any form, and a short string that is `name` if that is given.
    pub(super) fn any_field(&mut self, table: Node, string: Node, name: Option<Name>) -> Val {
        let (site, key) = (self.site(), self.hashed(string, name));
        let (done, absent, other) = (self.fork(&[I64, I64]), self.label(&[]), self.label(&[]));
        let slot = self.find_name(table, key, absent, other);
        let value = self.load_any(slot, 0);
        let (is_nil, words) = (self.has_tag(value, tag::NIL), self.words(value));
        self.divert(is_nil, true, absent);
        self.jump(done, &words);

        self.bind(absent);
        let metatable = self.metatable_of(table);
        let (is_plain, inherits) = (self.is(metatable, 0), name.filter(|_| site.has_seen(Seen::METATABLES)));
        self.divert(is_plain, inherits.is_some(), other);
        let value = if let Some(name) = inherits { self.inherited(metatable, name) } else { self.nil() };
        let words = self.words(value);
        self.jump(done, &words);

        self.bind(other);
        let found = self.helper(helpers::get_name(), &[table, string]);
        let value = self.found(found);
        let words = self.words(value);
        let joined = self.join(done, &words);
        self.boxed(joined[0], joined[1])
    }

    /// `table[string] = value` for a table of any form. Replacing a value is inline.
    pub(super) fn set_any_field(&mut self, table: Node, string: Node, name: Option<Name>, value: Val) {
        let (key, is_spelled_out) = (Val::Tagged(tag::SHORT_STRING, string), name.is_some());
        if self.site().has_seen(Seen::WATCHED) || !self.site().has_seen(Seen::REPLACEMENTS) {
            return self.set_in_full(table, key, value, is_spelled_out);
        }
        let (hashed, done, other) = (self.hashed(string, name), self.fork(&[]), self.label(&[]));
        let flags = self.load_byte(table, layout::FLAGS, memory::VOLATILE);
        let is_plain = self.lacks(flags, layout::FROZEN | layout::WATCHED);
        self.divert(is_plain, false, other);
        let slot = self.find_name(table, hashed, other, other);
        let old = self.load_any(slot, 0);
        let is_nil = self.has_tag(old, tag::NIL);
        self.divert(is_nil, true, other);
        self.store_value(slot, 0, value, None);
        self.barrier(table, slot, 0, value);
        self.jump(done, &[]);
        self.bind(other);
        self.set_in_full(table, key, value, is_spelled_out);
        self.join(done, &[]);
    }

    pub(super) fn get_field(&mut self, object: u32, name: u32) -> Option<Val> {
        let (object, name) = (self.read(object), self.name(name)?);
        match name.component.filter(|_| self.site().has_only(0, tag::VECTOR)) {
            Some(axis) => Some(self.component(object, axis)),
            None => self.library_function(object).or_else(|| self.look_up(object, name)),
        }
    }

    pub(super) fn method(&mut self, a: u32, b: u32, name: u32) -> Option<()> {
        let object = self.read(b);
        let method = self.look_up(object, self.name(name)?)?;
        self.expect_present(method);
        let object = self.read(b);
        self.write(a + 1, object);
        self.write(a, method);
        Some(())
    }

    /// The write barrier for `value` in the slot at `address + offset` of a table or a variable.
    pub(super) fn barrier(&mut self, owner: Node, address: Node, offset: i32, value: Val) {
        if value.kind() != Kind::Any && value.tag().is_none_or(|tag| tag < tag::SHORT_STRING) {
            return;
        }
        let (tag, payload, vm) = (self.tag_of(value), self.words(value)[1], self.vm());
        let (done, skip, needed) = (self.fork(&[]), self.label(&[]), self.cold_label());
        let flags = self.load_byte(owner, layout::FLAGS, memory::VOLATILE);
        let is_unscanned = self.lacks(flags, layout::SCANNED);
        self.divert(is_unscanned, true, skip);
        if value.kind() == Kind::Any {
            let is_plain = self.compare_with(IntCC::UnsignedLessThan, tag, tag::SHORT_STRING.into());
            self.divert(is_plain, true, skip);
        }
        let (colour, current) = (
            self.load_byte(payload, layout::COLOUR, memory::VOLATILE),
            self.load_byte(vm, layout::CURRENT_COLOUR, memory::VOLATILE),
        );
        let is_marked = self.compare(IntCC::Equal, colour, current);
        self.end(ir::End::Branch(is_marked, skip, needed));
        self.bind(needed);
        let slot = self.with(Opcode::Iadd, address, offset as u64);
        self.helper(helpers::barrier(), &[owner, slot]);
        self.jump(done, &[]);
        self.bind(skip);
        self.join(done, &[]);
    }

    /// Stores a value in the heap, with its barrier.
    pub(super) fn put(&mut self, owner: Node, (address, offset): (Node, i32), kind: Memory, value: Val) {
        let old = self.recall(address, offset);
        self.store_value(address, offset, value, old);
        self.barrier(owner, address, offset, value);
        self.clobber(kind);
        self.remember(address, offset, kind, value);
    }

    /// Has the VM do `table[key] = value`, if that needs no metamethod. The caller says what it may have changed.
    pub(super) fn set_in_full(&mut self, table: Node, key: Val, value: Val, is_spelled_out: bool) {
        let (vm, [head, payload], is_spelled_out) = (self.vm(), self.words(key), self.word(is_spelled_out.into()));
        self.store_value(vm, layout::RESULT, value, None);
        self.attempt(helpers::set(), &[table, head, payload, is_spelled_out]);
    }

    pub(super) fn set_field(&mut self, value: u32, object: u32, name: u32) -> Option<()> {
        let (site, name) = (self.site(), self.name(name)?);
        site.has_only(0, tag::TABLE).then_some(())?;
        let value = self.source(value);
        let (value, object) = (self.allocate(value), self.read(object));
        if let Val::Virtual(_, id) = object
            && site.strikes() == 0
            && self.set_virtual_field(id, name, value).is_some()
        {
            return Some(());
        }
        let (table, key) = (self.payload(object, tag::TABLE), Val::Tagged(tag::SHORT_STRING, self.word(name.address)));
        if site.strikes() == 0 && !site.has_seen(Seen::WATCHED) {
            if let Some(place) = self.own_field(table, name) {
                if name.is_metamethod {
                    // A lookup since the flags were last loaded may have had the table watched.
                    self.clobber(memory::FLAGS);
                }
                self.expect_flags_clear(table, layout::FROZEN | layout::WATCHED);
                if site.has_seen(Seen::NILS) || !site.has_seen(Seen::METATABLES) {
                    self.expect_free_of(table, &[Metamethod::NewIndex]);
                } else {
                    let old = self.load_value(place.0, place.1, memory_of(name));
                    self.expect_present(old);
                }
                self.put(table, place, memory_of(name), value);
                if name.is_metamethod {
                    self.clobber(changed_by(name));
                }
                return Some(());
            }
            if let Some(&[shape]) = site.shapes().map(Iterator::collect::<Vec<_>>).as_deref()
                && !site.has_seen(Seen::REMOVALS)
                && let Some(extended) = self.request.extend(shape, name)
            {
                self.add_field(table, [shape, extended], key, value, changed_by(name));
                return Some(());
            }
        }
        let string = self.word(name.address);
        self.set_any_field(table, string, Some(name), value);
        self.clobber(STRUCTURE | memory::FLAGS | changed_by(name));
        Some(())
    }

    fn add_field(&mut self, table: Node, [shape, extended]: [Shape; 2], key: Val, value: Val, kind: Memory) {
        self.dispatch(table, &[(shape, 0)]);
        self.expect_free_of(table, &[Metamethod::NewIndex]);
        self.expect_present(value);
        let (done, in_full, address) = (self.fork(&[]), self.cold_label(), self.word(extended.0));
        let (flags, room) = (
            self.load_byte(table, layout::FLAGS, memory::VOLATILE),
            self.load_byte(table, layout::TABLE_FIELD_CAPACITY, memory::VOLATILE),
        );
        let is_plain = self.lacks(flags, layout::FROZEN | layout::WATCHED | layout::SCANNED);
        self.divert(is_plain, false, in_full);
        let has_room = self.compare_with(IntCC::UnsignedGreaterThan, room, self.request.count(shape) as u64);
        self.divert(has_room, false, in_full);
        let fields = self.load(table, layout::TABLE_KEYED, memory::KEYED);
        self.store_value(fields, slot(self.request.count(shape)), value, None);
        self.store(table, layout::TABLE_SHAPE, address);
        self.jump(done, &[]);
        self.bind(in_full);
        // The unit keeps the extended shape alive, so that is the one that the VM finds.
        self.set_in_full(table, key, value, true);
        self.join(done, &[]);
        self.clobber(memory::SHAPE | memory::KEYED | memory::LOOKUP | kind);
        self.assume(ir::Op::Load(Opcode::Load, layout::TABLE_SHAPE, memory::SHAPE), table, address);
    }
}
