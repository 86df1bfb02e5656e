//! The benchmark of the standard library: one case for each line inside a loop of the files in `library/`.
//!
//! A case runs alone, in its own copy of its loop, after `inputs.luau` and whatever its file has before the first loop.
//! So each engine compiles the call as it would in any program, with all of its fast paths.

use anyhow::{Context, Result};

use crate::{Dialect, Script};

const INPUTS: &str = "inputs";

/// Folds a result into `digest`. It looks inside a list, and at nothing that an engine is free to choose.
const ABSORB: &str = r#"
local digest: number = 0
local function absorb(value: any)
    if type(value) == "table" then
        for index = 1, #value, #value // 50 + 1 do absorb(type(value[index]) ~= "table" and value[index]) end
        return absorb(#value)
    end
    local text: string = if type(value) == "buffer" then buffer.tostring(value) else tostring(value)
    for index = 1, #text do digest = (digest * 31 + string.byte(text, index)) % 1_000_000_007 end
end
"#;

/// One line to time.
pub struct Case {
    /// Its file's name and its code, without the assignment to `result`.
    pub name: String,
    /// The speed-up that luwu aims for, from the last `--# target: N` before it.
    pub target: f64,
    /// What luwu runs.
    pub code: String,
    /// What the reference runs, where a line `-- Luau: CODE` follows a function that it does not have.
    pub stand_in: Option<String>,
    preamble: String,
    /// The `for` line.
    header: String,
}

impl Case {
    /// Every case, in the order of the files and their lines.
    pub fn all() -> Result<Vec<Case>> {
        let mut files = Script::find("library")?;
        let inputs = files.remove(files.iter().position(|file| file.name == INPUTS).context("there are no inputs")?);
        let mut cases: Vec<Case> = Vec::new();
        for file in files {
            let source = str::from_utf8(&file.source)?;
            let (own, loops) =
                source.split_at(source.find("\nfor ").filter(|_| !source.starts_with("for ")).unwrap_or(0));
            let preamble = format!("{}{own}", str::from_utf8(&inputs.source)?);
            let (mut header, mut target) = ("", 1.0);
            for line in loops.lines() {
                if let Some(number) = line.strip_prefix("--# target: ") {
                    target = number.parse()?;
                } else if let Some(code) = line.strip_prefix("    -- Luau: ") {
                    cases.last_mut().context("a stand-in follows no case")?.stand_in = Some(code.into());
                } else if let Some(code) = line.strip_prefix("    ") {
                    let name = format!("{}/{}", file.name, code.replace("result = ", ""));
                    let (preamble, header) = (preamble.clone(), header.into());
                    cases.push(Case { name, target, code: code.into(), stand_in: None, preamble, header });
                } else if line.starts_with("for ") {
                    header = line;
                }
            }
        }
        Ok(cases)
    }

    /// Its code for each side.
    pub fn code_for(&self, dialect: Dialect) -> &str {
        self.stand_in.as_ref().filter(|_| dialect == Dialect::Luau).unwrap_or(&self.code)
    }

    /// A script that yields how many times one pass runs the line, and then makes as many passes as it is resumed with.
    pub fn timed(&self, dialect: Dialect) -> Result<Script> {
        let (header, code) = (self.header(), self.code_for(dialect));
        self.script(&format!(
            "local calls: number, done: number = 0, 0
            {header} calls += 1 end
            while true do
                local passes: number = coroutine.yield(calls)
                for pass = done + 1, done + passes do {header} {code} end end
                done += passes
            end"
        ))
    }

    /// A script that makes one pass, and yields a digest of the results.
    pub fn checked(&self, dialect: Dialect) -> Result<Script> {
        let (header, code) = (self.header(), self.code_for(dialect));
        let body = format!("for pass = 1, 1 do {header} {code} absorb(result) end end coroutine.yield(digest)");
        self.script(&format!("{}{body}", ABSORB.replace('\n', " ")))
    }

    /// The loop's variables and what it runs over, if that is a list.
    fn samples(&self) -> Option<(&str, &str)> {
        self.header.strip_suffix(" do")?.split_once(" in ")
    }

    /// The `for` line, over samples that have been made already.
    fn header(&self) -> String {
        self.samples().map_or(self.header.clone(), |(variables, _)| format!("{variables} in samples do"))
    }

    fn script(&self, body: &str) -> Result<Script> {
        let samples = self.samples().map_or("nil", |(_, samples)| samples);
        let source = format!("{}\nlocal samples: any, result: any = {samples}, nil\n{body}", self.preamble);
        Script::new(self.name.clone(), Dialect::Luau, source.into())
    }
}
