//! The language's operations in full, written once for the interpreter's slow paths and for native code.
//!
//! None of them runs a metamethod. One that needs to returns the call, and its caller makes it in its own way.

use std::cmp::Ordering;

use crate::meta::MAX_CHAIN;
use crate::{Error, Metamethod, Result, Str, Table, Value, View, Vm, number, operation_error};

/// The longest key that an error message quotes.
const MAX_QUOTED_KEY: usize = 64;

pub(crate) const NOT_TEXT: &str = "'__tostring' must return a string";

/// Whether `..` takes it without a metamethod.
#[inline(always)]
pub(crate) fn is_text(value: Value<'_>) -> bool {
    value.as_string().is_some() || value.as_number().is_some()
}

/// An operation's result, or how to get it.
pub(crate) enum Outcome<'a> {
    Value(Value<'a>),
    /// The result of calling the first value with the other two.
    Call([Value<'a>; 3]),
}

/// Applies an arithmetic metamethod's operation to numbers.
#[inline(always)]
pub(crate) fn number_arithmetic(operation: Metamethod, a: f64, b: f64) -> f64 {
    match operation {
        Metamethod::Add => a + b,
        Metamethod::Sub => a - b,
        Metamethod::Mul => a * b,
        Metamethod::Div => a / b,
        Metamethod::FloorDiv => number::floor(a / b),
        Metamethod::Mod => number::modulo(a, b),
        Metamethod::Pow => a.powf(b),
        _ => -a,
    }
}

/// Applies an arithmetic metamethod's operation to two vectors, or to a vector and a number.
#[inline(always)]
pub(crate) fn vector_arithmetic<'a>(operation: Metamethod, a: Value<'_>, b: Value<'_>) -> Option<Value<'a>> {
    let scales = matches!(operation, Metamethod::Mul | Metamethod::Div | Metamethod::FloorDiv);
    let (a, b) = match (a.as_vector(), b.as_vector()) {
        (Some(a), Some(b)) => (a, b),
        (Some(a), None) if scales => (a, [b.as_number()? as f32; 3]),
        (None, Some(b)) if scales => ([a.as_number()? as f32; 3], b),
        _ => return None,
    };
    let each = |operation: fn(f32, f32) -> f32| [operation(a[0], b[0]), operation(a[1], b[1]), operation(a[2], b[2])];
    let result = match operation {
        Metamethod::Add => each(|a, b| a + b),
        Metamethod::Sub => each(|a, b| a - b),
        Metamethod::Mul => each(|a, b| a * b),
        Metamethod::Div => each(|a, b| a / b),
        Metamethod::FloorDiv => each(|a, b| number::floor(f64::from(a) / f64::from(b)) as f32),
        Metamethod::Negate => each(|a, _| -a),
        _ => return None,
    };
    Some(result.into())
}

impl Table {
    /// `table[key]`, unless a metatable may have a say.
    #[inline(always)]
    pub fn try_index<'a>(&self, vm: &'a Vm, key: Value<'_>) -> Option<Value<'a>> {
        let value = match key.as_short_string() {
            Some(name) => self.get_name(vm, name),
            None => self.get(vm, key),
        };
        (!value.is_nil() || self.is_free_of(Metamethod::Index)).then_some(value)
    }

    /// Whether an assignment to it is sure to be a raw one.
    #[inline(always)]
    pub fn is_assigned_raw(&self) -> bool {
        self.is_free_of(Metamethod::NewIndex)
    }
}

impl Vm {
    /// `object[key]`
    #[inline]
    pub(crate) fn index<'a>(&'a self, mut object: Value<'a>, key: Value<'a>) -> Result<Outcome<'a>> {
        for _ in 0..MAX_CHAIN {
            let own = object.as_table().map(|table| table.get(self, key));
            if let Some(value) = own.filter(|value| !value.is_nil()) {
                return Ok(Outcome::Value(value));
            }
            match self.metamethod(object, Metamethod::Index) {
                Some(handler) if handler.as_function().is_some() => return Ok(Outcome::Call([handler, object, key])),
                Some(next) => object = next,
                None => return own.map(Outcome::Value).ok_or_else(|| self.index_error(object, key)),
            }
        }
        Err(operation_error!("'__index' chain too long; possible loop"))
    }

    /// `object[key] = value`. Returns the `__newindex` function to call instead, and its first argument.
    #[inline]
    pub(crate) fn assign<'a>(
        &'a self,
        mut object: Value<'a>,
        key: Value<'a>,
        value: Value<'a>,
        is_spelled_out: bool,
    ) -> Result<Option<[Value<'a>; 2]>> {
        for _ in 0..MAX_CHAIN {
            let handler = self.metamethod(object, Metamethod::NewIndex);
            if let Some(table) = object.as_table().filter(|table| handler.is_none() || !table.get(self, key).is_nil()) {
                match key.as_string().filter(|_| is_spelled_out) {
                    Some(name) => table.set_named(self, name, value)?,
                    None => table.set(self, key, value)?,
                }
                return Ok(None);
            }
            let handler = handler.ok_or_else(|| self.index_error(object, key))?;
            if handler.as_function().is_some() {
                return Ok(Some([handler, object]));
            }
            object = handler;
        }
        Err(operation_error!("'__newindex' chain too long; possible loop"))
    }

    #[cold]
    fn index_error(&self, object: Value<'_>, key: Value<'_>) -> Error {
        let start = format!("attempt to index {} with ", self.type_name(object));
        self.operation_error(match key.as_string().filter(|key| key.len() <= MAX_QUOTED_KEY) {
            Some(key) => [start.as_bytes(), b"'", crate::until_nul(key.bytes()), b"'"].concat(),
            None => [start.as_bytes(), self.type_name(key).bytes()].concat(),
        })
    }

    #[cold]
    pub(crate) fn missing_method(&self, object: Value<'_>, name: &Str) -> Error {
        self.operation_error(format!("attempt to call missing method '{name}' of {}", self.type_name(object)))
    }

    /// An arithmetic operation. Negation passes its operand twice.
    #[inline]
    pub(crate) fn arithmetic<'a>(&'a self, operation: Metamethod, a: Value<'a>, b: Value<'a>) -> Result<Outcome<'a>> {
        if a.as_table().is_none() && b.as_table().is_none() {
            let [a, b] = [a, b].map(|operand| operand.to_number().map_or(operand, Value::from));
            let number = a.as_number().zip(b.as_number()).map(|(a, b)| number_arithmetic(operation, a, b).into());
            if let Some(result) = number.or_else(|| vector_arithmetic(operation, a, b)) {
                return Ok(Outcome::Value(result));
            }
        }
        self.binary_metamethod(operation, a, b).map(Outcome::Call).ok_or_else(|| {
            let (name, a, b) = (&operation.name()[2..], self.type_name(a), self.type_name(b));
            let operands = if a.bytes() == b.bytes() { a.to_string() } else { format!("{a} and {b}") };
            self.operation_error(format!("attempt to perform arithmetic ({name}) on {operands}"))
        })
    }

    #[inline(always)]
    fn binary_metamethod<'a>(&'a self, operation: Metamethod, a: Value<'a>, b: Value<'a>) -> Option<[Value<'a>; 3]> {
        self.metamethod(a, operation).or_else(|| self.metamethod(b, operation)).map(|handler| [handler, a, b])
    }

    /// The call that gives `a .. b`, when either is neither a string nor a number.
    pub(crate) fn concatenation<'a>(&'a self, a: Value<'a>, b: Value<'a>) -> Result<[Value<'a>; 3]> {
        self.binary_metamethod(Metamethod::Concat, a, b).ok_or_else(|| {
            self.operation_error(format!("attempt to concatenate {} with {}", self.type_name(a), self.type_name(b)))
        })
    }

    /// A comparison's metamethod counts only if both operands have the same one.
    #[inline]
    fn shared_metamethod<'a>(&'a self, operation: Metamethod, a: Value<'a>, b: Value<'a>) -> Option<Outcome<'a>> {
        let handler = self.metamethod(a, operation)?;
        handler.raw_equals(self.metamethod(b, operation)?).then_some(Outcome::Call([handler, a, b]))
    }

    /// `a == b`
    #[inline]
    pub(crate) fn equal<'a>(&'a self, a: Value<'a>, b: Value<'a>) -> Outcome<'a> {
        let is_overloadable = a.tag() == b.tag() && (a.as_table().is_some() || a.as_userdata().is_some());
        let overload = is_overloadable.then(|| self.shared_metamethod(Metamethod::Eq, a, b)).flatten();
        overload.unwrap_or_else(|| Outcome::Value(a.raw_equals(b).into()))
    }

    /// `a < b` or `a <= b`, and whether the outcome has to be negated.
    #[inline]
    pub(crate) fn order<'a>(&'a self, or_equal: bool, a: Value<'a>, b: Value<'a>) -> Result<(Outcome<'a>, bool)> {
        let decide = |ordering: Option<Ordering>| {
            let holds = ordering.is_some_and(|ordering| if or_equal { ordering.is_le() } else { ordering.is_lt() });
            Some((Outcome::Value(holds.into()), false))
        };
        let outcome = match (a.view(), b.view()) {
            (View::Number(a), View::Number(b)) => decide(a.partial_cmp(&b)),
            (View::String(a), View::String(b)) => decide(Some(a.compare(b))),
            _ if a.type_of() != b.type_of() => None,
            _ if or_equal => (self.shared_metamethod(Metamethod::Le, a, b).map(|call| (call, false)))
                .or_else(|| self.shared_metamethod(Metamethod::Lt, b, a).map(|call| (call, true))),
            _ => self.shared_metamethod(Metamethod::Lt, a, b).map(|call| (call, false)),
        };
        outcome.ok_or_else(|| {
            let sign = if or_equal { "<=" } else { "<" };
            self.operation_error(format!("attempt to compare {} {sign} {}", self.type_name(a), self.type_name(b)))
        })
    }

    /// `#value`. The result of a call goes through `check_length`.
    pub(crate) fn length<'a>(&'a self, value: Value<'a>) -> Result<Outcome<'a>> {
        match (value.view(), self.metamethod(value, Metamethod::Len)) {
            (View::String(string), _) => Ok(Outcome::Value(string.len().into())),
            (_, Some(handler)) => Ok(Outcome::Call([handler, value, Value::NIL])),
            (View::Table(table), None) => Ok(Outcome::Value(table.len(self).into())),
            _ => Err(self.unsupported("get length of", value)),
        }
    }

    pub(crate) fn check_length(result: Value<'_>) -> Result<Value<'_>> {
        result.as_number().map(|_| result).ok_or(operation_error!("'__len' must return a number"))
    }

    /// `tostring(value)`, without `__tostring`.
    pub fn display<'a>(&'a self, value: Value<'a>) -> Result<&'a Str> {
        match value.view() {
            View::String(string) => Ok(string),
            View::Nil | View::None => Ok(self.name_of(value.type_of())),
            View::Boolean(boolean) => self.string(if boolean { "true" } else { "false" }),
            View::Number(number) => self.number_string(number),
            View::Integer(integer) => self.string(itoa::Buffer::new().format(integer)),
            View::Vector(vector) => {
                let mut text = self.builder();
                for (component, after) in vector.into_iter().zip([", ", ", ", ""]) {
                    text.push_number(self, component.into())?;
                    text.push(self, after.as_bytes())?;
                }
                text.finish(self)
            }
            _ => self.string(format!("{}: {:#018x}", self.type_name(value), self.disguise(value.payload))),
        }
    }
}
