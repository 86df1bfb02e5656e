//! Fuzzes [`luwu_fuzz::bytecode`].

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| luwu_fuzz::bytecode(data));
