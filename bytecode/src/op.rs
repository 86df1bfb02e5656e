//! The instruction set. One row per instruction yields the enum, its names and its operand kinds.
//!
//! Rows are append-only: a row's position is its opcode in stored bytecode. `R[x]` is a register, `K[x]` a constant
//! and `V[x]` either of the two (see [`Source`]).
//!
//! A count of [`OPEN`] produces or consumes a list of values that runs to a *top* known only at run time. Between
//! the producer and its consumer there may be only `Load`, `Move`, `GetUpvalue`, `GetCell`, `GetGlobal`, `GetField`,
//! `Method` and `Close`. None of them may be a jump target, nor may the consumer, and they write only below the
//! producer's `a`.

/// The count of an open list of values.
pub const OPEN: u32 = 255;

/// The most registers that a function can use.
pub const MAX_REGISTERS: u32 = 255;

/// What an operand holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// Nothing; the operand is zero.
    Unused,
    /// A register.
    Register,
    /// A register or a constant, as an encoded [`Source`].
    Source,
    /// The index of a constant.
    Constant,
    /// The index of a string constant.
    Name,
    /// The index of an upvalue captured by value.
    Upvalue,
    /// The index of an upvalue captured by reference.
    Cell,
    /// The index of a function in the chunk. It is below the index of the function that names it.
    Function,
    /// The index of one of the function's record templates.
    Template,
    /// The index of an instruction.
    Target,
    /// A number of values, or [`OPEN`].
    Count,
    /// A plain number.
    Immediate,
}

/// An operand that is either a register or a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// A register.
    Register(u8),
    /// The index of a constant.
    Constant(u32),
}

impl Source {
    /// The operand that stands for this source.
    pub const fn encode(self) -> u32 {
        match self {
            Source::Register(register) => register as u32,
            Source::Constant(index) => index + 256,
        }
    }

    /// The source that an operand stands for.
    pub const fn decode(operand: u32) -> Source {
        if operand < 256 { Source::Register(operand as u8) } else { Source::Constant(operand - 256) }
    }
}

/// An operation with its three operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// The operation.
    pub op: Op,
    /// The first operand.
    pub a: u32,
    /// The second operand.
    pub b: u32,
    /// The third operand. A jump's target is always here.
    pub c: u32,
}

impl Instruction {
    /// Whether the next instruction can run after it.
    pub fn falls_through(self) -> bool {
        !matches!(self.op, Op::Jump | Op::Return | Op::IteratePrepare)
    }

    /// The instruction that this one may jump to.
    pub fn target(self) -> Option<u32> {
        (self.op.operands()[2] == Operand::Target).then_some(self.c)
    }

    /// The operands `a`, `b` and `c`, each with its kind.
    pub const fn operands(self) -> [(Operand, u32); 3] {
        let [a, b, c] = self.op.operands();
        [(a, self.a), (b, self.b), (c, self.c)]
    }
}

macro_rules! instruction_set {
    ($($(#[$doc:meta])* $name:ident($a:ident, $b:ident, $c:ident),)*) => {
        /// An operation.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Op {
            $($(#[$doc])* $name,)*
        }

        impl Op {
            /// Every operation, indexed by its opcode.
            pub const ALL: &[Op] = &[$(Op::$name,)*];

            /// The operation's name.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Op::$name => stringify!($name),)*
                }
            }

            /// What the operands `a`, `b` and `c` hold.
            pub const fn operands(self) -> [Operand; 3] {
                match self {
                    $(Op::$name => [Operand::$a, Operand::$b, Operand::$c],)*
                }
            }
        }
    };
}

instruction_set! {
    /// `R[a] = K[b]`
    Load(Register, Constant, Unused),
    /// `R[a] = R[b]`
    Move(Register, Register, Unused),
    /// `R[a] =` upvalue `b`
    GetUpvalue(Register, Upvalue, Unused),
    /// `R[a] =` the variable that upvalue `b` refers to
    GetCell(Register, Cell, Unused),
    /// The variable that upvalue `b` refers to `= R[a]`
    SetCell(Register, Cell, Unused),
    /// Detaches every variable captured by reference in `R[a]` and above from its register.
    Close(Register, Unused, Unused),
    /// `R[a] = environment[K[b]]`
    GetGlobal(Register, Name, Unused),
    /// `environment[K[b]] = R[a]`
    SetGlobal(Register, Name, Unused),
    /// `R[a] = R[b][K[c]]`
    GetField(Register, Register, Name),
    /// `R[b][K[c]] = V[a]`
    SetField(Source, Register, Name),
    /// `R[a] = R[b][V[c]]`
    GetIndex(Register, Register, Source),
    /// `R[b][V[c]] = V[a]`
    SetIndex(Source, Register, Source),

    /// `R[a] =` a table with exactly `b` array slots and room for about `c` other keys
    NewTable(Register, Immediate, Immediate),
    /// `R[a] =` a table with exactly `b` array slots and the fields of template `c`
    NewRecord(Register, Immediate, Template),
    /// Stores the `b` values from `R[a + 1]` up in the table `R[a]`, starting at key `c + 1`.
    SetList(Register, Count, Immediate),
    /// Makes the table `R[a]` read-only.
    Freeze(Register, Unused, Unused),
    /// `R[a] =` a new closure of function `b`. `R[a]` is set before the captures are read.
    Closure(Register, Function, Unused),
    /// Like `Closure`, but reuses the first closure made here while the environment and every capture are the same.
    /// The function captures nothing by reference.
    SharedClosure(Register, Function, Unused),

    /// `R[a] = V[b] + V[c]`
    Add(Register, Source, Source),
    /// `R[a] = V[b] - V[c]`
    Sub(Register, Source, Source),
    /// `R[a] = V[b] * V[c]`
    Mul(Register, Source, Source),
    /// `R[a] = V[b] / V[c]`
    Div(Register, Source, Source),
    /// `R[a] = V[b] // V[c]`
    FloorDiv(Register, Source, Source),
    /// `R[a] = V[b] % V[c]`
    Mod(Register, Source, Source),
    /// `R[a] = V[b] ^ V[c]`
    Pow(Register, Source, Source),
    /// `R[a] = -R[b]`
    Negate(Register, Register, Unused),
    /// `R[a] = not R[b]`
    Not(Register, Register, Unused),
    /// `R[a] = #R[b]`
    Length(Register, Register, Unused),
    /// `R[a] = R[b] and V[c]`
    And(Register, Register, Source),
    /// `R[a] = R[b] or V[c]`
    Or(Register, Register, Source),
    /// `R[a] = R[b] .. ... .. R[c]`, where `b < c`. It may overwrite `R[b]` to `R[c]`.
    Concat(Register, Register, Register),
    /// `R[a] = tostring(R[b]) .. ... .. tostring(R[c])`, where `b <= c`. It may overwrite `R[b]` to `R[c]`.
    Interpolate(Register, Register, Register),

    /// Jumps to `c`. Any jump may go backwards.
    Jump(Unused, Unused, Target),
    /// Jumps to `c` if `R[a]` is truthy.
    JumpIf(Register, Unused, Target),
    /// Jumps to `c` unless `R[a]` is truthy.
    JumpUnless(Register, Unused, Target),
    /// Jumps to `c` if `R[a] == V[b]`.
    JumpIfEq(Register, Source, Target),
    /// Jumps to `c` unless `R[a] == V[b]`.
    JumpUnlessEq(Register, Source, Target),
    /// Jumps to `c` if `V[a] < V[b]`.
    JumpIfLt(Source, Source, Target),
    /// Jumps to `c` unless `V[a] < V[b]`.
    JumpUnlessLt(Source, Source, Target),
    /// Jumps to `c` if `V[a] <= V[b]`.
    JumpIfLe(Source, Source, Target),
    /// Jumps to `c` unless `V[a] <= V[b]`.
    JumpUnlessLe(Source, Source, Target),

    /// Starts a numeric loop: converts the index `R[a + 2]`, the limit `R[a]` and the step `R[a + 1]` to numbers, and
    /// jumps forwards to `c` if the loop does not run. If `b` is 1, the step is 1 and this instruction stores it.
    ForPrepare(Register, Immediate, Target),
    /// Adds the step to the index and jumps back to `c` while it is within the limit. `b` is as in `ForPrepare`.
    ForLoop(Register, Immediate, Target),
    /// Starts a generic loop over the iterator `R[a]`, state `R[a + 1]` and control `R[a + 2]`, which from here on
    /// belong to the VM. Jumps forwards to `c`, which is an `IterateLoop` with the same `a`.
    IteratePrepare(Register, Unused, Target),
    /// Fetches the next `b` values (at least 1) into `R[a + 3]` and up, and jumps back to `c` unless the loop is over.
    /// The frame has room for at least three registers from `R[a + 3]`, or for two if they are the last that a function
    /// can have. Everything from there up is overwritten.
    IterateLoop(Register, Immediate, Target),

    /// `R[a + 1] = R[b]`, and `R[a] =` its method `K[c]`. The next instruction is a call of `R[a]`.
    Method(Register, Register, Name),
    /// Calls `R[a]` with the `b` values above it and leaves `c` results from `R[a]` up. Higher registers are overwritten.
    /// None of them has an open cell.
    Call(Register, Count, Count),
    /// A `Call` whose callee is probably a library function, which is a hint. The VM can skip the callee's load and
    /// the `Move`s and `Load`s of arguments when they come directly before, in that order. If `c` is 1 and a `Move`
    /// from `R[a]` follows, only that `Move`'s destination is sure to hold the result.
    CallBuiltin(Register, Count, Count),
    /// Returns the results of calling `R[a]` with the `b` values above it, reusing the frame. Cells are closed first.
    /// The next instruction is an open `Return` from `R[a]`, which runs if the VM had to keep the frame.
    TailCall(Register, Count, Unused),
    /// Returns the `b` values from `R[a]` up. A function that has open cells closes them first, with `Close`.
    Return(Register, Count, Unused),
    /// Copies `b` of the variable arguments to `R[a]` and up.
    Varargs(Register, Count, Unused),
    /// Counts one execution of this instruction's line.
    Coverage(Unused, Unused, Unused),
}
