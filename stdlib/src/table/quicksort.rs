//! A sort that makes the same comparisons and swaps as Luau's, and so leaves ties in the same order.
//!
//! It is a median-of-three quicksort that turns to heapsort when the splits are too uneven. Whatever the comparisons
//! answer, it ends in O(n log n) of them and stays in bounds.

use luwu_vm::{Error, Result, error};

/// Elements to sort, by their positions from 0.
pub(super) trait Sequence {
    fn is_less(&mut self, a: usize, b: usize) -> Result<bool>;
    fn swap(&mut self, a: usize, b: usize) -> Result<()>;

    /// Swaps the two if they are out of order, and says whether they were.
    #[inline(never)]
    fn order(&mut self, earlier: usize, later: usize) -> Result<bool> {
        Ok(self.is_less(later, earlier)? && self.swap(earlier, later).map(|()| true)?)
    }
}

const INCONSISTENT: Error = error!("invalid order function for sorting");

/// Positions to sort. Each split costs a quarter of the `budget`.
#[derive(Clone, Copy, Default)]
struct Part {
    start: u32,
    end: u32,
    budget: u32,
}

/// Sorts the first `length` elements. It does not recurse, so comparisons run at one depth of the native stack.
pub(super) fn sort(sequence: &mut (impl Sequence + ?Sized), length: usize) -> Result<()> {
    // The smaller part goes first, so each one that waits is at least twice as large as the next.
    let (mut waiting, mut count) = ([Part::default(); u32::BITS as usize], 0usize);
    let mut part = Part { start: 0, end: length as u32, budget: length as u32 };
    loop {
        if let Some(pivot) = split(sequence, part)? {
            let budget = part.budget / 2 + part.budget / 4;
            let (lower, upper) = (Part { end: pivot, budget, ..part }, Part { start: pivot + 1, budget, ..part });
            (part, waiting[count]) =
                if pivot - part.start < part.end - 1 - pivot { (lower, upper) } else { (upper, lower) };
            count += 1;
        } else {
            let Some(last) = count.checked_sub(1) else { return Ok(()) };
            (part, count) = (waiting[last], last);
        }
    }
}

/// Sorts `part`, or else splits it and returns the place of the pivot.
#[inline(always)]
fn split(sequence: &mut (impl Sequence + ?Sized), part: Part) -> Result<Option<u32>> {
    let (start, end) = (part.start as usize, part.end as usize);
    if end - start <= 1 {
        return Ok(None);
    }
    if part.budget == 0 {
        return heapsort(sequence, start, end - start).map(|()| None);
    }
    let last = end - 1;
    let middle = start.midpoint(last);
    sequence.order(start, last)?;
    if middle > start && !sequence.order(start, middle)? {
        sequence.order(middle, last)?;
    }
    if end - start <= 3 { Ok(None) } else { Ok(Some(partition(sequence, start, middle, last)? as u32)) }
}

/// Splits `first..=last` around the element at `middle`, which sorts between those two, and returns its new place.
#[inline(always)]
fn partition(sequence: &mut (impl Sequence + ?Sized), first: usize, middle: usize, last: usize) -> Result<usize> {
    let pivot = last - 1;
    sequence.swap(middle, pivot)?;
    let (mut rising, mut falling) = (first + 1, pivot - 1);
    loop {
        // The ends stop both scans, unless the order contradicts itself.
        while sequence.is_less(rising, pivot)? {
            rising = Some(rising + 1).filter(|&next| next <= last).ok_or(INCONSISTENT)?;
        }
        while sequence.is_less(pivot, falling)? {
            falling = falling.checked_sub(1).filter(|&next| next >= first).ok_or(INCONSISTENT)?;
        }
        if falling < rising {
            sequence.swap(pivot, rising)?;
            return Ok(rising);
        }
        sequence.swap(rising, falling)?;
        (rising, falling) = (rising + 1, falling - 1);
    }
}

#[cold]
fn heapsort(sequence: &mut (impl Sequence + ?Sized), start: usize, length: usize) -> Result<()> {
    (0..length / 2).rev().try_for_each(|node| sink(sequence, start, length, node))?;
    (1..length).rev().try_for_each(|size| {
        sequence.swap(start, start + size)?;
        sink(sequence, start, size, 0)
    })
}

/// Moves `node` down the heap of `size` elements at `start`, until no child of it is larger.
fn sink(sequence: &mut (impl Sequence + ?Sized), start: usize, size: usize, mut node: usize) -> Result<()> {
    loop {
        let mut largest = node;
        for child in node * 2 + 1..size.min(node * 2 + 3) {
            if sequence.is_less(start + largest, start + child)? {
                largest = child;
            }
        }
        if largest == node {
            return Ok(());
        }
        sequence.swap(start + node, start + largest)?;
        node = largest;
    }
}
