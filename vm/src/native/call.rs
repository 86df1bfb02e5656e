//! Exclusive access to the VM, with a stack of values, for a framed native function or the host.

use std::ops::Deref;

use crate::interpreter;
use crate::operations::{NOT_TEXT, Outcome, is_text};
use crate::thread::Place;
use crate::{
    Argument, Error, Flow, Function, MAX_RESULTS, Metamethod, Result, Status, Thread, ThreadEvent, ThreadStatus, Value,
    Vm, error,
};

/// Exclusive access to the VM. Its stack starts with the function's arguments, at index 0.
///
/// The methods that take `&mut self` are safepoints. When one of them fails, return its error or be inside
/// [`protect`](Call::protect): the frames of the failed call stay in place until something catches it.
pub struct Call<'vm> {
    vm: &'vm Vm,
}

impl Deref for Call<'_> {
    type Target = Vm;

    #[inline(always)]
    fn deref(&self) -> &Vm {
        self.vm
    }
}

const TOO_FEW_VALUES: Error = error!("too few values on the stack");

impl<'vm> Call<'vm> {
    /// The caller has no other access to the VM in use.
    #[inline(always)]
    pub(crate) fn new(vm: &'vm Vm) -> Call<'vm> {
        Call { vm }
    }

    /// Exclusive access from a shared reference, for an embedding layer whose handles can be used inside callbacks.
    /// The stack is that of the innermost framed function, or the main thread's if there is none.
    ///
    /// # Safety
    /// No leaf function or finalizer is running, and no value that was borrowed from the VM before one of this
    /// `Call`'s safepoints is used after it, unless it is also on the stack or in a live object.
    #[inline(always)]
    pub unsafe fn from_shared(vm: &'vm Vm) -> Call<'vm> {
        Call { vm }
    }

    #[inline(always)]
    fn base(&self) -> Place {
        self.frame().base.get()
    }

    /// How many values are on the stack.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.stack.top.get().since(self.base())
    }

    /// Whether the stack is empty.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The value at `index`, or `nil` if the stack is shorter.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Value<'_> {
        self.stack_value(index).unwrap_or(Value::NIL)
    }

    /// The value at `index`, converted, or the error for argument `index + 1`.
    #[inline(always)]
    pub fn argument<'a, T: Argument<'a>>(&'a self, index: usize) -> Result<T> {
        T::convert(self, self.stack_value(index), index + 1)
    }

    /// Replaces the value at `index`, if the stack is that long.
    #[inline(always)]
    pub fn set<'a>(&'a self, index: usize, value: impl Into<Value<'a>>) {
        let value = value.into();
        if index < self.len() {
            self.base().add(index).set(value);
        }
    }

    /// Pushes a value, growing the stack as needed.
    #[inline(always)]
    pub fn push<'a>(&'a self, value: impl Into<Value<'a>>) -> Result<()> {
        let value = value.into();
        let mut top = self.stack.top.get();
        if top >= self.stack.limit.get() {
            crate::cold();
            top = self.reserve(top, 1)?;
        }
        top.set(value);
        self.stack.top.set(top.add(1));
        Ok(())
    }

    /// Pushes the one result of the function.
    #[inline(always)]
    pub fn result<'a>(&'a self, value: impl Into<Value<'a>>) -> Result<Flow> {
        self.push(value).map(|()| Flow::results(1))
    }

    /// Removes the top value, or gives `nil` if there is none.
    #[inline(always)]
    pub fn pop(&self) -> Value<'_> {
        if self.stack.top.get() <= self.base() {
            return Value::NIL;
        }
        self.stack.top.update(|top| top.sub(1));
        self.stack.top.get().get()
    }

    /// Drops values, or adds `nil`s, until there are `length`.
    #[inline]
    pub fn resize(&self, length: usize) -> Result<()> {
        let base = self.reserve(self.base(), length)?;
        base.pad(self.len(), length);
        self.stack.top.set(base.add(length));
        Ok(())
    }

    /// Drops values until there are at most `length`.
    #[inline(always)]
    pub fn truncate(&self, length: usize) {
        if length < self.len() {
            self.stack.top.set(self.base().add(length));
        }
    }

    /// Whether `count` more values would stay within [`MAX_RESULTS`].
    pub fn has_room(&self, count: usize) -> bool {
        self.len().saturating_add(count) <= MAX_RESULTS
    }

    /// The running native function.
    #[inline(always)]
    pub fn this(&self) -> Option<&Function> {
        self.frame().function.get().map(|function| function.get())
    }

    /// The place of the lowest of the top `count` values.
    #[inline(always)]
    fn top_values(&self, count: usize) -> Result<Place> {
        match self.is_unwinding.get() {
            true => Err(Error::THROWN),
            false if count > self.len() => Err(TOO_FEW_VALUES),
            false => Ok(self.stack.top.get().sub(count)),
        }
    }

    /// Calls the value below the top `arguments` values, which cannot yield. Replaces them all with the results, and
    /// returns how many those are.
    #[inline(always)]
    pub fn call(&mut self, arguments: usize) -> Result<usize> {
        #[inline(never)]
        fn call(vm: &Vm, arguments: usize) -> Result<usize> {
            Call::new(vm).call_inline(arguments)
        }
        call(self.vm, arguments)
    }

    #[inline(always)]
    pub(super) fn call_inline(&mut self, arguments: usize) -> Result<usize> {
        let function = self.top_values(arguments.saturating_add(1))?;
        let below = function.above(self.base());
        interpreter::call_from_native(self, function)?;
        Ok(self.stack.top.get().above(self.base().add(below)))
    }

    /// Like `call`, but leaves exactly one result.
    #[inline]
    pub fn call_for_one(&mut self, arguments: usize) -> Result<()> {
        match self.call(arguments)? {
            1 => Ok(()),
            count => self.resize(self.len() - count + 1),
        }
    }

    /// Resumes the thread below the top `arguments` values, and replaces those with what `coroutine.resume` would
    /// return. Returns the status of the error among them, if it failed or could not be resumed.
    #[inline]
    pub fn resume(&mut self, arguments: usize) -> Result<Option<Status>> {
        let place = self.top_values(arguments.saturating_add(1))?;
        let thread = place.get().as_thread().ok_or(error!("only a thread can be resumed"))?;
        let (below, before) = (place.above(self.base()), thread.status.get());
        interpreter::resume_from_native(self, thread, place.add(1))?;
        Ok((!self.get(below + 1).is_truthy()).then(|| match thread.status.get() {
            after @ ThreadStatus::Failed(status) if after != before => status,
            _ => Status::Runtime,
        }))
    }

    /// Resumes `thread` with the top `arguments` of [its own values](Thread::values), and leaves there what it passes
    /// back, or its error. Its status says which. With `is_error`, the one argument is raised in it instead.
    ///
    /// The main thread can be resumed while nothing is running. An error means that `thread` was not resumed at all,
    /// or that a hook failed.
    #[inline(always)]
    pub fn resume_in_place(&mut self, thread: &Thread, arguments: usize, is_error: bool) -> Result<()> {
        self.announce(thread, ThreadEvent::Resuming)?;
        interpreter::resume_in_place(self, thread, arguments, is_error)?;
        self.announce(thread, ThreadEvent::Returned)
    }

    /// Pops the operands of an operation.
    #[inline]
    fn operands<const N: usize>(&self) -> Result<[Value<'vm>; N]> {
        let first = self.top_values(N)?;
        self.stack.top.set(first);
        Ok(std::array::from_fn(|index| first.add(index).get()))
    }

    /// Pushes an operation's result.
    #[inline]
    fn complete(&mut self, outcome: Outcome<'vm>) -> Result<()> {
        match outcome {
            Outcome::Value(value) => self.push(value),
            Outcome::Call(values) => {
                values.into_iter().try_for_each(|value| self.push(value)).and_then(|()| self.call_for_one(2))
            }
        }
    }

    /// Replaces the top two values, an object and a key, with `object[key]`.
    pub fn index(&mut self) -> Result<()> {
        let [object, key] = self.operands()?;
        self.push_index(object, key)
    }

    /// Pushes `object[key]`.
    #[inline]
    pub fn push_index(&mut self, object: Value<'vm>, key: Value<'vm>) -> Result<()> {
        self.complete(self.vm.index(object, key)?)
    }

    /// Pops an object, a key and a value, and does `object[key] = value`.
    pub fn assign(&mut self) -> Result<()> {
        let [object, key, value] = self.operands()?;
        self.store(object, key, value, false)
    }

    /// Does `object[key] = value`. `is_spelled_out` says that the key is a name in a program's text, so that the table
    /// is probably a record.
    #[inline]
    pub fn store(
        &mut self,
        object: Value<'vm>,
        key: Value<'vm>,
        value: Value<'vm>,
        is_spelled_out: bool,
    ) -> Result<()> {
        if let Some([handler, object]) = self.vm.assign(object, key, value, is_spelled_out)? {
            [handler, object, key, value].into_iter().try_for_each(|value| self.push(value))?;
            self.call_for_one(3)?;
            self.pop();
        }
        Ok(())
    }

    /// Pops two values and compares them with `==`.
    pub fn equal(&mut self) -> Result<bool> {
        let [a, b] = self.operands()?;
        self.complete(self.vm.equal(a, b))?;
        Ok(self.pop().is_truthy())
    }

    /// Pops two values and compares them with `<`.
    pub fn less_than(&mut self) -> Result<bool> {
        let [a, b] = self.operands()?;
        self.complete(self.vm.order(false, a, b)?.0)?;
        Ok(self.pop().is_truthy())
    }

    /// Replaces the top `count` values with what `..` makes of them, or pushes an empty string if that is none.
    pub fn concatenate(&mut self, mut count: usize) -> Result<()> {
        if count == 0 {
            return self.push(self.string("")?);
        }
        while count > 1 {
            let parts = self.top_values(count)?.slots(count);
            let texts = parts.iter().rev().take_while(|part| is_text(part.get())).count();
            if texts > 1 {
                let joined = self.vm.retrying(|| self.vm.join(&parts[count - texts..]))?;
                self.stack.top.update(|top| top.sub(texts));
                self.push(joined)?;
            } else {
                let [left, right] = self.operands()?;
                self.complete(Outcome::Call(self.vm.concatenation(left, right)?))?;
            }
            count -= texts.max(2) - 1;
        }
        Ok(())
    }

    /// Replaces the top value with the string that `tostring` makes of it.
    pub fn stringify(&mut self) -> Result<()> {
        let [value] = self.operands()?;
        let Some(handler) = self.vm.metamethod(value, Metamethod::ToString) else {
            return self.push(self.display(value)?);
        };
        self.push(handler)?;
        self.push(value)?;
        self.call_for_one(1)?;
        self.push(self.coerce_string(self.pop())?.ok_or(error!(NOT_TEXT))?)
    }

    /// The array part of the writable table at `index`, if it is all numbers with no holes, and so is all of `1..#t`.
    pub fn numbers_mut(&mut self, index: usize) -> Option<&mut [f64]> {
        // SAFETY: the slice borrows the only access to the VM, and the stack keeps the table alive.
        unsafe { self.get(index).as_table().filter(|table| !table.is_frozen())?.numbers_mut() }
    }

    /// Frees everything that is unreachable.
    pub fn collect_garbage(&mut self) {
        self.collect_all();
    }

    /// Does the work of a full collection that `bytes` of allocation would pay for. Returns whether it ended.
    pub fn step_collector(&mut self, bytes: usize) -> bool {
        self.collect_step(bytes)
    }

    /// Lets the collector do the work that is due, and checks the interrupt. Native code that allocates in a long loop
    /// calls this.
    #[inline]
    pub fn safepoint(&mut self) -> Result<()> {
        if self.poll.is_due() { self.collect_at_safepoint().and_then(|()| self.check_interrupt()) } else { Ok(()) }
    }

    /// Like `safepoint`, whatever the interrupt says. It fails only if the heap is over its limit.
    #[inline(always)]
    pub fn collect_if_asked(&mut self) -> Result<()> {
        if self.poll.is_requested() { self.collect_at_safepoint() } else { Ok(()) }
    }

    /// Runs the `body` of a framed function, and if memory is refused, collects and runs it again from the start. It
    /// must have no effect when it fails in that way, except through an argument that is a function or has `__index` or
    /// `__tostring`. With such an argument it is not run again.
    #[inline(always)]
    pub fn restarting(self, body: fn(Call<'_>) -> Result<Flow>) -> Result<Flow> {
        let count = self.len();
        body(Call::new(self.vm)).or_else(|error| self.restart(body, count, error))
    }

    #[cold]
    fn restart(self, body: fn(Call<'_>) -> Result<Flow>, count: usize, error: Error) -> Result<Flow> {
        let runs_script = |value: Value<'_>| {
            let has = |event| self.vm.metamethod(value, event).is_some();
            value.as_function().is_some()
                || has(Metamethod::ToString)
                || value.as_string().is_none() && has(Metamethod::Index)
        };
        if self.is_unwinding.get()
            || (0..count).any(|index| runs_script(self.get(index)))
            || !self.collect_after_refusal(error)
        {
            return Err(error);
        }
        self.resize(count)?;
        body(self)
    }

    /// Runs `operation`, and if the memory limit or the allocator refuses it, collects and runs it again. It must have
    /// no effect when it fails in that way. This is a safepoint.
    #[inline(always)]
    pub fn with_retry<T>(&mut self, operation: impl FnMut() -> Result<T>) -> Result<T> {
        self.vm.retrying(operation)
    }
}
