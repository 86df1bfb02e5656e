//! Userdata of both kinds: their tags, destructors, metatables and direct fields.

use std::cell::{Cell, OnceCell};
use std::ffi::{c_int, c_void};
use std::ptr;

use luwu_vm::{
    DirectGetter, LightUserdata, Metamethod, NAMED_POINTER_TAGS, Table, Userdata, Value, View, operation_error,
};

use crate::checks::luaL_typeerrorL;
use crate::direct::Shortcuts;
use crate::state::State;
use crate::types::{Destructor, Text};

/// `LUA_UTAG_LIMIT`
pub const TAGS: usize = 128;
/// The tag of a userdata whose last word is a `Destructor`.
const OWN_DESTRUCTOR_TAG: u8 = 128;
/// The same, for a `PlainDestructor`.
const PLAIN_DESTRUCTOR_TAG: u8 = 130;
/// The tag of memory that this crate keeps on the stack.
pub const SCRATCH_TAG: u8 = 131;

type PlainDestructor = extern "C" fn(*mut c_void);

/// What the host has said about a tag.
#[derive(Default)]
pub struct Tag {
    destructor: Cell<Option<Destructor>>,
    pub marker: Cell<Option<Destructor>>,
    /// Its number in the VM's pool of references, or zero.
    metatable: Cell<u32>,
    pub shortcuts: OnceCell<Box<Shortcuts>>,
}

impl State {
    #[inline(always)]
    pub fn tag(self, tag: c_int) -> &'static Tag {
        self.host().tags.get(tag as usize).unwrap_or_else(|| self.fail(operation_error!("invalid userdata tag")))
    }

    #[inline(always)]
    pub fn tag_metatable(self, tag: c_int) -> Option<&'static Table> {
        self.vm().referenced(self.tag(tag).metatable.get()).as_table()
    }

    #[inline(always)]
    fn create_userdata(self, size: usize, tag: u8) -> &'static Userdata {
        let created = self.try_create(
            #[inline(always)]
            move |vm| vm.raw_userdata(size, tag),
        );
        created.unwrap_or_else(|| self.create_userdata_in_full(size, tag))
    }

    #[inline(never)]
    fn create_userdata_in_full(self, size: usize, tag: u8) -> &'static Userdata {
        if c_int::try_from(size).is_err() {
            self.fail(operation_error!("memory allocation error: userdata too big (exceeds maximum of 2.00 GiB)"));
        }
        self.create_last(|vm| vm.raw_userdata(size, tag))
    }

    #[inline(always)]
    fn create_tagged(self, size: usize, tag: c_int) -> &'static Userdata {
        self.tag(tag);
        self.create_userdata(size, tag as u8)
    }

    fn create_with_destructor<D>(self, size: usize, tag: u8, destructor: Option<D>) -> *mut u8 {
        let data = self.create_userdata(size.saturating_add(size_of::<usize>()), tag).as_ptr();
        const { assert!(size_of::<Option<D>>() == size_of::<usize>()) };
        // SAFETY: a word was allocated after the host's bytes.
        unsafe { data.add(size).cast::<Option<D>>().write_unaligned(destructor) };
        data
    }

    fn light_userdata(self, index: c_int) -> Option<LightUserdata> {
        if let View::LightUserdata(pointer) = self.value(index).view() { Some(pointer) } else { None }
    }
}

/// The size that the host asked for.
pub fn size(userdata: &Userdata) -> usize {
    let has_destructor = matches!(userdata.tag(), OWN_DESTRUCTOR_TAG | PLAIN_DESTRUCTOR_TAG);
    userdata.size() - if has_destructor { size_of::<usize>() } else { 0 }
}

#[inline]
pub fn finalize(state: State, userdata: &Userdata) {
    let data = userdata.as_ptr().cast();
    let last = || userdata.as_ptr().wrapping_add(userdata.size() - size_of::<usize>());
    let destructor = match userdata.tag() {
        tag @ ..OWN_DESTRUCTOR_TAG => state.host().tags[usize::from(tag)].destructor.get(),
        // SAFETY: only `create_with_destructor` gives out this tag, and it writes this type there.
        OWN_DESTRUCTOR_TAG => unsafe { last().cast::<Option<Destructor>>().read_unaligned() },
        PLAIN_DESTRUCTOR_TAG => {
            // SAFETY: as above.
            unsafe { last().cast::<Option<PlainDestructor>>().read_unaligned() }.inspect(|destructor| destructor(data));
            None
        }
        _ => None,
    };
    destructor.inspect(|destructor| destructor(state, data));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_newuserdatatagged(state: State, size: usize, tag: c_int) -> *mut u8 {
    state.create_tagged(size, tag).as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_newuserdatataggedwithmetatable(state: State, size: usize, tag: c_int) -> *mut u8 {
    let userdata = state.create_tagged(size, tag);
    userdata.set_metatable(state.vm(), state.tag_metatable(tag));
    userdata.as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_newuserdatadtor(state: State, size: usize, destructor: Option<Destructor>) -> *mut u8 {
    state.create_with_destructor(size, OWN_DESTRUCTOR_TAG, destructor)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_newuserdataplaindtor(
    state: State,
    size: usize,
    destructor: Option<PlainDestructor>,
) -> *mut u8 {
    state.create_with_destructor(size, PLAIN_DESTRUCTOR_TAG, destructor)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_touserdata(state: State, index: c_int) -> *mut u8 {
    state.read(index, |value| match value.view() {
        View::Userdata(userdata) => userdata.as_ptr(),
        View::LightUserdata(pointer) => ptr::with_exposed_provenance_mut(pointer.address),
        _ => ptr::null_mut(),
    })
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_touserdatatagged(state: State, index: c_int, tag: c_int) -> *mut u8 {
    state.read(index, move |value| match value.as_userdata() {
        Some(userdata) if c_int::from(userdata.tag()) == tag => userdata.as_ptr(),
        _ => ptr::null_mut(),
    })
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_checkudatatagged(state: State, index: c_int, tag: c_int) -> *mut u8 {
    let data = lua_touserdatatagged(state, index, tag);
    if data.is_null() { luaL_typeerrorL(state, index, lua_getuserdataname(state, tag)) } else { data }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn luaL_checkudata(state: State, index: c_int, name: Text) -> *mut u8 {
    let (data, vm) = (lua_touserdata(state, index), state.vm());
    let wanted = vm.registry().get(vm, state.name(name).into()).as_table();
    match vm.metatable(state.value(index)).zip(wanted) {
        Some((actual, wanted)) if ptr::eq(actual, wanted) && !data.is_null() => data,
        _ => luaL_typeerrorL(state, index, name),
    }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_userdatatag(state: State, index: c_int) -> c_int {
    match state.value(index).as_userdata().map(Userdata::tag) {
        Some(PLAIN_DESTRUCTOR_TAG) => OWN_DESTRUCTOR_TAG.into(),
        tag => tag.map_or(-1, c_int::from),
    }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_setuserdatatag(state: State, index: c_int, tag: c_int) {
    state.tag(tag);
    state.value(index).as_userdata().inspect(|userdata| userdata.set_tag(tag as u8));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_setuserdatadtor(state: State, tag: c_int, destructor: Option<Destructor>) {
    state.tag(tag).destructor.set(destructor);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getuserdatadtor(state: State, tag: c_int) -> Option<Destructor> {
    state.tag(tag).destructor.get()
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_setuserdatamark(state: State, tag: c_int, marker: Option<Destructor>) {
    state.tag(tag).marker.set(marker);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_setuserdatametatable(state: State, tag: c_int) {
    let (tag, metatable) = (state.tag(tag), state.table(-1));
    let old = tag.metatable.replace(state.retry(|| state.vm().reference(metatable.into())));
    if old != 0 {
        state.vm().release_reference(old);
    }
    state.values().discard(1);
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getuserdatametatable(state: State, tag: c_int) {
    state.push(state.tag_metatable(tag));
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getuserdataname(state: State, tag: c_int) -> Text {
    let name =
        state.tag_metatable(tag).and_then(|metatable| metatable.metamethod(state.vm(), Metamethod::Type)?.as_string());
    name.map_or(c"userdata".into(), |name| state.show(name))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_findunuseduserdatatag(state: State) -> c_int {
    let is_unused = |(number, tag): (usize, &Tag)| {
        tag.metatable.get() == 0 && tag.destructor.get().is_none() && !state.vm().has_direct_fields(number as u8)
    };
    state.host().tags.iter().enumerate().position(is_unused).map_or(-1, |number| number as c_int)
}

#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn lua_registeruserdatadirectfieldget(
    state: State,
    tag: c_int,
    name: Text,
    getter: DirectGetter,
) {
    state.tag(tag);
    // SAFETY: the header asks for a getter of this tag's data, which writes only with the functions below.
    unsafe { state.vm().set_direct_field(tag as u8, state.name(name), getter) };
}

type Field<'a> = &'a mut Value<'static>;

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_userdatadirectfield_setnumber(result: Field, number: f64) {
    *result = number.into();
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_userdatadirectfield_setvector(result: Field, x: f32, y: f32, z: f32) {
    *result = [x, y, z].into();
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_userdatadirectfield_setboolean(result: Field, boolean: c_int) {
    *result = (boolean != 0).into();
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_userdatadirectfield_setinteger64(result: Field, integer: i64) {
    *result = integer.into();
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_userdatadirectfield_setnil(result: Field) {
    *result = Value::NIL;
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_tolightuserdata(state: State, index: c_int) -> *mut c_void {
    ptr::with_exposed_provenance_mut(state.light_userdata(index).map_or(0, |pointer| pointer.address))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_tolightuserdatatagged(state: State, index: c_int, tag: c_int) -> *mut c_void {
    if lua_lightuserdatatag(state, index) == tag { lua_tolightuserdata(state, index) } else { ptr::null_mut() }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_lightuserdatatag(state: State, index: c_int) -> c_int {
    state.light_userdata(index).map_or(-1, |pointer| pointer.tag as c_int)
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_setlightuserdataname(state: State, tag: c_int, name: Text) {
    if state.vm().pointer_name(tag as u32).is_none() {
        state.vm().set_pointer_name(tag as u32, state.name(name));
    }
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_getlightuserdataname(state: State, tag: c_int) -> Text {
    state.vm().pointer_name(tag as u32).map_or(Text::NULL, |name| state.show(name))
}

#[unsafe(no_mangle)]
pub extern "C-unwind" fn lua_findunusedlightuserdatatag(state: State) -> c_int {
    (0..NAMED_POINTER_TAGS as c_int).find(|&tag| state.vm().pointer_name(tag as u32).is_none()).unwrap_or(-1)
}
