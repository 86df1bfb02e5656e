//! Damaged chunks. Nothing may panic, and what still verifies must keep its indexes in bounds.

use fastrand::Rng;
use luwu_bytecode::{Chunk, Error, OPEN, Op, Operand, Source, decode, disassemble, encode, verify};

use crate::sample::{HEADER_LENGTH, SUBJECT, body_of, everything, seal};

const ROUNDS: usize = 5_000;

/// Puts a chunk through everything that must cope with any chunk, and tells whether it verifies.
fn exercise(chunk: &Chunk) -> bool {
    assert_eq!(disassemble(chunk).lines().filter(|line| line.contains(" (line ")).count(), chunk.functions.len());
    // Stored forms are compared because a NaN constant is unequal to itself.
    let stored = encode(chunk);
    assert_eq!(encode(&decode(&stored).unwrap()), stored);
    if verify(chunk).is_err() {
        return false;
    }
    for function in &chunk.functions {
        for (kind, value) in function.code.iter().flat_map(|instruction| instruction.operands()) {
            let (index, length) = match (kind, Source::decode(value)) {
                (Operand::Source, Source::Register(_)) => (value, function.registers.into()),
                (Operand::Source, Source::Constant(index)) => (index, function.constants.len()),
                (Operand::Register, _) => (value, usize::from(function.registers) + 1),
                (Operand::Constant | Operand::Name, _) => (value, function.constants.len()),
                (Operand::Upvalue | Operand::Cell, _) => (value, function.captures.len()),
                (Operand::Function, _) => (value, chunk.functions.len() - 1),
                (Operand::Template, _) => (value, function.templates.len()),
                (Operand::Target, _) => (value, function.code.len()),
                (Operand::Unused | Operand::Count | Operand::Immediate, _) => continue,
            };
            assert!((index as usize) < length, "{}", disassemble(chunk));
        }
    }
    true
}

/// Exercises mutants, and checks that they are neither all refused nor all harmless.
#[track_caller]
fn check_mutants(mut mutant: impl FnMut(&mut Rng) -> Option<Chunk>) {
    let mut rng = Rng::with_seed(1);
    let verdicts: Vec<_> = (0..ROUNDS).filter_map(|_| mutant(&mut rng)).map(|chunk| exercise(&chunk)).collect();
    for verdict in [true, false] {
        assert!(verdicts.iter().filter(|&&it| it == verdict).count() > ROUNDS / 100, "too few are {verdict}");
    }
}

#[test]
fn every_truncation_is_named() {
    let stored = encode(&everything());
    for length in 0..stored.len() {
        assert_eq!(decode(&stored[..length]), Err(Error::Truncated), "{length}");
    }
    let body = body_of(&everything());
    for length in 0..body.len() {
        assert!(matches!(decode(&seal(&body[..length])), Err(Error::Malformed { .. })), "{length}");
    }
}

#[test]
fn every_flipped_bit_is_noticed() {
    let stored = encode(&everything());
    for bit in 0..stored.len() * 8 {
        let mut altered = stored.clone();
        altered[bit / 8] ^= 1 << (bit % 8);
        let error = decode(&altered).unwrap_err();
        assert!(bit / 8 < HEADER_LENGTH || error == Error::ChecksumMismatch, "{bit}: {error}");
    }
}

#[test]
fn altered_bytes_with_a_valid_checksum() {
    let original = body_of(&everything());
    check_mutants(|rng| {
        let mut body = original.clone();
        for _ in 0..rng.usize(1..=2) {
            let position = rng.usize(..body.len());
            match rng.u8(..8) {
                0 => drop(body.remove(position)),
                1 => body.insert(position, rng.u8(..)),
                2 | 3 => body[position] = rng.u8(..),
                _ => body[position] = rng.u8(..10),
            }
        }
        decode(&seal(&body)).ok()
    });
}

#[test]
fn altered_instructions() {
    let original = everything();
    check_mutants(|rng| {
        let mut chunk = original.clone();
        let code = &mut chunk.functions[SUBJECT].code;
        for _ in 0..rng.usize(1..=2) {
            let (position, other) = (rng.usize(..code.len()), rng.usize(..code.len()));
            let values = [rng.u32(..10), rng.u32(..60), OPEN, rng.u32(254..270), u32::MAX - rng.u32(..4)];
            let value = rng.choice(values)?;
            match rng.u8(..5) {
                0 => code[position].a = value,
                1 => code[position].b = value,
                2 => code[position].c = value,
                3 => code[position].op = *rng.choice(Op::ALL)?,
                _ => code.swap(position, other),
            }
        }
        Some(chunk)
    });
}
