//! That a page which is wrong fails, with its place and the reason, and that a chart shows its table.

use anyhow::{Context, Result, ensure};
use luwu_manual::{Kind, Page, flags, reference, render};

use crate::{Test, scripts};

pub const TESTS: &[Test] = &[
    ("a_wrong_example_fails", a_wrong_example_fails),
    ("a_block_that_would_go_untested_fails", a_block_that_would_go_untested_fails),
    ("a_missing_or_stray_entry_fails", a_missing_or_stray_entry_fails),
    ("a_chart_has_bars_from_one_to_each_ratio", a_chart_has_bars_from_one_to_each_ratio),
];

fn fails<T>(outcome: Result<T>, expected: &str) -> Result<()> {
    let message = format!("{:#}", outcome.err().with_context(|| format!("it did not fail with {expected:?}"))?);
    ensure!(message.contains(expected), "{message:?} lacks {expected:?}");
    Ok(())
}

/// Tests a page that has these blocks, each an info string and a line of code, from its third line.
fn check(blocks: &[(&str, &str)]) -> Result<()> {
    let blocks: String = blocks.iter().map(|(info, code)| format!("```{info}\n{code}\n```\n")).collect();
    Page::new("page.md".into(), format!("# Title\n\n{blocks}")).examples()?.iter().try_for_each(|example| {
        if let Kind::Script(flags) = example.kind { scripts::check(example, flags) } else { Ok(()) }
    })
}

fn a_wrong_example_fails() -> Result<()> {
    let diff = "page.md:3: the output on luwu differs\n--- shown\n+++ actual\n@@ -1 +1 @@\n-3\n+2\n";
    fails(check(&[("luau", "print(1 + 1)"), ("output", "3")]), diff)?;
    fails(check(&[("luau", "error('a', 0)"), ("error", "b")]), "-b\n+a\n")?;
    fails(check(&[("luau", "print(1) error('a', 0)"), ("output", "1")]), "the error on luwu differs")?;
    fails(check(&[("luwu", "print(none)"), ("output", "none")]), "-none\n+nil\n")?;
    fails(check(&[("luau flags=LuwuNonePrimitive", "print(none)"), ("output", "none")]), "output on Luau differs")?;
    fails(check(&[("luau flags=LuaTailCalls", "print(1)"), ("output", "1")]), "does not need LuaTailCalls")?;
    fails(check(&[("luwu", "print(1)"), ("output", "1")]), "mark it `luau`")
}

fn a_block_that_would_go_untested_fails() -> Result<()> {
    fails(check(&[("rust", "fn main() {}")]), "page.md:3: nothing would test")?;
    fails(check(&[("luau", "local quiet = true")]), "neither output nor an error")?;
    fails(check(&[("sh", "ls"), ("output", "a")]), "page.md:6: this does not come straight after an example")?;
    fails(check(&[("rust source=rust/first.rs", "fn main() {}")]), "no longer a copy")
}

fn a_missing_or_stray_entry_fails() -> Result<()> {
    let entries = |text: &str| reference::entries(&Page::new("reference/debug.md".into(), text.into()));
    fails(entries("### debug.info\n\nLooks.\n"), "has no entry for debug.traceback")?;
    fails(entries("### debug.sethook\n\nHooks.\n"), "reference/debug.md:1: debug.sethook does not exist")?;
    fails(entries("### debug.info\n\n### debug.traceback\n\nLists. Calls.\n"), "starts with a sentence")?;
    fails(flags::table(&[]), "the flag LuauIntegerType2 has no entry")
}

fn a_chart_has_bars_from_one_to_each_ratio() -> Result<()> {
    let expand = |text: &str| render::expand(&Page::new("page.md".into(), text.into()), &[], false);
    let page = expand("# Title\n\n{{chart}}\n\n| a | 2.00x | 0.50x |\n\n| 4.00x |\n")?;
    ensure!(page.contains(r#"| a | <span class="bar win" style="--from:25%;--to:50%;"#), "{page}");
    ensure!(page.contains(r#"class="bar loss" style="--from:0%;--to:25%;"#) && page.ends_with("| 4.00x |\n"), "{page}");
    fails(expand("# Title\n\n{{chart}}\n"), "page.md:3: no table follows")
}
