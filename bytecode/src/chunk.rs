//! A compiled source file, as the compiler produces it and the VM loads it.

use crate::Instruction;

/// The most fields in a record template.
pub const MAX_TEMPLATE_FIELDS: usize = 64;

/// The functions of one source file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chunk {
    /// The names of the flags that the code needs.
    pub required_flags: Vec<String>,
    /// Whether the main function returns a table of `export`ed values.
    pub uses_export: bool,
    /// Every string that the functions refer to.
    pub strings: Vec<Box<[u8]>>,
    /// The functions, each before the one that contains it. The last is the main function, which captures nothing.
    pub functions: Vec<Function>,
}

/// An index into [`Chunk::strings`].
pub type StringId = u32;

/// A compiled function.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    /// How many named parameters it has. They arrive in the first registers.
    pub parameters: u8,
    /// Whether it takes `...`.
    pub is_variadic: bool,
    /// Whether `@native` or `--!native` asks for it to be compiled to machine code.
    pub native_hint: bool,
    /// How many registers it uses.
    pub registers: u8,
    /// Where each upvalue comes from, in the function that makes the closure.
    pub captures: Vec<Capture>,
    /// Its constants.
    pub constants: Vec<Constant>,
    /// Its record templates.
    pub templates: Vec<Template>,
    /// Its instructions. The last one does not fall through.
    pub code: Vec<Instruction>,
    /// What it knows about its source.
    pub debug: DebugInfo,
}

/// The origin of an upvalue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capture {
    /// A copy of a register that is never assigned again.
    Value(u8),
    /// A reference to a register.
    Cell(u8),
    /// The enclosing function's upvalue, which it captured by value.
    OuterValue(u8),
    /// The enclosing function's upvalue, which it captured by reference.
    OuterCell(u8),
}

impl Capture {
    /// Whether the upvalue refers to a variable, instead of holding a copy of it.
    pub const fn is_cell(self) -> bool {
        matches!(self, Capture::Cell(_) | Capture::OuterCell(_))
    }
}

/// A value known at compile time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    /// `nil`
    Nil,
    /// `true` or `false`
    Boolean(bool),
    /// A `number`.
    Number(f64),
    /// An `integer`.
    Integer(i64),
    /// A `vector`.
    Vector([f32; 3]),
    /// A `string`.
    String(StringId),
}

/// The named fields of a table constructor, in source order. The names are distinct.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template {
    /// Each field's name and first value. A field that is computed starts as `nil` and is stored with `SetField`.
    pub fields: Vec<(StringId, Constant)>,
}

/// A function's link to its source.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DebugInfo {
    /// The function's name. Absent at debug level 0.
    pub name: Option<StringId>,
    /// The line on which it starts.
    pub line_defined: u32,
    /// The line of each instruction. Empty at debug level 0.
    pub lines: Vec<u32>,
    /// Its local variables, in order of declaration. Empty below debug level 2.
    pub locals: Vec<Local>,
    /// The name of each upvalue. Empty below debug level 2.
    pub upvalue_names: Vec<StringId>,
}

/// A named local variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local {
    /// Its name.
    pub name: StringId,
    /// The register that holds it.
    pub register: u8,
    /// The first instruction at which it is in scope.
    pub start: u32,
    /// The first instruction at which it is no longer in scope.
    pub end: u32,
}
