//! Where the REPL's lines come from: an editor with history and completion, or a pipe, which gets no prompts.

use std::io::{self, BufRead, IsTerminal};
use std::path::PathBuf;

use luwu::{Error, Luwu, Result, Table};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};

use super::complete::Names;
use crate::console::Console;

/// In the home folder.
const HISTORY_FILE: &str = ".luwu_history";
const HISTORY_SIZE: usize = 1000;

pub enum Lines {
    Terminal { editor: Box<Editor<Names, FileHistory>>, history: Option<PathBuf> },
    Pipe,
}

pub enum Line {
    /// A line without its ending. A paste, or an entry from the history, may hold several.
    Text(Vec<u8>),
    /// The user pressed Ctrl-C.
    Cancelled,
    End,
}

impl Lines {
    pub fn open(luwu: &Luwu, globals: &Table) -> Result<Lines> {
        if !io::stdin().is_terminal() {
            return Ok(Lines::Pipe);
        }
        let config = Config::builder().completion_type(CompletionType::List).max_history_size(HISTORY_SIZE);
        let mut editor = config.and_then(|config| Editor::with_config(config.build())).map_err(Error::external)?;
        editor.set_helper(Some(Names { luwu: luwu.clone(), globals: globals.clone() }));
        let history = std::env::home_dir().map(|home| home.join(HISTORY_FILE));
        if let Some(path) = &history {
            // There is none the first time, and any other trouble with it shows when it is saved.
            let _ = editor.load_history(path);
        }
        Ok(Lines::Terminal { editor: Box::new(editor), history })
    }

    pub fn read(&mut self, prompt: &str) -> Result<Line> {
        let Lines::Terminal { editor, .. } = self else {
            return Ok(io::stdin().lock().split(b'\n').next().transpose()?.map_or(Line::End, Line::Text));
        };
        match editor.readline(prompt) {
            Ok(text) => Ok(Line::Text(text.into_bytes())),
            Err(ReadlineError::Interrupted) => Ok(Line::Cancelled),
            Err(ReadlineError::Eof) => Ok(Line::End),
            Err(error) => Err(Error::external(error)),
        }
    }

    /// Adds `entry` to the history. It is saved at once, since running it may be the end of the process.
    pub fn remember(&mut self, entry: &[u8], console: &Console) {
        let Lines::Terminal { editor, history } = self else { return };
        let added = editor.add_history_entry(String::from_utf8_lossy(entry));
        if let Some(path) = history
            && let Err(error) = added.and_then(|_| editor.append_history(path))
        {
            console.warn(format_args!("luwu: cannot save the history to {}: {error}", path.display()));
            *history = None;
        }
    }
}
