//! What a compiler is shown of a function, and of the objects that its machine code may refer to.

use std::cell::RefCell;
use std::mem::offset_of;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use luwu_bytecode::{Constant, Op};

use super::exit::{Outcome, Unit};
use super::{Exit, MachineCode, Site, layout};
use crate::function::Closure;
use crate::heap::{Gc, Heap, Kind, SizeClass};
use crate::interpreter::Ip;
use crate::interpreter::construct::NewTable;
use crate::prototype::Prototype;
use crate::table::{self, Layout};
use crate::{Str, Table, Value, Vm};

fn address<T>(object: &T) -> u64 {
    ptr::from_ref(object).expose_provenance() as u64
}

/// A function. Unless it [`is_profiled`](Function::is_profiled), only its address and bytecode may be asked for.
#[derive(Clone, Copy)]
pub struct Function<'a>(pub(super) &'a Prototype);

/// A short string that names a field or a global.
#[derive(Clone, Copy)]
pub struct Name<'a>(&'a Str);

/// The names of a table's fields.
#[derive(Clone, Copy)]
pub struct Shape<'a>(pub(super) &'a table::Shape);

/// How a new table's cell is laid out.
#[derive(Clone, Copy, PartialEq)]
pub struct TableLayout(pub(super) Layout);

/// A size of cell, whose run machine code allocates from.
#[derive(Clone, Copy)]
pub struct Cell(SizeClass);

impl PartialEq for Function<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl PartialEq for Shape<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl<'a> Function<'a> {
    pub(super) const PROBE: usize = 0;
    const INSTRUCTION: usize = 1;
    pub(super) const RETURN: usize = 2;

    /// The address of its prototype.
    pub fn address(self) -> u64 {
        address(self.0)
    }

    /// An address that the functions of one chunk share.
    pub fn unit_address(self) -> u64 {
        address(self.0.unit.get())
    }

    /// Its bytecode.
    pub fn bytecode(self) -> &'a luwu_bytecode::Function {
        self.0.bytecode()
    }

    /// The stack slots that a call of it uses.
    pub fn frame_size(self) -> usize {
        self.0.frame_size
    }

    /// Its chunk, the line of an instruction, and its name.
    pub fn describe(self, pc: usize) -> String {
        let (unit, debug) = (self.0.unit.get(), &self.bytecode().debug);
        let name = debug.name.map_or(String::new(), |name| format!(" function {}", unit.string(name).get()));
        format!("{}:{}{name}", unit.short_source.get(), debug.lines.get(pc).unwrap_or(&0))
    }

    /// Whether it has sites.
    pub fn is_profiled(self) -> bool {
        self.0.profile.get().is_some()
    }

    /// Whether its closures may differ in their environment.
    pub fn has_mixed_environments(self) -> bool {
        self.0.unit.has_mixed_environments()
    }

    fn profile(self) -> &'a super::Profile {
        self.0.profile.get().expect("the function is profiled")
    }

    /// The profile of an instruction.
    pub fn site(self, pc: usize) -> &'a Site {
        &self.profile().sites[pc]
    }

    /// A constant of its chunk as a value.
    pub fn value_of(self, constant: Constant) -> Value<'a> {
        self.0.unit.constant(constant)
    }

    /// One of its constants.
    pub fn constant(self, index: u32) -> Value<'a> {
        self.value_of(self.bytecode().constants[index as usize])
    }

    /// One of its constants, if that is a short string.
    pub fn name(self, index: u32) -> Option<Name<'a>> {
        self.constant(index).as_short_string().map(Name)
    }

    pub(super) fn ip(self, pc: usize, which: usize) -> Ip {
        let code = &self.profile().code;
        code.at(code.positions.instructions[pc][which] as usize)
    }

    /// Where the interpreter resumes to run an instruction.
    pub fn resume_ip(self, pc: usize) -> u64 {
        self.ip(pc, Function::PROBE).0.expose_provenance() as u64
    }

    /// Where a nested loop starts to run just that instruction.
    pub fn step_ip(self, pc: usize) -> u64 {
        self.ip(pc, Function::INSTRUCTION).0.expose_provenance() as u64
    }

    /// Where a call that an instruction makes returns to.
    pub fn return_ip(self, pc: usize) -> u64 {
        self.ip(pc, Function::RETURN).0.expose_provenance() as u64
    }

    /// The function that an instruction makes a closure of.
    pub fn child(self, pc: usize) -> Function<'a> {
        let child = self.profile().code.children().iter().find(|child| child.index == self.bytecode().code[pc].b);
        Function(child.expect("expansion makes a prototype for each closure").get())
    }

    /// The address of the closure that `SharedClosure` reuses.
    pub fn shared_closure(self) -> Option<u64> {
        self.0.shared.get().map(|closure| address(closure.get()))
    }

    /// The cell of one of its closures, and that closure's first word.
    pub fn closure_cell(self) -> Option<(Cell, u64)> {
        let count = self.bytecode().captures.len();
        Some((
            Cell(SizeClass::of(size_of::<Closure>() + count * size_of::<Value>())?),
            Kind::Closure as u64 | (count as u64) << 32,
        ))
    }

    /// The layout and the shape of a constructor's tables, as the interpreter has tuned them, if they fit in a cell.
    pub fn constructor(self, pc: usize) -> Option<(TableLayout, Shape<'a>)> {
        let code = self.0.code()?;
        let &(_, word) = code.positions.constructors.iter().find(|constructor| constructor.0 == pc)?;
        let table = code.at(word as usize).read::<NewTable>().0;
        Some((TableLayout(table.site.layout.get()), Shape(table.shape.get()?.get())))
    }

    /// The library function that a global has always been, or the library and the function that is taken from it next.
    pub fn constant_global(self, pc: usize) -> Option<(Value<'a>, Option<Value<'a>>)> {
        let (value, [global, next]) = (self.site(pc).constant()?, *self.bytecode().code[pc..].first_chunk()?);
        let takes_member = next.op == Op::GetField && next.b == global.a && self.name(next.c).is_some();
        match value.as_table() {
            Some(_) => self
                .site(pc + 1)
                .constant()
                .filter(|member| takes_member && member.as_native().is_some())
                .map(|member| (value, Some(member))),
            None => Some((value, None)),
        }
    }
}

impl Name<'_> {
    /// The string's address.
    pub fn address(self) -> u64 {
        address(self.0)
    }

    /// The string's hash.
    pub fn hash(self) -> u32 {
        self.0.short_hash()
    }

    /// Whether it is a metamethod's.
    pub fn is_metamethod(self) -> bool {
        self.0.metamethod.get() != 0
    }

    /// The axis of a vector that it stands for.
    pub fn component(self) -> Option<usize> {
        crate::interpreter::fields::component(self.0)
    }
}

impl Shape<'_> {
    /// Its address.
    pub fn address(self) -> u64 {
        address(self.0)
    }

    /// How many fields it has.
    pub fn count(self) -> usize {
        self.0.count()
    }

    /// The position of a field.
    pub fn find(self, name: Name<'_>) -> Option<usize> {
        self.0.find(name.0)
    }
}

impl TableLayout {
    fn is_spare(self) -> bool {
        self.0.flags != 0
    }

    /// With room for at least this many fields.
    pub fn with_fields(self, count: usize) -> TableLayout {
        TableLayout(Layout::new(count.max(self.0.fields.into()), self.0.elements.into(), self.is_spare(), self.0.site))
    }

    /// With an array of exactly the `count` items of a constructor, if those fill it and fit in the cell.
    pub fn with_list(self, count: usize) -> Option<TableLayout> {
        let listed = if count == 0 { self.0 } else { Layout::new(self.0.fields.into(), count, false, self.0.site) };
        let fills = self.is_spare() || count >= self.0.elements.into();
        (fills && count <= listed.elements.into()).then_some(TableLayout(listed))
    }

    /// Its size of cell.
    pub fn cell(self) -> Cell {
        Cell(self.0.class)
    }

    /// Where its array starts.
    pub fn array_offset(self) -> i32 {
        layout::TABLE_SIZE + i32::from(self.0.fields) * layout::VALUE
    }

    /// The first word of a new table whose array is of this kind.
    pub fn first_word(self, array_kind: u64) -> u64 {
        let parts = [
            (layout::KIND, Kind::Table as u64),
            (layout::FLAGS, self.0.flags.into()),
            (offset_of!(Table, history) as i32, self.0.site.into()),
            (layout::TABLE_ARRAY_KIND, array_kind),
            (layout::TABLE_FIELD_CAPACITY, self.0.fields.into()),
        ];
        parts.into_iter().map(|(offset, bits)| bits << (offset * 8)).sum()
    }

    /// The word of a new table that has its array's length and capacity.
    pub fn lengths(self, length: usize) -> u64 {
        length as u64 | u64::from(self.0.elements) << 32
    }
}

impl Cell {
    /// Its size in bytes.
    pub fn size(self) -> u64 {
        self.0.size.into()
    }

    /// Where in the VM the address of the next free cell is.
    pub fn next_offset(self) -> i32 {
        (offset_of!(Vm, heap) + Heap::run_offset(self.0)) as i32
    }

    /// Where in the VM the end of the run is.
    pub fn end_offset(self) -> i32 {
        self.next_offset() + size_of::<usize>() as i32
    }
}

/// A function, or one of its loops, that is to be compiled.
pub struct Request<'a> {
    vm: &'a Vm,
    function: Function<'a>,
    spot: usize,
    span: Range<usize>,
    is_loop: bool,
    shapes: RefCell<Vec<Gc<table::Shape>>>,
    pub(super) unit: RefCell<Option<Box<Unit>>>,
}

/// Where a unit's machine code is delivered, from any thread.
pub struct Ticket {
    /// The address to pass to the exit helper.
    pub unit: u64,
    /// Where an exit's values are stored, a word each.
    pub exit_values: u64,
    outcome: Arc<Outcome>,
}

impl Ticket {
    /// Whether the unit is still there.
    pub fn is_wanted(&self) -> bool {
        Arc::strong_count(&self.outcome) > 1
    }

    /// Hands over the machine code, or the reason why there is none.
    pub fn deliver(self, outcome: Result<Box<dyn MachineCode>, String>) {
        self.outcome.get_or_init(|| outcome);
    }
}

impl<'a> Request<'a> {
    pub(super) fn new(
        vm: &'a Vm,
        function: Function<'a>,
        spot: usize,
        span: Range<usize>,
        is_loop: bool,
    ) -> Request<'a> {
        Request { vm, function, spot, span, is_loop, shapes: RefCell::default(), unit: RefCell::default() }
    }

    fn shared(&self) -> &super::Shared {
        self.vm.tier.shared.get().expect("a request is made to the VM's compiler")
    }

    /// The function.
    pub fn function(&self) -> Function<'a> {
        self.function
    }

    /// The instructions to compile. The unit starts at the first.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// Whether they are a loop that is already running.
    pub fn is_loop(&self) -> bool {
        self.is_loop
    }

    /// The VM's address.
    pub fn vm_address(&self) -> u64 {
        address(self.vm)
    }

    /// The shape with no fields.
    pub fn empty_shape(&self) -> Shape<'a> {
        Shape(self.vm.shapes.empty.get().get())
    }

    /// The shape of every dictionary.
    pub fn dictionary_shape(&self) -> Shape<'a> {
        Shape(self.vm.shapes.dictionary.get().get())
    }

    /// The address of a table that is always empty.
    pub fn plain_table(&self) -> u64 {
        address(self.shared().empty_table.get())
    }

    /// Whether `typeof` differs from `type` for anything but userdata.
    pub fn has_renamed_types(&self) -> bool {
        self.vm.has_renamed_types()
    }

    /// The address of the string that `type` gives for a tag.
    pub fn type_name(&self, tag: u32) -> u64 {
        self.shared().type_names.get(tag as usize).copied().unwrap_or(0)
    }

    /// The address of a list of those, by tag.
    pub fn type_names_address(&self) -> u64 {
        address(&self.shared().type_names)
    }

    /// The shape with one more field, which the unit keeps alive, if there can be one.
    pub fn extend(&self, shape: Shape<'a>, name: Name<'a>) -> Option<Shape<'a>> {
        let extended = self.vm.shapes.extend(self.vm, shape.0, name.0, true).ok()??;
        self.shapes.borrow_mut().push(extended.into());
        Some(Shape(extended))
    }

    /// Makes the unit, with these exits.
    pub fn submit(&self, exits: Vec<Exit<'a>>) -> Ticket {
        let tallies = exits.iter().map(|exit| (exit.site().summary(), std::cell::Cell::new(0))).collect();
        // SAFETY: only lifetimes change, and the unit lives in the profile that keeps all of these alive.
        let (function, exits) = unsafe {
            std::mem::transmute::<(Function<'a>, Vec<Exit<'a>>), (Function<'static>, Vec<Exit<'static>>)>((
                self.function,
                exits,
            ))
        };
        let (failures, outcome) = Default::default();
        let unit =
            Box::new(Unit { function, spot: self.spot, exits, tallies, failures, shapes: self.shapes.take(), outcome });
        let ticket = Ticket {
            unit: address(&*unit),
            exit_values: address(&self.shared().exit_values),
            outcome: unit.outcome.clone(),
        };
        self.unit.replace(Some(unit));
        ticket
    }
}
