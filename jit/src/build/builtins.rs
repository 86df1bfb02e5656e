//! Library functions that are compiled inline, by name.
//!
//! Each is a second implementation of a function in the standard library, for its common case. Anything else fails a
//! guard, and the function itself is called. `None` means that before any code has been emitted that matters.

use std::f64::consts::PI;

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{I32, I64};
use luwu_vm::tier::{self, Seen, helpers, layout, tag};
use luwu_vm::{Builtin, Metamethod, Role, Type};

use super::Builder;
use super::arithmetic::power;
use super::state::{Range, Val};
use crate::ir::{self, Memory, Node, memory};

/// What a leaf function may write.
pub fn effects(name: &str) -> Memory {
    match name.split_once('.') {
        Some(("math" | "string" | "bit32" | "integer" | "vector" | "utf8", _))
        | Some(("table", "concat" | "unpack" | "pack" | "create")) => 0,
        None if matches!(
            name,
            "pairs" | "ipairs" | "next" | "select" | "tostring" | "tonumber" | "typeof" | "rawget" | "rawequal"
        ) =>
        {
            0
        }
        Some(("buffer", _)) => memory::BUFFER,
        Some(("table", _)) => memory::TABLES,
        _ => !memory::STACK,
    }
}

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
    /// The results of calling `builtin`, which is in the unit's register `origin`, with the `count` values above it.
    pub(super) fn builtin(
        &mut self,
        builtin: &'static Builtin,
        origin: usize,
        count: usize,
        wanted: Option<usize>,
    ) -> Option<Vec<Val>> {
        let (library, name) = builtin.name().split_once('.').unwrap_or(("", builtin.name()));
        let kept = match builtin.name() {
            "select" | "assert" => count,
            "setmetatable" | "getmetatable" | "type" | "typeof" | "unpack" | "table.unpack" => count.min(1),
            _ => 0,
        };
        self.real_values(origin + 1 + kept, count - kept);
        let arguments = &(origin + 1..=origin + count).map(|index| self.read_at(index)).collect::<Vec<_>>()[..];
        match self.site().strikes() {
            0 => {}
            1 if library == "string" && wanted == Some(1) => return Some(vec![self.any_character(name, arguments)?]),
            _ => return None,
        }
        match library {
            "" if builtin.role() == Role::Select => self.select_arguments(arguments),
            "" if matches!(name, "pairs" | "ipairs") => {
                self.start_iteration(origin, name == "pairs", *arguments.first()?)
            }
            "" if name == "unpack" => self.table_function(name, arguments),
            "" => self.base_function(name, arguments),
            "buffer" => self.buffer_function(name, arguments),
            "table" => self.table_function(name, arguments),
            "math" => Some(vec![self.math_function(name, arguments)?]),
            "bit32" => Some(vec![self.bit32_function(name, arguments)?]),
            "integer" => Some(vec![self.integer_function(name, arguments)?]),
            "vector" => Some(vec![self.vector_function(name, arguments)?]),
            "string" => Some(vec![self.string_function(name, arguments)?]),
            _ => None,
        }
    }

    fn select_arguments(&mut self, arguments: &[Val]) -> Option<Vec<Val>> {
        match *arguments.first()? {
            selector if self.is_hash_sign(selector) => Some(vec![self.whole(arguments.len() as i64 - 1)]),
            Val::Whole(_, range) => {
                Some(arguments.get(usize::try_from(range.only()?).ok().filter(|&first| first > 0)?..)?.to_vec())
            }
            _ => None,
        }
    }

    fn start_iteration(&mut self, origin: usize, visits_all: bool, table: Val) -> Option<Vec<Val>> {
        let (table, this) = (self.expect(table, tag::TABLE), self.read_at(origin));
        let this = self.payload(this, tag::NATIVE);
        let iterator = self.load_value(this, layout::NATIVE_UPVALUES, memory::STACK);
        Some(vec![iterator, table, if visits_all { self.nil() } else { self.whole(0) }])
    }

    fn base_function(&mut self, name: &str, arguments: &[Val]) -> Option<Vec<Val>> {
        match (name, arguments) {
            ("assert", &[condition, ..]) => {
                let holds = self.is_truthy(condition);
                self.guard(holds, true);
                Some(arguments.to_vec())
            }
            ("type", &[value]) => Some(vec![self.type_name(value)]),
            ("typeof", &[value])
                if !self.site().has_any(0, 1 << tag::USERDATA | 1 << tag::POINTER)
                    && !self.request.has_renamed_types =>
            {
                for tag in [tag::USERDATA, tag::POINTER] {
                    let matches = self.has_tag(value, tag);
                    self.guard(matches, false);
                }
                Some(vec![self.type_name(value)])
            }
            ("setmetatable", &[table, metatable]) if self.site().has_only(1, tag::TABLE) => {
                let metatable = self.payload(metatable, tag::TABLE);
                if let Val::Virtual(tag::TABLE, id) = table {
                    let none = self.word(0);
                    self.state.virtuals.get_mut(&id).filter(|table| table.table == none)?.table = metatable;
                    return Some(vec![table]);
                }
                (!self.site().has_seen(Seen::METATABLES)).then_some(())?;
                let address = self.payload(table, tag::TABLE);
                let (old, flags) =
                    (self.metatable_of(address), self.load_byte(address, layout::FLAGS, memory::VOLATILE));
                let (is_plain, is_fresh) =
                    (self.is(old, 0), self.lacks(flags, layout::FROZEN | layout::WATCHED | layout::SCANNED));
                self.guard(is_plain, true);
                self.guard(is_fresh, true);
                self.store(address, layout::TABLE_METATABLE, metatable);
                self.clobber(memory::METATABLE);
                self.assume(ir::Op::Load(Opcode::Load, layout::TABLE_METATABLE, memory::METATABLE), address, metatable);
                Some(vec![Val::Tagged(tag::TABLE, address)])
            }
            ("getmetatable", &[table]) if self.site().has_only(0, tag::TABLE) => {
                let metatable = self.metatable_of_value(table);
                self.expect_lacks(metatable, &[Metamethod::Metatable]);
                let (is_null, nil, tag) = (self.is(metatable, 0), self.word(0), self.word(tag::TABLE.into()));
                let head = self.select(is_null, nil, tag);
                Some(vec![self.boxed(head, metatable)])
            }
            ("rawget", &[table, key]) => {
                let (table, [head, payload]) = (self.payload(table, tag::TABLE), self.words(key));
                let found = self.helper(helpers::get_raw(), &[table, head, payload]);
                Some(vec![self.load_any(found, 0)])
            }
            ("tostring", &[value]) if self.site().has_only(0, tag::SHORT_STRING) => {
                let (string, metatable) = (
                    self.expect(value, tag::SHORT_STRING),
                    self.load_vm(layout::type_metatable(Type::String), memory::LOOKUP),
                );
                self.expect_lacks(metatable, &[Metamethod::ToString]);
                Some(vec![string])
            }
            ("tonumber", &[value]) if self.site().has_only(0, tag::NUMBER) => {
                Some(vec![self.expect(value, tag::NUMBER)])
            }
            _ => None,
        }
    }

    fn type_name(&mut self, value: Val) -> Val {
        let tag = self.tag_of(value);
        let name = match self.bits_of(tag) {
            Some(tag) => self.word(self.request.type_names.0.get(tag as usize).copied().unwrap_or(0)),
            None => {
                let (index, names) = (self.unary(Opcode::Uextend, I64, tag), self.word(self.request.type_names.1));
                let entry = self.item(names, index, 3);
                self.load(entry, 0, memory::IMMUTABLE)
            }
        };
        Val::Tagged(tag::SHORT_STRING, name)
    }

    fn table_function(&mut self, name: &str, arguments: &[Val]) -> Option<Vec<Val>> {
        if let ("unpack", &[Val::Virtual(tag::TABLE, id)]) = (name, arguments) {
            let elements = self.state.virtuals[&id].elements.clone();
            (self.state.registers.len() + elements.len() <= tier::MAX_SLOTS).then_some(())?;
            return Some(elements.into_iter().map(|element| self.expect_present(element)).collect());
        }
        if let ("remove", &[table]) = (name, arguments) {
            let table = self.payload(table, tag::TABLE);
            self.expect_flags_clear(table, layout::FROZEN);
            return Some(vec![self.pop(table)]);
        }
        let ("insert", &[table, value]) = (name, arguments) else { return None };
        let table = self.payload(table, tag::TABLE);
        self.expect_flags_clear(table, layout::FROZEN);
        // The store falls back to an assignment, which would honour `__newindex`.
        self.expect_free_of(table, &[Metamethod::NewIndex]);
        let index = self.border(table);
        self.put_element(table, index, value, false);
        Some(Vec::new())
    }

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

    fn math_function(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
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

    /// The byte of a string at a position that is within it.
    fn byte_at(&mut self, string: Val, position: Val) -> Node {
        let (string, position) = (self.string(string), self.integral(position).0);
        let (index, length) =
            (self.with(Opcode::Isub, position, 1), self.load_count(string, layout::STRING_LENGTH, memory::IMMUTABLE));
        self.guard_compare(IntCC::UnsignedLessThan, index, length);
        self.load_byte_of(string, index)
    }

    /// The byte of a string at an index that is within it, or at the end of an inline one.
    pub(super) fn load_byte_of(&mut self, string: Node, index: Node) -> Node {
        let kind = self.load_byte(string, layout::KIND, memory::STACK);
        let (is_inline, mut bytes) =
            (self.is(kind, layout::INLINE_STRING), self.with(Opcode::Iadd, string, layout::STRING_BYTES as u64));
        if self.site().has_seen(Seen::VIEWS) {
            // An inline string has at least a word there too, so this can be loaded either way.
            let indirect = self.load(string, layout::STRING_BYTES, memory::STACK);
            bytes = self.select(is_inline, bytes, indirect);
        } else {
            self.guard(is_inline, true);
        }
        let address = self.binary(Opcode::Iadd, bytes, index);
        self.load_as(Opcode::Uload8, I64, address, 0, memory::STACK)
    }

    fn character(&mut self, byte: Node) -> Val {
        let vm = self.vm();
        let entry = self.item(vm, byte, 3);
        Val::Tagged(tag::SHORT_STRING, self.load(entry, layout::CHARACTERS, memory::IMMUTABLE))
    }

    /// `byte` or `sub` of one position, which may be past the end.
    fn any_character(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
        let (string, position) = self.one_position(name, arguments)?;
        let (string, position) = (self.string(string), self.integral(position));
        let position = self.within(position, Range(1, Range::I32.1));
        let (index, length) =
            (self.with(Opcode::Isub, position, 1), self.load_count(string, layout::STRING_LENGTH, memory::IMMUTABLE));
        let (is_inside, done, outside) =
            (self.compare(IntCC::UnsignedLessThan, index, length), self.fork(&[I64, I64]), self.label(&[]));
        self.divert(is_inside, false, outside);
        let byte = self.load_byte_of(string, index);
        let found = if name == "byte" { Val::Whole(byte, Range(0, 255)) } else { self.character(byte) };
        let found = self.words(found);
        self.jump(done, &found);
        self.bind(outside);
        let missing = if name == "byte" {
            self.nil()
        } else {
            Val::Tagged(tag::SHORT_STRING, self.word(self.request.empty_string))
        };
        let missing = self.words(missing);
        let joined = self.join(done, &missing);
        Some(if name == "byte" { self.boxed(joined[0], joined[1]) } else { Val::Tagged(tag::SHORT_STRING, joined[1]) })
    }

    /// The string and the position of a call of `byte` or `sub` that has always been for one.
    fn one_position(&mut self, name: &str, arguments: &[Val]) -> Option<(Val, Val)> {
        match (name, arguments) {
            _ if self.site().has_seen(Seen::MISSES) => None,
            ("byte" | "sub", &[string, first, last]) => {
                let (first, last) = (self.integral(first), self.integral(last).0);
                self.guard_compare(IntCC::Equal, first.0, last);
                Some((string, Val::Whole(first.0, first.1)))
            }
            ("byte", &[string, position]) => Some((string, position)),
            ("byte", &[string]) => Some((string, self.whole(1))),
            _ => None,
        }
    }

    fn string_function(&mut self, name: &str, arguments: &[Val]) -> Option<Val> {
        let (string, position) = match (name, arguments) {
            ("len", &[string]) => {
                let string = self.string(string);
                return Some(Val::Whole(
                    self.load_count(string, layout::STRING_LENGTH, memory::IMMUTABLE),
                    Range::LENGTH,
                ));
            }
            ("char", &[code]) => {
                let code = self.integral(code);
                let byte = self.within(code, Range(0, 255));
                return Some(self.character(byte));
            }
            _ => self.one_position(name, arguments)?,
        };
        let byte = self.byte_at(string, position);
        Some(if name == "byte" { Val::Whole(byte, Range(0, 255)) } else { self.character(byte) })
    }

    /// A number's low 32 bits, as `bit32` and `buffer` take them.
    pub(super) fn bits(&mut self, value: Val) -> Node {
        let wide = match self.expect(value, tag::NUMBER) {
            Val::Whole(whole, _) => whole,
            number => {
                let number = self.number(number);
                let wide = self.unary(Opcode::FcvtToSintSat, I64, number);
                // Anything too large has no low bits, but has saturated to all ones.
                let is_saturated = self.is(wide, i64::MAX as u64);
                self.guard(is_saturated, false);
                wide
            }
        };
        self.unary(Opcode::Ireduce, I32, wide)
    }
}
