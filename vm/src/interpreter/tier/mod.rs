//! What a compiler to machine code needs from the VM, which knows nothing else about it.
//!
//! With a [`Compiler`] installed, each function counts its calls and its loops' iterations at *spots*. A hot spot moves
//! execution to a second expansion of the function, which has a *probe* before every instruction that records what it
//! meets. Then the function, or just the loop, is compiled as a *unit*. A failed guard resumes in the probed code, so
//! its cause is recorded in turn, and a unit that keeps failing is compiled again.
//!
//! Machine code uses the VM's own stacks, and calls other machine code natively. For anything else it starts a nested
//! interpreter loop, which ends at the next probe of the frame that is waiting. A yield, or an error that is caught
//! further down, just returns through all of it: the frames are complete, and the interpreter can finish them.

mod exit;
pub mod helpers;
pub mod layout;
mod nested;
mod probe;
mod request;
mod site;
mod spots;

use std::cell::{Cell, OnceCell};

pub use crate::value::tag;
pub use exit::{Cause, Exit, ExitFrame, ExitTable, Recipe, Word};
pub(crate) use helpers::default_entry;
pub(super) use probe::{Probe, probe};
pub use request::{Cell as HeapCell, Function, Name, Request, Shape, TableLayout, Ticket};
pub use site::{Callee, Seen, Site};
pub(crate) use spots::Profile;
pub(super) use spots::{Counter, Positions, count, threshold};

use crate::gc::Tracer;
use crate::heap::Gc;
use crate::thread::Wanted;
use crate::value::Slot;
use crate::{Result, Table, Type, Value, Vm};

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
/// The interpreter is to finish the unit's frame. The status is lower by the number of inlined frames above it.
const EXITED: i64 = -16;

/// A unit's machine code.
///
/// # Safety
/// It stays valid until it is dropped, and is an `extern "C" fn(&Vm, usize) -> i64` that does what the interpreter
/// would for its [`Request`].
pub unsafe trait MachineCode: Send + Sync {
    /// Its address.
    fn address(&self) -> usize;
}

/// Something that happened to a unit, for a report.
#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// Its machine code is in use.
    Installed,
    /// It is to be compiled again, because the guard at this instruction of this function kept failing.
    Discarded(Function<'a>, usize, Cause),
    /// It is left to the interpreter, for this reason.
    Abandoned(&'a str),
}

/// A compiler to machine code.
pub trait Compiler {
    /// Starts to compile a unit, by calling [`Request::submit`], or says why not.
    fn compile<'a>(&self, request: &'a Request<'a>) -> Result<(), &'static str>;

    /// Hears what becomes of the unit that starts at the instruction `start` of `function`.
    fn observe(&self, function: Function<'_>, start: usize, is_loop: bool, event: Event<'_>);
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
    shared: OnceCell<Box<Shared>>,
}

struct Shared {
    compiler: Box<dyn Compiler>,
    exit_values: [Cell<u64>; MAX_EXIT_VALUES],
    /// The address of the name of each tag's type.
    type_names: [u64; tag::CELL as usize],
    empty_table: Gc<Table>,
}

impl Tier {
    pub fn new() -> Tier {
        let (status, boundary, is_boundary_lost, stopped_at, entries, floor, is_enabled, shared) = Default::default();
        let results = [Slot::new(Value::NIL), Slot::new(Value::NIL)];
        Tier { status, results, boundary, is_boundary_lost, stopped_at, entries, floor, is_enabled, shared }
    }

    pub fn is_enabled(&self) -> bool {
        self.is_enabled.get()
    }

    pub fn trace(&self, tracer: &mut impl Tracer) {
        tracer.optional(self.shared.get().map(|shared| shared.empty_table));
    }
}

impl Vm {
    /// Has the functions that are first called from now on compiled when they get hot. Only the first call counts.
    pub fn set_compiler(&self, compiler: Box<dyn Compiler>) -> Result<()> {
        let name = |tag| words(self.name_of(Value::tagged(tag as u32, 0).type_of()).into()).1;
        let (exit_values, type_names) = (std::array::from_fn(|_| Cell::new(0)), std::array::from_fn(name));
        let shared = Box::new(Shared { compiler, exit_values, type_names, empty_table: self.table()?.into() });
        self.tier.is_enabled.update(|is_enabled| is_enabled | self.tier.shared.set(shared).is_ok());
        Ok(())
    }

    /// Whether hot functions are compiled.
    pub fn has_compiler(&self) -> bool {
        self.tier.is_enabled()
    }

    /// Goes back to interpreting, for good. Machine code that is running leaves at its next call or loop.
    pub(crate) fn stop_compiling(&self) {
        if self.tier.is_enabled.take() {
            self.request_safepoint();
        }
    }

    fn has_renamed_types(&self) -> bool {
        let is_renamed = |of: &Table| of.metamethod(self, crate::Metamethod::Type).is_some();
        self.metatables
            .iter()
            .enumerate()
            .any(|(of, table)| of != Type::Userdata as usize && table.get().is_some_and(|table| is_renamed(&table)))
    }
}

/// A value's head and payload.
pub fn words(value: Value<'_>) -> (u64, u64) {
    (value.head, value.payload)
}

/// The word of a frame that says that its caller wants this many results, or all of them.
pub fn wanted(results: Option<usize>) -> u64 {
    Wanted::results(results).bits().into()
}
