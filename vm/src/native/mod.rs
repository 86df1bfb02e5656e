//! Native functions, and the interface through which they and the host use the VM.

mod builtin;
mod call;
mod flow;
mod host;
mod parameters;
mod protect;
mod results;

pub(crate) use builtin::Indirect;
pub(crate) use builtin::Sink;
pub use builtin::{Builtin, Framed, Leaf, Role, Signature};
pub use call::Call;
pub use flow::Flow;
pub(crate) use flow::{FlowKind, Onward};
pub use host::{HostFinalizer, HostFunction, HostPart};
pub use parameters::{Argument, Arguments, Parameter, This, Typed};
pub(crate) use protect::Checkpoint;
pub use protect::Handler;
pub use results::{Either, MAX_RESULTS, Many, Maybe, Results, Staged};
