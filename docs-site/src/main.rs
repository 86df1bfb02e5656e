//! Builds the site: the playground if the toolchain can, then the expanded pages, with mdBook.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use luwu::Flag;
use luwu_manual::{Page, folder, render};

const WASM_TARGET: &str = "wasm32-unknown-unknown";

/// Room for the 200 nested host calls that a script may make.
const WASM_STACK_SIZE: usize = 8 << 20;

/// Build the manual. It needs mdBook 0.5 on the path.
#[derive(Parser)]
struct Arguments {
    /// Where to write the site, in place of what is there [default: docs-site/book]
    #[arg(long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// The folder with the `cargo` and `rustc` that build the playground [default: those on the path]
    #[arg(long, value_name = "FOLDER")]
    toolchain: Option<PathBuf>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let output = std::path::absolute(arguments.output.unwrap_or_else(|| folder().join("book")))?;
    let is_replaceable = output.join("toc.html").exists() || fs::read_dir(&output).into_iter().flatten().count() == 0;
    ensure!(is_replaceable, "{} holds something other than the site, which mdBook would delete", output.display());
    let playground =
        build_playground(arguments.toolchain.map(fs::canonicalize).transpose().context("cannot find the toolchain")?)?;
    let book = tempfile::tempdir()?;
    write_book(book.path(), playground.is_some())?;
    let mut mdbook = Command::new("mdbook");
    run(mdbook.arg("build").arg(book.path()).arg("--dest-dir").arg(&output)).context("the site needs mdBook 0.5")?;
    match playground {
        Some(module) => {
            fs::copy(module, output.join("playground.wasm"))?;
            fs::copy(folder().join("theme/worker.js"), output.join("worker.js"))?;
        }
        None => println!("The playground was left out: this Rust toolchain has no {WASM_TARGET} target."),
    }
    println!("The site is in {}.", output.display());
    Ok(())
}

/// The path of the module, or `None` if the toolchain lacks the target.
fn build_playground(toolchain: Option<PathBuf>) -> Result<Option<PathBuf>> {
    // A toolchain may bring its own linker, which it finds on the path.
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(toolchain.into_iter().chain(env::split_paths(&inherited)))?;
    let query =
        Command::new("rustc").env("PATH", &path).args(["--print=target-libdir", "--target", WASM_TARGET]).output();
    if !Path::new(String::from_utf8(query.context("cannot run rustc")?.stdout)?.trim()).is_dir() {
        return Ok(None);
    }
    // A folder of its own, because the toolchain may not be the one that builds everything else.
    let target = env::var_os("CARGO_TARGET_DIR").map_or_else(|| folder().join("../target"), PathBuf::from);
    let target = target.join("playground");
    let mut cargo = Command::new("cargo");
    cargo.env("PATH", &path).arg("rustc").arg("--manifest-path").arg(folder().join("playground/Cargo.toml"));
    cargo.args(["--locked", "--release", "--lib", "--crate-type", "cdylib", "--target", WASM_TARGET]);
    cargo.arg("--target-dir").arg(&target);
    run(cargo.args(["--", "-C", &format!("link-arg=-zstack-size={WASM_STACK_SIZE}"), "-C", "strip=symbols"]))?;
    Ok(Some(target.join(WASM_TARGET).join("release/luwu_playground.wasm")))
}

fn write_book(book: &Path, has_playground: bool) -> Result<()> {
    let write = |path: &Path, contents: &[u8]| {
        let path = book.join(path);
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, contents))
    };
    write("book.toml".as_ref(), &fs::read(folder().join("book.toml"))?)?;
    for file in fs::read_dir(folder().join("theme"))? {
        let file = file?;
        write(&Path::new("theme").join(file.file_name()), &fs::read(file.path())?)?;
    }
    let flags: Vec<_> = Flag::ALL.iter().map(|flag| flag.name()).collect();
    let settings = format!("const luwuSettings = {{ hasPlayground: {has_playground}, flags: {flags:?} }};\n");
    write("theme/settings.js".as_ref(), settings.as_bytes())?;
    let pages = Page::all()?;
    for page in &pages {
        write(&Path::new("pages").join(&page.path), render::expand(page, &pages, has_playground)?.as_bytes())?;
    }
    Ok(())
}

fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    ensure!(status.success(), "{} failed", command.get_program().display());
    Ok(())
}
