//! The `vector` library, and the metatable that names a vector's components. Arithmetic is in single precision.

use luwu_vm::{Arguments, Builtin, Metamethod, Result, Table, Type, Vm, argument_error, fast, leaf, number, until_nul};

use crate::arguments::{Omittable, fold};
use crate::library::{Constant, Library, functions};
use crate::math;

type Vector = [f32; 3];

pub(crate) static LIBRARY: Library = Library {
    name: "vector",
    functions: functions![
        fast!("vector.abs", |vector: Vector| map(vector, f64::abs)) => "(v: vector) -> vector",
        leaf!("vector.angle", angle) => "(a: vector, b: vector, axis: vector?) -> number",
        fast!("vector.ceil", |vector: Vector| map(vector, number::ceil)) => "(v: vector) -> vector",
        fast!("vector.clamp", clamp) => "(v: vector, min: vector, max: vector) -> vector",
        fast!("vector.create", create) => "(x: number, y: number, z: number?) -> vector",
        fast!("vector.cross", cross) => "(a: vector, b: vector) -> vector",
        fast!("vector.dot", |a: Vector, b: Vector| f64::from(dot(a, b))) => "(a: vector, b: vector) -> number",
        fast!("vector.floor", |vector: Vector| map(vector, number::floor)) => "(v: vector) -> vector",
        fast!("vector.lerp", lerp) => "(a: vector, b: vector, fraction: number) -> vector",
        fast!("vector.magnitude", |vector: Vector| f64::from(magnitude(vector))) => "(v: vector) -> number",
        fast!("vector.max", maximum) => "(first: vector, ...vector) -> vector",
        fast!("vector.min", minimum) => "(first: vector, ...vector) -> vector",
        fast!("vector.normalize", normalize) => "(v: vector) -> vector",
        fast!("vector.sign", |vector: Vector| map(vector, math::sign)) => "(v: vector) -> vector",
    ],
    constants: &[("zero", Constant::Vector([0.0; 3])), ("one", Constant::Vector([1.0; 3]))],
    finish: open_metatable,
    ..Library::EMPTY
};

static INDEX: Builtin = leaf!("", component);

fn open_metatable(vm: &Vm, _: &Table) -> Result<()> {
    let metatable = vm.table_with_capacity(0, 1)?;
    metatable.set_field(vm, Metamethod::Index.name(), vm.function(&INDEX)?)?;
    metatable.set_frozen(vm, true);
    vm.set_type_metatable(Type::Vector, Some(metatable));
    Ok(())
}

fn component(vm: &Vm, [x, y, z]: Vector, name: &[u8]) -> Result<f64> {
    match name {
        b"x" | b"X" => Ok(x.into()),
        b"y" | b"Y" => Ok(y.into()),
        b"z" | b"Z" => Ok(z.into()),
        _ => Err(vm.error([b"attempt to index vector with '", until_nul(name), b"'"].concat())),
    }
}

/// Applies an operation that is exact, and so gives the same in either precision, to each component.
#[inline(always)]
fn map([x, y, z]: Vector, operation: impl Fn(f64) -> f64) -> Vector {
    [operation(x.into()) as f32, operation(y.into()) as f32, operation(z.into()) as f32]
}

#[inline(always)]
fn zip(a: Vector, b: Vector, operation: impl Fn(f32, f32) -> f32) -> Vector {
    [operation(a[0], b[0]), operation(a[1], b[1]), operation(a[2], b[2])]
}

#[inline(always)]
fn create(x: f64, y: f64, Omittable(z): Omittable<f64>) -> Vector {
    [x as f32, y as f32, z.unwrap_or(0.0) as f32]
}

#[inline(always)]
fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn cross([ax, ay, az]: Vector, [bx, by, bz]: Vector) -> Vector {
    [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]
}

#[inline(always)]
fn magnitude(vector: Vector) -> f32 {
    dot(vector, vector).sqrt()
}

#[inline(always)]
fn normalize(vector: Vector) -> Vector {
    zip(vector, [magnitude(vector).recip(); 3], |component, scale| component * scale)
}

/// The angle from `a` to `b`, which is negative if it turns clockwise about `axis`.
fn angle(a: Vector, b: Vector, axis: Option<Vector>) -> f64 {
    let normal = cross(a, b);
    let angle = f64::from(magnitude(normal)).atan2(dot(a, b).into());
    if axis.is_some_and(|axis| dot(normal, axis) < 0.0) { -angle } else { angle }
}

#[inline(always)]
fn minimum(first: Vector, rest: Arguments<'_>) -> Result<Vector> {
    fold(first, rest, |a, b| zip(a, b, math::smaller))
}

#[inline(always)]
fn maximum(first: Vector, rest: Arguments<'_>) -> Result<Vector> {
    fold(first, rest, |a, b| zip(a, b, math::larger))
}

#[inline(always)]
fn clamp(vector: Vector, lowest: Vector, highest: Vector) -> Result<Vector> {
    let clamp = |axis: usize, error| math::clamp(vector[axis], lowest[axis], highest[axis]).map_err(|_| error);
    Ok([
        clamp(0, argument_error!(3, "max.x must be greater than or equal to min.x"))?,
        clamp(1, argument_error!(3, "max.y must be greater than or equal to min.y"))?,
        clamp(2, argument_error!(3, "max.z must be greater than or equal to min.z"))?,
    ])
}

#[inline(always)]
fn lerp(start: Vector, end: Vector, fraction: f64) -> Vector {
    zip(start, end, |start, end| math::lerp(start, end, fraction as f32))
}
