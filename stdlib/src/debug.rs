//! The `debug` library, which only looks at calls and cannot change them.

use luwu_vm::{Builtin, Call, Flow, Result, Thread, Value, until_nul};

use crate::library::{Library, functions};

pub(crate) static LIBRARY: Library = Library {
    name: "debug",
    functions: functions![
        Builtin::framed("debug.info", info)
            => "(level: number, options: string) -> ...any"
            or "(co: thread, level: number, options: string) -> ...any"
            or "<A..., R...>(subject: (A...) -> R..., options: string) -> ...any",
        Builtin::framed("debug.traceback", traceback)
            => "(message: string?, level: number?) -> string"
            or "(co: thread, message: string?, level: number?) -> string",
    ],
    ..Library::EMPTY
};

/// The thread to look at, which is an optional first argument, and the index of the argument after it.
fn subject<'a>(call: &'a Call<'_>) -> (&'a Thread, usize) {
    call.get(0).as_thread().map_or((call.thread(), 0), |thread| (thread, 1))
}

fn check_level(call: &Call<'_>, index: usize, level: i32) -> Result<usize> {
    usize::try_from(level).map_err(|_| call.argument_error(index + 1, "level can't be negative"))
}

fn info(call: Call<'_>) -> Result<Flow> {
    let (thread, first) = subject(&call);
    let found = match call.get(0).as_function() {
        Some(function) => Some((function, function.line_defined())),
        None if call.get(first).to_number().is_some() => {
            let level = check_level(&call, first, call.argument(first)?)?;
            thread.frame(level).map(|frame| (frame.function, frame.line))
        }
        None => return Err(call.argument_error(first + 1, "function or level expected")),
    };
    let options = until_nul(call.argument(first + 1)?);
    let Some((function, line)) = found else { return Ok(Flow::results(0)) };
    let arguments = call.len();
    for (position, option) in options.iter().enumerate() {
        if options.iter().take(position).any(|earlier| earlier == option) {
            return Err(call.argument_error(first + 2, "duplicate option"));
        }
        let result: Value = match option {
            b's' => call.string(function.short_source())?.into(),
            b'l' => line.map_or(-1.0, f64::from).into(),
            b'n' => call.string(function.name().unwrap_or_default())?.into(),
            b'f' => function.into(),
            b'a' => {
                let (parameters, is_variadic) = function.arity();
                call.push(parameters)?;
                is_variadic.into()
            }
            _ => return Err(call.argument_error(first + 2, "invalid option")),
        };
        call.push(result)?;
    }
    Ok(Flow::results(call.len() - arguments))
}

fn traceback(call: Call<'_>) -> Result<Flow> {
    let (thread, first) = subject(&call);
    let message: Option<&[u8]> = call.argument(first)?;
    // On the running thread, level 0 is this call.
    let level = call.argument::<Option<i32>>(first + 1)?.unwrap_or(std::ptr::eq(thread, call.thread()).into());
    let level = check_level(&call, first + 1, level)?;
    let mut text = call.builder();
    if let Some(message) = message {
        text.push(&call, until_nul(message))?;
        text.push_byte(&call, b'\n')?;
    }
    thread.write_traceback(&call, level, &mut text)?;
    call.result(text.finish(&call)?)
}
