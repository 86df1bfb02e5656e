//! Iteration: the array part in order, and then the other keys in order of insertion.

use super::{Table, array_index};
use crate::{Result, Value, Vm, operation_error};

/// A place in a table's order of iteration. It stays valid while keys are changed or removed, but not added.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Cursor(pub u32);

impl Cursor {
    /// The first place in the keyed part. It is past any array, so that the array's length can change.
    pub(crate) const KEYED: usize = 1 << 30;
}

impl Table {
    /// The first key and value at or after `cursor`, which it moves past them.
    #[inline]
    pub fn advance<'a>(&self, vm: &'a Vm, cursor: &mut Cursor) -> Option<(Value<'a>, Value<'a>)> {
        let start = cursor.0 as usize;
        let starts_with_hole = start == 0 && self.values().first().is_some_and(|first| first.get().is_nil());
        for index in if starts_with_hole { self.skip_first_holes(vm) } else { start }..self.array_length() {
            let value = self.element(vm, index);
            if !value.is_nil() {
                cursor.0 = index as u32 + 1;
                return Some(((index + 1).into(), value));
            }
        }
        let (position, key, value) = self.keyed_from(vm, start.saturating_sub(Cursor::KEYED))?;
        cursor.0 = (Cursor::KEYED + position + 1) as u32;
        Some((key, value))
    }

    /// The position, key and value of the first live entry of the keyed part at or after `start`.
    #[inline(always)]
    pub(crate) fn keyed_from<'a>(&self, vm: &'a Vm, start: usize) -> Option<(usize, Value<'a>, Value<'a>)> {
        let Some(dictionary) = self.dictionary() else {
            let (fields, names) = (self.fields(), self.shape.get().get().names());
            let position = (start..fields.len()).find(|&position| !fields[position].get().is_nil())?;
            return Some((
                position,
                Value::object(crate::value::tag::SHORT_STRING, names[position].get()),
                fields[position].get(),
            ));
        };
        let (entries, first) = (dictionary.entries(), dictionary.first_live.get() as usize);
        let found = (start.max(first)..entries.len()).find(|&position| {
            let entry = &entries[position];
            !(self.readable(vm, entry).get().is_nil() || self.has_guarded_dictionary() && vm.gc.is_dead(entry.key()))
        });
        if start <= first {
            dictionary.first_live.set(found.unwrap_or(entries.len()) as u32);
        }
        found.map(|position| (position, dictionary.key(&entries[position]), entries[position].value.get()))
    }

    /// Every key and value, in order.
    pub fn pairs<'a>(&'a self, vm: &'a Vm) -> impl Iterator<Item = (Value<'a>, Value<'a>)> {
        let mut cursor = Cursor::default();
        std::iter::from_fn(move || self.advance(vm, &mut cursor))
    }

    /// The key and value that follow `key`, or the first ones if it is `nil`.
    pub fn next<'a>(&self, vm: &'a Vm, key: Value<'_>) -> Result<Option<(Value<'a>, Value<'a>)>> {
        let keyed = || match self.dictionary() {
            Some(dictionary) => dictionary.find(vm, key).map(|entry| dictionary.position(entry)),
            None => self.shape.get().find(key.as_short_string()?),
        };
        let start = match key.as_number().and_then(array_index) {
            _ if key.is_nil() => 0,
            Some(index) if index < self.array_capacity() => index + 1,
            _ => Cursor::KEYED + 1 + keyed().ok_or(operation_error!("invalid key to 'next'"))?,
        };
        Ok(self.advance(vm, &mut Cursor(start as u32)))
    }
}
