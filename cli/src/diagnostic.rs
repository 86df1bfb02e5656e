//! Errors as people read them. The first line is what `luau` prints, so tools that match on it work.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use luwu::{Error, SyntaxError};

/// `error`'s message, and the line at fault if some source did not compile.
pub fn explain(error: &Error) -> String {
    match error.downcast_ref::<SyntaxError>() {
        Some(cause) => format!("{error}\n{}", excerpt(cause)),
        None => error.to_string(),
    }
}

pub fn with_traceback(message: &str, heading: &str, traceback: &str) -> String {
    format!("{message}\n{heading}:\n{}", traceback.trim_end())
}

/// The source line, with carets under the part at fault.
fn excerpt(error: &SyntaxError) -> String {
    // Bytes that are not UTF-8 change in length when they are replaced, so the parts are converted one by one.
    let (before, rest) = error.source_line.split_at(error.source_line.len().min(error.column as usize - 1));
    let (fault, after) = rest.split_at(rest.len().min(error.span.len()));
    let [before, fault, after] = [before, fault, after].map(String::from_utf8_lossy);
    let line = format!("{before}{fault}{after}");
    let carets = AnnotationKind::Primary.span(before.len()..before.len() + fault.len());
    let snippet = Snippet::source(&line).line_start(error.line as usize).annotation(carets);
    Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)])
}
