//! Describes how two outputs differ, in a screenful however large they are.

use std::fmt::Write;
use std::time::Duration;

use bstr::ByteSlice;
use similar::TextDiff;

const MAX_LINES: usize = 50;
/// Longer lines are wrapped, not cut, so that a difference near the end of one still shows.
const MAX_WIDTH: usize = 400;
/// Past this the diff is still right, but no longer the smallest.
const SEARCH_TIME: Duration = Duration::from_secs(1);

/// A unified diff from `expected` to `actual`.
pub fn describe(expected: &[u8], actual: &[u8]) -> String {
    let (expected, actual) = (legible(expected), legible(actual));
    let diff = TextDiff::configure().timeout(SEARCH_TIME).diff_lines(&expected, &actual);
    let diff = diff.unified_diff().context_radius(2).header("expected", "luwu").to_string();

    let mut lines = diff.lines();
    let mut description = lines.by_ref().take(MAX_LINES).collect::<Vec<_>>().join("\n");
    if let left_out @ 1.. = lines.count() {
        write!(description, "\n... and {left_out} more lines of diff").expect("a string takes any text");
    }
    description
}

/// The text with bytes that a terminal would hide or garble escaped.
fn legible(text: &[u8]) -> String {
    let mut legible = String::new();
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        for (index, piece) in line.chunks(MAX_WIDTH).enumerate() {
            if index > 0 {
                legible.push_str("\\\n");
            }
            for (start, end, character) in piece.char_indices() {
                if (character.is_control() && character != '\t') || character == char::REPLACEMENT_CHARACTER {
                    legible.push_str(&piece[start..end].escape_ascii().to_string());
                } else {
                    legible.push(character);
                }
            }
        }
        legible.push('\n');
    }
    legible
}
