//! Table constructors.
//!
//! A small record or list has its values evaluated first, so that the VM can make and fill the table in one step. Any
//! other constructor stores each value as it goes. A script cannot tell which, since it cannot reach the table yet.

use luwu_bytecode::{Constant, MAX_TABLE_SIZE, MAX_TEMPLATE_FIELDS, OPEN, Op, Source, Template};

use super::call::Results;
use super::expression::{Destination, KeyOperand};
use super::{Generator, Register};
use crate::analysis::Value;
use crate::ast::{ExpressionKind, Item, Key, Span};
use crate::error::{Failure, Result};

/// How many values wait in registers to be stored.
const BATCH: usize = 16;

/// The most fields whose constant values Luau keeps in a template.
const LUAU_TEMPLATE_FIELDS: usize = 32;

/// How a constructor's table is made.
#[derive(Clone, Copy)]
struct Layout {
    /// How many items have no key.
    listed: usize,
    array_size: usize,
    other_keys: usize,
    /// Whether it has keys, which are all distinct names.
    has_template: bool,
}

impl Generator<'_, '_> {
    pub(super) fn table(&mut self, items: &[Item], span: Span, destination: Destination) -> Result {
        if items.len() > MAX_TABLE_SIZE as usize {
            return Err(Failure::new(span, "Exceeded table size limit; simplify the code to compile"));
        }
        let (layout, line) = (self.layout(items), self.code.line);
        if items.is_empty() {
            self.new_table(items, layout, destination.register);
        } else if layout.has_template && layout.listed == 0 && items.len() <= BATCH && !self.is_frugal {
            self.small_record(items, layout, destination.register)?;
        } else {
            // A list's values must be directly above the table.
            let is_in_place = destination.is_scratch && (layout.listed == 0 || destination.register + 1 == self.top);
            let table = if is_in_place { destination.register } else { self.allocate(1, span)? };
            self.reserve(layout.listed.min(BATCH), span)?;
            if layout.listed == items.len() && items.len() <= BATCH && !self.ends_open(items) {
                self.small_list(items, layout, table)?;
            } else {
                self.new_table(items, layout, table);
                self.fill(items, layout, table)?;
            }
            self.code.relocate(destination.register, table);
        }
        self.settle_table_line(items, layout, line);
        Ok(())
    }

    /// Moves to the line of the last field that Luau has an instruction for, which an operator after it may report.
    fn settle_table_line(&mut self, items: &[Item], layout: Layout, first_line: u32) {
        let omits_constants = layout.has_template && layout.listed == 0 && items.len() <= LUAU_TEMPLATE_FIELDS;
        match items.iter().rfind(|item| !omits_constants || self.fixed(item.value).is_none()) {
            None => self.code.line = first_line,
            Some(&Item { key: Key::Name { line, .. }, .. }) => self.code.line = line,
            Some(_) => {}
        }
    }

    fn ends_open(&self, items: &[Item]) -> bool {
        items.last().is_some_and(|last| last.key == Key::Position && self.is_open(last.value))
    }

    /// The size of the array is Luau's, since it decides `#` when there are holes.
    fn layout(&self, items: &[Item]) -> Layout {
        let (mut listed, mut named, mut in_sequence) = (0, 0, 0);
        for item in items {
            match item.key {
                Key::Position => listed += 1,
                Key::Name { .. } => named += 1,
                Key::Computed(key) => {
                    in_sequence += usize::from(self.fixed(key) == Some(Value::Number((in_sequence + 1) as f64)));
                }
            }
        }
        let computed = items.len() - listed - named;
        let has_template = computed == 0 && (1..=MAX_TEMPLATE_FIELDS).contains(&named) && has_distinct_names(items);
        if listed == 0 && in_sequence == computed {
            return Layout { listed, array_size: computed, other_keys: named, has_template };
        }
        // A last `...` is given no slot, though a last call is.
        let ends_with_varargs = items.last().is_some_and(|last| {
            last.key == Key::Position && matches!(self.nodes[last.value].kind, ExpressionKind::Varargs)
        });
        Layout {
            listed,
            array_size: listed - usize::from(ends_with_varargs),
            other_keys: named + computed,
            has_template,
        }
    }

    fn new_table(&mut self, items: &[Item], layout: Layout, register: Register) {
        if !layout.has_template {
            self.code.emit(Op::NewTable, register, layout.array_size as u32, layout.other_keys as u32);
            return;
        }
        let mut fields = Vec::with_capacity(layout.other_keys);
        for item in items {
            if let Key::Name { name, .. } = item.key {
                let value = self.constant(item.value).map_or(Constant::Nil, |value| self.stored(value));
                fields.push((self.string_id(name), value));
            }
        }
        self.code.emit(Op::NewRecord, register, layout.array_size as u32, self.templates.len() as u32);
        self.templates.push(Template { fields });
    }

    /// Only the last instructions write to `table`, so it need not be scratch.
    fn small_record(&mut self, items: &[Item], layout: Layout, table: Register) -> Result {
        let last_computed = items.iter().rposition(|item| !self.needs_no_code(item.value));
        let mut values = [None; BATCH];
        for (position, item) in items.iter().enumerate() {
            if self.constant(item.value).is_some() {
                continue;
            }
            self.visit_line(self.nodes[item.value].line, 2);
            let is_after_every_effect = last_computed.is_none_or(|last| position > last);
            let local =
                if is_after_every_effect { self.register_of(item.value) } else { self.steady_register_of(item.value) };
            values[position] = Some(match local {
                Some(local) if local != table => local as u8,
                _ => self.push(item.value)? as u8,
            });
        }
        self.new_table(items, layout, table);
        for (item, value) in items.iter().zip(values) {
            if let (Key::Name { name, .. }, Some(value)) = (item.key, value) {
                let name = KeyOperand::Name(self.name(name));
                self.set(table, name, Source::Register(value));
            }
        }
        Ok(())
    }

    fn small_list(&mut self, items: &[Item], layout: Layout, table: Register) -> Result {
        for item in items {
            self.push(item.value)?;
        }
        self.new_table(items, layout, table);
        self.code.emit(Op::SetList, table, items.len() as u32, 0);
        Ok(())
    }

    /// Stores the items in a table that has been made.
    fn fill(&mut self, items: &[Item], layout: Layout, table: Register) -> Result {
        let bottom = self.top;
        let mut stored = 0;
        let (closed, open) = items.split_at(items.len() - usize::from(self.ends_open(items)));
        for item in closed {
            // A computed key may be one that the list has, and the later store wins.
            let is_full = item.key == Key::Position && (self.top - bottom) as usize == BATCH;
            if is_full || matches!(item.key, Key::Computed(_)) {
                self.flush(table, bottom, &mut stored);
            }
            match item.key {
                Key::Position => self.push(item.value).map(drop)?,
                Key::Name { .. } if layout.has_template && self.constant(item.value).is_some() => {}
                _ => self.keyed_item(item, table)?,
            }
        }
        if let [last] = open {
            if (self.top - bottom) as usize == BATCH {
                self.flush(table, bottom, &mut stored);
            }
            self.push_results(last.value, Results::Open)?;
            self.code.emit(Op::SetList, table, OPEN, stored);
        } else {
            self.flush(table, bottom, &mut stored);
        }
        Ok(())
    }

    /// Stores the listed values that are waiting from `bottom` up, after the `stored` that went before.
    fn flush(&mut self, table: Register, bottom: Register, stored: &mut u32) {
        let count = self.top - bottom;
        if count > 0 {
            self.code.emit(Op::SetList, table, count, *stored);
        }
        *stored += count;
        self.top = bottom;
    }

    fn keyed_item(&mut self, item: &Item, table: Register) -> Result {
        let top = self.top;
        self.visit_line(self.nodes[item.value].line, 2);
        let (key, key_line) = match item.key {
            Key::Name { name, line, .. } => (KeyOperand::Name(self.name(name)), line),
            Key::Computed(key) => (self.key(key)?, self.nodes[key].line),
            Key::Position => unreachable!("the item has a key"),
        };
        let value = self.source(item.value)?;
        self.code.line = key_line;
        self.set(table, key, value);
        self.top = top;
        Ok(())
    }
}

/// Quadratic, but in at most [`MAX_TEMPLATE_FIELDS`] names.
fn has_distinct_names(items: &[Item]) -> bool {
    let mut seen = [0; MAX_TEMPLATE_FIELDS];
    let names = items.iter().filter_map(|item| if let Key::Name { name, .. } = item.key { Some(name) } else { None });
    names.enumerate().all(|(count, name)| {
        seen[count] = name.index();
        !seen[..count].contains(&name.index())
    })
}
