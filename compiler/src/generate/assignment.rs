//! Assignments.
//!
//! A multiple assignment behaves as if every value were evaluated before any store. Like Luau, it still writes a local
//! at once when the rest of the statement does not mention it, which only a function called meanwhile can notice.

use luwu_bytecode::{Op, Source};

use super::expression::{Destination, KeyOperand};
use super::{Generator, Register};
use crate::ast::{BinaryOperator, Expression, ExpressionKind, Id, Span, Variable};
use crate::error::Result;

/// The target of an assignment, with its object and key evaluated.
#[derive(Clone, Copy)]
pub(super) struct Place {
    kind: PlaceKind,
    line: u32,
}

#[derive(Clone, Copy)]
enum PlaceKind {
    Local(Register),
    Cell(u32),
    Global(u32),
    Entry(Register, KeyOperand),
}

/// A fact about each register.
type RegisterSet = [bool; 256];

impl Generator<'_, '_> {
    fn place(&mut self, target: Id<Expression>) -> Result<Place> {
        let Expression { kind, span, mut line } = self.nodes[target];
        self.code.line = line;
        let kind = match kind {
            ExpressionKind::Local { variable, .. } => self.variable_place(variable, span)?,
            ExpressionKind::Global(name) => PlaceKind::Global(self.name(name)),
            ExpressionKind::Field { object, name, .. } => {
                PlaceKind::Entry(self.register(object)?, KeyOperand::Name(self.name(name)))
            }
            ExpressionKind::Index { object, key } => {
                line = self.nodes[key].line;
                PlaceKind::Entry(self.register(object)?, self.key(key)?)
            }
            _ => unreachable!("the parser allows no other target"),
        };
        Ok(Place { kind, line })
    }

    fn variable_place(&mut self, variable: Id<Variable>, span: Span) -> Result<PlaceKind> {
        if self.nodes[variable].lives_in_export_table() {
            let spare = if self.depth == 0 { 0 } else { self.allocate(1, span)? };
            let name = self.name(self.nodes[variable].name);
            return Ok(PlaceKind::Entry(self.export_table(spare)?, KeyOperand::Name(name)));
        }
        match self.own_register(variable) {
            Some(register) => Ok(PlaceKind::Local(register)),
            None => self.upvalue(variable).map(PlaceKind::Cell),
        }
    }

    pub(super) fn read(&mut self, place: Place, destination: Register) {
        self.code.line = place.line;
        match place.kind {
            PlaceKind::Local(register) => self.code.copy(destination, register),
            PlaceKind::Cell(index) => self.code.emit(Op::GetCell, destination, index, 0),
            PlaceKind::Global(name) => self.code.emit(Op::GetGlobal, destination, name, 0),
            PlaceKind::Entry(object, key) => self.get(destination, object, key),
        }
    }

    fn write(&mut self, place: Place, value: Source, span: Span) -> Result {
        let top = self.top;
        self.code.line = place.line;
        match place.kind {
            PlaceKind::Entry(object, key) => self.set(object, key, value),
            PlaceKind::Local(register) => {
                let value = self.in_register(value, span)?;
                self.code.copy(register, value);
            }
            PlaceKind::Cell(index) | PlaceKind::Global(index) => {
                let op = if let PlaceKind::Cell(_) = place.kind { Op::SetCell } else { Op::SetGlobal };
                let value = self.in_register(value, span)?;
                self.code.emit(op, value, index, 0);
            }
        }
        self.top = top;
        Ok(())
    }

    pub(super) fn assign(&mut self, target: Id<Expression>, value: Id<Expression>) -> Result {
        let place = self.place(target)?;
        if let PlaceKind::Local(register) = place.kind {
            return self.evaluate(value, Destination { register, is_scratch: self.is_unseen_during(target, value) });
        }
        let source = self.source(value)?;
        self.write(place, source, self.nodes[value].span)
    }

    /// Whether nothing can read the local `target` while `value`, which follows it, is being evaluated.
    fn is_unseen_during(&self, target: Id<Expression>, value: Id<Expression>) -> bool {
        let usage = &self.unit.analysis.usage;
        !self.keeps_variables
            && self.variable_of(target).is_some_and(|variable| !usage.of(variable).is_captured)
            && usage.mentions_after(target).next().is_none_or(|mention| mention.index() > value.index())
    }

    pub(super) fn compound_assign(
        &mut self,
        operator: BinaryOperator,
        target: Id<Expression>,
        value: Id<Expression>,
        span: Span,
    ) -> Result {
        let place = self.place(target)?;
        let result = if let PlaceKind::Local(register) = place.kind { register } else { self.top };
        if operator == BinaryOperator::Concat {
            self.concat(Some(place), value, span, result)?;
        } else {
            if result == self.top {
                self.allocate(1, span)?;
            }
            self.read(place, result);
            self.apply(operator, Source::Register(result as u8), false, value, result)?;
        }
        self.write(place, Source::Register(result as u8), span)
    }

    pub(super) fn assign_list(&mut self, targets: &[Id<Expression>], values: &[Id<Expression>], span: Span) -> Result {
        let places = targets.iter().map(|&target| self.place(target)).collect::<Result<Vec<_>>>()?;
        let must_wait = self.locals_that_must_wait(targets, &places, values);

        // The last value supplies all the targets that are left, if there are several.
        let paired = if values.len() < targets.len() { values.len() - 1 } else { targets.len() };
        let mut sources = Vec::with_capacity(targets.len());
        for (place, &value) in places.iter().zip(&values[..paired]) {
            sources.push(match place.kind {
                PlaceKind::Local(register) if !must_wait[register as usize] => {
                    self.evaluate(value, Destination::live(register))?;
                    Source::Register(register as u8)
                }
                PlaceKind::Local(_) => Source::Register(self.push(value)? as u8),
                _ => self.source(value)?,
            });
        }
        let first = self.push_adjusted(&values[paired..], targets.len() - paired, span)?;
        sources.extend((first..self.top).map(|register| Source::Register(register as u8)));

        for writes_locals in [false, true] {
            for (&place, &source) in places.iter().zip(&sources) {
                if matches!(place.kind, PlaceKind::Local(_)) == writes_locals {
                    self.write(place, source, span)?;
                }
            }
        }
        Ok(())
    }

    /// The locals among the targets whose old value the statement needs after their new one is evaluated.
    fn locals_that_must_wait(
        &self,
        targets: &[Id<Expression>],
        places: &[Place],
        values: &[Id<Expression>],
    ) -> Box<RegisterSet> {
        let mut must_wait: Box<RegisterSet> = Box::new([false; _]);
        let mut is_checked: RegisterSet = [false; _];
        let (last_target, last_value) = (targets[targets.len() - 1].index(), values[values.len() - 1].index());
        for (position, (&target, place)) in targets.iter().zip(places).enumerate() {
            match place.kind {
                PlaceKind::Entry(object, key) => {
                    must_wait[object as usize] = true;
                    if let KeyOperand::Other(Source::Register(key)) = key {
                        must_wait[usize::from(key)] = true;
                    }
                }
                PlaceKind::Local(register) if !std::mem::replace(&mut is_checked[register as usize], true) => {
                    let mentions = self.unit.analysis.usage.mentions_after(target).map(Id::index);
                    let mut in_values =
                        mentions.skip_while(|&mention| mention <= last_target).take_while(|&it| it <= last_value);
                    // Locals are written in order, and before everything else.
                    must_wait[register as usize] |= in_values.any(|mention| {
                        let user = values.partition_point(|value| value.index() < mention);
                        user > position || !matches!(places[user].kind, PlaceKind::Local(_))
                    });
                }
                _ => {}
            }
        }
        must_wait
    }
}
