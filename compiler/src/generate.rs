//! Turns the tree into instructions, one function at a time.
//!
//! Registers are a stack: variables at the bottom and temporaries above them. A function is first generated for speed.
//! If that runs out of registers it is generated again *frugally*, in a way that never needs more than Luau does.
//!
//! The line that Luau gives an instruction is that of whatever it last started to compile, which for an operator is
//! usually a part of its operands. [`Code::line`] follows the same rule.

mod assignment;
mod call;
mod code;
mod condition;
mod expression;
mod jumps;
mod loops;
mod pool;
mod statement;
mod table;
mod text;
mod variable;

use std::cmp::Reverse;
use std::mem;

use hashbrown::HashMap;
use luwu_bytecode::{Chunk, DebugInfo, MAX_REGISTERS, Op};
use luwu_fflags::Flag;

use self::code::Code;
use self::loops::Loop;
use self::pool::{ConstantPool, StringPool};
use self::variable::ActiveLocal;
use crate::Options;
use crate::analysis::{Analysis, Value, functions_outside_types};
use crate::ast::{
    Ast, Attribute, AttributeKind, Expression, ExpressionKind, Function, Id, Initial, Nodes, Span, StatementKind,
    Strings, UnaryOperator, Variable,
};
use crate::error::{Cause, Failure, Result};

/// The index of a register. It is as wide as an operand.
type Register = u32;

pub(crate) fn chunk(mut ast: Ast, options: &Options) -> Result<Chunk> {
    let directives = Directives::read(&ast, options);
    let analysis = Analysis::new(&mut ast, options, directives.optimization_level >= 2)?;
    let Ast { nodes, strings, main, export_table, .. } = ast;
    let mut unit = Unit {
        options,
        directives,
        strings,
        analysis,
        export_table,
        registers: vec![None; nodes.count::<Variable>()],
        finished: HashMap::new(),
        string_pool: StringPool::default(),
        spare_buffers: Vec::new(),
        chunk: Chunk::default(),
    };
    unit.function(&nodes, main, 0)?;
    if export_table.is_some() {
        unit.require(Flag::LuauExportValueSyntax);
    }
    let chunk = Chunk { strings: mem::take(&mut unit.string_pool).into_strings(), ..mem::take(&mut unit.chunk) };
    unit.check_dead_functions(&nodes, main).map(|()| chunk)
}

/// What the source says about how to compile it.
struct Directives {
    optimization_level: u8,
    is_native: bool,
}

impl Directives {
    fn read(ast: &Ast, options: &Options) -> Directives {
        let mut directives = Directives { optimization_level: options.optimization_level, is_native: false };
        for &comment in &ast.hot_comments {
            let text = ast.strings.text(comment);
            if text == "native" {
                directives = Directives { optimization_level: 2, is_native: true };
            } else if let Some(argument) = text.strip_prefix("optimize ") {
                let digits = argument.trim_start().bytes().take_while(u8::is_ascii_digit);
                directives.optimization_level = digits.fold(0, |level, digit| (level * 10 + (digit - b'0')).min(2));
            }
        }
        if has_native(&ast.nodes[ast.nodes.all::<Attribute>()]) {
            directives.optimization_level = 2;
        }
        directives
    }
}

fn has_native(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| attribute.kind == AttributeKind::Native)
}

/// What the functions of a file share.
struct Unit<'options> {
    options: &'options Options,
    directives: Directives,
    strings: Strings,
    analysis: Analysis,
    export_table: Option<Id<Variable>>,
    /// Where each variable that is in scope lives, in its own function. A propagated constant lives nowhere.
    registers: Vec<Option<u8>>,
    /// By index in the tree, so that generating a function again does not repeat those inside it.
    finished: HashMap<usize, Finished>,
    string_pool: StringPool,
    spare_buffers: Vec<Buffers>,
    chunk: Chunk,
}

/// A function that is in the chunk, but whose captures its parent has yet to fill in.
#[derive(Clone)]
struct Finished {
    index: u32,
    upvalues: Vec<Id<Variable>>,
}

/// The growing parts of a function, which are reused so that a small function allocates only its result.
#[derive(Default)]
struct Buffers {
    code: Code,
    constants: ConstantPool,
    locals: Vec<ActiveLocal>,
}

impl Unit<'_> {
    fn function(&mut self, nodes: &Nodes, function: Id<Function>, depth: u32) -> Result<Finished> {
        if let Some(finished) = self.finished.get(&function.index()) {
            return Ok(finished.clone());
        }
        let finished = match Generator::new(self, nodes, depth, false).function(&nodes[function]) {
            // The second failure is final, or every enclosing function would try twice as well.
            Err(failure) if failure.cause == Cause::OutOfRegisters => Generator::new(self, nodes, depth, true)
                .function(&nodes[function])
                .map_err(|failure| failure.because(Cause::Invalid)),
            result => result,
        }?;
        self.finished.insert(function.index(), finished.clone());
        Ok(finished)
    }

    /// Generates the functions that were left out, only to find their errors.
    fn check_dead_functions(&mut self, nodes: &Nodes, main: Id<Function>) -> Result {
        if self.finished.len() == nodes.count::<Function>() {
            return Ok(());
        }
        // Any register will do for the variables around them. A function's own are out of scope once it is finished,
        // so the inner functions go first.
        for variable in nodes.all::<Variable>().ids() {
            self.registers[variable.index()] = self.analysis.has_register_in_luau(nodes, variable).then_some(0);
        }
        let mut functions = functions_outside_types(nodes, main);
        functions.sort_by_key(|&(function, depth)| (nodes[function].span.end, Reverse(depth)));
        functions.into_iter().try_for_each(|(function, depth)| self.function(nodes, function, depth).map(drop))
    }

    fn require(&mut self, flag: Flag) {
        if !self.chunk.required_flags.iter().any(|name| name == flag.name()) {
            self.chunk.required_flags.push(flag.name().to_owned());
        }
    }
}

/// The state of the function being generated.
struct Generator<'unit, 'options> {
    unit: &'unit mut Unit<'options>,
    nodes: &'unit Nodes,
    /// The optimisation level.
    level: u8,
    /// Whether a debugger is to see every variable, and nothing in one that the source did not put there.
    keeps_variables: bool,
    is_frugal: bool,
    /// How many functions enclose this one.
    depth: u32,
    code: Code,
    constants: ConstantPool,
    templates: Vec<luwu_bytecode::Template>,
    /// The first free register.
    top: Register,
    /// How many registers have been needed so far.
    frame_size: u32,
    locals: Vec<ActiveLocal>,
    debug_locals: Vec<luwu_bytecode::Local>,
    upvalues: Vec<Id<Variable>>,
    loops: Vec<Loop>,
    /// How much code the next loop may be unrolled into.
    unroll_budget: usize,
}

impl<'unit, 'options> Generator<'unit, 'options> {
    /// Boxed, since there is one on the stack for each enclosing function.
    #[inline(never)]
    fn new(unit: &'unit mut Unit<'options>, nodes: &'unit Nodes, depth: u32, is_frugal: bool) -> Box<Self> {
        let Buffers { code, constants, locals } = unit.spare_buffers.pop().unwrap_or_default();
        let (level, options) = (unit.directives.optimization_level, unit.options);
        let keeps_variables = level == 0 || options.debug_level >= 2;
        let unrolls = level >= 2 && !keeps_variables && options.coverage_level == 0;
        Box::new(Generator {
            unit,
            nodes,
            level,
            keeps_variables,
            is_frugal,
            depth,
            code,
            constants,
            templates: Vec::new(),
            top: 0,
            frame_size: 0,
            locals,
            debug_locals: Vec::new(),
            upvalues: Vec::new(),
            loops: Vec::new(),
            unroll_budget: if unrolls { loops::UNROLL_BUDGET } else { 0 },
        })
    }

    fn function(mut self: Box<Self>, function: &Function) -> Result<Finished> {
        let scope = self.scope();
        self.code.start(function.line);
        let result = self.body(function);
        // Even after a failure, since the function may be generated again.
        self.end_scope(scope);
        result.map(|()| self.finish(function))
    }

    fn body(&mut self, function: &Function) -> Result {
        self.prologue(function)?;
        self.statements(function.body)?;
        self.code.line = function.end_line;
        self.epilogue(function)
    }

    fn prologue(&mut self, function: &Function) -> Result {
        let nodes = self.nodes;
        self.allocate(function.parameters.len(), function.span)?;
        for (register, parameter) in (0..).zip(function.parameters.ids()) {
            self.declare(parameter, register)?;
        }
        for (register, parameter) in (0..).zip(&nodes[function.parameters]) {
            if let Initial::Default(value) = parameter.initial {
                self.default_argument(register, value)?;
            }
        }
        if let (0, Some(table)) = (self.depth, self.unit.export_table) {
            let register = self.allocate(1, function.span)?;
            let exports = nodes[nodes.all::<Variable>()].iter().filter(|variable| variable.is_exported).count();
            self.code.emit(Op::NewTable, register, 0, exports as u32);
            self.declare(table, register)?;
        }
        Ok(())
    }

    /// Returns from the end of the function: nothing, or a module's exports.
    fn epilogue(&mut self, function: &Function) -> Result {
        let exports = match self.unit.export_table {
            _ if self.depth > 0 || !self.code.is_reachable() => None,
            Some(table) => self.own_register(table),
            // A module that exports only types still gives `require` a table.
            None if self.exports_types(function) => {
                let register = self.allocate(1, function.span)?;
                self.code.emit(Op::NewTable, register, 0, 0);
                Some(register)
            }
            None => None,
        };
        if let Some(table) = exports {
            self.unit.chunk.uses_export = true;
            self.code.emit(Op::Freeze, table, 0, 0);
        }
        self.emit_return(exports.unwrap_or(0), exports.is_some().into());
        Ok(())
    }

    fn exports_types(&self, main: &Function) -> bool {
        let mut statements = self.nodes[main.body].iter();
        self.unit.options.flags.is_on(Flag::LuauExportValueSyntax)
            && statements.any(|statement| matches!(statement.kind, StatementKind::TypeAlias { is_exported: true, .. }))
    }

    #[inline(never)]
    fn finish(mut self: Box<Self>, function: &Function) -> Finished {
        let debug_level = self.unit.options.debug_level;
        if debug_level >= 2 {
            self.capture_propagated_constants(function);
        }
        let Generator { unit, nodes, mut code, mut constants, locals, mut debug_locals, upvalues, .. } = *self;
        let (instructions, lines) = code.finish(self.level >= 1, &mut debug_locals);
        let mut string = |name| unit.string_pool.id(&unit.strings, name);
        let named_upvalues = if debug_level >= 2 { &upvalues[..] } else { &[] };
        let debug = DebugInfo {
            name: function.name.filter(|_| debug_level >= 1).map(&mut string),
            line_defined: function.line,
            lines: if debug_level >= 1 { lines } else { Vec::new() },
            locals: debug_locals,
            upvalue_names: named_upvalues.iter().map(|&upvalue| string(nodes[upvalue].name)).collect(),
        };
        unit.chunk.functions.push(luwu_bytecode::Function {
            parameters: function.parameters.len() as u8,
            is_variadic: function.is_variadic,
            native_hint: unit.directives.is_native || has_native(&nodes[function.attributes]),
            registers: self.frame_size as u8,
            captures: Vec::new(),
            constants: constants.finish(),
            templates: self.templates,
            code: instructions,
            debug,
        });
        unit.spare_buffers.push(Buffers { code, constants, locals });
        Finished { index: unit.chunk.functions.len() as u32 - 1, upvalues }
    }

    /// Takes `count` registers from the top, and returns the first.
    #[inline]
    fn allocate(&mut self, count: usize, span: Span) -> Result<Register> {
        self.reserve(count, span)?;
        let first = self.top;
        self.top += count as u32;
        Ok(first)
    }

    /// Makes the frame large enough for `count` registers above the top.
    #[inline]
    fn reserve(&mut self, count: usize, span: Span) -> Result {
        if count > (MAX_REGISTERS - self.top) as usize {
            return Err(out_of_registers(count, span));
        }
        self.frame_size = self.frame_size.max(self.top + count as u32);
        Ok(())
    }

    /// The value of an expression that needs no code.
    #[inline]
    fn constant(&self, expression: Id<Expression>) -> Option<Value> {
        let value = self.unit.analysis.constants.current(expression)?;
        (self.level >= 1 || self.is_always_folded(expression)).then_some(value)
    }

    /// Level 0 folds little more than literals. Reading a constant table instead would capture it, and so keep a
    /// closure from being shared.
    fn is_always_folded(&self, expression: Id<Expression>) -> bool {
        match self.nodes[expression].kind {
            ExpressionKind::Nil | ExpressionKind::Boolean(_) | ExpressionKind::String(_) => true,
            ExpressionKind::Number(_) | ExpressionKind::Integer(_) => true,
            ExpressionKind::Field { .. } | ExpressionKind::Index { .. } => true,
            ExpressionKind::Unary { operator: UnaryOperator::Negate, operand } => {
                matches!(self.nodes[operand].kind, ExpressionKind::Integer(_))
            }
            _ => false,
        }
    }

    /// The value that an expression always has, whether or not this level folds it.
    #[inline]
    fn fixed(&self, expression: Id<Expression>) -> Option<Value> {
        self.unit.analysis.constants.fixed(expression)
    }

    /// Whether an expression is known to be truthy or falsy. Every level leaves out the branch that is not taken,
    /// because what that branch captures decides whether a closure can be shared.
    #[inline]
    fn truth(&self, expression: Id<Expression>) -> Option<bool> {
        self.unit.analysis.constants.current(expression).map(Value::is_truthy)
    }

    /// Moves on to `line`, and counts the visit if the coverage level is at least `coverage_level`.
    #[inline]
    fn visit_line(&mut self, line: u32, coverage_level: u8) {
        self.code.line = line;
        if self.unit.options.coverage_level >= coverage_level {
            self.code.emit(Op::Coverage, 0, 0, 0);
        }
    }
}

#[cold]
fn out_of_registers(count: usize, span: Span) -> Box<Failure> {
    let message =
        format_args!("Out of registers when trying to allocate {count} registers: exceeded limit {MAX_REGISTERS}");
    Failure::new(span, message).because(Cause::OutOfRegisters)
}
