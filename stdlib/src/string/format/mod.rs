//! `format`, whose conversions give what C's `printf` gives on 64-bit Linux.
//!
//! As in `gsub`, the work is done in a function that returns whenever a script has to run.

mod float;
mod specifier;

use luwu_vm::{Builder, Call, Flow, Metamethod, Result, Str, View, Vm, error, number, until_nul};

use super::search::find_byte;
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

pub(super) fn format(mut call: Call<'_>) -> Result<Flow> {
    let mut formatter = Formatter { offset: 0, argument: 0, output: call.builder() };
    while formatter.advance(&call)? {
        call.stringify()?;
        formatter.output.push(&call, call.pop().as_string().map_or(&[], Str::bytes))?;
    }
    call.result(formatter.output.finish(&call)?)
}

impl Formatter {
    /// Formats the rest of the template. Returns true if it stopped early, having pushed a value with `__tostring`.
    #[inline(never)]
    fn advance(&mut self, call: &Call<'_>) -> Result<bool> {
        let (vm, template): (&Vm, &[u8]) = (call, call.argument(0)?);
        let mut rest = &template[self.offset..];
        while let Some(escape) = find_byte(rest, b'%') {
            vm.check_interrupt()?;
            push_text(&mut self.output, vm, &rest[..escape])?;
            rest = &rest[escape + 1..];
            if let [b'%', after @ ..] = rest {
                self.output.push_byte(vm, b'%')?;
                rest = after;
                continue;
            }
            self.argument += 1;
            if self.argument >= call.len() {
                return Err(vm.error(format!("missing argument #{}", self.argument + 1)));
            }
            rest = match rest {
                [b'*', after @ ..] if self.push_any(call)? => after,
                [b'*', after @ ..] => {
                    self.offset = template.len() - after.len();
                    return call.push(call.get(self.argument)).map(|()| true);
                }
                [b's', after @ ..] => self.push_string(call).map(|()| after)?,
                [b'd', after @ ..] => self.push_decimal(vm, self.signed(call)?).map(|()| after)?,
                _ => self.convert(call, rest)?,
            };
        }
        push_text(&mut self.output, vm, rest).map(|()| false)
    }

    /// `%*`. Returns false if that takes a script. A type with a literal is printed as such whatever its metatable says.
    #[inline(always)]
    fn push_any(&mut self, call: &Call<'_>) -> Result<bool> {
        let value = call.get(self.argument);
        match value.view() {
            View::String(_) | View::Number(_) => self.push_string(call)?,
            View::Integer(integer) => self.push_decimal(call, integer)?,
            View::Boolean(boolean) => self.output.push(call, if boolean { b"true" } else { b"false" })?,
            View::Nil | View::None => self.output.push(call, value.type_of().name().as_bytes())?,
            _ if call.metamethod(value, Metamethod::ToString).is_some() => return Ok(false),
            _ => self.output.push(call, call.display(value)?.bytes())?,
        }
        Ok(true)
    }

    /// `%s`
    #[inline]
    fn push_string(&mut self, call: &Call<'_>) -> Result<()> {
        match call.get(self.argument).as_number() {
            Some(number) => push_text(&mut self.output, call, &number::format(number)),
            None => push_text(&mut self.output, call, call.argument(self.argument)?),
        }
    }

    /// `%d`
    #[inline]
    fn push_decimal(&mut self, vm: &Vm, integer: i64) -> Result<()> {
        push_text(&mut self.output, vm, itoa::Buffer::new().format(integer).as_bytes())
    }

    #[inline(always)]
    fn signed(&self, call: &Call<'_>) -> Result<i64> {
        call.get(self.argument).as_integer().map_or_else(|| call.argument(self.argument).map(number::to_i64), Ok)
    }

    #[inline(always)]
    fn unsigned(&self, call: &Call<'_>) -> Result<u64> {
        const TOP_BIT: u64 = 1 << 63;
        if let Some(integer) = call.get(self.argument).as_integer() {
            return Ok(integer as u64);
        }
        // This is how x86-64 converts, which shows for numbers that are out of range.
        Ok(match call.argument::<f64>(self.argument)? {
            large if large >= TOP_BIT as f64 => number::to_i64(large - TOP_BIT as f64) as u64 ^ TOP_BIT,
            other => number::to_i64(other) as u64,
        })
    }

    /// Does any conversion, given the text after its `%`, and returns the text after it.
    fn convert<'t>(&mut self, call: &Call<'_>, text: &'t [u8]) -> Result<&'t [u8]> {
        let (specifier, rest) = Specifier::parse(text)?;
        match specifier.conversion {
            b'd' | b'i' => {
                let integer = self.signed(call)?;
                let output = self.output.reserve(call, MAX_NUMBER_LENGTH)?;
                specifier.write_integer(output, specifier.sign(integer < 0), integer.unsigned_abs());
            }
            b'o' | b'u' | b'x' | b'X' => {
                let integer = self.unsigned(call)?;
                specifier.write_integer(self.output.reserve(call, MAX_NUMBER_LENGTH)?, None, integer);
            }
            b'e' | b'E' | b'f' | b'g' | b'G' => {
                let number = call.argument(self.argument)?;
                float::write(self.output.reserve(call, MAX_NUMBER_LENGTH)?, &specifier, number);
            }
            b'c' => self.push_padded(call, &specifier, &[call.argument::<i32>(self.argument)? as u8])?,
            b's' => {
                let mut text: &[u8] = call.argument(self.argument)?;
                if specifier.precision.is_some() || text.len() < NEVER_PADDED {
                    text = until_nul(&text[..text.len().min(specifier.precision.unwrap_or(usize::MAX))]);
                }
                self.push_padded(call, &specifier, text)?;
            }
            b'q' => self.push_quoted(call, call.argument(self.argument)?)?,
            b'*' => return Err(error!("'%*' does not take a form")),
            other => return Err(message_quoting(call, "invalid option '%", other, "' to 'format'")),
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
    fn push_quoted(&mut self, vm: &Vm, text: &[u8]) -> Result<()> {
        self.output.push_byte(vm, b'"')?;
        let mut copied = 0;
        for (offset, byte) in text.iter().enumerate() {
            let escape: &[u8] = match byte {
                b'"' => b"\\\"",
                b'\\' => b"\\\\",
                b'\n' => b"\\\n",
                b'\r' => b"\\r",
                b'\0' => b"\\000",
                _ => continue,
            };
            push_text(&mut self.output, vm, &text[copied..offset])?;
            push_text(&mut self.output, vm, escape)?;
            copied = offset + 1;
        }
        push_text(&mut self.output, vm, &text[copied..])?;
        self.output.push_byte(vm, b'"')
    }
}
