//! `require` over a tree of modules that the host describes. The rules for paths are those of [`luwu::require`].

use std::cell::Cell;
use std::ffi::{CStr, CString, c_int, c_void};
use std::time::Duration;

use luwu::require::{Config, NavigateError, Navigator, navigate};
use luwu_vm::{Error, Result, Value, error};

use crate::checks::{luaL_argerrorL, luaL_checklstring};
use crate::errors::guard;
use crate::functions::{lua_pushcclosurek, lua_yield};
use crate::stack::{lua_gettop, lua_settop};
use crate::state::State;
use crate::strings::luwu_push_scratch;
use crate::tables::{lua_getfield, lua_setfield, lua_settable, luaL_findtable};
use crate::types::{CFunction, GLOBALS_INDEX, OK, REGISTRY_INDEX, Text, light_userdata};
use crate::userdata::lua_touserdata;

/// The tables in the registry: results by cache key, and results that the host has registered, by path.
const CACHE: &CStr = c"_MODULES";
const REGISTERED: &CStr = c"_REGISTEREDMODULES";

/// What is on the stack when a module is loaded: its path, cache key, chunk name and load name.
const FIXED_VALUES: c_int = 4;

type Context = *mut c_void;
type Ask<T> = Option<extern "C-unwind" fn(State, Context) -> T>;
type AskAbout<T> = Option<extern "C-unwind" fn(State, Context, Text) -> T>;
type Write = Option<extern "C-unwind" fn(State, Context, *mut u8, usize, &mut usize) -> c_int>;

/// `luarequire_Configuration`
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Configuration {
    is_require_allowed: AskAbout<bool>,
    reset: AskAbout<c_int>,
    jump_to_alias: AskAbout<c_int>,
    to_alias_override: AskAbout<c_int>,
    to_alias_fallback: AskAbout<c_int>,
    to_parent: Ask<c_int>,
    to_child: AskAbout<c_int>,
    is_module_present: Ask<bool>,
    get_chunkname: Write,
    get_loadname: Write,
    get_cache_key: Write,
    get_config_status: Ask<c_int>,
    get_alias: Option<extern "C-unwind" fn(State, Context, Text, *mut u8, usize, &mut usize) -> c_int>,
    get_config: Write,
    get_luau_config_timeout: Ask<c_int>,
    load: Option<extern "C-unwind" fn(State, Context, Text, Text, Text) -> c_int>,
}

type Initialiser = extern "C-unwind" fn(&mut Configuration);

impl Configuration {
    fn first_missing(&self) -> Option<&'static str> {
        macro_rules! required {
            ($($field:ident)*) => { [$((stringify!($field), self.$field.is_some())),*] };
        }
        let required = required!(is_require_allowed reset jump_to_alias to_parent to_child is_module_present get_chunkname get_loadname get_cache_key get_config_status load);
        let either =
            ("either get_alias or get_config (not both)", self.get_alias.is_some() || self.get_config.is_some());
        required.into_iter().chain([either]).find(|&(_, is_set)| !is_set).map(|(name, _)| name)
    }
}

/// The host's tree. Once a callback has thrown, no other is called, and the walk ends as if nothing were found.
struct Tree {
    state: State,
    configuration: Configuration,
    context: Context,
    has_failed: Cell<bool>,
}

impl Tree {
    /// The tree of the `require` that is running.
    fn current(state: State) -> Tree {
        // SAFETY: that upvalue is the configuration that `push_require` wrote.
        let configuration = unsafe { lua_touserdata(state, GLOBALS_INDEX - 1).cast::<Configuration>().read() };
        Tree {
            state,
            configuration,
            context: lua_touserdata(state, GLOBALS_INDEX - 2).cast(),
            has_failed: Cell::new(false),
        }
    }

    fn call<T>(&self, callback: impl FnMut() -> T) -> Option<T> {
        let result = if self.has_failed.get() { None } else { guard(self.state, callback).ok() };
        self.has_failed.set(result.is_none());
        result
    }

    fn ask<T>(&self, callback: Ask<T>) -> Option<T> {
        callback.and_then(|callback| self.call(|| callback(self.state, self.context)))
    }

    fn ask_about<T>(&self, callback: AskAbout<T>, text: &str) -> Option<T> {
        let (callback, text) = (callback?, CString::new(text).ok()?);
        self.call(|| callback(self.state, self.context, text.as_c_str().into()))
    }

    /// The text that `write` gives, with a larger buffer if it asks for one.
    fn read_with(&self, write: impl Fn(*mut u8, usize, &mut usize) -> c_int) -> Option<Vec<u8>> {
        const SUCCESS: c_int = 0;
        const TOO_SMALL: c_int = 1;
        let (mut buffer, mut size) = (vec![0; 1024], 0);
        let mut outcome = self.call(|| write(buffer.as_mut_ptr(), buffer.len(), &mut size))?;
        if outcome == TOO_SMALL {
            buffer.resize(size, 0);
            outcome = self.call(|| write(buffer.as_mut_ptr(), buffer.len(), &mut size))?;
        }
        // Some hosts count a NUL after the text.
        buffer.truncate(luwu_vm::until_nul(&buffer[..size.min(buffer.len())]).len());
        (outcome == SUCCESS).then_some(buffer)
    }

    fn read(&self, callback: Write) -> Option<Vec<u8>> {
        let callback = callback?;
        self.read_with(|buffer, size, written| callback(self.state, self.context, buffer, size, written))
    }

    /// The callback's error if one has thrown, and otherwise `message`.
    fn refuse(&self, message: &str) -> Error {
        if self.has_failed.get() { Error::THROWN } else { self.state.vm().operation_error(message) }
    }

    /// Moves to the module at `path`.
    fn find(&mut self, requirer: &str, path: &str) -> Result<()> {
        if self.ask_about(self.configuration.is_require_allowed, requirer) != Some(true) {
            return Err(self.refuse("require is not supported in this context"));
        }
        navigate(self, requirer, path).map_err(|message| self.refuse(&message))?;
        self.ask(self.configuration.is_module_present)
            .filter(|&is_present| is_present)
            .map(drop)
            .ok_or_else(|| self.refuse("no module present at resolved path"))
    }

    /// Pushes one of the module's names, and returns it.
    fn push_name(&self, callback: Write, what: &str) -> Text {
        let name = self.state.check(match self.read(callback) {
            Some(name) => self.state.vm().string(name),
            None => Err(self.refuse(&format!("could not get {what} for module"))),
        });
        self.state.push(name);
        self.state.show(name)
    }
}

fn moved(result: Option<c_int>) -> Result<(), NavigateError> {
    match result {
        Some(0) => Ok(()),
        Some(1) => Err(NavigateError::Ambiguous),
        _ => Err(NavigateError::NotFound),
    }
}

impl Navigator for Tree {
    fn reset(&mut self, requirer: &str) -> Result<(), NavigateError> {
        moved(self.ask_about(self.configuration.reset, requirer))
    }

    fn to_parent(&mut self) -> Result<(), NavigateError> {
        moved(self.ask(self.configuration.to_parent))
    }

    fn to_child(&mut self, name: &str) -> Result<(), NavigateError> {
        moved(self.ask_about(self.configuration.to_child, name))
    }

    fn jump_to_alias(&mut self, path: &str) -> Result<(), NavigateError> {
        moved(self.ask_about(self.configuration.jump_to_alias, path))
    }

    fn to_alias_fallback(&mut self, alias: &str) -> Result<(), NavigateError> {
        moved(self.ask_about(self.configuration.to_alias_fallback, alias))
    }

    fn to_alias_override(&mut self, alias: &str) -> Result<(), NavigateError> {
        moved(self.ask_about(self.configuration.to_alias_override, alias))
    }

    fn config(&self, alias: &str) -> Config {
        const AMBIGUOUS: c_int = 1;
        const JSON: c_int = 2;
        const LUAU: c_int = 3;
        match (self.ask(self.configuration.get_config_status), self.configuration.get_alias) {
            (Some(AMBIGUOUS), _) => Config::Ambiguous,
            (Some(JSON | LUAU), Some(get_alias)) => {
                let alias = CString::new(alias).unwrap_or_default();
                let path = self.read_with(|buffer, size, written| {
                    get_alias(self.state, self.context, alias.as_c_str().into(), buffer, size, written)
                });
                path.map_or(Config::Absent, |path| Config::Alias(String::from_utf8_lossy(&path).into_owned()))
            }
            (Some(JSON), None) => self.read(self.configuration.get_config).map_or(Config::Unreadable, Config::Json),
            (Some(LUAU), None) => self.read(self.configuration.get_config).map_or(Config::Unreadable, Config::Luau),
            _ => Config::Absent,
        }
    }

    fn config_timeout(&self) -> Option<Duration> {
        let milliseconds = self.ask(self.configuration.get_luau_config_timeout).unwrap_or(2000);
        milliseconds.try_into().ok().map(Duration::from_millis)
    }
}

fn push_table(state: State, name: &CStr) {
    luaL_findtable(state, REGISTRY_INDEX, name.into(), 1);
}

/// Pushes `key`'s value in one of the tables, and returns true, unless that is `nil`.
fn push_known(state: State, table: &CStr, key: Text) -> bool {
    push_table(state, table);
    lua_getfield(state, -1, key);
    let value = state.pop();
    state.values().discard(1);
    (!value.is_nil()).then(|| state.push(value)).is_some()
}

/// Requires the path at index 1, for the chunk whose name is at index 2.
fn require_from(state: State) -> c_int {
    let (path, requirer) = (luaL_checklstring(state, 1, None), luaL_checklstring(state, 2, None));
    let lowered = state.create(|vm| vm.string(path.bytes().to_ascii_lowercase()));
    if push_known(state, REGISTERED, state.show(lowered)) {
        return 1;
    }
    let mut tree = Tree::current(state);
    let found = tree.find(&requirer.to_string_lossy(), &path.to_string_lossy());
    state.check(found);
    lua_settop(state, 1);
    if push_known(state, CACHE, tree.push_name(tree.configuration.get_cache_key, "cache key")) {
        return 1;
    }
    let chunk_name = tree.push_name(tree.configuration.get_chunkname, "chunkname");
    let load_name = tree.push_name(tree.configuration.get_loadname, "loadname");
    match tree.configuration.load.map(|load| load(state, tree.context, path, chunk_name, load_name)) {
        Some(-1) if lua_gettop(state) == FIXED_VALUES => lua_yield(state, 0),
        Some(-1) => state.fail(error!("stack cannot be modified when require yields")),
        _ => finish(state, OK),
    }
}

/// Caches and returns what the module left on the stack.
extern "C-unwind" fn finish(state: State, _: c_int) -> c_int {
    let results = lua_gettop(state) - FIXED_VALUES;
    if results > 1 {
        state.fail(error!("module must return a single value"));
    }
    if results == 1 {
        store(state, CACHE, state.value(2), state.value(-1));
    }
    results.max(0)
}

/// `key` and `value` are on the stack, or are not objects.
fn store(state: State, table: &CStr, key: Value<'_>, value: Value<'_>) {
    push_table(state, table);
    state.push(key);
    state.push(value);
    lua_settable(state, -3);
    state.values().discard(1);
}

extern "C-unwind" fn require(state: State) -> c_int {
    let Some(requirer) = state.0.calls(1).find(|call| call.line.is_some()) else {
        state.fail(error!("require is not supported in this context"))
    };
    lua_settop(state, 1);
    state.push_bytes(requirer.function.source());
    require_from(state)
}

extern "C-unwind" fn proxy_require(state: State) -> c_int {
    require_from(state)
}

fn push_require(
    state: State,
    initialise: Initialiser,
    context: Context,
    body: CFunction,
    name: &'static CStr,
) -> c_int {
    let mut configuration = Configuration::default();
    initialise(&mut configuration);
    if configuration.get_alias.is_some() && configuration.get_config.is_some() {
        state.complain(|_| error!("require configuration cannot define both get_alias and get_config"));
    }
    if let Some(name) = configuration.first_missing() {
        state
            .complain(|call| call.error(format!("require configuration is missing required function pointer: {name}")));
    }
    // SAFETY: the scratch bytes are as many as that, and aligned for pointers.
    unsafe { luwu_push_scratch(state, size_of::<Configuration>()).cast::<Configuration>().write(configuration) };
    state.push(light_userdata(context, 0));
    lua_pushcclosurek(state, body, name.into(), 2, Some(finish));
    1
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luarequire_pushrequire(state: State, initialise: Initialiser, context: Context) -> c_int {
    push_require(state, initialise, context, require, c"require")
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luarequire_pushproxyrequire(state: State, initialise: Initialiser, context: Context) -> c_int {
    push_require(state, initialise, context, proxy_require, c"proxyrequire")
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaopen_require(state: State, initialise: Initialiser, context: Context) {
    luarequire_pushrequire(state, initialise, context);
    lua_setfield(state, GLOBALS_INDEX, c"require".into());
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luarequire_registermodule(state: State) -> c_int {
    if lua_gettop(state) != 2 {
        state.complain(|_| error!("expected 2 arguments: aliased require path and desired result"));
    }
    let path = luaL_checklstring(state, 1, None).bytes();
    if !path.starts_with(b"@") {
        luaL_argerrorL(state, 1, c"path must begin with '@'".into());
    }
    store(state, REGISTERED, state.create(|vm| vm.string(path.to_ascii_lowercase())).into(), state.value(2));
    lua_settop(state, 0);
    0
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luarequire_clearcacheentry(state: State) -> c_int {
    luaL_checklstring(state, 1, None);
    store(state, CACHE, state.value(1), Value::NIL);
    0
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luarequire_clearcache(state: State) -> c_int {
    state.create(|vm| vm.table());
    lua_setfield(state, REGISTRY_INDEX, CACHE.into());
    0
}
