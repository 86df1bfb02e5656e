//! Conversions by way of serde.

use std::collections::BTreeMap;
use std::ffi::CString;

use luwu::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{message, stressed};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Point,
    Circle(f64),
    Hidden(Option<u8>),
    Line(i8, i8),
    Group { parts: Vec<Shape> },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Scene {
    title: Option<String>,
    shapes: Vec<Shape>,
    gaps: Vec<Option<bool>>,
    layers: BTreeMap<u8, Option<char>>,
    extremes: (i64, u64, f64),
    bytes: CString,
}

fn read<T: DeserializeOwned>(source: &str) -> Result<T> {
    let luwu = stressed();
    luwu.from_value(luwu.load(source).eval()?)
}

#[test]
fn every_kind_of_data_makes_the_round_trip() -> Result<()> {
    let luwu = stressed();
    let empty = Shape::Group { parts: Vec::new() };
    let scene = Scene {
        title: None,
        shapes: vec![Shape::Point, Shape::Circle(2.0), Shape::Hidden(None), Shape::Line(-1, 1), empty],
        gaps: vec![None, Some(false), None],
        layers: [(1, Some('é')), (2, None)].into(),
        extremes: (i64::MAX, 1 << 63, 1e300),
        bytes: c"\xFF".into(),
    };
    let value = luwu.to_value(&scene)?;
    let script = "local s = ...; return `{s.title} {s.shapes[1]} {s.shapes[2].Circle} {#s.gaps} {type(s.extremes[1])}`";
    assert_eq!(luwu.load(script).call::<String>(&value)?, "nil Point 2 3 integer");
    assert_eq!(luwu.from_value::<Scene>(value)?, scene);
    Ok(())
}

#[test]
fn a_scripts_own_values_are_read_or_refused() -> Result<()> {
    assert_eq!(read::<[f32; 3]>("vector.create(1, 2, 3)")?, [1.0, 2.0, 3.0]);
    assert_eq!(read::<Shape>("{ Group = { parts = {}, draw = print } }")?, Shape::Group { parts: Vec::new() });
    assert!(read::<f64>("-0")?.is_sign_negative());

    assert_eq!(message(read::<u8>("1.5")), "u8 expected, got floating point `1.5`");
    assert_eq!(message(read::<u8>("print")), "u8 expected, got function");
    assert_eq!(message(read::<Vec<u8>>("{ 1, nil, 3 }")), "a sequence expected, got map");
    assert_eq!(message(read::<Shape>("{ Circle = 1, Point = 2 }")), "a table with one key expected, got 2 keys");
    assert!(read::<(u8, u8)>("{ 1, 2, 3 }").is_err() && read::<u8>("256").is_err());
    assert!(stressed().to_value(&u64::MAX).is_err());
    let cycle = "local shape = { Group = {} } shape.Group.parts = { shape } return shape";
    assert!(message(read::<Shape>(cycle)).ends_with("or form a cycle"));
    Ok(())
}
