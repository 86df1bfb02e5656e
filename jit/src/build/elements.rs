//! Indexing by computed keys, and length.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I64};
use luwu_vm::Metamethod;
use luwu_vm::tier::{Seen, helpers, layout, tag};

use super::Builder;
use super::state::{Kind, Range, Val};
use crate::ir::{self, Label, Memory, Node, memory};

/// What a store that may grow an array, or miss it, can change.
pub const GROWTH: Memory = memory::TABLES & !(memory::FIELDS | memory::METATABLE);

impl Builder<'_> {
    fn array_kind(&mut self, table: Node) -> Node {
        self.load_byte(table, layout::TABLE_ARRAY_KIND, memory::ARRAY)
    }

    fn array_length(&mut self, table: Node) -> Node {
        self.load_count(table, layout::TABLE_LENGTH, memory::LENGTH)
    }

    /// The address of an element, as a pointer and an offset, and the memory that it is in.
    fn element_address(&mut self, table: Node, mut index: Node, kind: u64) -> ((Node, i32), Memory) {
        let (shift, memory) = if kind == layout::NUMBERS { (3, memory::NUMBERS) } else { (4, memory::VALUES) };
        let (array, mut offset) = (self.load(table, layout::TABLE_ARRAY, memory::ARRAY), 0);
        let is_small = |bits: &u64| (*bits as i64).unsigned_abs() < 1 << 20;
        if let Some(bits) = self.bits_of(index).filter(is_small) {
            return ((array, (bits as i32) << shift), memory);
        }
        if self.graph[index].op == ir::Op::Binary(Opcode::Iadd)
            && let Some(bits) = self.bits_of(self.graph[index].arguments[1]).filter(is_small)
        {
            (index, offset) = (self.graph[index].arguments[0], (bits as i32) << shift);
        }
        ((self.item(array, index, shift as u64), offset), memory)
    }

    /// Guards the array's kind, and loads an element that is within its length.
    pub(super) fn load_element(&mut self, table: Node, index: Node, kind: u64) -> Val {
        let actual = self.array_kind(table);
        self.pin(actual, kind);
        self.element_of_kind(table, index, kind)
    }

    fn element_of_kind(&mut self, table: Node, index: Node, kind: u64) -> Val {
        let ((address, offset), memory) = self.element_address(table, index, kind);
        if kind == layout::NUMBERS {
            Val::Number(self.load_as(Opcode::Load, F64, address, offset, memory))
        } else {
            self.load_value(address, offset, memory)
        }
    }

    /// Within a fork: the words of an element of either kind, or a jump to `other` if it is not there.
    pub(super) fn try_element(&mut self, table: Node, index: Node, other: Label) -> [Node; 2] {
        let length = self.array_length(table);
        let is_inside = self.compare(IntCC::UnsignedLessThan, index, length);
        self.divert(is_inside, false, other);
        let (kind, found, boxed) = (self.array_kind(table), self.label(&[I64, I64]), self.label(&[]));
        let is_numbers = self.is(kind, layout::NUMBERS);
        self.divert(is_numbers, false, boxed);
        let number = self.element_of_kind(table, index, layout::NUMBERS);
        let words = self.words(number);
        self.jump(found, &words);
        self.bind(boxed);
        let is_values = self.is(kind, layout::VALUES);
        self.divert(is_values, false, other);
        let value = self.element_of_kind(table, index, layout::VALUES);
        let (is_nil, words) = (self.has_tag(value, tag::NIL), self.words(value));
        self.divert(is_nil, true, other);
        self.jump(found, &words);
        let words = self.bind(found);
        [words[0], words[1]]
    }

    /// The key's array index, if it is whole or has always been.
    fn array_index(&mut self, key: Val) -> Option<Node> {
        let site = self.site();
        let is_whole = matches!(key, Val::Whole(..))
            || site.has_only(1, tag::NUMBER) && !site.has_seen(Seen::fraction(1)) && site.strikes() == 0;
        let key = is_whole.then(|| self.integral(key))?.0;
        Some(self.with(Opcode::Isub, key, 1))
    }

    pub(super) fn get_index(&mut self, object: u32, key: u32) -> Option<Val> {
        let site = self.site();
        site.has_only(0, tag::TABLE).then_some(())?;
        let operand = self.source(key);
        let operand = self.allocate(operand);
        let (index, object) = (self.array_index(operand), self.read(object));
        if let (Val::Virtual(tag::TABLE, id), Some(index)) = (object, index.and_then(|index| self.bits_of(index)))
            && let Some(&value) = self.state.virtuals[&id].elements.get(index as usize)
            && self.bits_of(self.state.virtuals[&id].table) == Some(0)
        {
            return Some(value);
        }
        let (table, key) = (self.payload(object, tag::TABLE), self.source(key));
        let Some(index) = index.filter(|_| site.has_seen(Seen::NUMBERS | Seen::VALUES)) else {
            return Some(self.get_by_key(table, key));
        };
        if let Some(kind) = site.array_kind().filter(|_| site.strikes() == 0 && !site.has_seen(Seen::MISSES)) {
            let length = self.array_length(table);
            self.guard_compare(IntCC::UnsignedLessThan, index, length);
            let value = self.load_element(table, index, kind);
            if value.kind() == Kind::Any && site.has_seen(Seen::NILS) {
                self.expect_free_of(table, &[Metamethod::Index]);
                return Some(value);
            }
            return Some(self.expect_usual(value));
        }
        let (done, other) = (
            self.fork(&[I64, I64]),
            if site.has_seen(Seen::MISSES | Seen::NILS) { self.label(&[]) } else { self.cold_label() },
        );
        let words = self.try_element(table, index, other);
        self.jump(done, &words);
        self.bind(other);
        let value = self.get_by_key(table, key);
        let words = self.words(value);
        let joined = self.join(done, &words);
        Some(self.boxed(joined[0], joined[1]))
    }

    fn get_by_key(&mut self, table: Node, key: Val) -> Val {
        if self.site().has_only(1, tag::SHORT_STRING) && self.forks == 0 {
            let string = self.payload(key, tag::SHORT_STRING);
            return self.any_field(table, string, None);
        }
        let [head, payload] = self.words(key);
        let found = self.helper(helpers::get(), &[table, head, payload]);
        self.found(found)
    }

    pub(super) fn set_index(&mut self, value: u32, object: u32, key: u32) -> Option<()> {
        let site = self.site();
        site.has_only(0, tag::TABLE).then_some(())?;
        for operand in [value, key, object] {
            let operand = self.source(operand);
            self.allocate(operand);
        }
        let (object, operand) = (self.read(object), self.source(key));
        let (table, index) = (self.payload(object, tag::TABLE), self.array_index(operand));
        let (key, value) = (self.source(key), self.source(value));
        let Some(index) = index.filter(|_| site.strikes() == 0 && site.has_seen(Seen::NUMBERS | Seen::VALUES)) else {
            if site.has_only(1, tag::SHORT_STRING) && site.strikes() == 0 {
                let string = self.payload(key, tag::SHORT_STRING);
                self.set_any_field(table, string, None, value);
            } else {
                self.set_in_full(table, key, value, false);
            }
            self.clobber(if key.is_number() { GROWTH } else { memory::TABLES });
            return Some(());
        };
        self.expect_flags_clear(table, layout::FROZEN);
        self.expect_free_of(table, &[Metamethod::NewIndex]);
        let Some(kind) = site.array_kind().filter(|_| !site.has_seen(Seen::MISSES | Seen::APPENDS | Seen::REMOVALS))
        else {
            self.put_element(table, index, value, site.has_seen(Seen::MISSES | Seen::REMOVALS));
            return Some(());
        };
        let (length, actual) = (self.array_length(table), self.array_kind(table));
        self.guard_compare(IntCC::UnsignedLessThan, index, length);
        self.pin(actual, kind);
        let ((address, offset), memory) = self.element_address(table, index, kind);
        if kind == layout::VALUES {
            self.expect_present(value);
            self.put(table, (address, offset), memory, value);
            return Some(());
        }
        let number = self.number(value);
        self.store(address, offset, number);
        self.clobber(memory);
        self.assume(ir::Op::Load(Opcode::Load, offset, memory), address, number);
        Some(())
    }

    /// Stores to a writable table with no `__newindex`. Replacing an element and appending one are inline.
    pub(super) fn put_element(&mut self, table: Node, index: Node, value: Val, often_misses: bool) {
        let (length, kind) = (self.array_length(table), self.array_kind(table));
        let (done, in_full) = (self.fork(&[]), if often_misses { self.label(&[]) } else { self.cold_label() });
        let kinds = if value.kind() == Kind::Any || value.is_number() {
            &[layout::VALUES, layout::NUMBERS][..]
        } else {
            &[layout::VALUES]
        };
        for &wanted in kinds {
            let (next, inside) = (self.label(&[]), self.label(&[]));
            let has_kind = self.is(kind, wanted);
            self.divert(has_kind, false, next);
            let test = self.has_tag(value, if wanted == layout::NUMBERS { tag::NUMBER } else { tag::NIL });
            self.divert(test, wanted != layout::NUMBERS, in_full);
            let is_inside = self.compare(IntCC::UnsignedLessThan, index, length);
            self.divert(is_inside, true, inside);
            let capacity = self.load_count(table, layout::TABLE_CAPACITY, memory::ARRAY);
            for (condition, bound) in [(IntCC::Equal, length), (IntCC::UnsignedLessThan, capacity)] {
                let holds = self.compare(condition, index, bound);
                self.divert(holds, false, in_full);
            }
            let longer = self.with(Opcode::Iadd, length, 1);
            self.store_count(table, layout::TABLE_LENGTH, longer);
            self.jump(inside, &[]);
            self.bind(inside);
            let (address, offset) = self.element_address(table, index, wanted).0;
            if wanted == layout::NUMBERS {
                let payload = if value.is_number() { self.number(value) } else { self.words(value)[1] };
                self.store(address, offset, payload);
            } else {
                self.store_value(address, offset, value, None);
                self.barrier(table, address, offset, value);
            }
            self.jump(done, &[]);
            self.bind(next);
        }
        self.jump(in_full, &[]);
        self.bind(in_full);
        let key = self.with(Opcode::Iadd, index, 1);
        self.set_in_full(table, Val::Whole(key, Range::I32), value, false);
        self.join(done, &[]);
        self.clobber(GROWTH);
    }

    /// Removes the last element of a writable array that ends in two that are not `nil`, or in one.
    pub(super) fn pop(&mut self, table: Node) -> Val {
        let (border, length) = (self.border(table), self.array_length(table));
        self.guard_compare(IntCC::Equal, border, length);
        self.guard_nonzero(length);
        let (last, kind) = (self.with(Opcode::Isub, length, 1), self.array_kind(table));
        let (done, boxed, is_numbers) = (self.fork(&[I64, I64]), self.label(&[]), self.is(kind, layout::NUMBERS));
        self.divert(is_numbers, false, boxed);
        let number = self.element_of_kind(table, last, layout::NUMBERS);
        let words = self.words(number);
        self.jump(done, &words);
        self.bind(boxed);
        let (is_values, one) = (self.is(kind, layout::VALUES), self.word(1));
        self.guard(is_values, true);
        let before = self.binary(Opcode::Umax, last, one);
        let before = self.with(Opcode::Isub, before, 1);
        let before = self.element_of_kind(table, before, layout::VALUES);
        self.expect_present(before);
        let ((address, offset), nil) = (self.element_address(table, last, layout::VALUES).0, self.nil());
        let value = self.load_any(address, offset);
        self.store_value(address, offset, nil, None);
        let words = self.words(value);
        let joined = self.join(done, &words);
        self.store_count(table, layout::TABLE_LENGTH, last);
        self.clobber(memory::LENGTH | memory::VALUES);
        self.boxed(joined[0], joined[1])
    }

    /// `#table`, without `__len`.
    pub(super) fn border(&mut self, table: Node) -> Node {
        if let Some(&(_, Val::Whole(border, _))) = self.state.slots.get(&(table, layout::TABLE_LENGTH)) {
            return border;
        }
        let (length, flags) = (self.array_length(table), self.load_byte(table, layout::FLAGS, memory::VOLATILE));
        let (done, unknown, search) = (self.fork(&[I64]), self.label(&[]), self.cold_label());
        let is_unmeasured = self.lacks(flags, layout::MEASURED);
        self.divert(is_unmeasured, true, unknown);
        self.jump(done, &[length]);
        // An array of numbers has no holes, and an empty table is one.
        self.bind(unknown);
        let kind = self.array_kind(table);
        let is_numbers = self.is(kind, layout::NUMBERS);
        self.divert(is_numbers, false, search);
        let measured = self.with(Opcode::Bor, flags, layout::MEASURED);
        self.append(ir::Op::Store(Opcode::Istore8, layout::FLAGS), Default::default(), &[table, measured]);
        self.jump(done, &[length]);
        self.bind(search);
        let found = self.helper(helpers::border(), &[table]);
        let border = self.join(done, &[found])[0];
        self.remember(table, layout::TABLE_LENGTH, memory::LENGTH | memory::ARRAY, Val::Whole(border, Range::LENGTH));
        border
    }

    pub(super) fn length(&mut self, register: u32) -> Option<Val> {
        let (site, value) = (self.site(), self.read(register));
        let length = if site.has_only_strings(0) {
            let string = self.string(value);
            self.load_count(string, layout::STRING_LENGTH, memory::IMMUTABLE)
        } else {
            let table = site.has_only(0, tag::TABLE).then(|| self.payload(value, tag::TABLE))?;
            self.expect_free_of(table, &[Metamethod::Len]);
            self.border(table)
        };
        Some(Val::Whole(length, Range::LENGTH))
    }
}
