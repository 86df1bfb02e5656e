//! Fuzzes [`luwu_fuzz::luaurc`].

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| luwu_fuzz::luaurc(data));
