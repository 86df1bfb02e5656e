//! The C interface of Luwu. The headers in `include` are its reference.
//!
//! Every function here is a thin layer over an operation of `luwu-vm`. They are called only from C, so what the headers
//! ask of a caller is carried by the types of their parameters: a [`State`](state::State) is a live thread, an index
//! is one that the header allows, and a [`Text`](types::Text) is null or ends in a NUL.
//!
//! Inside the VM an error is a return value. It becomes a C++ exception, or a `longjmp`, only in
//! [`State::fail`](state::State::fail), and turns back at the call of the host function that it crosses (see `errors`).
//! Nothing that needs dropping may be alive at a call that can fail in that way.

mod access;
mod buffers;
mod calls;
mod checks;
mod codegen;
mod compile;
mod debug;
mod direct;
mod dump;
mod errors;
mod flags;
mod functions;
mod host;
mod libraries;
mod memory;
mod references;
mod require;
mod stack;
mod state;
mod strbuf;
mod strings;
mod tables;
mod threads;
mod types;
mod userdata;
