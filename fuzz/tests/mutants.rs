//! Bytecode that no compiler would write, but that verifies, runs in both tiers without a crash. So does each target on
//! some of its seeds. `LUWU_MUTANTS=100000` runs more mutants.

use fastrand::Rng;
use luwu_bytecode::{Capture, Chunk, Constant, Function, OPEN, Op, Operand, Source, decode, encode, verify};

const ORIGINAL: &[u8] = include_bytes!("../../conformance/fixtures/version_1.luwuc");
const DEFAULT_MUTANTS: u64 = 200;

/// A value that an operand of this kind could plausibly have.
fn operand(random: &mut Rng, function: &Function, kind: Operand) -> u32 {
    let mut below = |count: usize| random.usize(..count.max(1)) as u32;
    match kind {
        Operand::Unused => 0,
        Operand::Register => below(function.registers.into()),
        Operand::Source if below(2) == 0 => below(function.registers.into()),
        Operand::Source => Source::Constant(below(function.constants.len())).encode(),
        Operand::Constant | Operand::Name => below(function.constants.len()),
        Operand::Upvalue | Operand::Cell => below(function.captures.len()),
        Operand::Template => below(function.templates.len()),
        Operand::Target => below(function.code.len()),
        Operand::Count => [0, 1, 2, 3, OPEN][below(5) as usize],
        Operand::Function => below(20),
        Operand::Immediate => [0, 1, 2, 3, 9, 300, 1 << 26][below(7) as usize],
    }
}

fn mutate(random: &mut Rng, function: &mut Function) {
    let (at, other) = (random.usize(..function.code.len()), random.usize(..function.code.len()));
    let mut instruction = function.code[at];
    let register = random.u8(..=function.registers);
    match random.u8(..16) {
        0 => function.parameters = register,
        1 => function.is_variadic ^= true,
        2 => function.registers = function.registers.saturating_add(random.u8(..)),
        3 if !function.captures.is_empty() => {
            let index = random.usize(..function.captures.len());
            let kinds = [Capture::Value, Capture::Cell, Capture::OuterValue, Capture::OuterCell];
            function.captures[index] = kinds[random.usize(..kinds.len())](random.u8(..12));
        }
        4 if !function.constants.is_empty() => {
            let numbers = [0.0, -0.0, 0.5, f64::NAN, 2147483648.0, -1.0].map(Constant::Number);
            let others = [Constant::Nil, Constant::Boolean(false), Constant::Integer(-1), Constant::Vector([1.0; 3])];
            let choices = [&numbers[..], &others, &[Constant::String(random.u32(..40))]].concat();
            let index = random.usize(..function.constants.len());
            function.constants[index] = choices[random.usize(..choices.len())];
        }
        5 => instruction = std::mem::replace(&mut function.code[other], instruction),
        6 => instruction = function.code[other],
        7..10 => {
            instruction.op = Op::ALL[random.usize(..Op::ALL.len())];
            [instruction.a, instruction.b, instruction.c] =
                instruction.op.operands().map(|kind| operand(random, function, kind));
        }
        _ => {
            let index = random.usize(..3);
            let value = operand(random, function, instruction.op.operands()[index]);
            *[&mut instruction.a, &mut instruction.b, &mut instruction.c][index] = value;
        }
    }
    function.code[at] = instruction;
}

/// The original with a few changes to each of several functions, every one of which leaves it verifying.
fn mutant(original: &Chunk, seed: u64) -> Chunk {
    let (mut random, mut chunk) = (Rng::with_seed(seed), original.clone());
    // The main function is what calls the others again and again, whatever their errors, so it is mostly spared.
    let functions = chunk.functions.len() - usize::from(!seed.is_multiple_of(8));
    for _ in 0..random.usize(10..60) {
        let index = random.usize(..functions);
        let before = chunk.functions[index].clone();
        mutate(&mut random, &mut chunk.functions[index]);
        if verify(&chunk).is_err() {
            chunk.functions[index] = before;
        }
    }
    chunk
}

#[test]
fn mutants_that_verify_run() {
    let original = decode(ORIGINAL).unwrap();
    let count = std::env::var("LUWU_MUTANTS").map_or(DEFAULT_MUTANTS, |count| count.parse().expect("a count"));
    // A crash prints nothing, so the latest mutant is left where `luwu --dump-bc` and `luwu` can be given it.
    let latest = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("mutant.luwuc");
    let mut changed = 0;
    for seed in 0..count {
        let stored = encode(&mutant(&original, seed));
        changed += u64::from(stored != ORIGINAL);
        std::fs::write(&latest, &stored).unwrap();
        assert!(luwu_fuzz::run_bytecode(&stored), "mutant {seed} verifies, but does not load");
    }
    assert!(changed > count * 9 / 10);
}

#[test]
fn each_target_takes_its_seeds() {
    for target in luwu_fuzz::seeds::targets() {
        assert!(target.seeds.len() >= 3, "{} has few seeds", target.name);
        let step = if matches!(target.name, "source" | "bytecode") { 20 } else { 1 };
        target.seeds.iter().step_by(step).for_each(|seed| (target.run)(seed));
    }
}

#[test]
fn a_deeply_nested_configuration_is_a_message() {
    for open in ["[", "{\"lint\":"] {
        let run = move || luwu_fuzz::luaurc(format!("{{\"lint\":{}", open.repeat(200_000)).as_bytes());
        std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
    }
}
