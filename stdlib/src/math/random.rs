//! `math.random`. The generator is PCG32 (XSH RR) on Luau's stream, so that a seed gives the same numbers as there.

use std::hash::{BuildHasher, RandomState};

use luwu_vm::{Arguments, Result, Vm, argument_error, error};

const MULTIPLIER: u64 = 6_364_136_223_846_793_005;
const INCREMENT: u64 = 105;

#[inline(always)]
fn advance(state: u64) -> u64 {
    state.wrapping_mul(MULTIPLIER).wrapping_add(INCREMENT)
}

/// The next 32 random bits.
#[inline(always)]
fn draw(vm: &Vm) -> u64 {
    let state = vm.random_state.get();
    vm.random_state.set(advance(state));
    (((state ^ state >> 18) >> 27) as u32).rotate_right((state >> 59) as u32).into()
}

pub(super) fn set_seed(vm: &Vm, seed: i32) {
    vm.random_state.set(advance(advance(0).wrapping_add_signed(seed.into())));
}

pub(super) fn seed_unpredictably(vm: &Vm) {
    vm.random_state.set(RandomState::new().hash_one(()));
}

#[inline(always)]
pub(super) fn random(vm: &Vm, arguments: Arguments<'_>) -> Result<f64> {
    let (lowest, highest, if_empty): (i32, i32, _) = match arguments.len() {
        0 => return Ok(fraction(vm)),
        1 => (1, arguments.get(0)?, argument_error!(1, "interval is empty")),
        2 => (arguments.get(0)?, arguments.get(1)?, argument_error!(2, "interval is empty")),
        _ => return Err(error!("wrong number of arguments")),
    };
    if lowest > highest {
        return Err(if_empty);
    }
    let size = highest.abs_diff(lowest).checked_add(1).ok_or(argument_error!(2, "interval is too large"))?;
    Ok(lowest.wrapping_add_unsigned(((draw(vm) * u64::from(size)) >> 32) as u32).into())
}

/// A number from 0 to 1, made of two draws.
#[inline(always)]
fn fraction(vm: &Vm) -> f64 {
    const SCALE: f64 = 1.0 / (1u64 << 32) as f64;
    let (low, high) = (draw(vm) as f64, draw(vm) as f64);
    // The sum rounds once, just as converting all 64 bits would.
    (low * SCALE + high) * SCALE
}
