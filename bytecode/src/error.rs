//! Why bytecode is refused: its stored form cannot be read, or its code breaks a rule that the VM relies on.

use std::fmt;

use crate::{MAX_CAPTURES, MAX_TABLE_SIZE, MAX_TEMPLATE_FIELDS, OPEN, VERSION};

/// Why [`decode`](crate::decode()) or [`verify`](crate::verify()) failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The data does not start with the magic.
    #[error("not Luwu bytecode")]
    NotBytecode,
    /// The data came from Luau's compiler.
    #[error("this is Luau bytecode, which Luwu cannot run; recompile it from source")]
    LuauBytecode,
    /// The data is in a later version of the format.
    #[error("bytecode version {0} is newer than this release reads ({VERSION}); upgrade Luwu or recompile from source")]
    NewerVersion(u8),
    /// The data is shorter than its header says.
    #[error("bytecode is truncated")]
    Truncated,
    /// The data is longer than its header says.
    #[error("bytecode is followed by extra data")]
    TrailingData,
    /// The data changed after it was written.
    #[error("bytecode is damaged: its checksum does not match")]
    ChecksumMismatch,
    /// The data uses an operation that this release lacks.
    #[error("bytecode uses unknown opcode {0}; it may come from a newer release of Luwu")]
    UnknownOpcode(u8),
    /// The data does not follow the format, though its checksum gave no sign of that.
    #[error("bytecode is malformed near byte {offset}: {reason}")]
    Malformed {
        /// How many bytes had been read.
        offset: usize,
        /// What was wrong with them.
        reason: &'static str,
    },
    /// The chunk has no functions.
    #[error("invalid bytecode: there is no main function")]
    NoMainFunction,
    /// A function breaks a rule.
    #[error("invalid bytecode in {location}: {violation}")]
    Invalid {
        /// Where.
        location: Location,
        /// The rule that is broken.
        violation: Violation,
    },
}

/// A place in a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    /// The index of the function.
    pub function: usize,
    /// The index of the instruction, unless the whole function is meant.
    pub instruction: Option<usize>,
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "function {}", self.function)?;
        self.instruction.map_or(Ok(()), |instruction| write!(formatter, ", instruction {instruction}"))
    }
}

/// A way in which a function can fail verification. Each variant's message is its description.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Violation {
    #[error("there are more parameters than registers")]
    TooManyParameters,
    #[error("there are more than {MAX_CAPTURES} upvalues")]
    TooManyCaptures,
    #[error("the main function has upvalues")]
    MainCaptures,
    #[error("string {0} does not exist")]
    NoSuchString(u32),
    #[error("a template has more than {MAX_TEMPLATE_FIELDS} fields")]
    TemplateTooLarge,
    #[error("a template names a field twice")]
    DuplicateField,
    #[error("the number of lines differs from the number of instructions")]
    LineCount,
    #[error("the number of upvalue names differs from the number of upvalues")]
    UpvalueNameCount,
    #[error("the scope of a local is not a range of the code")]
    LocalScope,

    #[error("an unused operand is not zero")]
    UnusedOperand,
    #[error("register {0} is outside the frame")]
    NoSuchRegister(u64),
    #[error("constant {0} does not exist")]
    NoSuchConstant(u32),
    #[error("constant {0} is used as a name, but is not a string")]
    NameNotString(u32),
    #[error("upvalue {0} does not exist")]
    NoSuchUpvalue(u32),
    #[error("upvalue {0} is captured one way and used the other (by value, by reference)")]
    UpvalueKind(u32),
    #[error("function {0} does not come before this one")]
    NoSuchFunction(u32),
    #[error("template {0} does not exist")]
    NoSuchTemplate(u32),
    #[error("jump target {0} is outside the code")]
    NoSuchTarget(u32),
    #[error("a count is above {OPEN}")]
    CountTooLarge,

    #[error("a table size is above {MAX_TABLE_SIZE}")]
    TableTooLarge,
    #[error("the range of registers to join is too short")]
    JoinRange,
    #[error("the unit-step operand of a numeric loop is neither 0 nor 1")]
    LoopStep,
    #[error("a generic loop has no variables")]
    NoLoopVariables,
    #[error("a loop instruction jumps in the wrong direction")]
    JumpDirection,
    #[error("`IteratePrepare` does not jump to an `IterateLoop` on the same registers")]
    IterateTarget,
    #[error("`Method` is not followed by a call that passes the object to the method")]
    MethodWithoutCall,
    #[error("`TailCall` is not followed by an open `Return` from the same register")]
    TailCallWithoutReturn,
    #[error("`Varargs` is used in a function that is not variadic")]
    NotVariadic,
    #[error("function {0} already belongs to another function")]
    SecondParent(u32),
    #[error("a shared closure captures by reference")]
    SharedCell,

    #[error("execution can run past the last instruction")]
    FallsOffEnd,
    #[error("a jump lands on an instruction that depends on the one before it")]
    JumpIntoSequence,
    #[error("an open list is consumed, but none was produced")]
    NoOpenList,
    #[error("an open list is waiting to be consumed")]
    OpenListAbandoned,
    #[error("a register of an open list is overwritten")]
    OpenListOverwritten,
    #[error("the consumed values start above the open list")]
    OpenListSkipped,
    #[error("the function returns while a register is still captured by reference")]
    UnclosedCell,
    #[error("a call overwrites a register that is still captured by reference")]
    CellInCall,
}

/// Fails with `violation` unless `condition` holds.
pub(crate) fn ensure(condition: bool, violation: Violation) -> Result<(), Violation> {
    if condition { Ok(()) } else { Err(violation) }
}
