//! The functions of `string` that work on single bytes, inline.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use luwu_vm::tier::{Seen, layout, tag};

use super::Builder;
use super::state::{Range, Val};
use crate::ir::{Node, memory};

impl Builder<'_> {
    /// The byte of a string at a position that is within it.
    fn byte_at(&mut self, string: Val, position: Val) -> Node {
        let (string, position) = (self.string(string), self.integral(position).0);
        let (index, length) =
            (self.with(Opcode::Isub, position, 1), self.load_count(string, layout::STRING_LENGTH, memory::IMMUTABLE));
        self.guard_compare(IntCC::UnsignedLessThan, index, length);
        self.load_byte_of(string, index)
    }

    /// The byte of a string at an index that is within it, or at the end of an inline one.
    pub(super) fn load_byte_of(&mut self, string: Node, index: Node) -> Node {
        let kind = self.load_byte(string, layout::KIND, memory::STACK);
        let (is_inline, mut bytes) =
            (self.is(kind, layout::INLINE_STRING), self.with(Opcode::Iadd, string, layout::STRING_BYTES as u64));
        if self.site().has_seen(Seen::VIEWS) {
            // An inline string has at least a word there too, so this can be loaded either way.
            let indirect = self.load(string, layout::STRING_BYTES, memory::STACK);
            bytes = self.select(is_inline, bytes, indirect);
        } else {
            self.guard(is_inline, true);
        }
        let address = self.binary(Opcode::Iadd, bytes, index);
        self.load_as(Opcode::Uload8, I64, address, 0, memory::STACK)
    }

    fn character(&mut self, byte: Node) -> Val {
        let vm = self.vm();
        let entry = self.item(vm, byte, 3);
        Val::Tagged(tag::SHORT_STRING, self.load(entry, layout::CHARACTERS, memory::IMMUTABLE))
    }

    /// `byte` or `sub` of one position, which may be past the end.
    pub(super) fn any_character(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
        let (string, position) = self.one_position(name, arguments)?;
        let (string, position) = (self.string(string), self.integral(position));
        let position = self.within(position, Range(1, Range::I32.1));
        let (index, length) =
            (self.with(Opcode::Isub, position, 1), self.load_count(string, layout::STRING_LENGTH, memory::IMMUTABLE));
        let (is_inside, done, outside) =
            (self.compare(IntCC::UnsignedLessThan, index, length), self.fork(&[I64, I64]), self.label(&[]));
        self.divert(is_inside, false, outside);
        let byte = self.load_byte_of(string, index);
        let found = if name == "byte" { Val::Whole(byte, Range(0, 255)) } else { self.character(byte) };
        let found = self.words(found);
        self.jump(done, &found);
        self.bind(outside);
        let missing = if name == "byte" {
            self.nil()
        } else {
            Val::Tagged(tag::SHORT_STRING, self.word(self.request.empty_string))
        };
        let missing = self.words(missing);
        let joined = self.join(done, &missing);
        Some(if name == "byte" { self.boxed(joined[0], joined[1]) } else { Val::Tagged(tag::SHORT_STRING, joined[1]) })
    }

    /// The string and the position of a call of `byte` or `sub` that has always been for one.
    fn one_position(&mut self, name: &str, arguments: &[Val]) -> Option<(Val, Val)> {
        match (name, arguments) {
            _ if self.site().has_seen(Seen::MISSES) => None,
            ("byte" | "sub", &[string, first, last]) => {
                let (first, last) = (self.integral(first), self.integral(last).0);
                self.guard_compare(IntCC::Equal, first.0, last);
                Some((string, Val::Whole(first.0, first.1)))
            }
            ("byte", &[string, position]) => Some((string, position)),
            ("byte", &[string]) => Some((string, self.whole(1))),
            _ => None,
        }
    }

    pub(super) fn string_function(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
        let (string, position) = match (name, arguments) {
            ("len", &[string]) => {
                let string = self.string(string);
                return Some(Val::Whole(
                    self.load_count(string, layout::STRING_LENGTH, memory::IMMUTABLE),
                    Range::LENGTH,
                ));
            }
            ("char", &[code]) => {
                let code = self.integral(code);
                let byte = self.within(code, Range(0, 255));
                return Some(self.character(byte));
            }
            _ => self.one_position(name, arguments)?,
        };
        let byte = self.byte_at(string, position);
        Some(if name == "byte" { Val::Whole(byte, Range(0, 255)) } else { self.character(byte) })
    }

    /// `byte` of a range that has just as many bytes as are wanted.
    pub(super) fn several_bytes(&mut self, [string, first, last]: [Val; 3], count: usize) -> Vec<Val> {
        let (first, last) = (self.integral(first), self.integral(last).0);
        let end = self.with(Opcode::Iadd, first.0, count as u64 - 1);
        self.guard_compare(IntCC::Equal, end, last);
        self.within(first, Range(1, Range::I32.1));
        self.byte_at(string, Val::Whole(end, Range::I32));
        let string = self.string(string);
        let byte = |offset: usize| {
            let index = self.with(Opcode::Iadd, first.0, (offset as u64).wrapping_sub(1));
            Val::Whole(self.load_byte_of(string, index), Range(0, 255))
        };
        (0..count).map(byte).collect()
    }
}
