//! Closures and their upvalues. One that shares no register is not allocated until its address is needed.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC;
use luwu_bytecode::{Capture, Instruction, Op};
use luwu_vm::tier::{Form, HeapCell, Product, helpers, layout, tag};

use super::Builder;
use super::state::{Kind, Register, Val, Virtual};
use super::values::slot;
use crate::ir::{self, Node, memory};

impl Builder<'_> {
    /// The closure of the function at a level of inlining. An inlined one is in the register below its arguments.
    pub(super) fn closure_at(&mut self, level: usize) -> Val {
        if level > 0 {
            return self.read_at(self.scopes[level].base - self.scopes[level].shift - 1);
        }
        let frame = self.load_vm(layout::FRAME, memory::STACK);
        Val::Tagged(tag::CLOSURE, self.load(frame, layout::FRAME_FUNCTION, memory::IMMUTABLE))
    }

    /// The address of the prototype of a closure that has not been allocated.
    pub(super) fn virtual_prototype(&self, value: Val) -> Option<u64> {
        let Val::Virtual(_, id) = value else { return None };
        if let Form::Closure(prototype) = self.state.virtuals[&id].form { Some(prototype) } else { None }
    }

    pub(super) fn environment(&mut self) -> Node {
        match self.closure_at(self.scopes.len() - 1) {
            Val::Virtual(_, id) => self.state.virtuals[&id].table,
            closure => {
                let closure = self.words(closure)[1];
                self.load(closure, layout::CLOSURE_ENVIRONMENT, memory::STACK)
            }
        }
    }

    pub(super) fn upvalue(&mut self, index: u32) -> Val {
        match self.closure_at(self.scopes.len() - 1) {
            Val::Virtual(_, id) => self.state.virtuals[&id].fields[index as usize],
            closure => {
                let closure = self.words(closure)[1];
                self.load_value(closure, layout::CLOSURE_UPVALUES + slot(index as usize), memory::IMMUTABLE)
            }
        }
    }

    /// The address of a captured variable.
    fn variable(&mut self, index: u32) -> Node {
        let cell = self.upvalue(index);
        self.words(cell)[1]
    }

    fn place_of(&mut self, variable: Node) -> Node {
        self.load(variable, layout::VARIABLE_PLACE, memory::STACK | memory::PLACES)
    }

    pub(super) fn get_cell(&mut self, index: u32) -> Val {
        let variable = self.variable(index);
        let place = self.place_of(variable);
        self.load_value(place, 0, memory::VARIABLE)
    }

    pub(super) fn set_cell(&mut self, register: u32, index: u32) {
        let value = self.read(register);
        let (value, variable) = (self.allocate(value), self.variable(index));
        let place = self.place_of(variable);
        self.put(variable, (place, 0), memory::VARIABLE, value);
    }

    pub(super) fn close(&mut self, register: u32) {
        let first = self.address_of(self.index(register));
        self.helper(helpers::close(), &[first]);
        self.clobber(memory::VARIABLE | memory::PLACES);
    }

    /// Allocates a closure, whose upvalues the caller stores.
    pub(super) fn allocate_closure(&mut self, prototype: u64, environment: Node, upvalues: usize) -> Node {
        let (cell, first_word) = HeapCell::for_closure(upvalues).expect("only closures that fit in a cell are made");
        let (closure, prototype) = (self.new_cell(cell), self.word(prototype));
        let entry = self.load(prototype, layout::PROTOTYPE_FIRST_INSTRUCTION, memory::VOLATILE);
        self.store_word(closure, 0, first_word);
        self.store(closure, layout::CLOSURE_ENTRY, entry);
        self.store(closure, layout::CLOSURE_PROTOTYPE, prototype);
        self.store(closure, layout::CLOSURE_ENVIRONMENT, environment);
        self.assume(ir::Op::Load(Opcode::Load, layout::CLOSURE_PROTOTYPE, memory::IMMUTABLE), closure, prototype);
        closure
    }

    pub(super) fn store_upvalue(&mut self, closure: Node, index: usize, value: Val) {
        let offset = layout::CLOSURE_UPVALUES + slot(index);
        self.store_value(closure, offset, value, None);
        self.remember(closure, offset, memory::IMMUTABLE, value);
    }

    /// What a capture takes, as a real value.
    fn capture(&mut self, capture: Capture) -> Val {
        let value = match capture {
            Capture::Value(register) => self.read(register.into()),
            Capture::OuterValue(index) => self.upvalue(index.into()),
            Capture::OuterCell(index) => Val::Tagged(tag::CELL, self.variable(index.into())),
            Capture::Cell(register) => {
                let index = self.index(register.into());
                self.save(index);
                self.state.set(index, Register::Stored(Kind::Any));
                let place = self.address_of(index);
                let variable = self.helper(helpers::capture(), &[place]);
                self.require_memory(variable);
                // The register may have been stored over what was known of an earlier variable in it.
                self.clobber(memory::VARIABLE);
                Val::Tagged(tag::CELL, variable)
            }
        };
        self.allocate(value)
    }

    pub(super) fn new_closure(&mut self, Instruction { op, a, .. }: Instruction) -> Option<()> {
        let Product::Closure(child, captures, shared) = self.scope().function.product(self.scope().pc)? else {
            return None;
        };
        let environment = HeapCell::for_closure(captures.len()).map(|_| self.environment())?;
        let refers_to_itself =
            |capture: &Capture| matches!(*capture, Capture::Value(to) | Capture::Cell(to) if a == to.into());
        let is_tied = captures.iter().any(refers_to_itself);
        if op == Op::SharedClosure {
            let is_by_value = captures.iter().all(|capture| !matches!(capture, Capture::Cell(_)));
            let shared = shared.filter(|_| is_by_value && !is_tied && self.site().strikes() == 0)?;
            return self.reuse_closure(a, shared, environment, captures);
        }
        if !is_tied {
            let fields = captures.iter().map(|&capture| self.capture(capture)).collect();
            let closure =
                Virtual { form: Form::Closure(child.address), fields, elements: Vec::new(), table: environment };
            let closure = self.add_virtual(closure);
            self.write(a, closure);
            return Some(());
        }
        // Whatever can fail comes first, so that no closure is left without its upvalues.
        let is_itself = |capture| matches!(capture, Capture::Value(register) if a == register.into());
        let values: Vec<_> =
            captures.iter().map(|&capture| (!is_itself(capture)).then(|| self.capture(capture))).collect();
        let closure = self.allocate_closure(child.address, environment, captures.len());
        self.write(a, Val::Tagged(tag::CLOSURE, closure));
        for (index, value) in values.into_iter().enumerate() {
            let value = value.unwrap_or(Val::Tagged(tag::CLOSURE, closure));
            self.store_upvalue(closure, index, value);
        }
        Some(())
    }

    /// Guards that the closure at `shared` has this environment and these upvalues, and puts it in the register `a`.
    fn reuse_closure(&mut self, a: u32, shared: u64, environment: Node, captures: &[Capture]) -> Option<()> {
        let shared = self.word(shared);
        let own = self.load(shared, layout::CLOSURE_ENVIRONMENT, memory::STACK);
        self.guard_compare(IntCC::Equal, own, environment);
        for (index, &capture) in captures.iter().enumerate() {
            let own = self.load_value(shared, layout::CLOSURE_UPVALUES + slot(index), memory::IMMUTABLE);
            let value = self.capture(capture);
            let (own, value) = (self.words(own), self.words(value));
            (0..2).for_each(|word| self.guard_compare(IntCC::Equal, own[word], value[word]));
        }
        self.write(a, Val::Tagged(tag::CLOSURE, shared));
        Some(())
    }
}
