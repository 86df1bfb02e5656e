//! The library, frame and loading benchmarks run, cover what they should, and get the reference's results.

use std::collections::HashSet;

use luwu_conformance::library::Case;
use luwu_conformance::{Dialect, Script, frames, loading, reference, subject};

/// Its time is that of the host's output.
const NOT_TIMED: &str = "print";

#[test]
fn every_library_function_has_a_case() {
    let cases = Case::all().unwrap();
    let words = cases.iter().flat_map(|case| case.code.split(|c: char| !c.is_alphanumeric() && c != '.'));
    let called: HashSet<&str> = words.chain([NOT_TIMED]).collect();
    let functions = luwu_stdlib::LIBRARIES.iter().flat_map(|library| library.functions());
    let missing: Vec<_> =
        functions.map(|function| function.builtin.name()).filter(|name| !called.contains(name)).collect();
    assert!(missing.is_empty(), "conformance/library has no case for {missing:?}");
}

#[test]
fn library_cases_have_names_of_their_own() {
    let mut names = HashSet::new();
    for case in Case::all().unwrap() {
        assert!(names.insert(case.name.clone()), "{} is there twice", case.name);
    }
}

#[test]
fn library_cases_get_the_results_of_the_reference() {
    for case in Case::all().unwrap() {
        let ours = subject::worker(&case.checked(Dialect::Luwu).unwrap()).and_then(|mut worker| worker.resume(0));
        let theirs = reference::worker(&case.checked(Dialect::Luau).unwrap()).and_then(|mut worker| worker.resume(0));
        assert!(ours.is_ok(), "{}: {ours:?}", case.name);
        assert_eq!(ours, theirs, "{}", case.name);
    }
}

#[test]
fn a_timed_case_makes_passes() {
    let script = Case::all().unwrap()[0].timed(Dialect::Luwu).unwrap();
    for mut worker in [subject::worker(&script).unwrap(), reference::worker(&script).unwrap()] {
        assert_eq!([0, 2].map(|passes| worker.resume(passes)), [Ok(1000.0), Ok(1000.0)]);
    }
}

#[test]
fn games_play_alike() {
    for game in frames::games().unwrap() {
        let source = String::from_utf8(game.source.clone()).unwrap().replace("250_000", "5000").into();
        let small = Script { source, ..game };
        let [ours, theirs] = [subject::worker, reference::worker].map(|start| {
            let mut worker = start(&small).unwrap();
            (0..10).map(|_| worker.resume(0).unwrap()).collect::<Vec<_>>()
        });
        assert_eq!(ours, theirs);
    }
}

#[test]
fn the_large_file_loads() {
    let file = loading::large_file().unwrap();
    for (name, stages) in loading::CASES {
        for launch in [subject::loader(&file, stages), reference::loader(&file, stages)] {
            assert_eq!(launch().and_then(|mut program| program.run()), Ok(()), "{name}");
        }
    }
}
