//! Whether a program prints the same in some mode as it does in the plainest.

use bstr::ByteSlice;
use luwu_conformance::difference;

use crate::worker::{REFERENCE, Worker};

/// The mode that the others are compared with.
pub const BASELINE: &str = "O0";

/// Runs `source` in each of `modes`, and gives the first that disagrees with the baseline, and how.
pub fn disagreement(worker: &mut Worker, source: &str, modes: &[&'static str]) -> Option<(&'static str, String)> {
    let baseline = match worker.run(BASELINE, source) {
        Ok(text) if !text.contains_str("uncaught error: ") => text,
        Ok(text) => return Some((BASELINE, format!("it did not run to its end\n{}", text.as_bstr()))),
        Err(ending) => return Some((BASELINE, ending)),
    };
    modes.iter().filter(|&&mode| mode != BASELINE).find_map(|&mode| {
        let text = match worker.run(mode, source) {
            Ok(text) => text,
            Err(ending) => return Some((mode, ending)),
        };
        let (expected, actual) = match mode {
            REFERENCE => (portable(&text), portable(&baseline)),
            _ => (without_addresses(&baseline), without_addresses(&text)),
        };
        (expected != actual).then(|| (mode, difference::describe(&expected, &actual)))
    })
}

fn without_addresses(text: &[u8]) -> Vec<u8> {
    let mut parts = text.split_str(": 0x");
    let first = parts.next();
    let rest = parts.map(|part| part.trim_start_with(|c| c.is_ascii_hexdigit()));
    first.into_iter().chain(rest).collect::<Vec<_>>().concat()
}

/// Also without the documented differences: the order of a table's entries, which are the lines that start with `~`,
/// and which of two bad arguments is blamed.
fn portable(text: &[u8]) -> Vec<u8> {
    let text = without_addresses(text);
    let mut lines: Vec<&[u8]> = text.lines().map(|line| line.split_str(" argument #").next().unwrap_or(line)).collect();
    lines.chunk_by_mut(|first, second| first.starts_with(b"~") && second.starts_with(b"~")).for_each(<[_]>::sort);
    lines.join(&b'\n')
}
