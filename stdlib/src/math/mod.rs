//! The `math` library. Transcendental functions are the platform's, as they are in Luau.

mod noise;
mod random;

use std::f64::consts;
use std::ops::{Add, Mul, Sub};

use luwu_vm::{Argument, Arguments, Result, argument_error, fast, leaf, number};

use crate::arguments::fold;
use crate::library::{Constant, Library, functions};

pub(crate) static LIBRARY: Library = Library {
    name: "math",
    functions: functions![
        fast!("math.abs", f64::abs) => "(x: number) -> number",
        fast!("math.acos", f64::acos) => "(x: number) -> number",
        fast!("math.asin", f64::asin) => "(x: number) -> number",
        fast!("math.atan", f64::atan) => "(x: number) -> number",
        fast!("math.atan2", f64::atan2) => "(y: number, x: number) -> number",
        fast!("math.ceil", number::ceil) => "(x: number) -> number",
        fast!("math.clamp", clamp::<f64>) => "(x: number, min: number, max: number) -> number",
        fast!("math.cos", f64::cos) => "(radians: number) -> number",
        fast!("math.cosh", f64::cosh) => "(x: number) -> number",
        fast!("math.deg", |radians: f64| radians / DEGREE) => "(radians: number) -> number",
        fast!("math.exp", f64::exp) => "(x: number) -> number",
        fast!("math.floor", number::floor) => "(x: number) -> number",
        fast!("math.fmod", remainder) => "(a: number, b: number) -> number",
        fast!("math.frexp", libm::frexp) => "(x: number) -> (number, number)",
        fast!("math.isfinite", f64::is_finite) => "(x: number) -> boolean",
        fast!("math.isinf", f64::is_infinite) => "(x: number) -> boolean",
        fast!("math.isnan", f64::is_nan) => "(x: number) -> boolean",
        fast!("math.ldexp", libm::ldexp) => "(fraction: number, exponent: number) -> number",
        fast!("math.lerp", lerp::<f64>) => "(a: number, b: number, fraction: number) -> number",
        fast!("math.log", logarithm) => "(x: number, base: number?) -> number",
        fast!("math.log10", f64::log10) => "(x: number) -> number",
        leaf!("math.map", map) => "(x: number, fromA: number, fromB: number, toA: number, toB: number) -> number",
        fast!("math.max", maximum::<f64>) => "(first: number, ...number) -> number",
        fast!("math.min", minimum::<f64>) => "(first: number, ...number) -> number",
        fast!("math.modf", split) => "(x: number) -> (number, number)",
        leaf!("math.noise", noise::noise) => "(x: number, y: number?, z: number?) -> number",
        fast!("math.pow", f64::powf) => "(base: number, exponent: number) -> number",
        fast!("math.rad", |degrees: f64| degrees * DEGREE) => "(degrees: number) -> number",
        fast!("math.random", random::random, (_, _))
            => "() -> number" or "(max: number) -> number" or "(min: number, max: number) -> number",
        leaf!("math.randomseed", random::set_seed) => "(seed: number) -> ()",
        fast!("math.round", round) => "(x: number) -> number",
        fast!("math.sign", sign) => "(x: number) -> number",
        fast!("math.sin", f64::sin) => "(radians: number) -> number",
        fast!("math.sinh", f64::sinh) => "(x: number) -> number",
        fast!("math.sqrt", f64::sqrt) => "(x: number) -> number",
        fast!("math.tan", f64::tan) => "(radians: number) -> number",
        fast!("math.tanh", f64::tanh) => "(x: number) -> number",
    ],
    constants: &[
        ("e", Constant::Number(consts::E)),
        ("huge", Constant::Number(f64::INFINITY)),
        ("nan", Constant::Number(f64::NAN)),
        ("phi", Constant::Number(consts::GOLDEN_RATIO)),
        ("pi", Constant::Number(consts::PI)),
        ("sqrt2", Constant::Number(consts::SQRT_2)),
        ("tau", Constant::Number(consts::TAU)),
    ],
    finish: |vm, _| {
        random::seed_unpredictably(vm);
        Ok(())
    },
    ..Library::EMPTY
};

/// One degree, in radians.
const DEGREE: f64 = consts::PI / 180.0;

/// The smaller of the two, or `a` if they tie or either is NaN.
#[inline(always)]
pub(crate) fn smaller<T: PartialOrd>(a: T, b: T) -> T {
    if b < a { b } else { a }
}

/// The larger of the two, or `a` if they tie or either is NaN.
#[inline(always)]
pub(crate) fn larger<T: PartialOrd>(a: T, b: T) -> T {
    if b > a { b } else { a }
}

#[inline(always)]
pub(crate) fn minimum<'a, T: Argument<'a> + PartialOrd>(first: T, rest: Arguments<'a>) -> Result<T> {
    fold(first, rest, smaller)
}

#[inline(always)]
pub(crate) fn maximum<'a, T: Argument<'a> + PartialOrd>(first: T, rest: Arguments<'a>) -> Result<T> {
    fold(first, rest, larger)
}

#[inline(always)]
pub(crate) fn clamp<T: PartialOrd>(x: T, lowest: T, highest: T) -> Result<T> {
    if lowest <= highest {
        Ok(smaller(larger(x, lowest), highest))
    } else {
        Err(argument_error!(3, "max must be greater than or equal to min"))
    }
}

/// The point a `fraction` of the way from `start` to `end`. All of the way is exactly `end`, despite rounding.
#[inline(always)]
pub(crate) fn lerp<T>(start: T, end: T, fraction: T) -> T
where
    T: Copy + PartialEq + From<u8> + Add<Output = T> + Sub<Output = T> + Mul<Output = T>,
{
    if fraction == 1.into() { end } else { start + (end - start) * fraction }
}

fn map(x: f64, from_start: f64, from_end: f64, to_start: f64, to_end: f64) -> f64 {
    to_start + (x - from_start) * (to_end - to_start) / (from_end - from_start)
}

#[inline(always)]
pub(crate) fn sign(x: f64) -> f64 {
    f64::from(i32::from(x > 0.0) - i32::from(x < 0.0))
}

/// The nearest whole number, with halves going away from zero.
#[inline(always)]
fn round(x: f64) -> f64 {
    // Adding a whole half would carry the number just below one half up to 1.
    number::floor(x.abs() + const { 0.5f64.next_down() }).copysign(x)
}

/// The whole part and the fraction, each with the sign of `x`.
#[inline(always)]
fn split(x: f64) -> (f64, f64) {
    let whole = number::floor(x.abs());
    let fraction = if x.is_infinite() { 0.0 } else { x.abs() - whole };
    (whole.copysign(x), fraction.copysign(x))
}

#[inline(always)]
fn remainder(a: f64, b: f64) -> f64 {
    // The general routine works a bit at a time, and most operands are whole.
    let (whole_a, whole_b) = (number::to_i64(a), number::to_i64(b));
    if whole_a as f64 == a && whole_b as f64 == b && whole_b > 0 {
        ((whole_a % whole_b) as f64).copysign(a)
    } else {
        a % b
    }
}

#[inline(always)]
fn logarithm(x: f64, base: Option<f64>) -> f64 {
    match base {
        None => x.ln(),
        Some(2.0) => x.log2(),
        Some(10.0) => x.log10(),
        Some(base) => x.ln() / base.ln(),
    }
}
