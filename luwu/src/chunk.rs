//! Source text or bytecode, on its way to becoming a function.

use std::fmt::Display;
use std::sync::Arc;

use luwu_bytecode as bytecode;
use luwu_vm::{self as vm, Vm};

use crate::stack::Stack;
use crate::{Error, FromLuwu, FromLuwuMulti, Function, IntoLuwuMulti, LoadError, Luwu, Result, SyntaxError, Table};

/// The form of a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChunkMode {
    /// Source text.
    Text,
    /// Bytecode.
    Binary,
}

/// Code that [`Luwu::load`] was given, and how to load it. Nothing is compiled until it is used.
#[must_use = "a chunk does nothing until it is run"]
pub struct Chunk<'a> {
    luwu: &'a Luwu,
    code: Box<dyn AsRef<[u8]> + 'a>,
    name: String,
    environment: Option<Table>,
    mode: Option<ChunkMode>,
}

impl Luwu {
    /// Starts to load source text or bytecode. Bytecode is verified before it runs.
    ///
    /// ```
    /// # let luwu = luwu::Luwu::new();
    /// luwu.load("score = 20").exec()?;
    /// assert_eq!(luwu.load("score + 1").eval::<i32>()?, 21);
    ///
    /// let bytecode = luwu.load("return score * ...").to_bytecode()?;
    /// assert_eq!(luwu.load(bytecode).set_name("=scale").call::<i32>(3)?, 60);
    /// # Ok::<(), luwu::Error>(())
    /// ```
    pub fn load<'a>(&'a self, code: impl AsRef<[u8]> + 'a) -> Chunk<'a> {
        Chunk { luwu: self, code: Box::new(code), name: "=chunk".to_owned(), environment: None, mode: None }
    }

    pub(crate) fn compile(&self, source: &[u8], name: &[u8]) -> Result<bytecode::Chunk> {
        luwu_compiler::compile(source, &self.0.options).map_err(|error| {
            let rest = &source[error.span.start + 1 - error.column as usize..];
            let line = rest.split(|&byte| byte == b'\n').next().unwrap_or_default();
            Error::Syntax(Arc::new(SyntaxError {
                chunk: short_name(name),
                is_incomplete: error.is_incomplete(),
                message: error.message,
                span: error.span,
                line: error.line,
                column: error.column,
                source_line: line.strip_suffix(b"\r").unwrap_or(line).to_vec(),
            }))
        })
    }

    pub(crate) fn instantiate(&self, chunk: bytecode::Chunk, name: &[u8], environment: &Table) -> Result<Function> {
        let stack = Stack::open(self)?;
        match stack.vm().load(chunk, name, environment.object(self)?) {
            Ok(function) => Function::from_raw(function.into(), &stack),
            Err(vm::LoadError::Memory) => Err(Error::Memory),
            Err(error) => Err(refusal(name, error)),
        }
    }
}

fn short_name(name: &[u8]) -> String {
    String::from_utf8_lossy(&Vm::short_source(name)).into_owned()
}

fn refusal(name: &[u8], reason: impl Display) -> Error {
    Error::Load(Arc::new(LoadError { chunk: short_name(name), reason: reason.to_string() }))
}

/// No source starts with the first byte of the magic. Bytecode that is damaged after it, or is Luau's, still counts as
/// bytecode, so that the message can say what is wrong.
fn mode_of(code: &[u8]) -> ChunkMode {
    if code.starts_with(&[1]) || bytecode::is_luau_bytecode(code) { ChunkMode::Binary } else { ChunkMode::Text }
}

/// Whether `code` starts with a byte order mark of UTF-16, or with two ASCII characters in it.
fn is_utf16(code: &[u8]) -> bool {
    matches!(code, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..])
}

impl Chunk<'_> {
    /// Names it, for messages and for `require`. `@path` names a file, `=name` is shown as it is, and anything else is
    /// shown as `[string "..."]`. The default is `=chunk`.
    pub fn set_name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Gives it other globals than the [VM's](Luwu::globals).
    pub fn set_environment(mut self, environment: Table) -> Self {
        self.environment = Some(environment);
        self
    }

    /// Refuses it unless it has this form.
    pub fn set_mode(mut self, mode: ChunkMode) -> Self {
        self.mode = Some(mode);
        self
    }

    /// Runs it.
    pub fn exec(self) -> Result<()> {
        self.call(())
    }

    /// Gives its value if it is an expression, and otherwise runs it and gives what it returns.
    pub fn eval<R: FromLuwuMulti>(self) -> Result<R> {
        let as_expression = || self.luwu.compile(&[b"return ", self.code()].concat(), self.name.as_bytes()).ok();
        let chunk = match self.checked_mode()? {
            ChunkMode::Text => as_expression().map_or_else(|| self.translate(), Ok)?,
            ChunkMode::Binary => self.translate()?,
        };
        self.instantiate(chunk)?.call(())
    }

    /// Runs it with `arguments` as its `...`, and gives what it returns.
    pub fn call<R: FromLuwuMulti>(self, arguments: impl IntoLuwuMulti) -> Result<R> {
        self.into_function()?.call(arguments)
    }

    /// A function that runs it.
    pub fn into_function(self) -> Result<Function> {
        self.instantiate(self.translate()?)
    }

    /// Its bytecode, which any VM with the flags that it needs can load, on any platform.
    pub fn to_bytecode(&self) -> Result<Vec<u8>> {
        self.verified().map(|chunk| bytecode::encode(&chunk))
    }

    /// A listing of its bytecode, for people to read.
    pub fn disassemble(&self) -> Result<String> {
        self.verified().map(|chunk| bytecode::disassemble(&chunk))
    }

    fn code(&self) -> &[u8] {
        (*self.code).as_ref()
    }

    fn refuse(&self, reason: impl Display) -> Error {
        refusal(self.name.as_bytes(), reason)
    }

    fn checked_mode(&self) -> Result<ChunkMode> {
        match (mode_of(self.code()), self.mode) {
            (ChunkMode::Binary, Some(ChunkMode::Text)) => {
                Err(self.refuse("this is bytecode, but only source is allowed"))
            }
            (ChunkMode::Text, Some(ChunkMode::Binary)) => Err(self.refuse(bytecode::Error::NotBytecode)),
            (ChunkMode::Text, _) if is_utf16(self.code()) => Err(self.refuse("the text is UTF-16; save it as UTF-8")),
            (mode, _) => Ok(mode),
        }
    }

    fn translate(&self) -> Result<bytecode::Chunk> {
        match self.checked_mode()? {
            ChunkMode::Text => self.luwu.compile(self.code(), self.name.as_bytes()),
            ChunkMode::Binary => bytecode::decode(self.code()).map_err(|error| self.refuse(error)),
        }
    }

    /// The VM verifies what it loads. This is for a chunk that goes elsewhere.
    fn verified(&self) -> Result<bytecode::Chunk> {
        let chunk = self.translate()?;
        bytecode::verify(&chunk).map_err(|error| self.refuse(error))?;
        Ok(chunk)
    }

    fn instantiate(&self, chunk: bytecode::Chunk) -> Result<Function> {
        let environment = self.environment.clone().map_or_else(|| self.luwu.globals(), Ok)?;
        self.luwu.instantiate(chunk, self.name.as_bytes(), &environment)
    }
}
