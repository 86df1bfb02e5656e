//! Tests of the stored format, the verifier and the disassembler, through the public interface.

mod disassemble;
mod format;
mod mutation;
mod sample;
mod verify_code;
mod verify_tables;
