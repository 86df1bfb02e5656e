//! The manual's pages, as the site and the tests both read them. README.md has the conventions.

mod chart;
mod example;
pub mod flags;
mod page;
pub mod reference;
pub mod render;

pub use example::{Example, Kind, compare};
pub use page::{Block, Heading, Page, folder};
