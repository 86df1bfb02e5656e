//! The values of number and string tokens.

use std::borrow::Cow;
use std::num::IntErrorKind;

/// What a number token stands for.
pub(crate) enum Numeral {
    Number(f64),
    Integer(i64),
    MalformedNumber,
    MalformedInteger,
    IntegerOverflow,
}

pub(crate) fn numeral(text: &[u8]) -> Numeral {
    // Fifteen digits are exact in a double, and nearly every numeral is that simple.
    if text.len() <= 15 && text.iter().all(u8::is_ascii_digit) {
        return Numeral::Number(text.iter().fold(0, |value, digit| value * 10 + i64::from(digit - b'0')) as f64);
    }
    let mut text = String::from_utf8_lossy(text);
    if text.contains('_') {
        text = Cow::Owned(text.replace('_', ""));
    }
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        _ => (10, &text[..]),
    };
    match digits.strip_suffix('i') {
        Some(digits) => match whole_number(digits, radix) {
            // Other bases spell a bit pattern, so they may set the sign bit.
            Ok(bits) if radix != 10 || i64::try_from(bits).is_ok() => Numeral::Integer(bits.cast_signed()),
            Ok(_) | Err(IntErrorKind::PosOverflow) => Numeral::IntegerOverflow,
            Err(_) => Numeral::MalformedInteger,
        },
        None if radix == 10 => digits.parse().map_or(Numeral::MalformedNumber, Numeral::Number),
        None => match whole_number(digits, radix) {
            Ok(value) => Numeral::Number(value as f64),
            Err(IntErrorKind::PosOverflow) => Numeral::Number(u64::MAX as f64),
            Err(_) => Numeral::MalformedNumber,
        },
    }
}

/// A bad digit takes precedence over an overflow before it.
fn whole_number(digits: &str, radix: u32) -> Result<u64, IntErrorKind> {
    if !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Err(IntErrorKind::InvalidDigit);
    }
    u64::from_str_radix(digits, radix).map_err(|error| *error.kind())
}

/// The value of a long string: its content without a leading newline, and with each CRLF as LF.
pub(crate) fn long_string<'text>(content: &'text [u8], buffer: &'text mut Vec<u8>) -> &'text [u8] {
    let mut rest = content.strip_prefix(b"\n").or_else(|| content.strip_prefix(b"\r\n")).unwrap_or(content);
    buffer.clear();
    while let Some(position) = memchr::memchr(b'\r', rest) {
        let is_line_end = rest.get(position + 1) == Some(&b'\n');
        buffer.extend_from_slice(&rest[..position + usize::from(!is_line_end)]);
        rest = &rest[position + 1..];
    }
    buffer.extend_from_slice(rest);
    buffer
}

/// The value of quoted or interpolated text, unless one of its escapes is malformed.
pub(crate) fn unescape<'text>(content: &'text [u8], buffer: &'text mut Vec<u8>) -> Option<&'text [u8]> {
    if !content.contains(&b'\\') {
        return Some(content);
    }
    let mut rest = content;
    buffer.clear();
    while let Some(position) = memchr::memchr(b'\\', rest) {
        buffer.extend_from_slice(&rest[..position]);
        rest = escape(&rest[position + 1..], buffer)?;
    }
    buffer.extend_from_slice(rest);
    Some(buffer)
}

/// Decodes the escape that `text` starts with, whose backslash is gone, and returns what follows it.
fn escape<'text>(text: &'text [u8], output: &mut Vec<u8>) -> Option<&'text [u8]> {
    let (&first, rest) = text.split_first()?;
    let (byte, rest) = match first {
        b'a' => (0x07, rest),
        b'b' => (0x08, rest),
        b'f' => (0x0C, rest),
        b'n' => (b'\n', rest),
        b'r' => (b'\r', rest),
        b't' => (b'\t', rest),
        b'v' => (0x0B, rest),
        b'\r' => (b'\n', rest.strip_prefix(b"\n").unwrap_or(rest)),
        b'x' => {
            let (code, after) = digits(rest, 16, 2)?;
            (rest.len() - after.len() == 2).then_some((code as u8, after))?
        }
        b'0'..=b'9' => {
            let (code, after) = digits(text, 10, 3)?;
            (u8::try_from(code).ok()?, after)
        }
        b'u' => {
            let (code, after) = digits(rest.strip_prefix(b"{")?, 16, 16)?;
            push_utf8(code, output)?;
            return after.strip_prefix(b"}");
        }
        b'z' => return Some(&rest[rest.iter().take_while(|&&byte| super::is_space(byte)).count()..]),
        other => (other, rest),
    };
    output.push(byte);
    Some(rest)
}

/// The value of the one to `most` digits that `text` starts with, modulo 2^32 as in Luau, and what follows them.
fn digits(text: &[u8], radix: u32, most: usize) -> Option<(u32, &[u8])> {
    let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    let (count, value) =
        digits.fold((0, 0u32), |(count, value), digit| (count + 1, value.wrapping_mul(radix).wrapping_add(digit)));
    (count > 0).then(|| (value, &text[count..]))
}

fn push_utf8(code: u32, output: &mut Vec<u8>) -> Option<()> {
    match char::from_u32(code) {
        Some(character) => output.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        // A surrogate is not a `char`, but a script may spell one.
        None if code < 0x1_0000 => output.extend([0xED, 0x80 | (code >> 6 & 0x3F) as u8, 0x80 | (code & 0x3F) as u8]),
        None => return None,
    }
    Some(())
}
