//! Figures that each have a target, and the table that says which of them meet it.

use std::iter;

use crate::table;

/// One cost, on luwu and on the reference.
pub struct Goal {
    pub name: String,
    pub unit: &'static str,
    pub costs: [f64; 2],
    /// How many times luwu's cost the reference's should be.
    pub target: Option<f64>,
}

impl Goal {
    fn ratio(&self) -> f64 {
        self.costs[1] / self.costs[0]
    }

    pub fn share_of_target(&self) -> f64 {
        self.ratio() / self.target.unwrap_or(1.0)
    }
}

/// A row for each goal, and then a line for each target that several share.
pub fn render(goals: &[Goal]) -> String {
    let column = |heading: &str, cell: fn(&Goal) -> String| -> Vec<String> {
        iter::once(heading.into()).chain(goals.iter().map(cell)).collect()
    };
    let columns = [
        column("case", |goal| goal.name.replace('|', "\\|")),
        column("luwu", |goal| format!("{:.2} {}", goal.costs[0], goal.unit)),
        column("Luau", |goal| format!("{:.2} {}", goal.costs[1], goal.unit)),
        column("Luau / luwu", |goal| format!("{:.2}x", goal.ratio())),
        column("target", |goal| goal.target.map_or(String::new(), |target| format!("{target:.2}x"))),
        column("short", |goal| if goal.target.is_some() && goal.share_of_target() < 1.0 { "yes" } else { "" }.into()),
    ];
    let mut text = table::markdown(columns.into_iter()) + "\n";
    let mut targets: Vec<(f64, f64)> = goals.iter().filter_map(|goal| Some((goal.target?, goal.ratio()))).collect();
    targets.sort_by(|a, b| a.0.total_cmp(&b.0));
    for alike in targets.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1) {
        let (target, ratios): (f64, Vec<f64>) = (alike[0].0, alike.iter().map(|&(_, ratio)| ratio).collect());
        let (met, mean) = (ratios.iter().filter(|&&ratio| ratio >= target).count(), table::geometric_mean(&ratios));
        text += &format!("\n- Target {target:.2}x: {met} of {} meet it, geometric mean {mean:.2}x.", ratios.len());
    }
    text
}
