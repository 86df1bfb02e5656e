//! Creating and closing a state, its allocator, and control of its collector.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ptr::{self, NonNull};
use std::sync::LazyLock;
use std::time::Instant;

use luwu_fflags::Flags;
use luwu_vm::{Allocator, Owner};

use crate::host::Host;
use crate::state::State;
use crate::types::{Out, Text, count, put};

type Reallocate = unsafe extern "C" fn(*mut c_void, *mut u8, usize, usize) -> *mut u8;

#[derive(Clone, Copy)]
pub struct HostAllocator {
    function: Reallocate,
    userdata: *mut c_void,
}

/// The host's allocator, as the VM uses it.
struct Supply {
    allocator: HostAllocator,
    /// Whether the latest call failed.
    has_refused: Cell<bool>,
}

// SAFETY: the header asks the same of a `lua_Alloc`.
unsafe impl Allocator for Supply {
    unsafe fn reallocate(&self, block: *mut u8, old: usize, new: usize) -> *mut u8 {
        // SAFETY: the caller's promise is the one that a `lua_Alloc` is given.
        let block = unsafe { (self.allocator.function)(self.allocator.userdata, block, old, new) };
        self.has_refused.set(block.is_null() && new > 0);
        block
    }

    /// A handler cannot see an error's status, so bindings such as mlua take it for a lack of memory if the allocator's
    /// latest call failed. That call can be long ago here, where most objects come from pages already in hand.
    fn forget_refusal(&self) {
        if self.has_refused.get() {
            // SAFETY: a null block is always allowed.
            unsafe { self.reallocate(ptr::null_mut(), 0, 0) };
        }
    }
}

unsafe extern "C" fn reallocate_in_c_heap(_: *mut c_void, block: *mut u8, _: usize, new: usize) -> *mut u8 {
    // SAFETY: the block is null, or came from this function.
    unsafe {
        if new == 0 {
            libc::free(block.cast());
            return ptr::null_mut();
        }
        libc::realloc(block.cast(), new).cast()
    }
}

unsafe extern "C" {
    fn luwu_write_output(bytes: *const u8, size: usize);
}

fn create_state(function: Option<Reallocate>, userdata: *mut c_void, flags: Flags) -> Option<State> {
    let allocator = HostAllocator { function: function.unwrap_or(reallocate_in_c_heap), userdata };
    let supply = Supply { allocator, has_refused: Cell::new(false) };
    // SAFETY: the header allows values to move only between the threads of one state.
    let owner = unsafe { Owner::new(flags, Box::new(supply)) }.ok()?;
    owner.set_hooks(Box::new(Host::new(allocator)));
    let print = |line: &[u8]| {
        // SAFETY: the shim only reads those bytes.
        unsafe { luwu_write_output(line.as_ptr(), line.len()) };
        Ok(())
    };
    luwu_stdlib::set_output(&owner, Box::new(print));
    let state = State::from(owner.main_thread());
    state.host().owner.set(Some(owner));
    Some(state)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_newstate(function: Option<Reallocate>, userdata: *mut c_void) -> Option<State> {
    create_state(function, userdata, Flags::snapshot())
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_newstatewithflags(
    function: Option<Reallocate>,
    userdata: *mut c_void,
    flags: Text,
) -> Option<State> {
    create_state(function, userdata, crate::flags::parse(flags).ok()?)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_newstate() -> Option<State> {
    lua_newstate(None, ptr::null_mut())
}

/// It takes a pointer, because a reference would have to outlive the call.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn lua_close(state: NonNull<luwu_vm::Thread>) {
    // SAFETY: the header asks for a live state, and the reference is not used once the owner has been taken.
    let owner = State(unsafe { state.as_ref() }).host().owner.take();
    drop(owner);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getallocf(state: State, userdata: Out<*mut c_void>) -> Reallocate {
    put(userdata, state.host().allocator.userdata);
    state.host().allocator.function
}

/// The settings that `lua_gc` gives back, and the last measure of allocation.
pub struct Tuning {
    goal: Cell<c_int>,
    step_multiplier: Cell<c_int>,
    step_size: Cell<c_int>,
    started: Instant,
}

impl Tuning {
    pub fn new() -> Tuning {
        Tuning {
            goal: Cell::new(200),
            step_multiplier: Cell::new(200),
            step_size: Cell::new(1),
            started: Instant::now(),
        }
    }
}

mod operation {
    use std::ffi::c_int;

    pub const STOP: c_int = 0;
    pub const RESTART: c_int = 1;
    pub const COLLECT: c_int = 2;
    pub const COUNT: c_int = 3;
    pub const COUNT_REMAINDER: c_int = 4;
    pub const IS_RUNNING: c_int = 5;
    pub const STEP: c_int = 6;
    pub const SET_GOAL: c_int = 7;
    pub const SET_STEP_MULTIPLIER: c_int = 8;
    pub const SET_STEP_SIZE: c_int = 9;
    pub const IS_PAUSED: c_int = 10;
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_gc(state: State, what: c_int, data: c_int) -> c_int {
    let (vm, tuning) = (state.vm(), &state.host().tuning);
    match what {
        operation::STOP | operation::RESTART => {
            vm.set_collector_running(what == operation::RESTART);
            0
        }
        operation::COLLECT => state.run(|call| {
            call.collect_garbage();
            Ok(0)
        }),
        operation::COUNT => (vm.memory_used() / 1024) as c_int,
        operation::COUNT_REMAINDER => (vm.memory_used() % 1024) as c_int,
        operation::IS_RUNNING => vm.is_collector_running().into(),
        operation::STEP => state.run(|call| Ok(call.step_collector(count(data).max(1).saturating_mul(1024)))).into(),
        operation::SET_GOAL => {
            vm.set_collector_growth(count(data).saturating_sub(100));
            tuning.goal.replace(data)
        }
        operation::SET_STEP_MULTIPLIER => tuning.step_multiplier.replace(data),
        operation::SET_STEP_SIZE => tuning.step_size.replace(data),
        operation::IS_PAUSED => vm.is_collector_paused().into(),
        _ => -1,
    }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_gcstatename(phase: c_int) -> Text {
    [c"pause", c"mark", c"remark", c"atomic", c"sweep"].get(phase as usize).map_or(Text::NULL, |&name| name.into())
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_setmemorylimit(state: State, bytes: usize) -> usize {
    state.vm().set_memory_limit((bytes > 0).then_some(bytes)).unwrap_or(0)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_setmemcat(state: State, category: c_int) {
    state.0.set_category(category as u8);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_totalbytes(state: State, category: c_int) -> usize {
    if category < 0 { state.vm().memory_used() } else { state.vm().memory_used_in(category as u8) }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_allocationrate(state: State) -> i64 {
    const SHORTEST_MEASURE: f64 = 1e-3;
    let seconds = state.host().tuning.started.elapsed().as_secs_f64();
    if seconds < SHORTEST_MEASURE { -1 } else { (state.vm().memory_allocated() as f64 / seconds) as i64 }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_gcallocationrate(state: State) -> i64 {
    lua_allocationrate(state)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_clock() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64()
}
