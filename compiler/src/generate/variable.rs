//! Where variables live: registers, upvalues or the export table. Also scopes, and the closures that capture them.
//!
//! A variable that is never assigned is captured by value. Any other is captured as a cell, which must be closed on
//! every way out of its scope.

use luwu_bytecode::{Capture, Local, Op};

use super::{Finished, Generator, Register};
use crate::analysis::Value;
use crate::ast::{Expression, ExpressionKind, Function, Id, Variable};
use crate::error::{Failure, Result};

/// Luau's limits for one function.
const MAX_LOCALS: usize = 200;
const MAX_UPVALUES: usize = 200;

/// A variable that is in scope and has a register.
pub(super) struct ActiveLocal {
    variable: Id<Variable>,
    register: Register,
    /// Whether some closure captures it as a cell.
    may_be_cell: bool,
    /// Whether the code that makes such a closure has been emitted.
    is_open: bool,
    /// How many loops were being generated when it was declared.
    loop_depth: usize,
    debug_index: Option<usize>,
}

/// The start of a scope.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    locals: usize,
    top: Register,
}

impl Generator<'_, '_> {
    pub(super) fn scope(&self) -> Scope {
        Scope { locals: self.locals.len(), top: self.top }
    }

    /// Brings a variable into scope, in a register that the caller has allocated.
    pub(super) fn declare(&mut self, variable: Id<Variable>, register: Register) -> Result {
        if self.locals.len() == MAX_LOCALS {
            return Err(self.too_many("local", MAX_LOCALS, variable));
        }
        let debug_index = (self.unit.options.debug_level >= 2).then(|| {
            let (name, start) = (self.string_id(self.nodes[variable].name), self.code.position());
            self.debug_locals.push(Local { name, register: register as u8, start, end: start });
            self.debug_locals.len() - 1
        });
        let usage = self.unit.analysis.usage.of(variable);
        let may_be_cell = usage.is_assigned && usage.is_captured;
        let loop_depth = self.loops.len();
        self.locals.push(ActiveLocal { variable, register, may_be_cell, is_open: false, loop_depth, debug_index });
        self.unit.registers[variable.index()] = Some(register as u8);
        Ok(())
    }

    #[cold]
    fn too_many(&self, kind: &str, limit: usize, variable: Id<Variable>) -> Box<Failure> {
        let Variable { name, span, .. } = self.nodes[variable];
        let name = self.unit.strings.text(name);
        Failure::new(
            span,
            format_args!("Out of {kind} registers when trying to allocate {name}: exceeded limit {limit}"),
        )
    }

    /// Declares a `local function`. It is in scope for its own closure, but a debugger sees it only once it is set.
    pub(super) fn declare_function(&mut self, variable: Id<Variable>, function: Id<Function>) -> Result<Register> {
        let register = self.allocate(1, self.nodes[function].span)?;
        self.declare(variable, register)?;
        self.closure(function, register)?;
        if let Some(local) = self.debug_locals.last_mut() {
            local.start = self.code.position();
        }
        Ok(register)
    }

    /// Leaves a scope by reaching its end.
    pub(super) fn end_scope(&mut self, scope: Scope) {
        self.close_cells(scope);
        for local in self.locals.drain(scope.locals..) {
            self.unit.registers[local.variable.index()] = None;
            if let Some(index) = local.debug_index {
                self.debug_locals[index].end = self.code.position();
            }
        }
        self.top = scope.top;
    }

    /// Whether a variable of `scope` is captured as a cell, by a closure that may be yet to come.
    pub(super) fn has_cells(&self, scope: Scope) -> bool {
        self.locals[scope.locals..].iter().any(|local| local.may_be_cell)
    }

    /// Closes the cells of `scope` that may be open here.
    pub(super) fn close_cells(&mut self, scope: Scope) {
        // A closure further down the source can only have been made already if a loop leads back to here.
        let is_open =
            |local: &&ActiveLocal| local.is_open || (local.may_be_cell && local.loop_depth < self.loops.len());
        if let Some(lowest) = self.locals[scope.locals..].iter().find(is_open) {
            self.code.emit(Op::Close, lowest.register, 0, 0);
        }
    }

    pub(super) fn emit_return(&mut self, first: Register, count: u32) {
        self.close_cells(Scope { locals: 0, top: 0 });
        self.code.emit(Op::Return, first, count, 0);
    }

    /// The register of a variable of this function.
    #[inline]
    pub(super) fn own_register(&self, variable: Id<Variable>) -> Option<Register> {
        let register = self.unit.registers[variable.index()]?;
        (self.nodes[variable].function_depth == self.depth).then_some(register.into())
    }

    /// The variable that an expression names, in any parentheses or casts.
    #[inline]
    pub(super) fn variable_of(&self, expression: Id<Expression>) -> Option<Id<Variable>> {
        match self.nodes[self.nodes.unwrapped(expression)].kind {
            ExpressionKind::Local { variable, .. } => Some(variable),
            _ => None,
        }
    }

    /// The register in which an expression's value already is.
    #[inline]
    pub(super) fn register_of(&self, expression: Id<Expression>) -> Option<Register> {
        self.own_register(self.variable_of(expression)?)
    }

    /// Like `register_of`, if evaluating other expressions cannot change what is there.
    pub(super) fn steady_register_of(&self, expression: Id<Expression>) -> Option<Register> {
        let variable = self.variable_of(expression)?;
        self.own_register(variable).filter(|_| !self.unit.analysis.usage.of(variable).is_assigned_by_inner_function)
    }

    pub(super) fn is_assigned(&self, variable: Id<Variable>) -> bool {
        self.unit.analysis.usage.of(variable).is_assigned
    }

    pub(super) fn constant_variable(&self, variable: Id<Variable>) -> Option<Value> {
        self.unit.analysis.constants.variable(self.nodes, &self.unit.analysis.usage, variable)
    }

    /// The index of the upvalue for a variable of an enclosing function.
    pub(super) fn upvalue(&mut self, variable: Id<Variable>) -> Result<u32> {
        if let Some(index) = self.upvalues.iter().position(|&upvalue| upvalue == variable) {
            return Ok(index as u32);
        }
        if self.upvalues.len() == MAX_UPVALUES {
            return Err(self.too_many("upvalue", MAX_UPVALUES, variable));
        }
        self.upvalues.push(variable);
        Ok(self.upvalues.len() as u32 - 1)
    }

    /// Uses no other register, and only instructions that may stand in an open list.
    pub(super) fn read_variable(&mut self, variable: Id<Variable>, destination: Register) -> Result {
        if let Some(register) = self.own_register(variable) {
            self.code.copy(destination, register);
        } else if self.unit.registers[variable.index()].is_some() {
            let op = if self.is_assigned(variable) { Op::GetCell } else { Op::GetUpvalue };
            let index = self.upvalue(variable)?;
            self.code.emit(op, destination, index, 0);
        } else if let Some(value) = self.constant_variable(variable) {
            self.load(destination, value);
        } else {
            let table = self.export_table(destination)?;
            let name = self.name(self.nodes[variable].name);
            self.code.emit(Op::GetField, destination, table, name);
        }
        Ok(())
    }

    /// The register that holds the export table, which is `spare` unless this is the main function.
    pub(super) fn export_table(&mut self, spare: Register) -> Result<Register> {
        let table = self.unit.export_table.expect("a variable without a register or a value is exported");
        match self.own_register(table) {
            Some(register) => Ok(register),
            None => self.read_variable(table, spare).map(|()| spare),
        }
    }

    pub(super) fn closure(&mut self, function: Id<Function>, destination: Register) -> Result {
        let Finished { index, upvalues } = self.unit.function(self.nodes, function, self.depth + 1)?;
        let captures = upvalues.iter().map(|&variable| self.capture(variable)).collect::<Result<Vec<_>>>()?;
        let is_shared = self.unit.analysis.is_shared(function) && !captures.iter().any(|capture| capture.is_cell());
        self.unit.chunk.functions[index as usize].captures = captures;
        self.code.emit(if is_shared { Op::SharedClosure } else { Op::Closure }, destination, index, 0);
        Ok(())
    }

    fn capture(&mut self, variable: Id<Variable>) -> Result<Capture> {
        Ok(match (self.own_register(variable), self.is_assigned(variable)) {
            (Some(register), false) => Capture::Value(register as u8),
            (Some(register), true) => {
                let local = self.locals.iter_mut().rfind(|local| local.variable == variable);
                local.expect("a variable with a register is in scope").is_open = true;
                Capture::Cell(register as u8)
            }
            (None, false) => Capture::OuterValue(self.upvalue(variable)? as u8),
            (None, true) => Capture::OuterCell(self.upvalue(variable)? as u8),
        })
    }

    /// Captures the constants that the function mentions but has had folded in, so that a debugger can show them.
    pub(super) fn capture_propagated_constants(&mut self, function: &Function) {
        for expression in function.expressions.ids() {
            if let ExpressionKind::Local { variable, .. } = self.nodes[expression].kind
                && self.nodes[variable].function_depth < self.depth
                && self.fixed(expression).is_some()
                && self.unit.registers[variable.index()].is_some()
                && self.upvalue(variable).is_err()
            {
                return;
            }
        }
    }
}
