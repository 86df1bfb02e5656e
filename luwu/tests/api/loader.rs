//! `require` over a tree of the host's own. The command's tests cover the file system.

use std::time::Duration;

use luwu::require::{Config, Loader, NavigateError, Navigator};
use luwu::{Flag, Function, Luwu, Result, SyntaxError, Table};

use crate::message;

const SOURCES: &[(&str, &str)] = &[
    ("/game/counter", "runs.count += 1; return runs.count"),
    ("/game/broken", "return +"),
    ("/game/a", "export const name = 'a'; const b = require('./b'); export function other() return b.name end"),
    ("/game/b", "export const name = 'b'; const a = require('./a'); export function other() return a.name end"),
    ("/engine/version", "return 3"),
    ("/vendor/list", "return require('@engine/version') + 1"),
];

/// Its position is a path in `SOURCES`, or the start of one. `/native` is written in Rust.
#[derive(Default)]
struct Archive(String);

impl Navigator for Archive {
    fn reset(&mut self, requirer: &str) -> Result<(), NavigateError> {
        self.jump_to_alias(&requirer[1..])
    }

    fn to_parent(&mut self) -> Result<(), NavigateError> {
        self.0.truncate(self.0.rfind('/').ok_or(NavigateError::NotFound)?);
        Ok(())
    }

    fn to_child(&mut self, name: &str) -> Result<(), NavigateError> {
        self.0 = format!("{}/{name}", self.0);
        SOURCES.iter().find(|(path, _)| path.starts_with(&self.0)).map(drop).ok_or(NavigateError::NotFound)
    }

    fn jump_to_alias(&mut self, path: &str) -> Result<(), NavigateError> {
        self.0 = path.to_owned();
        Ok(())
    }

    fn to_alias_override(&mut self, alias: &str) -> Result<(), NavigateError> {
        if alias == "engine" { self.jump_to_alias("/engine") } else { Err(NavigateError::NotFound) }
    }

    fn to_alias_fallback(&mut self, alias: &str) -> Result<(), NavigateError> {
        if alias == "native" { self.jump_to_alias("/native") } else { Err(NavigateError::NotFound) }
    }

    fn config(&self, alias: &str) -> Config {
        match (&*self.0, alias) {
            ("", "packages" | "engine") => Config::Alias("./vendor".to_owned()),
            ("", "slow") => Config::Luau(b"while true do end".to_vec()),
            _ => Config::Absent,
        }
    }

    fn config_timeout(&self) -> Option<Duration> {
        Some(Duration::from_millis(20))
    }
}

impl Archive {
    fn source(&self) -> Option<&'static str> {
        SOURCES.iter().find(|(path, _)| *path == self.0).map(|&(_, source)| source)
    }
}

impl Loader for Archive {
    fn is_require_allowed(&self, requirer: &str) -> bool {
        requirer.starts_with("@/")
    }

    fn cache_key(&self) -> Option<String> {
        (self.source().is_some() || self.0 == "/native").then(|| self.0.clone())
    }

    fn load(&self, luwu: &Luwu, environment: Table) -> Result<Function> {
        match self.source() {
            Some(source) => {
                luwu.load(source).set_name(format!("@{}", self.0)).set_environment(environment).into_function()
            }
            None => luwu.create_function(|_, ()| Ok(40)),
        }
    }
}

fn with_archive() -> Result<Luwu> {
    let builder = Luwu::builder().flag(Flag::DebugGcStress, true).flag(Flag::LuauExportValueSyntax, true);
    builder.loader(Archive::default()).build()
}

fn eval<T: luwu::FromLuwuMulti>(luwu: &Luwu, source: &str) -> Result<T> {
    luwu.load(source).set_name("@/game/main").eval()
}

#[test]
fn aliases_come_from_the_host_then_the_configuration_then_the_host_again() -> Result<()> {
    let luwu = with_archive()?;
    assert_eq!(
        eval::<(i32, i32, i32)>(&luwu, "require('@Engine/version'), require('@packages/list'), require('@native')")?,
        (3, 4, 40)
    );
    assert_eq!(message(eval::<()>(&luwu, "require('@x')")), "error requiring module \"@x\": @x is not a valid alias");
    assert_eq!(message(luwu.load("require('@native')").exec()), "require is not supported in this context");
    Ok(())
}

#[test]
fn a_module_sees_the_hosts_globals_and_runs_once_until_the_cache_is_cleared() -> Result<()> {
    let luwu = with_archive()?;
    luwu.globals()?.set("runs", luwu.create_table_from([("count", 0)])?)?;
    assert_eq!(eval::<(i32, i32)>(&luwu, "require('./counter'), require('../game/counter')")?, (1, 1));
    luwu.clear_module_cache();
    assert_eq!(eval::<i32>(&luwu, "require('./counter')")?, 2);
    Ok(())
}

#[test]
fn modules_that_export_may_form_a_cycle() -> Result<()> {
    assert_eq!(eval::<String>(&with_archive()?, "require('./a').other() .. require('./b').other()")?, "ba");
    Ok(())
}

#[test]
fn a_modules_syntax_error_is_the_cause() -> Result<()> {
    let error = eval::<()>(&with_archive()?, "require('./broken')").unwrap_err();
    let cause = error.downcast_ref::<SyntaxError>().unwrap();
    assert_eq!((&*cause.chunk, cause.span.clone()), ("/game/broken", 7..8));
    Ok(())
}

#[test]
fn a_configuration_that_never_ends_is_stopped() -> Result<()> {
    assert_eq!(
        message(eval::<()>(&with_archive()?, "require('@slow')")),
        "error requiring module \"@slow\": configuration execution timed out"
    );
    Ok(())
}
