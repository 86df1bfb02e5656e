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
    #[inline(always)]
    fn order(&mut self, earlier: usize, later: usize) -> Result<bool> {
        Ok(self.is_less(later, earlier)? && self.swap(earlier, later).map(|()| true)?)
    }
}

const INCONSISTENT: Error = error!("invalid order function for sorting");

pub(super) fn sort(sequence: &mut (impl Sequence + ?Sized), length: usize) -> Result<()> {
    sort_range(sequence, 0, length, length)
}

/// Sorts `start..end`. Each split costs a quarter of the `budget`.
fn sort_range(
    sequence: &mut (impl Sequence + ?Sized),
    mut start: usize,
    mut end: usize,
    mut budget: usize,
) -> Result<()> {
    while end - start > 1 {
        if budget == 0 {
            return heapsort(sequence, start, end - start);
        }
        let last = end - 1;
        let middle = start.midpoint(last);
        sequence.order(start, last)?;
        if middle > start && !sequence.order(start, middle)? {
            sequence.order(middle, last)?;
        }
        if end - start <= 3 {
            break;
        }
        let pivot = partition(sequence, start, middle, last)?;
        budget = budget / 2 + budget / 4;
        // Recursing into the smaller part keeps the native stack shallow.
        if pivot - start < last - pivot {
            sort_range(sequence, start, pivot, budget)?;
            start = pivot + 1;
        } else {
            sort_range(sequence, pivot + 1, end, budget)?;
            end = pivot;
        }
    }
    Ok(())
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
