//! Library functions that are compiled inline, by name.
//!
//! Each is a second implementation of a function in the standard library, for its common case. Anything else fails a
//! guard, and the function itself is called. `None` means that before any code has been emitted that matters.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::types::I64;
use luwu_vm::tier::{self, Seen, helpers, layout, tag};
use luwu_vm::{Builtin, Metamethod, Role, Type};

use super::Builder;
use super::state::Val;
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
            "string" if name == "byte" && matches!((count, wanted), (3, Some(2..=16))) => {
                Some(self.several_bytes(arguments.try_into().ok()?, wanted?))
            }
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
            ("typeof", &[value]) if !self.site().has_any(0, 1 << tag::USERDATA | 1 << tag::POINTER) => {
                for tag in [tag::USERDATA, tag::POINTER] {
                    let matches = self.has_tag(value, tag);
                    self.guard(matches, false);
                }
                let metatable = self.type_metatable(value);
                self.expect_lacks(metatable, &[Metamethod::Type]);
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

    /// The metatable, or null, that all values of this one's type share.
    fn type_metatable(&mut self, value: Val) -> Node {
        let types = (0..tag::CELL).map(|tag| (tier::type_of(tag) as u64) << (4 * tag)).sum();
        let (tag, types, vm) = (self.tag_of(value), self.word(types), self.vm());
        let shift = self.with(Opcode::Ishl, tag, 2);
        let shifted = self.binary(Opcode::Ushr, types, shift);
        let index = self.with(Opcode::Band, shifted, 15);
        let entry = self.item(vm, index, 3);
        self.load(entry, layout::type_metatable(Type::Nil), memory::LOOKUP)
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
}
