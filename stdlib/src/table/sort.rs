//! `table.sort`. Where a script could tell how ties were left it uses [`quicksort`], and elsewhere Rust's faster sort.

use std::cmp::Ordering;

use luwu_vm::{Call, Error, Flow, Function, Result, Str, Table, Value, Vm, error};
use smallvec::SmallVec;

use super::quicksort::{self, Sequence};
use super::subject;

/// The index of the argument that compares.
const COMPARATOR: usize = 1;

/// The most elements that are sorted between two checks for an interrupt.
const BATCH: usize = 1 << 18;

/// The longest string that is compared without a check for an interrupt.
const MAX_PLAIN_STRING: usize = 4096;

pub(super) fn sort(mut call: Call<'_>) -> Result<Flow> {
    subject(&call)?.check_writable()?;
    let length = subject(&call)?.len(&call);
    if call.argument::<Option<&Function>>(COMPARATOR)?.is_some() {
        quicksort::sort(&mut InTable::<true> { call, length }, length)?;
    } else if length > 1 && !sort_plain(&mut call, length)? {
        quicksort::sort(&mut InTable::<false> { call, length }, length)?;
    }
    Ok(Flow::results(0))
}

/// Elements that are compared by a script, or by `<`, which may call one. They stay in the table, where it sees them.
struct InTable<'vm, const HAS_COMPARATOR: bool> {
    call: Call<'vm>,
    length: usize,
}

impl<const HAS_COMPARATOR: bool> Sequence for InTable<'_, HAS_COMPARATOR> {
    #[inline(never)]
    fn is_less(&mut self, a: usize, b: usize) -> Result<bool> {
        #[inline(always)]
        fn operands<'a>(call: &'a Call<'_>, a: usize, b: usize) -> Result<[Value<'a>; 3]> {
            let table = subject(call)?;
            Ok([call.get(COMPARATOR), table.get_at(call, a as isize + 1), table.get_at(call, b as isize + 1)])
        }
        let call = &mut self.call;
        call.check_interrupt()?;
        let is_less = if HAS_COMPARATOR {
            call.call_with(|call| operands(call, a, b))?.is_truthy()
        } else {
            operands(call, a, b)?[1..].iter().try_for_each(|&operand| call.push(operand))?;
            call.less_than()?
        };
        // Moving holes about can change the length too, but cannot put anything after the last element.
        let table = subject(call)?;
        if table.len(call) != self.length && !table.get_at(call, self.length as isize + 1).is_nil() {
            return Err(error!("table modified during sorting"));
        }
        Ok(is_less)
    }

    #[inline(always)]
    fn swap(&mut self, a: usize, b: usize) -> Result<()> {
        subject(&self.call)?.swap(&self.call, a as isize + 1, b as isize + 1)
    }
}

/// Sorts elements that are all numbers or all strings, if equal ones are alike in every way. Returns whether they were.
fn sort_plain(call: &mut Call<'_>, length: usize) -> Result<bool> {
    if length <= BATCH
        && let Some(numbers) = call.numbers_mut(0)
    {
        if numbers.iter().all(|&number| is_plain(number)) {
            numbers.sort_unstable_by(f64::compare);
        } else {
            quicksort::sort(numbers, length)?;
        }
        return Ok(true);
    }
    let table = subject(call)?;
    Ok(sort_copy::<f64>(call, table, length)? || sort_copy::<Text>(call, table, length)?)
}

/// Whether the number is neither NaN, which has no place in the order, nor -0, which ties with 0.
fn is_plain(number: f64) -> bool {
    !number.is_nan() && number.to_bits() != (-0.0f64).to_bits()
}

impl Sequence for [f64] {
    fn is_less(&mut self, a: usize, b: usize) -> Result<bool> {
        Ok(self[a] < self[b])
    }

    fn swap(&mut self, a: usize, b: usize) -> Result<()> {
        <[f64]>::swap(self, a, b);
        Ok(())
    }
}

/// An element that has a total order in which ties are alike.
trait Plain<'a>: Copy {
    fn new(value: Value<'a>) -> Option<Self>;
    fn value(self) -> Value<'a>;
    fn compare(&self, other: &Self) -> Ordering;
}

impl<'a> Plain<'a> for f64 {
    fn new(value: Value<'a>) -> Option<f64> {
        value.as_number().filter(|&number| is_plain(number))
    }

    fn value(self) -> Value<'a> {
        self.into()
    }

    #[inline(always)]
    fn compare(&self, other: &f64) -> Ordering {
        self.partial_cmp(other).unwrap_or(Ordering::Equal)
    }
}

/// A string, with its first bytes to hand, so that most comparisons do not have to look at it.
#[derive(Clone, Copy)]
struct Text<'a> {
    prefix: u64,
    string: &'a Str,
}

impl<'a> Plain<'a> for Text<'a> {
    #[inline(always)]
    fn new(value: Value<'a>) -> Option<Self> {
        let string = value.as_string().filter(|string| string.len() <= MAX_PLAIN_STRING)?;
        Some(Text { prefix: string.prefix(), string })
    }

    fn value(self) -> Value<'a> {
        self.string.into()
    }

    #[inline(always)]
    fn compare(&self, other: &Self) -> Ordering {
        self.prefix.cmp(&other.prefix).then_with(|| self.string.bytes().cmp(other.string.bytes()))
    }
}

/// Sorts the table's elements if they are all `T`s and there is memory for a copy, and returns whether it did.
fn sort_copy<'a, T: Plain<'a>>(vm: &'a Vm, table: &Table, length: usize) -> Result<bool> {
    if !vm.has_room_for(length * size_of::<T>()) {
        return Ok(false);
    }
    let mut copy = SmallVec::<[T; 16]>::new();
    for key in 1..length + 1 {
        let Some(element) = T::new(table.get_at(vm, key as isize)) else { return Ok(false) };
        if key == 1 {
            copy.try_reserve_exact(length).map_err(|_| Error::MEMORY)?;
        }
        copy.push(element);
    }
    let copy = copy.as_mut_slice();
    sort_in_batches(vm, copy)?;
    table.set_list(vm, 0, length, |index| copy[index].value())?;
    Ok(true)
}

fn sort_in_batches<'a, T: Plain<'a>>(vm: &Vm, elements: &mut [T]) -> Result<()> {
    vm.check_interrupt()?;
    if elements.len() <= BATCH {
        elements.sort_unstable_by(T::compare);
        return Ok(());
    }
    let (lower, _, upper) = elements.select_nth_unstable_by(elements.len() / 2, T::compare);
    sort_in_batches(vm, lower)?;
    sort_in_batches(vm, upper)
}
