//! The verifier: it checks everything that the VM assumes about a chunk, apart from the types of values.
//!
//! The VM runs verified code with no bounds checks on registers, constants, upvalues or jumps, so a rule that is
//! missing here is a hole in the sandbox. Time is linear in the size of the chunk.
//!
//! This module checks each function's tables and how functions nest. [`instruction`] checks each instruction by
//! itself, [`flow`] the order in which they can run, and [`cells`] what they do while a register is captured.

mod cells;
mod flow;
mod instruction;

use std::collections::HashMap;

pub use flow::{consumes_open_list_from, produces_open_list};

use crate::analysis::Registers;
use crate::error::ensure;
use crate::{
    Capture, Chunk, Constant, Error, Function, Instruction, Location, MAX_TEMPLATE_FIELDS, Op, Operand, StringId,
    Template, Violation,
};

/// The most upvalues that a function can have.
pub const MAX_CAPTURES: usize = 255;

/// The largest size or first key that `NewTable`, `NewRecord` and `SetList` can give.
pub const MAX_TABLE_SIZE: u32 = 1 << 26;

/// Checks that `chunk` keeps every rule stated on [`Op`], [`Operand`], [`Chunk`] and its parts.
///
/// Whether the flags in [`Chunk::required_flags`] are on is for the loader to check.
pub fn verify(chunk: &Chunk) -> Result<(), Error> {
    if chunk.functions.is_empty() {
        return Err(Error::NoMainFunction);
    }
    let mut verifier = Verifier::new(chunk);
    (0..chunk.functions.len()).try_for_each(|function| {
        verifier.function(function).map_err(|Fault { instruction, violation }| Error::Invalid {
            location: Location { function, instruction },
            violation,
        })
    })
}

/// A violation within one function.
struct Fault {
    instruction: Option<usize>,
    violation: Violation,
}

impl Fault {
    fn at(position: usize, violation: Violation) -> Fault {
        Fault { instruction: Some(position), violation }
    }
}

impl From<Violation> for Fault {
    fn from(violation: Violation) -> Fault {
        Fault { instruction: None, violation }
    }
}

/// What is known of a function from the first instruction that names it, so that the others take constant time.
#[derive(Clone, Copy)]
struct Child {
    parent: usize,
    has_cells: bool,
    /// The parent's registers that it captures by reference.
    cells: Registers,
}

struct Verifier<'chunk> {
    functions: &'chunk [Function],
    /// For each string, the first one with the same bytes, so that comparing long names takes constant time.
    first_equal_strings: Vec<usize>,
    children: Vec<Option<Child>>,
}

impl<'chunk> Verifier<'chunk> {
    fn new(chunk: &'chunk Chunk) -> Self {
        let mut seen = HashMap::with_capacity(chunk.strings.len());
        let strings = chunk.strings.iter().enumerate();
        Verifier {
            functions: &chunk.functions,
            first_equal_strings: strings.map(|(index, string)| *seen.entry(string).or_insert(index)).collect(),
            children: vec![None; chunk.functions.len()],
        }
    }

    fn function(&mut self, index: usize) -> Result<(), Fault> {
        let function = &self.functions[index];
        let is_main = index + 1 == self.functions.len();
        ensure(function.parameters <= function.registers, Violation::TooManyParameters)?;
        ensure(function.captures.len() <= MAX_CAPTURES, Violation::TooManyCaptures)?;
        ensure(!is_main || function.captures.is_empty(), Violation::MainCaptures)?;
        function.constants.iter().try_for_each(|&constant| self.constant(constant))?;
        function.templates.iter().try_for_each(|template| self.template(template))?;
        self.debug_info(function)?;

        let mut opened_cells = Vec::new();
        for (position, &instruction) in function.code.iter().enumerate() {
            let fault = |violation| Fault::at(position, violation);
            instruction::check(function, position).map_err(fault)?;
            if let [_, (Operand::Function, _), _] = instruction.operands() {
                let child = self.closure(index, instruction).map_err(fault)?;
                opened_cells.extend((!child.cells.is_empty()).then_some((position, child.cells)));
            }
        }
        flow::check(&function.code)?;
        cells::check(&function.code, &opened_cells)
    }

    /// The first string with the same bytes as `string`.
    fn string(&self, string: StringId) -> Result<usize, Violation> {
        self.first_equal_strings.get(string as usize).copied().ok_or(Violation::NoSuchString(string))
    }

    fn constant(&self, constant: Constant) -> Result<(), Violation> {
        if let Constant::String(string) = constant {
            self.string(string)?;
        }
        Ok(())
    }

    fn template(&self, template: &Template) -> Result<(), Violation> {
        ensure(template.fields.len() <= MAX_TEMPLATE_FIELDS, Violation::TemplateTooLarge)?;
        let mut names = [0; MAX_TEMPLATE_FIELDS];
        for (index, &(name, value)) in template.fields.iter().enumerate() {
            names[index] = self.string(name)?;
            ensure(!names[..index].contains(&names[index]), Violation::DuplicateField)?;
            self.constant(value)?;
        }
        Ok(())
    }

    fn debug_info(&self, function: &Function) -> Result<(), Violation> {
        let debug = &function.debug;
        ensure([0, function.code.len()].contains(&debug.lines.len()), Violation::LineCount)?;
        ensure([0, function.captures.len()].contains(&debug.upvalue_names.len()), Violation::UpvalueNameCount)?;
        for &name in debug.name.iter().chain(&debug.upvalue_names) {
            self.string(name)?;
        }
        for local in &debug.locals {
            self.string(local.name)?;
            instruction::register(function, local.register)?;
            ensure(local.start <= local.end && local.end as usize <= function.code.len(), Violation::LocalScope)?;
        }
        Ok(())
    }

    /// Checks an instruction of function `parent` that makes a closure.
    fn closure(&mut self, parent: usize, Instruction { op, b, .. }: Instruction) -> Result<Child, Violation> {
        let index = b as usize;
        ensure(index < parent, Violation::NoSuchFunction(b))?;
        let child = match self.children[index] {
            Some(child) => child,
            None => self.adopt(parent, &self.functions[index].captures)?,
        };
        self.children[index] = Some(child);
        ensure(child.parent == parent, Violation::SecondParent(b))?;
        ensure(op != Op::SharedClosure || !child.has_cells, Violation::SharedCell)?;
        Ok(child)
    }

    /// Checks that function `parent` has what a child of it captures.
    fn adopt(&self, parent: usize, captures: &[Capture]) -> Result<Child, Violation> {
        let function = &self.functions[parent];
        for &capture in captures {
            match capture {
                Capture::Value(register) | Capture::Cell(register) => instruction::register(function, register)?,
                Capture::OuterValue(upvalue) | Capture::OuterCell(upvalue) => {
                    instruction::upvalue(function, upvalue.into(), capture.is_cell())?;
                }
            }
        }
        let cells = Registers::shared_by(captures);
        Ok(Child { parent, has_cells: captures.iter().any(|capture| capture.is_cell()), cells })
    }
}
