//! `luwu definitions`: the library's types, in the syntax of a definitions file for luau-lsp.

use luwu::Flags;
use luwu_stdlib::{LIBRARIES, Member};

/// Luau's type checker has rules for these that no signature can state, and declaring one again would lose them.
const KNOWN_TO_THE_CHECKER: [&str; 5] = ["assert", "pcall", "require", "select", "setmetatable"];

pub fn generate(flags: Flags) -> String {
    let mut text = format!("-- Written by `luwu definitions` {}.\n\n", env!("CARGO_PKG_VERSION"));
    for library in LIBRARIES {
        let members: Vec<_> = library.members().filter(|member| member.is_allowed(flags)).collect();
        if library.name().is_empty() {
            let globals = members.iter().chain(Member::OPTIONAL_GLOBALS);
            let globals = globals.filter(|global| !KNOWN_TO_THE_CHECKER.contains(&global.key));
            text.extend(globals.map(|global| format!("declare {}\n", field(global))));
        } else if !members.is_empty() {
            let fields: String = members.iter().map(|member| format!("    {},\n", field(member))).collect();
            text += &format!("\ndeclare {}: {{\n{fields}}}\n", library.name());
        }
    }
    text
}

fn field(member: &Member) -> String {
    match member.types {
        [only] => format!("{}: {only}", member.key),
        overloads => format!("{}: ({})", member.key, overloads.join(") & (")),
    }
}
