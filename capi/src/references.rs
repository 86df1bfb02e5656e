//! The three kinds of reference: in the registry, in the VM's pool, and weak ones that the host's own collector keeps.

use std::cell::{Cell, RefCell};
use std::ffi::c_int;

use luwu_vm::{Metamethod, References, Result, Table, Value};

use crate::state::State;

const NO_REFERENCE: c_int = -2;
const NIL_REFERENCE: c_int = -1;

type Mark = extern "C" fn(State, c_int);
type HostCollector = extern "C" fn(State, Option<Mark>);

/// Makes a reference to the value at `index` with `add`, unless it is `nil`.
#[inline(always)]
fn refer(state: State, index: c_int, add: impl Fn(Value<'_>) -> Result<u32>) -> c_int {
    let value = state.value(index);
    if value.is_nil() { NIL_REFERENCE } else { state.retry(|| add(value)) as c_int }
}

/// A reference that has something to release. A destructor may ask while the tables are being freed.
fn releasable(state: State, reference: c_int) -> Option<u32> {
    (reference > 0 && !state.vm().is_closing()).then_some(reference as u32)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_ref(state: State, index: c_int) -> c_int {
    refer(state, index, |value| state.host().registry_references.add(state.vm(), state.vm().registry(), value))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_unref(state: State, reference: c_int) -> c_int {
    if let Some(reference) = releasable(state, reference) {
        state.host().registry_references.release(state.vm(), state.vm().registry(), reference);
    }
    NO_REFERENCE
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_refpool(state: State, index: c_int) -> c_int {
    refer(state, index, |value| state.vm().reference(value))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_unrefpool(state: State, reference: c_int) {
    releasable(state, reference).inspect(|&reference| state.vm().release_reference(reference));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getrefpool(state: State, reference: c_int) -> c_int {
    state.push_typed(state.vm().referenced(reference as u32))
}

#[derive(Default)]
pub struct WeakReferences {
    keys: References,
    /// The number in the pool of a table with weak values, or zero until one is needed.
    table: Cell<u32>,
    collector: Cell<Option<HostCollector>>,
    /// What the host's collector has marked during one call of it.
    marked: RefCell<Vec<c_int>>,
}

impl WeakReferences {
    fn table(&self, state: State) -> Option<&'static Table> {
        state.vm().referenced(self.table.get()).as_table()
    }

    fn add(&self, state: State, value: Value<'_>) -> Result<u32> {
        let vm = state.vm();
        if let Some(table) = self.table(state) {
            return self.keys.add(vm, table, value);
        }
        let (table, metatable) = (vm.table()?, vm.table()?);
        metatable.set_field(vm, Metamethod::Mode.name(), vm.string("v")?)?;
        table.set_metatable(vm, Some(metatable))?;
        self.table.set(vm.reference(table.into())?);
        self.keys.add(vm, table, value)
    }

    fn get(&self, state: State, reference: c_int) -> Value<'static> {
        self.table(state).map_or(Value::NIL, |table| table.get_at(state.vm(), reference as isize))
    }

    pub fn start_cycle(&self, state: State) {
        self.collector.get().inspect(|collector| collector(state, None));
    }

    pub fn keep_reachable(&self, state: State, keep: &mut dyn FnMut(Value<'_>)) {
        extern "C" fn mark(state: State, reference: c_int) {
            state.host().weak_references.marked.borrow_mut().push(reference);
        }
        self.collector.get().inspect(|collector| collector(state, Some(mark)));
        self.marked.take().into_iter().for_each(|reference| keep(self.get(state, reference)));
    }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_weakref(state: State, index: c_int) -> c_int {
    refer(state, index, |value| state.host().weak_references.add(state, value))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_weakunref(state: State, reference: c_int) -> c_int {
    let weak = &state.host().weak_references;
    if let Some(reference) = releasable(state, reference)
        && let Some(table) = weak.table(state)
    {
        weak.keys.release(state.vm(), table, reference);
    }
    NO_REFERENCE
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getweakref(state: State, reference: c_int) -> c_int {
    state.push_typed(state.host().weak_references.get(state, reference))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_setembeddergc(state: State, collector: Option<HostCollector>) {
    state.host().weak_references.collector.set(collector);
}
