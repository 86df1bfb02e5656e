//! The Luwu parser and bytecode compiler.
//!
//! ```
//! use luwu_compiler::{Options, compile};
//!
//! let chunk = compile(b"local function double(x) return x * 2 end", &Options::default())?;
//! assert_eq!(chunk.functions.len(), 2);
//!
//! let error = compile(b"if ready then", &Options::default()).unwrap_err();
//! assert_eq!(error.message, "Expected 'end' (to close 'then' at column 10), got <eof>");
//! assert!(error.is_incomplete());
//! # Ok::<(), luwu_compiler::Error>(())
//! ```
//!
//! The parser builds an [`ast`] and resolves its names. The analysis learns what is constant, assigned or captured,
//! and the generator turns each function into instructions.
//!
//! A script cannot tell the optimisation levels apart. Every fact that decides something visible (the order of
//! evaluation, the line of an error, the identity of a closure, the size of a table) comes from the analysis, which is
//! the same at each level.

#![forbid(unsafe_code)]

mod analysis;
pub mod ast;
mod error;
mod generate;
mod lexer;
mod options;
mod parser;
mod stack;

pub use error::Error;
pub use options::{HostConstant, LibraryConstants, Options};

use luwu_bytecode::Chunk;
use luwu_fflags::Flags;

/// Compiles a source file, or reports its first error.
///
/// It needs little of the caller's stack: an unusually deep program is compiled on a thread of its own.
pub fn compile(source: &[u8], options: &Options) -> Result<Chunk, Error> {
    stack::with_room(|max_height| generate::chunk(parser::parse(source, options.flags, max_height)?, options))
        .map_err(|failure| failure.locate(source))
}

/// Parses a source file, or reports its first syntax error. `flags` says which optional syntax is allowed.
///
/// ```
/// use luwu_compiler::ast::StatementKind;
///
/// let ast = luwu_compiler::parse(b"type Id = number", luwu_fflags::Flags::embedded())?;
/// let [statement] = &ast.nodes[ast.nodes[ast.main].body] else { panic!("one statement") };
/// let StatementKind::TypeAlias { name, .. } = statement.kind else { panic!("a type alias") };
/// assert_eq!(&ast.strings[name], b"Id");
/// # Ok::<(), luwu_compiler::Error>(())
/// ```
pub fn parse(source: &[u8], flags: Flags) -> Result<ast::Ast, Error> {
    stack::with_room(|max_height| parser::parse(source, flags, max_height)).map_err(|failure| failure.locate(source))
}
