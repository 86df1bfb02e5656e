//! The SSA form between the builder and Cranelift.
//!
//! Its operations are machine operations, named by Cranelift's opcodes. What it adds is what Cranelift lacks: guards,
//! loads that say what can overwrite them, and removal of whatever turns out not to be needed.

use std::fmt;

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{Opcode, Type};
use smallvec::SmallVec;

/// A value, which is also the instruction that defines it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub u32);

/// A set of kinds of memory. A store or a call forgets the loads whose kind it includes.
pub type Memory = u64;

pub mod memory {
    use super::Memory;

    pub const IMMUTABLE: Memory = 0;
    /// The pointers into the VM's stacks, and the registers.
    pub const STACK: Memory = 1;
    pub const SHAPE: Memory = 1 << 1;
    /// Where a table's fields are, and how much room they have.
    pub const KEYED: Memory = 1 << 2;
    pub const METATABLE: Memory = 1 << 3;
    pub const FLAGS: Memory = 1 << 4;
    /// Where an array is, its kind and its capacity.
    pub const ARRAY: Memory = 1 << 5;
    pub const LENGTH: Memory = 1 << 6;
    pub const NUMBERS: Memory = 1 << 7;
    pub const VALUES: Memory = 1 << 8;
    pub const BUFFER: Memory = 1 << 9;
    pub const VARIABLE: Memory = 1 << 10;
    /// The VM's caches of globals and inherited names.
    pub const LOOKUP: Memory = 1 << 11;
    /// Memory whose loads are never reused.
    pub const VOLATILE: Memory = 1 << 12;
    /// Where the captured variables are.
    pub const PLACES: Memory = 1 << 13;
    /// The values of fields and globals, with one bit for each hash of a name.
    pub const FIELDS: Memory = !0 << 16;
    pub const TABLES: Memory = SHAPE | KEYED | METATABLE | FLAGS | ARRAY | LENGTH | NUMBERS | VALUES | LOOKUP | FIELDS;
    pub const EVERYTHING: Memory = !0;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The bits of a constant.
    Constant(u64),
    /// A constant vector.
    Vector([u32; 3]),
    /// A parameter of a block.
    Parameter,
    StackPointer,
    /// `Load`, or one of the opcodes that load and extend.
    Load(Opcode, i32, Memory),
    /// `Store`, or one of the opcodes that truncate and store. The arguments are the address and the value.
    Store(Opcode, i32),
    Unary(Opcode),
    Binary(Opcode),
    Compare(IntCC),
    CompareFloats(FloatCC),
    Select,
    /// Gets a lane.
    Extract(u8),
    /// Replaces a lane by the second argument.
    Insert(u8),
    /// Takes each of four lanes from the one given.
    Shuffle([u8; 4]),
    /// Takes the exit unless the condition is as given.
    Guard(bool, u32),
    /// Calls the first argument, an address, with the others.
    Call,
    /// The same, through a stub that saves every register, so that a rare call costs the code around it nothing.
    CallPreserving,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub op: Op,
    /// `INVALID` if it has no result.
    pub ty: Type,
    pub arguments: SmallVec<[Node; 4]>,
}

#[derive(Clone, Default)]
pub enum End {
    #[default]
    Open,
    Jump(Label, Vec<Node>),
    Branch(Node, Label, Label),
    Exit(u32),
    Return(Node),
}

#[derive(Default)]
pub struct Block {
    pub parameters: Vec<Node>,
    pub body: Vec<Node>,
    pub end: End,
    pub is_cold: bool,
}

#[derive(Default)]
pub struct Graph {
    pub instructions: Vec<Instruction>,
    pub blocks: Vec<Block>,
    /// The blocks, in an order that has each definition before its uses. The first is the entry.
    pub order: Vec<Label>,
    /// The values that each exit hands to the VM.
    pub exits: Vec<Vec<Node>>,
}

impl std::ops::Index<Node> for Graph {
    type Output = Instruction;

    fn index(&self, node: Node) -> &Instruction {
        &self.instructions[node.0 as usize]
    }
}

impl Graph {
    pub fn block(&mut self, label: Label) -> &mut Block {
        &mut self.blocks[label.0 as usize]
    }

    pub fn ordered_blocks(&self) -> impl Iterator<Item = (Label, &Block)> {
        self.order.iter().map(|&label| (label, &self.blocks[label.0 as usize]))
    }

    /// How many times each node is used by code that is needed. A node with an effect uses itself.
    pub fn count_uses(&self) -> Vec<u32> {
        let mut uses = vec![0; self.instructions.len()];
        let mut incoming = vec![Vec::new(); self.instructions.len()];
        let mut pending: Vec<Node> = Vec::new();
        for (_, block) in self.ordered_blocks() {
            for &node in &block.body {
                match self[node].op {
                    Op::Guard(_, exit) => pending.extend([node].iter().chain(&self.exits[exit as usize])),
                    Op::Store(..) | Op::Call | Op::CallPreserving => pending.push(node),
                    _ => {}
                }
            }
            match &block.end {
                End::Jump(target, arguments) => {
                    let parameters = &self.blocks[target.0 as usize].parameters;
                    parameters.iter().zip(arguments).for_each(|(to, &from)| incoming[to.0 as usize].push(from));
                }
                End::Branch(node, ..) | End::Return(node) => pending.push(*node),
                End::Exit(exit) => pending.extend(&self.exits[*exit as usize]),
                End::Open => {}
            }
        }
        while let Some(node) = pending.pop() {
            uses[node.0 as usize] += 1;
            if uses[node.0 as usize] == 1 {
                pending.extend(self[node].arguments.iter().chain(&incoming[node.0 as usize]));
            }
        }
        uses
    }

    fn write_nodes(&self, formatter: &mut fmt::Formatter<'_>, nodes: &[Node]) -> fmt::Result {
        nodes.iter().try_for_each(|&node| match self[node].op {
            Op::Constant(bits) => write!(formatter, " {bits:#x}"),
            Op::Vector(components) => write!(formatter, " {:?}", components.map(f32::from_bits)),
            _ => write!(formatter, " v{}", node.0),
        })
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let uses = self.count_uses();
        for (label, block) in self.ordered_blocks() {
            write!(formatter, "{}block{}", if block.is_cold { "cold " } else { "" }, label.0)?;
            self.write_nodes(formatter, &block.parameters)?;
            for &node in block.body.iter().filter(|node| uses[node.0 as usize] > 0) {
                let instruction = &self[node];
                write!(formatter, "\n    ")?;
                if !instruction.ty.is_invalid() {
                    write!(formatter, "v{}: {} = ", node.0, instruction.ty)?;
                }
                match instruction.op {
                    Op::Load(opcode, offset, _) | Op::Store(opcode, offset) => write!(formatter, "{opcode}{offset:+}"),
                    Op::Unary(opcode) | Op::Binary(opcode) => write!(formatter, "{opcode}"),
                    Op::Guard(expected, exit) => write!(formatter, "exit{exit} unless {expected} ="),
                    op => write!(formatter, "{op:?}"),
                }?;
                self.write_nodes(formatter, &instruction.arguments)?;
            }
            let (text, nodes) = match &block.end {
                End::Jump(target, arguments) => (format!("jump block{}", target.0), &arguments[..]),
                End::Branch(condition, yes, no) => {
                    (format!("block{} or block{} by", yes.0, no.0), std::slice::from_ref(condition))
                }
                End::Exit(exit) => (format!("exit{exit}"), &[][..]),
                End::Return(status) => ("return".into(), std::slice::from_ref(status)),
                End::Open => ("unreachable".into(), &[][..]),
            };
            write!(formatter, "\n    {text}")?;
            self.write_nodes(formatter, nodes)?;
            writeln!(formatter)?;
        }
        Ok(())
    }
}
