//! `gsub`.
//!
//! Matching is done in a function that returns whenever a script has to run. That ends its borrows of the subject, and
//! leaves little on the native stack under a callback that calls `gsub` again.

use std::ops::Range;
use std::rc::Rc;

use luwu_vm::{Builder, Call, Flow, Metamethod, Result, Str, Type, Value, Vm, error};

use super::pattern::{self, Capture, Matcher, Pattern};
use super::push_text;
use super::search::find_byte;

// Where the arguments are on the stack.
const SUBJECT: usize = 0;
const SOURCE: usize = 1;
const REPLACEMENT: usize = 2;
const LIMIT: usize = 3;

/// What has to be done with the top of the stack to get a match's replacement.
enum Request {
    /// Calling a function with this many captures.
    Call(usize),
    /// Indexing a table that has `__index`.
    Index,
}

struct Substitution {
    pattern: Rc<Pattern>,
    is_anchored: bool,
    limit: usize,
    count: usize,
    /// The last match.
    whole: Range<usize>,
    /// The output stands for the subject up to this offset. What stays as it was is copied only when a change follows.
    copied: usize,
    output: Builder,
}

pub(super) fn substitute(mut call: Call<'_>) -> Result<Flow> {
    let mut substitution = Substitution::new(&call)?;
    while let Some(request) = substitution.advance(&call)? {
        match request {
            Request::Call(captures) => call.call_for_one(captures)?,
            Request::Index => call.index()?,
        }
        substitution.take_answer(&call)?;
    }
    substitution.finish(&call)
}

impl Substitution {
    /// Checks the arguments, and leaves strings on the stack in place of numbers.
    #[inline(never)]
    fn new(call: &Call<'_>) -> Result<Substitution> {
        call.set(SUBJECT, call.argument::<&Str>(SUBJECT)?);
        let (is_anchored, source) = pattern::split_anchor(call.argument(SOURCE)?);
        let limit = call.argument::<Option<i32>>(LIMIT)?.map_or(usize::MAX, |limit| limit.max(0) as usize);
        match call.get(REPLACEMENT).type_of() {
            Type::String | Type::Function | Type::Table => {}
            Type::Number => call.set(REPLACEMENT, call.argument::<&Str>(REPLACEMENT)?),
            _ => return Err(call.type_error(REPLACEMENT + 1, "string/function/table")),
        }
        Ok(Substitution {
            pattern: Pattern::get(call, source)?,
            is_anchored,
            limit: if is_anchored { limit.min(1) } else { limit },
            count: 0,
            whole: 0..0,
            copied: 0,
            output: call.builder(),
        })
    }

    /// Replaces matches until there are no more, or one needs a script.
    #[inline(never)]
    fn advance(&mut self, call: &Call<'_>) -> Result<Option<Request>> {
        let (vm, subject, replacement): (&Vm, &[u8], _) = (call, call.argument(SUBJECT)?, call.get(REPLACEMENT));
        let pattern = self.pattern.clone();
        let mut matcher = Matcher::new(vm, &pattern, subject);
        while self.count < self.limit {
            let from = if self.count == 0 { 0 } else { pattern::resume_after(&self.whole) };
            let Some(whole) = matcher.search(from, self.is_anchored)? else { break };
            self.whole = whole;
            self.count += 1;
            if let Some(template) = replacement.as_string() {
                self.catch_up(vm, subject)?;
                self.expand(vm, template.bytes(), subject, &matcher)?;
            } else if let Some(table) = replacement.as_table() {
                let key = matcher.value(0, &self.whole)?;
                let value = table.get(vm, key);
                if value.is_nil() && vm.metamethod(replacement, Metamethod::Index).is_some() {
                    call.push(table)?;
                    call.push(key)?;
                    return Ok(Some(Request::Index));
                }
                self.replace_with(vm, subject, value)?;
            } else {
                let captures = matcher.capture_count().max(1);
                call.push(replacement)?;
                (0..captures).try_for_each(|index| call.push(matcher.value(index, &self.whole)?))?;
                return Ok(Some(Request::Call(captures)));
            }
        }
        Ok(None)
    }

    #[inline(never)]
    fn take_answer(&mut self, call: &Call<'_>) -> Result<()> {
        self.replace_with(call, call.argument(SUBJECT)?, call.pop())
    }

    /// Copies what comes before the last match, and passes over the match.
    #[inline(always)]
    fn catch_up(&mut self, vm: &Vm, subject: &[u8]) -> Result<()> {
        let unchanged = &subject[self.copied..self.whole.start];
        self.copied = self.whole.end;
        push_text(&mut self.output, vm, unchanged)
    }

    /// Replaces the last match with what a function or a table gave for it.
    #[inline(always)]
    fn replace_with(&mut self, vm: &Vm, subject: &[u8], value: Value<'_>) -> Result<()> {
        if !value.is_truthy() {
            return Ok(());
        }
        self.catch_up(vm, subject)?;
        if self.output.push_value(vm, value)? {
            return Ok(());
        }
        Err(vm.error(format!("invalid replacement value (a {})", vm.type_name(value))))
    }

    /// Appends a replacement string, with the captures that it names.
    #[inline(always)]
    fn expand(&mut self, vm: &Vm, mut template: &[u8], subject: &[u8], matcher: &Matcher<'_, '_>) -> Result<()> {
        while let Some(escape) = find_byte(template, b'%') {
            vm.check_interrupt()?;
            push_text(&mut self.output, vm, &template[..escape])?;
            let piece = match template.get(escape + 1) {
                Some(b'%') => Capture::Text(b"%"),
                Some(b'0') => Capture::Text(&subject[self.whole.clone()]),
                Some(digit @ b'1'..=b'9') => matcher.capture(usize::from(digit - b'1'), &self.whole)?,
                _ => return Err(error!("invalid use of '%' in replacement string")),
            };
            match piece {
                Capture::Text(text) => push_text(&mut self.output, vm, text)?,
                Capture::Position(position) => self.output.push_integer(vm, position as i64)?,
            }
            template = &template[escape + 2..];
        }
        push_text(&mut self.output, vm, template)
    }

    #[inline(never)]
    fn finish(mut self, call: &Call<'_>) -> Result<Flow> {
        let subject: &Str = call.argument(SUBJECT)?;
        if self.copied == 0 && self.output.bytes().is_empty() {
            self.output.recycle(call);
            call.push(subject)?;
        } else {
            push_text(&mut self.output, call, &subject.bytes()[self.copied..])?;
            call.push(self.output.finish(call)?)?;
        }
        call.push(self.count)?;
        Ok(Flow::results(2))
    }
}
