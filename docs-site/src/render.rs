//! Expands a page into the Markdown that mdBook takes: signatures, badges, tables and framed examples.

use std::ops::Range;

use anyhow::{Context, Result, bail};
use luwu::Flag;
use luwu_stdlib::Member;

use crate::reference::{self, Entry};
use crate::{Example, Kind, Page, chart, flags};

const LEFT_OUT: &str = "> [!NOTE]\n> The playground was left out of this build of the site, because the Rust toolchain \
                        had no `wasm32-unknown-unknown` target.";

/// The Markdown of `page`, which is one of `pages`.
pub fn expand(page: &Page, pages: &[Page], has_playground: bool) -> Result<String> {
    let (root, entries) = (page.root(), reference::entries(page)?);
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    edits.extend(entries.iter().map(|entry| (entry.heading.clone(), heading(entry, &root))));
    edits.extend(page.examples()?.iter().map(|example| (example.range.clone(), frame(example, &root))));
    for (start, _) in page.text.match_indices("\n{{") {
        let line = page.text[start + 1..].lines().next().unwrap_or_default();
        let replacement = match line {
            "{{summary}}" => summary(&entries, &root),
            "{{chart}}" => {
                edits.push(
                    chart::of_next_table(&page.text, start)
                        .with_context(|| format!("{}: no table follows", page.place(start + 1)))?,
                );
                String::new()
            }
            "{{flag table}}" => flags::table(pages)?,
            "{{playground status}}" => if has_playground { "" } else { LEFT_OUT }.to_owned(),
            _ => match Flag::ALL.iter().find(|&&flag| flags::marker(flag) == line) {
                Some(&flag) => format!("<p class=\"badges\" id=\"{flag}\">{}</p>", flag_badge(flag, &root)),
                None => bail!("{}: unknown directive {line}", page.place(start + 1)),
            },
        };
        edits.push((start + 1..start + 1 + line.len(), replacement));
    }
    edits.sort_by_key(|(range, _)| range.start);
    let mut text = page.text.clone();
    edits.into_iter().rev().for_each(|(range, replacement)| text.replace_range(range, &replacement));
    Ok(text)
}

fn heading(entry: &Entry, root: &str) -> String {
    let names: Vec<_> = entry.names.iter().map(|name| format!("`{name}`")).collect();
    let mut signatures = String::new();
    for (name, member) in &entry.members {
        for signature in member.types {
            let separator = if signature.contains("->") { "" } else { ": " };
            signatures += &format!("{name}{separator}{signature}\n");
        }
    }
    let (names, anchor, badges) = (names.join(", "), entry.anchor(), badges(&entry.members[0].1, root));
    let signatures = division("signature", &fence("luwu", &signatures));
    // The search takes `string.gsub` for one word, and would not find it from `gsub`.
    let keys: String = entry.members.iter().map(|(_, member)| format!(" {}", member.key)).collect();
    format!("### {names} {{#{anchor}}}\n\n<p class=\"badges\">{badges}</p>\n\n{signatures}\n<p hidden>{keys}</p>\n")
}

fn summary(entries: &[Entry], root: &str) -> String {
    let mut text = String::new();
    for group in entries.chunk_by(|a, b| a.group == b.group) {
        text += &format!("**{}**\n\n", group[0].group);
        for entry in group {
            let (names, badges) = (entry.names.join("`, `"), badges(&entry.members[0].1, root));
            text += &format!("- [`{names}`](#{}) {badges}<br>{}\n", entry.anchor(), entry.summary);
        }
        text += "\n";
    }
    format!("## Summary\n\n{}", division("summary", &text))
}

fn badges(member: &Member, root: &str) -> String {
    let is_in_luau = member.flag.is_none_or(|flag| flag.name().starts_with("Luau"));
    let luau = is_in_luau.then(|| badge("Luau", "Luau has it"));
    let luwu = match member.changed_by {
        _ if !is_in_luau => Some(badge("Luwu", "Added by Luwu")),
        changed_by => changed_by.map(|flag| badge("Luwu", &format!("Changed by Luwu, under {flag}"))),
    };
    let badges: Vec<_> = [luau, luwu, member.flag.map(|flag| flag_badge(flag, root))].into_iter().flatten().collect();
    badges.join(" ")
}

fn badge(dialect: &str, meaning: &str) -> String {
    format!("<span class=\"badge {}\" title=\"{meaning}\">{dialect}</span>", dialect.to_lowercase())
}

fn flag_badge(flag: Flag, root: &str) -> String {
    format!("<a class=\"badge flagged\" href=\"{root}fflags.html\">flagged: {flag}</a>")
}

fn frame(example: &Example, root: &str) -> String {
    let code = fence(&example.language.replace("luau", "luwu").replace("cmake", "text"), &example.code);
    let result = |label: &str, text: &str| match text {
        "" => String::new(),
        _ => division(&format!("result {}", label.to_lowercase()), &(caption(label) + &fence("text", text))),
    };
    let results = result("Output", &example.output) + &result("Error", &example.error);
    match &example.kind {
        Kind::Script(flags) => {
            let dialect = match example.language.as_str() {
                "luau" => badge("Luau", "Luau gives the same result"),
                _ => badge("Luwu", "Luau does not give this result"),
            };
            let badges: String = flags.enabled().map(|flag| format!(" {}", flag_badge(flag, root))).collect();
            let names: Vec<_> = flags.enabled().map(Flag::name).collect();
            let (names, input) = (names.join(","), caption(&format!("Input {dialect}{badges}")));
            format!("<div class=\"example\" data-flags=\"{names}\">\n\n{input}{code}\n{results}</div>\n")
        }
        Kind::Host(path) => division("example", &(caption(&format!("docs-site/hosts/{path}")) + &code + &results)),
        Kind::File(name) => division("example", &(caption(name) + &code)),
        Kind::Session => code,
    }
}

fn fence(language: &str, code: &str) -> String {
    format!("```{language}\n{code}```\n")
}

fn caption(html: &str) -> String {
    format!("<p class=\"caption\">{html}</p>\n\n")
}

fn division(class: &str, markdown: &str) -> String {
    format!("<div class=\"{class}\">\n\n{markdown}\n</div>\n")
}
