//! The stored form of a [`Chunk`]: the same bytes on every platform, and the same bytes for the same chunk.
//!
//! # Header
//!
//! | Bytes | Content |
//! |---|---|
//! | 5 | the magic, `\x01Luwu` |
//! | 1 | the version, 1 |
//! | 4 | the CRC-32 (IEEE) of the body |
//! | 8 | the length of the body, which ends the data |
//!
//! No source text can start with the byte 1. It is not 0, which marks a compile error in the C API, and it is below a
//! tab, which is how hosts written for Luau tell bytecode from source. The length lets a file that was cut short be
//! told from one that was altered. A new opcode needs no new version: an older release refuses it by number.
//!
//! # Body
//!
//! Fixed-width numbers are little-endian. An `unsigned` is LEB128, and a `signed` is zigzag-mapped to one. `[x]` is
//! an `unsigned` count followed by that many of `x`. A `string` is an `unsigned` index into the chunk's strings.
//!
//! ```text
//! body        = required_flags:[[u8]] uses_export:u8 strings:[[u8]] [function]
//! function    = parameters:u8 is_variadic:u8 native_hint:u8 registers:u8
//!               [capture] [constant] [template] [instruction] debug
//! capture     = kind:u8 index:u8           kinds 0 to 3: Value, Cell, OuterValue, OuterCell
//! constant    = 0 (nil) | 1 (false) | 2 (true) | 3 f64 | 4 signed (a number that fits in an i32)
//!             | 5 signed (an integer) | 6 f32 f32 f32 | 7 string
//! template    = [string constant]
//! instruction = opcode:u8 operand...       one for each operand that the opcode uses
//! operand     = signed                     a Target, as its distance from this instruction
//!             | unsigned                   a Source: 2 * register, or 2 * constant + 1
//!             | unsigned                   any other kind
//! debug       = (0 | 1 name:string) line_defined:unsigned lines:[signed] [local] upvalue_names:[string]
//! local       = name:string register:u8 start:unsigned end:unsigned
//! ```
//!
//! Each line is stored as its distance from the one before, and the first from `line_defined`. Distances wrap at 32
//! bits.

mod read;
mod write;

use crate::{Chunk, Error};

/// The version of the format that [`encode`] writes, and the newest that [`decode`] reads.
pub const VERSION: u8 = 1;

const MAGIC: &[u8] = b"\x01Luwu";
const HEADER_LENGTH: usize = MAGIC.len() + size_of::<u8>() + size_of::<u32>() + size_of::<u64>();

mod capture_tag {
    pub const VALUE: u8 = 0;
    pub const CELL: u8 = 1;
    pub const OUTER_VALUE: u8 = 2;
    pub const OUTER_CELL: u8 = 3;
}

mod constant_tag {
    pub const NIL: u8 = 0;
    pub const FALSE: u8 = 1;
    pub const TRUE: u8 = 2;
    pub const NUMBER: u8 = 3;
    pub const WHOLE_NUMBER: u8 = 4;
    pub const INTEGER: u8 = 5;
    pub const VECTOR: u8 = 6;
    pub const STRING: u8 = 7;
}

/// Whether `data` starts like Luwu bytecode, of any version. Source text never does.
pub fn is_bytecode(data: &[u8]) -> bool {
    data.starts_with(MAGIC)
}

/// Whether `data` starts like the output of Luau's compiler. Source text never does.
pub fn is_luau_bytecode(data: &[u8]) -> bool {
    // Luau starts with a version, then (from version 4) a version for its type information. Versions 9 to 13 are
    // white space and the experimental 100 is a letter, so the second byte decides: no source has it there.
    matches!(data, [3, _, ..] | [4..=31 | 100 | 200, 1..=3, ..])
}

/// The stored form of `chunk`. It keeps everything but the values of unused operands.
pub fn encode(chunk: &Chunk) -> Vec<u8> {
    let body = write::body(chunk);
    [MAGIC, &[VERSION], &crc32fast::hash(&body).to_le_bytes(), &(body.len() as u64).to_le_bytes(), &body].concat()
}

/// Reads a stored chunk, in time and memory proportional to the size of `data`.
///
/// The checksum catches accidents only, so the chunk is not safe to run until it has passed [`verify`](crate::verify()).
pub fn decode(data: &[u8]) -> Result<Chunk, Error> {
    read::body(checked_body(data)?)
}

fn checked_body(data: &[u8]) -> Result<&[u8], Error> {
    let Some(rest) = data.strip_prefix(MAGIC) else {
        return Err(if MAGIC.starts_with(data) {
            Error::Truncated
        } else if is_luau_bytecode(data) {
            Error::LuauBytecode
        } else {
            Error::NotBytecode
        });
    };

    // The version comes first because a later one may lay out the rest differently.
    let rest = match *rest {
        [] => return Err(Error::Truncated),
        [VERSION, ref rest @ ..] => rest,
        [0, ..] => return Err(Error::Malformed { offset: MAGIC.len(), reason: "there is no version 0" }),
        [version, ..] => return Err(Error::NewerVersion(version)),
    };
    let (&checksum, rest) = rest.split_first_chunk().ok_or(Error::Truncated)?;
    let (&length, body) = rest.split_first_chunk().ok_or(Error::Truncated)?;

    let length = u64::from_le_bytes(length);
    if (body.len() as u64) < length {
        Err(Error::Truncated)
    } else if body.len() as u64 > length {
        Err(Error::TrailingData)
    } else if crc32fast::hash(body) != u32::from_le_bytes(checksum) {
        Err(Error::ChecksumMismatch)
    } else {
        Ok(body)
    }
}
