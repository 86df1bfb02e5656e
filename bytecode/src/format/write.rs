//! Writes the body of a stored chunk. It accepts any chunk, whether or not it verifies.

use super::{capture_tag, constant_tag};
use crate::{Capture, Chunk, Constant, DebugInfo, Function, Instruction, Operand, Source};

pub(super) fn body(chunk: &Chunk) -> Vec<u8> {
    let mut writer = Writer { output: Vec::new() };
    writer.list(&chunk.required_flags, |writer, name| writer.blob(name.as_bytes()));
    writer.byte(chunk.uses_export.into());
    writer.list(&chunk.strings, |writer, string| writer.blob(string));
    writer.list(&chunk.functions, Writer::function);
    writer.output
}

struct Writer {
    output: Vec<u8>,
}

impl Writer {
    fn function(&mut self, function: &Function) {
        self.bytes(&[
            function.parameters,
            function.is_variadic.into(),
            function.native_hint.into(),
            function.registers,
        ]);
        self.list(&function.captures, Writer::capture);
        self.list(&function.constants, Writer::constant);
        self.list(&function.templates, |writer, template| {
            writer.list(&template.fields, |writer, (name, value)| {
                writer.unsigned(*name);
                writer.constant(value);
            });
        });
        self.list(function.code.iter().enumerate(), |writer, (position, instruction)| {
            writer.instruction(position as u32, instruction);
        });
        self.debug_info(&function.debug);
    }

    fn capture(&mut self, capture: &Capture) {
        self.bytes(&match *capture {
            Capture::Value(register) => [capture_tag::VALUE, register],
            Capture::Cell(register) => [capture_tag::CELL, register],
            Capture::OuterValue(upvalue) => [capture_tag::OUTER_VALUE, upvalue],
            Capture::OuterCell(upvalue) => [capture_tag::OUTER_CELL, upvalue],
        });
    }

    fn constant(&mut self, constant: &Constant) {
        match *constant {
            Constant::Nil => self.byte(constant_tag::NIL),
            Constant::Boolean(false) => self.byte(constant_tag::FALSE),
            Constant::Boolean(true) => self.byte(constant_tag::TRUE),
            // Comparing bits keeps -0 out of the short form.
            Constant::Number(number) if f64::from(number as i32).to_bits() == number.to_bits() => {
                self.byte(constant_tag::WHOLE_NUMBER);
                self.signed(number as i64);
            }
            Constant::Number(number) => {
                self.byte(constant_tag::NUMBER);
                self.bytes(&number.to_le_bytes());
            }
            Constant::Integer(integer) => {
                self.byte(constant_tag::INTEGER);
                self.signed(integer);
            }
            Constant::Vector(components) => {
                self.byte(constant_tag::VECTOR);
                self.bytes(components.map(f32::to_le_bytes).as_flattened());
            }
            Constant::String(string) => {
                self.byte(constant_tag::STRING);
                self.unsigned(string);
            }
        }
    }

    fn instruction(&mut self, position: u32, instruction: &Instruction) {
        self.byte(instruction.op as u8);
        for (kind, value) in instruction.operands() {
            match kind {
                Operand::Unused => {}
                Operand::Target => self.distance(position, value),
                Operand::Source => self.unsigned(match Source::decode(value) {
                    Source::Register(register) => 2 * u64::from(register),
                    Source::Constant(index) => 2 * u64::from(index) + 1,
                }),
                _ => self.unsigned(value),
            }
        }
    }

    fn debug_info(&mut self, debug: &DebugInfo) {
        self.byte(debug.name.is_some().into());
        if let Some(name) = debug.name {
            self.unsigned(name);
        }
        self.unsigned(debug.line_defined);
        let mut previous = debug.line_defined;
        self.list(&debug.lines, |writer, &line| {
            writer.distance(previous, line);
            previous = line;
        });
        self.list(&debug.locals, |writer, local| {
            writer.unsigned(local.name);
            writer.byte(local.register);
            writer.unsigned(local.start);
            writer.unsigned(local.end);
        });
        self.list(&debug.upvalue_names, |writer, &name| writer.unsigned(name));
    }

    fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        mut write_item: impl FnMut(&mut Writer, T),
    ) {
        let items = items.into_iter();
        self.unsigned(items.len() as u64);
        items.for_each(|item| write_item(self, item));
    }

    fn blob(&mut self, bytes: &[u8]) {
        self.unsigned(bytes.len() as u64);
        self.bytes(bytes);
    }

    fn distance(&mut self, from: u32, to: u32) {
        self.signed(to.wrapping_sub(from).cast_signed().into());
    }

    fn signed(&mut self, value: i64) {
        self.unsigned(((value << 1) ^ (value >> 63)).cast_unsigned());
    }

    fn unsigned(&mut self, value: impl Into<u64>) {
        let mut value = value.into();
        while value >= 0x80 {
            self.byte(value as u8 | 0x80);
            value >>= 7;
        }
        self.byte(value as u8);
    }

    fn byte(&mut self, byte: u8) {
        self.output.push(byte);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.output.extend_from_slice(bytes);
    }
}
