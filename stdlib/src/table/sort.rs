//! `table.sort`. Where a script could tell how ties were left it uses [`quicksort`], and elsewhere Rust's faster sort.

use std::cmp::Ordering;

use luwu_vm::{Call, Comparator, Error, Flow, Function, Result, Str, Table, Value, Vm, error};

use super::quicksort::{self, Sequence};
use super::subject;

/// The index of the argument that compares.
const COMPARATOR: usize = 1;

/// The most elements that are sorted between two checks for an interrupt.
const BATCH: usize = 1 << 18;

/// The most elements that are sorted with no allocation.
const FEW: usize = 16;

/// The longest string that is compared without a check for an interrupt.
const MAX_PLAIN_STRING: usize = 4096;

pub(super) fn sort(mut call: Call<'_>) -> Result<Flow> {
    subject(&call)?.check_writable()?;
    let length = subject(&call)?.len(&call);
    let has_comparator = call.argument::<Option<&Function>>(COMPARATOR)?.is_some();
    if length > 1 && (has_comparator || !sort_plain(&mut call, length)?) {
        let by_script = call.comparing(|comparator| quicksort::sort(&mut ByScript { comparator, length }, length));
        by_script.unwrap_or_else(|| quicksort::sort(&mut InTable { call, length }, length))?;
    }
    Ok(Flow::results(0))
}

/// Elements that a script function compares. They stay in the table, where it sees them.
struct ByScript<'a, 'vm> {
    comparator: &'a mut Comparator<'vm>,
    length: usize,
}

impl Sequence for ByScript<'_, '_> {
    #[inline(always)]
    fn is_less(&mut self, a: usize, b: usize) -> Result<bool> {
        let is_less = self.comparator.compare(a as isize + 1, b as isize + 1)?;
        let (vm, table) = self.comparator.subject();
        check_length(vm, table, self.length).map(|()| is_less)
    }

    #[inline(always)]
    fn swap(&mut self, a: usize, b: usize) -> Result<()> {
        let (vm, table) = self.comparator.subject();
        table.swap(vm, a as isize + 1, b as isize + 1)
    }
}

/// Elements that are compared by a native function, or by `<`, which may call a script.
struct InTable<'vm> {
    call: Call<'vm>,
    length: usize,
}

impl Sequence for InTable<'_> {
    fn is_less(&mut self, a: usize, b: usize) -> Result<bool> {
        let call = &mut self.call;
        let (table, comparator) = (subject(call)?, call.get(COMPARATOR).as_function());
        call.check_interrupt_before(|| table.get_at(call, a as isize + 1).as_string().map_or(0, Str::len))?;
        let has_comparator = comparator.map(|function| call.push(function)).transpose()?.is_some();
        call.push(table.get_at(call, a as isize + 1))?;
        call.push(table.get_at(call, b as isize + 1))?;
        let is_less = if has_comparator {
            call.call_for_one(2)?;
            call.pop().is_truthy()
        } else {
            call.less_than()?
        };
        check_length(call, subject(call)?, self.length).map(|()| is_less)
    }

    fn swap(&mut self, a: usize, b: usize) -> Result<()> {
        subject(&self.call)?.swap(&self.call, a as isize + 1, b as isize + 1)
    }
}

/// Fails if a comparison has added to the table.
#[inline(always)]
fn check_length(vm: &Vm, table: &Table, length: usize) -> Result<()> {
    // Moving holes about can change the length too, but cannot put anything after the last element.
    if table.len(vm) != length && !table.get_at(vm, length as isize + 1).is_nil() {
        return Err(error!("table modified during sorting"));
    }
    Ok(())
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
        self.prefix.cmp(&other.prefix).then_with(|| self.string.compare(other.string))
    }
}

/// Sorts the table's elements if they are all `T`s and there is memory for a copy, and returns whether it did.
fn sort_copy<'a, T: Plain<'a>>(vm: &'a Vm, table: &Table, length: usize) -> Result<bool> {
    if !vm.has_room_for(length * size_of::<T>()) {
        return Ok(false);
    }
    let element = |index: usize| T::new(table.get_at(vm, index as isize + 1));
    let Some(first) = element(0) else { return Ok(false) };
    let (mut few, mut many) = ([first; FEW], Vec::new());
    let copy = match few.get_mut(..length) {
        Some(few) => few,
        None => {
            many.try_reserve_exact(length).map_err(|_| Error::MEMORY)?;
            many.resize(length, first);
            &mut many[..]
        }
    };
    for (index, place) in copy.iter_mut().enumerate().skip(1) {
        let Some(next) = element(index) else { return Ok(false) };
        *place = next;
    }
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
