//! What a compiler is given: a copy of a function's code and profile, and of those of its small callees.
//!
//! Nothing in it is read from the heap afterwards, so it can go to another thread while scripts run on.

use std::collections::HashMap;
use std::ops::Range;

use foldhash::fast::FixedState;
use luwu_bytecode::{Capture, Instruction, Op};

use super::objects::address;
use super::profile::{Position, Profile};
use super::{Literal, Name, Shape, Site, TableLayout, Target, globals, tag};
use crate::heap::Gc;
use crate::interpreter::construct::NewTable;
use crate::prototype::Prototype;
use crate::{Metamethod, Str, Vm, table};

/// The most instructions in a callee that is profiled and copied for its caller's sake, and in all of those copied.
pub(super) const MAX_CALLEE: usize = 250;
const MAX_CALLEES: usize = 2500;

/// What an instruction makes.
pub enum Product {
    /// A table that fits in a cell, with the layout that the interpreter has tuned, and its fields' first values.
    Table(TableLayout, Shape, Vec<Literal>),
    /// A closure of a function with these captures, or the one at this address if that will do.
    Closure(Target, Vec<Capture>, Option<u64>),
}

/// A function that has been profiled.
pub struct Function {
    /// Its prototype.
    pub target: Target,
    /// Its instructions.
    pub code: Vec<Instruction>,
    /// Its constants.
    pub constants: Vec<Literal>,
    /// How many registers it has.
    pub registers: u8,
    /// The stack slots that a call of it uses.
    pub frame_size: usize,
    /// Whether it takes `...`.
    pub is_variadic: bool,
    /// How many of its calls the sites have counted.
    pub calls: u32,
    /// The address of a word that says whether its [links](Site::link) hold, and what that has besides the epoch.
    pub links: (u64, u64),
    sites: Box<[Site]>,
    live_sites: u64,
    ips: Vec<[u64; 3]>,
    products: Vec<(usize, Product)>,
}

impl Function {
    /// The profile of an instruction.
    pub fn site(&self, pc: usize) -> &Site {
        &self.sites[pc]
    }

    /// Where the address of the slot that an instruction is linked to is.
    pub fn slot_address(&self, pc: usize) -> u64 {
        self.live_sites + (pc * size_of::<Site>() + std::mem::offset_of!(Site, slot)) as u64
    }

    /// Where the interpreter resumes to run an instruction.
    pub fn resume_ip(&self, pc: usize) -> u64 {
        self.ips[pc][Position::Probe as usize]
    }

    /// Where a nested loop starts to run just that instruction.
    pub fn step_ip(&self, pc: usize) -> u64 {
        self.ips[pc][Position::Instruction as usize]
    }

    /// Where a call that an instruction makes returns to.
    pub fn return_ip(&self, pc: usize) -> u64 {
        self.ips[pc][Position::Return as usize]
    }

    /// What an instruction makes.
    pub fn product(&self, pc: usize) -> Option<&Product> {
        self.products.binary_search_by_key(&pc, |product| product.0).ok().map(|index| &self.products[index].1)
    }
}

/// A function, or one of its loops, that is to be compiled.
pub struct Request {
    /// Its chunk, line and name.
    pub name: String,
    /// The instructions to compile. The unit starts at the first.
    pub span: Range<usize>,
    /// Whether they are a loop that is already running.
    pub is_loop: bool,
    /// The VM's address.
    pub vm: u64,
    /// The shape with no fields.
    pub empty_shape: Shape,
    /// The address of a table that is always empty.
    pub plain_table: u64,
    /// The address of the empty string.
    pub empty_string: u64,
    /// The address of the string `#`.
    pub hash_sign: u64,
    /// The address of the string that `type` gives for each tag, and that of a list of those.
    pub type_names: ([u64; tag::CELL as usize], u64),
    metamethods: Vec<Name>,
    functions: Vec<Function>,
    constants: HashMap<(u64, usize), Literal, FixedState>,
    shapes: HashMap<Shape, Vec<u64>, FixedState>,
    transitions: HashMap<(Shape, u64), Shape, FixedState>,
}

// SAFETY: its sites point into the heap, but give a compiler only the addresses.
unsafe impl Send for Request {}

impl Request {
    /// The unit's function.
    pub fn function(&self) -> &Function {
        &self.functions[0]
    }

    /// A function that could be inlined.
    pub fn callee(&self, target: Target) -> Option<&Function> {
        self.functions.iter().find(|function| function.target == target)
    }

    /// The value that an instruction always finds while its function's links hold.
    pub fn linked_constant(&self, function: &Function, pc: usize) -> Option<Literal> {
        self.constants.get(&(function.target.address, pc)).copied()
    }

    /// A metamethod's name.
    pub fn metamethod(&self, metamethod: Metamethod) -> Name {
        self.metamethods[metamethod as usize]
    }

    /// How many fields one of the request's shapes has.
    pub fn count(&self, shape: Shape) -> usize {
        self.shapes[&shape].len()
    }

    /// The position of a field in one of them.
    pub fn position(&self, shape: Shape, name: Name) -> Option<usize> {
        self.shapes[&shape].iter().position(|&other| other == name.address)
    }

    /// The shape with one more field, if an instruction has been seen to add it.
    pub fn extend(&self, shape: Shape, name: Name) -> Option<Shape> {
        self.transitions.get(&(shape, name.address)).copied()
    }

    /// How many instructions were copied.
    pub(super) fn size(&self) -> usize {
        self.functions.iter().map(|function| function.code.len()).sum()
    }
}

/// Makes a request.
pub(super) struct Snapshot<'a> {
    vm: &'a Vm,
    pub request: Request,
    /// The shapes that only the unit keeps alive. Everything else is reached from its function's profile.
    pub kept: Vec<Gc<table::Shape>>,
    functions: Vec<(&'a Prototype, &'a Profile)>,
    room: usize,
}

impl<'a> Snapshot<'a> {
    pub fn take(vm: &'a Vm, prototype: &'a Prototype, profile: &'a Profile, spot: usize) -> Snapshot<'a> {
        let (shared, (span, is_loop)) = (vm.tier.shared(), profile.span(spot));
        let request = Request {
            name: super::Location { prototype, pc: span.start, is_loop }.to_string(),
            span: span.clone(),
            is_loop,
            vm: address(vm),
            empty_shape: Shape(address(vm.shapes.empty.get().get())),

            plain_table: address(shared.empty_table.get()),
            empty_string: address(shared.empty_string.get()),
            hash_sign: vm.character(b'#').map_or(0, address),

            type_names: (shared.type_names, address(&shared.type_names)),
            metamethods: vm.names.metamethods.iter().map(|name| Name::of(&name.get())).collect(),
            functions: Vec::new(),
            constants: HashMap::default(),
            shapes: HashMap::default(),
            transitions: HashMap::default(),
        };
        let mut snapshot =
            Snapshot { vm, request, kept: Vec::new(), functions: vec![(prototype, profile)], room: MAX_CALLEES };
        while let Some(&(prototype, profile)) = snapshot.functions.get(snapshot.request.functions.len()) {
            let function = snapshot.function(prototype, profile);
            snapshot.request.functions.push(function);
        }
        snapshot
    }

    fn shape(&mut self, shape: &table::Shape) -> Shape {
        let names = || shape.names().iter().map(|name| address(name.get())).collect();
        self.request.shapes.entry(Shape(address(shape))).or_insert_with(names);
        Shape(address(shape))
    }

    fn transition(&mut self, shape: &table::Shape, name: &Str) {
        let is_new = shape.find(name).is_none();
        if let Some(Ok(Some(extended))) = is_new.then(|| self.vm.shapes.extend(self.vm, shape, name, true)) {
            self.kept.push(extended.into());
            let extended = self.shape(extended);
            self.request.transitions.insert((Shape(address(shape)), address(name)), extended);
        }
    }

    fn callee(&mut self, callee: &'a Prototype) {
        let (size, is_new) = (callee.bytecode().code.len(), !self.functions.iter().any(|f| std::ptr::eq(f.0, callee)));
        if let Some(profile) = callee.profile.get().filter(|_| is_new && size <= MAX_CALLEE.min(self.room)) {
            self.room -= size;
            self.functions.push((callee, profile));
        }
    }

    fn product(&mut self, prototype: &Prototype, pc: usize) -> Option<Product> {
        let (code, bytecode) = (prototype.code()?, prototype.bytecode());
        let Instruction { op, b, c, .. } = bytecode.code[pc];
        if matches!(op, Op::Closure | Op::SharedClosure) {
            let child = code.children().iter().find(|child| child.index == b)?;
            let shared = child.shared.get().map(|closure| address(closure.get()));
            return Some(Product::Closure(Target::of(child), child.bytecode().captures.clone(), shared));
        }
        let constructors = &code.positions.constructors;
        let index = constructors.binary_search_by_key(&pc, |constructor| constructor.0).ok()?;
        let table = code.at(constructors[index].1 as usize).read::<NewTable>().0;
        let template = if op == Op::NewRecord { &bytecode.templates[c as usize].fields[..] } else { &[] };
        let fields = template.iter().map(|&(_, value)| Literal::of(prototype.unit.constant(value))).collect();
        Some(Product::Table(TableLayout(table.site.layout.get()), self.shape(table.shape.get()?.get()), fields))
    }

    fn function(&mut self, prototype: &'a Prototype, profile: &'a Profile) -> Function {
        let (bytecode, mut products) = (prototype.bytecode(), Vec::new());
        let links = globals::choose_links(prototype, profile);
        for (pc, site) in profile.sites.iter().enumerate() {
            let Instruction { op, c, .. } = bytecode.code[pc];
            let added = (op == Op::SetField).then(|| prototype.unit.constant(bytecode.constants[c as usize]));
            for shape in site.live_shapes() {
                self.shape(shape);
                added.and_then(|name| name.as_short_string()).inspect(|name| self.transition(shape, name));
            }
            if let Some(callee) = site.only_script() {
                self.callee(callee);
            }
            if site.link() & Site::CONSTANT != 0 {
                self.request.constants.insert((address(prototype), pc), Literal::of(site.constant.get()));
            }
            if matches!(op, Op::NewTable | Op::NewRecord | Op::Closure | Op::SharedClosure) {
                products.extend(self.product(prototype, pc).map(|product| (pc, product)));
            }
        }
        let ip = |word: u32| profile.code.at(word as usize).0.expose_provenance() as u64;
        Function {
            target: Target::of(prototype),
            code: bytecode.code.clone(),
            constants: bytecode.constants.iter().map(|&value| Literal::of(prototype.unit.constant(value))).collect(),
            registers: bytecode.registers,
            frame_size: prototype.frame_size,
            is_variadic: bytecode.is_variadic,
            calls: profile.calls.get(),
            links,
            sites: profile.sites.clone(),
            live_sites: profile.sites.as_ptr().expose_provenance() as u64,
            ips: profile.code.positions.instructions.iter().map(|words| words.map(ip)).collect(),
            products,
        }
    }
}
