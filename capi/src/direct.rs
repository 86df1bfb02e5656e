//! Direct access: callbacks that do the work of a tag's `__index`, `__newindex` and `__namecall`, given the data and
//! the atom.
//!
//! Registering one diverts the host function that is the metamethod to a function here. That takes the shortcut when
//! the arguments allow it, and otherwise calls the original, so the VM knows nothing about any of this.

use std::cell::{Cell, RefCell};
use std::ffi::c_int;
use std::ptr;
use std::rc::Rc;

use luwu_vm::{Function, Metamethod, Str, Userdata};

use crate::functions::{divert, original};
use crate::state::State;
use crate::types::CFunction;

type Access = extern "C-unwind" fn(State, *mut u8, c_int, &Cell<u16>, c_int);
type Namecall = extern "C-unwind" fn(State, *mut u8, c_int, &Cell<u16>, c_int) -> c_int;

/// The callback for one metamethod of one tag.
struct Shortcut<F> {
    /// With the metamethod that it stands for, and the reference that keeps that alive.
    callback: Cell<Option<(F, *const Function, u32)>>,
    /// The callback's slots, by atom. They are the last of `tables`.
    slots: Cell<*const [Cell<u16>]>,
    /// A callback that is running may have a slot in a table that has been outgrown.
    tables: RefCell<Vec<Rc<[Cell<u16>]>>>,
}

/// The callbacks of one tag.
pub struct Shortcuts {
    get: Shortcut<Access>,
    set: Shortcut<Access>,
    namecall: Shortcut<Namecall>,
}

impl<F: Copy> Shortcut<F> {
    fn new() -> Shortcut<F> {
        Shortcut { callback: Cell::new(None), slots: Cell::new(&[]), tables: RefCell::default() }
    }

    #[inline(always)]
    fn slots(&self) -> &[Cell<u16>] {
        // SAFETY: nothing is ever removed from `tables`.
        unsafe { &*self.slots.get() }
    }

    fn register(&self, state: State, metamethod: Option<&Function>, callback: Option<F>, diversion: CFunction) {
        self.callback.take().inspect(|&(.., reference)| state.vm().release_reference(reference));
        self.slots().iter().for_each(|slot| slot.set(0));
        if let Some((function, callback)) = metamethod.zip(callback) {
            let reference = state.retry(|| state.vm().reference(function.into()));
            divert(function, diversion);
            self.callback.set(Some((callback, function, reference)));
        }
    }

    /// Has `name` given its atom, and makes a slot for it. Says whether it has one.
    fn prepare(&self, state: State, name: &Str) -> bool {
        let Ok(atom) = usize::try_from(state.atom(name)) else { return false };
        if atom >= self.slots().len() {
            let slot = |atom| self.slots().get(atom).cloned().unwrap_or_default();
            let table: Rc<[Cell<u16>]> = (0..(atom + 1).next_power_of_two()).map(slot).collect();
            self.slots.set(Rc::as_ptr(&table));
            self.tables.borrow_mut().push(table);
        }
        true
    }
}

/// The first argument, and the shortcut that `choose` picks for it, if that stands for the running function.
#[inline(always)]
fn find<F: Copy + 'static>(
    state: State,
    choose: impl FnOnce(&Shortcuts) -> &Shortcut<F>,
) -> Option<(&'static Userdata, &'static Shortcut<F>, F)> {
    let userdata = state.on_stack(1)?.as_userdata()?;
    let shortcut = choose(state.host().tags.get(usize::from(userdata.tag()))?.shortcuts.get()?);
    let (callback, metamethod, _) = shortcut.callback.get()?;
    ptr::eq(state.values().function()?, metamethod).then_some((userdata, shortcut, callback))
}

/// Has `call` use the callback for the first argument and `name`. Otherwise it runs the original, or once the name has
/// a slot, runs the `diversion` again. Those calls are its last steps, so it needs no prologue.
#[inline(always)]
fn take_shortcut<F: Copy + 'static>(
    state: State,
    name: Option<&Str>,
    diversion: CFunction,
    choose: impl Copy + FnOnce(&Shortcuts) -> &Shortcut<F>,
    call: impl FnOnce(F, *mut u8, c_int, &Cell<u16>, c_int) -> c_int,
) -> c_int {
    #[inline(never)]
    fn miss<F: Copy + 'static>(
        state: State,
        name: Option<&Str>,
        diversion: CFunction,
        choose: impl FnOnce(&Shortcuts) -> &Shortcut<F>,
    ) -> c_int {
        match find(state, choose).zip(name) {
            Some(((_, shortcut, _), name)) if shortcut.prepare(state, name) => diversion(state),
            _ => state.0.function().and_then(original).map_or(0, |original| original(state)),
        }
    }
    // An atom that is negative, or not assigned yet, is past any table.
    if let Some(atom) = name.map(|name| name.stored_atom() as u16)
        && let Some((userdata, shortcut, callback)) = find(state, choose)
        && let Some(slot) = shortcut.slots().get(usize::from(atom))
    {
        return call(callback, userdata.as_ptr(), atom.into(), slot, userdata.tag().into());
    }
    miss(state, name, diversion, choose)
}

/// The key, if there are `count` arguments and it is a string.
#[inline(always)]
fn key(state: State, count: usize) -> Option<&'static Str> {
    if state.values().len() == count { state.on_stack(2)?.as_string() } else { None }
}

extern "C-unwind" fn get(state: State) -> c_int {
    take_shortcut(
        state,
        key(state, 2),
        get,
        |all| &all.get,
        |get, data, atom, slot, tag| {
            get(state, data, atom, slot, tag);
            1
        },
    )
}

extern "C-unwind" fn set(state: State) -> c_int {
    take_shortcut(
        state,
        key(state, 3),
        set,
        |all| &all.set,
        |set, data, atom, slot, tag| {
            set(state, data, atom, slot, tag);
            0
        },
    )
}

extern "C-unwind" fn namecall(state: State) -> c_int {
    take_shortcut(
        state,
        state.0.namecall(),
        namecall,
        |all| &all.namecall,
        |call, data, atom, slot, tag| call(state, data, atom, slot, tag),
    )
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_registeruserdatadirectaccess(
    state: State,
    tag: c_int,
    getter: Option<Access>,
    setter: Option<Access>,
    caller: Option<Namecall>,
) -> c_int {
    let Some(metatable) = state.tag_metatable(tag) else { return 0 };
    let own = |metamethod| metatable.metamethod(state.vm(), metamethod)?.as_function();
    let new = || Box::new(Shortcuts { get: Shortcut::new(), set: Shortcut::new(), namecall: Shortcut::new() });
    let shortcuts = state.tag(tag).shortcuts.get_or_init(new);
    shortcuts.get.register(state, own(Metamethod::Index), getter, get);
    shortcuts.set.register(state, own(Metamethod::NewIndex), setter, set);
    shortcuts.namecall.register(state, own(Metamethod::Namecall), caller, namecall);
    1
}
