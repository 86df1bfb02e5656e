//! Reads the body of a stored chunk. It trusts no length in the data, since anyone can compute a checksum.

use super::{HEADER_LENGTH, capture_tag, constant_tag};
use crate::{Capture, Chunk, Constant, DebugInfo, Error, Function, Instruction, Local, Op, Operand, Source, Template};

type Result<T> = std::result::Result<T, Error>;

pub(super) fn body(body: &[u8]) -> Result<Chunk> {
    let mut reader = Reader { rest: body, end: HEADER_LENGTH + body.len() };
    let chunk = Chunk {
        required_flags: reader.list(Reader::text)?,
        uses_export: reader.boolean()?,
        strings: reader.list(|reader| reader.blob().map(Box::from))?,
        functions: reader.list(Reader::function)?,
    };
    if reader.rest.is_empty() { Ok(chunk) } else { Err(reader.malformed("data follows the last function")) }
}

struct Reader<'data> {
    rest: &'data [u8],
    /// The length of all the data, from which errors work out their offset.
    end: usize,
}

// Rust evaluates the fields of a struct literal in the order written, which here is the order stored.
impl<'data> Reader<'data> {
    fn function(&mut self) -> Result<Function> {
        Ok(Function {
            parameters: self.byte()?,
            is_variadic: self.boolean()?,
            native_hint: self.boolean()?,
            registers: self.byte()?,
            captures: self.list(Reader::capture)?,
            constants: self.list(Reader::constant)?,
            templates: self.list(Reader::template)?,
            code: self.code()?,
            debug: self.debug_info()?,
        })
    }

    fn capture(&mut self) -> Result<Capture> {
        match self.array()? {
            [capture_tag::VALUE, register] => Ok(Capture::Value(register)),
            [capture_tag::CELL, register] => Ok(Capture::Cell(register)),
            [capture_tag::OUTER_VALUE, upvalue] => Ok(Capture::OuterValue(upvalue)),
            [capture_tag::OUTER_CELL, upvalue] => Ok(Capture::OuterCell(upvalue)),
            _ => Err(self.malformed("unknown kind of capture")),
        }
    }

    fn constant(&mut self) -> Result<Constant> {
        Ok(match self.byte()? {
            constant_tag::NIL => Constant::Nil,
            constant_tag::FALSE => Constant::Boolean(false),
            constant_tag::TRUE => Constant::Boolean(true),
            constant_tag::NUMBER => Constant::Number(f64::from_le_bytes(self.array()?)),
            constant_tag::WHOLE_NUMBER => Constant::Number(self.signed::<i32>()?.into()),
            constant_tag::INTEGER => Constant::Integer(self.signed()?),
            constant_tag::VECTOR => {
                Constant::Vector([self.array()?, self.array()?, self.array()?].map(f32::from_le_bytes))
            }
            constant_tag::STRING => Constant::String(self.unsigned()?),
            _ => return Err(self.malformed("unknown kind of constant")),
        })
    }

    fn template(&mut self) -> Result<Template> {
        Ok(Template { fields: self.list(|reader| Ok((reader.unsigned()?, reader.constant()?)))? })
    }

    fn code(&mut self) -> Result<Vec<Instruction>> {
        let mut position = 0u32;
        self.list(|reader| {
            let instruction = reader.instruction(position);
            position = position.wrapping_add(1);
            instruction
        })
    }

    fn instruction(&mut self, position: u32) -> Result<Instruction> {
        let opcode = self.byte()?;
        let op = *Op::ALL.get(usize::from(opcode)).ok_or(Error::UnknownOpcode(opcode))?;
        let [a, b, c] = op.operands();
        let mut operand = |kind| match kind {
            Operand::Unused => Ok(0),
            Operand::Target => self.distance_from(position),
            Operand::Source => self.source(),
            _ => self.unsigned(),
        };
        Ok(Instruction { op, a: operand(a)?, b: operand(b)?, c: operand(c)? })
    }

    fn source(&mut self) -> Result<u32> {
        let stored: u64 = self.unsigned()?;
        if stored.is_multiple_of(2) {
            Ok(Source::Register(self.narrow(stored / 2)?).encode())
        } else {
            // `Source::encode` would overflow on the highest indexes.
            self.narrow(u64::from(Source::Constant(0).encode()) + stored / 2)
        }
    }

    fn debug_info(&mut self) -> Result<DebugInfo> {
        let name = if self.boolean()? { Some(self.unsigned()?) } else { None };
        let line_defined = self.unsigned()?;
        let mut line = line_defined;
        let lines = self.list(|reader| {
            line = reader.distance_from(line)?;
            Ok(line)
        })?;
        let locals = self.list(Reader::local)?;
        Ok(DebugInfo { name, line_defined, lines, locals, upvalue_names: self.list(Reader::unsigned)? })
    }

    fn local(&mut self) -> Result<Local> {
        Ok(Local { name: self.unsigned()?, register: self.byte()?, start: self.unsigned()?, end: self.unsigned()? })
    }

    fn list<T>(&mut self, mut read_item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.count()?;
        // An item is larger in memory than stored, so the count alone could reserve many times the input's size.
        let mut items = Vec::with_capacity(count.min(self.rest.len() / size_of::<T>()));
        for _ in 0..count {
            items.push(read_item(self)?);
        }
        Ok(items)
    }

    fn text(&mut self) -> Result<String> {
        str::from_utf8(self.blob()?).map(str::to_owned).map_err(|_| self.malformed("a flag's name is not UTF-8"))
    }

    fn blob(&mut self) -> Result<&'data [u8]> {
        let length = self.count()?;
        let (blob, rest) = self.rest.split_at(length);
        self.rest = rest;
        Ok(blob)
    }

    /// A number of items, each of which takes at least one of the remaining bytes.
    fn count(&mut self) -> Result<usize> {
        let count: u64 = self.unsigned()?;
        if count <= self.rest.len() as u64 {
            Ok(count as usize)
        } else {
            Err(self.malformed("a length exceeds the data"))
        }
    }

    fn distance_from(&mut self, origin: u32) -> Result<u32> {
        Ok(origin.wrapping_add_signed(self.signed()?))
    }

    fn signed<T: TryFrom<i64>>(&mut self) -> Result<T> {
        let zigzag: u64 = self.unsigned()?;
        self.narrow((zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed())
    }

    fn unsigned<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let mut value = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.byte()?;
            let bits = u64::from(byte & 0x7f);
            if bits > u64::MAX >> shift {
                break;
            }
            value |= bits << shift;
            if byte < 0x80 {
                return self.narrow(value);
            }
        }
        Err(self.malformed("a number has more than 64 bits"))
    }

    fn narrow<Wide, Narrow: TryFrom<Wide>>(&self, value: Wide) -> Result<Narrow> {
        value.try_into().map_err(|_| self.malformed("a number is out of range"))
    }

    fn boolean(&mut self) -> Result<bool> {
        match self.byte()? {
            0 => Ok(false),
            1 => Ok(true),
            _ => Err(self.malformed("a boolean is neither 0 nor 1")),
        }
    }

    fn byte(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    fn array<const LENGTH: usize>(&mut self) -> Result<[u8; LENGTH]> {
        let (&array, rest) = self.rest.split_first_chunk().ok_or_else(|| self.malformed("the body ends too soon"))?;
        self.rest = rest;
        Ok(array)
    }

    #[cold]
    fn malformed(&self, reason: &'static str) -> Error {
        Error::Malformed { offset: self.end - self.rest.len(), reason }
    }
}
