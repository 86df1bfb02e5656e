//! Native functions, and the interface through which they and the host use the VM.

mod builtin;
mod call;
mod parameters;
mod results;

pub(crate) use builtin::Sink;
pub use builtin::{Builtin, Leaf, Role, Signature};
pub(crate) use call::FlowKind;
pub use call::{Call, Flow, Resumed};
pub use parameters::{Argument, Arguments, Parameter, This, Typed};
pub use results::{MAX_RESULTS, Many, Maybe, Results};
