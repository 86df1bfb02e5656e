//! Operations on many of a table's slots at once, with one write barrier for all of them.

use std::ops::Range;
use std::ptr;

use super::site::MAX_INLINE_ELEMENTS;
use super::{ArrayKind, Dictionary, MAX_ARRAY, Shape, Table};
use crate::native::Sink;
use crate::value::Slot;
use crate::{Arguments, Result, Results, Str, Value, Vm};

/// The values of a run of a table's keys, as a leaf function's results.
struct Elements<'a> {
    vm: &'a Vm,
    table: &'a Table,
    first: isize,
    count: usize,
}

impl<'a> Results<'a> for Elements<'a> {
    #[inline(always)]
    fn deliver<S: Sink>(self, sink: S) -> Result<S::Output> {
        let Elements { vm, table, first, count } = self;
        if let Some(numbers) = table.numbers().get(indices(first, count)) {
            sink.accept(numbers.len(), |index| numbers[index].get().into())
        } else if let Some(slots) = table.plain_values().get(indices(first, count)) {
            sink.accept(slots.len(), |index| slots[index].get())
        } else {
            sink.accept(count, |index| table.get_at(vm, first + index as isize))
        }
    }
}

/// The array slots of `count` keys from `first`. They are past any array if the keys start below 1.
#[inline(always)]
fn indices(first: isize, count: usize) -> Range<usize> {
    let start = (first as usize).wrapping_sub(1);
    start..start.saturating_add(count)
}

impl Vm {
    /// A table whose array part is exactly `count` slots, with `value(index)` in each, from index 0.
    #[inline]
    pub fn list<'v>(&self, count: usize, value: impl FnMut(usize) -> Value<'v>) -> Result<&Table> {
        let table = self.table_with_capacity(count, 0)?;
        table.set_list(self, 0, count, value)?;
        Ok(table)
    }

    /// Like `table_with_capacity`, with an array part that is ready for values of the type of `example`.
    pub fn table_for(&self, example: Value<'_>, elements: usize, fields: usize) -> Result<&Table> {
        if example.as_number().is_some() || elements <= MAX_INLINE_ELEMENTS {
            return self.table_with_capacity(elements, fields);
        }
        let table = self.table_with_capacity(0, fields)?;
        table.grow_array(self, ArrayKind::Values, elements)?;
        Ok(table)
    }

    /// A table whose array part is exactly `count` slots, with `value` in each.
    pub fn filled_list(&self, count: usize, value: Value<'_>) -> Result<&Table> {
        if value.is_nil() {
            return self.table_with_capacity(count, 0);
        }
        self.full_list(value, 0, std::iter::repeat_n(value, count))
    }

    /// A table with `values` in its array part, and room for `fields` named fields.
    pub fn argument_list(&self, values: Arguments<'_>, fields: usize) -> Result<&Table> {
        let example = values.values().find(|value| value.as_number().is_none()).unwrap_or(0.0.into());
        let table = self.full_list(example, fields, values.values())?;
        if !table.has_numbers() {
            table.forget_border();
        }
        Ok(table)
    }

    /// A table with a slot for each of `values`, which are all numbers if `example` is one.
    #[inline(always)]
    fn full_list<'v>(
        &self,
        example: Value<'_>,
        fields: usize,
        values: impl ExactSizeIterator<Item = Value<'v>>,
    ) -> Result<&Table> {
        let count = values.len();
        let table = self.table_for(example, count, fields)?;
        let array = table.array.get();
        // SAFETY: the array has `count` slots, and unless they are inline, which have room for either kind, they are of
        // the kind that is written. Both callers' iterators are as long as they say. A new table needs no barrier.
        unsafe {
            if example.as_number().is_some() || count == 0 {
                values.enumerate().for_each(|(index, value)| array.cast::<u64>().add(index).write(value.payload));
            } else {
                table.array_kind.set(ArrayKind::Values);
                values.enumerate().for_each(|(index, value)| array.cast::<Slot>().add(index).write(Slot::new(value)));
            }
        }
        table.length.set(count as u32);
        Ok(table)
    }
}

impl Table {
    /// The boxed elements in use, unless some of them may be dead.
    #[inline(always)]
    fn plain_values(&self) -> &[Slot] {
        if self.array_kind.get() == ArrayKind::Values { self.values() } else { &[] }
    }

    /// The values of the `count` keys from `first`. The caller checks [`MAX_RESULTS`](crate::MAX_RESULTS).
    #[inline(always)]
    pub fn elements<'a>(&'a self, vm: &'a Vm, first: isize, count: usize) -> impl Results<'a> {
        Elements { vm, table: self, first, count }
    }

    /// The values of the `count` keys from `first` with `separator` between them, if they are strings in the array part.
    #[inline]
    pub fn try_join<'a>(&self, vm: &'a Vm, first: isize, count: usize, separator: &[u8]) -> Option<Result<&'a Str>> {
        vm.join_strings(self.plain_values().get(indices(first, count))?, separator)
    }

    /// Exchanges the values of two keys, without `__index` or `__newindex`.
    #[inline(always)]
    pub fn swap(&self, vm: &Vm, a: isize, b: isize) -> Result<()> {
        let [first, second] = [a, b].map(|key| (key as usize).wrapping_sub(1));
        if !self.is_frozen() {
            if let (Some(first), Some(second)) = (self.numbers().get(first), self.numbers().get(second)) {
                first.set(second.replace(first.get()));
                return Ok(());
            }
            if let (Some(first), Some(second)) = (self.plain_values().get(first), self.plain_values().get(second))
                && let (at_a, at_b) = (first.get(), second.get())
                && !(at_a.is_nil() || at_b.is_nil())
            {
                self.store(vm, first, at_b);
                self.store(vm, second, at_a);
                return Ok(());
            }
        }
        self.swap_slowly(vm, a, b)
    }

    #[cold]
    fn swap_slowly(&self, vm: &Vm, a: isize, b: isize) -> Result<()> {
        let (at_a, at_b) = (self.get_at(vm, a), self.get_at(vm, b));
        self.set_at(vm, a, at_b)?;
        self.set_at(vm, b, at_a)
    }

    /// Gives the array at least `size` slots, as a constructor does.
    fn reserve_elements(&self, vm: &Vm, size: usize) -> Result<()> {
        vm.gc.settle(self);
        if size > self.array_size() { self.grow_array(vm, self.array_kind.get(), size) } else { Ok(()) }
    }

    /// Stores `value(index)` for each index below `count`, from the key `start + 1` on, all in the array part.
    #[inline]
    pub fn set_list<'v>(
        &self,
        vm: &Vm,
        start: usize,
        count: usize,
        mut value: impl FnMut(usize) -> Value<'v>,
    ) -> Result<()> {
        self.check_writable()?;
        let end = start.saturating_add(count);
        self.reserve_elements(vm, end)?;
        if end > self.array_capacity() {
            self.reallocate_array(vm, self.array_kind.get(), self.array_size())?;
        }
        (0..count).try_for_each(|index| {
            let value = value(index);
            let is_done = match value.is_nil() {
                // A hole past the end is already there.
                true => start + index >= self.array_length(),
                false => !self.needs_barrier(vm, value) && self.try_put(start + index, value),
            };
            if is_done { Ok(()) } else { self.place(vm, start + index, value) }
        })
    }

    /// Fills the array part of a table fresh from `create`, which has exactly one inline slot for each item.
    #[inline(always)]
    pub(crate) fn fill_fresh(&self, items: &[Slot]) {
        let array = self.array.get();
        let items = &items[..items.len().min(self.array_capacity())];
        // SAFETY: inline slots have room for either kind, and all of them are written.
        unsafe {
            if items.iter().all(|item| item.get().as_number().is_some()) {
                for (index, item) in items.iter().enumerate() {
                    array.cast::<u64>().add(index).write_volatile(item.get().payload);
                }
            } else {
                self.array_kind.set(ArrayKind::Values);
                for (index, item) in items.iter().enumerate() {
                    (*array.cast::<Slot>().add(index)).set(item.get());
                }
            }
        }
        self.length.set(items.len() as u32);
    }

    /// Gives a table with no keyed part the names of `shape`, with `value(position)` in each field.
    pub(crate) fn set_fields<'v>(&self, vm: &Vm, shape: &Shape, value: impl Fn(usize) -> Value<'v>) -> Result<()> {
        if shape.count() > usize::from(self.field_capacity.get()) {
            self.reserve_fields(vm, shape.count())?;
        }
        for position in 0..shape.count() {
            // SAFETY: there is room for every field, and each is written before the shape names it.
            unsafe { self.field_at(position * size_of::<Slot>()) }.set(value(position));
        }
        self.shape.set(shape.into());
        vm.gc.rescan(&self.header);
        Ok(())
    }

    /// Copies the `count` values from the key `from` on in `source` to the keys from `to` on, if that takes only a
    /// copy of array slots. The ranges may overlap. If it returns false, the caller moves them one by one.
    pub fn try_move(&self, vm: &Vm, to: isize, source: &Table, from: isize, count: usize) -> Result<bool> {
        self.check_writable()?;
        let (to, from) = ((to as usize).wrapping_sub(1), (from as usize).wrapping_sub(1));
        let end = to.saturating_add(count);
        if from.saturating_add(count) > source.array_length() || to > self.array_length() || end > MAX_ARRAY {
            return Ok(false);
        }
        vm.gc.settle(source);
        vm.gc.settle(self);
        if end > self.array_capacity() || end > self.array_size() {
            // Doubling keeps repeated appends linear, and a first copy gets exactly what it needs.
            let size = if to == 0 { end } else { end.next_power_of_two() };
            self.grow_array(vm, if source.has_numbers() { self.array_kind.get() } else { ArrayKind::Values }, size)?;
        }
        if !source.has_numbers() {
            self.box_elements(vm)?;
        }
        if source.has_numbers() && !self.has_numbers() {
            let numbers = &source.numbers()[from..from + count];
            self.slots()[to..end].iter().zip(numbers).for_each(|(slot, number)| slot.set(number.get().into()));
        } else {
            let size = if self.has_numbers() { size_of::<f64>() } else { size_of::<Slot>() };
            // SAFETY: the arrays are of one kind, the source range is in use and the target is within the capacity.
            unsafe { ptr::copy(source.array.get().add(from * size), self.array.get().add(to * size), count * size) };
            vm.gc.range_barrier(self, to..end);
        }
        if end >= self.array_length() {
            self.length.set(end as u32);
            if self.values().last().is_some_and(|last| last.get().is_nil()) {
                self.forget_border();
            }
        }
        Ok(true)
    }

    /// The array part, if it is all numbers.
    ///
    /// # Safety
    /// Nothing else uses the table while the slice lives.
    pub(crate) unsafe fn numbers_mut<'a>(&self) -> Option<&'a mut [f64]> {
        // SAFETY: the first `length` elements are numbers, and the caller makes the access exclusive.
        self.has_numbers()
            .then(|| unsafe { std::slice::from_raw_parts_mut(self.array.get().cast(), self.array_length()) })
    }

    /// Removes every key. The table keeps its memory.
    pub fn clear(&self, vm: &Vm) -> Result<()> {
        self.check_writable()?;
        self.invalidate(vm);
        vm.gc.settle(self);
        self.values().iter().for_each(|slot| slot.set(Value::NIL));
        self.length.set(0);
        match self.dictionary() {
            Some(dictionary) => dictionary.clear(vm),
            None => self.shape.set(vm.shapes.empty.get()),
        }
        Ok(())
    }

    /// A writable copy, with the same metatable.
    pub fn duplicate<'a>(&self, vm: &'a Vm) -> Result<&'a Table> {
        vm.gc.settle(self);
        let example = if self.has_numbers() { 0.0.into() } else { Value::NIL };
        let copy = vm.table_for(example, self.array_capacity(), self.fields().len())?;
        copy.metatable.set(self.metatable.get());
        if !self.has_numbers() {
            copy.box_elements(vm)?;
        }
        let bytes = size_of_val(self.numbers()) + size_of_val(self.values());
        // SAFETY: the copy is new, and its array has the same kind and capacity.
        unsafe { copy.array.get().copy_from_nonoverlapping(self.array.get(), bytes) };
        copy.length.set(self.length.get());
        for flag in [Table::SPARE, Table::MEASURED] {
            copy.header.set(flag, self.header.has(flag));
        }
        match self.dictionary().map(Dictionary::storage) {
            Some(original) => {
                let storage = vm.allocate_storage(&copy.header, original.size)?;
                // SAFETY: the storage is fresh and of the same size, and a dictionary holds no pointer into itself.
                copy.install(vm, unsafe {
                    storage.start.copy_from_nonoverlapping(original.start, original.size);
                    &*storage.start.cast()
                });
            }
            None => copy.set_fields(vm, &self.shape.get(), |position| self.fields()[position].get())?,
        }
        Ok(copy)
    }
}
