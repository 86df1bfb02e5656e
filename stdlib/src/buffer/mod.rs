//! The `buffer` library. A [`Buffer`] checks every access itself, for its bounds and for being frozen.

mod bits;
mod elements;

use luwu_vm::{
    Argument, Buffer, MAX_LENGTH, Result, Str, Value, Vm, argument_error, error, fast, leaf, operation_error,
};

use crate::library::{Library, functions};
use elements::{pack, read, unpack, write};

/// Adds the four functions of each type of number to the other rows.
macro_rules! with_numbers {
    ($($type:ident)*; $($rows:tt)*) => {
        functions![
            $($rows)*
            $(fast!(concat!("buffer.read", stringify!($type)), read::<$type>)
                => "(b: buffer, offset: number) -> number",)*
            $(fast!(concat!("buffer.write", stringify!($type)), write::<$type>)
                => "(b: buffer, offset: number, value: number) -> ()" changed_by LuwuExternallyManagedBuffers,)*
            $(leaf!(concat!("buffer.unpack", stringify!($type)), unpack::<$type>)
                => "(b: buffer, offset: number, count: number) -> ...number" needs LuwuBufferBatched,)*
            $(leaf!(concat!("buffer.pack", stringify!($type)), pack::<$type>)
                => "(b: buffer, offset: number, ...number) -> ()"
                needs LuwuBufferBatched changed_by LuwuExternallyManagedBuffers,)*
        ]
    };
}

pub(crate) static LIBRARY: Library = Library {
    name: "buffer",
    functions: with_numbers![
        i8 u8 i16 u16 i32 u32 f32 f64;
        leaf!("buffer.create", create) => "(size: number) -> buffer",
        leaf!("buffer.fromstring", Vm::buffer_from) => "(text: string) -> buffer",
        leaf!("buffer.tostring", to_string) => "(b: buffer) -> string",
        fast!("buffer.len", Buffer::len) => "(b: buffer) -> number",
        leaf!("buffer.copy", copy)
            => "(target: buffer, to: number, source: buffer, from: number?, count: number?) -> ()"
            changed_by LuwuExternallyManagedBuffers,
        leaf!("buffer.fill", fill)
            => "(b: buffer, offset: number, byte: number, count: number?) -> ()"
            changed_by LuwuExternallyManagedBuffers,
        leaf!("buffer.memcmp", compare)
            => "(a: buffer, b: buffer, offsetA: number?, offsetB: number?, count: number?) -> number"
            needs LuwuBufferMemcmp,
        leaf!("buffer.isfrozen", Buffer::is_frozen) => "(b: buffer) -> boolean" needs LuwuBufferIsFrozen,
        leaf!("buffer.readstring", read_string) => "(b: buffer, offset: number, count: number) -> string",
        leaf!("buffer.writestring", write_string)
            => "(b: buffer, offset: number, text: string, count: number?) -> ()"
            changed_by LuwuExternallyManagedBuffers,
        leaf!("buffer.readbits", bits::read) => "(b: buffer, start: number, width: number) -> number",
        leaf!("buffer.writebits", bits::write)
            => "(b: buffer, start: number, width: number, value: number) -> ()" changed_by LuwuExternallyManagedBuffers,
        fast!("buffer.readinteger", read::<i64>) => "(b: buffer, offset: number) -> integer" needs LuauIntegerLibrary,
        fast!("buffer.writeinteger", write::<i64>)
            => "(b: buffer, offset: number, value: integer) -> ()"
            needs LuauIntegerLibrary changed_by LuwuExternallyManagedBuffers,
    ],
    ..Library::EMPTY
};

/// An offset or a count. A negative one becomes more than any buffer's length, so the bounds check turns it down.
#[derive(Clone, Copy, Default)]
struct Bytes(usize);

impl Bytes {
    #[inline(always)]
    fn new(signed: i32) -> Bytes {
        Bytes(signed as u32 as usize)
    }
}

impl<'a> Argument<'a> for Bytes {
    #[inline(always)]
    fn exact(value: Option<Value<'a>>) -> Option<Self> {
        i32::exact(value).map(Bytes::new)
    }

    #[cold]
    fn coerce(vm: &'a Vm, value: Option<Value<'a>>, number: usize) -> Result<Self> {
        i32::coerce(vm, value, number).map(Bytes::new)
    }
}

/// The count of the bytes from `offset` to the end.
fn remaining(buffer: &Buffer, offset: usize) -> Bytes {
    Bytes(buffer.len().saturating_sub(offset))
}

fn create(vm: &Vm, size: i32) -> Result<&Buffer> {
    match usize::try_from(size) {
        Ok(size @ ..=MAX_LENGTH) => vm.buffer(size),
        Ok(_) => Err(operation_error!("memory allocation error: block too big")),
        Err(_) => Err(argument_error!(1, "size")),
    }
}

fn to_string<'a>(vm: &'a Vm, buffer: &Buffer) -> Result<&'a Str> {
    buffer.read_string(vm, 0, buffer.len())
}

fn read_string<'a>(vm: &'a Vm, buffer: &Buffer, Bytes(offset): Bytes, count: i32) -> Result<&'a Str> {
    buffer.read_string(vm, offset, usize::try_from(count).map_err(|_| argument_error!(3, "size"))?)
}

fn write_string(buffer: &Buffer, Bytes(offset): Bytes, text: &[u8], count: Option<i32>) -> Result<()> {
    let count = count.map_or(Ok(text.len()), usize::try_from).map_err(|_| argument_error!(4, "count"))?;
    buffer.write(offset, text.get(..count).ok_or(error!("string length overflow"))?)
}

fn copy(target: &Buffer, Bytes(to): Bytes, source: &Buffer, from: Option<Bytes>, count: Option<Bytes>) -> Result<()> {
    let Bytes(from) = from.unwrap_or_default();
    target.copy(to, source, from, count.unwrap_or(remaining(source, from)).0)
}

fn fill(buffer: &Buffer, Bytes(offset): Bytes, byte: u32, count: Option<Bytes>) -> Result<()> {
    buffer.fill(offset, count.unwrap_or(remaining(buffer, offset)).0, byte as u8)
}

fn compare(a: &Buffer, b: &Buffer, in_a: Option<Bytes>, in_b: Option<Bytes>, count: Option<Bytes>) -> Result<i32> {
    let (Bytes(in_a), Bytes(in_b)) = (in_a.unwrap_or_default(), in_b.unwrap_or_default());
    let count = count.map_or(remaining(a, in_a).0.min(remaining(b, in_b).0), |Bytes(count)| count);
    Ok(a.compare(in_a, b, in_b, count)? as i32)
}
