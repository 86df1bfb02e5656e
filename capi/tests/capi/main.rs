//! The library as C and C++ programs use it.

mod headers;
mod packaging;
mod programs;
mod toolchain;
