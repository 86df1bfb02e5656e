//! Reads and writes of buffers, inline. Any two buffers may alias, and the host may change one during any call.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I64};
use cranelift_codegen::ir::{Opcode, Type};
use luwu_vm::tier::{self, layout, tag};

use super::Builder;
use super::state::{Range, Val};
use crate::ir::{Node, Op, memory};

/// The most values in a batch that is inline.
const MAX_BATCH: i64 = 32;

#[derive(Clone, Copy)]
struct Format {
    size: i32,
    ty: Type,
    load: Opcode,
    store: Opcode,
    /// The numbers that it holds, if they are whole.
    range: Option<Range>,
}

fn format(suffix: &str) -> Option<Format> {
    let whole = |size: i32, load, store, is_signed: bool| {
        let count = 1i64 << (size * 8);
        Format {
            size,
            ty: I64,
            load,
            store,
            range: Some(if is_signed { Range(-count / 2, count / 2 - 1) } else { Range(0, count - 1) }),
        }
    };
    let plain =
        |ty: Type| Format { size: ty.bytes() as i32, ty, load: Opcode::Load, store: Opcode::Store, range: None };
    Some(match suffix {
        "i8" => whole(1, Opcode::Sload8, Opcode::Istore8, true),
        "u8" => whole(1, Opcode::Uload8, Opcode::Istore8, false),
        "i16" => whole(2, Opcode::Sload16, Opcode::Istore16, true),
        "u16" => whole(2, Opcode::Uload16, Opcode::Istore16, false),
        "i32" => whole(4, Opcode::Sload32, Opcode::Store, true),
        "u32" => whole(4, Opcode::Uload32, Opcode::Store, false),
        "f32" => plain(F32),
        "f64" => plain(F64),
        "integer" => plain(I64),
        _ => return None,
    })
}

impl Builder<'_> {
    /// The address of `size` bytes at `offset`, once they are sure to be inside the buffer.
    fn span(&mut self, buffer: Node, offset: Val, size: i32) -> Node {
        let offset = self.integral(offset);
        let length = self.load_count(buffer, layout::BUFFER_LENGTH, memory::STACK);
        if offset.1.0 < 0 {
            let is_negative = self.compare_with(IntCC::SignedLessThan, offset.0, 0);
            self.guard(is_negative, false);
        }
        let end = self.with(Opcode::Iadd, offset.0, size as u64);
        self.guard_compare(IntCC::UnsignedLessThanOrEqual, end, length);
        let start = self.load(buffer, layout::BUFFER_START, memory::STACK);
        self.binary(Opcode::Iadd, start, offset.0)
    }

    fn read_buffer(&mut self, format: Format, buffer: Val, offset: Val, count: i32) -> Vec<Val> {
        let buffer = self.payload(buffer, tag::BUFFER);
        let address = self.span(buffer, offset, format.size * count);
        let read = |index| {
            let loaded = self.load_as(format.load, format.ty, address, index * format.size, memory::BUFFER);
            match (format.range, format.ty) {
                (Some(range), _) => Val::Whole(loaded, range),
                (_, I64) => Val::Tagged(tag::INTEGER, loaded),
                (_, F32) => Val::Number(self.unary(Opcode::Fpromote, F64, loaded)),
                _ => Val::Number(loaded),
            }
        };
        (0..count).map(read).collect()
    }

    fn write_buffer(&mut self, format: Format, buffer: Val, offset: Val, values: &[Val]) -> Vec<Val> {
        let convert = |&value: &Val| match (format.range, format.ty) {
            (Some(_), _) => self.bits(value),
            (_, I64) => self.payload(value, tag::INTEGER),
            (_, ty) => {
                let number = self.number(value);
                if ty == F32 { self.demote(number) } else { number }
            }
        };
        let converted: Vec<Node> = values.iter().map(convert).collect();
        let buffer = self.payload(buffer, tag::BUFFER);
        let flags = self.load_byte(buffer, layout::FLAGS, memory::STACK);
        let is_writable = self.lacks(flags, layout::FROZEN_BUFFER);
        self.guard(is_writable, true);
        let address = self.span(buffer, offset, format.size * values.len() as i32);
        for (index, value) in converted.into_iter().enumerate() {
            self.append(Op::Store(format.store, index as i32 * format.size), Type::default(), &[address, value]);
        }
        self.clobber(memory::BUFFER);
        Vec::new()
    }

    pub(super) fn buffer_function(&mut self, name: &str, arguments: &[Val]) -> Option<Vec<Val>> {
        if let ("len", &[buffer]) = (name, arguments) {
            let buffer = self.payload(buffer, tag::BUFFER);
            return Some(vec![Val::Whole(
                self.load_count(buffer, layout::BUFFER_LENGTH, memory::STACK),
                Range::LENGTH,
            )]);
        }
        let (verb, format) = ["read", "write", "unpack", "pack"]
            .into_iter()
            .find_map(|verb| Some((verb, format(name.strip_prefix(verb)?)?)))?;
        match (verb, arguments) {
            ("read", &[buffer, offset, ..]) => Some(self.read_buffer(format, buffer, offset, 1)),
            ("write", &[buffer, offset, value, ..]) => Some(self.write_buffer(format, buffer, offset, &[value])),
            ("pack", &[buffer, offset, ref values @ ..]) if !values.is_empty() => {
                Some(self.write_buffer(format, buffer, offset, values))
            }
            ("unpack", &[buffer, offset, Val::Whole(_, count)]) => {
                let has_room = self.state.registers.len() + MAX_BATCH as usize <= tier::MAX_SLOTS;
                let count = count.only().filter(|count| has_room && (1..=MAX_BATCH).contains(count))?;
                Some(self.read_buffer(format, buffer, offset, count as i32))
            }
            _ => None,
        }
    }
}
