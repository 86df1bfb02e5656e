//! Lays out a group's results as a Markdown table, with the geometric mean of each column in its last row.

use std::iter;

use crate::engines::{COMPARISONS, ENGINES};
use crate::measurement::{Cost, Row};

struct Column {
    heading: String,
    values: Vec<f64>,
    decimals: usize,
    suffix: &'static str,
}

/// The table. A speed-up above 1 and a heap ratio below 1 are in luwu's favour.
pub fn render(rows: &[Row]) -> String {
    let names = rows.iter().map(|row| row.program.as_str());
    let names: Vec<&str> = iter::once("program").chain(names).chain(["geometric mean"]).collect();
    let name_width = names.iter().map(|name| name.len()).max().unwrap_or_default();
    let mut lines: Vec<String> = names.iter().map(|name| format!("| {name:name_width$} |")).collect();
    let mut rule = format!("|{}|", "-".repeat(name_width + 2));

    for column in columns(rows) {
        let cells = column.cells();
        let width = cells.iter().map(String::len).max().unwrap_or_default();
        for (line, cell) in lines.iter_mut().zip(cells) {
            *line += &format!(" {cell:>width$} |");
        }
        rule += &format!("{}:|", "-".repeat(width + 1));
    }
    lines.insert(1, rule);
    lines.join("\n")
}

fn columns(rows: &[Row]) -> Vec<Column> {
    let engines = rows.first().map_or(0, |row| row.costs.len());
    let milliseconds = |cost: &Cost| cost.time.as_secs_f64() * 1000.0;
    let kibibytes = |cost: &Cost| cost.peak_bytes as f64 / 1024.0;
    let amounts = |unit: &'static str, decimals, amount: fn(&Cost) -> f64| {
        ENGINES[..engines].iter().enumerate().map(move |(index, engine)| Column {
            heading: format!("{} {unit}", engine.name),
            values: rows.iter().map(|row| amount(&row.costs[index])).collect(),
            decimals,
            suffix: "",
        })
    };
    let ratios = |label: &'static str, ratio: fn(&Cost, &Cost) -> f64| {
        COMPARISONS.iter().filter(|pair| pair.baseline < engines).map(move |pair| Column {
            heading: format!("{} {label}", ENGINES[pair.ours].name),
            values: rows.iter().map(|row| ratio(&row.costs[pair.ours], &row.costs[pair.baseline])).collect(),
            decimals: 2,
            suffix: "x",
        })
    };
    amounts("ms", 1, milliseconds)
        .chain(ratios("speed-up", |ours, baseline| baseline.time.div_duration_f64(ours.time)))
        .chain(amounts("peak KiB", 0, kibibytes))
        .chain(ratios("heap ratio", |ours, baseline| ours.peak_bytes as f64 / baseline.peak_bytes as f64))
        .collect()
}

impl Column {
    /// The heading, the values and their geometric mean.
    fn cells(self) -> Vec<String> {
        let Column { heading, values, decimals, suffix } = self;
        let mean = (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp();
        let figures = values.into_iter().chain([mean]).map(|value| format!("{value:.decimals$}{suffix}"));
        iter::once(heading).chain(figures).collect()
    }
}
