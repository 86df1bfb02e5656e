//! Embed the Luwu dialect of Luau in a Rust program.

use luwu_compiler::Options;
pub use luwu_fflags::Flags;
use luwu_vm::{Builtin, Call, Flow, Function, GlobalAllocator, Owner, Resumed, Table, Value, Vm};

static LOADSTRING: Builtin = Builtin::framed("loadstring", |call| {
    let source: &[u8] = call.argument(0)?;
    let name = call.argument::<Option<&[u8]>>(1)?.unwrap_or(source);
    match load(&call, source, name, &Options { flags: call.flags(), ..Options::default() }, call.globals()) {
        Ok(function) => call.result(function),
        Err(message) => {
            call.push(Value::NIL)?;
            call.push(call.string(message)?).map(|()| Flow::results(2))
        }
    }
});

static COLLECTGARBAGE: Builtin = Builtin::framed("collectgarbage", |mut call: Call<'_>| {
    if call.argument::<Option<&[u8]>>(0)? == Some(b"count") {
        return call.result(call.memory_used() / 1024);
    }
    call.collect_garbage();
    Ok(Flow::results(0))
});

fn load<'a>(
    vm: &'a Vm,
    source: &[u8],
    name: &[u8],
    options: &Options,
    globals: &Table,
) -> Result<&'a Function, String> {
    let short = || String::from_utf8_lossy(&Vm::short_source(name)).into_owned();
    let chunk = luwu_compiler::compile(source, options).map_err(|error| format!("{}:{error}", short()))?;
    vm.load(chunk, name, globals).map_err(|error| format!("{}: {error}", short()))
}

/// Runs `source` in a coroutine of a new VM or, with `dump`, lists its bytecode.
pub fn run(source: &[u8], name: &str, flags: Flags, optimization_level: u8, dump: bool) -> Result<(), String> {
    let options = Options { flags, optimization_level, ..Options::default() };
    if dump {
        let chunk = luwu_compiler::compile(source, &options).map_err(|error| error.to_string())?;
        print!("{}", luwu_bytecode::disassemble(&chunk));
        return Ok(());
    }
    // SAFETY: no value leaves this function.
    let mut owner = unsafe { Owner::new(flags, Box::new(GlobalAllocator)) }.map_err(|_| "not enough memory")?;
    let body = |call: &mut Call<'_>| {
        luwu_stdlib::open(call)?;
        for builtin in [&LOADSTRING, &COLLECTGARBAGE] {
            call.globals().set_field(call, builtin.name(), call.function(builtin)?)?;
        }
        luwu_stdlib::sandbox(call)?;
        let globals = luwu_stdlib::sandboxed_environment(call)?;
        let function = load(call, source, name.as_bytes(), &options, globals).map_err(|text| call.error(text))?;
        let thread = call.coroutine(function)?;
        thread.set_globals(call, globals);
        call.push(thread)?;
        if let Resumed::Returned(_) = call.resume(0)? {
            return Ok(());
        }
        let mut text = call.builder();
        text.push(call, call.display(call.get(1))?.bytes())?;
        text.push(call, b"\nstacktrace:\n")?;
        call.argument::<&luwu_vm::Thread>(0)?.write_traceback(call, 0, &mut text)?;
        Err(call.error(text.bytes()))
    };
    owner.enter().protect(body, |_, _, error| error.as_string().map(ToString::to_string).unwrap_or_default())
}
