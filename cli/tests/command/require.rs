//! `require` over the file system.

use crate::Folder;

/// A module that returns the name of its chunk.
const NAME: &str = "return debug.info(1, 's')";

/// Requires each path from the file `from`, and compares what it returns or why it fails.
#[track_caller]
fn check(folder: &Folder, from: &str, cases: &[(&str, &str)]) {
    folder.write(from, "for _, path in { ... } do print((select(2, pcall(require, path)))) end");
    let arguments: Vec<_> = [from, "-a"].into_iter().chain(cases.iter().map(|&(path, _)| path)).collect();
    let run = folder.run(&arguments);
    assert_eq!((run.status, run.output.lines().count()), (0, cases.len()), "{run:#?}");
    for (&(path, expected), line) in cases.iter().zip(run.output.lines()) {
        assert_eq!(line.replace(&format!("error requiring module \"{path}\": "), "! "), expected, "{path}");
    }
}

#[test]
fn relative_paths_reach_each_kind_of_file() {
    let folder = Folder::with(&[
        ("src/a.luwu", NAME),
        ("src/b.luau", NAME),
        ("src/c.d.lua", NAME),
        ("src/package/init.luwu", NAME),
        ("src/folder/deep.luau", NAME),
        ("top.lua", NAME),
    ]);
    check(
        &folder,
        "src/main.luwu",
        &[
            ("./a", "./src/a.luwu"),
            ("./b", "./src/b.luau"),
            ("./c.d", "./src/c.d.lua"),
            ("./package", "./src/package/init.luwu"),
            (".\\folder\\deep", "./src/folder/deep.luau"),
            ("../src/.//folder/../../top", "./top.lua"),
            ("a", "! require path must start with a valid prefix: ./, ../, or @"),
            ("/a", "! require path must start with a valid prefix: ./, ../, or @"),
            ("./a.luwu", "! could not resolve child component \"a.luwu\""),
            ("./package/init", "! could not resolve child component \"init\""),
            ("./folder", "no module present at resolved path"),
        ],
    );
}

#[test]
fn an_init_file_stands_for_its_folder() {
    let folder = Folder::with(&[("package/part.luwu", NAME), ("beside.luwu", NAME)]);
    check(
        &folder,
        "package/init.luau",
        &[
            ("@self/part", "./package/part.luwu"),
            ("./beside", "./beside.luwu"),
            ("./part", "! could not resolve child component \"part\""),
        ],
    );
    let inside = folder
        .command(&["init.luau", "-a", "@self/part", "./beside"])
        .current_dir(folder.path().join("package"))
        .output();
    crate::Run::from(inside.unwrap()).prints("./part.luwu\n../beside.luwu\n");
}

#[test]
fn two_candidates_are_ambiguous() {
    let folder = Folder::with(&[
        ("twice.luwu", NAME),
        ("twice.luau", NAME),
        ("both.lua", NAME),
        ("both/child.lua", NAME),
        ("inits/init.luau", NAME),
        ("inits/init.lua", NAME),
    ]);
    check(
        &folder,
        "main.luwu",
        &[
            ("./twice", "! could not resolve child component \"twice\" (ambiguous)"),
            ("./both", "! could not resolve child component \"both\" (ambiguous)"),
            ("./inits", "! could not resolve child component \"inits\" (ambiguous)"),
        ],
    );
    check(&folder, "both/main.luwu", &[("./child", "./both/child.lua")]);
}

#[test]
fn a_module_runs_once_with_globals_of_its_own() {
    let folder = Folder::with(&[
        (".luaurc", r#"{ "aliases": { "lib": "./lib" } }"#),
        ("lib/once.luwu", "print('ran', outer, ...) inner = 1 return {}"),
        ("main.luwu", "outer = 1 print(require('./lib/once') == require('@lib/../lib/once'), inner)"),
    ]);
    folder.run(&["main.luwu", "main.luwu", "-a", "x"]).prints("ran\tnil\ntrue\tnil\ntrue\tnil\n");
}

#[test]
fn a_module_that_misbehaves_is_an_error() {
    let folder = Folder::with(&[
        ("none.luwu", ""),
        ("two.luwu", "return 1, 2"),
        ("yields.luwu", "return coroutine.yield(1)"),
        ("fails.luwu", "error('no')"),
        ("odd.luwu", "error({})"),
        ("syntax.luwu", "return )"),
    ]);
    folder.write("wide.luwu", b"\xFF\xFEr\0");
    check(
        &folder,
        "main.luwu",
        &[
            ("./none", "module must return a single value"),
            ("./two", "module must return a single value"),
            ("./yields", "module can not yield"),
            ("./fails", "error while running module: ./fails.luwu:1: no"),
            ("./odd", "unknown error while running module"),
            ("./wide", "error while running module: ./wide.luwu: the text is UTF-16; save it as UTF-8"),
        ],
    );
    let errors = "\
stdin:1: error while running module: ./syntax.luwu:1: Expected identifier when parsing expression, got ')'
  |
1 | return )
  |        ^
stacktrace:
[C] function require
stdin:1
";
    folder.pipe(&["-"], "require('./syntax')").is(1, "", errors);
    folder.pipe(&["-"], "loadstring('require(\"./two\")')()").complains(1, "require is not supported in this context");
}

#[test]
fn a_cycle_needs_exports_that_are_read_later() {
    let folder = Folder::with(&[
        (
            "a.luwu",
            "const b = require('./b') export const name = 'a' export function both() return b.first() .. b.name end",
        ),
        ("b.luwu", "const a = require('./a') export const name = 'b' export function first() return a.name end"),
        ("reads.luwu", "export const x = require('./reads').x"),
        ("writes.luwu", "export const x = 1 require('./writes')[true] = 2"),
        ("plain.luwu", "return require('./plain')"),
    ]);
    folder
        .pipe(&["-"], "local a = require('./a') print(a.both(), table.isfrozen(a), a == require('./a'))")
        .prints("ab\ttrue\ttrue\n");
    let because = "because it has a cyclic dependency on its requiring module";
    let reads = format!("error while running module: ./reads.luwu:1: Cannot access the exported field 'x' {because}");
    let writes =
        format!("error while running module: ./writes.luwu:1: Cannot set the exported field 'unknown' {because}");
    check(&folder, "main.luwu", &[("./reads", &reads), ("./reads", &reads), ("./writes", &writes)]);
    folder.pipe(&["-"], "require('./plain')").complains(1, "C stack overflow");
}

#[test]
fn aliases_come_from_the_nearest_configuration_that_has_them() {
    let folder = Folder::with(&[
        ("outer/x.luwu", NAME),
        ("outer/sub/x.luwu", NAME),
        ("src/inner/x.luwu", NAME),
        ("far.luwu", NAME),
    ]);
    let far = folder.path().join("far").to_str().unwrap().replace('\\', "/");
    folder.write(
        ".luaurc",
        format!(
            "\u{FEFF}// settings\r\n{{ \"languageMode\": \"strict\", \"globals\": [\"a\",], /* paths */ \"aliases\": {{
                \"Outer\": \"./outer\", \"lib\": \"./outer\", \"far\": \"{far}\", \"bare\": \"outer\",
            }}, }}"
        ),
    );
    let inner = "local aliases = { lib = './inner', sub = '@outer/sub', x = '@sub/x', lost = '@nowhere' }
        aliases.into, aliases.one, aliases.two = '@one', '@two', '@one'
        return { luau = { aliases = aliases } }";
    folder.write("src/.config.luau", inner);
    check(
        &folder,
        "src/main.luwu",
        &[
            ("@lib/x", "./src/inner/x.luwu"),
            ("@OUTER/x", "./outer/x.luwu"),
            ("@x", "./outer/sub/x.luwu"),
            ("@far", &format!("{far}.luwu")),
            ("@bare/x", "! could not jump to alias \"outer\""),
            ("@lost", "! @nowhere is not a valid alias"),
            ("@", "! @ is not a valid alias"),
            ("@into", "! detected alias cycle (@one -> @two -> @one)"),
            ("./.config", "! could not resolve child component \".config\""),
        ],
    );
}

#[test]
fn a_bad_configuration_says_what_is_wrong() {
    for (file, text, message) in [
        (".luaurc", r#"{ "alias": "./x" }"#, "Unknown key alias"),
        (".luaurc", r#"{ "aliases": { "a/b": "./x" } }"#, "Invalid alias a/b"),
        (".luaurc", r#"{ "aliases": { "a": 1 } }"#, ".luaurc: Expected a string for the alias a"),
        (".luaurc", r#"{ "aliases": { "a": "@b/x", /* and */ "b": "@a", } }"#, "detected alias cycle (@a -> @b -> @a)"),
        (".luaurc", "", ".luaurc: Expected an object"),
        (".luaurc", "\n{", ".luaurc: Unterminated object on line 2 column 1"),
        (".config.luau", "return 1", "configuration did not return a table"),
        (".config.luau", "", "configuration must return exactly one value"),
        (".config.luau", "buffer.create(1e8)", "not enough memory"),
        (".config.luau", "coroutine.yield()", "configuration execution cannot yield"),
        (".config.luau", "require('./x')", "config:1: attempt to call a nil value"),
        (".config.luau", "return { luau = 1 }", "configuration value for key \"luau\" must be a table"),
        (
            ".config.luau",
            "return { luau = { aliases = { a = 1 } } }",
            "configuration values in \"aliases\" table must be strings",
        ),
    ] {
        check(&Folder::with(&[(file, text)]), "main.luwu", &[("@a", &format!("! {message}"))]);
    }
    let both = Folder::with(&[(".luaurc", "{}"), (".config.luau", "return {}")]);
    check(&both, "main.luwu", &[("@a", "! could not resolve alias \"a\" (ambiguous configuration file)")]);
}
