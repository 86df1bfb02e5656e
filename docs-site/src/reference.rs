//! Joins a library's page to the table that the VM opens it from. Every member has exactly one entry.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use luwu_stdlib::{Library, Member};
use pulldown_cmark::HeadingLevel;

use crate::{Heading, Page};

/// A third-level heading of a reference page, which names members, and what follows it.
pub struct Entry {
    /// The bytes of the page that the heading takes up.
    pub heading: Range<usize>,
    /// The second-level heading that it is under.
    pub group: String,
    /// The names in the heading. One that ends in `*` stands for those that start so and have no other entry.
    pub names: Vec<String>,
    /// The members that it describes, each with its full name.
    pub members: Vec<(String, Member)>,
    /// Its first sentence.
    pub summary: String,
}

impl Entry {
    /// The fragment of its address.
    pub fn anchor(&self) -> String {
        self.names[0].replace('.', "-").replace('*', "")
    }
}

/// The path of a library's page.
pub fn path_of(library: &Library) -> String {
    format!("reference/{}.md", Some(library.name()).filter(|name| !name.is_empty()).unwrap_or("globals"))
}

/// Everything that a library's page must describe, by full name.
pub fn members_of(library: &Library) -> Vec<(String, Member)> {
    let (prefix, optional) = match library.name() {
        "" => (String::new(), Member::OPTIONAL_GLOBALS),
        name => (format!("{name}."), &[][..]),
    };
    let members = library.members().chain(optional.iter().copied());
    members.map(|member| (format!("{prefix}{}", member.key), member)).collect()
}

/// The entries of `page`, of which there are none unless it is a library's.
pub fn entries(page: &Page) -> Result<Vec<Entry>> {
    let Some(library) = luwu_stdlib::LIBRARIES.iter().find(|library| path_of(library) == page.path) else {
        return Ok(Vec::new());
    };
    let is_entry = |heading: &&Heading| heading.level == HeadingLevel::H3;
    let named: HashSet<_> = page.headings.iter().filter(is_entry).flat_map(|entry| entry.title.split(", ")).collect();
    let (mut left, mut entries, mut group) = (members_of(library), Vec::new(), "");
    for heading in &page.headings {
        if !is_entry(&heading) {
            group = &heading.title;
            continue;
        }
        let entry = read_entry(page, heading, group, &named, &mut left);
        entries.push(entry.with_context(|| page.place(heading.range.start))?);
    }
    let missing: Vec<_> = left.into_iter().map(|(name, _)| name).collect();
    ensure!(missing.is_empty(), "{} has no entry for {}", page.path, missing.join(", "));
    Ok(entries)
}

/// Takes the members that `heading` names out of `left`.
fn read_entry(
    page: &Page,
    heading: &Heading,
    group: &str,
    named: &HashSet<&str>,
    left: &mut Vec<(String, Member)>,
) -> Result<Entry> {
    let names: Vec<_> = heading.title.split(", ").map(str::to_owned).collect();
    let mut members = Vec::new();
    for pattern in &names {
        let before = members.len();
        members.extend(left.extract_if(.., |(name, _)| match pattern.strip_suffix('*') {
            Some(start) => name.starts_with(start) && !named.contains(name.as_str()),
            None => name == pattern,
        }));
        ensure!(members.len() > before, "{pattern} does not exist, or has an entry already");
    }
    let badges: HashSet<_> = members.iter().map(|(_, member)| (member.flag, member.changed_by)).collect();
    ensure!(badges.len() == 1, "members that share an entry must have the same flags");

    let paragraph = page.text[heading.range.end..].trim_start().split("\n\n").next().unwrap_or_default();
    let prose = paragraph.replace('\n', " ") + " ";
    let summary = match prose.split_once(". ") {
        Some((sentence, _)) if !prose.starts_with('#') && !prose.starts_with("```") => sentence.to_owned(),
        _ => bail!("an entry starts with a sentence that describes it"),
    };
    Ok(Entry { heading: heading.range.clone(), group: group.to_owned(), names, members, summary })
}
