//! Where a handler's operand comes from. Handlers are generic over it, so the choice is made when code is expanded.

use crate::Value;
use crate::thread::{Place, Register};

/// The operand is a register.
pub(super) const REGISTER: u8 = 0;
/// The operand is the register that the previous instruction wrote, so if it is a number it is also the accumulator.
pub(super) const ACCUMULATOR: u8 = 1;
/// The operand is the instruction's constant.
pub(super) const CONSTANT: u8 = 2;

/// The room in an instruction for a constant: `()` for none, `f64` for a number, or a `Value`.
pub(super) trait Inline: Copy + 'static {
    const IS_PRESENT: bool = true;

    fn new(value: Value<'_>) -> Self;

    fn value<'a>(self) -> Value<'a>;

    /// The constant if there is one, or else the register.
    #[inline(always)]
    fn or_register<'a>(self, regs: Place, register: Register) -> Value<'a> {
        if Self::IS_PRESENT { self.value() } else { regs.at(register).get() }
    }
}

impl Inline for () {
    const IS_PRESENT: bool = false;

    fn new(_: Value<'_>) {}

    #[inline(always)]
    fn value<'a>(self) -> Value<'a> {
        Value::NIL
    }
}

impl Inline for f64 {
    fn new(value: Value<'_>) -> f64 {
        f64::from_bits(value.payload)
    }

    #[inline(always)]
    fn value<'a>(self) -> Value<'a> {
        self.into()
    }
}

impl Inline for Value<'static> {
    fn new(value: Value<'_>) -> Self {
        value.erase()
    }

    #[inline(always)]
    fn value<'a>(self) -> Value<'a> {
        self.erase()
    }
}

#[inline(always)]
pub(super) fn value<'a, const MODE: u8>(regs: Place, register: Register, constant: impl Inline) -> Value<'a> {
    if MODE == CONSTANT { constant.value() } else { regs.at(register).get() }
}

#[inline(always)]
pub(super) fn number<const MODE: u8>(
    regs: Place,
    register: Register,
    constant: impl Inline,
    accumulator: f64,
) -> Option<f64> {
    let number = value::<MODE>(regs, register, constant).as_number()?;
    Some(if MODE == ACCUMULATOR { accumulator } else { number })
}

/// Evaluates `$body` with the constants `$left` and `$right` and the type `$inline` set for a pair of modes, of
/// which at most one is the accumulator and at most one is a constant number.
macro_rules! with_modes {
    ($modes:expr, |$left:ident, $right:ident, $inline:ident| $body:expr) => {
        with_modes!(@each $modes, $left, $right, $inline, $body;
            (ACCUMULATOR, REGISTER, ()) (REGISTER, ACCUMULATOR, ()) (REGISTER, CONSTANT, f64) (ACCUMULATOR, CONSTANT, f64)
            (CONSTANT, REGISTER, f64) (CONSTANT, ACCUMULATOR, f64))
    };
    (@each $modes:expr, $left:ident, $right:ident, $inline:ident, $body:expr; $(($l:ident, $r:ident, $k:ty))*) => {
        match $modes {
            $(($crate::interpreter::operands::$l, $crate::interpreter::operands::$r) => {
                const $left: u8 = $crate::interpreter::operands::$l;
                const $right: u8 = $crate::interpreter::operands::$r;
                type $inline = $k;
                $body
            })*
            _ => {
                const $left: u8 = $crate::interpreter::operands::REGISTER;
                const $right: u8 = $crate::interpreter::operands::REGISTER;
                type $inline = ();
                $body
            }
        }
    };
}

pub(super) use with_modes;
