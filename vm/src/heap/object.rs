//! What every collectable object starts with, and the pointer by which objects refer to each other.

use std::cell::Cell;
use std::ops::Deref;
use std::ptr::NonNull;

/// The Rust type of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Kind {
    // The first three refer to nothing, so marking them is all the work there is.
    String,
    Bytes,
    Buffer,
    StringView,
    Table,
    Closure,
    Native,
    Cell,
    Thread,
    Userdata,
    Shape,
    Keys,
    Prototype,
    Unit,
}

/// The colour of an object that no collection has seen.
pub(crate) const YOUNG: u8 = 0;

/// The first bytes of every object.
#[repr(C)]
pub(crate) struct Header {
    pub(crate) kind: Kind,
    /// The object is marked if this is the collector's current colour.
    pub colour: Cell<u8>,
    /// The `Header::*` bits.
    state: Cell<u8>,
    /// [`SCANNED`], and bits that each kind defines for itself.
    pub flags: Cell<u8>,
}

/// The flag of an object whose references the collector has seen, so that it must hear of new ones.
pub(crate) const SCANNED: u8 = 1;

impl Header {
    /// It has an allocation to itself instead of a cell in a page.
    pub const LARGE: u8 = 1;
    /// It is in the remembered set.
    pub const REMEMBERED: u8 = 2;
    /// It is in the list of tables to clear of dead references.
    pub const LISTED: u8 = 4;

    #[inline(always)]
    pub const fn new(kind: Kind, flags: u8) -> Header {
        Header { kind, colour: Cell::new(YOUNG), state: Cell::new(0), flags: Cell::new(flags) }
    }

    #[inline(always)]
    pub fn kind(&self) -> Kind {
        self.kind
    }

    #[inline(always)]
    pub fn has(&self, flags: u8) -> bool {
        self.flags.get() & flags != 0
    }

    #[inline(always)]
    pub fn set(&self, flags: u8, on: bool) {
        self.flags.set(if on { self.flags.get() | flags } else { self.flags.get() & !flags });
    }

    #[inline(always)]
    pub fn is(&self, state: u8) -> bool {
        self.state.get() & state != 0
    }

    #[inline(always)]
    pub fn set_state(&self, state: u8, on: bool) {
        self.state.set(if on { self.state.get() | state } else { self.state.get() & !state });
    }

    /// The whole object, if it is a `T`.
    #[inline(always)]
    pub fn downcast<T: Object>(&self) -> Option<&T> {
        // SAFETY: `Object` promises that these kinds are given only to a `T`, which starts with its header.
        T::is_kind(self.kind).then(|| unsafe { NonNull::from(self).cast().as_ref() })
    }
}

/// A type that lives in the collected heap.
///
/// # Safety
/// It is `repr(C)` and starts with a [`Header`], and every object whose kind `is_kind` accepts starts with one of it.
pub(crate) unsafe trait Object: Sized {
    fn is_kind(kind: Kind) -> bool;

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: the trait promises that the header comes first.
        unsafe { NonNull::from(self).cast().as_ref() }
    }

    /// The address just past the object, where its variable part is.
    #[inline(always)]
    fn trailer<T>(&self) -> *mut T {
        std::ptr::from_ref(self).wrapping_add(1).cast_mut().cast()
    }
}

macro_rules! objects {
    ($($type:ty: $kinds:pat,)*) => {$(
        // SAFETY: each of these types is `repr(C)` with its header first, and alone gives out its kinds.
        unsafe impl Object for $type {
            #[inline(always)]
            fn is_kind(kind: Kind) -> bool {
                matches!(kind, $kinds)
            }
        }
    )*};
}

objects! {
    crate::Str: Kind::String | Kind::StringView,
    crate::string::StringView: Kind::StringView,
    crate::string::Bytes: Kind::Bytes,
    crate::Buffer: Kind::Buffer,
    crate::Table: Kind::Table,
    crate::Function: Kind::Closure | Kind::Native,
    crate::function::Closure: Kind::Closure,
    crate::function::Native: Kind::Native,
    crate::thread::Variable: Kind::Cell,
    crate::Thread: Kind::Thread,
    crate::Userdata: Kind::Userdata,
    crate::table::Shape: Kind::Shape,
    crate::table::Keys: Kind::Keys,
    crate::prototype::Prototype: Kind::Prototype,
    crate::prototype::Unit: Kind::Unit,
}

/// A reference to an object that does not borrow the VM.
///
/// It is kept only where the collector traces it, in a weak place that is cleared before the object is freed, or in
/// a local that dies before the next safepoint. It never leaves this crate.
#[repr(transparent)]
pub(crate) struct Gc<T>(NonNull<T>);

impl<T> Gc<T> {
    /// A placeholder for a root while the VM is being built. It is overwritten before any use.
    pub const UNSET: Gc<T> = Gc(NonNull::dangling());

    #[inline(always)]
    pub fn get<'a>(self) -> &'a T {
        // SAFETY: the object is live, by the rule above, and is only ever changed through cells.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.addr().get()
    }
}

impl<T> From<&T> for Gc<T> {
    #[inline(always)]
    fn from(object: &T) -> Self {
        Gc(NonNull::from(object))
    }
}

impl<T> Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.get()
    }
}

impl<T> Clone for Gc<T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
