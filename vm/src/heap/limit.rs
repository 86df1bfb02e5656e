//! The memory limit, which never refuses what garbage would cover.
//!
//! Allocation cannot collect, so there are two ways to wait for a collection. A request that can be made again is
//! *refused* before it has had any effect, and whoever made it collects and retries. Any other may *overdraw*, by a
//! bounded amount, and the next safepoint collects and fails if the heap is still over the limit.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use super::{Host, MAX_CELL};
use crate::thread::Marker;
use crate::{Error, Fault, Result, Vm};

/// The least that the heap may overdraw by.
const MIN_HEADROOM: usize = 128 * 1024;

#[derive(Default)]
pub(crate) struct Limit {
    bytes: Cell<Option<usize>>,
    pub is_overdrawn: Cell<bool>,
    /// For tests: how many requests are still to be granted, and then how many refused.
    pub refusals: Cell<Option<(u64, u64)>>,
}

/// What memory is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Request {
    Small,
    Large,
    /// A stack, which grows in the middle of a call.
    Stack,
}

fn headroom(limit: usize) -> usize {
    (limit / 8).max(MIN_HEADROOM)
}

/// Stands for a library function's memory outside the heap, which counts against the limit until this is dropped.
#[derive(Default)]
pub struct Scratch(Option<Box<Charge>>);

impl Scratch {
    /// Fails unless that memory may grow to `bytes`.
    pub fn grow_to(&mut self, vm: &Vm, bytes: usize) -> Result<()> {
        let counted = self.0.as_ref().map_or(0, |charge| charge.bytes);
        if vm.heap.limit.bytes.get().is_some() && bytes > counted.max(MAX_CELL) {
            vm.admit(bytes - counted, Request::Large)?;
            vm.heap.host.bytes.update(|total| total + bytes);
            self.0 = Some(Box::new(Charge { host: vm.heap.host.clone(), bytes }));
        }
        Ok(())
    }

    /// Whether any of it counts. None does with no limit, or up to the size of a small object.
    #[inline]
    pub fn is_counted(&self) -> bool {
        self.0.is_some()
    }
}

struct Charge {
    host: Rc<Host>,
    bytes: usize,
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.host.bytes.update(|total| total - self.bytes);
    }
}

impl Vm {
    /// Limits the bytes that the heap holds, and returns the old limit. Going past it raises `not enough memory`.
    ///
    /// Until the next safepoint the heap may pass it by an eighth, or 128 KiB if that is more.
    pub fn set_memory_limit(&self, bytes: Option<usize>) -> Option<usize> {
        self.heap.limit.bytes.replace(bytes)
    }

    /// For testing how failures are handled: refuses the allocations whose numbers, from now on, are in `range`. Every
    /// object counts as one. It replaces any memory limit.
    pub fn refuse_allocations(&self, range: Option<Range<u64>>) {
        self.set_memory_limit(range.as_ref().map(|_| usize::MAX));
        self.heap.limit.refusals.set(range.map(|range| (range.start, range.end.saturating_sub(range.start))));
        self.switch_category(self.heap.category.get());
    }

    fn is_refusal_due(&self) -> bool {
        let refusals = &self.heap.limit.refusals;
        let Some((granted, refused)) = refusals.get() else { return false };
        refusals.set(Some(if granted > 0 { (granted - 1, refused) } else { (0, refused.saturating_sub(1)) }));
        granted == 0 && refused > 0
    }

    /// Fails unless the heap may grow by `bytes`.
    #[inline(always)]
    pub(crate) fn admit(&self, bytes: usize, request: Request) -> Result<()> {
        self.heap.limit.bytes.get().map_or(Ok(()), |limit| self.admit_within(limit, bytes, request))
    }

    #[cold]
    fn admit_within(&self, limit: usize, bytes: usize, request: Request) -> Result<()> {
        let excess = self.heap.bytes().saturating_add(bytes).saturating_sub(limit);
        let allowance = if request != Request::Large || self.is_in_framed_function() { headroom(limit) } else { 0 };
        let is_refused = excess > allowance || self.is_refusal_due();
        // The collection after a refusal cannot move a stack, so it takes a safepoint's to shrink a large one.
        let must_settle = if is_refused { self.thread().stack_size() > headroom(limit) } else { excess > 0 };
        if must_settle {
            self.heap.limit.is_overdrawn.set(true);
            self.request_safepoint();
        }
        if is_refused {
            self.heap.host.has_refused.set(true);
            return Err(Error::MEMORY);
        }
        Ok(())
    }

    /// Whether the heap could grow by `bytes` and stay within its limit.
    pub fn has_room_for(&self, bytes: usize) -> bool {
        self.heap.limit.bytes.get().is_none_or(|limit| self.heap.bytes().saturating_add(bytes) <= limit)
    }

    /// The size for a block of `size` bytes that must now hold `needed`: twice as large, or near the limit only a
    /// little larger, so that spare room is not what passes it.
    pub(crate) fn grown_size(&self, size: usize, needed: usize) -> usize {
        let limit = self.heap.limit.bytes.get().filter(|_| !self.has_room_for(size));
        needed.max(size + limit.map_or(size, |limit| size.min(headroom(limit) / 4)))
    }

    /// Whether what is running is the body of a framed function, which may have had effects already. A host function
    /// retries each of its own steps instead.
    fn is_in_framed_function(&self) -> bool {
        let native = self.frame().function.get().and_then(|function| function.get().native());
        native.is_some_and(|native| native.host().is_none()) && self.frame().marker.get() == Marker::None
    }

    /// At a safepoint: collects if the heap is overdrawn, and fails if that does not help. If stacks may move, one
    /// that ran into the limit gives its memory back.
    #[cold]
    pub(crate) fn settle_overdraft(&self, may_move_stacks: bool) -> Result<()> {
        let limit = &self.heap.limit;
        if self.gc.is_pinned() || !limit.is_overdrawn.take() {
            return Ok(());
        }
        if may_move_stacks && self.is_collector_running() {
            self.collect_all();
        } else {
            self.collect_in_place();
        }
        if limit.bytes.get().is_some_and(|limit| self.heap.bytes() > limit) { Err(Error::MEMORY) } else { Ok(()) }
    }

    /// At a safepoint: if `error` is a refusal by the limit or the host's allocator, collects and returns true.
    #[cold]
    pub(crate) fn collect_after_refusal(&self, error: Error) -> bool {
        matches!(error.0, Fault::Memory) && self.heap.host.has_refused.take() && self.collect_in_place()
    }

    /// Runs `operation`, and once more after a collection if memory was refused. The values that it and its caller use
    /// are all reachable from the roots. The stack does not move.
    #[inline(always)]
    pub(crate) fn retrying<T>(&self, mut operation: impl FnMut() -> Result<T>) -> Result<T> {
        let mut is_first = true;
        loop {
            match operation() {
                Err(error) if is_first && self.collect_after_refusal(error) => is_first = false,
                result => return result,
            }
        }
    }
}
