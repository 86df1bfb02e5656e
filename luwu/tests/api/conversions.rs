//! Rust's values as Luwu's, and back.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;

use luwu::{
    FromLuwu, FromLuwuMulti, Integer, IntoLuwu, IntoLuwuMulti, LightUserdata, Luwu, MultiValue, Result, Table, Value,
    Variadic, Vector,
};

use crate::{message, stressed};

#[track_caller]
fn check<T: IntoLuwu + FromLuwu + Clone + PartialEq + Debug>(value: T, type_name: &str) {
    let luwu = stressed();
    let outcome: (String, T) = luwu.load("return type(...), ...").call(value.clone()).unwrap();
    assert_eq!(outcome, (type_name.to_owned(), value.clone()));

    let by_hand = value.clone().into_luwu(&luwu).unwrap();
    assert_eq!(by_hand.type_name(), type_name);
    assert_eq!(T::from_luwu(by_hand, &luwu).unwrap(), value);
}

#[test]
fn values_come_back_as_they_went() {
    check(true, "boolean");
    check(-1.5_f64, "number");
    check(0.1_f32, "number");
    check(u32::MAX, "number");
    check(i64::MIN, "number");
    check(1_u64 << 63, "number");
    check(Integer(i64::MAX), "integer");
    check(Vector::new(1.0, -2.0, 0.5), "vector");
    check(LightUserdata { address: 16, tag: 3 }, "userdata");
    check("é\0".repeat(40), "string");
    check(None::<i32>, "nil");
    check(Value::None, "none");
    check(vec![vec!["a".to_owned()], vec![]], "table");
    check([1, 2, 3], "table");
    check(HashMap::from([("k".to_owned(), vec![1.5])]), "table");
    check(BTreeMap::from([(10, true), (-1, false)]), "table");
}

#[test]
fn integers_are_never_rounded_or_wrapped() -> Result<()> {
    let luwu = stressed();
    assert_eq!(message(luwu.load("1.5").eval::<u8>()), "whole number from 0 to 255 expected, got 1.5");
    for source in ["-1", "2 ^ 64", "0 / 0", "math.huge", "-1i", "{}"] {
        assert!(luwu.load(source).eval::<u64>().is_err(), "{source}");
    }
    assert!(luwu.load("2 ^ 63").eval::<i64>().is_err() && luwu.load("2 ^ 31").eval::<i32>().is_err());
    assert_eq!(luwu.load("9007199254740993i, '0x10', -0").eval::<(i64, i8, u8)>()?, ((1 << 53) + 1, 16, 0));
    for inexact in [i64::MAX, (1 << 53) + 1] {
        assert_eq!(
            message(inexact.into_luwu(&luwu)),
            format!("a value that a number holds exactly expected, got {inexact}")
        );
    }
    Ok(())
}

#[test]
fn a_mismatch_names_both_types() {
    let luwu = stressed();
    assert_eq!(message(luwu.load("1i").eval::<f64>()), "number expected, got integer");
    assert_eq!(message(luwu.load("1").eval::<Integer>()), "integer expected, got number");
    assert_eq!(message(luwu.load("").eval::<Table>()), "table expected, got nil");
    assert_eq!(message(luwu.load("{ 1, print }").eval::<Vec<String>>()), "string expected, got function");
    assert_eq!(message(luwu.load("{ 1 }").eval::<[i32; 2]>()), "2 elements expected, got 1");
    assert_eq!(message(luwu.load(r"'\xFF'").eval::<String>()), "UTF-8 text expected, got other bytes");
}

#[test]
fn lists_are_padded_cut_and_spread() -> Result<()> {
    let luwu = stressed();
    let echo = luwu.load("return ...").into_function()?;
    assert_eq!(echo.call::<(i32, Option<i32>, bool)>(1)?, (1, None, false));
    assert_eq!(echo.call::<i32>((1, 2, 3))?, 1);
    let (first, rest): (String, Variadic<i32>) = echo.call((1, (2, Variadic((3..=500).collect()))))?;
    assert_eq!((&*first, rest.0), ("1", (2..=500).collect()));
    assert_eq!(echo.call::<MultiValue>((Value::Nil, Value::Nil))?.len(), 2);
    assert_eq!(message(echo.call::<()>(Variadic(vec![0; 1_000_001]))), "too many values for one call");
    Ok(())
}

/// Collects garbage whenever it is converted, while its neighbours are in flight.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Collecting(String);

impl IntoLuwu for Collecting {
    fn into_luwu(self, luwu: &Luwu) -> Result<Value> {
        luwu.gc_collect().and_then(|()| self.0.into_luwu(luwu))
    }
}

impl FromLuwu for Collecting {
    fn from_luwu(value: Value, luwu: &Luwu) -> Result<Collecting> {
        luwu.gc_collect().and_then(|()| String::from_luwu(value, luwu).map(Collecting))
    }
}

#[test]
fn a_conversion_may_run_the_collector() -> Result<()> {
    let luwu = stressed();
    let text = |letter: &str| Collecting(letter.repeat(100));
    let echo = luwu.create_function(|_, values: (Collecting, BTreeMap<Collecting, Collecting>)| Ok(values))?;
    let values = || (text("a"), BTreeMap::from([(text("b"), text("c")), (text("d"), text("e"))]));
    assert_eq!(echo.call::<(Collecting, BTreeMap<_, _>)>(values())?, values());
    Ok(())
}

#[test]
fn the_host_can_define_a_list() -> Result<()> {
    #[derive(Debug, PartialEq)]
    struct Point(i32, i32);
    impl IntoLuwuMulti for Point {
        fn into_luwu_multi(self, luwu: &Luwu) -> Result<MultiValue> {
            (self.0, self.1).into_luwu_multi(luwu)
        }
    }
    impl FromLuwuMulti for Point {
        fn from_luwu_multi(values: MultiValue, luwu: &Luwu) -> Result<Point> {
            FromLuwuMulti::from_luwu_multi(values, luwu).map(|(x, y)| Point(x, y))
        }
    }
    let luwu = stressed();
    let swap = luwu.create_function(|_, (name, Point(x, y)): (String, Point)| Ok((name, Point(y, x))))?;
    assert_eq!(swap.call::<(String, Point)>(("p", Point(1, 2)))?, ("p".to_owned(), Point(2, 1)));
    Ok(())
}
