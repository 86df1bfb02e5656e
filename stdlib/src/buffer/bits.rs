//! Fields of up to 32 bits in a buffer. Bit 0 is the lowest bit of the first byte.

use luwu_vm::{Buffer, Result, error, number};

const WORD: usize = size_of::<u64>();

/// A field, as part of a word that is made of the bytes around it.
struct Field {
    offset: usize,
    /// How many of the word's bytes are in the buffer.
    length: usize,
    shift: u64,
    mask: u64,
}

impl Field {
    #[inline(always)]
    fn new(buffer: &Buffer, start: f64, width: i32) -> Result<Field> {
        let start = u64::try_from(number::to_i64(start)).map_err(|_| Buffer::OUT_OF_BOUNDS)?;
        if !(0..=32).contains(&width) {
            return Err(error!("bit count is out of range of [0; 32]"));
        }
        if start + width as u64 > buffer.len() as u64 * 8 {
            return Err(Buffer::OUT_OF_BOUNDS);
        }
        let (offset, shift) = ((start / 8) as usize, start % 8);
        Ok(Field { offset, length: WORD.min(buffer.len() - offset), shift, mask: ((1 << width) - 1) << shift })
    }

    #[inline(always)]
    fn load(&self, buffer: &Buffer) -> Result<u64> {
        let mut bytes = [0; WORD];
        // A copy of a fixed length is one instruction.
        match self.length {
            WORD => buffer.read(self.offset, &mut bytes)?,
            length => buffer.read(self.offset, &mut bytes[..length])?,
        }
        Ok(u64::from_le_bytes(bytes))
    }

    #[inline(always)]
    fn store(&self, buffer: &Buffer, word: u64) -> Result<()> {
        match self.length {
            WORD => buffer.write(self.offset, &word.to_le_bytes()),
            length => buffer.write(self.offset, &word.to_le_bytes()[..length]),
        }
    }
}

pub(super) fn read(buffer: &Buffer, start: f64, width: i32) -> Result<u32> {
    let field = Field::new(buffer, start, width)?;
    Ok(((field.load(buffer)? & field.mask) >> field.shift) as u32)
}

pub(super) fn write(buffer: &Buffer, start: f64, width: i32, value: u32) -> Result<()> {
    let field = Field::new(buffer, start, width)?;
    field.store(buffer, field.load(buffer)? & !field.mask | u64::from(value) << field.shift & field.mask)
}
