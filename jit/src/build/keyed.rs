//! A table's keyed part, in whichever forms the current instruction has met: finding a name, and stepping through it.
//!
//! Everything here is within a fork, and leaves what it does not do inline to a label of its caller's.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use luwu_vm::tier::{Seen, layout, tag};

use super::Builder;
use super::state::Val;
use crate::ir::{End, Label, Node, memory};

impl Builder<'_> {
    /// The address of the item at `index` in a list at `start`, whose items have `1 << shift` bytes.
    pub(super) fn item(&mut self, start: Node, index: Node, shift: u64) -> Node {
        let offset = self.with(Opcode::Ishl, index, shift);
        self.binary(Opcode::Iadd, start, offset)
    }

    /// Emits `in_dictionary` and `in_fields`, or just the one that has been needed. Each gives machine words.
    fn by_form<const N: usize>(
        &mut self,
        table: Node,
        other: Label,
        in_dictionary: impl FnOnce(&mut Self, Node) -> [Node; N],
        in_fields: impl FnOnce(&mut Self, Node, Node) -> [Node; N],
    ) -> [Node; N] {
        let has_dictionaries = self.site().has_seen(Seen::DICTIONARIES);
        let has_fields = self.site().has_seen(Seen::FIELDS) || !has_dictionaries;
        let form = self.load_byte(table, layout::TABLE_FIELD_CAPACITY, memory::VOLATILE);
        let (keyed, done) = (self.load(table, layout::TABLE_KEYED, memory::KEYED), self.label(&[I64; N]));
        if has_dictionaries {
            let (is_dictionary, rest) =
                (self.is(form, layout::DICTIONARY), if has_fields { self.label(&[]) } else { other });
            self.divert(is_dictionary, false, rest);
            let words = in_dictionary(self, keyed);
            if !has_fields {
                return words;
            }
            self.jump(done, &words);
            self.bind(rest);
        }
        let is_fields = self.compare_with(IntCC::UnsignedLessThan, form, layout::GUARDED_DICTIONARY);
        self.divert(is_fields, false, other);
        let shape = self.load(table, layout::TABLE_SHAPE, memory::SHAPE);
        let words = in_fields(self, shape, keyed);
        if !has_dictionaries {
            return words;
        }
        self.jump(done, &words);
        let words = self.bind(done);
        std::array::from_fn(|index| words[index])
    }

    fn name_at(&mut self, shape: Node, position: Node) -> Node {
        let keys = self.load(shape, layout::SHAPE_KEYS, memory::IMMUTABLE);
        let key = self.item(keys, position, 3);
        self.load(key, layout::KEYS_NAMES, memory::IMMUTABLE)
    }

    fn entry_at(&mut self, dictionary: Node, position: Node) -> Node {
        let first = self.with(Opcode::Iadd, dictionary, layout::DICTIONARY_ENTRIES);
        self.item(first, position, layout::ENTRY_SHIFT)
    }

    /// The address of the slot of the short string `name`, which has this hash.
    pub(super) fn find_name(&mut self, table: Node, [name, hash]: [Node; 2], absent: Label, other: Label) -> Node {
        let in_dictionary = |this: &mut Self, dictionary| {
            let capacity = this.load_count(dictionary, layout::DICTIONARY_CAPACITY, memory::VOLATILE);
            let (chains, mask) = (this.entry_at(dictionary, capacity), this.with(Opcode::Isub, capacity, 1));
            let index = this.binary(Opcode::Band, mask, hash);
            let chain = this.item(chains, index, 2);
            let (first, search) = (this.load_count(chain, 0, memory::VOLATILE), this.label(&[I64]));
            this.jump(search, &[first]);
            let link = this.bind(search)[0];
            let is_end = this.is(link, layout::END_OF_CHAIN);
            this.divert(is_end, true, absent);
            let entry = this.entry_at(dictionary, link);
            let key = this.load(entry, layout::ENTRY_PAYLOAD, memory::VOLATILE);
            let head = this.load_count(entry, layout::ENTRY_HEAD, memory::VOLATILE);
            let (is_ours, found, next) = (this.compare(IntCC::Equal, key, name), this.label(&[]), this.label(&[]));
            this.end(End::Branch(is_ours, found, next));
            this.bind(next);
            let link = this.with(Opcode::Ushr, head, layout::LINK_SHIFT);
            this.jump(search, &[link]);
            this.bind(found);
            let tag = this.with(Opcode::Band, head, layout::KEY_BITS);
            let is_string = this.is(tag, tag::SHORT_STRING.into());
            this.divert(is_string, false, other);
            [entry]
        };
        // Only the first probe of a shape's index is inline.
        let in_fields = |this: &mut Self, shape, fields| {
            let [mask, count] = [layout::SHAPE_MASK, layout::SHAPE_COUNT]
                .map(|offset| this.load_count(shape, offset, memory::IMMUTABLE));
            let (probe, index) =
                (this.binary(Opcode::Band, mask, hash), this.load(shape, layout::SHAPE_INDEX, memory::IMMUTABLE));
            let entry = this.binary(Opcode::Iadd, index, probe);
            let position = this.load_as(Opcode::Uload8, I64, entry, 0, memory::VOLATILE);
            let is_named = this.compare(IntCC::UnsignedLessThan, position, count);
            this.divert(is_named, false, absent);
            let key = this.name_at(shape, position);
            let is_ours = this.compare(IntCC::Equal, key, name);
            this.divert(is_ours, false, other);
            [this.item(fields, position, 4)]
        };
        self.by_form(table, other, in_dictionary, in_fields)[0]
    }

    /// The key and the value at `position`, unless that is past the `end` or has been removed.
    pub(super) fn keyed_at(&mut self, table: Node, position: Node, end: Label, other: Label) -> [Val; 2] {
        let require = |this: &mut Self, object, offset| {
            let count = this.load_count(object, offset, memory::VOLATILE);
            let is_inside = this.compare(IntCC::UnsignedLessThan, position, count);
            this.divert(is_inside, false, end);
        };
        let in_dictionary = |this: &mut Self, dictionary| {
            require(this, dictionary, layout::DICTIONARY_USED);
            let entry = this.entry_at(dictionary, position);
            let [payload, head] =
                [layout::ENTRY_PAYLOAD, layout::ENTRY_HEAD].map(|offset| this.load(entry, offset, memory::VOLATILE));
            // The key zero may have been given as `-0`.
            let may_be_zero = this.is(payload, 0);
            this.divert(may_be_zero, true, other);
            [this.with(Opcode::Band, head, layout::KEY_BITS), payload, entry]
        };
        let in_fields = |this: &mut Self, shape, fields| {
            require(this, shape, layout::SHAPE_COUNT);
            [this.word(tag::SHORT_STRING.into()), this.name_at(shape, position), this.item(fields, position, 4)]
        };
        let [head, payload, slot] = self.by_form(table, other, in_dictionary, in_fields);
        let value = self.load_any(slot, 0);
        let is_removed = self.has_tag(value, tag::NIL);
        self.divert(is_removed, true, other);
        [self.boxed(head, payload), value]
    }
}
