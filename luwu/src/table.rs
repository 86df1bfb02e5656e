//! Tables.

use std::{iter, mem};

use luwu_vm::{self as vm, Cursor, Metamethod};

use crate::handle::{Handle, object_access};
use crate::stack::Stack;
use crate::{FromLuwu, IntoLuwu, Luwu, Result, Value};

/// A handle to a table. The methods that start with `raw_` ignore metamethods.
///
/// ```
/// # let luwu = luwu::Luwu::new();
/// let player = luwu.create_table_from([("x", 3), ("y", 4)])?;
/// player.set("items", ["rope", "lamp"])?;
/// luwu.load("local player = ...; player.x += #player.items").call::<()>(&player)?;
/// assert_eq!(player.get::<i32>("x")?, 5);
///
/// let keys = player.pairs::<String, luwu::Value>().map(|pair| pair.map(|(key, _)| key));
/// assert_eq!(keys.collect::<luwu::Result<Vec<_>>>()?, ["x", "y", "items"]);
/// # Ok::<(), luwu::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Table(pub(crate) Handle);

object_access!(Table, Table, as_table);

impl Luwu {
    /// An empty table.
    #[inline]
    pub fn create_table(&self) -> Result<Table> {
        self.create_table_with_capacity(0, 0)
    }

    /// An empty table with room for the keys from 1 to `elements`, and for about `fields` others.
    #[inline]
    pub fn create_table_with_capacity(&self, elements: usize, fields: usize) -> Result<Table> {
        self.root_large(|vm| Ok(vm.table_with_capacity(elements, fields)?.into()))
    }

    /// A table of these keys and values.
    pub fn create_table_from(&self, pairs: impl IntoIterator<Item = (impl IntoLuwu, impl IntoLuwu)>) -> Result<Table> {
        let mut pairs = pairs.into_iter();
        let table = self.create_table_with_capacity(0, pairs.size_hint().0)?;
        pairs.try_for_each(|(key, value)| table.raw_set(key, value))?;
        Ok(table)
    }

    /// A table of these values, at the keys from 1.
    pub fn create_sequence_from(&self, values: impl IntoIterator<Item = impl IntoLuwu>) -> Result<Table> {
        let values = values.into_iter();
        let table = self.create_table_with_capacity(values.size_hint().0, 0)?;
        let (mut stack, object) = (Stack::open(self)?, table.object(self)?);
        for (value, key) in values.zip(1..) {
            let value = value.into_raw(&stack)?;
            if !object.try_set_at(stack.vm(), key, value) {
                stack.push_raw(value)?;
                stack.retry(|stack| object.set_at(stack.vm(), key, stack.get(0)))?;
                stack.frame().pop();
            }
        }
        Ok(table)
    }
}

impl Table {
    /// `table[key]`
    #[inline]
    pub fn get<V: FromLuwu>(&self, key: impl IntoLuwu) -> Result<V> {
        self.0.enter(|stack| {
            let (key, table) = (key.into_raw(stack)?, self.object(stack.luwu())?);
            if let Some(value) = table.try_index(stack.vm(), key) {
                return V::from_raw(value, stack);
            }
            stack.push(self)?;
            stack.push_raw(key)?;
            stack.run(|call| call.index())?;
            stack.read(0)
        })
    }

    /// `table[key] = value`
    #[inline]
    pub fn set(&self, key: impl IntoLuwu, value: impl IntoLuwu) -> Result<()> {
        self.store(key, value, false)
    }

    #[inline(always)]
    fn store(&self, key: impl IntoLuwu, value: impl IntoLuwu, is_raw: bool) -> Result<()> {
        #[inline(never)]
        fn in_full(stack: &mut Stack<'_>, table: &Table, is_raw: bool) -> Result<()> {
            let (object, key) = (table.object(stack.luwu())?, stack.base());
            if is_raw {
                return stack.retry(|stack| object.set(stack.vm(), stack.get(0), stack.get(1)));
            }
            stack.push(table)?;
            stack.run(|call| {
                [key, key + 1].into_iter().try_for_each(|at| call.push(call.get(at))).and_then(|()| call.assign())
            })
        }
        self.0.enter(|stack| {
            stack.push(key)?;
            let (value, table) = (value.into_raw(stack)?, self.object(stack.luwu())?);
            let is_raw = is_raw || table.is_assigned_raw();
            if is_raw && table.set_member(stack.vm(), stack.get(0), value, false).is_ok() {
                return Ok(());
            }
            stack.push_raw(value)?;
            in_full(stack, self, is_raw)
        })
    }

    /// `table[key] ~= nil`
    pub fn contains_key(&self, key: impl IntoLuwu) -> Result<bool> {
        self.get::<Value>(key).map(|value| !value.is_nil())
    }

    /// `#table`
    pub fn len(&self) -> Result<usize> {
        self.0.enter(|stack| {
            let table = self.object(stack.luwu())?;
            let Some(handler) = stack.vm().metamethod(table.into(), Metamethod::Len) else {
                return Ok(table.len(stack.vm()));
            };
            stack.push_raw(handler)?;
            stack.push(self)?;
            stack.run(|call| call.call_for_one(1))?;
            stack.read(0)
        })
    }

    /// Whether it has no keys of any kind.
    pub fn is_empty(&self) -> Result<bool> {
        self.inspect(|vm, table| Ok(table.pairs(vm).next().is_none()))
    }

    /// `rawget(table, key)`
    #[inline]
    pub fn raw_get<V: FromLuwu>(&self, key: impl IntoLuwu) -> Result<V> {
        self.0.enter(|stack| {
            let key = key.into_raw(stack)?;
            V::from_raw(self.object(stack.luwu())?.get(stack.vm(), key), stack)
        })
    }

    /// `rawset(table, key, value)`
    #[inline]
    pub fn raw_set(&self, key: impl IntoLuwu, value: impl IntoLuwu) -> Result<()> {
        self.store(key, value, true)
    }

    /// `rawlen(table)`
    #[inline]
    pub fn raw_len(&self) -> Result<usize> {
        self.inspect(|vm, table| Ok(table.len(vm)))
    }

    /// Appends `value`, as `table.insert` does.
    #[inline]
    pub fn raw_push(&self, value: impl IntoLuwu) -> Result<()> {
        self.0.enter(|stack| {
            stack.push(value)?;
            let table = self.object(stack.luwu())?;
            stack.retry(|stack| table.set_at(stack.vm(), table.len(stack.vm()) as isize + 1, stack.get(0)))
        })
    }

    /// Removes every key, and keeps the memory.
    pub fn clear(&self) -> Result<()> {
        self.inspect(|vm, table| table.clear(vm))
    }

    /// Its metatable, whatever `__metatable` says.
    pub fn metatable(&self) -> Result<Option<Table>> {
        self.0.luwu()?.metatable(self)
    }

    /// Replaces its metatable, whatever `__metatable` says.
    pub fn set_metatable(&self, metatable: Option<Table>) -> Result<()> {
        self.0.enter(|stack| {
            let metatable = metatable.as_ref().map(|metatable| metatable.object(stack.luwu())).transpose()?;
            stack.check(self.object(stack.luwu())?.set_metatable(stack.vm(), metatable))
        })
    }

    /// Whether it is frozen.
    pub fn is_readonly(&self) -> Result<bool> {
        self.inspect(|_, table| Ok(table.is_frozen()))
    }

    /// Freezes it, or makes it writable again.
    pub fn set_readonly(&self, readonly: bool) -> Result<()> {
        self.inspect(|vm, table| {
            table.set_frozen(vm, readonly);
            Ok(())
        })
    }

    /// Hides this metatable from scripts, and freezes it.
    pub(crate) fn lock_as_metatable(&self) -> Result<()> {
        self.raw_set(Metamethod::Metatable.name(), "The metatable is locked")?;
        self.set_readonly(true)
    }

    /// Its keys and values: those from 1 in order, and then the others in the order that they were added.
    ///
    /// Meanwhile keys may be changed or removed. If one is added, others may be missed or seen twice.
    pub fn pairs<K: FromLuwu, V: FromLuwu>(&self) -> impl Iterator<Item = Result<(K, V)>> {
        let mut cursor = Cursor::default();
        self.walk(move |stack, table| {
            let Some((key, value)) = table.advance(stack.vm(), &mut cursor) else { return Ok(None) };
            stack.push_raw(value)?;
            Ok(Some((K::from_raw(key, stack)?, stack.read(0)?)))
        })
    }

    /// Its values from the key 1 up to the first `nil`, as `ipairs` gives them.
    pub fn sequence_values<V: FromLuwu>(&self) -> impl Iterator<Item = Result<V>> {
        let mut key = 0;
        self.walk(move |stack, table| {
            key += 1;
            let value = Some(table.get_at(stack.vm(), key)).filter(|value| !value.is_nil());
            value.map(|value| V::from_raw(value, stack)).transpose()
        })
    }

    /// Takes `step` until it gives nothing. An item that does not convert can be skipped, but a VM that cannot be
    /// entered ends the walk.
    fn walk<T>(
        &self,
        mut step: impl FnMut(&Stack<'_>, &vm::Table) -> Result<Option<T>>,
    ) -> impl Iterator<Item = Result<T>> {
        let mut is_over = false;
        let items = iter::from_fn(move || {
            if mem::replace(&mut is_over, true) {
                return None;
            }
            let item = self.0.enter(|stack| {
                is_over = false;
                step(stack, self.object(stack.luwu())?)
            });
            item.transpose()
        });
        items.fuse()
    }
}
