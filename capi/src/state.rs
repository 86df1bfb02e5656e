//! `lua_State*`, and the few steps that every function of the interface is made of.

use std::ffi::c_int;
use std::num::NonZeroU32;
use std::ptr::{self, NonNull};

use luwu_vm::{Call, Error, MAX_RESULTS, Result, Str, Table, Thread, Value, Values, Vm, operation_error};

use crate::host::Host;
use crate::types::{ENVIRONMENT_INDEX, GLOBALS_INDEX, REGISTRY_INDEX, Text, type_code};

/// A `lua_State*`. C passes one only while the thread is alive, and only from a place where the headers allow a call.
///
/// What is borrowed from it is called `'static`, and like any value is not kept across a safepoint unless it is also on
/// the stack. The safepoints are inside [`run`](State::run) and [`create`](State::create).
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct State(pub &'static Thread);

impl From<&Thread> for State {
    #[inline(always)]
    fn from(thread: &Thread) -> State {
        // SAFETY: a thread does not move, and the host keeps it alive for as long as it uses the pointer.
        State(unsafe { &*ptr::from_ref(thread) })
    }
}

impl State {
    #[inline(always)]
    pub fn vm(self) -> &'static Vm {
        self.0.vm()
    }

    #[inline(always)]
    pub fn host(self) -> &'static Host {
        Host::of(self.vm())
    }

    #[inline(always)]
    pub fn values(self) -> Values<'static> {
        // SAFETY: the VM gives a host control only above a native or a spare frame, and leaves a thread that stops in
        // one. No caller keeps the result across `run`.
        unsafe { self.0.values() }
    }

    /// Where the value at a stack index or an upvalue index is.
    #[inline]
    pub fn locate(self, index: c_int) -> Option<NonNull<Value<'static>>> {
        match index {
            FIRST_NEGATIVE..=-1 | 1.. => self.values().locate(self.position(index)),
            _ => self.0.function()?.locate_upvalue(upvalue_number(index)?),
        }
    }

    /// The value at an index, if it is on the stack. This makes no call, so a function that leaves every other case to
    /// the last thing that it calls needs no prologue.
    #[inline(always)]
    pub fn on_stack(self, index: c_int) -> Option<Value<'static>> {
        if index > 0 {
            return self.values().numbered(NonZeroU32::new(index as u32)?);
        }
        // The negative indices are the highest unsigned numbers, so this is one comparison.
        if (index as u32) < FIRST_NEGATIVE as u32 {
            return None;
        }
        // SAFETY: the header allows a negative index only if the stack is that deep.
        Some(unsafe { self.values().below_top(-(index as isize) as usize) })
    }

    /// The value at any index, if there is one.
    #[inline(always)]
    pub fn get(self, index: c_int) -> Option<Value<'static>> {
        self.on_stack(index).or_else(|| self.get_pseudo(index).into_option())
    }

    /// What `body` makes of the value at any index, or of `nil`. A simple `body` leaves the caller with no prologue.
    #[inline(always)]
    pub fn read<T>(self, index: c_int, body: impl FnOnce(Value<'static>) -> T) -> T {
        #[cold]
        #[inline(never)]
        fn pseudo<T>(state: State, index: c_int, body: impl FnOnce(Value<'static>) -> T) -> T {
            body(state.value(index))
        }
        match self.on_stack(index) {
            Some(value) => body(value),
            None => pseudo(self, index, body),
        }
    }

    /// Like `get`, with `nil` for no value.
    #[inline(always)]
    pub fn value(self, index: c_int) -> Value<'static> {
        self.get(index).unwrap_or(Value::NIL)
    }

    #[inline(never)]
    fn get_pseudo(self, index: c_int) -> Found {
        let table = match index {
            REGISTRY_INDEX => self.vm().registry(),
            ENVIRONMENT_INDEX => self.environment(),
            GLOBALS_INDEX => self.0.globals(),
            _ => return Found(self.locate(index)),
        };
        let slot = &self.host().pseudo_value;
        slot.set(table.into());
        Found(NonNull::new(slot.as_ptr()))
    }

    /// The running function's environment, or if it has none, the globals.
    pub fn environment(self) -> &'static Table {
        let function = self.0.function();
        let own =
            function.and_then(|function| function.host().map(|part| part.environment()).or(function.environment()));
        own.unwrap_or(self.0.globals())
    }

    /// The position on the stack, from 0, of an index that is not a pseudo-index.
    #[inline(always)]
    pub fn position(self, index: c_int) -> usize {
        if index > 0 { index as usize - 1 } else { self.values().len().wrapping_add_signed(index as isize) }
    }

    /// Replaces the value at any index.
    #[inline]
    pub fn set(self, index: c_int, value: Value<'_>) {
        if index > REGISTRY_INDEX {
            return self.values().set(self.position(index), value);
        }
        match (index, value.as_table(), self.0.function()) {
            (GLOBALS_INDEX, Some(table), _) => self.0.set_globals(self.vm(), table),
            (ENVIRONMENT_INDEX, Some(table), Some(function)) => _ = function.set_host_environment(self.vm(), table),
            (_, _, Some(function)) => {
                _ = upvalue_number(index).map(|number| function.assign_upvalue(self.vm(), number, value))
            }
            _ => {}
        }
    }

    /// The table at an index where the header asks for one.
    #[inline(always)]
    pub fn table(self, index: c_int) -> &'static Table {
        self.value(index).as_table().unwrap_or_else(|| self.fail(operation_error!("table expected")))
    }

    #[inline(always)]
    pub fn push<'a>(self, value: impl Into<Value<'a>>) {
        let value = value.into();
        if !self.values().try_push(value) {
            self.grow_and_push(value);
        }
    }

    #[cold]
    #[inline(never)]
    fn grow_and_push(self, value: Value<'_>) {
        self.reserve(1);
        self.values().try_push(value);
    }

    /// Pushes a value, and returns the number of its type.
    #[inline(always)]
    pub fn push_typed(self, value: Value<'_>) -> c_int {
        self.push(value);
        type_code(value)
    }

    /// Makes room for `count` more values.
    #[inline]
    pub fn reserve(self, count: usize) {
        // An error needs room for its message, so the limit is not on the last few.
        if self.values().len() + count > MAX_RESULTS + 16 {
            self.fail(operation_error!("stack overflow"));
        }
        self.check(self.values().reserve(count));
    }

    #[inline(always)]
    pub fn pop(self) -> Value<'static> {
        let value = self.value(-1);
        self.pop_if(|_| true);
        value
    }

    /// Pops the top value, where the header asks for one, if `take` says that it has taken it.
    #[inline(always)]
    pub fn pop_if(self, take: impl FnOnce(Value<'static>) -> bool) -> bool {
        // SAFETY: as for a negative index.
        unsafe { self.values().pop_if(take) }
    }

    #[inline(always)]
    pub fn check<T>(self, result: Result<T>) -> T {
        result.unwrap_or_else(|error| self.fail(error))
    }

    /// Runs `body` on this thread.
    #[inline(always)]
    pub fn try_run<T>(self, body: impl FnOnce(&mut Call<'static>) -> Result<T>) -> Result<T> {
        // SAFETY: the headers forbid these calls from a finalizer, a leaf calls the host only through `aside`, and
        // callers keep what they need on the stack.
        unsafe { self.0.enter(body) }
    }

    /// Runs `body` on this thread, and throws its error.
    #[inline(always)]
    pub fn run<T>(self, body: impl FnOnce(&mut Call<'static>) -> Result<T>) -> T {
        self.check(self.try_run(body))
    }

    /// Pushes the object that `make` allocates, and lets the collector run.
    #[inline(always)]
    pub fn create<T: Copy + Into<Value<'static>>>(self, mut make: impl FnMut(&'static Vm) -> Result<T>) -> T {
        self.run(|call| {
            let object = call.with_retry(|| make(self.vm()))?;
            call.push(object.into())?;
            call.collect_if_asked().map(|()| object)
        })
    }

    /// Pushes the object that `make` allocates, if no safepoint is due, nothing fails, and it would be no different with
    /// this thread running. A caller goes on to `create` or `create_last` otherwise.
    #[inline(always)]
    pub fn try_create<T: Copy + Into<Value<'static>>>(self, make: impl FnOnce(&'static Vm) -> Result<T>) -> Option<T> {
        let is_simple = !self.vm().wants_safepoint() && self.0.is_in_current_category() && self.values().has_room();
        let object = if is_simple { make(self.vm()).ok()? } else { return None };
        self.values().try_push(object.into());
        Some(object)
    }

    /// Like `create`, for an object that the host must get to initialise once it exists, since it has a destructor.
    #[inline(always)]
    pub fn create_last<T: Copy + Into<Value<'static>>>(self, mut make: impl FnMut(&'static Vm) -> Result<T>) -> T {
        self.run(|call| {
            call.collect_if_asked()?;
            let object = call.with_retry(|| self.values().reserve(1).and_then(|()| make(self.vm())))?;
            call.push(object.into()).map(|()| object)
        })
    }

    /// Runs an operation on values that are all on the stack, again after a collection if memory is refused.
    #[inline(always)]
    pub fn retry<T>(self, mut operation: impl FnMut() -> Result<T>) -> T {
        operation().unwrap_or_else(|error| self.retry_after(error, &mut operation))
    }

    #[cold]
    fn retry_after<T>(self, error: Error, operation: &mut dyn FnMut() -> Result<T>) -> T {
        let mut first = Some(error);
        self.run(|call| call.with_retry(|| first.take().map_or_else(&mut *operation, Err)))
    }

    /// The string for a key that C spells out. Nothing keeps it alive.
    #[inline(always)]
    pub fn name(self, name: Text) -> &'static Str {
        self.check(name.intern(self.vm()))
    }

    /// The bytes of `string`, for C.
    #[inline(always)]
    pub fn show(self, string: &Str) -> Text {
        // SAFETY: `terminated` sees to the NUL.
        unsafe { Text::new(self.check(string.terminated(self.vm()))) }
    }
}

const FIRST_NEGATIVE: c_int = REGISTRY_INDEX + 1;

/// The number, from 0, of the upvalue at a pseudo-index.
fn upvalue_number(index: c_int) -> Option<usize> {
    usize::try_from(GLOBALS_INDEX - 1 - index).ok()
}

/// Where a value was just found. It fits in a register, which an optional value does not.
struct Found(Option<NonNull<Value<'static>>>);

impl Found {
    #[inline(always)]
    fn into_option(self) -> Option<Value<'static>> {
        // SAFETY: nothing has happened since the value was located.
        self.0.map(|slot| unsafe { slot.read() })
    }
}
