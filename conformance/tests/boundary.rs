//! The boundary benchmark's cases get their results, through both crates.

use luwu_conformance::boundary::{reference, subject};

#[test]
fn every_case_runs() {
    for (name, launch) in subject::cases().into_iter().chain(reference::cases()) {
        assert_eq!(launch().and_then(|mut program| program.run()), Ok(()), "{name}");
    }
}
