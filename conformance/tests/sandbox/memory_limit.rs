//! The memory limit bounds what the process really allocates, refuses nothing that garbage would cover, and leaves a VM
//! that works.

use luwu::{Error, Luwu};

use crate::counting::measure;
use crate::{TIERS, Tier, builder};

const LIMIT: usize = 8 << 20;
/// The heap may pass the limit by an eighth. The rest is for pages that are partly free, and the collector's lists.
const MOST_HELD: usize = LIMIT + LIMIT / 4;

/// Each wants more than the limit, in a way of its own.
const GREEDY: &[&str] = &[
    "local t = {} while true do t[#t + 1] = {} end",
    "local t = {} for i = 1, 1e9 do t[-i] = i end",
    "local t = {} for i = 1, 1e9 do t[i] = 'k' .. i end",
    "local t = {} for i = 1, 1e9 do t[i] = { ['k' .. i] = i } end",
    "local f for i = 1, 1e9 do local g = f f = function() return g end end",
    "local t = {} for i = 1, 1e9 do t[i] = coroutine.wrap(coroutine.yield) t[i]() end",
    "local t = {} for i = 1, 1e9 do t[i] = loadstring(string.rep('x = x or 1 ', 100)) t[i]() end",
    "local t = {} for i = 1, 1e9 do t[i] = loadstring(string.rep('x = { a = 1, b = 2, c = 3, d = 4, e = 5 } ', 50)) end",
    "local s = 'x' while true do s ..= s end",
    "local s = '' while true do s ..= 'abcdefgh' end",
    "local function f(...) return (f(1, ...)) end f(table.unpack(table.create(1000, 1)))",
    "local function f(...) return (f(...)) end f(table.unpack(table.create(1e5, 1)))",
    "loadstring('local function f() ' .. string.rep('local a = f ', 190) .. 'a = f() end f()')()",
    "local kept = buffer.create(6e6) return table.unpack({}, 1, 4e5)",
    "local kept = buffer.create(6e6) string.gsub(string.rep('a', 1000), '.', string.rep('b', 7000))",
    "local kept = string.rep('a', 3e6) string.format('%s%s', kept, kept)",
    "local kept = string.rep('a', 3e6) print(kept, kept, kept)",
    "local kept = string.rep('a', 3e6) string.pack('s4s4', kept, kept)",
    "local s = string.rep('a', 1e6) local function g(at) return if at == 1 then s else ('ab'):gsub('()', g) end g()",
    "local p = string.rep('a?', 1e5) local function f() return (string.gsub('', p, f)) end f()",
    "string.split(string.rep(',', 4e6), ',')",
    "string.unpack(string.rep('b', 9e5), string.rep('a', 9e5))",
    "local t = table.create(7e5, 1) table.sort(t) table.concat(t, ', ') table.clone(t)",
    "local t = table.create(9e5, 1) table.move(t, 1, 1e8, 1e8)",
    "local t = table.create(9e5, 1) table.discard(t, 1)",
    "os.date(string.rep('%c', 1e6))",
];

/// Each fits, but only once the garbage before it is collected.
const FITTING: &[&str] = &[
    "assert(#string.rep('a', 5e6) == 5e6)",
    "assert(#string.gsub(string.rep('a', 1000), '.', string.rep('b', 6000)) == 6e6)",
    "local s = string.rep('b', 6000) assert(#string.gsub(string.rep('a', 1000), '.', function() return s end) == 6e6)",
    "local s = string.rep('a', 1e6) assert(#string.format('%s%s%s%s%s', s, s, s, s, s) == 5e6)",
    "local s = string.rep('a', 1e6) print(s, s, s, s, s)",
    "assert(select('#', table.unpack({}, 1, 3e5)) == 3e5)",
    "local function f(...) return select('#', ...) end assert(f(table.unpack({}, 1, 1e5)) == 1e5)",
    "local function f(n, ...) return n == 0 or not not f(n - 1, ...) end assert(f(3000, table.unpack({}, 1, 100)))",
    "local t = {} for i = 1, 5e5 do t[i] = i end",
];

fn limited(tier: Tier) -> Luwu {
    builder(tier).memory_limit(LIMIT).build().unwrap()
}

fn check_usable(luwu: &Luwu, after: &str) {
    let source = "local t = {} for i = 1, 1e4 do t[i] = { i } end return #string.rep('a', 5e6)";
    assert_eq!(luwu.load(source).eval::<usize>().expect(after), 5_000_000);
}

#[test]
fn nothing_holds_much_more_than_the_limit() {
    for tier in TIERS {
        for source in GREEDY {
            let (luwu, mut outcome) = (limited(tier), Ok(()));
            let held = measure(|| outcome = luwu.load(source).exec()).peak as usize;
            assert!(held < MOST_HELD, "{tier:?}: {source}: {held}");
            assert!(matches!(outcome, Err(Error::Memory)), "{tier:?}: {source}: {outcome:?}");
            check_usable(&luwu, source);
        }
    }
}

#[test]
fn a_script_can_catch_the_failure_and_go_on() {
    for source in GREEDY {
        let luwu = limited(Tier::Interpreter);
        let caught = luwu
            .load(format!("local _, why = pcall(function() {source} end) for _ = 1, 1e4 do _ = {{}} end return why"));
        assert_eq!(caught.eval::<String>().expect(source), "not enough memory", "{source}");
        check_usable(&luwu, source);
    }
}

#[test]
fn garbage_makes_way() {
    for tier in TIERS {
        for source in FITTING {
            let luwu = limited(tier);
            let script = luwu.load(format!("kept = nil {source}")).into_function().unwrap();
            luwu.load("kept = buffer.create(6.5e6) collectgarbage()").exec().unwrap();
            script.call::<()>(()).expect(source);
        }
    }
}
