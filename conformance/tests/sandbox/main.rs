//! What a hostile or a careless script cannot do: outgrow its memory, its time or the native stack.

mod allocation_failure;
mod counting;
mod growth;
mod interrupts;
mod memory_limit;
mod small_stack;
mod stored_bytecode;

use std::io;

use luwu::{Builder, Flag, Flags, Luwu};

/// Whether a VM only interprets, or compiles at once. Either way all of its work is on the calling thread.
#[derive(Clone, Copy, Debug)]
enum Tier {
    Interpreter,
    Jit,
}

const TIERS: [Tier; 2] = [Tier::Interpreter, Tier::Jit];

/// A sandbox with every extension and `loadstring`, whose output goes nowhere.
fn builder(tier: Tier) -> Builder {
    let builder = Luwu::builder().flags(Flags::command_line()).loadstring(true).collectgarbage(true).output(io::sink());
    match tier {
        Tier::Interpreter => builder.jit(None),
        Tier::Jit => builder.flag(Flag::DebugJitEager, true),
    }
}
