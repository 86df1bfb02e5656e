//! The base library: the functions and values that are globals themselves.

use luwu_fflags::Flag;
use luwu_vm::{
    Arguments, Builtin, Call, Either, Error, Flow, Function, Many, Maybe, Metamethod, Result, Results, Role, Str,
    Table, This, Type, Userdata, Value, View, Vm, argument_error, error, fast, leaf, number, until_nul,
};

use crate::arguments::{Omittable, leave_handler};
use crate::library::{Constant, Library, functions};
use crate::{digits, print, table};

pub(crate) static LIBRARY: Library = Library {
    name: "",
    functions: functions![
        fast!("assert", assert, (_, _)) => "<T, A...>(value: T, message: string?, A...) -> (T, string?, A...)",
        Builtin::framed("error", raise) => "(value: any, level: number?) -> never",
        leaf!("gcinfo", kilobytes_used) => "() -> number",
        Builtin::framed("getfenv", get_environment) => "(target: any?) -> { [string]: any }",
        fast!("getmetatable", get_metatable, (_, _)) => "(value: any) -> any",
        IPAIRS => "<V>(list: { V }) -> (({ V }, number) -> (number?, V), { V }, number)",
        leaf!("newproxy", new_proxy) => "(withMetatable: boolean?) -> any",
        NEXT => "<K, V>(map: { [K]: V }, key: K?) -> (K?, V)",
        PAIRS => "<K, V>(map: { [K]: V }) -> (({ [K]: V }, K?) -> (K?, V), { [K]: V }, nil)",
        Builtin::framed("pcall", pcall) => "<A..., R...>(body: (A...) -> R..., A...) -> (boolean, R...)",
        Builtin::framed("print", |call| call.restarting(print::print)) => "(...any) -> ()",
        fast!("rawequal", raw_equal) => "(a: any, b: any) -> boolean",
        fast!("rawget", raw_get) => "<K, V>(map: { [K]: V }, key: K) -> V?",
        fast!("rawlen", raw_length) => "<K, V>(value: { [K]: V } | string) -> number",
        fast!("rawset", raw_set) => "<K, V>(map: { [K]: V }, key: K, value: V) -> { [K]: V }",
        leaf!("select", select).with_role(Role::Select)
            => "(position: number, ...any) -> ...any" or "(count: \"#\", ...any) -> number",
        Builtin::framed("setfenv", set_environment) => "(target: any, environment: { [string]: any }) -> any",
        fast!("setmetatable", set_metatable, (_, _, _)) => "<T>(object: T, metatable: {}?) -> T",
        fast!("tonumber", to_number, (_)) => "(value: any, base: number?) -> number?",
        fast!("tostring", to_plain_string, (_, _)).or_framed(to_string) => "(value: any) -> string",
        fast!("type", type_of) => "(value: any) -> string",
        fast!("typeof", type_name, (_, _)) => "(value: any) -> string",
        leaf!("unpack", table::unpack) => "<V>(list: { V }, first: number?, last: number?) -> ...V",
        Builtin::framed("xpcall", xpcall)
            => "<A..., R...>(body: (A...) -> R..., handler: (any) -> ...any, A...) -> (boolean, R...)",
    ],
    constants: &[("_VERSION", Constant::String(b"Luau"))],
    finished: &[("_G", &["any"], None), ("none", &["any"], Some(Flag::LuwuNonePrimitive))],
    finish,
    ..Library::EMPTY
};

static NEXT: Builtin = leaf!("next", next).with_role(Role::Next);
static PAIRS: Builtin = leaf!("pairs", pairs);
static IPAIRS: Builtin = leaf!("ipairs", ipairs);
/// What `pairs` returns. As in Luau, it has no name and is not equal to `next`.
static PAIRS_STEP: Builtin = leaf!("", next).with_role(Role::Next);
static IPAIRS_STEP: Builtin = leaf!("", next_index).with_role(Role::NextIndex);

fn finish(vm: &Vm, globals: &Table) -> Result<()> {
    for (builtin, step) in [(&PAIRS, &PAIRS_STEP), (&IPAIRS, &IPAIRS_STEP)] {
        globals.set_field(vm, builtin.name(), vm.function_with(builtin, &[vm.function(step)?.into()])?)?;
    }
    if vm.flags().is_on(Flag::LuwuNonePrimitive) {
        globals.set_field(vm, "none", Value::NONE)?;
    }
    globals.set_field(vm, "_G", globals)
}

#[inline(always)]
fn assert<'a>(vm: &Vm, arguments: Arguments<'a>) -> Result<Arguments<'a>> {
    if arguments.get::<Value>(0)?.is_truthy() {
        return Ok(arguments);
    }
    leave_handler(arguments)?;
    Err(assertion_failure(vm, arguments.get(1)?))
}

#[cold]
fn assertion_failure(vm: &Vm, message: Option<&[u8]>) -> Error {
    message.map_or(error!("assertion failed!"), |message| vm.error(until_nul(message)))
}

fn raise(call: Call<'_>) -> Result<Flow> {
    let level = call.argument::<Option<i32>>(1)?.unwrap_or(1);
    let mut value = call.get(0);
    if level > 0
        && let Some(message) = call.coerce_string(value)?
    {
        value = call.with_position(level as usize, message.bytes())?.into();
    }
    Err(call.throw(value))
}

fn pcall(call: Call<'_>) -> Result<Flow> {
    call.argument::<Value>(0).map(|_| Flow::CATCH)
}

fn xpcall(call: Call<'_>) -> Result<Flow> {
    let handler: &Function = call.argument(1)?;
    call.set(1, call.get(0));
    call.set(0, handler);
    Ok(Flow::HANDLE)
}

/// The function that the first argument is, or whose call is at the level that it gives.
fn function_or_level<'a>(call: &'a Call<'_>, default_level: Option<i32>) -> Result<&'a Function> {
    if let Some(function) = call.get(0).as_function() {
        return Ok(function);
    }
    let level = match default_level {
        Some(level) if call.get(0).is_nil() => level,
        _ => call.argument(0)?,
    };
    let level = usize::try_from(level).map_err(|_| argument_error!(1, "level must be non-negative"))?;
    Ok(call.thread().frame(level).ok_or(argument_error!(1, "invalid level"))?.function)
}

fn get_environment(call: Call<'_>) -> Result<Flow> {
    call.result(function_or_level(&call, Some(1))?.environment().unwrap_or(call.globals()))
}

fn set_environment(call: Call<'_>) -> Result<Flow> {
    let environment: &Table = call.argument(1)?;
    let function = function_or_level(&call, None)?;
    if call.get(0).to_number() == Some(0.0) {
        call.thread().set_globals(&call, environment);
        Ok(Flow::results(0))
    } else if function.set_environment(&call, environment) {
        call.result(function)
    } else {
        Err(error!("'setfenv' cannot change environment of given object"))
    }
}

#[inline(always)]
fn get_metatable<'a>(vm: &'a Vm, value: Value<'a>) -> Value<'a> {
    match vm.metatable(value) {
        Some(metatable) => metatable.metamethod(vm, Metamethod::Metatable).unwrap_or(metatable.into()),
        None => Value::NIL,
    }
}

#[inline(always)]
fn set_metatable<'a>(vm: &Vm, table: &'a Table, Omittable(metatable): Omittable<Value<'a>>) -> Result<&'a Table> {
    let Some(metatable) = metatable.filter(|value| value.is_nil() || value.as_table().is_some()) else {
        return Err(vm.type_error(2, "nil or table"));
    };
    if table::is_protected(vm, table) {
        return Err(error!("cannot change a protected metatable"));
    }
    table.set_metatable(vm, metatable.as_table())?;
    Ok(table)
}

#[inline(always)]
fn raw_equal(a: Value<'_>, b: Value<'_>) -> bool {
    a.raw_equals(b)
}

#[inline(always)]
fn raw_get<'a>(vm: &'a Vm, table: &Table, key: Value<'_>) -> Value<'a> {
    table.get(vm, key)
}

#[inline(always)]
fn raw_set<'a>(vm: &Vm, table: &'a Table, key: Value<'_>, value: Value<'_>) -> Result<&'a Table> {
    table.set(vm, key, value).map(|()| table)
}

#[inline(always)]
fn raw_length(vm: &Vm, value: Option<Value<'_>>) -> Result<usize> {
    match value.map(Value::view) {
        Some(View::Table(table)) => Ok(table.len(vm)),
        Some(View::String(string)) => Ok(string.len()),
        _ => Err(argument_error!(1, "table or string expected")),
    }
}

fn next<'a>(vm: &'a Vm, table: &Table, key: Option<Value<'_>>) -> Result<impl Results<'a> + use<'a>> {
    let (count, key, value) = match table.next(vm, key.into())? {
        Some((key, value)) => (2, key, value),
        None => (1, Value::NIL, Value::NIL),
    };
    Ok(Many(count, move |index| if index == 0 { key } else { value }))
}

fn pairs<'a>(This(this): This<'a>, table: &'a Table) -> (Value<'a>, &'a Table, Value<'a>) {
    (this.upvalue(0), table, Value::NIL)
}

fn ipairs<'a>(This(this): This<'a>, table: &'a Table) -> (Value<'a>, &'a Table, i32) {
    (this.upvalue(0), table, 0)
}

fn next_index<'a>(vm: &'a Vm, arguments: Arguments<'a>) -> Result<Maybe<(i32, Value<'a>)>> {
    let key = arguments.get::<i32>(1)?.wrapping_add(1);
    let value = arguments.get::<&Table>(0)?.get_at(vm, key as isize);
    Ok(Maybe((!value.is_nil()).then_some((key, value))))
}

#[inline(always)]
fn select(arguments: Arguments<'_>) -> Result<Either<usize, Arguments<'_>>> {
    let values = arguments.skip(1);
    if arguments.value(0).as_string().is_some_and(|text| text.bytes().starts_with(b"#")) {
        return Ok(Either::Left(values.len()));
    }
    let skipped = match arguments.get::<i32>(0)? {
        0 => None,
        position @ 1.. => Some(position as usize - 1),
        from_end => values.len().checked_sub(from_end.unsigned_abs() as usize),
    };
    Ok(Either::Right(values.skip(skipped.ok_or(argument_error!(1, "index out of range"))?)))
}

#[inline(always)]
fn to_number(arguments: Arguments<'_>) -> Result<Option<f64>> {
    match arguments.get::<Option<i32>>(1)? {
        None | Some(10) => {
            let value: Value = arguments.get(0)?;
            Ok(value.as_string().map_or(value.as_number(), |text| number::parse(text.bytes())))
        }
        Some(base) => {
            Ok(digits::parse_unsigned(arguments.get(0)?, digits::check_base(base)?).map(|whole| whole as f64))
        }
    }
}

#[inline(always)]
fn to_plain_string<'a>(vm: &'a Vm, value: Value<'a>) -> Result<&'a Str> {
    let is_plain =
        |of| vm.type_metatable(of).is_none_or(|metatable| metatable.metamethod(vm, Metamethod::ToString).is_none());
    match (value.as_number(), value.as_string()) {
        (Some(x), _) if is_plain(Type::Number) => vm.number_string(x),
        (_, Some(text)) if is_plain(Type::String) => Ok(text),
        _ => display_without_script(vm, value),
    }
}

#[inline(never)]
fn display_without_script<'a>(vm: &'a Vm, value: Value<'a>) -> Result<&'a Str> {
    if vm.metamethod(value, Metamethod::ToString).is_some() { Err(Error::NEEDS_FRAME) } else { vm.display(value) }
}

fn to_string(mut call: Call<'_>) -> Result<Flow> {
    call.resize(1)?;
    call.stringify()?;
    Ok(Flow::results(1))
}

#[inline(always)]
fn type_of<'a>(vm: &'a Vm, value: Value<'_>) -> &'a Str {
    vm.name_of(value.type_of())
}

#[inline(always)]
fn type_name<'a>(vm: &'a Vm, value: Value<'a>) -> &'a Str {
    vm.type_name(value)
}

fn kilobytes_used(vm: &Vm) -> usize {
    vm.memory_used() / 1024
}

fn new_proxy<'a>(vm: &'a Vm, wants_metatable: Option<Value<'_>>) -> Result<&'a Userdata> {
    let wants_metatable = wants_metatable.map_or(Some(false), Value::as_boolean);
    let metatable = wants_metatable.ok_or_else(|| vm.type_error(1, "nil or boolean"))?.then(|| vm.table());
    let proxy = vm.proxy()?;
    proxy.set_metatable(vm, metatable.transpose()?);
    Ok(proxy)
}
