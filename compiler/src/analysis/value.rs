//! Values known at compile time, and the operators on them.
//!
//! Every result is the one that the VM would compute, bit for bit. An operation that could fail or call a metamethod
//! has no result.

use crate::ast::{BinaryOperator, Strings, Symbol, UnaryOperator};

/// The derived equality is the language's `==`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value {
    Nil,
    Boolean(bool),
    Number(f64),
    Integer(i64),
    Vector([f32; 3]),
    String(Symbol),
}

impl Value {
    pub fn is_truthy(self) -> bool {
        !matches!(self, Value::Nil | Value::Boolean(false))
    }

    pub fn unary(self, operator: UnaryOperator, strings: &Strings) -> Option<Value> {
        match (operator, self) {
            (UnaryOperator::Not, _) => Some(Value::Boolean(!self.is_truthy())),
            (UnaryOperator::Negate, Value::Number(number)) => Some(Value::Number(-number)),
            (UnaryOperator::Negate, Value::Vector(vector)) => Some(Value::Vector(vector.map(|component| -component))),
            (UnaryOperator::Length, Value::String(text)) => Some(Value::Number(strings[text].len() as f64)),
            _ => None,
        }
    }

    /// Arithmetic and comparisons.
    pub fn binary(self, operator: BinaryOperator, right: Value) -> Option<Value> {
        use BinaryOperator::{Divide, Equal, Multiply, NotEqual};
        match (operator, self, right) {
            (Equal, ..) => Some(Value::Boolean(self == right)),
            (NotEqual, ..) => Some(Value::Boolean(self != right)),
            (_, Value::Number(left), Value::Number(right)) => on_numbers(operator, left, right),
            (_, Value::Vector(left), Value::Vector(right)) => on_vectors(operator, left, right),
            (Multiply | Divide, Value::Vector(left), Value::Number(right)) => {
                on_vectors(operator, left, [right as f32; 3])
            }
            (Multiply | Divide, Value::Number(left), Value::Vector(right)) => {
                on_vectors(operator, [left as f32; 3], right)
            }
            _ => None,
        }
    }

    pub fn field(self, name: &[u8]) -> Option<Value> {
        let (Value::Vector(vector), [letter]) = (self, name) else { return None };
        let index = b"xyz".iter().position(|axis| axis.eq_ignore_ascii_case(letter))?;
        Some(Value::Number(vector[index].into()))
    }
}

fn on_numbers(operator: BinaryOperator, left: f64, right: f64) -> Option<Value> {
    Some(match operator {
        BinaryOperator::Add => Value::Number(left + right),
        BinaryOperator::Subtract => Value::Number(left - right),
        BinaryOperator::Multiply => Value::Number(left * right),
        BinaryOperator::Divide => Value::Number(left / right),
        BinaryOperator::FloorDivide => Value::Number((left / right).floor()),
        BinaryOperator::Modulo => Value::Number(left - (left / right).floor() * right),
        BinaryOperator::Power => Value::Number(power(left, right)?),
        BinaryOperator::Less => Value::Boolean(left < right),
        BinaryOperator::LessOrEqual => Value::Boolean(left <= right),
        BinaryOperator::Greater => Value::Boolean(left > right),
        BinaryOperator::GreaterOrEqual => Value::Boolean(left >= right),
        _ => return None,
    })
}

fn on_vectors(operator: BinaryOperator, left: [f32; 3], right: [f32; 3]) -> Option<Value> {
    let operation: fn(f32, f32) -> f32 = match operator {
        BinaryOperator::Add => |left, right| left + right,
        BinaryOperator::Subtract => |left, right| left - right,
        BinaryOperator::Multiply => |left, right| left * right,
        BinaryOperator::Divide => |left, right| left / right,
        _ => return None,
    };
    Some(Value::Vector(std::array::from_fn(|axis| operation(left[axis], right[axis]))))
}

/// What the VM computes in place of `pow` for a few constant exponents. It can differ in the last bit, or for -0.
fn power_shortcut(base: f64, exponent: f64) -> Option<f64> {
    match exponent {
        0.5 => Some(base.sqrt()),
        2.0 => Some(base * base),
        3.0 => Some(base * base * base),
        _ => None,
    }
}

/// Whether the result of `^` can depend on this exponent being a constant operand.
pub(crate) fn is_special_exponent(exponent: Value) -> bool {
    matches!(exponent, Value::Number(exponent) if power_shortcut(1.0, exponent).is_some())
}

/// Folds only where it does not matter which way the VM would have gone.
fn power(base: f64, exponent: f64) -> Option<f64> {
    let result = base.powf(exponent);
    power_shortcut(base, exponent).is_none_or(|shortcut| shortcut.to_bits() == result.to_bits()).then_some(result)
}
