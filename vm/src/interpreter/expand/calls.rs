//! Expands calls, returns and variable arguments.

use std::cell::Cell;

use luwu_bytecode::{Instruction, OPEN, Op, Source};

use super::{Expander, register};
use crate::Result;
use crate::interpreter::calls::{self, CallSite, Values};
use crate::interpreter::chain::Link;
use crate::interpreter::code::Label;
use crate::interpreter::fused::{
    self, BY_EPOCH, BY_REGISTER, BY_UPVALUE, Fused, FusedForm, Holder, LibraryCheck, Recipe, Rejoin,
};
use crate::interpreter::windows::Window;
use crate::interpreter::{Handler, Ip};
use crate::thread::{Register, Wanted};

impl Expander<'_> {
    pub(super) fn call(&mut self, Instruction { op, a, b, c }: Instruction) {
        let results = (op != Op::TailCall && c != OPEN).then_some(c as usize);
        let site = CallSite {
            function: register(a),
            arguments: b as u16,
            wanted: Wanted::results(results),
            callee: Cell::new(Ip::UNEXPANDED),
        };
        match (op, b) {
            (Op::TailCall, OPEN) => self.out.emit(calls::tail_call::<true>, site),
            (Op::TailCall, _) => self.out.emit(calls::tail_call::<false>, site),
            (_, OPEN) => self.out.emit_link(Link::OpenCall, calls::call::<true>, site),
            _ => self.out.emit_link(Link::Call, calls::call::<false>, site),
        }
    }

    pub(super) fn values(&mut self, Instruction { op, a, b, .. }: Instruction) {
        let (link, handler): (Link, Handler) = match (op, b, self.function.is_variadic) {
            (Op::Varargs, OPEN, _) => (Link::Other, calls::varargs::<true>),
            (Op::Varargs, ..) => (Link::Other, calls::varargs::<false>),
            (_, 0, false) => (Link::Other, calls::return_few::<0, false>),
            (_, 0, true) => (Link::Other, calls::return_few::<0, true>),
            (_, 1, false) => (Link::ReturnOne, calls::return_few::<1, false>),
            (_, 1, true) => (Link::Other, calls::return_few::<1, true>),
            (_, OPEN, _) => (Link::Other, calls::return_many::<true>),
            _ => (Link::Other, calls::return_many::<false>),
        };
        self.out.emit_link(
            link,
            handler,
            Values { first: register(a), count: b as u16, parameters: self.function.parameters.into() },
        );
    }

    /// Expands `windows[index]` as a fused call, with its ordinary instructions at `fallbacks[index]`.
    pub(super) fn fused_call(&mut self, windows: &[Window], fallbacks: &[Label], index: usize) -> Result<()> {
        let window = &windows[index];
        // A fused call that succeeds gives one result, so only its ordinary instructions need the check.
        let follows_fused = index > 0 && windows[index - 1].span.end == window.span.start;
        if !follows_fused {
            self.expect_one(window, fallbacks[index]);
        }
        let recipe = self.emit_fused(window, fallbacks[index]);
        let after = self.out.new_label();
        self.out.bind(after);

        self.out.is_cold = true;
        self.out.emit(fused::link, recipe);
        self.out.bind(fallbacks[index]);
        self.accumulator = None;
        for position in window.span.clone() {
            self.instruction(position)?;
        }
        if let Some(consumer) = windows.get(index + 1).filter(|next| next.span.start == window.span.end) {
            self.expect_one(consumer, fallbacks[index + 1]);
        }
        self.out.emit_jump(fused::rejoin, Rejoin { distance: 0, register: register(window.target) }, after);
        self.out.is_cold = false;
        self.accumulator = (window.call.c == 1).then_some(register(window.target));
        Ok(())
    }

    fn expect_one(&mut self, consumer: &Window, fallback: Label) {
        if let Some(argument) = consumer.open_argument {
            self.out.emit_jump(fused::expect_one, Rejoin { distance: 0, register: register(argument) }, fallback);
        }
    }

    fn emit_fused(&mut self, window: &Window, fallback: Label) -> Recipe {
        let (mut arguments, mut constant) = ([Register(0); fused::MAX_ARGUMENTS], None);
        for (index, &source) in window.arguments[..window.arity].iter().enumerate() {
            arguments[index] = register(window.call.a + 1 + index as u32);
            match source {
                Source::Register(source) => arguments[index] = register(source.into()),
                Source::Constant(source) if index + 1 == window.arity => constant = Some(self.constant(source)),
                Source::Constant(source) => self.load(arguments[index], self.constant(source)),
            }
        }
        let field = window.field.map(|name| self.name(name));
        let (holder, local_guard, check): (Holder, u8, Option<Handler>) = match window.holder.op {
            Op::GetGlobal => (Holder::Global(self.name(window.holder.b)), BY_EPOCH, None),
            Op::GetUpvalue => (Holder::Upvalue, BY_UPVALUE, Some(fused::check_library::<BY_UPVALUE>)),
            _ => (Holder::Register, BY_REGISTER, Some(fused::check_library::<BY_REGISTER>)),
        };
        if let Some(check) = check.filter(|_| field.is_some()) {
            self.out.emit(check, LibraryCheck { library: Cell::new(0) });
        }
        let callee = if check.is_some() { register(window.holder.b) } else { Register(0) };
        let (target, guard) = (register(window.target), Cell::new(0));
        match constant {
            Some(constant) => self.out.emit_jump(
                fused::link,
                Fused { fallback: 0, target, callee, arguments, guard, constant },
                fallback,
            ),
            None => self.out.emit_jump(
                fused::link,
                Fused { fallback: 0, target, callee, arguments, guard, constant: () },
                fallback,
            ),
        }
        let form = FusedForm {
            arity: window.arity as u8,
            ends_with_constant: constant.is_some(),
            guard: if field.is_some() { BY_EPOCH } else { local_guard },
            is_open: window.call.c == OPEN,
        };
        Recipe { form, holder, field, passes_varargs: window.passes_varargs }
    }
}
