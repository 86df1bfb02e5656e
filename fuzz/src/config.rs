//! `.luaurc`, as `require` reads it.

use luwu::require::{Config, NavigateError, Navigator, navigate};

/// A line of folders with the same configuration in each, where every child exists.
struct Folders<'a> {
    config: &'a [u8],
    depth: usize,
}

impl Navigator for Folders<'_> {
    fn reset(&mut self, _: &str) -> Result<(), NavigateError> {
        self.depth = 3;
        Ok(())
    }

    fn to_parent(&mut self) -> Result<(), NavigateError> {
        self.depth = self.depth.checked_sub(1).ok_or(NavigateError::NotFound)?;
        Ok(())
    }

    fn to_child(&mut self, name: &str) -> Result<(), NavigateError> {
        assert!(!matches!(name, "" | "." | "..") && !name.contains('/'), "{name:?} is not a name");
        self.depth += 1;
        Ok(())
    }

    fn config(&self, _: &str) -> Config {
        Config::Json(self.config.to_vec())
    }
}

/// Any configuration leads an alias somewhere, or else gives a message.
pub fn luaurc(config: &[u8]) {
    if let Err(message) = navigate(&mut Folders { config, depth: 0 }, "main", "@a/module") {
        assert!(message.starts_with("error requiring module \"@a/module\": "), "{message}");
    }
}
