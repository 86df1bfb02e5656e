//! Bytecode that an earlier release stored still runs, and Luau's says what to do.

use luwu::{Flag, Luwu};
use luwu_bytecode::{Op, decode};
use luwu_conformance::modes::MODES;
use luwu_conformance::{Dialect, Script, reference, subject};

const VERSION_1: &[u8] = include_bytes!("../../fixtures/version_1.luwuc");

#[test]
fn version_1_runs() {
    let mut script = Script::new("version_1".to_owned(), Dialect::Luwu, VERSION_1.to_vec()).unwrap();
    script.flags.set(Flag::LuaTailCalls, true);
    for mode in MODES {
        let text = subject::transcript(&script, mode.setup(&script)).text();
        assert_eq!(String::from_utf8_lossy(&text), include_str!("../../fixtures/version_1.txt"), "{}", mode.name);
    }
}

#[test]
fn version_1_has_every_instruction_of_its_time() {
    let chunk = decode(VERSION_1).unwrap();
    let is_used = |op: &&Op| chunk.functions.iter().flat_map(|function| &function.code).any(|it| it.op == **op);
    let missing: Vec<_> = Op::ALL[..Op::Coverage as usize].iter().filter(|op| !is_used(op)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn luaus_bytecode_is_to_be_compiled_again() {
    for optimization_level in 0..=2 {
        let error = Luwu::new().load(reference::compile(b"print('hello')", optimization_level)).exec().unwrap_err();
        assert!(error.to_string().ends_with("recompile it from source"), "{error}");
    }
}
