//! Feature flags of the Luwu language.
//!
//! A process-wide [`registry`] holds the defaults. Each VM and each compilation takes its own [`Flags`] snapshot, so
//! two VMs in one process can differ and no flag changes under running code.
//!
//! ```
//! use luwu_fflags::{Flag, Flags};
//!
//! let mut flags = Flags::embedded().with(Flag::LuwuNonePrimitive, true);
//! flags.apply("LuaTailCalls=true,LuauIntegerLibrary=false")?;
//! assert!(flags.is_on(Flag::LuaTailCalls));
//! assert!(!flags.is_on(Flag::LuauIntegerLibrary));
//! # Ok::<(), luwu_fflags::ListError>(())
//! ```

#![forbid(unsafe_code)]

mod error;
mod flag;
mod flags;
pub mod registry;

pub use error::{ListError, UnknownFlag};
pub use flag::{Flag, Preset};
pub use flags::Flags;
