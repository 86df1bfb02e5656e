//! `--coverage`: how often each line and function of each source file ran, as LCOV.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{env, fs};

use luwu::require::{Config, FileSystemLoader, Loader, NavigateError, Navigator};
use luwu::{Function, Luwu, Result, Table};

/// The main function of each file that has been loaded. Its clones share one list.
#[derive(Clone, Default)]
pub struct Coverage(Rc<RefCell<Vec<(PathBuf, Function)>>>);

/// The counts of one file, over every time that it was loaded.
#[derive(Default)]
struct Record {
    /// By the line on which each starts, and a name that no other in the file has.
    functions: BTreeMap<(u32, String), u64>,
    lines: BTreeMap<u32, u64>,
}

impl Coverage {
    pub fn track(&self, path: &Path, main: &Function) {
        self.0.borrow_mut().push((report_path(path), main.clone()));
    }

    /// Finds modules as the command always does, and tracks them.
    pub fn loader(&self) -> impl Loader + 'static {
        TrackingLoader { files: FileSystemLoader::new(), coverage: self.clone() }
    }

    pub fn report(&self) -> Result<String> {
        let loads = self.0.borrow();
        let mut records = BTreeMap::<_, Record>::new();
        for (path, main) in loads.iter() {
            records.entry(path).or_default().add(&main.coverage()?);
        }
        // Stored bytecode has no counters.
        records.retain(|_, record| !record.lines.is_empty());
        Ok(records.iter().map(|(path, record)| record.to_lcov(path)).collect())
    }
}

/// One spelling for each file, which is relative if the file is below the working folder.
fn report_path(path: &Path) -> PathBuf {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = env::current_dir().and_then(fs::canonicalize).unwrap_or_default();
    path.strip_prefix(folder).unwrap_or(&path).to_owned()
}

impl Record {
    fn add(&mut self, functions: &[luwu::Coverage]) {
        let (mut lines, mut namesakes) = (BTreeMap::new(), BTreeMap::new());
        for function in functions {
            // Several functions can share a line, which has run as often as the busiest of them.
            for (&line, &count) in &function.hits {
                lines.entry(line).and_modify(|highest| *highest = count.max(*highest)).or_insert(count);
            }
            let Some(&calls) = function.hits.values().next().filter(|_| function.depth > 0) else { continue };
            let name = format!("{}:{}", function.name.as_deref().unwrap_or("<anonymous>"), function.line_defined);
            let name = match *namesakes.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
                1 => name,
                ordinal => format!("{name}#{ordinal}"),
            };
            *self.functions.entry((function.line_defined, name)).or_default() += u64::from(calls);
        }
        lines.into_iter().for_each(|(line, count)| *self.lines.entry(line).or_default() += u64::from(count));
    }

    fn to_lcov(&self, path: &Path) -> String {
        let mut text = format!("SF:{}\n", path.display());
        text.extend(self.functions.keys().map(|(line, name)| format!("FN:{line},{name}\n")));
        text.extend(self.functions.iter().map(|((_, name), calls)| format!("FNDA:{calls},{name}\n")));
        text += &format!("FNF:{}\nFNH:{}\n", self.functions.len(), count_reached(&self.functions));
        text.extend(self.lines.iter().map(|(line, count)| format!("DA:{line},{count}\n")));
        text + &format!("LF:{}\nLH:{}\nend_of_record\n", self.lines.len(), count_reached(&self.lines))
    }
}

fn count_reached<K>(counts: &BTreeMap<K, u64>) -> usize {
    counts.values().filter(|&&count| count > 0).count()
}

struct TrackingLoader {
    files: FileSystemLoader,
    coverage: Coverage,
}

impl Loader for TrackingLoader {
    fn is_require_allowed(&self, requirer: &str) -> bool {
        self.files.is_require_allowed(requirer)
    }

    fn cache_key(&self) -> Option<String> {
        self.files.cache_key()
    }

    fn load(&self, luwu: &Luwu, environment: Table) -> Result<Function> {
        let main = self.files.load(luwu, environment)?;
        // A file's key is its path.
        self.files.cache_key().inspect(|path| self.coverage.track(Path::new(path), &main));
        Ok(main)
    }
}

impl Navigator for TrackingLoader {
    fn reset(&mut self, requirer: &str) -> Result<(), NavigateError> {
        self.files.reset(requirer)
    }

    fn to_parent(&mut self) -> Result<(), NavigateError> {
        self.files.to_parent()
    }

    fn to_child(&mut self, name: &str) -> Result<(), NavigateError> {
        self.files.to_child(name)
    }

    fn jump_to_alias(&mut self, path: &str) -> Result<(), NavigateError> {
        self.files.jump_to_alias(path)
    }

    fn config(&self, alias: &str) -> Config {
        self.files.config(alias)
    }
}
