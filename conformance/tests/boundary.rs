//! The boundary benchmark's cases get their results, through both crates.

use luwu_conformance::boundary::{reference, subject};

#[test]
fn every_case_runs() {
    let cases = [false, true].map(|compiles| [subject::cases(compiles), reference::cases(compiles)]);
    for (name, launch) in cases.into_iter().flatten().flatten() {
        assert_eq!(launch().and_then(|mut program| program.run()), Ok(()), "{name}");
    }
}
