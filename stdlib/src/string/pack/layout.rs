//! The format strings of `pack`, `unpack` and `packsize`, read one field at a time.

use luwu_fflags::Flag;
use luwu_vm::{Error, MAX_LENGTH, Result, Vm, argument_error, error};

use crate::string::message_quoting;

/// The size of the widest integer, and the largest alignment.
const MAX_INTEGER_SIZE: usize = 16;

/// The alignment that `!` alone asks for.
const NATIVE_ALIGNMENT: usize = 8;

/// Whose rules apply. Neither depends on the platform.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// Integers are truncated numbers, and `j`, `J`, `T` and the prefix of `s` are 4 bytes.
    Luau,
    /// Lua 5.5's: integers are exact, and those are 8 bytes.
    Lua,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Signed,
    Unsigned,
    Single,
    Double,
    /// `c`
    FixedString,
    /// `s`, whose size is that of its prefix.
    PrefixedString,
    /// `z`, whose size is 0.
    TerminatedString,
    /// `x`, and the options that take up no room.
    Padding,
    /// `X`, until it has been given the next option's alignment.
    Alignment,
}

#[derive(Clone, Copy)]
pub(super) struct Field {
    pub kind: Kind,
    pub size: usize,
    /// The bytes that come before it to align it.
    pub gap: usize,
}

/// The rest of a format, and the settings that it has made so far.
pub(super) struct Layout<'a> {
    vm: &'a Vm,
    rest: &'a [u8],
    max_alignment: usize,
    pub is_big_endian: bool,
    pub dialect: Dialect,
}

impl<'a> Layout<'a> {
    #[inline(always)]
    pub fn new(vm: &'a Vm, format: &'a [u8]) -> Layout<'a> {
        let dialect = if vm.flags().is_on(Flag::LuaStringPack) { Dialect::Lua } else { Dialect::Luau };
        Layout { vm, rest: format, max_alignment: 1, is_big_endian: false, dialect }
    }

    /// The next field, given the offset at which the last one ended.
    #[inline(always)]
    pub fn next(&mut self, offset: usize) -> Result<Option<Field>> {
        self.vm.check_interrupt()?;
        let Some((kind, size)) = self.option()? else { return Ok(None) };
        Ok(Some(match kind {
            Kind::Alignment => {
                let (rest, gap) = Layout { ..*self }.align_to_next(offset)?;
                self.rest = rest;
                Field { kind, size, gap }
            }
            _ if self.max_alignment == 1 || kind == Kind::FixedString => Field { kind, size, gap: 0 },
            _ => Field { kind, size, gap: self.gap(offset, size)? },
        }))
    }

    /// The format after the option that follows an `X`, and the gap that it would have. This works on a copy so that
    /// the caller's layout can stay in registers.
    #[inline(never)]
    fn align_to_next(mut self, offset: usize) -> Result<(&'a [u8], usize)> {
        match self.option()? {
            Some((kind, size @ 1..)) if kind != Kind::FixedString => Ok((self.rest, self.gap(offset, size)?)),
            _ => Err(argument_error!(1, "invalid next option for option 'X'")),
        }
    }

    #[inline(always)]
    fn gap(&self, offset: usize, size: usize) -> Result<usize> {
        let alignment = size.max(1).min(self.max_alignment);
        if !alignment.is_power_of_two() {
            return Err(argument_error!(1, "format asks for alignment not power of 2"));
        }
        Ok(offset.wrapping_neg() & (alignment - 1))
    }

    /// Reads an option, and returns its kind and size. A format also ends at a zero byte.
    #[inline(always)]
    fn option(&mut self) -> Result<Option<(Kind, usize)>> {
        const SETTING: (Kind, usize) = (Kind::Padding, 0);
        let [letter, ref rest @ ..] = *self.rest else { return Ok(None) };
        self.rest = rest;
        let word = if self.dialect == Dialect::Lua { 8 } else { 4 };
        Ok(Some(match letter {
            b'b' => (Kind::Signed, 1),
            b'B' => (Kind::Unsigned, 1),
            b'h' => (Kind::Signed, 2),
            b'H' => (Kind::Unsigned, 2),
            b'i' => (Kind::Signed, self.integer_size(4)?),
            b'I' => (Kind::Unsigned, self.integer_size(4)?),
            b'l' => (Kind::Signed, 8),
            b'L' => (Kind::Unsigned, 8),
            b'j' => (Kind::Signed, word),
            b'J' | b'T' => (Kind::Unsigned, word),
            b'f' => (Kind::Single, 4),
            b'd' | b'n' => (Kind::Double, 8),
            b'c' => (Kind::FixedString, self.size()?.ok_or(error!("missing size for format option 'c'"))?),
            b's' => (Kind::PrefixedString, self.integer_size(word)?),
            b'z' => (Kind::TerminatedString, 0),
            b'x' => (Kind::Padding, 1),
            b'X' => (Kind::Alignment, 0),
            b' ' => SETTING,
            // The VM runs only on little-endian machines.
            b'<' | b'=' | b'>' => {
                self.is_big_endian = letter == b'>';
                SETTING
            }
            b'!' => {
                self.max_alignment = self.integer_size(NATIVE_ALIGNMENT)?;
                SETTING
            }
            0 => return Ok(None),
            _ => return Err(message_quoting(self.vm, "invalid format option '", letter, "'")),
        }))
    }

    /// Reads the number after an option, if there is one.
    #[inline(always)]
    fn size(&mut self) -> Result<Option<usize>> {
        let mut size = None;
        while let [digit @ b'0'..=b'9', ref rest @ ..] = *self.rest {
            let longer = size.unwrap_or(0) as u64 * 10 + u64::from(digit - b'0');
            if longer > MAX_LENGTH as u64 {
                return Err(error!("size specifier is too large"));
            }
            (size, self.rest) = (Some(longer as usize), rest);
        }
        Ok(size)
    }

    #[inline(always)]
    fn integer_size(&mut self, default: usize) -> Result<usize> {
        match self.size()?.unwrap_or(default) {
            size @ 1..=MAX_INTEGER_SIZE => Ok(size),
            size => Err(size_out_of_limits(self.vm, size)),
        }
    }
}

#[cold]
fn size_out_of_limits(vm: &Vm, size: usize) -> Error {
    vm.error(format!("integral size ({size}) out of limits [1,{MAX_INTEGER_SIZE}]"))
}
