//! Ten times the work takes about ten times the memory, held and copied.
//!
//! Work that allocates nothing has no count to compare. Its large size is one at which a quadratic would take hours.

use crate::counting::measure;
use crate::{TIERS, Tier, builder};

/// Doubling can leave one size with twice the spare room of another.
const MOST_RATIO: isize = 25;

/// Runs `source`, which checks its own result, with `n` as a tenth of `size` and then as all of it.
#[track_caller]
fn check(size: usize, source: &str) {
    for tier in TIERS {
        let run = |n: usize| {
            let luwu = builder(tier).build().unwrap();
            let script = luwu.load(format!("local n = ... {source}")).into_function().unwrap();
            measure(|| script.call::<()>(n).unwrap())
        };
        let (small, large) = (run(size / 10), run(size));
        let floor = 100_000;
        assert!(large.peak < MOST_RATIO * small.peak.max(floor), "{tier:?}: {small:?} and {large:?}");
        assert!(large.total < MOST_RATIO * small.total.max(floor), "{tier:?}: {small:?} and {large:?}");
    }
}

/// Checks that `source` needs no more than a small heap, however long it runs.
#[track_caller]
fn check_flat(source: &str) {
    for tier in TIERS {
        let luwu = builder(tier).build().unwrap();
        let peak = measure(|| luwu.load(source).exec().unwrap()).peak;
        assert!(peak < 4 << 20, "{tier:?}: {peak}");
    }
}

#[test]
fn appending_to_a_string() {
    check(1_000_000, "local s = '' for i = 1, n do s ..= 'ab' end assert(#s == 2 * n)");
    check(300_000, "local t = { s = '' } for i = 1, n do t.s = t.s .. i % 10 .. ',' end assert(#t.s == 2 * n)");
}

#[test]
fn a_sliding_queue() {
    check_flat(
        "local queue = {}
        for i = 1, 2e6 do
            queue[i] = i
            if i > 100 then assert(queue[i - 100] == i - 100) queue[i - 100] = nil end
        end",
    );
    check_flat("local seen = {} for i = 1, 3e5 do seen['k' .. i], seen['k' .. i - 100] = true, nil end");
}

#[test]
fn draining_a_table_from_the_front() {
    let drains = [
        "while next(t) do local key = next(t) assert(t[key]) t[key] = nil count += 1 end",
        "repeat local before = count for key in t do t[key] = nil count += 1 break end until count == before",
    ];
    for fill in ["t[i] = i", "t[i] = true", "t[-i] = i", "t[if i % 2 == 0 then i / 2 else -i] = i"] {
        for drain in drains {
            check(500_000, &format!("local t, count = {{}}, 0 for i = 1, n do {fill} end {drain} assert(count == n)"));
        }
    }
}

#[test]
fn draining_two_arrays_in_turn() {
    check(
        500_000,
        "local a, b = table.create(n, true), table.create(n, true)
        for i = 1, n do local x, y = next(a), next(b) assert(x == i and y == i) a[x], b[y] = nil, nil end",
    );
}

#[test]
fn keys_that_collide_in_a_weak_hash() {
    let keys = [
        "i * 2 ^ 32",
        "i * 2 ^ 20",
        "i / 2 ^ 30",
        "2 ^ 52 + i * 65536",
        "integer.lshift(integer.create(i), 32i)",
        "vector.create(i, i, 0)",
        "vector.create(0, 0, i * 1024)",
        "string.rep('a', 40) .. i .. string.rep('a', 40)",
        "string.pack('>I4', i * 256)",
    ];
    for key in keys {
        check(
            200_000,
            &format!("local t = {{}} for i = 1, n do t[{key}] = i end for i = 1, n do assert(t[{key}] == i) end"),
        );
    }
}

#[test]
fn a_fresh_shape_or_metatable_for_each_object() {
    let object = "setmetatable({ x = i, ['k' .. i] = i }, { __index = { y = i } })";
    check(200_000, &format!("local all = {{}} for i = 1, n do all[i] = {object} assert(all[i].x == all[i].y) end"));
    check_flat(&format!("for i = 1, 3e5 do local it = {object} assert(it.x == it.y) end"));
}

#[test]
fn a_hundred_thousand_coroutines() {
    check(
        100_000,
        "local all = {}
        for i = 1, n do all[i] = coroutine.wrap(function() return coroutine.yield() + i end) all[i]() end
        for i, resume in all do assert(resume(1) == i + 1) end",
    );
}

#[test]
fn a_list_five_million_long() {
    check(
        5_000_000,
        "local list for i = 1, n do list = { next = list } end
        collectgarbage()
        local count = 0 while list do count += 1 list = list.next end assert(count == n)",
    );
}

#[test]
fn a_source_file_of_ten_megabytes() {
    let run = |bytes: usize| {
        let line = |index| {
            format!("function t.f{index:07}(x) if x then return {{ x, k = 's{index:07}' }} end return {index:07} end\n")
        };
        let lines = bytes / line(0).len();
        let source = format!("local t = {{}}\n{}return t.f{:07}()", (1..=lines).map(line).collect::<String>(), lines);
        let luwu = builder(Tier::Interpreter).build().unwrap();
        measure(|| assert_eq!(luwu.load(&source).call::<usize>(()).unwrap(), lines))
    };
    let (small, large) = (run(1 << 20), run(10 << 20));
    assert!(large.peak < MOST_RATIO * small.peak, "{small:?} and {large:?}");
    assert!(large.total < MOST_RATIO * small.total, "{small:?} and {large:?}");
}
