//! That the manual leaves nothing out, and that the tables which it is made from agree with a real VM.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use luwu::require::FileSystemLoader;
use luwu::{Flag, Flags, Luwu, Table, Value};
use luwu_manual::{Page, reference, render};
use luwu_stdlib::LIBRARIES;

use crate::Test;

pub const TESTS: &[Test] = &[
    ("every_member_and_flag_has_an_entry", every_member_and_flag_has_an_entry),
    ("every_page_is_in_the_contents", every_page_is_in_the_contents),
    ("the_members_are_what_a_vm_has_under_each_flag", the_members_are_what_a_vm_has_under_each_flag),
];

fn every_member_and_flag_has_an_entry() -> Result<()> {
    let pages = Page::all()?;
    for path in LIBRARIES.iter().map(|library| reference::path_of(library)) {
        ensure!(pages.iter().any(|page| page.path == path), "there is no {path}");
    }
    luwu_manual::flags::table(&pages)?;
    pages.iter().try_for_each(|page| render::expand(page, &pages, true).map(drop))
}

fn every_page_is_in_the_contents() -> Result<()> {
    let (contents, pages): (Vec<_>, Vec<_>) = Page::all()?.into_iter().partition(|page| page.path == "SUMMARY.md");
    let contents = &contents.first().context("there is no SUMMARY.md")?.text;
    for page in pages {
        ensure!(contents.contains(&format!("({})", page.path)), "SUMMARY.md lacks {}", page.path);
    }
    Ok(())
}

fn the_members_are_what_a_vm_has_under_each_flag() -> Result<()> {
    for flags in Flag::ALL.iter().map(|&flag| Flags::NONE.with(flag, true)) {
        let builder = Luwu::builder().flags(flags).sandbox(false).loadstring(true).collectgarbage(true);
        let luwu = builder.loader(FileSystemLoader::new()).build()?;
        let members = LIBRARIES.iter().flat_map(|library| reference::members_of(library));
        let listed: BTreeSet<_> =
            members.filter(|(_, member)| member.is_allowed(flags)).map(|(name, _)| name).collect();
        let found = names_in(&luwu.globals()?, "")?;
        let difference: Vec<_> = listed.symmetric_difference(&found).collect();
        ensure!(difference.is_empty(), "with {flags:?}, the tables and the VM disagree on {difference:?}");
    }
    Ok(())
}

fn names_in(table: &Table, prefix: &str) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for pair in table.pairs::<String, Value>() {
        match pair? {
            (key, Value::Table(library)) if key != "_G" => names.extend(names_in(&library, &format!("{key}."))?),
            (key, _) => names.extend([format!("{prefix}{key}")]),
        }
    }
    Ok(names)
}
