//! The modules that have been loaded, and those that are being.
//!
//! A module that uses `export` always returns a table. So if it is required again before it has finished, it can be
//! given out as an empty table that refuses to be used, and that is filled in afterwards.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::{Error, FromLuwu, Luwu, LuwuString, Result, Table, Value};

#[derive(Default)]
pub(crate) struct Cache(RefCell<HashMap<String, Entry>>);

#[derive(Clone)]
enum Entry {
    /// It is running and uses `export`. It has a stand-in once a cycle has asked for one.
    Running(Option<Table>),
    Loaded(Value),
}

impl Cache {
    pub fn get(&self, luwu: &Luwu, key: &str) -> Result<Option<Value>> {
        let entry = self.0.borrow().get(key).cloned();
        Ok(match entry {
            None => None,
            Some(Entry::Loaded(value)) => Some(value),
            Some(Entry::Running(stand_in)) => {
                let stand_in = stand_in.map_or_else(|| create_stand_in(luwu), Ok)?;
                self.0.borrow_mut().insert(key.to_owned(), Entry::Running(Some(stand_in.clone())));
                Some(Value::Table(stand_in))
            }
        })
    }

    /// Caches what `run` gives. As in Luau, a module that fails or returns `nil` is run again the next time.
    pub fn fill(&self, key: String, uses_export: bool, run: impl FnOnce() -> Result<Value>) -> Result<Value> {
        if uses_export {
            self.0.borrow_mut().insert(key.clone(), Entry::Running(None));
        }
        let running = Running { cache: self, key: &key };
        let value = match (run()?, running.finish()) {
            (Value::Table(exports), Some(Entry::Running(Some(stand_in)))) => {
                copy_exports(&exports, &stand_in)?;
                Value::Table(stand_in)
            }
            (value, _) => value,
        };
        drop(running);
        if !value.is_nil() {
            self.0.borrow_mut().insert(key, Entry::Loaded(value.clone()));
        }
        Ok(value)
    }

    pub fn clear(&self) {
        self.0.borrow_mut().retain(|_, entry| matches!(entry, Entry::Running(_)));
    }
}

/// Takes a module out of the cache when its run ends, even in a panic.
struct Running<'a> {
    cache: &'a Cache,
    key: &'a str,
}

impl Running<'_> {
    fn finish(&self) -> Option<Entry> {
        self.cache.0.borrow_mut().remove(self.key)
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.finish();
    }
}

fn create_stand_in(luwu: &Luwu) -> Result<Table> {
    let metatable = luwu.create_table()?;
    for (metamethod, verb) in [("__index", "access"), ("__newindex", "set")] {
        let refuse = move |luwu: &Luwu, (_, key): (Value, Value)| -> Result<()> {
            let name = LuwuString::from_luwu(key, luwu).and_then(|key| key.to_string_lossy());
            let name = name.as_deref().unwrap_or("unknown");
            Err(Error::runtime(format_args!(
                "Cannot {verb} the exported field '{name}' because it has a cyclic dependency on its requiring module"
            )))
        };
        metatable.raw_set(metamethod, luwu.create_function(refuse)?)?;
    }
    metatable.lock_as_metatable()?;
    let stand_in = luwu.create_table()?;
    stand_in.set_metatable(Some(metatable))?;
    stand_in.set_readonly(true)?;
    Ok(stand_in)
}

fn copy_exports(exports: &Table, stand_in: &Table) -> Result<()> {
    stand_in.set_readonly(false)?;
    for pair in exports.pairs::<Value, Value>() {
        let (key, value) = pair?;
        stand_in.raw_set(key, value)?;
    }
    stand_in.set_metatable(exports.metatable()?)?;
    stand_in.set_readonly(true)
}
