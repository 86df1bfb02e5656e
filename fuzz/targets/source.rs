//! Fuzzes [`luwu_fuzz::source`].

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| luwu_fuzz::source(data));
