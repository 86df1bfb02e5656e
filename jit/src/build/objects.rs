//! Making tables and strings, and allocating the objects that have been put off.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use luwu_bytecode::Op;
use luwu_vm::Metamethod;
use luwu_vm::tier::{self, Form, HeapCell, Name, Product, Seen, Shape, TableLayout, helpers, layout, tag};

use super::Builder;
use super::state::{Kind, Val, Virtual};
use super::values::slot;
use crate::ir::{self, End, Node, memory};

/// The most fields that are added to a table while it is virtual.
const MAX_VIRTUAL_FIELDS: usize = 32;

impl Builder<'_> {
    /// Returns from the unit with an error unless an allocation gave `result`, which is an address.
    pub(super) fn require_memory(&mut self, result: Node) {
        self.note_allocation();
        let (failed, is_null) = (self.cold_label(), self.is(result, 0));
        self.divert(is_null, true, failed);
        let next = self.block;
        self.bind(failed);
        let status = self.word(tier::OUT_OF_MEMORY as u64);
        self.end(End::Return(status));
        self.block = next;
    }

    pub(super) fn new_cell(&mut self, cell: HeapCell) -> Node {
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

    pub(super) fn add_virtual(&mut self, object: Virtual) -> Val {
        self.virtuals += 1;
        self.state.virtuals.entry(self.virtuals).or_insert(object).value(self.virtuals)
    }

    pub(super) fn new_table(&mut self) -> Option<Val> {
        let Product::Table(layout, shape, fields) = self.scope().function.product(self.scope().pc)? else {
            return None;
        };
        let (fields, table) = (fields.iter().map(|&value| self.literal(value)).collect(), self.word(0));
        Some(self.add_virtual(Virtual { form: Form::Table(*layout, *shape), fields, elements: Vec::new(), table }))
    }

    pub(super) fn set_list(&mut self, a: u32, b: u32, start: u32) {
        let elements = self.count(a + 1, b).map(|count| self.real_values(self.index(a + 1), count));
        if let (Val::Virtual(_, id), Some(elements), 0) = (self.read(a), elements, start)
            && let Some(table) = self.state.virtuals.get_mut(&id).filter(|table| table.elements.is_empty())
            && let Form::Table(layout, shape) = table.form
            && let Some(layout) = layout.with_list(elements.len())
        {
            (table.form, table.elements) = (Form::Table(layout, shape), elements);
        } else {
            self.save_from(self.index(a));
            let operands = [self.address_of(self.index(a)), self.measure(a + 1, b), self.word(start.into())];
            self.attempt(helpers::set_list(), &operands);
            self.clobber(super::elements::GROWTH);
        }
        self.state.top = None;
    }

    pub(super) fn set_virtual_field(&mut self, id: usize, name: Name, value: Val) -> Option<()> {
        let Virtual { form: Form::Table(layout, shape), table: metatable, .. } = self.state.virtuals[&id] else {
            return None;
        };
        let position = self.request.position(shape, name);
        let may_be_nil = value.kind() == Kind::Any && self.site().has_seen(Seen::REMOVALS);
        let has_room = self.request.count(shape) < MAX_VIRTUAL_FIELDS;
        let extended = match position {
            None if !value.is_nil() => Some(self.request.extend(shape, name).filter(|_| has_room && !may_be_nil)?),
            _ => None,
        };
        self.expect_lacks(metatable, &[Metamethod::NewIndex]);
        if extended.is_some() {
            self.expect_present(value);
        }
        let table = self.state.virtuals.get_mut(&id)?;
        match (position, extended) {
            (Some(position), _) => table.fields[position] = value,
            (_, Some(extended)) => {
                table.fields.push(value);
                table.form = Form::Table(layout.with_fields(table.fields.len()), extended);
            }
            _ => {}
        }
        Some(())
    }

    /// Allocates every virtual object but those in `keep`.
    pub(super) fn allocate_all(&mut self, keep: &[usize]) {
        let objects = self.state.virtuals.iter().filter(|(id, _)| !keep.contains(id));
        let mut values: Vec<(usize, Val)> = objects.map(|(&id, object)| (id, object.value(id))).collect();
        values.sort_unstable_by_key(|&(id, _)| id);
        values.into_iter().for_each(|(_, value)| _ = self.allocate(value));
    }

    /// The value itself, or if it is a virtual object, the real one that takes its place everywhere.
    pub(super) fn allocate(&mut self, value: Val) -> Val {
        let Val::Virtual(tag, id) = value else { return value };
        let object = self.state.virtuals.remove(&id).expect("a virtual object is replaced everywhere at once");
        let address = match object.form {
            Form::Table(sizes, shape) => self.allocate_table(sizes, shape, &object),
            Form::Closure(prototype) => {
                let closure = self.allocate_closure(prototype, object.table, object.fields.len());
                object.fields.iter().enumerate().for_each(|(index, &value)| self.store_upvalue(closure, index, value));
                closure
            }
        };
        self.state.replace(value, Val::Tagged(tag, address));
        Val::Tagged(tag, address)
    }

    fn allocate_table(&mut self, sizes: TableLayout, shape: Shape, object: &Virtual) -> Node {
        let Virtual { ref fields, ref elements, table: metatable, .. } = *object;
        let table = self.new_cell(sizes.cell());
        let (keyed, array) = (
            self.with(Opcode::Iadd, table, layout::TABLE_SIZE as u64),
            self.with(Opcode::Iadd, table, sizes.array_offset() as u64),
        );
        let shape = self.word(shape.0);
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
        self.fill_array(table, sizes, elements);
        table
    }

    /// Stores a new table's first word and its elements, which are unboxed if they all turn out to be numbers.
    fn fill_array(&mut self, table: Node, sizes: TableLayout, elements: &[Val]) {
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

    pub(super) fn concatenate(&mut self, op: Op, first: u32, last: u32) -> Val {
        let parts = self.index(first)..=self.index(last);
        parts.clone().for_each(|index| self.save(index));
        let operands = [
            self.address_of(*parts.start()),
            self.word(parts.count() as u64),
            self.word((op == Op::Interpolate).into()),
        ];
        let found = self.helper(helpers::concatenate(), &operands);
        self.found(found)
    }
}
