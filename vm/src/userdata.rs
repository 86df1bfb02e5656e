//! Userdata: an object that scripts can reach only through its metatable.

use std::any::Any;
use std::cell::Cell;

use crate::heap::{Gc, Header, Kind};
use crate::{Result, Table, Vm};

/// A userdata.
#[repr(C)]
pub struct Userdata {
    pub(crate) header: Header,
    metatable: Cell<Option<Gc<Table>>>,
    /// Absent from a proxy, which a script made.
    pub(crate) data: Option<Box<dyn Any>>,
}

impl Userdata {
    /// Its metatable.
    #[inline(always)]
    pub fn metatable(&self) -> Option<&Table> {
        self.metatable.get().map(Gc::get)
    }

    /// Replaces its metatable.
    pub fn set_metatable(&self, vm: &Vm, metatable: Option<&Table>) {
        self.metatable.set(metatable.map(Gc::from));
        vm.gc.barrier(&self.header, metatable.into());
    }

    /// The host's value, if it is a `T`.
    pub fn data<T: Any>(&self) -> Option<&T> {
        self.data.as_ref()?.downcast_ref()
    }
}

impl Vm {
    /// A userdata that owns `data` and drops it when collected. Without data it is a proxy, whose `__type` is ignored.
    pub fn userdata(&self, data: Option<Box<dyn Any>>) -> Result<&Userdata> {
        let userdata =
            self.allocate(Userdata { header: Header::new(Kind::Userdata, 0), metatable: None.into(), data }, 0)?;
        self.require_finalization(&userdata.header);
        Ok(userdata)
    }
}
