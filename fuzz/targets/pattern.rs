//! Fuzzes [`luwu_fuzz::pattern`].

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| luwu_fuzz::pattern(data));
