//! The deepest programs, on a native stack of 256 KiB: each runs, or ends in a message.

use crate::{TIERS, builder};

/// A script, and how its error ends. It is empty if there is none.
const DEEP: &[(&str, &str)] = &[
    ("local function f() return 1 + f() end f()", "stack overflow"),
    ("local function f() assert(pcall(f)) end f()", "stack overflow"),
    ("local function f() error(f) end local function g() xpcall(f, g) end g()", ""),
    ("local function f() coroutine.wrap(f)() end f()", "C stack overflow"),
    ("return setmetatable({}, { __index = function(t, k) return t[k + 1] end })[1]", "C stack overflow"),
    ("local function f() return (string.gsub('a', '.', f)) end f()", "C stack overflow"),
    ("local function f() table.sort({ 1, 2, 3 }, f) end f()", "C stack overflow"),
    (
        "local function f()
            local calls = 0
            table.sort(table.create(200, 1), function() calls += 1 return calls == 450 and f() end)
        end f()",
        "C stack overflow",
    ),
    ("local function f() table.foreach({ 1 }, f) end f()", "C stack overflow"),
    ("tostring(setmetatable({}, { __tostring = function(t) return string.format('%*', t) end }))", "C stack overflow"),
    ("print(setmetatable({}, { __tostring = print }))", "C stack overflow"),
    ("local m = {} m.__eq = function(a, b) return table.find({ a }, b) end return m.__eq(setmetatable({}, m), setmetatable({}, m))", "C stack overflow"),
    (
        "local function f()
            pcall(table.sort, { 1, 2 }, f)
            for depth = 40, 50 do assert(loadstring(string.rep('return function() ', depth) .. string.rep('end ', depth))) end
            assert(loadstring('return ' .. string.rep('f({', 23) .. string.rep('})', 23)))
            pcall(string.match, string.rep('a', 300), string.rep('a?', 300))
            loadstring('local function g(n) return if n > 0 then g(n - 1) + 1 else 0 end g(5000)')()
        end f()",
        "",
    ),
    ("assert(loadstring('return ' .. string.rep('(', 2e5) .. 1 .. string.rep(')', 2e5)))", "to make the code compile"),
    ("assert(loadstring('return x' .. string.rep(' + x', 2e5)))", "to make the code compile"),
    ("assert(loadstring('return x' .. string.rep(' .. x', 2e5)))", "to make the code compile"),
    ("assert(loadstring('return ' .. string.rep('`{', 2e5)))", "to make the code compile"),
    ("assert(loadstring('local x = ... return x' .. string.rep(' + x', 990))(1) == 991)", ""),
    (
        "local f = loadstring(string.rep('return function() ', 499) .. string.rep('end ', 499))
        for _ = 1, 499 do f = f() end",
        "",
    ),
    ("local f = loadstring('local x = ... ' .. string.rep('if x then x += 1 end ', 2000)) for i = 1, 9 do f(i) end", ""),
    ("string.match(string.rep('a', 2e5), string.rep('a?', 1e5))", "pattern too complex"),
    ("assert(string.match(string.rep('(', 1e6) .. string.rep(')', 1e6), '%b()'))", ""),
    ("local t = {} for i = 1, 3e5 do t[i] = i % 1000 end table.sort(t, function(a, b) return a < b end)", ""),
    ("local t for _ = 1, 3e5 do t = setmetatable({}, t) end collectgarbage()", ""),
    ("local t for _ = 1, 1e5 do local u = t t = coroutine.create(function() return u end) end collectgarbage()", ""),
    ("local function f(n) return if n == 0 then debug.traceback() else (f(n - 1)) end f(19000)", ""),
];

#[test]
fn deep_programs_fit() {
    for tier in TIERS {
        for &(source, ending) in DEEP {
            let run = move || builder(tier).build()?.load(source).exec();
            let thread = std::thread::Builder::new().name(format!("{tier:?}: {source}")).stack_size(256 << 10);
            let outcome = thread.spawn(move || run().map_err(|error| error.to_string())).unwrap().join().unwrap();
            let message = outcome.err().unwrap_or_default();
            assert!(
                message.ends_with(ending) && message.is_empty() == ending.is_empty(),
                "{tier:?}: {source}: {message}"
            );
        }
    }
}
