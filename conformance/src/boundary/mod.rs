//! The benchmark of the boundary between Rust and scripts: the same host code, over `luwu` and over `mlua`.
//!
//! The cases are one file, compiled once for each. What the two crates spell differently is in these two modules.

use crate::Launcher;

/// Each case's name, and how to start it.
pub type Cases = Vec<(&'static str, Launcher)>;

struct Entity {
    x: f64,
}

/// A type with no fields, which lets either crate find its methods through a plain table.
struct Counter {
    total: f64,
}

/// The cases over `luwu`.
pub mod subject {
    use luwu::{Error, Function, Luwu as State, Result, Userdata, UserdataFields, UserdataMethods};

    fn new_state(compiles: bool) -> Result<State> {
        let builder = State::builder().flags(luwu::Flags::command_line()).jit(compiles.then(Default::default));
        builder.optimization_level(BENCHMARK_OPTIMIZATION_LEVEL).build()
    }

    macro_rules! userdata {
        ($type:ty, |$fields:pat_param| $add_fields:block, |$methods:ident| $add_methods:block) => {
            impl Userdata for $type {
                fn add_fields($fields: &mut UserdataFields<Self>) $add_fields
                fn add_methods($methods: &mut UserdataMethods<Self>) $add_methods
            }
        };
    }

    include!("cases.rs");
}

/// The cases over `mlua` and reference Luau.
pub mod reference {
    use mlua::{Error, Function, Lua as State, Result, UserData, UserDataFields, UserDataMethods};

    fn new_state(compiles: bool) -> Result<State> {
        let state = crate::reference::new_state();
        state.enable_jit(compiles);
        state.set_compiler(mlua::chunk::Compiler::new().set_optimization_level(BENCHMARK_OPTIMIZATION_LEVEL));
        state.sandbox(true).map(|()| state)
    }

    macro_rules! userdata {
        ($type:ty, |$fields:pat_param| $add_fields:block, |$methods:ident| $add_methods:block) => {
            impl UserData for $type {
                fn add_fields<F: UserDataFields<Self>>($fields: &mut F) $add_fields
                fn add_methods<M: UserDataMethods<Self>>($methods: &mut M) $add_methods
            }
        };
    }

    include!("cases.rs");
}
