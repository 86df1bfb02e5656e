//! Calls, and the lists of values that they take and give.
//!
//! Where a script cannot tell, or where Luau does the same, a call is laid out for the VM to fuse: first the arguments
//! that need computing, then the callee, then the arguments that are only loaded or copied, and then the call.

use luwu_bytecode::{OPEN, Op};

use super::{Generator, Register, out_of_registers};
use crate::analysis::Value;
use crate::ast::{Expression, ExpressionKind, Id, Method, Span};
use crate::error::{Failure, Result};

/// Luau passes at most this many arguments to a builtin straight from their variables.
const MAX_DIRECT_ARGUMENTS: usize = 3;

/// What becomes of a call's results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Results {
    Fixed(u32),
    /// Like `Fixed`, when the results are known to fit where they are left.
    InPlace(u32),
    Open,
    /// They are returned, and the frame is reused.
    Tail,
}

impl Generator<'_, '_> {
    /// Whether an expression at the end of a list gives any number of values.
    pub(super) fn is_open(&self, expression: Id<Expression>) -> bool {
        self.nodes[expression].kind.is_open() && self.fixed(expression).is_none()
    }

    /// Evaluates a list into new registers, and returns its count, which may be open.
    pub(super) fn push_list(&mut self, values: &[Id<Expression>]) -> Result<u32> {
        let (closed, open) = self.split_open(values);
        for &value in closed {
            self.push(value)?;
        }
        open.map_or(Ok(values.len() as u32), |last| self.push_results(last, Results::Open).map(|()| OPEN))
    }

    fn split_open<'list>(&self, values: &'list [Id<Expression>]) -> (&'list [Id<Expression>], Option<Id<Expression>>) {
        match values.split_last() {
            Some((&last, closed)) if self.is_open(last) => (closed, Some(last)),
            _ => (values, None),
        }
    }

    /// Evaluates a list into exactly `count` new registers, and returns the first.
    pub(super) fn push_adjusted(&mut self, values: &[Id<Expression>], count: usize, span: Span) -> Result<Register> {
        self.reserve(count, span)?;
        let first = self.top;
        let (used, extra) = values.split_at(count.min(values.len()));
        let (closed, open) = if used.len() < count { self.split_open(used) } else { (used, None) };
        for &value in closed {
            self.push(value)?;
        }
        let missing = (count - closed.len()) as u32;
        match open {
            Some(last) if missing == OPEN => {
                let message = "Exceeded result count limit; simplify the code to compile";
                return Err(Failure::new(self.nodes[last].span, message));
            }
            Some(last) => self.push_results(last, Results::InPlace(missing))?,
            None => (self.top..self.top + missing).for_each(|register| self.load(register, Value::Nil)),
        }
        self.top = first + count as u32;
        extra.iter().try_for_each(|&value| self.discard(value))?;
        Ok(first)
    }

    /// Evaluates a call or `...` into the registers from the top up, without allocating them.
    pub(super) fn push_results(&mut self, expression: Id<Expression>, results: Results) -> Result {
        let Expression { kind, span, line } = self.nodes[expression];
        self.code.line = line;
        if let ExpressionKind::Varargs = kind {
            self.reserve(1, span)?;
            self.code.emit(Op::Varargs, self.top, results.count(), 0);
            return Ok(());
        }
        self.call(expression, results).map(drop)
    }

    /// Makes a call at the top and returns the register of its first result, which is not allocated.
    pub(super) fn call(&mut self, call: Id<Expression>, results: Results) -> Result<Register> {
        let (nodes, base) = (self.nodes, self.top);
        let span = nodes[call].span;
        let (op, count) = match nodes[call].kind {
            ExpressionKind::MethodCall { object, method, arguments } => {
                self.reserve_call(2 + arguments.len(), results, span)?;
                (Op::Call, self.method_and_arguments(object, &nodes[method], &nodes[arguments])?)
            }
            ExpressionKind::Call { callee, arguments, callee_end_line } => {
                self.reserve_call(1 + arguments.len(), results, span)?;
                self.callee_and_arguments(callee, &nodes[arguments], callee_end_line)?
            }
            _ => unreachable!("the expression is a call"),
        };
        if results == Results::Tail {
            self.code.emit(Op::TailCall, base, count, 0);
        } else {
            self.code.emit(op, base, count, results.count());
        }
        self.top = base;
        Ok(base)
    }

    fn reserve_call(&mut self, count: usize, results: Results, span: Span) -> Result {
        // Luau's message leaves out the registers that it had already given to the results.
        let given = if let Results::InPlace(given) = results { given as usize } else { 0 };
        self.reserve(count, span).map_err(|_| out_of_registers(count.saturating_sub(given), span))
    }

    /// Returns the count of arguments, with the object.
    fn method_and_arguments(
        &mut self,
        object: Id<Expression>,
        method: &Method,
        arguments: &[Id<Expression>],
    ) -> Result<u32> {
        let base = self.top;
        let object = self.register(object)?;
        self.top = base + 2;
        let count = self.push_list(arguments)?;
        self.code.line = method.line;
        let name = self.name(method.name);
        self.code.emit(Op::Method, base, object, name);
        Ok(if count == OPEN { OPEN } else { count + 1 })
    }

    /// Returns the instruction that is to make the call, and its count of arguments.
    fn callee_and_arguments(
        &mut self,
        callee: Id<Expression>,
        arguments: &[Id<Expression>],
        callee_end_line: u32,
    ) -> Result<(Op, u32)> {
        let analysis = &self.unit.analysis;
        let is_builtin = analysis.builtins.find(self.nodes, &self.unit.strings, &analysis.usage, callee).is_some();
        let is_unchanging = self.variable_of(callee).is_some_and(|variable| !self.is_assigned(variable));
        let base = self.top;
        let count;
        if is_builtin || is_unchanging {
            count = self.computed_arguments(arguments, is_builtin)?;
            self.late_callee(self.nodes.unwrapped(callee), base)?;
            self.simple_arguments(arguments, base + 1);
        } else {
            self.push(callee)?;
            count = self.push_list(arguments)?;
        }
        if !is_builtin {
            self.code.line = callee_end_line;
        }
        Ok((if is_builtin { Op::CallBuiltin } else { Op::Call }, count))
    }

    pub(super) fn is_simple_argument(&self, argument: Id<Expression>) -> bool {
        self.constant(argument).is_some() || self.steady_register_of(argument).is_some()
    }

    /// Evaluates the arguments that are not simple, above a callee at the top. Returns the count of all of them.
    fn computed_arguments(&mut self, arguments: &[Id<Expression>], is_builtin: bool) -> Result<u32> {
        let first = self.top + 1;
        let (closed, open) = self.split_open(arguments);
        // Luau reads these locals last, so they see what the other arguments assign to them.
        let reads_locals_last = is_builtin && open.is_none() && closed.len() <= MAX_DIRECT_ARGUMENTS;
        for (register, &argument) in (first..).zip(closed) {
            let is_read_last = reads_locals_last && self.register_of(argument).is_some();
            if !is_read_last && !self.is_simple_argument(argument) {
                self.top = register;
                self.push(argument)?;
            }
        }
        for (register, &argument) in (first..).zip(closed).filter(|_| reads_locals_last) {
            if let Some(local) = self.register_of(argument).filter(|_| !self.is_simple_argument(argument)) {
                self.code.copy(register, local);
            }
        }
        self.top = first + closed.len() as u32;
        open.map_or(Ok(closed.len() as u32), |last| self.push_results(last, Results::Open).map(|()| OPEN))
    }

    /// Loads a name or a field of a name, with only instructions that may stand in an open list.
    fn late_callee(&mut self, callee: Id<Expression>, base: Register) -> Result {
        self.code.line = self.nodes[callee].line;
        match self.nodes[callee].kind {
            ExpressionKind::Local { variable, .. } => self.read_variable(variable, base)?,
            ExpressionKind::Global(name) => self.get_global(base, name),
            ExpressionKind::Field { object, .. } => {
                self.late_callee(object, base)?;
                self.get_field(callee, base, base);
            }
            _ => unreachable!("a callee that is loaded late is a name or a field of one"),
        }
        Ok(())
    }

    fn simple_arguments(&mut self, arguments: &[Id<Expression>], first: Register) {
        for (register, &argument) in (first..).zip(arguments) {
            if let Some(value) = self.constant(argument) {
                self.load(register, value);
            } else if let Some(local) = self.steady_register_of(argument) {
                self.code.copy(register, local);
            }
        }
    }
}

impl Results {
    fn count(self) -> u32 {
        match self {
            Results::Fixed(count) | Results::InPlace(count) => count,
            Results::Open | Results::Tail => OPEN,
        }
    }
}
