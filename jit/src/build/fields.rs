//! Fields, methods and globals.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use luwu_bytecode::Op;
use luwu_vm::tier::{Name, Seen, Shape, helpers, layout, tag};
use luwu_vm::{Metamethod, Type};

use super::Builder;
use super::state::{Kind, Val};
use super::values::slot;
use crate::ir::{self, Memory, Node, memory};

/// Whatever a lookup through other tables depends on, besides the name's own values.
const STRUCTURE: Memory = memory::LOOKUP | memory::METATABLE | memory::SHAPE | memory::KEYED;

/// The memory that holds the values of a name. A metamethod can redirect any lookup.
fn memory_of(name: Name<'_>) -> Memory {
    if name.is_metamethod() { memory::FIELDS } else { 1 << (16 + name.hash() % 48) }
}

impl<'a> Builder<'a> {
    fn name(&self, constant: u32) -> Option<Name<'a>> {
        self.scope().function.name(constant)
    }

    /// A key for remembering a lookup of `name` in `state.slots`, which no offset can be.
    fn lookup_key(&mut self, name: Name<'_>) -> i32 {
        i32::MIN + self.word(name.address()).0 as i32
    }

    fn recall(&self, owner: Node, key: i32) -> Option<Val> {
        self.state.slots.get(&(owner, key)).map(|&(_, value)| value)
    }

    pub(super) fn metatable_of(&mut self, table: Node) -> Node {
        self.load(table, layout::TABLE_METATABLE, memory::METATABLE)
    }

    /// Guards that a metatable, which may be null, has none of `metamethods`.
    pub(super) fn expect_lacks(&mut self, metatable: Node, metamethods: &[Metamethod]) {
        if self.bits_of(metatable) == Some(0) {
            return;
        }
        // An empty table stands in for a missing metatable, which saves a branch.
        let (is_null, stand_in) = (self.is(metatable, 0), self.word(self.request.plain_table()));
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
        match [tag::NUMBER, tag::TABLE, tag::CLOSURE].into_iter().find(|&tag| self.site().has_only(2, tag)) {
            Some(tag) if value.kind() == Kind::Any => self.expect(value, tag),
            _ => self.expect_present(value),
        }
    }

    /// Guards that a table has one of `shapes`, and returns the number that goes with it.
    fn dispatch(&mut self, table: Node, shapes: &[(Shape<'a>, i32)]) -> Node {
        let shape = self.load(table, layout::TABLE_SHAPE, memory::SHAPE);
        if let [(only, number)] = shapes {
            self.pin(shape, only.address());
            return self.word(*number as u64);
        }
        let mut chosen = self.word(u64::MAX);
        for &(candidate, number) in shapes {
            let (matches, number) = (self.is(shape, candidate.address()), self.word(number as u64));
            chosen = self.select(matches, number, chosen);
        }
        let is_unknown = self.is(chosen, u64::MAX);
        self.guard(is_unknown, false);
        if shapes.iter().all(|other| other.1 == shapes[0].1) { self.word(shapes[0].1 as u64) } else { chosen }
    }

    /// The address of a field that every shape seen here has, as a pointer and an offset.
    fn own_field(&mut self, table: Node, name: Name<'a>) -> Option<(Node, i32)> {
        let shapes: Vec<_> =
            self.site().shapes()?.map(|shape| Some((shape, slot(shape.find(name)?)))).collect::<Option<_>>()?;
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
        self.load_kind(address, 0, Kind::Any)
    }

    /// What a value with `metatable`, which is not null, inherits for `name`.
    fn inherited(&mut self, metatable: Node, name: Name<'a>) -> Val {
        let key = self.lookup_key(name);
        if let Some(value) = self.recall(metatable, key) {
            return value;
        }
        let (vm, address, epoch) = (self.vm(), self.word(name.address()), self.load_vm(layout::EPOCH, memory::LOOKUP));
        let (done, missed) = (self.fork(&[I64]), self.cold_label());
        let scaled = self.with(Opcode::Ishl, metatable, 1);
        let mixed = self.with(Opcode::Bxor, scaled, u64::from(name.hash()) << 5 & layout::INHERITED_MASK);
        let offset = self.with(Opcode::Band, mixed, layout::INHERITED_MASK);
        let entry = self.binary(Opcode::Iadd, vm, offset);
        for (field, expected) in [(0, metatable), (8, address), (24, epoch)] {
            let cached = self.load(entry, layout::INHERITED + field, memory::VOLATILE);
            let matches = self.compare(IntCC::Equal, cached, expected);
            self.divert(matches, false, missed);
        }
        let cached = self.load(entry, layout::INHERITED + 16, memory::VOLATILE);
        let (tag, is_there) = (self.load_as(Opcode::Load, I32, cached, 0, memory::VOLATILE), self.label(&[]));
        let is_nil = self.is(tag, tag::NIL.into());
        self.divert(is_nil, false, is_there);
        let is_absent = self.is(cached, self.request.vm_address() + layout::ABSENT as u64);
        self.divert(is_absent, false, missed);
        self.jump(is_there, &[]);
        self.bind(is_there);
        self.jump(done, &[cached]);
        self.bind(missed);
        let found = self.helper(helpers::inherit(), &[metatable, address]);
        self.guard_nonzero(found);
        let found = self.join(done, &[found])[0];
        let value = self.load_kind(found, 0, Kind::Any);
        self.remember(metatable, key, STRUCTURE | memory_of(name), value);
        value
    }

    /// What a table that does not have `name` itself gives for it.
    fn fall_through(&mut self, metatable: Node, name: Name<'a>) -> Val {
        if self.bits_of(metatable) == Some(0) || !self.site().has_seen(Seen::METATABLES) {
            self.pin(metatable, 0);
            return self.nil();
        }
        self.guard_nonzero(metatable);
        self.inherited(metatable, name)
    }

    fn look_up(&mut self, object: Val, name: Name<'a>) -> Option<Val> {
        let site = self.site();
        if let Val::Virtual(id) = object {
            let table = &self.state.virtuals[&id];
            return match (table.shape.find(name).map(|position| table.fields[position]), table.metatable) {
                (value, None) => Some(value.unwrap_or_else(|| self.nil())),
                _ if site.has_seen(Seen::CALLS) => None,
                (Some(value), _) if !value.is_nil() => {
                    (value.kind() != Kind::Any || !site.has_seen(Seen::NILS)).then(|| self.expect_present(value))
                }
                (_, Some(metatable)) => Some(self.inherited(metatable, name)),
            };
        }
        if site.has_seen(Seen::CALLS) {
            return None;
        }
        if site.has_only_strings(0) {
            self.string(object);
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
        let absent: Option<Vec<_>> = site
            .shapes()
            .and_then(|shapes| shapes.map(|shape| shape.find(name).is_none().then_some((shape, 0))).collect());
        if let Some(shapes) = absent.filter(|_| site.strikes() == 0) {
            self.dispatch(table, &shapes);
            let metatable = self.metatable_of(table);
            return Some(self.fall_through(metatable, name));
        }
        let value = self.any_field(table, name);
        self.remember(table, key, STRUCTURE | memory_of(name), value);
        Some(value)
    }

    /// A field's `value`, or what the table inherits if that is `nil`.
    fn or_inherited(&mut self, value: Val, table: Node, name: Name<'a>) -> Val {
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

    /// `table[name]` for a table of any shape. The first probe of the shape's index is inline.
    fn any_field(&mut self, table: Node, name: Name<'a>) -> Val {
        let (site, address) = (self.site(), self.word(name.address()));
        if site.has_seen(Seen::DICTIONARIES) {
            let found = self.helper(helpers::get_name(), &[table, address]);
            return self.found(found);
        }
        let shape = self.load(table, layout::TABLE_SHAPE, memory::SHAPE);
        let (mask, count) = (
            self.load_count(shape, layout::SHAPE_MASK, memory::IMMUTABLE),
            self.load_count(shape, layout::SHAPE_COUNT, memory::IMMUTABLE),
        );
        let (probe, index) = (
            self.with(Opcode::Band, mask, u64::from(name.hash()) & 0xffff),
            self.load(shape, layout::SHAPE_INDEX, memory::IMMUTABLE),
        );
        let entry = self.binary(Opcode::Iadd, index, probe);
        let position = self.load_as(Opcode::Uload8, I64, entry, 0, memory::VOLATILE);
        let is_named = self.compare(IntCC::UnsignedLessThan, position, count);

        let (done, absent, other) = (self.fork(&[I64, I64]), self.label(&[]), self.label(&[]));
        self.divert(is_named, false, absent);
        let (keys, scaled) =
            (self.load(shape, layout::SHAPE_KEYS, memory::IMMUTABLE), self.with(Opcode::Ishl, position, 3));
        let key = self.binary(Opcode::Iadd, keys, scaled);
        let key = self.load(key, layout::KEYS_NAMES, memory::IMMUTABLE);
        let is_ours = self.compare(IntCC::Equal, key, address);
        self.divert(is_ours, false, other);
        let (fields, scaled) =
            (self.load(table, layout::TABLE_KEYED, memory::KEYED), self.with(Opcode::Ishl, position, 4));
        let field = self.binary(Opcode::Iadd, fields, scaled);
        let value = self.load_kind(field, 0, Kind::Any);
        let (is_nil, words) = (self.has_tag(value, tag::NIL), self.words(value));
        self.divert(is_nil, true, other);
        self.jump(done, &words);

        self.bind(absent);
        let (is_dictionary, metatable) =
            (self.is(shape, self.request.dictionary_shape().address()), self.metatable_of(table));
        let is_plain = self.is(metatable, 0);
        if site.has_seen(Seen::METATABLES) {
            self.divert(is_dictionary, true, other);
            self.divert(is_plain, true, other);
            let value = self.inherited(metatable, name);
            let words = self.words(value);
            self.jump(done, &words);
        } else {
            self.divert(is_dictionary, true, other);
            self.divert(is_plain, false, other);
            let nil = [self.word(0); 2];
            self.jump(done, &nil);
        }
        self.bind(other);
        let found = self.helper(helpers::get_name(), &[table, address]);
        let value = self.found(found);
        let words = self.words(value);
        let joined = self.join(done, &words);
        self.boxed(joined[0], joined[1])
    }

    pub(super) fn get_field(&mut self, object: u32, name: u32) -> Option<Val> {
        let (object, name) = (self.read(object), self.name(name)?);
        match name.component() {
            Some(axis) if self.site().has_only(0, tag::VECTOR) => {
                let component = self.vector(object)[axis];
                Some(Val::Number(self.unary(Opcode::Fpromote, cranelift_codegen::ir::types::F64, component)))
            }
            _ => self.look_up(object, name),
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
        let succeeded = self.helper(helpers::set(), &[table, head, payload, is_spelled_out]);
        self.guard_nonzero(succeeded);
    }

    pub(super) fn set_field(&mut self, value: u32, object: u32, name: u32) -> Option<()> {
        let (site, name) = (self.site(), self.name(name)?);
        (site.has_only(0, tag::TABLE) && !site.has_seen(Seen::CALLS)).then_some(())?;
        let value = self.source(value);
        let (value, object) = (self.allocate(value), self.read(object));
        if let Val::Virtual(id) = object
            && site.strikes() == 0
            && self.set_virtual_field(id, name, value).is_some()
        {
            return Some(());
        }
        let (table, key) =
            (self.payload(object, tag::TABLE), Val::Tagged(tag::SHORT_STRING, self.word(name.address())));
        if site.strikes() == 0 && !site.has_seen(Seen::WATCHED) {
            if let Some(place) = self.own_field(table, name) {
                self.expect_flags_clear(table, layout::FROZEN | layout::WATCHED);
                if site.has_seen(Seen::NILS) || !site.has_seen(Seen::METATABLES) {
                    self.expect_free_of(table, &[Metamethod::NewIndex]);
                } else {
                    let old = self.load_value(place.0, place.1, memory_of(name));
                    self.expect_present(old);
                }
                self.put(table, place, memory_of(name), value);
                return Some(());
            }
            if let Some(&[shape]) = site.shapes().map(Iterator::collect::<Vec<_>>).as_deref()
                && !site.has_seen(Seen::REMOVALS)
                && let Some(extended) = self.request.extend(shape, name)
            {
                self.add_field(table, [shape, extended], key, value, memory_of(name));
                return Some(());
            }
        }
        self.set_in_full(table, key, value, true);
        self.clobber(STRUCTURE | memory::FLAGS | memory_of(name));
        Some(())
    }

    fn add_field(&mut self, table: Node, [shape, extended]: [Shape<'a>; 2], key: Val, value: Val, kind: Memory) {
        self.dispatch(table, &[(shape, 0)]);
        self.expect_free_of(table, &[Metamethod::NewIndex]);
        self.expect_present(value);
        let (done, in_full, address) = (self.fork(&[]), self.cold_label(), self.word(extended.address()));
        let (flags, room) = (
            self.load_byte(table, layout::FLAGS, memory::VOLATILE),
            self.load_byte(table, layout::TABLE_FIELD_CAPACITY, memory::VOLATILE),
        );
        let is_plain = self.lacks(flags, layout::FROZEN | layout::WATCHED | layout::SCANNED);
        self.divert(is_plain, false, in_full);
        let has_room = self.compare_with(IntCC::UnsignedGreaterThan, room, shape.count() as u64);
        self.divert(has_room, false, in_full);
        let fields = self.load(table, layout::TABLE_KEYED, memory::KEYED);
        self.store_value(fields, slot(shape.count()), value, None);
        self.store(table, layout::TABLE_SHAPE, address);
        self.jump(done, &[]);
        self.bind(in_full);
        // The unit keeps the extended shape alive, so that is the one that the VM finds.
        self.set_in_full(table, key, value, true);
        self.join(done, &[]);
        self.clobber(memory::SHAPE | memory::KEYED | memory::LOOKUP | kind);
        self.assume(ir::Op::Load(Opcode::Load, layout::TABLE_SHAPE, memory::SHAPE), table, address);
    }

    /// The slot of the global at the current instruction. Its site caches that for an epoch.
    fn global_slot(&mut self, key: i32) -> Node {
        let (function, pc) = (self.scope().function, self.scope().pc);
        let unit = self.word(function.unit_address());
        if let Some(Val::Tagged(_, slot)) = self.recall(unit, key) {
            return slot;
        }
        let (closure, epoch, cache) = (
            self.closure_at(self.scopes.len() - 1),
            self.load_vm(layout::EPOCH, memory::LOOKUP),
            self.word(self.site().cache_address()),
        );
        let (done, stale) = (self.fork(&[I64]), self.cold_label());
        let cached = self.load(cache, 0, memory::VOLATILE);
        let is_current = self.compare(IntCC::Equal, cached, epoch);
        self.divert(is_current, false, stale);
        let slot = self.load(cache, 8, memory::VOLATILE);
        self.jump(done, &[slot]);
        self.bind(stale);
        let operands = [closure, self.word(pc as u64), self.word(u64::from(key & 1 == 1))];
        let slot = self.helper(helpers::link_global(), &operands);
        self.guard_nonzero(slot);
        let slot = self.join(done, &[slot])[0];
        self.remember(unit, key, STRUCTURE, Val::Tagged(tag::INTEGER, slot));
        slot
    }

    /// A key for `global_slot`. It is odd if the site's constant is to be checked, and not just its slot found.
    fn global_key(&mut self, names: &[Name<'_>], purpose: u64) -> i32 {
        let mixed = names.iter().fold(0, |mixed, name| mixed << 32 | u64::from(self.word(name.address()).0));
        let node = self.constant(cranelift_codegen::ir::types::F64, mixed << 2 | purpose);
        i32::MIN + (node.0 << 1 | purpose as u32 & 1) as i32
    }

    fn environment(&mut self) -> Node {
        let closure = self.closure_at(self.scopes.len() - 1);
        self.load(closure, layout::CLOSURE_ENVIRONMENT, memory::STACK)
    }

    pub(super) fn get_global(&mut self, constant: u32) -> Option<Val> {
        let (site, name, function, pc) = (self.site(), self.name(constant)?, self.scope().function, self.scope().pc);
        if site.has_seen(Seen::CALLS) {
            return None;
        }
        if function.has_mixed_environments() || site.has_seen(Seen::NILS) || site.strikes() > 0 {
            let operands = [self.environment(), self.word(name.address())];
            let found = self.helper(helpers::get_name(), &operands);
            return Some(self.found(found));
        }
        if let Some((value, member)) = function.constant_global(pc) {
            let next = function.bytecode().code[pc + 1];
            let field = member.filter(|_| next.op == Op::GetField).and_then(|_| self.name(next.c));
            let key = self.global_key(&[&[name], field.as_slice()].concat(), 1);
            self.global_slot(key);
            let value = self.literal(value);
            if let (Val::Tagged(_, library), Some(field), Some(member)) = (value, field, member) {
                let (key, member) = (self.lookup_key(field) + (1 << 30), self.literal(member));
                self.remember(library, key, STRUCTURE, member);
            }
            return Some(value);
        }
        let key = self.global_key(&[name], 0);
        let slot = self.global_slot(key);
        let value = self.load_value(slot, 0, memory_of(name));
        Some(self.expect_usual(value))
    }

    pub(super) fn set_global(&mut self, register: u32, name: u32) -> Option<()> {
        let (site, name) = (self.site(), self.name(name)?);
        (!site.has_seen(Seen::CALLS)).then_some(())?;
        let (value, environment) = (self.read(register), self.environment());
        let value = self.allocate(value);
        if self.scope().function.has_mixed_environments()
            || name.is_metamethod()
            || site.strikes() > 0
            || site.has_seen(Seen::NILS | Seen::WATCHED)
        {
            let key = Val::Tagged(tag::SHORT_STRING, self.word(name.address()));
            self.set_in_full(environment, key, value, true);
            self.clobber(STRUCTURE | memory::FLAGS | memory_of(name));
            return Some(());
        }
        let key = self.global_key(&[name], 2);
        let slot = self.global_slot(key);
        // A cache may have taken a native function or a table by value.
        let old = self.load_value(slot, 0, memory_of(name));
        for watched in [tag::NIL, tag::NATIVE, tag::TABLE] {
            let matches = self.has_tag(old, watched);
            self.guard(matches, false);
        }
        self.put(environment, (slot, 0), memory_of(name), value);
        Some(())
    }
}
