//! Source and bytecode, which are run in the interpreter and then under the JIT.

use luwu::{Error, Flag, Flags};
use luwu_bytecode::{Chunk, decode, disassemble, encode, verify};
use luwu_compiler::Options;

/// The bytes of the stored format's header, which ends with the body's checksum and its length.
pub(crate) const HEADER_LENGTH: usize = 18;

/// Any text is a syntax error, or else compiles at every level to code that verifies.
pub fn source(data: &[u8]) {
    for optimization_level in 0..=2 {
        let options = Options { optimization_level, flags: Flags::command_line(), ..Options::default() };
        let Ok(chunk) = luwu_compiler::compile(data, &options) else { continue };
        verify(&chunk).expect("the compiler's code verifies");
        if optimization_level == 2 {
            run_bytecode(&encode(&chunk));
        }
    }
}

/// Any body, under a header that matches it, is refused or runs.
pub fn bytecode(body: &[u8]) {
    let (checksum, length) = (crc32fast::hash(body).to_le_bytes(), (body.len() as u64).to_le_bytes());
    let header = encode(&Chunk::default());
    let stored = [&header[..HEADER_LENGTH - checksum.len() - length.len()], &checksum, &length, body].concat();
    let Ok(chunk) = decode(&stored) else { return };
    assert!(chunk.functions.is_empty() || !disassemble(&chunk).is_empty());
    if verify(&chunk).is_ok() {
        run_bytecode(&stored);
    }
}

/// Runs bytecode in each tier, and checks that the VM works afterwards. Returns whether it loaded.
pub fn run_bytecode(stored: &[u8]) -> bool {
    let run = |is_eager| {
        let builder = crate::bounded().flag(Flag::LuaTailCalls, true).flag(Flag::DebugJitEager, is_eager);
        let luwu = builder.build().expect("there is memory for a VM");
        let outcome = luwu.load(stored).exec();
        luwu.set_deadline(None).expect("the VM is open");
        luwu.set_memory_limit(None);
        luwu.gc_collect().expect("the VM is open");
        assert_eq!(luwu.load("#{ 1, 2, 3 }").eval::<i32>().expect("the VM still works"), 3);
        !matches!(outcome, Err(Error::Load(_)))
    };
    run(false) && (cfg!(not(feature = "jit")) || run(true))
}
