//! Expands the instructions that read, write and make tables.

use std::cell::Cell;
use std::mem::offset_of;
use std::ptr;

use luwu_bytecode::{Instruction, OPEN, Op, Source, StringId};

use super::{Expander, Operands, register};
use crate::heap::Gc;
use crate::interpreter::calls::Values;
use crate::interpreter::chain::{Dispatch, Link};
use crate::interpreter::construct::{self, Initialiser, NewLargeTable, NewTable, SetList};
use crate::interpreter::elements::{self, Element};
use crate::interpreter::fields::{self, Field, Method, SetField};
use crate::interpreter::globals::{self, Global};
use crate::interpreter::operands::{ACCUMULATOR, CONSTANT, Inline, REGISTER};
use crate::interpreter::{Handler, WORD};
use crate::table::{Shape, Site, array_index};
use crate::thread::Register;
use crate::{Result, Value};

/// A record's field, before its table is made.
#[derive(Clone, Copy)]
enum FirstValue {
    Register(Register),
    Constant(Value<'static>),
}

fn small_index(key: Value<'_>) -> Option<u16> {
    array_index(key.as_number()?)?.try_into().ok()
}

impl Expander<'_> {
    pub(super) fn global(&mut self, Instruction { op, a, b, .. }: Instruction) {
        let global =
            Global { value: register(a), name: self.name(b), epoch: Cell::new(0), slot: Cell::new(ptr::null()) };
        match op {
            Op::GetGlobal => self.out.emit_link(Link::GetGlobal, globals::get_global, global),
            _ => self.out.emit(globals::set_global, global),
        }
    }

    fn field(&mut self, value: Register, object: u32, name: u32) -> Field {
        self.out.expect_shape(offset_of!(Field, shape));
        Field {
            value,
            object: register(object),
            offset: Cell::new(0),
            fills: Cell::new(0),
            shape: Cell::new(None),
            name: self.name(name),
        }
    }

    pub(super) fn get_field(&mut self, Instruction { a, b, c, .. }: Instruction) {
        let field = self.field(register(a), b, c);
        self.out.emit_link(Link::GetField, fields::get_field, field);
    }

    pub(super) fn set_field(&mut self, Instruction { a, b, c, .. }: Instruction) {
        let Operands { modes: [mode], registers: [value], constant } = self.operands([a], |_, _| true);
        let (field, extended) = (self.field(value, b, c), Cell::new(None));
        self.out.expect_shape(offset_of!(SetField<()>, extended));
        if mode == CONSTANT {
            self.out.emit(fields::set_field::<Value>, SetField { field, extended, constant });
        } else {
            self.out.emit(fields::set_field::<()>, SetField { field, extended, constant: () });
        }
    }

    pub(super) fn method(&mut self, Instruction { a, b, c, .. }: Instruction) {
        let (target, object, name) = (register(a), register(b), self.name(c));
        let (fills, epoch, shape, metatable, slot) = Default::default();
        let method = Method { target, object, fills, name, epoch, shape, metatable, slot };
        if name.is_short() {
            self.out.emit_link(Link::Method, fields::method::<Dispatch>, method);
        } else {
            self.out.emit(fields::method_in_full, method);
        }
    }

    pub(super) fn element(&mut self, Instruction { op, a, b, c }: Instruction) {
        let key = self.operands([c], |_, key| small_index(key).is_some());
        let (object, mode) = (register(b), key.modes[0]);
        let key = small_index(key.constant).map_or(key.registers[0], Register);
        match (op, Source::decode(a)) {
            (Op::GetIndex, _) => {
                let handlers = [
                    elements::get_element::<REGISTER>,
                    elements::get_element::<ACCUMULATOR>,
                    elements::get_element::<CONSTANT>,
                ];
                self.out.emit(handlers[usize::from(mode)], Element { value: register(a), object, key, constant: () });
            }
            (_, Source::Register(_)) => {
                self.set_element(mode, Element { value: register(a), object, key, constant: () })
            }
            (_, Source::Constant(index)) => {
                self.set_element(mode, Element { value: key, object, key, constant: self.constant(index) })
            }
        }
    }

    fn set_element<K: Inline>(&mut self, mode: u8, element: Element<K>) {
        let handlers = [
            elements::set_element::<REGISTER, K>,
            elements::set_element::<ACCUMULATOR, K>,
            elements::set_element::<CONSTANT, K>,
        ];
        self.out.emit(handlers[usize::from(mode)], element);
    }

    pub(super) fn set_list(&mut self, Instruction { a, b, c, .. }: Instruction) {
        let operands = SetList { values: Values { first: register(a), count: b as u16, parameters: 0 }, start: c };
        self.out.emit(if b == OPEN { construct::set_list::<true> } else { construct::set_list::<false> }, operands);
    }

    /// Expands a constructor together with the stores that directly follow it, and returns how many instructions
    /// that was.
    pub(super) fn constructor(&mut self, position: usize) -> Result<usize> {
        let function = self.function;
        let Instruction { op, a, b, c } = function.code[position];
        let template = (op == Op::NewRecord).then_some(c);
        let fields = template.map_or(&[][..], |index| &function.templates[index as usize].fields);
        let shape = self.shape(fields.iter().map(|&(name, _)| name))?;
        let Some((shape, site)) = shape.zip(Site::new(&self.vm.sites, fields.len(), b as usize)) else {
            self.out.emit(construct::new_large_table, NewLargeTable { target: register(a), elements: b, template });
            return Ok(1);
        };
        let mut table = NewTable { target: register(a), count: 0, trailing: 0, site, shape: Cell::new(Some(shape)) };
        self.out.expect_shape(offset_of!(NewTable, shape));
        if self.is_counted() && !self.out.is_cold {
            let word = self.out.word();
            self.out.positions.constructors.push((position, word));
        }
        let mut following = (position + 1..function.code.len())
            .take_while(|&next| !self.is_target[next])
            .map(|next| function.code[next]);
        if fields.is_empty() {
            let is_list = b > 0 && following.next() == Some(Instruction { op: Op::SetList, a, b, c: 0 });
            table.count = if is_list { b as u16 } else { 0 };
            self.out.emit(
                if is_list { construct::new_table::<true> as Handler } else { construct::new_empty_table },
                table,
            );
            return Ok(1 + usize::from(is_list));
        }

        let mut values: Vec<_> =
            fields.iter().map(|&(_, value)| FirstValue::Constant(self.unit.constant(value))).collect();
        let stores = following.map_while(|store| {
            let is_own = store.op == Op::SetField && store.b == a && store.a != a;
            let field = is_own.then(|| shape.names().iter().position(|&name| name == self.name(store.c)))??;
            values[field] = match Source::decode(store.a) {
                Source::Register(source) => FirstValue::Register(register(source.into())),
                Source::Constant(index) => FirstValue::Constant(self.constant(index)),
            };
            Some(())
        });
        let taken = 1 + stores.count();

        let mut constants: Vec<Value<'static>> = Vec::new();
        let initialisers: Vec<Initialiser> = (values.iter())
            .map(|&value| match value {
                FirstValue::Register(source) => source.0 as Initialiser,
                FirstValue::Constant(value) => {
                    let index = constants.iter().position(|known| known.is_identical(value)).unwrap_or_else(|| {
                        constants.push(value);
                        constants.len() - 1
                    });
                    -(((index + 1) * size_of::<Value>()) as Initialiser)
                }
            })
            .collect();
        table.count = initialisers.len() as u16;
        table.trailing = (size_of_val(&*initialisers).next_multiple_of(WORD) + size_of_val(&*constants)) as u16;
        self.out.emit(construct::new_table::<false>, table);
        self.out.data(initialisers);
        self.out.data(constants.into_iter().rev());
        Ok(taken)
    }

    /// The shape with these names, if there can be one.
    fn shape(&self, names: impl Iterator<Item = StringId>) -> Result<Option<Gc<Shape>>> {
        let mut shape = self.vm.shapes.empty.get();
        for name in names.map(|name| self.unit.string(name)) {
            let extended = if name.is_short() { self.vm.shapes.extend(self.vm, &shape, &name, true)? } else { None };
            let Some(extended) = extended else { return Ok(None) };
            shape = extended.into();
        }
        Ok(Some(shape))
    }
}
