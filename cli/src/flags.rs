//! `luwu flags`

use luwu::{Flag, Flags, Preset};

use crate::console::Console;

pub fn list(flags: Flags, console: &Console) {
    let width = Flag::ALL.iter().map(|flag| flag.name().len()).max().unwrap_or(0);
    let row = |name: &str, value: &str, embedded: &str, preset: &str, description: &str| {
        console.print(format!("{name:width$}  {value:5}  {embedded:8}  {preset:11}  {description}\n"));
    };
    row("FLAG", "VALUE", "EMBEDDED", "PRESET", "TURNS ON");
    for &flag in Flag::ALL {
        let [value, embedded] = [flags.is_on(flag), flag.embedded_default()].map(|on| on.to_string());
        row(flag.name(), &value, &embedded, flag.preset().map_or("-", Preset::name), flag.description());
    }
}
