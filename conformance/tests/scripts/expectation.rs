//! What a script should print: the reference's output for `.luau`, and the script's own `-->` comments for `.luwu`.

use bstr::ByteSlice;
use luwu_conformance::{Dialect, Script, reference};

/// The text that luwu's transcript must equal, or why the script would test less than it seems to.
pub fn expected_text(script: &Script) -> Result<Vec<u8>, String> {
    let text = match script.dialect {
        Dialect::Luau => on_reference(script)?,
        Dialect::Luwu => inline(&script.source),
    };
    if text.is_empty() { Err("the script prints nothing, so there is nothing to compare".to_owned()) } else { Ok(text) }
}

/// A slip that stops a script early stops it on both sides, and so would pass unless it had to be declared.
fn on_reference(script: &Script) -> Result<Vec<u8>, String> {
    let transcript = reference::transcript(script);
    match (&transcript.ending, script.uncaught) {
        (Err(message), false) => {
            Err(format!("the script fails on the reference, and has no `--# uncaught`: {message}"))
        }
        (Ok(()), true) => Err("the script has `--# uncaught`, but runs to its end on the reference".to_owned()),
        _ => Ok(transcript.text()),
    }
}

fn inline(source: &[u8]) -> Vec<u8> {
    let comments = source.lines().filter_map(|line| line.split_once_str("-->"));
    comments.flat_map(|(_, text)| [text.strip_prefix(b" ").unwrap_or(text), b"\n"].concat()).collect()
}
