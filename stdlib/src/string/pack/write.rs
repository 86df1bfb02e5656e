//! `pack`.

use luwu_vm::{Argument, Arguments, Builder, Error, Result, Str, Vm, number};

use super::layout::{Dialect, Kind, Layout};
use super::{WORD_SIZE, extend, filler};
use crate::string::push_text;
use crate::string::search::find_byte;

/// The values to be packed.
struct Inputs<'a> {
    vm: &'a Vm,
    values: Arguments<'a>,
    taken: usize,
}

impl<'a> Inputs<'a> {
    #[inline(always)]
    fn take<T: Argument<'a>>(&mut self, type_name: &str) -> Result<T> {
        self.taken += 1;
        if self.taken > self.values.len() {
            // Unlike other functions, this one reports a missing argument as `nil`.
            return Err(self.complaint(&[type_name, " expected, got nil"].concat()));
        }
        self.values.get(self.taken - 1)
    }

    #[inline(always)]
    fn take_integer(&mut self, dialect: Dialect) -> Result<i64> {
        if dialect == Dialect::Luau {
            return self.take("number").map(number::to_i64);
        }
        if let Some(integer) = self.values.value(self.taken).as_integer() {
            self.taken += 1;
            return Ok(integer);
        }
        let number: f64 = self.take("number")?;
        let integer = number::to_i64(number);
        self.check(integer as f64 == number, "number has no integer representation").map(|()| integer)
    }

    #[inline(always)]
    fn check(&self, holds: bool, message: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.complaint(message)) }
    }

    /// An error about the last value taken.
    #[inline(always)]
    fn complaint(&self, message: &str) -> Error {
        self.vm.argument_error(self.taken + 1, message)
    }
}

pub fn pack<'a>(vm: &'a Vm, format: &[u8], values: Arguments<'a>) -> Result<&'a Str> {
    let (mut layout, mut inputs) = (Layout::new(vm, format), Inputs { vm, values, taken: 0 });
    let mut output = vm.builder();
    while let Some(field) = layout.next(output.bytes().len())? {
        let (size, is_big_endian) = (field.size, layout.is_big_endian);
        push_copies(&mut output, vm, 0, field.gap)?;
        let push_word =
            |output: &mut Builder, word, is_signed| push_word(output, vm, word, size, is_signed, is_big_endian);
        match field.kind {
            Kind::Signed | Kind::Unsigned => {
                let (word, is_signed) = (inputs.take_integer(layout.dialect)? as u64, field.kind == Kind::Signed);
                let overflow = if is_signed { "integer overflow" } else { "unsigned overflow" };
                inputs.check(extend(word, size, is_signed) == word, overflow)?;
                push_word(&mut output, word, is_signed)?;
            }
            Kind::Single => push_word(&mut output, (inputs.take::<f64>("number")? as f32).to_bits().into(), false)?,
            Kind::Double => push_word(&mut output, inputs.take::<f64>("number")?.to_bits(), false)?,
            Kind::FixedString => {
                let text: &[u8] = inputs.take("string")?;
                inputs.check(text.len() <= size, "string longer than given size")?;
                push_text(&mut output, vm, text)?;
                push_copies(&mut output, vm, 0, size - text.len())?;
            }
            Kind::PrefixedString => {
                let text: &[u8] = inputs.take("string")?;
                let length = text.len() as u64;
                inputs.check(extend(length, size, false) == length, "string length does not fit in given size")?;
                push_word(&mut output, length, false)?;
                push_text(&mut output, vm, text)?;
            }
            Kind::TerminatedString => {
                let text: &[u8] = inputs.take("string")?;
                inputs.check(find_byte(text, 0).is_none(), "string contains zeros")?;
                push_text(&mut output, vm, text)?;
                output.push_byte(vm, 0)?;
            }
            Kind::Padding | Kind::Alignment => push_copies(&mut output, vm, 0, size)?,
        }
    }
    output.finish(vm)
}

#[inline(always)]
fn push_copies(output: &mut Builder, vm: &Vm, byte: u8, count: usize) -> Result<()> {
    if count > 0 {
        let bytes = output.reserve(vm, count)?;
        bytes.resize(bytes.len() + count, byte);
    }
    Ok(())
}

#[inline(always)]
fn push_word(
    output: &mut Builder,
    vm: &Vm,
    word: u64,
    size: usize,
    is_signed: bool,
    is_big_endian: bool,
) -> Result<()> {
    if size > WORD_SIZE {
        return push_wide(output, vm, word, size, is_signed, is_big_endian);
    }
    // Storing the whole word and dropping what is not wanted avoids a copy of variable length.
    let ordered = if is_big_endian { word.swap_bytes() >> (8 * (WORD_SIZE - size)) } else { word };
    let bytes = output.reserve(vm, WORD_SIZE)?;
    let end = bytes.len() + size;
    bytes.extend_from_slice(&ordered.to_le_bytes());
    bytes.truncate(end);
    Ok(())
}

#[inline(never)]
fn push_wide(
    output: &mut Builder,
    vm: &Vm,
    word: u64,
    size: usize,
    is_signed: bool,
    is_big_endian: bool,
) -> Result<()> {
    let mut bytes = [filler(word, is_signed); 2 * WORD_SIZE];
    bytes[..WORD_SIZE].copy_from_slice(&word.to_le_bytes());
    if is_big_endian {
        bytes[..size].reverse();
    }
    output.push(vm, &bytes[..size])
}
