//! The Luwu standard library.
//!
//! Each library is a module with one table of definitions, and each function in it is one typed Rust function. Results
//! and error messages are Luau's. [`open`] adds the libraries to a VM, and [`sandbox`] makes them read-only.
//!
//! `loadstring`, `collectgarbage` and `require` are not here: a host decides whether scripts get those.

#![forbid(unsafe_code)]

mod arguments;
mod base;
mod bit32;
mod buffer;
mod coroutine;
mod debug;
mod digits;
mod integer;
mod library;
mod math;
mod os;
mod print;
mod sandbox;
mod string;
mod table;
mod utf8;
mod vector;

use luwu_vm::{Result, Vm};

pub use library::{Definition, Library, Member};
pub use os::set_clock;
pub use print::{Output, set_output};
pub use sandbox::{sandbox, sandboxed_environment};

/// Every library, for listing them or opening only some.
pub static LIBRARIES: &[&Library] = &[
    &base::LIBRARY,
    &coroutine::LIBRARY,
    &table::LIBRARY,
    &os::LIBRARY,
    &string::LIBRARY,
    &math::LIBRARY,
    &debug::LIBRARY,
    &utf8::LIBRARY,
    &bit32::LIBRARY,
    &buffer::LIBRARY,
    &vector::LIBRARY,
    &integer::LIBRARY,
];

/// The library with this [name](Library::name).
pub fn library(name: &str) -> Option<&'static Library> {
    LIBRARIES.iter().copied().find(|library| library.name() == name)
}

/// Adds every library that the VM's flags allow to the running thread's globals.
pub fn open(vm: &Vm) -> Result<()> {
    LIBRARIES.iter().try_for_each(|library| library.open(vm))
}
