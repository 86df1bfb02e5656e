//! Reading aliases from a `.luaurc` or a `.config.luau`. Their other settings are for Luau's analysis tools.

use std::collections::HashMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{io, thread};

use jsonc_parser::ParseOptions;
use jsonc_parser::ast::Value as Json;

use crate::{ChunkMode, Error, Luwu, MultiValue, Result, Table, Thread, ThreadStatus, Value};

/// What a `.luaurc` can hold besides `aliases`.
const ANALYSIS_KEYS: [&str; 5] = ["languageMode", "lint", "lintErrors", "typeErrors", "globals"];

/// The memory limit of a `.config.luau`, which is not under that of the VM that wants it.
const CONFIG_MEMORY: usize = 16 << 20;

/// Paths, by their alias in lower case.
pub(super) type Aliases = HashMap<String, String>;

/// The configuration of a node, as a [`Navigator`](super::Navigator) finds it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Config {
    /// There is none.
    Absent,
    /// There is more than one.
    Ambiguous,
    /// There is one, but it cannot be read.
    Unreadable,
    /// The text of a `.luaurc`: JSON, with comments and trailing commas.
    Json(Vec<u8>),
    /// The text of a `.config.luau`. It runs in a VM of its own, whose output is discarded.
    Luau(Vec<u8>),
    /// The path of the alias that was asked for, from a configuration that the host reads itself.
    Alias(String),
}

impl Config {
    pub(super) fn into_aliases(self, wanted: &str, timeout: Option<Duration>) -> Result<Aliases, String> {
        let definitions = match self {
            Config::Absent => Vec::new(),
            Config::Ambiguous => {
                return Err(format!("could not resolve alias \"{wanted}\" (ambiguous configuration file)"));
            }
            Config::Unreadable => {
                return Err(format!("could not get configuration file contents to resolve alias \"{wanted}\""));
            }
            Config::Json(text) => read_json(&String::from_utf8_lossy(&text))?,
            Config::Luau(source) => read_luau(&source, timeout).map_err(|error| error.to_string())?,
            Config::Alias(path) => vec![(wanted.to_owned(), path)],
        };
        let mut aliases = Aliases::new();
        for (alias, path) in definitions {
            if !is_valid_alias(&alias) {
                return Err(format!("Invalid alias {alias}"));
            }
            aliases.entry(alias.to_ascii_lowercase()).or_insert(path);
        }
        Ok(aliases)
    }
}

fn is_valid_alias(alias: &str) -> bool {
    let name = alias.strip_prefix('@').unwrap_or(alias);
    !matches!(alias, "" | "." | "..") && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

fn read_json(text: &str) -> Result<Vec<(String, String)>, String> {
    let options =
        ParseOptions { allow_loose_object_property_names: false, allow_missing_commas: false, ..Default::default() };
    let parsed = jsonc_parser::parse_to_ast(text.trim_start_matches('\u{FEFF}'), &Default::default(), &options);
    let Some(Json::Object(settings)) = parsed.map_err(|error| format!(".luaurc: {error}"))?.value else {
        return Err(".luaurc: Expected an object".to_owned());
    };
    let mut definitions = Vec::new();
    for setting in settings.properties {
        match (setting.name.as_str(), setting.value) {
            ("aliases", Json::Object(aliases)) => {
                for alias in aliases.properties {
                    let name = alias.name.into_string();
                    let Json::StringLit(path) = alias.value else {
                        return Err(format!(".luaurc: Expected a string for the alias {name}"));
                    };
                    definitions.push((name, path.value.into_owned()));
                }
            }
            ("aliases", _) => return Err(".luaurc: Expected an object for aliases".to_owned()),
            (key, _) if ANALYSIS_KEYS.contains(&key) => {}
            (key, _) => return Err(format!("Unknown key {key}")),
        }
    }
    Ok(definitions)
}

fn read_luau(source: &[u8], timeout: Option<Duration>) -> Result<Vec<(String, String)>> {
    let luwu = Luwu::builder().output(io::sink()).memory_limit(CONFIG_MEMORY).build()?;
    let thread =
        luwu.create_thread(luwu.load(source).set_name("=config").set_mode(ChunkMode::Text).into_function()?)?;
    let results = resume_within(&luwu, &thread, timeout)?;
    let config = match &results[..] {
        _ if thread.status()? == ThreadStatus::Resumable => Err("configuration execution cannot yield"),
        [Value::Table(config)] => Ok(config),
        [_] => Err("configuration did not return a table"),
        _ => Err("configuration must return exactly one value"),
    };
    let Some(luau) = section(config.map_err(Error::runtime)?, "luau")? else { return Ok(Vec::new()) };
    let Some(aliases) = section(&luau, "aliases")? else { return Ok(Vec::new()) };
    let definitions = aliases.pairs().map(|pair| match pair? {
        (Value::String(alias), Value::String(path)) => Ok((alias.to_string_lossy()?, path.to_string_lossy()?)),
        (Value::String(_), _) => Err(Error::runtime("configuration values in \"aliases\" table must be strings")),
        _ => Err(Error::runtime("configuration keys in \"aliases\" table must be strings")),
    });
    definitions.collect()
}

fn section(table: &Table, key: &str) -> Result<Option<Table>> {
    table
        .raw_get(key)
        .map_err(|_| Error::runtime(format_args!("configuration value for key \"{key}\" must be a table")))
}

fn resume_within(luwu: &Luwu, thread: &Thread, timeout: Option<Duration>) -> Result<MultiValue> {
    let (_running, finished) = mpsc::channel::<()>();
    // WebAssembly has no thread to keep the time with.
    if let Some(timeout) = timeout.filter(|_| cfg!(not(target_family = "wasm"))) {
        let interrupter = luwu.interrupter();
        thread::Builder::new().spawn(move || {
            if finished.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout) {
                interrupter.interrupt();
            }
        })?;
    }
    let timed_out = || Error::runtime("configuration execution timed out");
    thread.resume(()).map_err(|error| if error.is_interrupted() { timed_out() } else { error })
}
