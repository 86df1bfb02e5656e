//! No call whose work can outgrow the memory that it was given escapes the interrupt.

use std::cell::Cell;

use luwu::{Error, VmState};

use crate::{TIERS, builder};

/// `long` and `other` differ only in their last byte, and `longs` holds the first many times.
const SETUP: &str = "local long, other = string.rep('a', 2e5) .. 'b', string.rep('a', 2e5) .. 'c'
    local longs, as = table.create(1e6, long), string.rep('a', 5000)";

/// Each makes millions of steps, and most would run for hours.
const ENDLESS: &[&str] = &[
    "string.find(as, string.rep('a-', 12) .. 'b')",
    "string.match(as, string.rep('a?', 60) .. string.rep('a', 60) .. 'b')",
    "string.match(string.rep('a', 5e6), '(a*)(a*)%2b')",
    "string.match(string.rep('(', 5e6), '%b()')",
    "string.match(string.rep('a', 5e6), '(.+)%1%1b')",
    "string.gmatch(as, string.rep('a*', 12) .. 'b')()",
    "string.gsub(as, string.rep('a*', 12) .. 'b', '')",
    "string.gsub(string.rep('a', 5e6), '', string.rep('%0', 1e6))",
    "string.gsub(string.rep('a', 5e6), '.', type)",
    "table.find(longs, other)",
    "table.discard(longs, other)",
    "table.sort(longs)",
    "table.sort(longs, rawequal)",
    "table.foreachi(longs, coroutine.wrap(function() while true do coroutine.yield() end end))",
    "for _ in rawequal, 1, 1 do end",
    "local t = setmetatable({}, { __index = function(t, n) return n > 99 or t[n + 1] == t[n + 1] end }) return t[0]",
];

#[test]
fn the_callback_is_heard_from_inside_anything_long() {
    for tier in TIERS {
        for source in ENDLESS {
            let (luwu, calls) = (builder(tier).build().unwrap(), Cell::new(0));
            let script = luwu.load(format!("{SETUP} return function() {source} end")).eval::<luwu::Function>().unwrap();
            luwu.set_interrupt(move |luwu| {
                calls.update(|calls| calls + 1);
                let is_in_library = matches!(luwu.globals(), Err(Error::Busy));
                if is_in_library || calls.get() > 1000 { Err(Error::runtime("stopped")) } else { Ok(VmState::Continue) }
            });
            let error = script.call::<()>(()).expect_err(source).to_string();
            assert!(error.ends_with("stopped"), "{tier:?}: {source}: {error}");
        }
    }
}
