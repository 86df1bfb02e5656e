//! Calls of library functions as single instructions.
//!
//! A fused call stands for the load of a callee, the copies of its arguments, the call and the copy of its result
//! (see `windows`). Once it has seen which native function the callee is, it takes a handler with that function
//! compiled into it. Whenever that cannot finish the job, it jumps to the ordinary instructions, which are kept out of
//! line, so nothing depends on the function being what its name suggests.

use std::cell::Cell;
use std::ptr;

use super::calls::variable_arguments;
use super::globals::sole_environment;
use super::machine::Action;
use super::operands::Inline;
use super::{Control, Handler, Ip, closure, dispatch, slow, upvalue};
use crate::heap::Gc;
use crate::native::Sink;
use crate::thread::{Place, Register};
use crate::value::Slot;
use crate::{Arguments, Builtin, Error, Leaf, Result, Results, Role, Str, Table, Value, Vm, number};

pub(super) const MAX_ARGUMENTS: usize = 4;

/// How a fused call is sure of its callee: by the epoch in which it was looked up.
pub(super) const BY_EPOCH: u8 = 0;
/// By looking at an upvalue.
pub(super) const BY_UPVALUE: u8 = 1;
/// By looking at a register.
pub(super) const BY_REGISTER: u8 = 2;

#[repr(C)]
pub(super) struct Fused<K> {
    /// The distance to the ordinary instructions, which come after the call's [`Recipe`].
    pub fallback: i32,
    pub target: Register,
    /// The upvalue or register that holds the callee, or its library.
    pub callee: Register,
    pub arguments: [Register; MAX_ARGUMENTS],
    /// The epoch, or the address of the callee's definition.
    pub guard: Cell<u64>,
    /// The last argument.
    pub constant: K,
}

impl<K: Inline> Fused<K> {
    #[inline(always)]
    fn argument<const ARITY: usize>(&self, regs: Place, index: usize) -> Slot {
        Slot::new(match ARITY.checked_sub(index + 1) {
            None => Value::NIL,
            Some(0) => self.constant.or_register(regs, self.arguments[index]),
            Some(_) => regs.at(self.arguments[index]).get(),
        })
    }
}

/// Which of a function's handlers a call needs.
#[derive(Clone, Copy)]
pub(crate) struct FusedForm {
    pub(super) arity: u8,
    pub(super) ends_with_constant: bool,
    pub(super) guard: u8,
    /// Whether the call's results are an open list.
    pub(super) is_open: bool,
}

/// Where a callee, or the library that has it, is found.
#[derive(Clone, Copy)]
pub(super) enum Holder {
    Global(Gc<Str>),
    Upvalue,
    Register,
}

/// What is needed only to find a fused call's handler.
pub(super) struct Recipe {
    pub form: FusedForm,
    pub holder: Holder,
    pub field: Option<Gc<Str>>,
    /// Whether `...` follows the arguments.
    pub passes_varargs: bool,
}

/// Comes before a fused call whose library is in a local or an upvalue.
#[repr(C)]
pub(super) struct LibraryCheck {
    /// The address of the library that the call was linked to.
    pub library: Cell<u64>,
}

/// Ends the ordinary instructions.
#[repr(C)]
pub(super) struct Rejoin {
    pub distance: i32,
    pub register: Register,
}

/// The operands that do not depend on the constant.
#[inline(always)]
fn operands<'a>(ip: Ip) -> &'a Fused<()> {
    ip.read().0
}

#[inline(always)]
fn recipe<'a>(ip: Ip) -> &'a Recipe {
    ip.jump(operands(ip).fallback).previous::<Recipe>().read().0
}

#[inline(always)]
fn local<'a, const GUARD: u8>(op: &Fused<()>, regs: Place, vm: &Vm) -> Value<'a> {
    if GUARD == BY_UPVALUE { upvalue(vm, op.callee).get() } else { regs.at(op.callee).get() }
}

fn identity(builtin: &Builtin) -> u64 {
    ptr::from_ref(builtin).addr() as u64
}

#[inline(always)]
fn is_linked<const GUARD: u8>(ip: Ip, regs: Place, vm: &Vm) -> bool {
    let op = operands(ip);
    match GUARD {
        BY_EPOCH => op.guard.get() == vm.lookups.epoch.get(),
        _ => local::<GUARD>(op, regs, vm).as_native().is_some_and(|native| identity(native.builtin) == op.guard.get()),
    }
}

#[inline(never)]
fn fall_back(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    dispatch(ip.jump(operands(ip).fallback), regs, vm, accumulator)
}

/// Chooses the handler for the next time, and takes the ordinary instructions this time.
#[cold]
#[inline(never)]
pub(super) fn link(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    slow(ip, regs, vm, |op: &Fused<()>, regs, vm| {
        let ip = super::current::<Fused<()>>(vm);
        let recipe = recipe(ip);
        if let Some(callee) = resolve(op, recipe, regs, vm) {
            let builtin = callee.as_native().map(|native| native.builtin);
            let handler = builtin.and_then(|builtin| match recipe.passes_varargs {
                true => (builtin.role == Role::Select).then(|| select_handler(recipe.form)),
                false => builtin.fused?(recipe.form),
            });
            op.guard.set(if recipe.form.guard == BY_EPOCH {
                vm.lookups.epoch.get()
            } else {
                builtin.map_or(0, identity)
            });
            super::traps::specialise(vm, ip, handler.unwrap_or(fall_back));
        }
        vm.frame().ip.set(ip.jump(op.fallback));
        Ok(Action::CONTINUE)
    })
}

/// The callee. It is `nil` if this call can never be sure of it, and `None` if it cannot be yet.
fn resolve<'a>(op: &Fused<()>, recipe: &Recipe, regs: Place, vm: &'a Vm) -> Option<Value<'a>> {
    let look_up = |table: Option<&'a Table>, name: &Str| match table
        .filter(|_| name.is_short())
        .and_then(|table| vm.find_watching(table, name))
    {
        Some(found) => (found.slot.get(), found.is_stable),
        None => (Value::NIL, true),
    };
    let (holder, is_stable) = match recipe.holder {
        Holder::Global(name) => look_up(sole_environment(vm), &name),
        Holder::Upvalue => (local::<BY_UPVALUE>(op, regs, vm), true),
        Holder::Register => (local::<BY_REGISTER>(op, regs, vm), true),
    };
    let (callee, is_field_stable) = recipe.field.map_or((holder, true), |field| look_up(holder.as_table(), &field));
    (is_stable && is_field_stable || callee.as_native().is_none()).then_some(callee)
}

/// Has the next instruction link again if its library is not the one that it was linked to.
pub(super) fn check_library<const GUARD: u8>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (check, next) = ip.read::<LibraryCheck>();
    let library = local::<GUARD>(operands(next), regs, vm).as_table().map_or(0, |table| Value::from(table).payload);
    if library != check.library.get() {
        crate::cold();
        check.library.set(library);
        operands(next).guard.set(0);
    }
    dispatch(next, regs, vm, accumulator)
}

pub(super) fn rejoin(ip: Ip, regs: Place, vm: &Vm, _: f64) -> Control {
    let op = ip.read::<Rejoin>().0;
    dispatch(ip.jump(op.distance), regs, vm, f64::from_bits(regs.at(op.register).get().payload))
}

/// Jumps to a fused call's ordinary instructions unless the open list before it is one value, in `register`.
pub(super) fn expect_one(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    let (op, next) = ip.read::<Rejoin>();
    if vm.stack.top.get() == regs.at(op.register).add(1) {
        return dispatch(next, regs, vm, accumulator);
    }
    crate::cold();
    dispatch(ip.jump(op.distance), regs, vm, accumulator)
}

/// Takes a call's first result. It turns down any other number of them when that number would be seen.
struct First<const ALLOW_NONE: bool>(Ip);

impl<const ALLOW_NONE: bool> Sink for First<ALLOW_NONE> {
    type Output = Value<'static>;

    #[inline(always)]
    fn accept<'v>(self, count: usize, mut value: impl FnMut(usize) -> Value<'v>) -> Result<Value<'static>> {
        match count {
            0 if ALLOW_NONE => Ok(Value::NIL),
            1 => Ok(value(0).erase()),
            2.. if !recipe(self.0).form.is_open => Ok(value(0).erase()),
            _ => Err(Error::THROWN),
        }
    }
}

#[inline(always)]
fn finish<K>(ip: Ip, regs: Place, vm: &Vm, result: Value<'_>) -> Control {
    let (op, next) = ip.read::<Fused<K>>();
    regs.at(op.target).set(result);
    vm.stack.top.set(regs.at(op.target).add(1));
    dispatch(next, regs, vm, f64::from_bits(result.payload))
}

fn fused<L: Leaf, const ARITY: usize, const GUARD: u8, K: Inline>(
    ip: Ip,
    regs: Place,
    vm: &Vm,
    accumulator: f64,
) -> Control {
    if !is_linked::<GUARD>(ip, regs, vm) {
        return link(ip, regs, vm, accumulator);
    }
    let (op, next) = ip.read::<Fused<K>>();
    let result = {
        let slots = [
            op.argument::<ARITY>(regs, 0),
            op.argument::<ARITY>(regs, 1),
            op.argument::<ARITY>(regs, 2),
            op.argument::<ARITY>(regs, 3),
        ];
        let results = L::call(Arguments::new(vm, &slots[..ARITY], None));
        if L::SIGNATURE.returns_nothing {
            results.deliver(First::<true>(ip))
        } else {
            results.deliver(First::<false>(ip))
        }
    };
    match result {
        Ok(_) if L::SIGNATURE.returns_nothing => {
            regs.at(op.target).set(Value::NIL);
            dispatch(next, regs, vm, 0.0)
        }
        Ok(result) => finish::<K>(ip, regs, vm, result),
        Err(_) => {
            crate::cold();
            fall_back(ip, regs, vm, 0.0)
        }
    }
}

/// `select(x, ...)`, without copying the arguments.
fn select<const GUARD: u8, K: Inline>(ip: Ip, regs: Place, vm: &Vm, accumulator: f64) -> Control {
    if !is_linked::<GUARD>(ip, regs, vm) {
        return link(ip, regs, vm, accumulator);
    }
    let op = ip.read::<Fused<K>>().0;
    let selector = op.constant.or_register(regs, op.arguments[0]);
    let (first, count) = variable_arguments(vm, regs, closure(vm).prototype.parameters.into());
    match selector.as_number().map(|position| (number::to_i32(position) as usize).wrapping_sub(1)) {
        Some(index) if index < count && (index + 1 == count || !recipe(ip).form.is_open) => {
            finish::<K>(ip, regs, vm, first.add(index).get())
        }
        None if selector.as_string().is_some_and(|text| text.bytes().starts_with(b"#")) => {
            finish::<K>(ip, regs, vm, count.into())
        }
        _ => fall_back(ip, regs, vm, accumulator),
    }
}

/// Evaluates to the instance of a generic handler that suits a [`FusedForm`].
macro_rules! instance {
    ($form:expr, $handler:ident $(, $parameter:tt)*) => {
        match ($form.guard, $form.ends_with_constant) {
            (BY_EPOCH, false) => $handler::<$($parameter,)* BY_EPOCH, ()> as Handler,
            (BY_EPOCH, true) => $handler::<$($parameter,)* BY_EPOCH, Value<'static>>,
            (BY_UPVALUE, false) => $handler::<$($parameter,)* BY_UPVALUE, ()>,
            (BY_UPVALUE, true) => $handler::<$($parameter,)* BY_UPVALUE, Value<'static>>,
            (_, false) => $handler::<$($parameter,)* BY_REGISTER, ()>,
            (_, true) => $handler::<$($parameter,)* BY_REGISTER, Value<'static>>,
        }
    };
}

fn select_handler(form: FusedForm) -> Handler {
    instance!(form, select)
}

/// The handler that runs the leaf `L` for a call of this form. Only the arities that `L` takes are compiled.
pub(crate) fn fused_handler<L: Leaf>(form: FusedForm) -> Option<Handler> {
    macro_rules! arities {
        ($($arity:tt)*) => {$(
            if const { L::SIGNATURE.arity.0 <= $arity && $arity <= L::SIGNATURE.arity.1 } {
                if form.arity == $arity {
                    return Some(instance!(form, fused, L, $arity));
                }
            }
        )*};
    }
    if !(L::SIGNATURE.returns_nothing && form.is_open) {
        arities!(1 2 3 4);
    }
    None
}
