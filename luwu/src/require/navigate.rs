//! Following a path through a tree of modules. Nothing here knows the VM that asked, or what the tree is made of.

use std::time::Duration;

use super::Config;
use super::config::Aliases;

/// Why a [`Navigator`] could not move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NavigateError {
    /// There is no such node.
    NotFound,
    /// There is more than one.
    Ambiguous,
}

/// A position in a tree of modules and folders, and the moves that [`navigate`] makes in it.
///
/// A move that fails may leave it anywhere, except for [`to_alias_override`](Navigator::to_alias_override).
pub trait Navigator {
    /// Moves to the module whose chunk is named `requirer`.
    fn reset(&mut self, requirer: &str) -> Result<(), NavigateError>;

    /// Moves to the parent. The root has none.
    fn to_parent(&mut self) -> Result<(), NavigateError>;

    /// Moves to the child called `name`.
    fn to_child(&mut self, name: &str) -> Result<(), NavigateError>;

    /// Moves to an alias's `path` that is neither relative nor another alias.
    fn jump_to_alias(&mut self, _path: &str) -> Result<(), NavigateError> {
        Err(NavigateError::NotFound)
    }

    /// Moves to an alias that no configuration defines. `alias` is in lower case, without its `@`.
    fn to_alias_fallback(&mut self, _alias: &str) -> Result<(), NavigateError> {
        Err(NavigateError::NotFound)
    }

    /// Moves to an alias that the host defines, whatever any configuration says. For any other it stays put.
    fn to_alias_override(&mut self, _alias: &str) -> Result<(), NavigateError> {
        Err(NavigateError::NotFound)
    }

    /// The configuration of this node, which applies to the nodes below it. `alias` is the one being looked for.
    fn config(&self, _alias: &str) -> Config {
        Config::Absent
    }

    /// How long a [`Config::Luau`] may run, or `None` for no limit.
    fn config_timeout(&self) -> Option<Duration> {
        Some(Duration::from_secs(2))
    }
}

/// Moves `navigator` to the node that `path` names in the chunk called `requirer`. An error is the message to raise.
pub fn navigate(navigator: &mut dyn Navigator, requirer: &str, path: &str) -> Result<(), String> {
    Walk(navigator)
        .start(requirer, &path.replace('\\', "/"))
        .map_err(|why| format!("error requiring module \"{path}\": {why}"))
}

/// A path, by how it starts.
enum Path<'a> {
    Relative,
    /// The alias, in lower case, and the rest of the path.
    Aliased(String, &'a str),
    Other,
}

impl Path<'_> {
    fn of(path: &str) -> Path<'_> {
        match path.strip_prefix('@') {
            Some(path) => {
                let (alias, rest) = path.split_once('/').unwrap_or((path, ""));
                Path::Aliased(alias.to_ascii_lowercase(), rest)
            }
            None if path.starts_with("./") || path.starts_with("../") => Path::Relative,
            None => Path::Other,
        }
    }
}

fn explain(outcome: Result<(), NavigateError>, failure: impl FnOnce() -> String) -> Result<(), String> {
    outcome.map_err(|error| failure() + if error == NavigateError::Ambiguous { " (ambiguous)" } else { "" })
}

struct Walk<'a>(&'a mut dyn Navigator);

impl Walk<'_> {
    fn start(&mut self, requirer: &str, path: &str) -> Result<(), String> {
        let mut reset = || explain(self.0.reset(requirer), || "could not reset to requiring context".to_owned());
        match Path::of(path) {
            Path::Other => Err("require path must start with a valid prefix: ./, ../, or @".to_owned()),
            Path::Relative => {
                reset()?;
                self.climb(None)?;
                self.follow(path)
            }
            Path::Aliased(alias, rest) => {
                reset()?;
                if alias != "self" {
                    self.find_alias(alias)?;
                }
                self.follow(rest)
            }
        }
    }

    /// Moves to the parent of the node that the component `from` led to.
    fn climb(&mut self, from: Option<&str>) -> Result<(), String> {
        explain(self.0.to_parent(), || match from {
            Some(component) => format!("could not get parent of component \"{component}\""),
            None => "could not get parent of requiring context".to_owned(),
        })
    }

    fn follow(&mut self, path: &str) -> Result<(), String> {
        let mut previous = None;
        for component in path.split('/').filter(|&component| !matches!(component, "" | ".")) {
            match component {
                ".." => self.climb(previous)?,
                name => explain(self.0.to_child(name), || format!("could not resolve child component \"{name}\""))?,
            }
            previous = Some(component);
        }
        Ok(())
    }

    /// Moves to where `alias` leads. It may be defined by another, from the same configuration or from one above.
    fn find_alias(&mut self, mut alias: String) -> Result<(), String> {
        let mut aliases = Aliases::new();
        // The aliases of the current configuration that have been passed through, and the paths that are left over.
        let (mut seen, mut remainders) = (Vec::new(), Vec::new());
        loop {
            let invalid = || format!("@{alias} is not a valid alias");
            match self.0.to_alias_override(&alias) {
                Err(NavigateError::NotFound) => {}
                outcome => break explain(outcome, invalid)?,
            }
            if !aliases.contains_key(&alias) {
                aliases = self.climb_to_definition(&alias)?;
                seen.clear();
            }
            let Some(target) = aliases.get(&alias) else { break explain(self.0.to_alias_fallback(&alias), invalid)? };
            match Path::of(target) {
                Path::Relative => break self.follow(target)?,
                Path::Other => {
                    break explain(self.0.jump_to_alias(target), || format!("could not jump to alias \"{target}\""))?;
                }
                Path::Aliased(next, rest) => {
                    if let Some(start) = seen.iter().position(|earlier| *earlier == alias) {
                        return Err(format!("detected alias cycle (@{} -> @{alias})", seen[start..].join(" -> @")));
                    }
                    remainders.push(rest.to_owned());
                    seen.push(std::mem::replace(&mut alias, next));
                }
            }
        }
        remainders.iter().rev().try_for_each(|rest| self.follow(rest))
    }

    /// Moves up to the nearest configuration that defines `alias`, and returns its aliases. Past the root there are none.
    fn climb_to_definition(&mut self, alias: &str) -> Result<Aliases, String> {
        loop {
            match self.0.to_parent() {
                Err(NavigateError::NotFound) => return Ok(Aliases::new()),
                outcome => explain(outcome, || {
                    format!("could not navigate up the ancestry chain during search for alias \"{alias}\"")
                })?,
            }
            let aliases = self.0.config(alias).into_aliases(alias, self.0.config_timeout())?;
            if aliases.contains_key(alias) {
                return Ok(aliases);
            }
        }
    }
}
