//! The table of flags, whose every row links to where its flag is described.

use anyhow::{Result, bail};
use luwu::{Flag, Preset};

use crate::{Page, reference};

/// The line with which a guide says that the section it is in describes `flag`.
pub fn marker(flag: Flag) -> String {
    format!("{{{{flag {flag}}}}}")
}

/// The Markdown of the table, for a page at the root of the site.
pub fn table(pages: &[Page]) -> Result<String> {
    let mut table = "| Flag, and what it turns on | Library | Command | Preset |\n|---|---|---|---|\n".to_owned();
    for &flag in Flag::ALL {
        let [library, command] =
            [flag.embedded_default(), flag.command_line_default()].map(|is_on| if is_on { "on" } else { "off" });
        let (address, preset) = (entry(flag, pages)?, flag.preset().map_or("", Preset::name));
        table += &format!("| [`{flag}`]({address})<br>{} | {library} | {command} | {preset} |\n", flag.description());
    }
    Ok(table)
}

/// The address of the flag's marker or, if it has none, of the first library entry that needs it.
fn entry(flag: Flag, pages: &[Page]) -> Result<String> {
    if let Some(page) = pages.iter().find(|page| page.text.contains(&marker(flag))) {
        return Ok(format!("{}#{flag}", page.path));
    }
    for page in pages {
        if let Some(entry) = reference::entries(page)?.iter().find(|entry| entry.members[0].1.flag == Some(flag)) {
            return Ok(format!("{}#{}", page.path, entry.anchor()));
        }
    }
    bail!("the flag {flag} has no entry: describe it, and put {} in that section", marker(flag))
}
