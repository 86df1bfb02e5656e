//! What a compiler to machine code needs from the VM, which knows nothing else about it.
//!
//! With a [`Compiler`] installed, each function counts its calls and its loops' iterations at *spots*. A hot spot moves
//! execution for a while to a second expansion of the function, which has a *probe* before every instruction that
//! records what it meets. Then a copy of that profile is compiled, as a *unit* for the function or just for a loop. A
//! failed guard resumes in the probed code, so its cause is recorded in turn, and a unit that keeps failing is compiled
//! again.
//!
//! Machine code uses the VM's own stacks, and calls other machine code natively. For anything else it starts a nested
//! interpreter loop, which ends at the next probe of the frame that is waiting. A yield, or an error that is caught
//! further down, just returns through all of it: the frames are complete, and the interpreter can finish them.

mod control;
mod exit;
mod globals;
pub mod helpers;
mod host;
pub mod layout;
mod nested;
mod objects;
mod pace;
mod probe;
mod profile;
mod site;
mod snapshot;
mod spots;
mod unit;

use std::cell::{Cell, OnceCell};
use std::fmt;

use luwu_fflags::Flag;

pub use crate::value::tag;
pub use exit::{Caller, Cause, Exit, ExitFrame, ExitObject, Form, Recipe, Word};
pub(crate) use helpers::default_entry;
pub use objects::{HeapCell, Literal, Name, Shape, TableLayout, Target};
pub(super) use probe::{Probe, probe};
pub(super) use profile::Positions;
pub(crate) use profile::Profile;
pub use site::{Callee, Seen, Site};
pub use snapshot::{Function, Product, Request};
pub(super) use spots::{Counter, count, try_pass};
pub use unit::Ticket;

use crate::gc::Tracer;
use crate::heap::Gc;
use crate::prototype::Prototype;
use crate::value::Slot;
use crate::{Result, Str, Table, Type, Value, Vm};

/// The most stack slots that a unit may use. The collector leaves that many above any frame.
pub const MAX_SLOTS: usize = 257;
/// The most machine values that an exit can hand over.
pub const MAX_EXIT_VALUES: usize = 512;

// A unit returns how many results it has left where its function was, with its frame still in place, or one of these.
/// Control has left the unit's frame, or the native stack is too deep. The interpreter goes on from the saved state.
const CONTINUE: i64 = -1;
const RETURNED: i64 = -2;
const FAILED: i64 = -3;
/// The status of a unit that could not allocate.
pub const OUT_OF_MEMORY: i64 = -4;
/// The unit has made a tail call: its frame is now the callee's, with the arguments up to the top.
pub const TAIL_CALLED: i64 = -5;
/// The interpreter is to finish the unit's frame. The status is lower by the number of inlined frames above it.
const EXITED: i64 = -16;

/// A unit's machine code.
///
/// # Safety
/// It stays valid until it is dropped, and is an `extern "C"` function that takes the VM, the number of arguments, the
/// innermost frame and its first register, returns an `i64`, and does what the interpreter
/// would for its [`Request`]. Its exits describe its state truly, and refer only to what the request does.
pub unsafe trait MachineCode: Send + Sync {
    /// Its address.
    fn address(&self) -> usize;

    /// Its exits, by number.
    fn exits(&self) -> &[Exit];

    /// A description for people, which may be empty.
    fn listing(&self) -> &str;
}

/// An instruction, or the loop that starts there. It is shown as its chunk, its line and its function's name.
#[derive(Clone, Copy)]
pub struct Location<'a> {
    prototype: &'a Prototype,
    pc: usize,
    is_loop: bool,
}

impl Location<'_> {
    /// What the instruction does.
    pub fn op(self) -> luwu_bytecode::Op {
        self.prototype.bytecode().code[self.pc].op
    }
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, debug) = (self.prototype.unit.get(), &self.prototype.bytecode().debug);
        let (kind, line) = (if self.is_loop { "loop at " } else { "" }, debug.lines.get(self.pc).unwrap_or(&0));
        write!(formatter, "{kind}{}:{line}", unit.short_source.get())?;
        debug.name.map_or(Ok(()), |name| write!(formatter, " function {}", unit.string(name).get()))
    }
}

/// Something that happened to a unit, for a report.
#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// This machine code is in use.
    Installed(&'a dyn MachineCode),
    /// It is to be compiled again, because a guard at this instruction kept failing.
    Discarded(Location<'a>, Cause),
    /// A guard at this instruction has been made to fail.
    Tried(Location<'a>),
    /// It is left to the interpreter, for this reason.
    Abandoned(&'a str),
}

/// A compiler to machine code.
pub trait Compiler {
    /// Starts to compile a unit. The answer goes to `ticket`, now or later.
    fn compile(&self, request: Request, ticket: Ticket);

    /// Whether there is room for more machine code.
    fn has_room(&self) -> bool;

    /// Hears what becomes of the unit that starts at `place`.
    fn observe(&self, place: Location<'_>, event: Event<'_>);
}

/// The VM's part of the state.
#[repr(C)]
pub(crate) struct Tier {
    /// The result of a helper that was called with every register preserved.
    status: Cell<u64>,
    /// Values on their way to or from a helper.
    results: [Slot; 2],
    /// The thread and the depth of the frame whose machine code is waiting for the innermost nested loop.
    boundary: Cell<Option<(Gc<crate::Thread>, usize)>>,
    /// Whether that frame has been unwound or suspended, so that the loop must end.
    is_boundary_lost: Cell<bool>,
    /// The instruction at whose probe the loop ended.
    stopped_at: Cell<u32>,
    /// How many times the interpreter has entered machine code that has not returned.
    entries: Cell<usize>,
    /// The lowest address of the native stack that machine code may use.
    floor: Cell<usize>,
    is_enabled: Cell<bool>,
    /// Whether it is only the host that has turned it off, and may turn it on again.
    is_paused: Cell<bool>,
    pace: pace::Pace,
    shared: OnceCell<Box<Shared>>,
}

struct Shared {
    compiler: Box<dyn Compiler>,
    exit_values: [[Cell<u64>; 2]; MAX_EXIT_VALUES],
    /// The address of the name of each tag's type.
    type_names: [u64; tag::CELL as usize],
    empty_table: Gc<Table>,
    empty_string: Gc<Str>,
}

impl Tier {
    pub fn new() -> Tier {
        let (status, boundary, is_boundary_lost, stopped_at, entries, floor, is_enabled, is_paused, pace, shared) =
            Default::default();
        let results = [Slot::new(Value::NIL), Slot::new(Value::NIL)];
        Tier {
            status,
            results,
            boundary,
            is_boundary_lost,
            stopped_at,
            entries,
            floor,
            is_enabled,
            is_paused,
            pace,
            shared,
        }
    }

    pub fn is_enabled(&self) -> bool {
        self.is_enabled.get()
    }

    /// Whether functions count their calls and iterations.
    pub fn is_counting(&self) -> bool {
        self.is_enabled() || self.is_paused.get()
    }

    fn shared(&self) -> &Shared {
        self.shared.get().expect("there are spots only if there is a compiler")
    }

    /// Whether to start on a function with this many instructions that have no probes yet.
    fn allows_work(&self, instructions: usize) -> bool {
        self.shared().compiler.has_room() && self.pace.allows_work(instructions)
    }

    pub fn trace(&self, tracer: &mut impl Tracer) {
        tracer.optional(self.shared.get().map(|shared| shared.empty_table));
        tracer.optional(self.shared.get().map(|shared| shared.empty_string));
    }
}

impl Vm {
    /// Has the functions that are first called from now on compiled when they get hot. Only the first call counts.
    pub fn set_compiler(&self, compiler: Box<dyn Compiler>) -> Result<()> {
        let name = |tag| objects::address(self.name_of(type_of(tag as u32)));
        let (exit_values, type_names) = (std::array::from_fn(|_| Default::default()), std::array::from_fn(name));
        let (empty_table, empty_string) = (self.table()?.into(), self.string("")?.into());
        let shared = Box::new(Shared { compiler, exit_values, type_names, empty_table, empty_string });
        self.tier.pace.is_eager.set(self.flags().is_on(Flag::DebugJitEager));
        self.tier.is_enabled.update(|is_enabled| is_enabled | self.tier.shared.set(shared).is_ok());
        Ok(())
    }

    /// Whether hot functions are compiled.
    pub fn has_compiler(&self) -> bool {
        self.tier.is_enabled()
    }

    /// Goes back to interpreting, for good. Machine code that is running leaves at its next call or loop.
    pub(crate) fn stop_compiling(&self) {
        self.tier.is_paused.set(false);
        if self.tier.is_enabled.take() {
            self.request_safepoint();
        }
    }
}

/// The type of the values that have this tag.
pub fn type_of(tag: u32) -> Type {
    Value::tagged(tag, 0).type_of()
}

/// The metamethod of an arithmetic instruction or a comparison.
pub fn metamethod_of(op: luwu_bytecode::Op) -> Option<crate::Metamethod> {
    use crate::Metamethod;
    use luwu_bytecode::Op;
    Some(match op {
        Op::Add => Metamethod::Add,
        Op::Sub => Metamethod::Sub,
        Op::Mul => Metamethod::Mul,
        Op::Div => Metamethod::Div,
        Op::FloorDiv => Metamethod::FloorDiv,
        Op::Mod => Metamethod::Mod,
        Op::Pow => Metamethod::Pow,
        Op::Negate => Metamethod::Negate,
        Op::JumpIfEq | Op::JumpUnlessEq => Metamethod::Eq,
        Op::JumpIfLt | Op::JumpUnlessLt => Metamethod::Lt,
        Op::JumpIfLe | Op::JumpUnlessLe => Metamethod::Le,
        _ => return None,
    })
}
