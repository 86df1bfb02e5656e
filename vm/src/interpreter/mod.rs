//! The interpreter: one function per instruction, each of which ends by calling the next one's.
//!
//! A handler takes the instruction, the registers, the VM and the *accumulator*, which is the previous instruction's
//! result as a number, so that a chain of arithmetic stays in a machine register. The call at its end must compile to
//! a jump, which a `Drop` value or a local whose address escapes would prevent. So a handler does only the common case,
//! and hands anything else to another handler or to [`slow`].
//!
//! Handlers index registers and read their operands unchecked. That rests on the bytecode verifier, and on `expand`
//! pairing each handler with the operands that it reads. They check the type of every value.

mod arithmetic;
mod branches;
mod calls;
mod chain;
mod code;
mod comparator;
mod concat;
mod construct;
mod coroutine;
mod elements;
mod expand;
mod fields;
mod framed;
mod fused;
mod globals;
mod loops;
mod machine;
mod moves;
mod operands;
mod pause;
pub mod tier;
mod traps;
mod unwind;
mod userdata;
mod windows;

use std::cell::Cell;

pub(crate) use code::Code;
pub use comparator::Comparator;
pub(crate) use expand::{expand, frame_size};
pub(crate) use framed::Runs;
pub(crate) use fused::{FusedForm, fused_handler};

use crate::function::Closure;
use crate::thread::{Marker, Place, Register, Want, Wanted};
use crate::value::Slot;
use crate::{Error, Result, Stop, Thread, Value, Vm};
use machine::Action;

/// The size of a handler's address, and the alignment of everything in code.
const WORD: usize = 8;

pub(crate) type Handler = fn(Ip, Place, &Vm, f64) -> Control;

/// Why handlers came back to the outer loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Control {
    /// Go on from the innermost frame's saved instruction.
    Continue,
    /// The call that the loop was started for has returned.
    Returned,
    /// An error has reached the native code that started the loop.
    Failed,
    /// The frame whose machine code is waiting for the loop has reached a probe.
    Stopped,
}

/// What a call needs to know about a function. It is just before the first instruction.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
struct Prologue {
    frame_bytes: u32,
    /// `u32::MAX` if calls have to take the general path.
    parameters: u32,
}

/// The address of an instruction: a handler, and then its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Ip(*const u8);

impl Ip {
    /// The entry of a function that has not been expanded. It has a prologue and nothing else.
    pub const UNEXPANDED: Ip = {
        const PROLOGUE: &Prologue = &Prologue { frame_bytes: 0, parameters: u32::MAX };
        Ip(std::ptr::from_ref(PROLOGUE).wrapping_add(1).cast())
    };

    #[inline(always)]
    fn offset(self, bytes: isize) -> Ip {
        Ip(self.0.wrapping_offset(bytes))
    }

    #[inline(always)]
    fn jump(self, bytes: i32) -> Ip {
        self.offset(bytes as isize)
    }

    /// The `T` here, and the address after it.
    #[inline(always)]
    fn data<'a, T>(self) -> (&'a T, Ip) {
        // SAFETY: `expand` wrote a `T` wherever a handler reads one, and a frame keeps its function's code alive.
        (unsafe { &*self.0.cast() }, self.offset(size_of::<T>().next_multiple_of(WORD) as isize))
    }

    /// The `count` `T`s here, and the address after them.
    #[inline(always)]
    fn list<'a, T>(self, count: usize) -> (&'a [T], Ip) {
        // SAFETY: as in `data`.
        let items = unsafe { std::slice::from_raw_parts(self.0.cast(), count) };
        (items, self.offset(size_of_val(items).next_multiple_of(WORD) as isize))
    }

    /// This instruction's operands, and the next instruction.
    #[inline(always)]
    fn read<'a, T>(self) -> (&'a T, Ip) {
        self.offset(WORD as isize).data()
    }

    /// The instruction before this one, whose operands are a `T`.
    #[inline(always)]
    fn previous<T>(self) -> Ip {
        self.offset(-((WORD + size_of::<T>().next_multiple_of(WORD)) as isize))
    }

    #[inline(always)]
    fn handler<'a>(self) -> &'a Cell<Handler> {
        self.data().0
    }

    /// The prologue of the function that starts here.
    #[inline(always)]
    fn prologue<'a>(self) -> &'a Prologue {
        self.offset(-(size_of::<Prologue>() as isize)).data().0
    }
}

/// Runs the instruction at `ip`.
#[inline(always)]
fn dispatch(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    if cfg!(sibling_calls) {
        return ip.handler().get()(ip, regs, vm, accumulator);
    }
    vm.frame().ip.set(ip);
    vm.accumulator.set(accumulator);
    Control::Continue
}

/// Runs the instruction at `ip`, after a safepoint if one is due.
#[inline(always)]
fn poll(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    if vm.poll.is_due() { safepoint(ip, regs, vm, accumulator) } else { dispatch(ip, regs, vm, accumulator) }
}

/// Stores an instruction's result, and runs the next with it as the accumulator.
#[inline(always)]
fn produce(next: Ip, regs: Place, vm: &Vm, target: Register, value: Value<'_>) -> Control {
    regs.at(target).set(value);
    dispatch(next, regs, vm, f64::from_bits(value.payload))
}

/// Like `produce`, from a slow path.
#[inline(always)]
fn store(regs: Place, vm: &Vm, target: Register, value: Value<'_>) -> Action {
    regs.at(target).set(value);
    vm.accumulator.set(f64::from_bits(value.payload));
    Action::CONTINUE
}

/// The running script function.
#[inline(always)]
fn closure<'a>(vm: &Vm) -> &'a Closure {
    // SAFETY: handlers run only while the innermost frame is a closure's.
    unsafe { vm.frame().function.get().and_then(|function| function.get().closure()).unwrap_unchecked() }
}

/// The running function's upvalue, whose number is scaled like a register's.
#[inline(always)]
fn upvalue<'a>(vm: &Vm, offset: Register) -> &'a Slot {
    // SAFETY: the verifier has checked the number against the function's captures.
    unsafe { &*closure(vm).upvalues().as_ptr().byte_add(offset.0.into()) }
}

/// Does what is due at a safepoint. Returns what to do instead of going on, if the host has paused the thread.
fn service(vm: &Vm, accumulator: f64) -> Result<Option<Action>> {
    vm.collect_at_safepoint()?;
    if vm.stepped_threads.get() > 0 && vm.thread().is_stepped() {
        closure(vm).prototype.code().inspect(|code| code.set_stepping(true));
    }
    let skipped = &vm.thread().skipped_interrupts;
    if !vm.poll.is_interrupted() || skipped.replace(skipped.get().saturating_sub(1)) > 0 {
        return Ok(None);
    }
    vm.poll.checks.set(0);
    pause::stop(vm, Stop::Interrupt, accumulator.into(), pause::Sequel::Instruction).map(Result::err)
}

/// Returns to the outer loop, which also unwinds whatever native stack the handlers have used.
#[cold]
#[inline(never)]
fn safepoint(ip: Ip, _: Place, vm: &Vm, accumulator: f64) -> Control {
    if vm.tier.is_boundary_lost() {
        vm.frame().ip.set(ip);
        vm.accumulator.set(accumulator);
        return Control::Continue;
    }
    service_before(ip, vm, accumulator).unwrap_or(Control::Continue)
}

/// Does what is due before the instruction at `ip`, and leaves the frame there, unless the thread fails or pauses.
fn service_before(ip: Ip, vm: &Vm, accumulator: f64) -> Option<Control> {
    // An error here belongs to the instruction that is about to run.
    vm.frame().ip.set(ip.offset(WORD as isize));
    if let Some(next) = service(vm, accumulator).transpose() {
        return Some(machine::conclude_with(vm, next));
    }
    vm.frame().ip.set(ip);
    vm.accumulator.set(accumulator);
    None
}

/// Finishes the instruction at `ip`, whose operands are a `T`, with `body`, which is free to call, allocate and fail.
/// By then the frame's saved instruction is the next one. `body` captures nothing, so that this stays a jump.
#[inline(never)]
fn slow<T, F>(ip: Ip, regs: Place, vm: &Vm, body: F) -> Control
where
    F: FnOnce(&T, Place, &Vm) -> Result<Action>,
{
    #[inline(never)]
    fn isolated<T>(ip: Ip, regs: Place, vm: &Vm, body: impl FnOnce(&T, Place, &Vm) -> Result<Action>) -> Control {
        let (operands, next) = ip.read();
        vm.frame().ip.set(next);
        machine::conclude_with(vm, body(operands, regs, vm))
    }
    const { assert!(size_of::<F>() == 0) };
    resume(vm, isolated(ip, regs, vm, body))
}

/// From a slow path: the instruction that it is finishing, whose operands are a `T`.
#[inline(always)]
fn current<T>(vm: &Vm) -> Ip {
    vm.frame().ip.get().previous::<T>()
}

/// Goes back to handlers after the stacks may have changed.
#[inline(always)]
fn resume(vm: &Vm, control: Control) -> Control {
    match control {
        Control::Continue => poll(vm.frame().ip.get(), vm.frame().base.get(), vm, vm.accumulator.get()),
        other => other,
    }
}

/// Runs scripts until they return or fail. `control` is what their first handlers came back with, after a poll, and
/// `floor` what `Poll::enter` returned before that.
#[inline(always)]
fn finish_loop(vm: &Vm, floor: usize, control: Control) -> Control {
    let control = keep_running(vm, control);
    vm.poll.set_floor(floor);
    control
}

/// Runs handlers for as long as they come back only to go on.
#[inline(always)]
fn keep_running(vm: &Vm, mut control: Control) -> Control {
    while control == Control::Continue {
        let ip = vm.frame().ip.get();
        control = ip.handler().get()(ip, vm.frame().base.get(), vm, vm.accumulator.get());
    }
    control
}

/// Has errors stop at the innermost frame, whose native code is about to wait for scripts. Returns the floor.
#[inline(always)]
fn start_waiting(vm: &Vm) -> usize {
    vm.frame().marker.set(Marker::Native);
    vm.poll.enter()
}

/// Like `finish_loop`, after `start_waiting`.
#[inline(always)]
fn finish_waiting(vm: &Vm, floor: usize, control: Control) -> Result<()> {
    if finish_loop(vm, floor, control) == Control::Failed {
        return Err(Error::THROWN);
    }
    vm.frame().marker.set(Marker::None);
    Ok(())
}

/// Calls the value at `function` with the values above it, and leaves all of its results in their place.
#[inline(always)]
pub(crate) fn call_from_native(vm: &Vm, function: Place) -> Result<()> {
    vm.nest()?;
    let (wanted, floor) = (Wanted::new(Want::Entry, 0), start_waiting(vm));
    let control = match calls::try_start(vm, function, wanted) {
        Some(entry) => poll(entry, function.add(1), vm, 0.0),
        None => resume(vm, machine::call_directly(vm, function, wanted)),
    };
    finish_waiting(vm, floor, control)?;
    vm.nested.update(|nested| nested - 1);
    Ok(())
}

/// Resumes `thread` with the values from `first` up, and leaves what `coroutine.resume` would return in their place.
pub(crate) fn resume_from_native(vm: &Vm, thread: &Thread, first: Place) -> Result<()> {
    let floor = start_waiting(vm);
    finish_waiting(vm, floor, coroutine::resume_for_host(vm, thread, first))
}

/// Does the work of [`Call::resume_in_place`](crate::Call::resume_in_place). No error of the thread's comes this far.
#[inline(always)]
pub(crate) fn resume_in_place(vm: &Vm, thread: &Thread, count: usize, is_error: bool) -> Result<()> {
    let (frame, top) = coroutine::enter_in_place(vm, thread)?;
    let floor = vm.poll.enter();
    finish_loop(vm, floor, coroutine::go_on_in_place(vm, frame, top, count, is_error));
    Ok(())
}
