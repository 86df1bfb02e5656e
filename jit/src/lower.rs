//! Turns a graph into machine code, with Cranelift.
//!
//! Cranelift's own optimiser is off: it gains little here, takes several times as long, and would copy arithmetic into
//! exits. The code has no relocations, because every address in it is a constant.

use std::collections::HashMap;

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::{F32, F32X4, F64, I8X16, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, BlockArg, ConstantData, Endianness, Function, InstBuilder, MemFlagsData, Opcode, Signature,
    TrapCode, Type, Value,
};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};

use crate::ir::{End, Graph, Node, Op};

/// The arguments of a call through the preserving stub, with the callee's address.
const PRESERVING_ARGUMENTS: usize = 6;

/// The addresses that a unit's exits need.
#[derive(Clone, Copy)]
pub struct Linkage {
    pub vm: u64,
    pub exit_values: u64,
    /// The helper that takes the VM, the unit and the number of an exit.
    pub exit: u64,
    pub unit: u64,
}

pub struct Backend {
    isa: OwnedTargetIsa,
    context: Context,
}

fn signature(convention: CallConv, parameters: impl IntoIterator<Item = Type>, result: Type) -> Signature {
    let returns = Some(result).filter(|ty| !ty.is_invalid()).map(AbiParam::new).into_iter().collect();
    Signature { params: parameters.into_iter().map(AbiParam::new).collect(), returns, call_conv: convention }
}

impl Backend {
    /// `None` if Cranelift does not know this processor.
    pub fn new() -> Option<Backend> {
        let mut flags = settings::builder();
        let verifier = if cfg!(debug_assertions) { "true" } else { "false" };
        for (name, value) in [("opt_level", "none"), ("enable_verifier", verifier), ("unwind_info", "false")] {
            flags.set(name, value).ok()?;
        }
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        Some(Backend { isa, context: Context::new() })
    }

    fn finish(&mut self) -> Result<&[u8], String> {
        let code = self
            .context
            .compile(&*self.isa, &mut ControlPlane::default())
            .map_err(|error| format!("{:?}", error.inner))?;
        // Without SSE4.1, say, Cranelift would call a library.
        if code.buffer.relocs().is_empty() {
            Ok(code.code_buffer())
        } else {
            Err("the processor lacks an instruction".into())
        }
    }

    /// The stub behind `Op::CallPreserving`. It stores the callee's result where its second argument points, plus
    /// `result_offset`.
    pub fn preserving_stub(&mut self, result_offset: i32) -> Result<&[u8], String> {
        self.context.clear();
        let native = signature(self.isa.default_call_conv(), [I64; PRESERVING_ARGUMENTS - 1], I64);
        self.context.func.signature = signature(CallConv::PreserveAll, [I64; PRESERVING_ARGUMENTS], Type::default());
        let mut cursor = FuncCursor::new(&mut self.context.func);
        let entry = cursor.func.dfg.make_block();
        cursor.insert_block(entry);
        let parameters = [(); PRESERVING_ARGUMENTS].map(|()| cursor.func.dfg.append_block_param(entry, I64));
        let native = cursor.func.import_signature(native);
        let call = cursor.ins().call_indirect(native, parameters[0], &parameters[1..]);
        let result = cursor.func.dfg.first_result(call);
        cursor.ins().store(MemFlagsData::trusted(), result, parameters[1], result_offset);
        cursor.ins().return_(&[]);
        self.finish()
    }

    pub fn compile(&mut self, graph: &Graph, linkage: Linkage, stub: u64) -> Result<&[u8], String> {
        self.context.clear();
        let convention = self.isa.default_call_conv();
        self.context.func.signature = signature(convention, [I64; 4], I64);
        Lowering::new(graph, &mut self.context.func, convention, linkage, stub).run();
        self.finish()
    }
}

struct Lowering<'a> {
    graph: &'a Graph,
    cursor: FuncCursor<'a>,
    convention: CallConv,
    linkage: Linkage,
    stub: u64,
    uses: Vec<u32>,
    /// How many of a node's uses reinterpret it as a float. A load with no other use loads the float directly.
    float_uses: Vec<u32>,
    values: Vec<Option<Value>>,
    blocks: Vec<Block>,
    exits: Vec<Option<Block>>,
}

impl<'a> Lowering<'a> {
    fn new(
        graph: &'a Graph,
        function: &'a mut Function,
        convention: CallConv,
        linkage: Linkage,
        stub: u64,
    ) -> Lowering<'a> {
        let uses = graph.count_uses();
        let mut float_uses = vec![0; uses.len()];
        for (instruction, _) in graph.instructions.iter().zip(&uses).filter(|&(_, &uses)| uses > 0) {
            if instruction.op == Op::Unary(Opcode::Bitcast) && instruction.ty == F64 {
                float_uses[instruction.arguments[0].0 as usize] += 1;
            }
        }
        let blocks = graph.blocks.iter().map(|_| function.dfg.make_block()).collect();
        let (values, exits) = (vec![None; uses.len()], vec![None; graph.exits.len()]);
        Lowering {
            graph,
            cursor: FuncCursor::new(function),
            convention,
            linkage,
            stub,
            uses,
            float_uses,
            values,
            blocks,
            exits,
        }
    }

    fn is_used(&self, node: Node) -> bool {
        self.uses[node.0 as usize] > 0
    }

    fn start(&mut self, block: Block, is_cold: bool) {
        self.cursor.func.layout.append_block(block);
        if is_cold {
            self.cursor.func.layout.set_cold(block);
        }
        self.cursor.goto_bottom(block);
    }

    fn run(mut self) {
        let graph = self.graph;
        for (index, (label, source)) in graph.ordered_blocks().enumerate() {
            let block = self.blocks[label.0 as usize];
            self.start(block, source.is_cold && index > 0);
            for &parameter in &source.parameters {
                if index == 0 || self.is_used(parameter) {
                    self.values[parameter.0 as usize] =
                        Some(self.cursor.func.dfg.append_block_param(block, graph[parameter].ty));
                }
            }
            for &node in &source.body {
                if self.is_used(node) {
                    self.values[node.0 as usize] = self.instruction(node, source.is_cold);
                }
            }
            self.end(&source.end);
        }
        self.exit_blocks();
    }

    /// A constant is made again at each use, so that it can be an immediate and never occupies a register.
    fn value(&mut self, node: Node) -> Value {
        match (self.graph[node].op, self.graph[node].ty) {
            (Op::Constant(bits), F64) => self.cursor.ins().f64const(f64::from_bits(bits)),
            (Op::Constant(bits), F32) => self.cursor.ins().f32const(f32::from_bits(bits as u32)),
            (Op::Vector([x, y, z]), _) => {
                let data = ConstantData::from([0, x, y, z].map(u32::to_le_bytes).as_flattened());
                let constant = self.cursor.func.dfg.constants.insert(data);
                self.cursor.ins().vconst(F32X4, constant)
            }
            (Op::Constant(bits), ty) => self.cursor.ins().iconst(ty, bits as i64),
            _ => self.values[node.0 as usize].expect("blocks are ordered with definitions first"),
        }
    }

    fn call(&mut self, convention: CallConv, callee: Value, arguments: &[Value], result: Type) -> Option<Value> {
        let types: Vec<Type> = arguments.iter().map(|&argument| self.cursor.func.dfg.value_type(argument)).collect();
        let signature = self.cursor.func.import_signature(signature(convention, types, result));
        let call = self.cursor.ins().call_indirect(signature, callee, arguments);
        self.cursor.func.dfg.inst_results(call).first().copied()
    }

    fn instruction(&mut self, node: Node, is_cold: bool) -> Option<Value> {
        let instruction = &self.graph[node];
        let mut arguments: smallvec::SmallVec<[Value; 8]> =
            instruction.arguments.iter().map(|&node| self.value(node)).collect();
        let (ty, flags) = (instruction.ty, MemFlagsData::new().with_notrap());
        let order = MemFlagsData::new().with_endianness(Endianness::Little);
        let first_type = arguments.first().map(|&first| self.cursor.func.dfg.value_type(first));
        let ins = self.cursor.ins();
        Some(match instruction.op {
            Op::Constant(_) | Op::Vector(_) | Op::Parameter => return None,
            Op::Extract(lane) => ins.extractlane(arguments[0], lane),
            Op::Insert(lane) => ins.insertlane(arguments[0], arguments[1], lane),
            Op::Shuffle(lanes) => {
                let bytes = ins.bitcast(I8X16, order, arguments[0]);
                let pattern = lanes.map(|lane| [0, 1, 2, 3].map(|byte| lane * 4 + byte));
                let pattern = self.cursor.func.dfg.immediates.push(pattern.as_flattened().into());
                let shuffled = self.cursor.ins().shuffle(bytes, bytes, pattern);
                self.cursor.ins().bitcast(ty, order, shuffled)
            }
            Op::StackPointer => ins.get_stack_pointer(I64),
            Op::Load(opcode, offset, _) => match opcode {
                Opcode::Uload8 => ins.uload8(ty, flags, arguments[0], offset),
                Opcode::Sload8 => ins.sload8(ty, flags, arguments[0], offset),
                Opcode::Uload16 => ins.uload16(ty, flags, arguments[0], offset),
                Opcode::Sload16 => ins.sload16(ty, flags, arguments[0], offset),
                Opcode::Uload32 => ins.uload32(flags, arguments[0], offset),
                Opcode::Sload32 => ins.sload32(flags, arguments[0], offset),
                _ if self.float_uses[node.0 as usize] == self.uses[node.0 as usize] => {
                    ins.load(F64, flags, arguments[0], offset)
                }
                _ => ins.load(ty, flags, arguments[0], offset),
            },
            Op::Store(opcode, offset) => {
                match opcode {
                    Opcode::Istore8 => ins.istore8(flags, arguments[1], arguments[0], offset),
                    Opcode::Istore16 => ins.istore16(flags, arguments[1], arguments[0], offset),
                    Opcode::Istore32 => ins.istore32(flags, arguments[1], arguments[0], offset),
                    _ => ins.store(flags, arguments[1], arguments[0], offset),
                };
                return None;
            }
            Op::Unary(Opcode::Bitcast) if first_type == Some(ty) => arguments[0],
            Op::Unary(Opcode::Bitcast) => ins.bitcast(ty, order, arguments[0]),
            Op::Unary(opcode) => {
                let (inst, dfg) = ins.Unary(opcode, ty, arguments[0]);
                dfg.first_result(inst)
            }
            Op::Binary(opcode) => {
                let (inst, dfg) = ins.Binary(opcode, ty, arguments[0], arguments[1]);
                dfg.first_result(inst)
            }
            Op::Compare(condition) => ins.icmp(condition, arguments[0], arguments[1]),
            Op::CompareFloats(condition) => ins.fcmp(condition, arguments[0], arguments[1]),
            Op::Select => ins.select(arguments[0], arguments[1], arguments[2]),
            Op::Guard(expected, exit) => {
                let (exit, next) = (self.exit(exit), self.cursor.func.dfg.make_block());
                let (yes, no) = if expected { (next, exit) } else { (exit, next) };
                self.cursor.ins().brif(arguments[0], yes, &[], no, &[]);
                self.start(next, is_cold);
                return None;
            }
            Op::Call => return self.call(self.convention, arguments[0], &arguments[1..], ty),
            Op::CallPreserving => {
                arguments.resize(PRESERVING_ARGUMENTS, arguments[1]);
                let stub = self.cursor.ins().iconst(I64, self.stub as i64);
                return self.call(CallConv::PreserveAll, stub, &arguments, ty);
            }
        })
    }

    fn end(&mut self, end: &End) {
        match end {
            End::Jump(target, arguments) => {
                let parameters = &self.graph.blocks[target.0 as usize].parameters;
                let used: Vec<Node> = arguments
                    .iter()
                    .zip(parameters)
                    .filter(|(_, to)| self.is_used(**to))
                    .map(|(from, _)| *from)
                    .collect();
                let arguments: Vec<BlockArg> = used.into_iter().map(|node| self.value(node).into()).collect();
                self.cursor.ins().jump(self.blocks[target.0 as usize], &arguments)
            }
            End::Branch(condition, yes, no) => {
                let condition = self.value(*condition);
                self.cursor.ins().brif(condition, self.blocks[yes.0 as usize], &[], self.blocks[no.0 as usize], &[])
            }
            End::Exit(exit) => {
                let exit = self.exit(*exit);
                self.cursor.ins().jump(exit, &[])
            }
            End::Return(status) => {
                let status = self.value(*status);
                self.cursor.ins().return_(&[status])
            }
            End::Open => self.cursor.ins().trap(TrapCode::unwrap_user(1)),
        };
    }

    fn exit(&mut self, exit: u32) -> Block {
        *self.exits[exit as usize].get_or_insert_with(|| self.cursor.func.dfg.make_block())
    }

    fn shared_block(&mut self) -> Block {
        let block = self.cursor.func.dfg.make_block();
        self.cursor.func.dfg.append_block_param(block, I64);
        block
    }

    /// Exits that hand over the same values share the block that stores them, and all share the call.
    fn exit_blocks(&mut self) {
        let (graph, last) = (self.graph, self.shared_block());
        let mut stores: Vec<(&[Node], Block)> = Vec::new();
        let mut shared: HashMap<&[Node], Block, foldhash::fast::FixedState> = HashMap::default();
        shared.insert(&[], last);
        for (number, block) in std::mem::take(&mut self.exits).into_iter().enumerate() {
            let (Some(block), values) = (block, &graph.exits[number][..]) else { continue };
            let target = *shared.entry(values).or_insert_with(|| {
                stores.push((values, self.shared_block()));
                stores[stores.len() - 1].1
            });
            self.start(block, true);
            let number = self.cursor.ins().iconst(I64, number as i64);
            self.cursor.ins().jump(target, &[number.into()]);
        }
        for (values, block) in stores {
            self.start(block, true);
            let target = self.cursor.ins().iconst(I64, self.linkage.exit_values as i64);
            for (index, &node) in values.iter().enumerate() {
                let value = self.value(node);
                self.cursor.ins().store(MemFlagsData::new().with_notrap(), value, target, index as i32 * 16);
            }
            let number = self.cursor.func.dfg.block_params(block)[0];
            self.cursor.ins().jump(last, &[number.into()]);
        }
        self.start(last, true);
        let Linkage { vm, exit, unit, .. } = self.linkage;
        let [vm, exit, unit] = [vm, exit, unit].map(|address| self.cursor.ins().iconst(I64, address as i64));
        let number = self.cursor.func.dfg.block_params(last)[0];
        let status = self.call(self.convention, exit, &[vm, unit, number], I64);
        self.cursor.ins().return_(status.as_slice());
    }
}
