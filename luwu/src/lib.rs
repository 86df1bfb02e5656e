//! Embed the Luwu dialect of Luau in a Rust program.
//!
//! ```
//! use luwu::{Function, Luwu};
//!
//! let luwu = Luwu::new();
//! let distance = luwu.create_function(|_, (x, y): (f64, f64)| Ok(x.hypot(y)))?;
//! luwu.globals()?.set("distance", distance)?;
//!
//! let describe: Function = luwu.load("function(name, x, y) return `{name} is {distance(x, y)} away` end").eval()?;
//! assert_eq!(describe.call::<String>(("home", 3, 4))?, "home is 5 away");
//! # Ok::<(), luwu::Error>(())
//! ```
//!
//! A [`Luwu`] is one virtual machine, which a [`Builder`] configures. It is sandboxed unless told otherwise: its
//! libraries are read-only, and its scripts cannot reach the file system or compile code.
//!
//! # Handles
//!
//! A [`Table`], [`Function`], [`Thread`], [`LuwuString`] or [`Buffer`] is a handle that keeps its object alive, and is
//! cheap to clone. It does not keep the VM alive, so a callback may capture one. Once the VM is dropped its methods
//! fail with [`Error::Closed`], and giving it to another VM fails with [`Error::WrongVm`].
//!
//! # Conversions
//!
//! [`IntoLuwu`] and [`FromLuwu`] convert one value, and [`IntoLuwuMulti`] and [`FromLuwuMulti`] the arguments or the
//! results of a call. Plain values go straight to and from the VM's stack, with no allocation.
//!
//! # Panics in callbacks
//!
//! A panic in a callback fails the script, and goes on from the Rust call that ran the script, even if the script
//! caught the failure. The VM stays usable.

#![deny(unsafe_code)]

mod buffer;
mod builder;
mod callback;
mod chunk;
mod convert;
mod debug;
mod error;
mod failure;
mod function;
mod globals;
mod handle;
mod interrupt;
mod interrupter;
pub mod require;
#[allow(unsafe_code)]
mod stack;
mod state;
mod string;
mod table;
mod thread;
mod value;

pub use buffer::Buffer;
pub use builder::Builder;
pub use chunk::{Chunk, ChunkMode};
pub use convert::{FromLuwu, FromLuwuMulti, IntoLuwu, IntoLuwuMulti, MultiValue, Variadic};
pub use debug::{Coverage, Frame};
pub use error::{ConversionError, Error, LoadError, Result, RuntimeError, SyntaxError};
pub use function::Function;
pub use interrupt::VmState;
pub use interrupter::Interrupter;
pub use luwu_fflags::{self as fflags, Flag, Flags, Preset};
pub use luwu_vm::LightUserdata;
pub use state::Luwu;
pub use string::{BorrowedBytes, LuwuString};
pub use table::Table;
pub use thread::{Thread, ThreadStatus};
pub use value::{AnyUserdata, Integer, Value, Vector};
