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
//! libraries are read-only, its scripts cannot reach the file system or compile code, and those that have
//! [globals of their own](Luwu::create_environment) cannot reach each other's. A [memory limit](Builder::memory_limit)
//! and a [deadline](Luwu::set_deadline) bound what they use.
//!
//! Scripts hold Rust values as [`Userdata`], and the host's bytes as a [`Buffer`], which can be
//! [lent](Luwu::lend_buffer) or [shared between threads](Luwu::create_frozen_buffer). The feature `serde` adds
//! `Luwu::to_value` and `Luwu::from_value`.
//!
//! # Handles
//!
//! A [`Table`], [`Function`], [`Thread`], [`LuwuString`], [`Buffer`] or [`AnyUserdata`] is a handle that keeps its object
//! alive, and is cheap to clone. It does not keep the VM alive, so a callback may capture one. Once the VM is dropped its
//! methods fail with [`Error::Closed`], and giving it to another VM fails with [`Error::WrongVm`].
//!
//! # Conversions
//!
//! [`IntoLuwu`] and [`FromLuwu`] convert one value, and [`IntoLuwuMulti`] and [`FromLuwuMulti`] the arguments or the
//! results of a call. Plain values go straight to and from the VM's stack, with no allocation.
//!
//! # Panics in callbacks
//!
//! A panic in a callback fails the script, and goes on from the Rust call that ran the script, even if the script
//! caught the failure. The VM stays usable. So it does after a panic in the drop of a collected closure or userdata,
//! which goes on from the Rust call that is using the VM.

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
#[cfg(doctest)]
mod misuse;
pub mod require;
#[cfg(feature = "serde")]
mod serde;
#[allow(unsafe_code)]
mod stack;
mod state;
mod string;
mod table;
mod thread;
mod userdata;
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
#[cfg(feature = "jit")]
pub use luwu_jit::Options as JitOptions;
pub use luwu_vm::LightUserdata;
pub use state::Luwu;
pub use string::{BorrowedBytes, LuwuString};
pub use table::Table;
pub use thread::{Thread, ThreadStatus};
pub use userdata::{AnyUserdata, MetaMethod, Userdata, UserdataFields, UserdataMethods, UserdataRef, UserdataRefMut};
pub use value::{Integer, Value, Vector};
