//! Rust values as userdata: their members, their borrows and their drops.

use std::cell::Cell;
use std::rc::Rc;

use luwu::{
    AnyUserdata, Function, Luwu, MetaMethod, Result, Table, Userdata, UserdataFields, UserdataMethods, UserdataRef,
    UserdataRefMut,
};

use crate::{OnDrop, message, panic_message, stressed};

#[derive(Debug, PartialEq)]
struct Tank(f64);

impl Userdata for Tank {
    fn add_fields(fields: &mut UserdataFields<Self>) {
        fields.add_field("unit", "litre");
        fields.add_field_method_get("level", |_, tank| Ok(tank.0));
        fields.add_field_method_set("level", |_, tank, level| {
            tank.0 = level;
            Ok(())
        });
    }

    fn add_methods(methods: &mut UserdataMethods<Self>) {
        methods.add_method("look", |_, _, visitor: Function| visitor.call::<()>(()));
        methods.add_method_mut("change", |_, _, visitor: Function| visitor.call::<()>(()));
        methods.add_method_mut("explode", |_, _, ()| -> Result<()> { panic!("boom") });
        methods.add_method_mut("drain", |_, tank, mut other: UserdataRefMut<Tank>| {
            tank.0 += std::mem::take(&mut other.0);
            Ok(())
        });
        methods.add_function("new", |_, level| Ok(Tank(level)));
        methods.add_meta_method(MetaMethod::ToString, |_, tank, ()| Ok(format!("{} l", tank.0)));
        methods.add_meta_method(MetaMethod::Eq, |_, tank, other: UserdataRef<Tank>| Ok(*tank == *other));
        methods.add_meta_function(MetaMethod::Mul, |_, (by, tank): (f64, UserdataRef<Tank>)| Ok(Tank(by * tank.0)));
    }
}

struct List(Vec<u8>);

impl Userdata for List {
    fn add_methods(methods: &mut UserdataMethods<Self>) {
        methods.add_method("count", |_, list, ()| Ok(list.0.len()));
        methods.add_meta_method(MetaMethod::Index, |_, list, index: usize| Ok(list.0.get(index).copied()));
        methods.add_meta_method_mut(MetaMethod::NewIndex, |_, list, (index, item): (usize, u8)| {
            list.0.insert(index, item);
            Ok(())
        });
    }
}

struct Holder<T>(T);

impl<T: 'static> Userdata for Holder<T> {
    fn add_methods(methods: &mut UserdataMethods<Self>) {
        methods.add_method("size", |_, holder, ()| Ok(size_of_val(&holder.0)));
    }
}

fn with_tank() -> Result<(Luwu, AnyUserdata)> {
    let luwu = stressed();
    let tank = luwu.create_userdata(Tank(2.0))?;
    luwu.globals()?.set("tank", &tank)?;
    luwu.globals()?.set("list", List(vec![7]))?;
    Ok((luwu, tank))
}

#[test]
fn scripts_reach_each_kind_of_member() -> Result<()> {
    let (luwu, tank) = with_tank()?;
    luwu.load("tank.level += 1; other = tank.new(4); tank:drain(other); list[1] = 8").exec()?;
    for (expression, expected) in [
        ("`{tank.level} {other.level} {tank.unit} {tank.missing}`", "7 0 litre nil"),
        ("`{2 * tank} {tank == tank.new(7)} {typeof(tank)}`", "14 l true Tank"),
        ("`{list:count()} {list[0]} {list[1]} {list[2]}`", "2 7 8 nil"),
        ("getmetatable(tank)", "The metatable is locked"),
    ] {
        assert_eq!(luwu.load(expression).eval::<String>()?, expected);
    }
    assert_eq!((tank.is::<Tank>()?, tank.is::<List>()?, tank.borrow::<Tank>()?.0), (true, false, 7.0));
    Ok(())
}

#[test]
fn misuse_is_an_error_that_says_what_is_wrong() -> Result<()> {
    let (luwu, _) = with_tank()?;
    for (source, expected) in [
        ("tank.unit = 1", "Tank has no writable field 'unit'"),
        ("tank.level = {}", "invalid value for field 'level' (number expected, got table)"),
        ("tank.look(list, print)", "invalid argument #1 (Tank expected, got List)"),
        ("tank.look(newproxy(), print)", "invalid argument #1 (Tank expected, got userdata)"),
        ("tank.look()", "missing argument #1 (Tank expected)"),
        ("tank:drain(5)", "invalid argument #2 (Tank expected, got number)"),
        ("tank:drain(tank)", "Tank is already borrowed"),
        ("tank:look(function() tank.level = 1 end)", "Tank is already borrowed"),
        ("tank:change(function() local _ = tank.level end)", "Tank is already borrowed"),
    ] {
        assert_eq!(message(luwu.load(source).exec()), format!("chunk:1: {expected}"), "{source}");
    }
    assert_eq!(panic_message(|| luwu.load("tank:explode()").exec()), "boom");
    luwu.load("tank:look(function() assert(tank.level == 2) end); tank.level = 3").exec()
}

#[test]
fn the_hosts_borrows_hold_against_scripts_and_outlast_the_vm() -> Result<()> {
    let (luwu, tank) = with_tank()?;
    let shared = tank.borrow::<Tank>()?;
    assert_eq!(luwu.load("tank.level").eval::<f64>()?, 2.0);
    assert!(luwu.load("tank.level = 1").exec().is_err() && tank.take::<Tank>().is_err());
    drop(shared);

    let mut exclusive = tank.borrow_mut::<Tank>()?;
    exclusive.0 = 5.0;
    assert!(luwu.load("return tank.level").exec().is_err() && tank.borrow::<Tank>().is_err());
    drop(exclusive);
    assert_eq!(tank.take::<Tank>()?, Tank(5.0));
    assert_eq!(message(luwu.load("return tank.level").exec()), "chunk:1: Tank has been taken by the host");

    let mut list: UserdataRefMut<List> = luwu.globals()?.get("list")?;
    drop(luwu);
    list.0.push(8);
    assert_eq!(list.0, [7, 8]);
    Ok(())
}

#[test]
fn a_type_without_getters_has_a_table_for_its_index() -> Result<()> {
    let luwu = stressed();
    let holder = luwu.create_userdata(Holder(0_u16))?;
    assert!(luwu.metatable(&holder)?.unwrap().raw_get::<Table>("__index")?.contains_key("size")?);
    let script = luwu.load("local a, b = ...; return `{typeof(a)} {a:size()} {b:size()} {(pcall(a.size, b))}`");
    assert_eq!(script.call::<String>((holder, Holder(0_u32)))?, "Holder 2 4 false");
    Ok(())
}

#[test]
fn every_value_is_dropped_once_even_if_several_drops_panic() -> Result<()> {
    let (luwu, drops) = (Luwu::new(), Rc::new(Cell::new(0)));
    let counted = |panics: bool| {
        let drops = drops.clone();
        Holder(OnDrop(move || {
            drops.set(drops.get() + 1);
            assert!(!panics, "boom");
        }))
    };
    luwu.globals()?.set("kept", counted(false))?;
    drop(luwu.create_sequence_from([counted(true), counted(true), counted(false)])?);
    assert_eq!((panic_message(|| luwu.gc_collect()), drops.get()), ("boom", 3));
    assert_eq!(luwu.load("typeof(kept)").eval::<String>()?, "Holder");
    drop(luwu);
    assert_eq!(drops.get(), 4);
    Ok(())
}

/// Its field hides its method of the same name.
struct Gauge(f64);

impl Userdata for Gauge {
    fn add_fields(fields: &mut UserdataFields<Self>) {
        fields.add_field_method_get("level", |_, gauge| Ok(-gauge.0));
        fields.add_field_method_get("size", |luwu, _| luwu.create_function(|_, ()| Ok("field")));
    }

    fn add_methods(methods: &mut UserdataMethods<Self>) {
        methods.add_method("size", |_, _, ()| Ok("method"));
        methods.add_method("count", |_, gauge, ()| Ok(gauge.0));
    }
}

#[test]
fn one_instruction_serves_objects_of_many_kinds() -> Result<()> {
    let script = "
        local tank, gauge, list, holder = ...
        local record = setmetatable({ level = 0 }, { __index = { count = function() return 9 end } })
        local function level(object) return object.level end
        local function fill(object, level) object.level = level end
        local function count(object) return object:count() end
        local function size(object) return object:size() end
        for _, run in { 1000, 1 } do
            for _ = 1, 8 do
                for i = 1, run do fill(tank, i) assert(level(tank) == i and count(gauge) == 3 and size(holder) == 1) end
                for i = 1, run do fill(record, i) assert(level(record) == i and count(record) == 9) end
                for _ = 1, run do assert(level(gauge) == -3 and count(list) == 1 and size(gauge) == 'field') end
                assert(not pcall(fill, gauge, 1) and not pcall(count, tank) and not pcall(level, 1))
            end
        end";
    Luwu::new().load(script).call((Tank(0.0), Gauge(3.0), List(vec![7]), Holder(0_u8)))
}

#[test]
fn a_value_may_need_any_alignment() -> Result<()> {
    #[repr(align(64))]
    struct Wide(u8);

    let (luwu, wide) = (Luwu::new(), Wide(5));
    let read = luwu.create_function(move |_, ()| Ok((std::ptr::from_ref(&wide).addr() % 64, wide.0)))?;
    assert_eq!(read.call::<(usize, u8)>(())?, (0, 5));
    assert_eq!(luwu.load("return (...):size()").call::<usize>(Holder(Wide(0)))?, 64);
    Ok(())
}
