//! The state that all of a VM's threads share.

use std::any::{Any, TypeId};
use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Deref;
use std::ptr::NonNull;

use luwu_fflags::Flags;

use crate::gc::Collector;
use crate::heap::{Gc, Heap, HostCollections};
use crate::interrupt::Poll;
use crate::meta::Names;
use crate::native::Onward;
use crate::spellings::Spellings;
use crate::string::Strings;
use crate::table::{Lookups, Shapes, Sites};
use crate::thread::{StackState, Visit};
use crate::userdata::Tags;
use crate::value::Slot;
use crate::{Allocator, Call, Fault, Hooks, References, Result, Status, Table, Thread, Type, Value};

/// A virtual machine, as those who read from it and allocate in it see it.
///
/// What handlers use most comes first, where the offsets are short.
#[repr(C)]
pub struct Vm {
    /// The running thread's.
    pub(crate) stack: StackState,

    pub(crate) thread: Cell<Gc<Thread>>,
    /// The interpreter's last numeric result, while it is not in a handler.
    pub(crate) accumulator: Cell<f64>,
    seed: u64,
    /// How many calls are under way that Luau would make by native recursion.
    pub(crate) nested: Cell<u32>,
    /// Whether an error has left the frames above a native function in place, and not yet been caught.
    pub(crate) is_unwinding: Cell<bool>,
    pub(crate) error_status: Cell<Status>,
    pub(crate) poll: Poll,
    pub(crate) gc: Collector,
    pub(crate) heap: Heap,
    pub(crate) tier: crate::tier::Tier,
    pub(crate) shapes: Shapes,
    pub(crate) names: Names,
    /// The metatable that all values of a type share.
    pub(crate) metatables: [Cell<Option<Gc<Table>>>; Type::NAMES.len()],
    main_thread: Cell<Gc<Thread>>,
    registry: Cell<Gc<Table>>,
    /// The table of `references`.
    pub(crate) pool: Cell<Gc<Table>>,
    pub(crate) references: References,
    pub(crate) hooks: OnceCell<Box<dyn Hooks>>,
    pub(crate) onward: Cell<Option<Onward>>,
    pub(crate) visits: RefCell<Vec<Visit>>,
    /// The thread that counts as running while the host has the main one suspended.
    pub(crate) understudy: Cell<Option<Gc<Thread>>>,
    pub(crate) stepped_threads: Cell<usize>,
    pub(crate) tags: Tags,
    address_key: Cell<Option<[u64; 4]>>,
    pub(crate) error_value: Slot,
    pub(crate) pending_fault: Cell<Option<Fault<Vec<u8>>>>,
    pub(crate) scratch: Cell<Vec<u8>>,
    /// The address of the last table whose first element was found past many holes. It is only compared.
    pub(crate) last_searched: Cell<usize>,
    /// The slots that a leaf function wanted for its results and did not have.
    pub(crate) stack_needed: Cell<usize>,
    flags: Flags,
    /// The state of `math.random`.
    pub random_state: Cell<u64>,
    extensions: RefCell<Vec<(TypeId, Box<dyn Any>)>>,
    pub(crate) spellings: Spellings,
    pub(crate) strings: Strings,
    pub(crate) lookups: Lookups,
    pub(crate) sites: Sites,
}

/// Owns a [`Vm`], which stays at one address.
pub struct Owner(NonNull<Vm>);

impl Owner {
    /// A VM with no libraries.
    ///
    /// # Safety
    /// A value, or an object that one refers to, is only ever given to the VM that it came from.
    pub unsafe fn new(flags: Flags, allocator: Box<dyn Allocator>) -> Result<Owner> {
        crate::number::detect_processor();
        let heap = Heap::new(allocator);
        let strings = Strings::new(HostCollections(heap.host.clone()));
        let owner = Owner(NonNull::from(Box::leak(Box::new(Vm {
            stack: StackState::default(),
            poll: Poll::default(),
            thread: Cell::new(Gc::UNSET),
            accumulator: Cell::new(0.0),
            seed: strings.seed(),
            nested: Cell::new(0),
            is_unwinding: Cell::new(false),
            error_status: Cell::new(Status::Runtime),
            gc: Collector::new(),
            tier: crate::tier::Tier::new(),
            shapes: Shapes::new(HostCollections(heap.host.clone())),
            heap,
            names: Names::new(),
            metatables: Default::default(),
            main_thread: Cell::new(Gc::UNSET),
            registry: Cell::new(Gc::UNSET),
            pool: Cell::new(Gc::UNSET),
            references: References::default(),
            hooks: OnceCell::new(),
            onward: Cell::new(None),
            visits: RefCell::default(),
            understudy: Cell::new(None),
            stepped_threads: Cell::new(0),
            tags: Tags::new(),
            address_key: Cell::new(None),
            error_value: Slot::new(Value::NIL),
            pending_fault: Cell::new(None),
            scratch: Cell::default(),
            last_searched: Cell::new(0),
            stack_needed: Cell::new(0),
            flags,
            random_state: Cell::new(0),
            extensions: RefCell::default(),
            spellings: Spellings::new(),
            strings,
            lookups: Lookups::new(),
            sites: Sites::new(),
        }))));
        let vm = &*owner;
        vm.shapes.create_roots(vm)?;
        vm.names.create(vm)?;
        vm.registry.set(vm.table()?.into());
        vm.pool.set(vm.table()?.into());
        let main = Thread::create(vm, vm.table()?)?;
        vm.main_thread.set(main.into());
        vm.start_running(main);
        vm.grant_budget();
        Ok(owner)
    }

    /// Exclusive access, with the main thread's stack, which keeps its contents from one `enter` to the next.
    pub fn enter(&mut self) -> Call<'_> {
        Call::new(self)
    }
}

impl Deref for Owner {
    type Target = Vm;

    #[inline(always)]
    fn deref(&self) -> &Vm {
        // SAFETY: the box is freed only by `drop`.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.poll.disconnect();
        // SAFETY: every value borrows the owner, so none is left, and the pointer came from a box.
        unsafe {
            self.free_heap();
            drop(Box::from_raw(self.0.as_ptr()));
        }
    }
}

impl Vm {
    /// The flags that it was created with.
    #[inline]
    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The running thread.
    #[inline(always)]
    pub fn thread(&self) -> &Thread {
        self.thread.get().get()
    }

    /// The thread that the VM started with.
    #[inline]
    pub fn main_thread(&self) -> &Thread {
        self.main_thread.get().get()
    }

    /// The running thread's globals.
    #[inline]
    pub fn globals(&self) -> &Table {
        self.thread().globals()
    }

    /// A table for the host and the libraries, which scripts cannot reach.
    #[inline]
    pub fn registry(&self) -> &Table {
        self.registry.get().get()
    }

    /// The VM's one value of a type that a library or the host defines, which starts as its default.
    #[inline(always)]
    pub fn extension<T: Any + Default>(&self) -> &T {
        let extensions = self.extensions.borrow();
        let existing = extensions.iter().find(|(id, _)| *id == TypeId::of::<T>()).map(|(_, any)| NonNull::from(&**any));
        drop(extensions);
        // SAFETY: the box holds the type that it is listed by, and is neither dropped nor lent exclusively while the
        // VM lives.
        existing.map_or_else(|| self.add_extension(), |value| unsafe { value.cast().as_ref() })
    }

    #[cold]
    fn add_extension<T: Any + Default>(&self) -> &T {
        let value = Box::new(T::default());
        self.extensions.borrow_mut().push((TypeId::of::<T>(), value));
        self.extension()
    }

    /// A hash of two words that scripts cannot predict.
    #[inline(always)]
    pub(crate) fn hash_words(&self, first: u64, second: u64) -> u64 {
        // Two rounds, because the keys that matter most, whole numbers, differ only in their top bits.
        let fold = |a: u64, b: u64| {
            let product = u128::from(a) * u128::from(b);
            product as u64 ^ (product >> 64) as u64
        };
        fold(fold(first ^ self.seed, 0x9e37_79b9_7f4a_7c15) ^ second, 0xd1b5_4a32_d192_ed03)
    }

    /// Makes [`disguise`](Vm::disguise) give `(a * address + c) ^ (b * address + d)`, with `a` made even and `b` odd.
    pub fn set_address_key(&self, [a, b, c, d]: [u64; 4]) {
        self.address_key.set(Some([a & !1, b | 1, c, d]));
    }

    /// A number that identifies an address without giving it away.
    pub fn disguise(&self, address: u64) -> u64 {
        if let Some([a, b, c, d]) = self.address_key.get() {
            return a.wrapping_mul(address).wrapping_add(c) ^ b.wrapping_mul(address).wrapping_add(d);
        }
        let key = self.hash_words(0, 0);
        (address ^ key).wrapping_mul(self.hash_words(key, 0) | 1).rotate_left(29).wrapping_mul(key | 1)
    }
}
