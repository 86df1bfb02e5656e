//! The headers compile by themselves, and declare exactly what the libraries export.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use crate::toolchain::{LIBRARIES, PACKAGE, compiler, output};

const C_HEADERS: [&str; 7] =
    ["luaconf.h", "lua.h", "lualib.h", "lapix.h", "luacode.h", "luacodegen.h", "Luau/Require.h"];
const CPP_HEADERS: [&str; 3] = ["Luau/Common.h", "Luau/Compiler.h", "Luau/CodeGen.h"];

#[test]
fn each_compiles_alone_in_both_languages_and_both_forms() {
    let folder = tempfile::tempdir().unwrap();
    let as_c = C_HEADERS.iter().map(|header| (header, "test.c"));
    for (header, file) in as_c.chain(C_HEADERS.iter().chain(&CPP_HEADERS).map(|header| (header, "test.cpp"))) {
        let source = folder.path().join(file);
        fs::write(&source, format!("#include \"{header}\"\n#include \"{header}\"\nint main(void) {{ return 0; }}\n"))
            .unwrap();
        for form in ["-ULUWU_LUAU_API", "-DLUWU_LUAU_API"] {
            output(compiler(&source).args(["-fsyntax-only", form]).arg(&source));
        }
    }
}

fn declared() -> BTreeSet<String> {
    let text = C_HEADERS.map(|header| fs::read_to_string(format!("{PACKAGE}/include/{header}")).unwrap()).concat();
    let is_declaration =
        |line: &&str| line.split(' ').next().is_some_and(|first| first.starts_with("LUA") && first.ends_with("_API"));
    let name = |line: &str| {
        let mut callees = line.split('(').filter_map(|before| before.rsplit([' ', '*']).next());
        callees.find(|word| word.starts_with("lua")).expect("a declaration has a name").to_owned()
    };
    text.lines().filter(is_declaration).map(name).collect()
}

#[test]
fn both_libraries_export_what_is_declared() {
    let declared = declared();
    assert!(declared.len() > 250, "only {} declarations were recognised", declared.len());
    for (library, table) in [("libluwu_capi.a", "--extern-only"), ("libluwu_capi.so", "--dynamic")] {
        let symbols = output(Command::new("nm").args(["--defined-only", table]).arg(LIBRARIES.join(library)));
        let functions = symbols.lines().filter_map(|line| line.split_once(" T ")).map(|(_, name)| name.to_owned());
        let exported: BTreeSet<_> = functions.filter(|name| name.starts_with("lua")).collect();
        assert_eq!(declared.symmetric_difference(&exported).collect::<Vec<_>>(), [""; 0], "in {library}");
    }
}
