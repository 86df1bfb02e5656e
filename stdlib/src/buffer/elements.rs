//! Numbers and integers in a buffer, one at a time or in batches. They are little-endian and need no alignment.

use luwu_vm::{Argument, Arguments, Buffer, MAX_RESULTS, Many, Result, Value, argument_error, error};

use super::Bytes;

/// A type that a buffer's bytes can be read and written as.
pub(super) trait Element {
    /// What reading one gives a script.
    type Output: Default + for<'a> Into<Value<'a>>;
    /// What a script's value is converted to, before it is narrowed.
    type Input: for<'a> Argument<'a>;

    fn read(buffer: &Buffer, offset: usize) -> Result<Self::Output>;
    fn write(buffer: &Buffer, offset: usize, value: Self::Input) -> Result<()>;
}

macro_rules! elements {
    ($($($type:ty),*: $input:ty => $output:ty;)*) => {$($(
        impl Element for $type {
            type Output = $output;
            type Input = $input;

            #[inline(always)]
            fn read(buffer: &Buffer, offset: usize) -> Result<$output> {
                let mut bytes = [0; size_of::<$type>()];
                buffer.read(offset, &mut bytes)?;
                Ok(<$type>::from_le_bytes(bytes).into())
            }

            #[inline(always)]
            fn write(buffer: &Buffer, offset: usize, value: $input) -> Result<()> {
                buffer.write(offset, &(value as $type).to_le_bytes())
            }
        }
    )*)*};
}

elements! {
    i8, u8, i16, u16, i32, u32: u32 => f64;
    f32, f64: f64 => f64;
    i64: i64 => i64;
}

#[inline(always)]
pub(super) fn read<T: Element>(buffer: &Buffer, Bytes(offset): Bytes) -> Result<T::Output> {
    T::read(buffer, offset)
}

#[inline(always)]
pub(super) fn write<T: Element>(buffer: &Buffer, Bytes(offset): Bytes, value: T::Input) -> Result<()> {
    T::write(buffer, offset, value)
}

pub(super) fn unpack<T: Element>(
    buffer: &Buffer,
    Bytes(offset): Bytes,
    count: i32,
) -> Result<Many<impl FnMut(usize) -> T::Output>> {
    if count < 1 {
        return Err(argument_error!(3, "count"));
    }
    let count = count as usize;
    buffer.check_read(offset, count.saturating_mul(size_of::<T>()))?;
    if count > MAX_RESULTS {
        return Err(error!("too many values to unpack"));
    }
    Ok(Many(count, move |index| T::read(buffer, offset + index * size_of::<T>()).unwrap_or_default()))
}

pub(super) fn pack<T: Element>(buffer: &Buffer, Bytes(offset): Bytes, values: Arguments<'_>) -> Result<()> {
    // Everything is checked first, so that a batch is written whole or not at all.
    buffer.check_write(offset, values.len() * size_of::<T>())?;
    if values.values().any(|value| T::Input::exact(Some(value)).is_none()) {
        return pack_coerced::<T>(buffer, offset, values);
    }
    for (index, value) in values.values().filter_map(|value| T::Input::exact(Some(value))).enumerate() {
        T::write(buffer, offset + index * size_of::<T>(), value)?;
    }
    Ok(())
}

#[cold]
fn pack_coerced<T: Element>(buffer: &Buffer, offset: usize, values: Arguments<'_>) -> Result<()> {
    values.each::<T::Input>().try_for_each(|value| value.map(drop))?;
    values.each().enumerate().try_for_each(|(index, value)| T::write(buffer, offset + index * size_of::<T>(), value?))
}
