//! What the host tells the compiler.

use std::fmt;
use std::sync::Arc;

use luwu_fflags::Flags;

/// How to compile. A level above 2 counts as 2.
#[derive(Clone, Debug)]
pub struct Options {
    /// 0 computes every value at run time, 1 folds constants and tidies jumps, and 2 also unrolls small loops and folds
    /// what the host declares below. The default is 1. `--!optimize`, `--!native` and `@native` override it.
    pub optimization_level: u8,
    /// 0 keeps nothing about the source, 1 keeps lines and the names of functions, and 2 keeps every variable, with its
    /// name, for a debugger. The default is 1.
    pub debug_level: u8,
    /// 0 counts nothing, 1 counts statements, and 2 also counts expressions. The default is 0.
    pub coverage_level: u8,
    /// Which optional syntax is allowed, and whether calls can be tail calls. The default is [`Flags::snapshot`].
    pub flags: Flags,
    /// A function that makes a vector from two to four numbers, as `vec` or `Vector3.new`. The host promises that it
    /// is never replaced, so a call with constant arguments may be folded.
    pub vector_constructor: Option<String>,
    /// Members of the host's libraries that it promises never change.
    pub library_constants: Option<LibraryConstants>,
    /// Globals that change while scripts run, about which nothing is to be assumed.
    pub mutable_globals: Vec<String>,
    /// Library functions that the host has replaced, as `tostring` or `math.floor`. They are called like any other.
    pub disabled_builtins: Vec<String>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            optimization_level: 1,
            debug_level: 1,
            coverage_level: 0,
            flags: Flags::snapshot(),
            vector_constructor: None,
            library_constants: None,
            mutable_globals: Vec::new(),
            disabled_builtins: Vec::new(),
        }
    }
}

/// The constant members of the host's global libraries.
///
/// ```
/// use luwu_compiler::{HostConstant, LibraryConstants, Options};
///
/// let constants = LibraryConstants::new(["Vector3"], |_library, member| {
///     (member == "zero").then_some(HostConstant::Vector([0.0; 3]))
/// });
/// let options = Options { optimization_level: 2, library_constants: Some(constants), ..Options::default() };
/// ```
#[derive(Clone)]
pub struct LibraryConstants {
    libraries: Vec<String>,
    member: Arc<MemberLookup>,
}

type MemberLookup = dyn Fn(&str, &str) -> Option<HostConstant> + Send + Sync;

impl LibraryConstants {
    /// `member(library, name)` is asked about each `library.name` in the source whose library is in `libraries`. It may
    /// be called on another thread while [`compile`](crate::compile) waits.
    pub fn new(
        libraries: impl IntoIterator<Item = impl Into<String>>,
        member: impl Fn(&str, &str) -> Option<HostConstant> + Send + Sync + 'static,
    ) -> LibraryConstants {
        LibraryConstants { libraries: libraries.into_iter().map(Into::into).collect(), member: Arc::new(member) }
    }

    pub(crate) fn get(&self, library: &str, name: &str) -> Option<HostConstant> {
        if self.libraries.iter().any(|known| known == library) { (self.member)(library, name) } else { None }
    }
}

impl fmt::Debug for LibraryConstants {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("LibraryConstants").field("libraries", &self.libraries).finish_non_exhaustive()
    }
}

/// The value of a constant that the host declares.
#[derive(Clone, Debug, PartialEq)]
pub enum HostConstant {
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
    String(Vec<u8>),
}
