//! Userdata: bytes of the host's, which scripts can reach only through a metatable or a direct field.

use std::any::{Any, TypeId};
use std::cell::{Cell, UnsafeCell};

use crate::gc::Tracer;
use crate::heap::{Gc, Header, Kind, Object, SCANNED};
use crate::{Error, Result, Str, Table, Value, Vm};

/// How many tags of light userdata can have a name.
pub const NAMED_POINTER_TAGS: usize = 128;

/// A userdata. Its data follows it, aligned to 16 bytes if the allocator's blocks are.
///
/// Its tag is split between the header's flags and the size, so that all of this takes 16 bytes.
#[repr(C, align(8))]
pub struct Userdata {
    pub(crate) header: Header,
    /// Twice the size, plus the tag's highest bit.
    size: Cell<u32>,
    pub(crate) metatable: Cell<Option<Gc<Table>>>,
    #[cfg(target_pointer_width = "32")]
    padding: u32,
}

const _: () = assert!(size_of::<Userdata>() == 16 && SCANNED == 1);

/// The data of a userdata that owns a Rust value.
#[repr(C)]
struct Owned<T> {
    kind: &'static OwnedKind,
    value: T,
}

struct OwnedKind {
    id: TypeId,
    drop: unsafe fn(*mut u8),
}

/// # Safety
/// `data` is an `Owned<T>` that nothing uses again.
unsafe fn drop_owned<T>(data: *mut u8) {
    // SAFETY: the caller's promise is the same.
    unsafe { data.cast::<Owned<T>>().drop_in_place() }
}

impl Userdata {
    /// The tag of one that a script made with `newproxy`.
    pub const PROXY: u8 = 129;
    /// The tag of one that owns a Rust value.
    pub const BOXED: u8 = 255;

    /// Its metatable.
    #[inline(always)]
    pub fn metatable(&self) -> Option<&Table> {
        self.metatable.get().map(Gc::get)
    }

    /// Replaces its metatable.
    #[inline]
    pub fn set_metatable(&self, vm: &Vm, metatable: Option<&Table>) {
        self.metatable.set(metatable.map(Gc::from));
        vm.gc.barrier(&self.header, metatable.into());
    }

    /// The number by which the host tells kinds of userdata apart.
    #[inline(always)]
    pub fn tag(&self) -> u8 {
        self.header.flags.get() >> 1 | (self.size.get() as u8) << 7
    }

    /// Whether that is `tag`.
    #[inline(always)]
    pub fn has_tag(&self, tag: u8) -> bool {
        self.header.flags.get() >> 1 == tag & 0x7f && self.size.get() & 1 == u32::from(tag >> 7)
    }

    /// Replaces its tag, unless the old or the new one is [`BOXED`](Userdata::BOXED).
    pub fn set_tag(&self, tag: u8) {
        if tag != Userdata::BOXED && self.tag() != Userdata::BOXED {
            self.header.flags.update(|flags| flags & SCANNED | tag << 1);
            self.size.update(|size| size & !1 | u32::from(tag >> 7));
        }
    }

    /// The size of its data.
    #[inline(always)]
    pub fn size(&self) -> usize {
        (self.size.get() >> 1) as usize
    }

    /// The start of its data, which stays in place.
    #[inline(always)]
    pub fn as_ptr(&self) -> *mut u8 {
        self.trailer()
    }

    /// The Rust value that it owns, if that is a `T`.
    #[inline(always)]
    pub fn data<T: Any>(&self) -> Option<&T> {
        // SAFETY: the kind says what it is followed by.
        (self.owned_kind()?.id == TypeId::of::<T>()).then(|| unsafe { &(*self.trailer::<Owned<T>>()).value })
    }

    #[inline(always)]
    fn owned_kind(&self) -> Option<&'static OwnedKind> {
        // SAFETY: only `Vm::owning_userdata` gives out this tag, and every `Owned` starts with its kind.
        self.has_tag(Userdata::BOXED).then(|| unsafe { (*self.trailer::<Owned<()>>()).kind })
    }

    /// # Safety
    /// The userdata is dead, and this is the only call.
    #[inline]
    pub(crate) unsafe fn finalize(&self, vm: &Vm) {
        if let Some(kind) = self.owned_kind() {
            // SAFETY: the function is that of the value's type, and nothing uses the value again.
            unsafe { (kind.drop)(self.as_ptr()) };
        } else if let Some(hooks) = vm.hooks() {
            hooks.finalize_userdata(vm, self);
        }
    }
}

/// Reads a field from a userdata's `data` and writes it to `result`, which holds `nil`. It cannot use the VM or fail.
pub type DirectGetter = unsafe extern "C" fn(data: *mut u8, result: *mut Value<'static>);

#[derive(Clone, Copy)]
pub(crate) struct DirectField {
    pub tag: u8,
    pub name: Gc<Str>,
    pub getter: DirectGetter,
}

/// What the host has said about tags.
pub(crate) struct Tags {
    /// An instruction caches a position in it, so entries are never removed. No reference to it is ever kept.
    direct_fields: UnsafeCell<Vec<DirectField>>,
    pub pointer_names: [Cell<Option<Gc<Str>>>; NAMED_POINTER_TAGS],
}

impl Tags {
    pub fn new() -> Tags {
        Tags { direct_fields: UnsafeCell::default(), pointer_names: [const { Cell::new(None) }; NAMED_POINTER_TAGS] }
    }

    #[inline(always)]
    pub fn direct_field(&self, position: usize) -> Option<DirectField> {
        // SAFETY: the only exclusive reference is within `set_direct_field`, which does not call this meanwhile.
        unsafe { &*self.direct_fields.get() }.get(position).copied()
    }

    fn direct_fields(&self) -> impl Iterator<Item = DirectField> {
        (0..).map_while(|position| self.direct_field(position))
    }

    pub fn find_direct_field(&self, tag: u8, name: &Str) -> Option<usize> {
        let is_possible = name.header.has(Str::DIRECT_FIELD) || !name.is_short();
        let is_wanted = |field: DirectField| field.tag == tag && Value::from(field.name).raw_equals(name.into());
        is_possible.then(|| self.direct_fields().position(is_wanted))?
    }

    pub fn trace(&self, tracer: &mut impl Tracer) {
        self.direct_fields().for_each(|field| tracer.object(field.name.get()));
        self.pointer_names.iter().for_each(|name| tracer.optional(name.get()));
    }
}

impl Vm {
    #[inline(always)]
    fn blank_userdata(&self, size: usize, tag: u8) -> Result<&Userdata> {
        let doubled = i32::try_from(size).map_err(|_| Error::MEMORY)? as u32 * 2;
        let userdata = Userdata {
            header: Header::new(Kind::Userdata, tag << 1),
            size: Cell::new(doubled | u32::from(tag >> 7)),
            metatable: Cell::new(None),
            #[cfg(target_pointer_width = "32")]
            padding: 0,
        };
        let userdata = self.allocate(userdata, size)?;
        self.require_finalization(&userdata.header);
        Ok(userdata)
    }

    /// A userdata with no data, whose `__type` is ignored.
    pub fn proxy(&self) -> Result<&Userdata> {
        self.blank_userdata(0, Userdata::PROXY)
    }

    /// A userdata that owns `value`, which needs no more than 8 bytes of alignment, and drops it when collected.
    #[inline]
    pub fn owning_userdata<T: Any>(&self, value: T) -> Result<&Userdata> {
        const { assert!(align_of::<T>() <= align_of::<Userdata>()) };
        let kind = const { &OwnedKind { id: TypeId::of::<T>(), drop: drop_owned::<T> } };
        let userdata = self.blank_userdata(size_of::<Owned<T>>(), Userdata::BOXED)?;
        // SAFETY: the userdata was allocated with room for it, and is aligned enough.
        unsafe { userdata.trailer::<Owned<T>>().write(Owned { kind, value }) };
        Ok(userdata)
    }

    /// A userdata of `size` uninitialised bytes, which goes to [`Hooks::finalize_userdata`](crate::Hooks) when it dies.
    ///
    /// # Panics
    /// If `tag` is [`Userdata::BOXED`].
    #[inline(always)]
    pub fn raw_userdata(&self, size: usize, tag: u8) -> Result<&Userdata> {
        assert!(tag != Userdata::BOXED);
        self.blank_userdata(size, tag)
    }

    /// Makes `userdata.name` call `getter`, with no frame and whatever the metatable says, for userdata with `tag`.
    ///
    /// # Safety
    /// `getter` can be called with the data of any userdata that has `tag`, and writes no value that is an object.
    pub unsafe fn set_direct_field(&self, tag: u8, name: &Str, getter: DirectGetter) {
        let (field, known) = (DirectField { tag, name: name.into(), getter }, self.tags.find_direct_field(tag, name));
        name.header.set(Str::DIRECT_FIELD, true);
        // SAFETY: no other reference to the list outlives the call that took it.
        let fields = unsafe { &mut *self.tags.direct_fields.get() };
        match known {
            Some(position) => fields[position] = field,
            None => fields.push(field),
        }
    }

    /// Whether userdata with `tag` have any direct field.
    pub fn has_direct_fields(&self, tag: u8) -> bool {
        self.tags.direct_fields().any(|field| field.tag == tag)
    }

    /// What `typeof` calls light userdata with `tag`, if the host has named them.
    #[inline(always)]
    pub fn pointer_name(&self, tag: u32) -> Option<&Str> {
        self.tags.pointer_names.get(tag as usize)?.get().map(Gc::get)
    }

    /// Names the light userdata with `tag`, if that is below [`NAMED_POINTER_TAGS`].
    pub fn set_pointer_name(&self, tag: u32, name: &Str) {
        self.tags.pointer_names.get(tag as usize).inspect(|slot| slot.set(Some(name.into())));
    }
}
