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

/// The table. A speed ratio above 1 and a heap ratio below 1 are in luwu's favour.
pub fn render(rows: &[Row]) -> String {
    let names = iter::once("program").chain(rows.iter().map(|row| row.program.as_str())).chain(["geometric mean"]);
    markdown(iter::once(names.map(String::from).collect()).chain(columns(rows).into_iter().map(Column::cells)))
}

/// Columns of cells, each under its heading. The first is aligned to the left and the rest to the right.
pub fn markdown(columns: impl Iterator<Item = Vec<String>>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for (index, mut cells) in columns.enumerate() {
        let width = cells.iter().map(String::len).max().unwrap_or_default();
        cells.insert(1, if index == 0 { "-".repeat(width) } else { format!("{:->width$}", ':') });
        lines.resize(cells.len(), "|".into());
        for (line, cell) in lines.iter_mut().zip(cells) {
            *line += &if index == 0 { format!(" {cell:width$} |") } else { format!(" {cell:>width$} |") };
        }
    }
    lines.join("\n")
}

pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

fn columns(rows: &[Row]) -> Vec<Column> {
    let engines = rows.first().map_or(0, |row| row.costs.len());
    let milliseconds = |cost: &Cost| cost.time.as_secs_f64() * 1000.0;
    let kibibytes = |cost: &Cost| cost.peak_bytes as f64 / 1024.0;
    let with_heaps = ENGINES[..engines].iter().take_while(|engine| engine.is_fresh).count();
    let amounts = |engines: usize, unit: &'static str, decimals, amount: fn(&Cost) -> f64| {
        ENGINES[..engines].iter().enumerate().map(move |(index, engine)| Column {
            heading: format!("{} {unit}", engine.name),
            values: rows.iter().map(|row| amount(&row.costs[index])).collect(),
            decimals,
            suffix: "",
        })
    };
    let ratios = |engines: usize, label: &'static str, ratio: fn(&Cost, &Cost) -> f64| {
        COMPARISONS.iter().filter(move |pair| pair.ours.max(pair.baseline) < engines).map(move |pair| Column {
            heading: format!("{}/{} {label}", ENGINES[pair.ours].name, ENGINES[pair.baseline].name),
            values: rows.iter().map(|row| ratio(&row.costs[pair.ours], &row.costs[pair.baseline])).collect(),
            decimals: 2,
            suffix: "x",
        })
    };
    amounts(engines, "ms", 1, milliseconds)
        .chain(ratios(engines, "speed", |ours, baseline| baseline.time.div_duration_f64(ours.time)))
        .chain(amounts(with_heaps, "peak KiB", 0, kibibytes))
        .chain(ratios(with_heaps, "heap", |ours, baseline| ours.peak_bytes as f64 / baseline.peak_bytes as f64))
        .collect()
}

impl Column {
    /// The heading, the values and their geometric mean.
    fn cells(self) -> Vec<String> {
        let Column { heading, values, decimals, suffix } = self;
        let mean = geometric_mean(&values);
        let figures = values.into_iter().chain([mean]).map(|value| format!("{value:.decimals$}{suffix}"));
        iter::once(heading).chain(figures).collect()
    }
}
