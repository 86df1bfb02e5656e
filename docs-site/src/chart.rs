//! Draws a table of ratios as a chart, with a bar beside each figure, so that the figures are written once.

use std::ops::Range;

/// The powers of two at the ends of a bar's scale.
const SCALE: Range<f64> = -1.0..3.0;

/// Where a ratio is on the scale, in percent.
fn place(ratio: f64) -> f64 {
    100.0 * (ratio.log2().clamp(SCALE.start, SCALE.end) - SCALE.start) / (SCALE.end - SCALE.start)
}

/// The cell with a bar from 1 to its ratio, if it is one, as in `1.56x`.
fn bar(cell: &str) -> Option<String> {
    let ratio: f64 = cell.trim().strip_suffix('x')?.parse().ok()?;
    let (from, to, class) = if ratio < 1.0 { (ratio, 1.0, "loss") } else { (1.0, ratio, "win") };
    let style = format!("--from:{:.0}%;--to:{:.0}%;--even:{:.0}%", place(from), place(to), place(1.0));
    Some(format!(" <span class=\"bar {class}\" style=\"{style}\">{}</span> ", cell.trim()))
}

/// The bytes of `text` that the first table from `start` on takes up, and that table as a chart.
pub fn of_next_table(text: &str, start: usize) -> Option<(Range<usize>, String)> {
    let start = start + text[start..].find("\n|")? + 1;
    let rows: Vec<&str> = text[start..].split_inclusive('\n').take_while(|line| line.starts_with('|')).collect();
    let cells = |row: &&str| row.split('|').map(|cell| bar(cell).unwrap_or(cell.into())).collect::<Vec<_>>().join("|");
    Some((start..start + rows.concat().len(), rows.iter().map(cells).collect()))
}
