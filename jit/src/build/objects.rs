//! Making tables, closures and strings, and reaching upvalues.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use luwu_bytecode::{Capture, Instruction, Op};
use luwu_vm::Metamethod;
use luwu_vm::tier::{self, HeapCell, Name, Seen, helpers, layout, tag};

use super::Builder;
use super::state::{Kind, Register, Val, Virtual};
use super::values::slot;
use crate::ir::{self, End, Node, memory};

/// The most fields that are added to a table while it is virtual.
const MAX_VIRTUAL_FIELDS: usize = 32;

impl<'a> Builder<'a> {
    /// Returns from the unit with an error unless an allocation gave `result`, which is an address.
    fn require_memory(&mut self, result: Node) {
        let (failed, is_null) = (self.cold_label(), self.is(result, 0));
        self.divert(is_null, true, failed);
        let next = self.block;
        self.bind(failed);
        let status = self.word(tier::OUT_OF_MEMORY as u64);
        self.end(End::Return(status));
        self.block = next;
    }

    fn new_cell(&mut self, cell: HeapCell) -> Node {
        let (vm, next, end) = (
            self.vm(),
            self.load_vm(cell.next_offset(), memory::VOLATILE),
            self.load_vm(cell.end_offset(), memory::VOLATILE),
        );
        let (done, used_up) = (self.fork(&[I64]), self.cold_label());
        let is_used_up = self.compare(IntCC::Equal, next, end);
        self.divert(is_used_up, true, used_up);
        self.jump(done, &[next]);
        self.bind(used_up);
        let size = self.word(cell.size());
        let refilled = self.helper(helpers::refill(), &[size]);
        self.require_memory(refilled);
        let address = self.join(done, &[refilled])[0];
        let after = self.with(Opcode::Iadd, address, cell.size());
        self.store(vm, cell.next_offset(), after);
        address
    }

    pub(super) fn new_table(&mut self, Instruction { op, b, c, .. }: Instruction) -> Option<Val> {
        let function = self.scope().function;
        let (layout, shape) = function.constructor(self.scope().pc)?;
        let template = if op == Op::NewRecord { &function.bytecode().templates[c as usize].fields[..] } else { &[] };
        let fields = template.iter().map(|&(_, value)| self.literal(function.value_of(value))).collect();
        self.virtuals += 1;
        self.state.virtuals.insert(
            self.virtuals,
            Virtual { layout, shape, fields, elements: Vec::with_capacity(b as usize), metatable: None },
        );
        Some(Val::Virtual(self.virtuals))
    }

    pub(super) fn set_list(&mut self, a: u32, b: u32, start: u32) -> Option<()> {
        let count = self.count(a + 1, b)?;
        let first = self.index(a + 1);
        (first..first + count).for_each(|index| {
            let value = self.read_at(index);
            self.allocate(value);
        });
        if let Val::Virtual(id) = self.read(a)
            && let table = &self.state.virtuals[&id]
            && start == 0
            && table.elements.is_empty()
            && let Some(layout) = table.layout.with_list(count)
        {
            let elements = (first..first + count).map(|index| self.read_at(index)).collect();
            let table = self.state.virtuals.get_mut(&id)?;
            (table.layout, table.elements, self.state.top) = (layout, elements, None);
            return Some(());
        }
        None
    }

    pub(super) fn set_virtual_field(&mut self, id: usize, name: Name<'a>, value: Val) -> Option<()> {
        let Virtual { shape, metatable, .. } = self.state.virtuals[&id];
        let position = shape.find(name);
        let may_be_nil = value.kind() == Kind::Any && self.site().has_seen(Seen::REMOVALS);
        let extended = match position {
            None if !value.is_nil() => {
                Some(self.request.extend(shape, name).filter(|_| shape.count() < MAX_VIRTUAL_FIELDS && !may_be_nil)?)
            }
            _ => None,
        };
        if let Some(metatable) = metatable {
            self.expect_lacks(metatable, &[Metamethod::NewIndex]);
        }
        if extended.is_some() {
            self.expect_present(value);
        }
        let table = self.state.virtuals.get_mut(&id)?;
        match (position, extended) {
            (Some(position), _) => table.fields[position] = value,
            (_, Some(extended)) => {
                table.fields.push(value);
                (table.shape, table.layout) = (extended, table.layout.with_fields(extended.count()));
            }
            _ => {}
        }
        Some(())
    }

    /// Allocates every virtual table but those in `keep`.
    pub(super) fn allocate_all(&mut self, keep: &[usize]) {
        let mut ids: Vec<usize> = self.state.virtuals.keys().copied().filter(|id| !keep.contains(id)).collect();
        ids.sort_unstable();
        for id in ids {
            self.allocate(Val::Virtual(id));
        }
    }

    /// The value itself, or if it is a virtual table, the real one that takes its place everywhere.
    pub(super) fn allocate(&mut self, value: Val) -> Val {
        let Val::Virtual(id) = value else { return value };
        let Virtual { layout: sizes, shape, fields, elements, metatable } =
            self.state.virtuals.remove(&id).expect("a virtual table is replaced everywhere at once");
        let table = self.new_cell(sizes.cell());
        let (keyed, array) = (
            self.with(Opcode::Iadd, table, layout::TABLE_SIZE as u64),
            self.with(Opcode::Iadd, table, sizes.array_offset() as u64),
        );
        let (shape, metatable) = (self.word(shape.address()), metatable.unwrap_or_else(|| self.word(0)));
        for (offset, word, kind) in [
            (layout::TABLE_SHAPE, shape, memory::SHAPE),
            (layout::TABLE_KEYED, keyed, memory::KEYED),
            (layout::TABLE_METATABLE, metatable, memory::METATABLE),
            (layout::TABLE_ARRAY, array, memory::ARRAY),
        ] {
            self.store(table, offset, word);
            self.assume(ir::Op::Load(Opcode::Load, offset, kind), table, word);
        }
        self.store_word(table, layout::TABLE_LENGTH, sizes.lengths(elements.len()));
        for (position, &field) in fields.iter().enumerate() {
            self.store_value(table, layout::TABLE_SIZE + slot(position), field, None);
        }
        self.fill_array(table, sizes, &elements);
        let real = Val::Tagged(tag::TABLE, table);
        self.state.replace(value, real);
        real
    }

    /// Stores a new table's first word and its elements, which are unboxed if they all turn out to be numbers.
    fn fill_array(&mut self, table: Node, sizes: tier::TableLayout, elements: &[Val]) {
        let fill = |this: &mut Self, kind: u64| {
            this.store_word(table, 0, sizes.first_word(kind));
            for (index, &element) in elements.iter().enumerate() {
                if kind == layout::NUMBERS {
                    let payload = if element.is_number() { this.number(element) } else { this.words(element)[1] };
                    this.store(table, sizes.array_offset() + index as i32 * 8, payload);
                } else {
                    this.store_value(table, sizes.array_offset() + slot(index), element, None);
                }
            }
        };
        if elements.iter().any(|element| element.kind() != Kind::Any && !element.is_number()) {
            return fill(self, layout::VALUES);
        }
        let tests: Vec<Node> = elements
            .iter()
            .filter(|element| !element.is_number())
            .map(|&element| self.has_tag(element, tag::NUMBER))
            .collect();
        if tests.is_empty() {
            return fill(self, layout::NUMBERS);
        }
        let (done, boxed) = (self.fork(&[]), self.label(&[]));
        tests.into_iter().for_each(|is_number| self.divert(is_number, false, boxed));
        fill(self, layout::NUMBERS);
        self.jump(done, &[]);
        self.bind(boxed);
        fill(self, layout::VALUES);
        self.join(done, &[]);
    }

    pub(super) fn upvalue(&mut self, index: u32) -> Val {
        let closure = self.closure_at(self.scopes.len() - 1);
        self.load_value(closure, layout::CLOSURE_UPVALUES + slot(index as usize), memory::IMMUTABLE)
    }

    /// A captured variable, and the address of its value.
    fn variable(&mut self, index: u32) -> (Node, Node) {
        let cell = self.upvalue(index);
        let variable = self.words(cell)[1];
        (variable, self.load(variable, layout::VARIABLE_PLACE, memory::STACK | memory::PLACES))
    }

    pub(super) fn get_cell(&mut self, index: u32) -> Val {
        let place = self.variable(index).1;
        self.load_value(place, 0, memory::VARIABLE)
    }

    pub(super) fn set_cell(&mut self, register: u32, index: u32) {
        let value = self.read(register);
        let (value, (variable, place)) = (self.allocate(value), self.variable(index));
        self.put(variable, (place, 0), memory::VARIABLE, value);
    }

    pub(super) fn close(&mut self, register: u32) {
        let first = self.address_of(self.index(register));
        self.helper(helpers::close(), &[first]);
        self.clobber(memory::VARIABLE | memory::PLACES);
    }

    pub(super) fn new_closure(&mut self, Instruction { op, a, .. }: Instruction) -> Option<()> {
        let child = self.scope().function.child(self.scope().pc);
        let captures = &child.bytecode().captures;
        let outer = self.closure_at(self.scopes.len() - 1);
        let environment = self.load(outer, layout::CLOSURE_ENVIRONMENT, memory::STACK);
        if op == Op::SharedClosure {
            let shared = child.shared_closure().filter(|_| captures.is_empty() && self.site().strikes() == 0)?;
            let shared = self.word(shared);
            let own = self.load(shared, layout::CLOSURE_ENVIRONMENT, memory::STACK);
            self.guard_compare(IntCC::Equal, own, environment);
            self.write(a, Val::Tagged(tag::CLOSURE, shared));
            return Some(());
        }
        let (cell, first_word) = child.closure_cell()?;
        let closure = self.new_cell(cell);
        let prototype = self.word(child.address());
        let entry = self.load(prototype, layout::PROTOTYPE_FIRST_INSTRUCTION, memory::VOLATILE);
        self.store_word(closure, 0, first_word);
        for (offset, word) in [
            (layout::CLOSURE_ENTRY, entry),
            (layout::CLOSURE_PROTOTYPE, prototype),
            (layout::CLOSURE_ENVIRONMENT, environment),
        ] {
            self.store(closure, offset, word);
        }
        self.assume(ir::Op::Load(Opcode::Load, layout::CLOSURE_PROTOTYPE, memory::IMMUTABLE), closure, prototype);
        self.write(a, Val::Tagged(tag::CLOSURE, closure));
        for (index, &capture) in captures.iter().enumerate() {
            let value = match capture {
                Capture::Value(register) => self.read(register.into()),
                Capture::OuterValue(index) | Capture::OuterCell(index) => self.upvalue(index.into()),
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
            let (value, offset) = (self.allocate(value), layout::CLOSURE_UPVALUES + slot(index));
            self.store_value(closure, offset, value, None);
            self.remember(closure, offset, memory::IMMUTABLE, value);
        }
        Some(())
    }

    pub(super) fn concatenate(&mut self, op: Op, first: u32, last: u32) -> Option<Val> {
        (!self.site().has_seen(Seen::CALLS)).then_some(())?;
        let parts = self.index(first)..=self.index(last);
        parts.clone().for_each(|index| self.save(index));
        let operands = [
            self.address_of(*parts.start()),
            self.word(parts.count() as u64),
            self.word((op == Op::Interpolate).into()),
        ];
        let found = self.helper(helpers::concatenate(), &operands);
        Some(self.found(found))
    }
}
