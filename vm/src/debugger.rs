//! What a debugger or a coverage tool asks of the VM: variables, breakpoints, stepping and counts.

use std::ptr::NonNull;

use luwu_bytecode::{Local, Op};

use crate::function::Closure;
use crate::heap::{Header, Object};
use crate::prototype::Prototype;
use crate::thread::{Resumer, Variable};
use crate::value::{Slot, tag};
use crate::{FrameInfo, Function, Result, Str, Table, Thread, Value, Vm};

/// How often each line of one function has run.
pub struct Coverage<'a> {
    /// The function's name.
    pub name: Option<&'a Str>,
    /// The line on which it starts.
    pub line_defined: u32,
    /// How many functions it is inside, counting from the one that was asked about.
    pub depth: usize,
    /// The line and the count of each of its counters.
    pub hits: Vec<(u32, u32)>,
    /// The last line that has any of its code.
    pub last_line: u32,
}

impl<'a> FrameInfo<'a> {
    fn declaration(&self, index: usize) -> Option<(&'a Str, &'a Slot)> {
        let prototype = self.function.closure()?.prototype.get();
        let position = prototype.code()?.origin(self.frame.ip.get()) as u32;
        let is_live = |local: &&Local| (local.start..local.end).contains(&position);
        let local = prototype.bytecode().debug.locals.iter().filter(is_live).nth(index)?;
        Some((prototype.unit.string(local.name).get(), self.frame.base.get().add(local.register.into()).slot()))
    }

    /// The name and value of a local variable that is in scope, by order of declaration. It needs debug level 2.
    pub fn local(&self, index: usize) -> Option<(&'a Str, Value<'a>)> {
        self.declaration(index).map(|(name, slot)| (name, slot.get()))
    }

    /// Assigns to that variable, and returns its name.
    pub fn set_local(&self, index: usize, value: Value<'_>) -> Option<&'a Str> {
        let (name, slot) = self.declaration(index)?;
        slot.set(value);
        self.thread.vm().gc.barrier(&self.thread.header, value);
        Some(name)
    }

    /// A script function's argument: the value of a named parameter, or after those, one of its `...`.
    pub fn argument(&self, index: usize) -> Option<Value<'a>> {
        if index < self.function.closure()?.prototype.parameters.into() {
            return Some(self.frame.base.get().add(index).get());
        }
        (index < self.frame.shift.get() as usize).then(|| self.frame.origin().add(1 + index).get())
    }

    /// Whether it has stopped at a breakpoint.
    pub fn is_at_breakpoint(&self) -> bool {
        let code = self.function.closure().and_then(|closure| closure.prototype.get().code());
        code.is_some_and(|code| code.is_at_breakpoint(self.frame.ip.get()))
    }
}

impl Function {
    fn upvalue_slots(&self) -> &[Slot] {
        self.closure().map(Closure::upvalues).or(self.native().map(|native| native.upvalues())).unwrap_or_default()
    }

    /// How many upvalues it has.
    pub fn upvalue_count(&self) -> usize {
        self.upvalue_slots().len()
    }

    /// The slot of an upvalue, and the object that a store to it must be reported for.
    fn variable(&self, index: usize) -> Option<(&Header, &Slot)> {
        let slot = self.upvalue_slots().get(index)?;
        if slot.get().tag() != tag::CELL {
            return Some((&self.header, slot));
        }
        // SAFETY: that is the tag of a variable.
        let variable: &Variable = unsafe { slot.get().object_unchecked() };
        Some((&variable.header, variable.slot()))
    }

    /// Where an upvalue of either kind of function is. That can change when a script runs or there is a safepoint.
    pub fn locate_upvalue(&self, index: usize) -> Option<NonNull<Value<'_>>> {
        self.variable(index).map(|(_, slot)| NonNull::from(slot).cast())
    }

    /// Assigns to an upvalue of either kind of function, and says whether there is one.
    pub fn assign_upvalue(&self, vm: &Vm, index: usize, value: Value<'_>) -> bool {
        let Some((owner, slot)) = self.variable(index) else { return false };
        slot.set(value);
        vm.gc.barrier(owner, value);
        true
    }

    /// The name of a script function's upvalue. It needs debug level 2.
    pub fn upvalue_name(&self, index: usize) -> Option<&Str> {
        let prototype = self.closure()?.prototype.get();
        Some(prototype.unit.string(*prototype.bytecode().debug.upvalue_names.get(index)?).get())
    }

    /// A script function with the same code and upvalues, and other globals. A native function is its own copy.
    pub fn duplicate<'a>(&'a self, vm: &'a Vm, environment: &Table) -> Result<&'a Function> {
        let Some(closure) = self.closure() else { return Ok(self) };
        let upvalues = closure.upvalues();
        let copy = vm
            .allocate(Closure::new(&closure.prototype, closure.environment(), upvalues.len()), size_of_val(upvalues))?;
        // SAFETY: the copy was allocated with room for the upvalues.
        unsafe { copy.trailer::<Slot>().copy_from_nonoverlapping(upvalues.as_ptr(), upvalues.len()) };
        copy.function.set_environment(vm, environment);
        Ok(&copy.function)
    }

    /// A script function's prototype and all of those inside it, expanded, each with its depth, in source order.
    fn prototypes<'a>(&'a self, vm: &'a Vm) -> Result<Vec<(&'a Prototype, usize)>> {
        let mut pending: Vec<_> = self.closure().map(|closure| (closure.prototype.get(), 0)).into_iter().collect();
        let mut all = Vec::new();
        while let Some((prototype, depth)) = pending.pop() {
            prototype.expand(vm)?;
            let children = prototype.code().into_iter().flat_map(|code| code.children());
            pending.extend(children.rev().map(|child| (child.get(), depth + 1)));
            all.push((prototype, depth));
        }
        Ok(all)
    }

    /// Sets or clears the breakpoint on the first line from `line` on that has code, in this function or in one inside
    /// it. Returns that line.
    pub fn set_breakpoint(&self, vm: &Vm, line: u32, is_set: bool) -> Result<Option<u32>> {
        vm.stop_compiling();
        let prototypes = self.prototypes(vm)?;
        let lines = prototypes.iter().flat_map(|(prototype, _)| &prototype.bytecode().debug.lines);
        let Some(&line) = lines.filter(|&&other| other >= line).min() else { return Ok(None) };
        for (prototype, _) in prototypes {
            let position = prototype.bytecode().debug.lines.iter().position(|&other| other == line);
            prototype.code().zip(position).inspect(|&(code, position)| code.set_breakpoint(position, is_set));
        }
        Ok(Some(line))
    }

    /// The counts of this function and of those inside it, if it was compiled for coverage.
    pub fn coverage<'a>(&'a self, vm: &'a Vm) -> Result<Vec<Coverage<'a>>> {
        let report = |(prototype, depth): (&'a Prototype, usize)| {
            let (bytecode, debug) = (prototype.bytecode(), &prototype.bytecode().debug);
            let counters =
                bytecode.code.iter().zip(&debug.lines).enumerate().filter(|(_, (at, _))| at.op == Op::Coverage);
            let hits = |position| prototype.code().map_or(0, |code| code.hits(position));
            Coverage {
                name: debug.name.map(|name| prototype.unit.string(name).get()),
                line_defined: debug.line_defined,
                depth,
                hits: counters.map(|(position, (_, &line))| (line, hits(position))).collect(),
                last_line: debug.lines.iter().copied().max().unwrap_or(0),
            }
        };
        Ok(self.prototypes(vm)?.into_iter().map(report).collect())
    }
}

impl Thread {
    /// Makes it stop before every instruction, and so the threads that its scripts resume, or lets it run freely again.
    /// While any thread is stepped, all of the VM's code is slow.
    pub fn set_stepping(&self, is_stepping: bool) {
        let vm = self.vm();
        if self.is_stepping.replace(is_stepping) == is_stepping {
            return;
        }
        vm.stepped_threads.update(|count| if is_stepping { count + 1 } else { count - 1 });
        if is_stepping {
            vm.stop_compiling();
            // A return has no safepoint. The functions that are called from now on get their traps at one.
            let callers = self.frames().iter().filter_map(|frame| frame.closure()?.prototype.get().code());
            callers.for_each(|code| code.set_stepping(true));
            vm.request_safepoint();
        }
    }

    pub(crate) fn is_stepped(&self) -> bool {
        let resumer = |thread: &&Thread| {
            thread
                .parent
                .get()
                .filter(|_| matches!(thread.resumer.get(), Resumer::Resume | Resumer::Wrap))
                .map(|parent| parent.get())
        };
        std::iter::successors(Some(self), resumer).any(|thread| thread.is_stepping.get())
    }
}
