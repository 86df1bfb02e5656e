//! Globals, and the library functions that are found through them.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC;
use luwu_vm::tier::{Cause, Name, Seen, Site, helpers, layout, tag};

use super::Builder;
use super::fields::{STRUCTURE, changed_by, memory_of};
use super::state::Val;
use crate::ir::{Node, memory};

impl Builder<'_> {
    /// Guards that the current function's links hold.
    fn check_links(&mut self) {
        let function = self.scope().function;
        let (word, generation) = (self.word(function.links.0), function.links.1);
        if self.recall(word, 0).is_some() {
            return;
        }
        let (checked, epoch) = (self.load(word, 0, memory::VOLATILE), self.load_vm(layout::EPOCH, memory::LOOKUP));
        let expected = self.with(Opcode::Bor, epoch, generation);
        self.cause = Cause::Link(generation);
        self.guard_compare(IntCC::Equal, checked, expected);
        self.cause = Cause::Guard;
        let anything = self.nil();
        self.remember(word, 0, memory::LOOKUP, anything);
    }

    /// The value that the current instruction is linked to.
    pub(super) fn linked_constant(&mut self) -> Option<Val> {
        let value = self.request.linked_constant(self.scope().function, self.scope().pc)?;
        self.check_links();
        Some(self.literal(value))
    }

    /// The function that the current instruction takes from `object`, if that is the library that it is linked to.
    pub(super) fn library_function(&mut self, object: Val) -> Option<Val> {
        let library = self.request.linked_constant(self.scope().function, self.scope().pc.checked_sub(1)?)?;
        (self.literal(library) == object).then(|| self.linked_constant())?
    }

    /// The slot of the global at the current instruction, if it has a usable link.
    fn global_slot(&mut self, name: Name, is_for_storing: bool) -> Option<Node> {
        let (site, function) = (self.site(), self.scope().function);
        (site.link() & Site::SLOT != 0 && site.strikes() == 0 && !site.has_seen(Seen::NILS)).then_some(())?;
        self.check_links();
        let (owner, key) = (self.word(function.links.0), self.lookup_key(name));
        if let Some(Val::Tagged(_, slot)) = self.recall(owner, key).filter(|_| !is_for_storing) {
            return Some(slot);
        }
        let address = self.word(function.slot_address(self.scope().pc));
        let slot = self.load(address, 0, memory::LOOKUP);
        self.remember(owner, key, memory::LOOKUP, Val::Tagged(tag::INTEGER, slot));
        Some(slot)
    }

    pub(super) fn get_global(&mut self, constant: u32) -> Option<Val> {
        let name = self.name(constant)?;
        if let Some(value) = self.linked_constant() {
            return Some(value);
        }
        if let Some(slot) = self.global_slot(name, false) {
            let value = self.load_value(slot, 0, memory_of(name));
            return Some(self.expect_usual(value));
        }
        let operands = [self.environment(), self.word(name.address)];
        let found = self.helper(helpers::get_name(), &operands);
        Some(self.found(found))
    }

    pub(super) fn set_global(&mut self, register: u32, name: u32) -> Option<()> {
        let name = self.name(name)?;
        let value = self.read(register);
        let (value, environment) = (self.allocate(value), self.environment());
        let is_plain = !name.is_metamethod && !self.site().has_seen(Seen::WATCHED);
        let Some(slot) = is_plain.then(|| self.global_slot(name, true)).flatten() else {
            let key = Val::Tagged(tag::SHORT_STRING, self.word(name.address));
            self.set_in_full(environment, key, value, true);
            self.clobber(STRUCTURE | memory::FLAGS | changed_by(name));
            return Some(());
        };
        // A cache may have taken a native function or a table by value.
        let old = self.load_value(slot, 0, memory_of(name));
        for watched in [tag::NIL, tag::NATIVE, tag::TABLE] {
            let matches = self.has_tag(old, watched);
            self.guard(matches, false);
        }
        self.put(environment, (slot, 0), memory_of(name), value);
        Some(())
    }
}
