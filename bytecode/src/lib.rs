//! The Luwu instruction set and bytecode format.

#![forbid(unsafe_code)]

mod chunk;
mod op;

pub use chunk::{Capture, Chunk, Constant, DebugInfo, Function, Local, MAX_TEMPLATE_FIELDS, StringId, Template};
pub use op::{Instruction, MAX_REGISTERS, OPEN, Op, Operand, Source};
