//! The Luwu instruction set and bytecode format.
//!
//! The compiler produces a [`Chunk`]. [`encode`] and [`decode`] store it and read it back, [`verify()`] decides whether
//! the VM may run it, and [`disassemble()`] lists it.
//!
//! ```
//! use luwu_bytecode::{Chunk, Constant, Function, Instruction, Op, decode, disassemble, encode, verify};
//!
//! let code = vec![Instruction { op: Op::Load, a: 0, b: 0, c: 0 }, Instruction { op: Op::Return, a: 0, b: 1, c: 0 }];
//! let main = Function { registers: 1, constants: vec![Constant::Integer(42)], code, ..Function::default() };
//! let stored = encode(&Chunk { functions: vec![main], ..Chunk::default() });
//!
//! let chunk = decode(&stored)?;
//! verify(&chunk)?;
//! assert!(disassemble(&chunk).contains("R0, 42i"));
//! # Ok::<(), luwu_bytecode::Error>(())
//! ```

#![forbid(unsafe_code)]

pub mod analysis;
mod chunk;
mod disassemble;
mod error;
pub mod format;
mod op;
mod verify;

pub use chunk::{Capture, Chunk, Constant, DebugInfo, Function, Local, MAX_TEMPLATE_FIELDS, StringId, Template};
pub use disassemble::disassemble;
pub use error::{Error, Location, Violation};
pub use format::{VERSION, decode, encode, is_bytecode, is_luau_bytecode};
pub use op::{Instruction, MAX_REGISTERS, OPEN, Op, Operand, Source};
pub use verify::{MAX_CAPTURES, MAX_TABLE_SIZE, consumes_open_list_from, produces_open_list, verify};
