//! `table.concat`. It measures the result first, so that each piece is copied once, straight into the new string.

use luwu_vm::{Arguments, Error, Result, Str, Table, Value, Vm, number};

pub(super) fn concat<'a>(vm: &'a Vm, arguments: Arguments<'a>) -> Result<&'a Str> {
    // Luau checks the separator before the table.
    let separator = arguments.get::<Option<&[u8]>>(1)?.unwrap_or_default();
    let table: &Table = arguments.get(0)?;
    let (first, count) = super::span(vm, table, arguments.get(2)?, arguments.get(3)?);
    let element = |offset: usize| table.get_at(vm, first.wrapping_add_unsigned(offset));

    // The text of each number, after a byte that holds its length, so that none is formatted twice.
    let mut numbers = vm.builder();
    let mut length = separator.len() as u64 * count.saturating_sub(1) as u64;
    for offset in 0..count {
        let value = element(offset);
        length += if let Some(string) = value.as_string() {
            string.len()
        } else if let Some(number) = value.as_number() {
            vm.check_interrupt()?;
            let text = number::format(number);
            numbers.push_byte(vm, text.len() as u8)?;
            numbers.push(vm, &text)?;
            text.len()
        } else {
            return Err(invalid_value(vm, value, first.wrapping_add_unsigned(offset)));
        } as u64;
    }

    let result = vm.string_with(usize::try_from(length).map_err(|_| Error::MEMORY)?, |mut rest| {
        let mut numbers = numbers.bytes();
        for offset in 0..count {
            if offset > 0 && !separator.is_empty() {
                rest = put(rest, separator);
            }
            let piece = element(offset).as_string().map(Str::bytes).or_else(|| {
                let length = *numbers.split_off_first()?;
                numbers.split_off(..usize::from(length))
            });
            rest = put(rest, piece.unwrap_or_default());
        }
    });
    numbers.recycle(vm);
    result
}

#[cold]
fn invalid_value(vm: &Vm, value: Value<'_>, key: isize) -> Error {
    vm.error(format!("invalid value ({}) at index {key} in table for 'concat'", vm.type_name(value)))
}

/// Copies `piece` to the start of `target`, and returns the rest of that.
#[inline(always)]
fn put<'t>(target: &'t mut [u8], piece: &[u8]) -> &'t mut [u8] {
    let (target, rest) = target.split_at_mut(piece.len());
    // Most pieces are so short that calling `memcpy` would take longer than the copy.
    match piece.len() {
        1 => target[0] = piece[0],
        2..4 => copy_ends::<2>(target, piece),
        4..8 => copy_ends::<4>(target, piece),
        8..=16 => copy_ends::<8>(target, piece),
        _ => target.copy_from_slice(piece),
    }
    rest
}

/// Copies the first and the last `N` bytes, which is all of a piece that has at most twice as many.
#[inline(always)]
fn copy_ends<const N: usize>(target: &mut [u8], piece: &[u8]) {
    let last = piece.len() - N;
    target[..N].copy_from_slice(&piece[..N]);
    target[last..].copy_from_slice(&piece[last..]);
}
