//! What the roots are, and what each kind of object refers to.

use crate::function::{Closure, Native};
use crate::heap::{Gc, Header, Kind, Object, Storage};
use crate::prototype::{Prototype, Unit};
use crate::string::StringView;
use crate::table::{Keys, Shape};
use crate::thread::Variable;
use crate::value::Slot;
use crate::{Table, Thread, Userdata, Value, Vm};

/// Something that is shown references.
pub(crate) trait Tracer {
    fn header(&mut self, object: &Header);

    fn storage(&mut self, storage: Storage);

    #[inline(always)]
    fn object<T: Object>(&mut self, object: &T) {
        self.header(object.header());
    }

    #[inline(always)]
    fn optional<T: Object>(&mut self, object: Option<Gc<T>>) {
        if let Some(object) = object {
            self.object(object.get());
        }
    }

    #[inline(always)]
    fn value(&mut self, value: Value<'_>) {
        if let Some(object) = value.as_object() {
            self.header(object);
        }
    }

    #[inline(always)]
    fn slots(&mut self, slots: &[Slot]) {
        slots.iter().for_each(|slot| self.value(slot.get()));
    }
}

pub(super) fn trace_roots(vm: &Vm, tracer: &mut impl Tracer) {
    tracer.object(vm.main_thread());
    tracer.object(vm.thread());
    vm.thread().trace(tracer);
    tracer.object(vm.registry());
    tracer.object(vm.pool.get().get());
    tracer.optional(vm.understudy.get());
    vm.visits.borrow().iter().for_each(|visit| tracer.object(visit.host.get()));
    vm.tags.trace(tracer);
    vm.tier.trace(tracer);
    tracer.value(vm.error_value.get());
    tracer.object(vm.shapes.empty.get().get());
    tracer.object(vm.shapes.dictionary.get().get());
    vm.metatables.iter().for_each(|metatable| tracer.optional(metatable.get()));
    vm.names.all().for_each(|name| tracer.object(name.get()));
    vm.strings.characters.iter().for_each(|string| tracer.optional(string.get()));
}

/// Shows `tracer` all of a table's references, weak or not. Marking has a way of its own, which goes in slices.
pub(super) fn trace_table(table: &Table, tracer: &mut impl Tracer) {
    tracer.object(table.shape.get().get());
    tracer.optional(table.metatable.get());
    tracer.slots(table.fields());
    tracer.slots(table.values());
    [table.array_storage(), table.keyed_storage()].into_iter().flatten().for_each(|storage| tracer.storage(storage));
    for entry in table.dictionary().into_iter().flat_map(|dictionary| dictionary.entries()) {
        tracer.value(entry.key());
        tracer.value(entry.value.get());
    }
}

/// Shows `tracer` the references of an object that is not a table, and returns about how many bytes that read.
#[inline(always)]
pub(super) fn trace_object(object: &Header, tracer: &mut impl Tracer) -> usize {
    const SMALL: usize = 48;
    macro_rules! with {
        ($name:ident: $type:ty => $body:expr) => {
            object.downcast::<$type>().map_or(0, |$name| $body)
        };
    }
    match object.kind() {
        Kind::String | Kind::Bytes | Kind::Buffer | Kind::Table => 0,
        Kind::StringView => with!(view: StringView => {
            tracer.optional(view.buffer.get());
            SMALL
        }),
        Kind::Closure => with!(closure: Closure => {
            tracer.object(closure.prototype.get());
            tracer.object(closure.environment());
            tracer.slots(closure.upvalues());
            SMALL + size_of_val(closure.upvalues())
        }),
        Kind::Native => with!(native: Native => {
            tracer.slots(native.upvalues());
            tracer.optional(native.host().map(|part| part.environment.get()));
            SMALL + size_of_val(native.upvalues())
        }),
        Kind::Cell => with!(variable: Variable => {
            tracer.value(variable.slot().get());
            tracer.optional(variable.thread());
            SMALL
        }),
        Kind::Userdata => with!(userdata: Userdata => {
            tracer.value(userdata.metatable().into());
            SMALL
        }),
        Kind::Shape => with!(shape: Shape => {
            tracer.object(shape.keys.get());
            tracer.optional(shape.parent);
            SMALL
        }),
        Kind::Keys => with!(keys: Keys => {
            keys.names().iter().for_each(|name| tracer.object(name.get()));
            SMALL + size_of_val(keys.names())
        }),
        Kind::Thread => with!(thread: Thread => thread.trace(tracer)),
        Kind::Prototype => with!(prototype: Prototype => prototype.trace(tracer)),
        Kind::Unit => with!(unit: Unit => unit.trace(tracer)),
    }
}
