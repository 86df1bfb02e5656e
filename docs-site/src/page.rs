//! A Markdown file, with the places of its headings and code blocks.

use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use walkdir::WalkDir;

/// The folder of this package.
pub fn folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A page as it was written.
pub struct Page {
    /// Its path under `pages`, with forward slashes.
    pub path: String,
    /// Its Markdown.
    pub text: String,
    /// Its fenced code blocks, in order.
    pub blocks: Vec<Block>,
    /// Its headings, in order.
    pub headings: Vec<Heading>,
}

/// A fenced code block.
pub struct Block {
    /// The bytes of the page that it takes up, fences included.
    pub range: Range<usize>,
    /// What follows the opening fence: a language, and then settings.
    pub info: String,
    /// What is between the fences.
    pub code: String,
}

/// A heading.
pub struct Heading {
    /// The bytes of the page that it takes up.
    pub range: Range<usize>,
    /// How deep it is.
    pub level: HeadingLevel,
    /// Its Markdown, without the leading `#`s.
    pub title: String,
}

impl Page {
    /// Every page, in the order of their paths.
    pub fn all() -> Result<Vec<Page>> {
        let root = folder().join("pages");
        let mut pages = Vec::new();
        for entry in WalkDir::new(&root).sort_by_file_name() {
            let file = entry?.into_path();
            if file.extension().is_some_and(|extension| extension == "md") {
                let text = fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))?;
                pages.push(Page::new(file.strip_prefix(&root)?.to_string_lossy().replace('\\', "/"), text));
            }
        }
        Ok(pages)
    }

    /// Parses `text`.
    pub fn new(path: String, text: String) -> Page {
        let (mut blocks, mut headings, mut open) = (Vec::new(), Vec::new(), None);
        for (event, range) in Parser::new_ext(&text, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                    open = Some(Block { range, info: info.into_string(), code: String::new() });
                }
                Event::Text(text) => open.iter_mut().for_each(|block| block.code.push_str(&text)),
                Event::End(TagEnd::CodeBlock) => blocks.extend(open.take()),
                Event::Start(Tag::Heading { level, .. }) => {
                    let title = text[range.clone()].trim_start_matches('#').trim().to_owned();
                    headings.push(Heading { range, level, title });
                }
                _ => {}
            }
        }
        Page { path, text, blocks, headings }
    }

    /// The page and the line of a byte, as in `language.md:12`.
    pub fn place(&self, offset: usize) -> String {
        format!("{}:{}", self.path, self.text[..offset].matches('\n').count() + 1)
    }

    /// The start of a link from this page to the root of the site.
    pub fn root(&self) -> String {
        "../".repeat(self.path.matches('/').count())
    }
}

impl Block {
    /// The first word after the fence.
    pub fn language(&self) -> &str {
        self.info.split_whitespace().next().unwrap_or_default()
    }

    /// The words after the first.
    pub fn settings(&self) -> impl Iterator<Item = &str> {
        self.info.split_whitespace().skip(1)
    }
}
