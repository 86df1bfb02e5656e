//! What profilers and coverage tools ask: the calls that are under way, and how often each line has run.

use std::collections::BTreeMap;

use luwu_vm as vm;

use crate::{Function, Luwu, Result};

/// A call that is under way.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Frame {
    /// The function's name, if it has one.
    pub name: Option<String>,
    /// The name of its chunk, as messages give it. A native function's is `[C]`.
    pub source: String,
    /// The line on which a script function starts.
    pub line_defined: Option<u32>,
    /// The line that a script function is on, which is zero if it was compiled without lines.
    pub line: Option<u32>,
}

/// How often each line of one function has run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// The function's name, if it has one.
    pub name: Option<String>,
    /// The line on which it starts.
    pub line_defined: u32,
    /// How many functions it is inside, counting from the one that was asked about.
    pub depth: usize,
    /// The count of each line that has code. Where a line has several counters, it is the highest.
    pub hits: BTreeMap<u32, u32>,
}

impl Luwu {
    /// The running coroutine's calls, innermost first. It is empty unless a callback of some kind is running.
    ///
    /// ```
    /// # let luwu = luwu::Luwu::new();
    /// let caller_line = luwu.create_function(|luwu, ()| Ok(luwu.call_stack()[1].line))?;
    /// assert_eq!(luwu.load("\n\nlocal line = (...)() return line").call::<u32>(caller_line)?, 3);
    /// # Ok::<(), luwu::Error>(())
    /// ```
    pub fn call_stack(&self) -> Vec<Frame> {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let describe = |vm::FrameInfo { function, line, .. }: vm::FrameInfo<'_>| Frame {
            name: function.name().map(text),
            source: text(function.short_source()),
            line_defined: function.line_defined(),
            line,
        };
        self.vm().thread().calls(0).map(describe).collect()
    }
}

impl Function {
    /// The counts of this function and of each one inside it, in source order. They have no lines unless it was
    /// compiled with a [coverage level](crate::Builder::coverage_level).
    ///
    /// ```
    /// let luwu = luwu::Luwu::builder().coverage_level(1).build()?;
    /// let script = luwu.load("for i = 1, 3 do\n  if i > 5 then\n    print(i)\n  end\nend").into_function()?;
    /// script.call::<()>(())?;
    /// let hits = &script.coverage()?[0].hits;
    /// assert_eq!((hits[&1], hits[&2], hits[&3]), (1, 3, 0));
    /// # Ok::<(), luwu::Error>(())
    /// ```
    pub fn coverage(&self) -> Result<Vec<Coverage>> {
        let summarise = |counts: vm::Coverage<'_>| {
            let mut hits = BTreeMap::new();
            for (line, count) in counts.hits {
                hits.entry(line).and_modify(|highest| *highest = count.max(*highest)).or_insert(count);
            }
            let name = counts.name.map(ToString::to_string);
            Coverage { name, line_defined: counts.line_defined, depth: counts.depth, hits }
        };
        self.0.enter(|stack| {
            let functions = stack.check(self.object(stack.luwu())?.coverage(stack.vm()))?;
            Ok(functions.into_iter().map(summarise).collect())
        })
    }
}
