//! A listing of a chunk for people to read.
//!
//! It is most needed when a chunk does not verify, so it trusts no index: one that leads nowhere is shown with a `?`.

use std::collections::BTreeSet;
use std::fmt::{self, Formatter};

use crate::{Capture, Chunk, Constant, Function, OPEN, Operand, Source, StringId};

/// Strings are shown at every use, so a long one is cut to keep the listing in proportion to the chunk.
const MAX_STRING_SHOWN: usize = 60;

/// Lists every function of `chunk`: a header, then each instruction with its index and its source line.
///
/// `R0` is a register, `U0` an upvalue, `F0` a function, `T0` a template and `L0` the instruction at that index.
/// Constants appear by value. A `number` has a point or an exponent, which tells it from a count.
pub fn disassemble(chunk: &Chunk) -> String {
    fmt::from_fn(|out| write_chunk(out, chunk)).to_string()
}

fn write_chunk(out: &mut Formatter<'_>, chunk: &Chunk) -> fmt::Result {
    for flag in &chunk.required_flags {
        writeln!(out, "requires {}", flag.escape_debug())?;
    }
    if chunk.uses_export {
        writeln!(out, "exports values")?;
    }
    let has_preamble = chunk.uses_export || !chunk.required_flags.is_empty();
    for (index, function) in chunk.functions.iter().enumerate() {
        if index > 0 || has_preamble {
            writeln!(out)?;
        }
        let listing = Listing { chunk, function };
        listing.write_header(out, index)?;
        listing.write_tables(out)?;
        listing.write_code(out)?;
    }
    Ok(())
}

struct Listing<'chunk> {
    chunk: &'chunk Chunk,
    function: &'chunk Function,
}

impl Listing<'_> {
    fn write_header(&self, out: &mut Formatter<'_>, index: usize) -> fmt::Result {
        let Function { parameters, is_variadic, native_hint, registers, debug, .. } = self.function;
        let role = if index + 1 == self.chunk.functions.len() { "main function" } else { "function" };
        write!(out, "{role} F{index}{}", self.name(debug.name))?;
        write!(out, " (line {}, parameters {parameters}, registers {registers}", debug.line_defined)?;
        for (applies, note) in [(*is_variadic, "variadic"), (*native_hint, "native")] {
            if applies {
                write!(out, ", {note}")?;
            }
        }
        writeln!(out, ")")
    }

    fn write_tables(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Function { captures, templates, debug, .. } = self.function;
        for (index, &capture) in captures.iter().enumerate() {
            let (prefix, origin) = match capture {
                Capture::Value(register) | Capture::Cell(register) => ('R', register),
                Capture::OuterValue(upvalue) | Capture::OuterCell(upvalue) => ('U', upvalue),
            };
            let kind = if capture.is_cell() { "reference to" } else { "copy of" };
            let name = self.name(debug.upvalue_names.get(index).copied());
            writeln!(out, "  upvalue U{index}{name}: {kind} outer {prefix}{origin}")?;
        }
        for local in &debug.locals {
            writeln!(out, "  local R{} {}: {}..{}", local.register, self.string(local.name), local.start, local.end)?;
        }
        for (index, template) in templates.iter().enumerate() {
            write!(out, "  template T{index}: {{")?;
            for (field, &(name, value)) in template.fields.iter().enumerate() {
                let separator = if field == 0 { "" } else { ", " };
                write!(out, "{separator}{} = {}", self.string(name), self.constant(value))?;
            }
            writeln!(out, "}}")?;
        }
        Ok(())
    }

    fn write_code(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Function { code, debug, .. } = self.function;
        let targets: BTreeSet<_> = code.iter().filter_map(|instruction| instruction.target()).collect();
        for (position, instruction) in code.iter().enumerate() {
            if targets.contains(&(position as u32)) {
                writeln!(out, "L{position}:")?;
            }
            let line = debug.lines.get(position).map(|line| format!("[{line}]")).unwrap_or_default();
            // An unused operand is shown only when it is wrong.
            let shown = instruction.operands().into_iter().filter(|&operand| operand != (Operand::Unused, 0));
            let operands: Vec<_> = shown.map(|(kind, value)| self.operand(kind, value)).collect();
            let row = format!("{position:>6}  {line:<7} {:<15} {}", instruction.op.name(), operands.join(", "));
            writeln!(out, "{}", row.trim_end())?;
        }
        Ok(())
    }

    fn operand(&self, kind: Operand, value: u32) -> String {
        let Function { registers, captures, constants, templates, code, .. } = self.function;
        let index = value as usize;
        let reference = |prefix, limit| format!("{prefix}{value}{}", if index < limit { "" } else { "?" });
        match kind {
            Operand::Unused => format!("{value}?"),
            // An empty list may start just past the frame, so only the verifier can judge that register.
            Operand::Register => reference('R', usize::from(*registers) + 1),
            Operand::Source => match Source::decode(value) {
                Source::Register(register) => self.operand(Operand::Register, register.into()),
                Source::Constant(index) => self.operand(Operand::Constant, index),
            },
            Operand::Constant | Operand::Name => match constants.get(index) {
                Some(&constant) => self.constant(constant),
                None => reference('K', constants.len()),
            },
            Operand::Upvalue | Operand::Cell => reference('U', captures.len()),
            Operand::Function => reference('F', self.chunk.functions.len()),
            Operand::Template => reference('T', templates.len()),
            Operand::Target => reference('L', code.len()),
            Operand::Count if value == OPEN => "open".to_owned(),
            Operand::Count | Operand::Immediate => value.to_string(),
        }
    }

    fn constant(&self, constant: Constant) -> String {
        match constant {
            Constant::Nil => "nil".to_owned(),
            Constant::Boolean(boolean) => boolean.to_string(),
            Constant::Number(number) => format!("{number:?}"),
            Constant::Integer(integer) => format!("{integer}i"),
            Constant::Vector([x, y, z]) => format!("vector({x:?}, {y:?}, {z:?})"),
            Constant::String(string) => self.string(string),
        }
    }

    /// A name with a space before it, or nothing.
    fn name(&self, name: Option<StringId>) -> String {
        name.map(|name| format!(" {}", self.string(name))).unwrap_or_default()
    }

    fn string(&self, string: StringId) -> String {
        match self.chunk.strings.get(string as usize) {
            Some(bytes) if bytes.len() > MAX_STRING_SHOWN => {
                format!("\"{}\"... ({} bytes)", bytes[..MAX_STRING_SHOWN].escape_ascii(), bytes.len())
            }
            Some(bytes) => format!("\"{}\"", bytes.escape_ascii()),
            None => format!("S{string}?"),
        }
    }
}
