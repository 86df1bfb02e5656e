//! Fuzzes [`luwu_fuzz::format`].

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| luwu_fuzz::format(data));
