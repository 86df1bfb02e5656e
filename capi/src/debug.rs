//! The debug interface: calls under way, variables, breakpoints and coverage.

use std::ffi::{CString, c_int, c_void};
use std::io::Write;

use luwu_vm::{FrameInfo, Function, Str};

use crate::errors::guard;
use crate::state::State;
use crate::types::{Text, count};

const ID_SIZE: usize = 256;

/// `lua_Debug`. Only the fields that were asked for are ever written.
#[repr(C)]
pub struct Record {
    name: Text,
    what: Text,
    source: Text,
    short_source: Text,
    line_defined: c_int,
    current_line: c_int,
    upvalues: u8,
    parameters: u8,
    is_variadic: u8,
    userdata: *mut c_void,
    buffer: [u8; ID_SIZE],
}

pub type Hook = extern "C-unwind" fn(State, *mut Record);

type CoverageCallback = extern "C-unwind" fn(*mut c_void, Text, c_int, c_int, *const c_int, usize);

fn line_number(line: Option<u32>) -> c_int {
    line.map_or(-1, |line| line as c_int)
}

impl State {
    pub fn call_at(self, level: c_int) -> Option<FrameInfo<'static>> {
        self.0.frame(level.try_into().ok()?)
    }

    fn show_optional(self, string: Option<&Str>) -> Text {
        self.show_with_length(string, None)
    }

    fn function_name(self, function: &Function) -> Text {
        let Some(name) = function.name() else { return Text::NULL };
        if function.builtin().is_none() || function.host().is_some() {
            // SAFETY: a script's names are whole strings of the VM, and a host's are C strings.
            return unsafe { Text::new(name.as_ptr()) };
        }
        let mut names = self.host().names.borrow_mut();
        names.entry(name.to_vec()).or_insert_with(|| CString::new(name).unwrap_or_default()).as_c_str().into()
    }
}

/// Calls `hook` with the current line.
pub fn call_hook(state: State, hook: Option<Hook>, userdata: *mut c_void) {
    let record = &mut Record {
        name: Text::NULL,
        what: Text::NULL,
        source: Text::NULL,
        short_source: Text::NULL,
        line_defined: 0,
        current_line: line_number(state.call_at(0).and_then(|call| call.line)),
        upvalues: 0,
        parameters: 0,
        is_variadic: 0,
        userdata,
        buffer: [0; ID_SIZE],
    };
    hook.inspect(|hook| hook(state, record));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_callhook(state: State, hook: Option<Hook>, userdata: *mut c_void) {
    state.run(|call| call.with_spare_frame(|_| guard(state, || call_hook(state, hook, userdata))));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_stackdepth(state: State) -> c_int {
    state.0.depth() as c_int
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn lua_getinfo(state: State, level: c_int, options: Text, record: *mut Record) -> c_int {
    let found = match level {
        0.. => state.call_at(level).map(|call| (call.function, call.line)),
        _ if level.unsigned_abs() as usize > state.values().len() => None,
        _ => state.value(level).as_function().map(|function| (function, function.line_defined())),
    };
    let Some((function, line)) = found else { return 0 };
    let (is_script, (parameters, is_variadic)) = (function.builtin().is_none(), function.arity());
    for option in options.bytes() {
        // SAFETY: the header asks for a record, and no field of it needs dropping. A script's source is a whole string
        // of the VM, and the copy of the short one leaves room for its NUL.
        unsafe {
            match option {
                b's' => {
                    let (buffer, short) = ((&raw mut (*record).buffer).cast::<u8>(), function.short_source());
                    let length = short.len().min(ID_SIZE - 1);
                    buffer.copy_from_nonoverlapping(short.as_ptr(), length);
                    buffer.add(length).write(0);
                    (*record).short_source = if is_script { Text::new(buffer) } else { c"[C]".into() };
                    (*record).source = if is_script { Text::new(function.source().as_ptr()) } else { c"=[C]".into() };
                    (*record).what = if is_script { c"Lua" } else { c"C" }.into();
                    (*record).line_defined = line_number(function.line_defined());
                }
                b'l' => (*record).current_line = line_number(line),
                b'u' => (*record).upvalues = function.upvalue_count() as u8,
                b'a' => ((*record).parameters, (*record).is_variadic) = (parameters as u8, is_variadic.into()),
                b'n' => (*record).name = state.function_name(function),
                _ => {}
            }
        }
    }
    if options.bytes().contains(&b'f') {
        state.push(function);
    }
    1
}

/// The index, from 0, of a number from 1. Any other number gives one that nothing has.
fn index_of(number: c_int) -> usize {
    count(number).wrapping_sub(1)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getargument(state: State, level: c_int, number: c_int) -> c_int {
    state
        .call_at(level)
        .and_then(|call| call.argument(index_of(number)))
        .map(|value| state.push(value))
        .is_some()
        .into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getlocal(state: State, level: c_int, number: c_int) -> Text {
    let local = state.call_at(level).and_then(|call| call.local(index_of(number)));
    state.show_optional(local.inspect(|&(_, value)| state.push(value)).map(|(name, _)| name))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_setlocal(state: State, level: c_int, number: c_int) -> Text {
    let value = state.pop();
    state.show_optional(state.call_at(level).and_then(|call| call.set_local(index_of(number), value)))
}

fn upvalue_name(state: State, function: &Function, number: c_int) -> Text {
    function.upvalue_name(index_of(number)).map_or(c"".into(), |name| state.show(name))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getupvalue(state: State, index: c_int, number: c_int) -> Text {
    let Some(function) = state.value(index).as_function() else { return Text::NULL };
    let Some(slot) = function.locate_upvalue(index_of(number)) else { return Text::NULL };
    // SAFETY: nothing has happened since the value was located.
    state.push(unsafe { slot.read() });
    upvalue_name(state, function, number)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_setupvalue(state: State, index: c_int, number: c_int) -> Text {
    match state.value(index).as_function() {
        Some(function) if function.assign_upvalue(state.vm(), index_of(number), state.value(-1)) => {
            state.values().discard(1);
            upvalue_name(state, function, number)
        }
        _ => Text::NULL,
    }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_singlestep(state: State, is_stepping: c_int) {
    state.0.set_stepping(is_stepping != 0);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_breakpoint(state: State, index: c_int, line: c_int, is_set: c_int) -> c_int {
    line_number(state.check(state.function(index).set_breakpoint(state.vm(), count(line) as u32, is_set != 0)))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_atbreakpoint(state: State) -> c_int {
    state.call_at(0).is_some_and(|call| call.is_at_breakpoint()).into()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getcoverage(state: State, index: c_int, context: *mut c_void, callback: CoverageCallback) {
    let function = state.function(index);
    // The lists are dropped before any error is thrown.
    let report = || {
        let functions = function.coverage(state.vm())?;
        let mut lines = vec![-1; functions.iter().map(|each| each.last_line as usize + 1).max().unwrap_or(0)];
        functions.iter().try_for_each(|each| {
            lines.fill(-1);
            for &(line, hits) in &each.hits {
                lines[line as usize] = lines[line as usize].max(hits.try_into().unwrap_or(c_int::MAX));
            }
            let (line, depth) = (each.line_defined as c_int, each.depth as c_int);
            guard(state, || callback(context, state.show_optional(each.name), line, depth, lines.as_ptr(), lines.len()))
        })
    };
    state.check(report());
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_debugtrace(state: State) -> Text {
    /// How many of the innermost calls are shown, and of the outermost.
    const ENDS: usize = 10;
    let (mut text, skipped) = (state.host().trace.borrow_mut(), ENDS..state.0.depth().saturating_sub(ENDS));
    text.clear();
    for (level, call) in state.0.calls(0).enumerate() {
        if !skipped.contains(&level) {
            text.extend(call.function.short_source());
            call.line.filter(|&line| line > 0).inspect(|line| _ = write!(text, ":{line}"));
            call.function.name().inspect(|name| text.extend([b" function ", *name].concat()));
            text.push(b'\n');
        } else if level == skipped.start {
            let _ = writeln!(text, "... (+{} frames)", skipped.len());
        }
    }
    text.push(0);
    // SAFETY: the NUL was just added.
    unsafe { Text::new(text.as_ptr()) }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_where(state: State, level: c_int) {
    let has_line = state.call_at(level).is_some_and(|call| call.line.is_some_and(|line| line > 0));
    state.create(|vm| if has_line { vm.with_position(count(level), b"") } else { vm.string("") });
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_traceback(state: State, traced: State, message: Text, level: c_int) {
    state.create(|vm| {
        let mut text = vm.builder();
        if !message.is_null() {
            text.push(vm, message.bytes())?;
            text.push_byte(vm, b'\n')?;
        }
        traced.0.write_traceback(vm, count(level), &mut text)?;
        text.finish(vm)
    });
}
