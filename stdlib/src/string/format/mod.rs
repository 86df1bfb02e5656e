//! `format`, whose conversions give what C's `printf` gives on 64-bit Linux.
//!
//! It needs no frame unless `%*` meets a `__tostring`. Then, as in `gsub`, the work is done in a function that returns
//! whenever a script has to run.

mod float;
mod specifier;

use luwu_vm::{
    Argument, Arguments, Builder, Call, Error, Flow, Metamethod, Result, Str, Value, View, Vm, error, number, until_nul,
};

use super::search::{find_any, find_byte};
use super::{message_quoting, push_text};
use specifier::Specifier;

/// More than the longest text of a number, which is that of `%.99f` for the lowest one.
const MAX_NUMBER_LENGTH: usize = 512;

/// No width is this large, and Luau passes a string this long to C only to cut it short.
const NEVER_PADDED: usize = 100;

struct Formatter {
    /// The offset of the rest of the template.
    offset: usize,
    /// The index on the stack of the last argument used.
    argument: usize,
    output: Builder,
}

/// The call's arguments, with or without a frame.
trait Operands {
    fn count(&self) -> usize;
    fn value(&self, index: usize) -> Value<'_>;
    fn converted<'a, T: Argument<'a>>(&'a self, index: usize) -> Result<T>;
}

macro_rules! operands {
    ($($type:ty: $value:ident, $converted:ident;)*) => {$(
        impl Operands for $type {
            #[inline(always)]
            fn count(&self) -> usize {
                self.len()
            }

            #[inline(always)]
            fn value(&self, index: usize) -> Value<'_> {
                <$type>::$value(self, index)
            }

            #[inline(always)]
            fn converted<'a, T: Argument<'a>>(&'a self, index: usize) -> Result<T> {
                <$type>::$converted(self, index)
            }
        }
    )*};
}

operands! {
    Arguments<'_>: value, get;
    Call<'_>: get, argument;
}

#[inline(always)]
pub(super) fn format<'a>(vm: &'a Vm, arguments: Arguments<'a>) -> Result<&'a Str> {
    let mut formatter = Formatter { offset: 0, argument: 0, output: vm.builder() };
    if formatter.advance(vm, &arguments)? {
        formatter.output.recycle(vm);
        return Err(Error::NEEDS_FRAME);
    }
    formatter.output.finish(vm)
}

pub(super) fn format_with_scripts(mut call: Call<'_>) -> Result<Flow> {
    let mut formatter = Formatter { offset: 0, argument: 0, output: call.builder() };
    while formatter.advance_in_frame(&call)? {
        call.push(call.get(formatter.argument))?;
        call.stringify()?;
        formatter.output.push_value(&call, call.pop())?;
    }
    call.result(formatter.output.finish(&call)?)
}

impl Formatter {
    #[inline(never)]
    fn advance_in_frame(&mut self, call: &Call<'_>) -> Result<bool> {
        self.advance(call, call)
    }

    /// Formats the rest of the template. Returns true if it stopped early, at an argument with `__tostring`.
    #[inline(always)]
    fn advance(&mut self, vm: &Vm, operands: &impl Operands) -> Result<bool> {
        let template: &[u8] = operands.converted(0)?;
        let mut rest = &template[self.offset..];
        while let Some(escape) = if rest.first() == Some(&b'%') { Some(0) } else { find_byte(rest, b'%') } {
            vm.check_interrupt()?;
            push_text(&mut self.output, vm, &rest[..escape])?;
            rest = &rest[escape + 1..];
            if let [b'%', after @ ..] = rest {
                self.output.push_byte(vm, b'%')?;
                rest = after;
                continue;
            }
            self.argument += 1;
            if self.argument >= operands.count() {
                return Err(vm.error(format!("missing argument #{}", self.argument + 1)));
            }
            let value = operands.value(self.argument);
            rest = match rest {
                [b's' | b'*', after @ ..] if self.output.push_value(vm, value)? => after,
                [b'*', after @ ..] if self.push_other(vm, value)? => after,
                [b'*', after @ ..] => {
                    self.offset = template.len() - after.len();
                    return Ok(true);
                }
                [b'd', after @ ..] => self.output.push_integer(vm, self.signed(operands)?).map(|()| after)?,
                _ => self.convert(vm, operands, rest)?,
            };
        }
        push_text(&mut self.output, vm, rest).map(|()| false)
    }

    /// `%*`, of neither a string nor a number. Returns false if that takes a script. A type with a literal is printed
    /// as such whatever its metatable says.
    fn push_other(&mut self, vm: &Vm, value: Value<'_>) -> Result<bool> {
        match value.view() {
            View::Integer(integer) => self.output.push_integer(vm, integer)?,
            View::Boolean(true) => self.output.push(vm, b"true")?,
            View::Boolean(false) => self.output.push(vm, b"false")?,
            View::Nil | View::None => self.output.push_string(vm, vm.name_of(value.type_of()))?,
            _ if vm.metamethod(value, Metamethod::ToString).is_some() => return Ok(false),
            _ => self.output.push_string(vm, vm.display(value)?)?,
        }
        Ok(true)
    }

    #[inline(always)]
    fn signed(&self, operands: &impl Operands) -> Result<i64> {
        let integer = operands.value(self.argument).as_integer();
        integer.map_or_else(|| operands.converted(self.argument).map(number::to_i64), Ok)
    }

    #[inline(always)]
    fn unsigned(&self, operands: &impl Operands) -> Result<u64> {
        const TOP_BIT: u64 = 1 << 63;
        if let Some(integer) = operands.value(self.argument).as_integer() {
            return Ok(integer as u64);
        }
        // This is how x86-64 converts, which shows for numbers that are out of range.
        Ok(match operands.converted::<f64>(self.argument)? {
            large if large >= TOP_BIT as f64 => number::to_i64(large - TOP_BIT as f64) as u64 ^ TOP_BIT,
            other => number::to_i64(other) as u64,
        })
    }

    /// Does any conversion, given the text after its `%`, and returns the text after it.
    #[inline(never)]
    fn convert<'t>(&mut self, vm: &Vm, operands: &impl Operands, text: &'t [u8]) -> Result<&'t [u8]> {
        let (specifier, rest) = Specifier::parse(text)?;
        match specifier.conversion {
            b'd' | b'i' => {
                let integer = self.signed(operands)?;
                let output = self.output.reserve(vm, MAX_NUMBER_LENGTH)?;
                specifier.write_integer(output, specifier.sign(integer < 0), integer.unsigned_abs());
            }
            b'o' | b'u' | b'x' | b'X' => {
                let integer = self.unsigned(operands)?;
                specifier.write_integer(self.output.reserve(vm, MAX_NUMBER_LENGTH)?, None, integer);
            }
            b'e' | b'E' | b'f' | b'g' | b'G' => {
                let number = operands.converted(self.argument)?;
                float::write(self.output.reserve(vm, MAX_NUMBER_LENGTH)?, &specifier, number);
            }
            b'c' => self.push_padded(vm, &specifier, &[operands.converted::<i32>(self.argument)? as u8])?,
            b's' => {
                let mut text: &[u8] = operands.converted(self.argument)?;
                if specifier.precision.is_some() || text.len() < NEVER_PADDED {
                    text = until_nul(&text[..text.len().min(specifier.precision.unwrap_or(usize::MAX))]);
                }
                self.push_padded(vm, &specifier, text)?;
            }
            b'q' => self.push_quoted(vm, operands.converted(self.argument)?)?,
            b'*' => return Err(error!("'%*' does not take a form")),
            other => return Err(message_quoting(vm, "invalid option '%", other, "' to 'format'")),
        }
        Ok(rest)
    }

    fn push_padded(&mut self, vm: &Vm, specifier: &Specifier, text: &[u8]) -> Result<()> {
        let output = self.output.reserve(vm, text.len().max(specifier.width))?;
        let start = output.len();
        output.extend_from_slice(text);
        specifier.pad(output, start, None);
        Ok(())
    }

    /// `%q`
    fn push_quoted(&mut self, vm: &Vm, mut text: &[u8]) -> Result<()> {
        self.output.push_byte(vm, b'"')?;
        while let Some(offset) = find_any(text, *b"\"\\\n\r\0") {
            push_text(&mut self.output, vm, &text[..offset])?;
            match text[offset] {
                b'\r' => self.output.push(vm, b"\\r")?,
                b'\0' => self.output.push(vm, b"\\000")?,
                byte => self.output.push(vm, &[b'\\', byte])?,
            }
            text = &text[offset + 1..];
        }
        push_text(&mut self.output, vm, text)?;
        self.output.push_byte(vm, b'"')
    }
}
