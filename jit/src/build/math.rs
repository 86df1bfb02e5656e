//! `math`, inline.

use std::f64::consts::PI;

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::I64;

use super::Builder;
use super::arithmetic::power;
use super::state::{Range, Val};

extern "C" fn angle(y: f64, x: f64) -> f64 {
    y.atan2(x)
}

macro_rules! pure_functions {
    ($name:expr; $($function:ident = $method:ident)*) => {
        match $name {
            $(stringify!($function) => {
                extern "C" fn call(x: f64) -> f64 {
                    x.$method()
                }
                Some(call as *const () as usize)
            })*
            _ => None,
        }
    };
}

impl Builder<'_> {
    /// `a` or `b`, whichever is further in the direction of `condition`, and `a` if they tie.
    fn extreme(&mut self, a: Val, b: Val, is_maximum: bool) -> Val {
        if let (Val::Whole(x, first), Val::Whole(y, second)) = (a, b) {
            let (opcode, pick): (_, fn(i64, i64) -> i64) =
                if is_maximum { (Opcode::Smax, i64::max) } else { (Opcode::Smin, i64::min) };
            return Val::Whole(self.binary(opcode, x, y), Range(pick(first.0, second.0), pick(first.1, second.1)));
        }
        let (a, b) = (self.number(a), self.number(b));
        let (low, high) = if is_maximum { (a, b) } else { (b, a) };
        let is_better = self.compare_floats(FloatCC::LessThan, low, high);
        Val::Number(self.select(is_better, b, a))
    }

    pub(super) fn math_function(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
        let result = match (name, arguments) {
            ("floor" | "ceil" | "round", &[whole @ Val::Whole(..)]) => return Some(whole),
            ("abs", &[Val::Whole(whole, range)]) => {
                return Some(Val::Whole(self.map(Opcode::Iabs, whole), Range(0, range.0.abs().max(range.1.abs()))));
            }
            ("min" | "max", &[first, ref rest @ ..]) if !rest.is_empty() => {
                return Some(rest.iter().fold(first, |best, &next| self.extreme(best, next, name == "max")));
            }
            ("clamp", &[value, lowest, highest]) => {
                let (low, high) = (self.number(lowest), self.number(highest));
                let is_ordered = self.compare_floats(FloatCC::LessThanOrEqual, low, high);
                self.guard(is_ordered, true);
                let raised = self.extreme(value, lowest, true);
                return Some(self.extreme(raised, highest, false));
            }
            ("floor" | "ceil" | "abs" | "sqrt", &[x]) => {
                let opcode = [("floor", Opcode::Floor), ("ceil", Opcode::Ceil), ("abs", Opcode::Fabs)]
                    .into_iter()
                    .find(|entry| entry.0 == name);
                let x = self.number(x);
                self.map(opcode.map_or(Opcode::Sqrt, |entry| entry.1), x)
            }
            ("round", &[x]) => {
                let x = self.number(x);
                let size = self.map(Opcode::Fabs, x);
                let raised = self.with(Opcode::Fadd, size, 0.5f64.next_down().to_bits());
                let whole = self.map(Opcode::Floor, raised);
                self.binary(Opcode::Fcopysign, whole, x)
            }
            ("sign", &[x]) => {
                let (x, zero) = (self.number(x), self.float(0.0));
                let [above, below] = [(zero, x), (x, zero)].map(|(low, high)| {
                    let holds = self.compare_floats(FloatCC::LessThan, low, high);
                    self.unary(Opcode::Uextend, I64, holds)
                });
                return Some(Val::Whole(self.binary(Opcode::Isub, above, below), Range(-1, 1)));
            }
            ("rad" | "deg", &[x]) => {
                let x = self.number(x);
                self.with(if name == "rad" { Opcode::Fmul } else { Opcode::Fdiv }, x, (PI / 180.0).to_bits())
            }
            ("lerp", &[start, end, fraction]) => {
                let ([start, end, fraction], one) = ([start, end, fraction].map(|x| self.number(x)), self.float(1.0));
                let (distance, is_there) =
                    (self.binary(Opcode::Fsub, end, start), self.compare_floats(FloatCC::Equal, fraction, one));
                let part = self.binary(Opcode::Fmul, distance, fraction);
                let between = self.binary(Opcode::Fadd, start, part);
                self.select(is_there, end, between)
            }
            ("pow" | "atan2", &[a, b]) => {
                let operands = [a, b].map(|x| self.number(x));
                self.call_pure(if name == "pow" { power as *const () } else { angle as *const () } as usize, &operands)
            }
            (_, &[x]) => {
                let function = pure_functions!(name; sin = sin cos = cos tan = tan asin = asin acos = acos atan = atan
                    exp = exp log = ln log10 = log10 sinh = sinh cosh = cosh tanh = tanh)?;
                let x = self.number(x);
                self.call_pure(function, &[x])
            }
            _ => return None,
        };
        Some(Val::Number(result))
    }
}
