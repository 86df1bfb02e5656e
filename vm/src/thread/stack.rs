//! A thread's two stacks: their growth, and how much of them the collector sees.
//!
//! Every slot below the *limit* holds a valid value, so a call need not clear its registers. The collector keeps that
//! true by clearing what is not in use whenever it traces the thread. Every frame's registers, and the top, are within
//! the limit. Growth moves the stacks, so a `Place` or a `Frame` is not kept across anything that can call or reserve.

use std::cell::Cell;
use std::{ptr, slice};

use super::{Frame, Marker, Thread, Wanted};
use crate::heap::{MAX_CELL, Storage};
use crate::interrupt::is_native_stack_low;
use crate::value::Slot;
use crate::{Error, Result, Status, Value, Vm, operation_error};

const FIRST_SLOTS: usize = 22;
const FIRST_FRAMES: usize = 4;
const MAX_SLOTS: usize = (1 << 30) / size_of::<Slot>();
/// The most frames, with the one at the bottom.
const MAX_FRAMES: usize = 20_000;
/// The most nested calls that Luau would make by native recursion.
pub(crate) const MAX_NESTED: usize = 200;
/// Up to this many of them fit on any native stack.
const SHALLOW: usize = 8;
/// More than any function has registers.
const LARGEST_FRAME: usize = 264;

/// The offset in bytes of a register from the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
#[repr(transparent)]
pub(crate) struct Register(pub u16);

impl Register {
    #[inline(always)]
    pub const fn new(index: usize) -> Register {
        Register((index * size_of::<Slot>()) as u16)
    }

    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize / size_of::<Slot>()
    }
}

/// A slot of a stack. It is read or written only below the limit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
#[repr(transparent)]
pub(crate) struct Place(*const Slot);

impl Place {
    #[inline(always)]
    pub fn add(self, count: usize) -> Place {
        Place(self.0.wrapping_add(count))
    }

    #[inline(always)]
    pub fn sub(self, count: usize) -> Place {
        Place(self.0.wrapping_sub(count))
    }

    #[inline(always)]
    pub fn add_bytes(self, bytes: usize) -> Place {
        Place(self.0.wrapping_byte_add(bytes))
    }

    #[inline(always)]
    pub fn at(self, register: Register) -> Place {
        self.add_bytes(register.0.into())
    }

    /// The slots from `start` to here, or none if it is not below.
    #[inline(always)]
    pub fn since(self, start: Place) -> usize {
        self.0.addr().saturating_sub(start.0.addr()) / size_of::<Slot>()
    }

    /// Like `since`, for a `start` that is known not to be above.
    #[inline(always)]
    pub fn above(self, start: Place) -> usize {
        self.0.addr().wrapping_sub(start.0.addr()) / size_of::<Slot>()
    }

    #[inline(always)]
    pub fn slot<'a>(self) -> &'a Slot {
        // SAFETY: the slot is below its stack's limit. For a register the verifier and the check at the call see to
        // that, and for anything else a comparison with the top or a call of `reserve`.
        unsafe { &*self.0 }
    }

    #[inline(always)]
    pub fn slots<'a>(self, count: usize) -> &'a [Slot] {
        // SAFETY: as in `slot`, for each of them.
        unsafe { slice::from_raw_parts(self.0, count) }
    }

    #[inline(always)]
    pub fn get<'a>(self) -> Value<'a> {
        self.slot().get()
    }

    #[inline(always)]
    pub fn set(self, value: Value<'_>) {
        self.slot().set(value);
    }

    /// Copies `count` values here from `source`, which is above or in another stack, and pads them to `least`.
    #[inline(always)]
    pub fn fill_from(self, source: Place, count: usize, least: usize) {
        for index in 0..count {
            self.add(index).set(source.add(index).get());
        }
        self.pad(count, least);
    }

    /// Follows `count` values with `nil` until there are `least`.
    #[inline(always)]
    pub fn pad(self, count: usize, least: usize) {
        for index in count..least {
            self.add(index).set(Value::NIL);
        }
    }
}

impl From<*const Slot> for Place {
    #[inline(always)]
    fn from(slot: *const Slot) -> Place {
        Place(slot)
    }
}

impl From<&Slot> for Place {
    #[inline(always)]
    fn from(slot: &Slot) -> Place {
        Place(slot)
    }
}

/// The pointers into a thread's stacks.
#[derive(Default)]
#[repr(C)]
pub(crate) struct StackState {
    /// The innermost frame.
    pub frame: Cell<*const Frame>,
    /// The end of a native function's values, or of an open list. Under a script function it is otherwise stale.
    pub top: Cell<Place>,
    pub limit: Cell<Place>,
    /// The last frame that can be pushed without a further check.
    pub last_frame: Cell<*const Frame>,
}

impl StackState {
    #[inline(always)]
    pub fn copy_from(&self, other: &StackState) {
        // These two are seldom stored to, so they may go as one.
        let (limit, last_frame) = (other.limit.get(), other.last_frame.get());
        self.limit.set(limit);
        self.last_frame.set(last_frame);
        // SAFETY: the pointers are those of cells. Volatile keeps the words apart, as in `Slot::set`.
        unsafe {
            self.top.as_ptr().write_volatile(other.top.get());
            self.frame.as_ptr().write_volatile(other.frame.get());
        }
    }

    #[inline(always)]
    pub fn frame<'a>(&self) -> &'a Frame {
        // SAFETY: a thread always has its bottom frame, and all of its frames are initialised.
        unsafe {
            std::hint::assert_unchecked(!self.frame.get().is_null());
            &*self.frame.get()
        }
    }

    /// The first slot that the innermost frame does not use.
    #[inline(always)]
    pub fn first_free(&self) -> Place {
        let frame = self.frame();
        frame.base.get().add(frame.closure().map_or(0, |closure| closure.prototype.frame_size)).max(self.top.get())
    }
}

impl Thread {
    #[inline(always)]
    pub(crate) fn stack(&self) -> &StackState {
        // SAFETY: it points into the thread itself or its VM, and neither moves.
        unsafe { &*self.stack.get() }
    }

    #[inline(always)]
    pub(super) fn bottom(&self) -> Place {
        Place(self.values.get().start.cast())
    }

    /// The bytes that its values have room in.
    pub(crate) fn stack_size(&self) -> usize {
        self.values.get().size
    }

    #[inline(always)]
    fn bottom_frame(&self) -> *const Frame {
        self.frames.get().start.cast()
    }

    /// How many bytes `frame`, which is one of its own, is above the bottom one.
    #[inline(always)]
    pub(crate) fn frame_offset(&self, frame: &Frame) -> usize {
        ptr::from_ref(frame).addr() - self.bottom_frame().addr()
    }

    /// Its frames, outermost first.
    #[inline]
    pub(crate) fn frames(&self) -> &[Frame] {
        let depth = self.frame_offset(self.stack().frame()) / size_of::<Frame>();
        // SAFETY: the frames up to the innermost are in the storage and initialised.
        unsafe { slice::from_raw_parts(self.bottom_frame(), depth + 1) }
    }

    pub(super) fn create_stacks(&self, vm: &Vm) -> Result<()> {
        for (stack, size) in
            [(&self.values, FIRST_SLOTS * size_of::<Slot>()), (&self.frames, FIRST_FRAMES * size_of::<Frame>())]
        {
            stack.set(vm.allocate_storage(&self.header, size)?);
            // SAFETY: the storage is fresh, and zeros are both `nil` and a frame with no function.
            unsafe { stack.get().start.write_bytes(0, size) };
        }
        self.saved.frame.set(self.bottom_frame());
        self.saved.last_frame.set(self.bottom_frame().wrapping_add(FIRST_FRAMES - 1));
        self.saved.frame().base.set(self.bottom().add(1));
        self.saved.top.set(self.bottom().add(1));
        self.saved.limit.set(self.bottom().add(FIRST_SLOTS));
        Ok(())
    }

    /// Drops every frame and value of a thread that is not running.
    pub(super) fn empty_stacks(&self, vm: &Vm) {
        self.close_variables(vm, self.bottom());
        self.saved.frame.set(self.bottom_frame());
        self.saved.top.set(self.saved.frame().base.get());
    }

    /// Makes the `count` slots from `start` usable, and returns where `start` is now.
    #[inline(always)]
    pub(crate) fn reserve(&self, vm: &Vm, start: Place, count: usize) -> Result<Place> {
        if count <= self.stack().limit.get().since(start) { Ok(start) } else { self.raise_limit(vm, start, count) }
    }

    #[cold]
    fn raise_limit(&self, vm: &Vm, start: Place, count: usize) -> Result<Place> {
        let (stack, offset) = (self.stack(), start.since(self.bottom()));
        let (needed, valid) = (offset.saturating_add(count), stack.limit.get().since(self.bottom()));
        if needed > MAX_SLOTS {
            return Err(Error::MEMORY);
        }
        let mut capacity = self.values.get().size / size_of::<Slot>();
        if needed > capacity {
            capacity =
                (vm.grown_size(self.values.get().size, needed * size_of::<Slot>()) / size_of::<Slot>()).min(MAX_SLOTS);
            self.move_values(vm, capacity)?;
        }
        let limit = (valid + valid / 2).max(needed + 32).min(capacity);
        // SAFETY: the slots are within the capacity, and `nil` is all zeros.
        unsafe { stack.limit.get().0.cast_mut().write_bytes(0, limit - valid) };
        stack.limit.set(self.bottom().add(limit));
        Ok(self.bottom().add(offset))
    }

    /// Moves the values to storage for `capacity`, which covers the limit.
    fn move_values(&self, vm: &Vm, capacity: usize) -> Result<()> {
        let (stack, old) = (self.stack(), self.bottom());
        let (keep, size) = (stack.limit.get().since(old) * size_of::<Slot>(), self.values.get().size);
        // SAFETY: both sizes cover the limit, and every pointer into the old storage is replaced below.
        self.values
            .set(unsafe { vm.resize_storage(&self.header, self.values.get(), capacity * size_of::<Slot>(), keep) }?);
        let places = self.frames().iter().map(|frame| &frame.base).chain(self.open_variables().map(|open| &open.place));
        // During `aside`, the outer frames are in other storage.
        for place in
            places.chain([&stack.top, &stack.limit]).filter(|place| (old..=old.add_bytes(size)).contains(&place.get()))
        {
            place.update(|place| self.bottom().add(place.since(old)));
        }
        Ok(())
    }

    /// Moves the frames to storage for `capacity`, which covers those in use.
    fn move_frames(&self, vm: &Vm, capacity: usize) -> Result<()> {
        let (stack, count) = (self.stack(), self.frames().len());
        // SAFETY: both sizes cover the frames in use, the two pointers are replaced below, and zeros are a frame.
        unsafe {
            let (size, keep) = (capacity * size_of::<Frame>(), count * size_of::<Frame>());
            self.frames.set(vm.resize_storage(&self.header, self.frames.get(), size, keep)?);
            self.bottom_frame().cast_mut().add(count).write_bytes(0, capacity - count);
        }
        stack.frame.set(self.bottom_frame().wrapping_add(count - 1));
        stack.last_frame.set(self.bottom_frame().wrapping_add(capacity.min(MAX_FRAMES) - 1));
        Ok(())
    }

    /// The slots that the collector must trace.
    pub(super) fn values_in_use(&self) -> &[Slot] {
        let open = self.open.get().map_or(self.bottom(), |highest| highest.place.get().add(1));
        self.bottom().slots(self.stack().first_free().max(open).since(self.bottom()))
    }

    /// Clears the slots that are not in use, before the thread is traced. In a full cycle it also gives back what a
    /// deep call left behind, or if that takes an allocation that fails, keeps it.
    pub(crate) fn tidy(&self, vm: &Vm, may_shrink: bool) {
        let (stack, used) = (self.stack(), self.values_in_use().len());
        stack.limit.update(|limit| limit.min(self.bottom().add(used + LARGEST_FRAME)));
        let unused = self.bottom().add(used);
        // SAFETY: the slots are below the limit, and `nil` is all zeros.
        unsafe { unused.0.cast_mut().write_bytes(0, stack.limit.get().since(unused)) };
        let is_wasteful = |storage: Storage, needed: usize| may_shrink && storage.size / 4 > needed.max(MAX_CELL);
        if is_wasteful(self.values.get(), (used + LARGEST_FRAME) * size_of::<Slot>()) {
            let _ = self.move_values(vm, (used + LARGEST_FRAME) * 2);
        }
        if is_wasteful(self.frames.get(), size_of_val(self.frames())) {
            let _ = self.move_frames(vm, (self.frames().len() * 2).max(MAX_CELL / size_of::<Frame>() + 1));
        }
    }
}

impl Vm {
    #[inline(always)]
    pub(crate) fn frame<'a>(&self) -> &'a Frame {
        self.stack.frame()
    }

    /// Like `Thread::reserve`, on the running thread.
    #[inline(always)]
    pub(crate) fn reserve(&self, start: Place, count: usize) -> Result<Place> {
        if count <= self.stack.limit.get().since(start) {
            Ok(start)
        } else {
            self.thread().raise_limit(self, start, count)
        }
    }

    /// The innermost frame's value at `index`, if it has that many.
    #[inline(always)]
    pub(crate) fn stack_value(&self, index: usize) -> Option<Value<'_>> {
        let base = self.frame().base.get();
        (index < self.stack.top.get().since(base)).then(|| base.add(index).get())
    }

    pub(crate) fn stack_bytes_in_use(&self) -> usize {
        size_of_val(self.thread().values_in_use())
    }

    /// Pushes a frame, if that needs no further check. The caller `start`s it.
    #[inline(always)]
    pub(crate) fn try_push_frame<'a>(&self) -> Option<&'a Frame> {
        (self.stack.frame.get() < self.stack.last_frame.get()).then(|| {
            self.stack.frame.update(|frame| frame.wrapping_add(1));
            self.frame()
        })
    }

    #[inline(always)]
    pub(crate) fn push_frame<'a>(&self, function: &crate::Function, base: Place, wanted: Wanted) -> Result<&'a Frame> {
        if self.stack.frame.get() >= self.stack.last_frame.get() {
            self.make_room_for_frame()?;
        }
        self.stack.frame.update(|frame| frame.wrapping_add(1));
        self.frame().start(function, base, wanted);
        Ok(self.frame())
    }

    /// Makes room for this many bytes of frames above the innermost, and says whether it could.
    pub(crate) fn reserve_frames(&self, bytes: usize) -> bool {
        let thread = self.thread();
        let (needed, capacity) =
            (thread.frames().len() + bytes / size_of::<Frame>(), thread.frames.get().size / size_of::<Frame>());
        needed <= MAX_FRAMES
            && (needed <= capacity || thread.move_frames(self, needed + capacity.min(MAX_FRAMES / 8)).is_ok())
    }

    /// Pushes a frame, however many there are. The caller fills it in.
    #[inline]
    pub(super) fn push_unlimited_frame<'a>(&self) -> Result<&'a Frame> {
        if let Some(frame) = self.try_push_frame() {
            return Ok(frame);
        }
        let (thread, count) = (self.thread(), self.thread().frames().len());
        if count == thread.frames.get().size / size_of::<Frame>() {
            thread.move_frames(self, count + count.min(MAX_FRAMES / 8))?;
        }
        self.stack.frame.update(|frame| frame.wrapping_add(1));
        Ok(self.frame())
    }

    /// Pops the innermost frame, which is not the bottom one, and returns its caller's.
    #[inline(always)]
    pub(crate) fn pop_frame<'a>(&self) -> &'a Frame {
        self.stack.frame.update(|frame| frame.wrapping_sub(1));
        self.frame()
    }

    /// Drops the frames above `frame`, which is one of the running thread's, and closes the variables from `place` up.
    pub(crate) fn unwind_to(&self, frame: &Frame, place: Place) {
        self.thread().close_variables(self, place);
        self.stack.frame.set(ptr::from_ref(frame));
    }

    #[cold]
    fn make_room_for_frame(&self) -> Result<()> {
        let thread = self.thread();
        let count = thread.frames().len();
        if count >= MAX_FRAMES {
            self.overflow(count + 1, MAX_FRAMES, operation_error!("stack overflow"))?;
        }
        if count == thread.frames.get().size / size_of::<Frame>() {
            let capacity =
                self.grown_size(thread.frames.get().size, (count + 1) * size_of::<Frame>()) / size_of::<Frame>();
            thread.move_frames(self, capacity.min(MAX_FRAMES + MAX_FRAMES / 8))?;
        }
        Ok(())
    }

    /// Fails with `overflow`, now that `count` is past `limit`. An error handler gets an eighth more, so that it can
    /// report an overflow.
    #[cold]
    fn overflow(&self, count: usize, limit: usize, overflow: Error) -> Result<()> {
        if !self.thread().frames().iter().rev().any(|frame| frame.native_marker() == Marker::Handling) {
            return Err(overflow);
        }
        if count > limit + limit / 8 { Err(self.throw_fixed(Status::Handler)) } else { Ok(()) }
    }

    /// Counts a call that Luau would make by native recursion. Its end, or whatever catches its error, undoes that.
    #[inline(always)]
    pub(crate) fn nest(&self) -> Result<()> {
        self.nested.update(|nested| nested + 1);
        match self.nested.get() as usize {
            ..SHALLOW => Ok(()),
            _ if is_native_stack_low() => Err(operation_error!("C stack overflow")),
            SHALLOW..MAX_NESTED => Ok(()),
            count => self.overflow(count, MAX_NESTED - 1, operation_error!("C stack overflow")),
        }
    }

    /// Whether `nest` would only count.
    #[inline(always)]
    pub(crate) fn can_nest(&self) -> bool {
        (self.nested.get() as usize) < MAX_NESTED - 1
    }

    /// Whether there is no room left for another resumed thread.
    #[inline(always)]
    pub(crate) fn is_fully_nested(&self) -> bool {
        let nested = self.nested.get() as usize;
        nested >= SHALLOW && (nested >= MAX_NESTED || is_native_stack_low())
    }
}
