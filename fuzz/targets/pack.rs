//! Fuzzes [`luwu_fuzz::pack`].

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| luwu_fuzz::pack(data));
