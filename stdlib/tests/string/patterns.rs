//! The limits on pattern matching, and the cache of compiled patterns.

use std::thread;
use std::time::Duration;

use luwu_fflags::Flags;

use crate::State;

fn run(source: &str) -> Result<String, String> {
    State::new(Flags::embedded()).run(source)
}

#[test]
fn the_deepest_match_fits_on_a_small_stack_under_the_deepest_callbacks() {
    let source = r#"
        local subject, deepest, tooDeep = string.rep("a", 300), string.rep("a?", 199), string.rep("a?", 200)
        local depth = 0
        local function descend()
            depth += 1
            assert(#subject:match(deepest) == 199)
            assert(select(2, pcall(string.match, subject, tooDeep)) == "pattern too complex")
            return (string.gsub("a", "(.)", descend))
        end
        local _, message = pcall(descend)
        return `{depth > 190} {message:match("C stack overflow") or message}`
    "#;
    let outcome = thread::Builder::new().stack_size(256 * 1024).spawn(|| run(source)).unwrap().join().unwrap();
    assert_eq!(outcome.unwrap(), "true C stack overflow");
}

#[test]
fn an_interrupt_stops_backtracking() {
    let mut state = State::new(Flags::embedded());
    let interrupter = state.0.interrupter();
    thread::spawn(move || {
        thread::sleep(Duration::from_millis(50));
        interrupter.interrupt();
    });
    let error = state.run("return string.find(string.rep('a', 200), string.rep('.*a', 30) .. 'b')").unwrap_err();
    assert!(error.ends_with("interrupted"), "{error}");
}

#[test]
fn a_pattern_of_too_many_items_fails_only_if_a_match_gets_that_far() {
    let pattern = "string.rep('%a%d', 200000)";
    assert_eq!(run(&format!("return string.find('a1', {pattern})")).unwrap(), "nil");
    let error = run(&format!("return string.find(string.rep('a1', 200000), {pattern})")).unwrap_err();
    assert_eq!(error, "script:1: pattern too complex");
}

#[test]
fn a_callback_can_evict_the_pattern_that_called_it() {
    let source = r#"
        return (string.gsub("a1 b2 c3", "(%a)(%d)", function(letter, digit)
            for number = 1, 2000 do
                assert(string.match(`<{number}>`, `^<({number})>$`) == tostring(number))
            end
            return digit .. letter
        end))
    "#;
    assert_eq!(run(source).unwrap(), "1a 2b 3c");
}

#[test]
fn gmatch_skips_nothing_when_its_captures_outgrow_the_stack() {
    let source = r#"
        local function firstCaptures(depth)
            if depth > 0 then
                return (firstCaptures(depth - 1))
            end
            local found = ""
            for first in string.gmatch(string.rep("a", 32) .. string.rep("b", 32), string.rep("(.)", 32)) do
                found ..= first
            end
            return found
        end
        local all = ""
        for depth = 1, 100 do
            all ..= coroutine.wrap(firstCaptures)(depth)
        end
        return all
    "#;
    assert_eq!(run(source).unwrap(), "ab".repeat(100));
}
