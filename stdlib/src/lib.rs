//! The Luwu standard library.
