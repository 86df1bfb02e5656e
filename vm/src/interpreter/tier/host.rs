//! How machine code runs a framed function, which most of a host's are, once it has pushed the frame.

use super::nested;
use crate::interpreter::{calls, framed, machine};
use crate::thread::Want;
use crate::{Builtin, Call, Flow, Result, Vm};

#[inline(never)]
fn follow(vm: &Vm, depth: usize, outcome: Result<Flow>) -> i64 {
    nested::interpret_after(vm, depth, || machine::shortcut(vm, outcome.and_then(|flow| machine::follow(vm, flow))))
}

/// Runs the innermost frame's function, which is a call's or else a metamethod's, and returns a status.
#[inline(always)]
pub(super) fn run<const IS_CALL: bool>(vm: &Vm, builtin: &Builtin) -> i64 {
    let depth = vm.thread().frames().len() - 1;
    let outcome = (builtin.framed)(Call::new(vm));
    let (frame, may_go_on) = (vm.frame(), !vm.poll.is_due() && vm.tier.is_enabled());
    let wanted = frame.wanted.get();
    let simple = outcome.ok().filter(|_| may_go_on && (!IS_CALL || wanted.is_simple()));
    let Some((result, count)) = simple.and_then(|flow| Some((framed::sole_result(vm, flow)?, flow.count()))) else {
        return follow(vm, depth, outcome);
    };
    if IS_CALL {
        calls::return_simply(vm, frame, vm.stack.top.get().sub(count), count);
    } else {
        vm.pop_frame();
        let regs = machine::leave_metamethod(vm);
        if wanted.want() == Want::Store {
            regs.at(wanted.register()).set(result);
        }
    }
    0
}
