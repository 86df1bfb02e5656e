//! The Luwu virtual machine: values, the heap, tables, coroutines and the interpreter.
//!
//! This is the interface on which the standard library and the embedding layers are built. Its rule is that
//! *allocation never collects*. Reading and allocating take a shared [`Vm`], and the values they give borrow it.
//! Whatever can run a script or the collector takes an exclusive [`Call`], so a value that is not on the stack or in
//! an object cannot outlive a safepoint.
//!
//! Native functions are defined with [`leaf!`], [`fast!`] and [`Builtin::framed`]. A host hears from the VM through
//! [`Hooks`], and works on any thread through [`Thread::enter`] and [`Thread::values`].

mod buffer;
mod debug;
mod debugger;
mod error;
mod function;
mod gc;
mod heap;
mod hooks;
mod interpreter;
mod interrupt;
mod meta;
mod native;
pub mod number;
mod operations;
mod prototype;
mod references;
mod spellings;
mod state;
mod string;
mod table;
mod thread;
mod userdata;
mod value;

pub use buffer::{Buffer, ExternalMemory};
pub use debug::FrameInfo;
pub use debugger::Coverage;
pub use error::{Error, Fault, Result, Status};
pub use function::Function;
pub use gc::ObjectInfo;
pub use heap::{Allocator, GlobalAllocator, Scratch};
pub use hooks::{Hooks, Pause, Stop, Switches, ThreadEvent};
pub use interpreter::{Comparator, tier};
pub use interrupt::Interrupter;
pub use meta::Metamethod;
pub use native::{
    Argument, Arguments, Builtin, Call, Either, Flow, Framed, Handler, HostFinalizer, HostFunction, HostPart, Leaf,
    MAX_RESULTS, Many, Maybe, Parameter, Results, Role, Signature, Staged, This, Typed,
};
pub use prototype::LoadError;
pub use references::References;
pub use state::{Owner, Vm};
pub use string::{Builder, MAX_LENGTH, Str, until_nul};
pub use table::{Cursor, MAX_ARRAY, Table};
pub use thread::{Thread, ThreadStatus, Values};
pub use userdata::{DirectGetter, NAMED_POINTER_TAGS, Userdata};
pub use value::{LightUserdata, Type, Value, View};

/// Says that the path that calls it is rare.
#[cold]
#[inline(always)]
fn cold() {}

/// Stops a branch from becoming a conditional move, which would make every later instruction wait for the test.
#[inline(always)]
fn keep_branch() {
    #[cfg(sibling_calls)]
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}
