//! Times the boundary between C and scripts beside reference Luau: `cargo bench -p luwu-capi`.
//!
//! `boundary.c` is compiled once and linked against each library. An argument selects the cases that contain it.

#[path = "../tests/capi/toolchain.rs"]
mod toolchain;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use toolchain::{LIBRARIES, PACKAGE, compiler, output};

/// How many times each program runs, in turn with the other. The best time of each case counts.
const ROUNDS: usize = 3;

/// The reference's flags that its own command line leaves off, or whose bytecode its library cannot load.
const FLAGS_LEFT_OFF: [&str; 4] =
    ["LuauSolverV2", "LuauCompileEmitVectorDouble", "LuauBytecodeCostModel", "LuauCompileFastpcall"];

/// The static libraries of the reference, which are built the first time.
fn reference_libraries(folder: &Path) -> Vec<PathBuf> {
    let list = folder.join("libraries.txt");
    if !list.exists() {
        eprintln!("building reference Luau, which takes a few minutes");
        let version = output(Command::new("rustc").arg("-vV"));
        let host = version.lines().find_map(|line| line.strip_prefix("host: ")).expect("rustc names its host");
        for (name, value) in
            [("TARGET", host), ("HOST", host), ("OPT_LEVEL", "3"), ("DEBUG", "false"), ("LUAU_CXXFLAGS", "-DNDEBUG")]
        {
            // SAFETY: no other thread has been started.
            unsafe { std::env::set_var(name, value) };
        }
        let built = luau0_src::Build::new().out_dir(folder).build();
        let paths = built.libs().iter().map(|name| format!("{}/lib{name}.a\n", built.lib_dir().display()));
        fs::write(&list, paths.collect::<String>()).expect("the folder is writable");
    }
    fs::read_to_string(list).expect("the list was just written").lines().map(PathBuf::from).collect()
}

/// The flags to turn on in the reference, from the names of its variables.
fn reference_flags(program: &Path) -> BTreeSet<String> {
    let symbols = output(Command::new("nm").arg("--demangle").arg(program));
    let names = symbols.lines().filter_map(|line| line.split_once("FFlag::")).map(|(_, name)| name);
    names.filter(|name| name.starts_with("Luau") && !FLAGS_LEFT_OFF.contains(name)).map(str::to_owned).collect()
}

/// Each case's name and its nanoseconds for one operation.
fn measure(program: &Path, filter: &str, flags: &BTreeSet<String>) -> Vec<(String, f64)> {
    let parse = |line: &str| line.split_once('\t').and_then(|(name, time)| Some((name.to_owned(), time.parse().ok()?)));
    output(Command::new(program).arg(filter).args(flags)).lines().filter_map(parse).collect()
}

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("boundary");
    fs::create_dir_all(&folder).expect("the target folder is writable");
    let (source, object) = (Path::new(PACKAGE).join("benches/boundary.c"), folder.join("boundary.o"));
    output(compiler(&source).args(["-O2", "-c", "-o"]).arg(&object).arg(&source));
    let programs = [("reference", reference_libraries(&folder)), ("luwu", vec![LIBRARIES.join("libluwu_capi.a")])].map(
        |(name, libraries)| {
            let mut link = Command::new("cc");
            link.arg("-o").arg(folder.join(name)).arg(&object).arg("-Wl,--start-group").args(libraries);
            output(link.arg("-Wl,--end-group").args(["-lstdc++", "-lm", "-lpthread", "-ldl"]));
            folder.join(name)
        },
    );
    let flags = [reference_flags(&programs[0]), BTreeSet::new()];
    let rounds: Vec<_> =
        (0..ROUNDS).map(|_| [0, 1].map(|side| measure(&programs[side], &filter, &flags[side]))).collect();
    println!("| Case | Luau, ns | Luwu, ns | Speed |\n|---|---:|---:|---:|");
    for (case, (name, _)) in rounds[0][0].iter().enumerate() {
        let [reference, luwu] =
            [0, 1].map(|side| rounds.iter().map(|round| round[side][case].1).fold(f64::MAX, f64::min));
        println!("| {name} | {reference:.1} | {luwu:.1} | {:.2}x |", reference / luwu);
    }
}
