//! A buffer is its bytes. An access that does not fit, or a write to a frozen one, fails and changes nothing.

use std::ops::Range;

use fastrand::Rng;
use luwu::{Buffer, Function, Luwu, Result, Variadic};

/// The ending of each function's name, and its bytes.
const WIDTHS: [(&str, i64); 6] = [("u8", 1), ("i8", 1), ("u16", 2), ("i16", 2), ("u32", 4), ("i32", 4)];

struct Subject {
    buffer: Buffer,
    bytes: Vec<u8>,
    is_frozen: bool,
}

impl Subject {
    fn range(&self, offset: i64, count: i64) -> Option<Range<usize>> {
        (offset >= 0 && count >= 0 && offset + count <= self.bytes.len() as i64)
            .then(|| offset as usize..(offset + count) as usize)
    }

    /// Stores the bytes in the model, and says whether that is allowed.
    fn write(&mut self, offset: i64, bytes: &[u8]) -> bool {
        let range = self.range(offset, bytes.len() as i64).filter(|_| !self.is_frozen);
        range.map(|range| self.bytes[range].copy_from_slice(bytes)).is_some()
    }

    /// Mostly inside or near an end, and sometimes where a sum of 32 bits would wrap.
    fn offset(&self, random: &mut Rng) -> i64 {
        match random.u8(..12) {
            0 => i64::from(i32::MAX) - random.i64(0..4),
            1 => i64::from(i32::MIN) + random.i64(0..4),
            2..5 => self.bytes.len() as i64 - random.i64(-1..9),
            _ => random.i64(-1..=self.bytes.len() as i64),
        }
    }
}

fn decode(bytes: &[u8], name: &str) -> i64 {
    let unsigned = bytes.iter().rev().fold(0, |value, &byte| value << 8 | i64::from(byte));
    let unused = if name.starts_with('i') { 64 - 8 * bytes.len() } else { 0 };
    unsigned << unused >> unused
}

fn check(luwu: &Luwu, random: &mut Rng) -> Result<()> {
    let functions = luwu.create_table()?;
    // Each is a function of its own with plain arguments, as the JIT inlines them.
    let function = |name: String, parameters: &str| -> Result<Function> {
        let source = format!("function({parameters}) return buffer.{name}({parameters}) end");
        if !functions.contains_key(&*source)? {
            functions.set(&*source, luwu.load(&source).eval::<Function>()?)?;
        }
        functions.get(source)
    };
    let mut subjects = Vec::new();
    for kind in 0..4 {
        let bytes: Vec<u8> = (0..random.usize(..if kind == 0 { 3000 } else { 70 })).map(|_| random.u8(..)).collect();
        let buffer = match kind {
            0 | 1 => luwu.create_buffer(&bytes),
            2 => luwu.create_external_buffer(bytes.clone()),
            _ => luwu.create_frozen_buffer(bytes[..].into()),
        }?;
        subjects.push(Subject { buffer, bytes, is_frozen: kind == 3 });
    }
    for _ in 0..3000 {
        let source = &subjects[random.usize(..4)];
        let (from, count) = (source.offset(random), random.i64(0..20));
        let (other, copied) = (source.buffer.clone(), source.range(from, count).map(|it| source.bytes[it].to_vec()));
        let subject = &mut subjects[random.usize(..4)];
        let (buffer, offset) = (subject.buffer.clone(), subject.offset(random));
        let ((name, width), batch) = (WIDTHS[random.usize(..WIDTHS.len())], random.i64(1..4));
        let (parameters, values) = (["", "x", "x, y", "x, y, z"][batch as usize], (0..batch).map(|_| random.i32(..)));
        let values: Variadic<i32> = values.collect();
        let encoded: Vec<u8> = values.iter().flat_map(|it| it.to_le_bytes().into_iter().take(width as usize)).collect();
        let (outcome, is_allowed): (Result<()>, bool) = match random.u8(..6) {
            0 | 1 => {
                let read = match batch {
                    1 => function(format!("read{name}"), "b, at")?.call::<Variadic<i64>>((&buffer, offset)),
                    _ => function(format!("unpack{name}"), "b, at, count")?.call((&buffer, offset, batch)),
                };
                let bytes = subject.range(offset, width * batch).map(|range| &subject.bytes[range]);
                let expected = bytes.map(|bytes| bytes.chunks(width as usize).map(|it| decode(it, name)).collect());
                assert_eq!(read.as_ref().ok().map(|values| values.to_vec()), expected);
                (read.map(drop), bytes.is_some())
            }
            2 | 3 => {
                let name = format!("{}{name}", if batch == 1 { "write" } else { "pack" });
                let outcome = function(name, &format!("b, at, {parameters}"))?.call((&buffer, offset, values));
                (outcome, subject.write(offset, &encoded))
            }
            4 => {
                let outcome = function("fill".into(), "b, at, byte, count")?.call((&buffer, offset, values[0], count));
                (outcome, subject.write(offset, &vec![encoded[0]; count as usize]))
            }
            _ => {
                let copy = function("copy".into(), "b, at, other, from, count")?;
                (copy.call((&buffer, offset, other, from, count)), copied.is_some_and(|it| subject.write(offset, &it)))
            }
        };
        assert_eq!(outcome.is_ok(), is_allowed, "{outcome:?}");
        assert_eq!(buffer.to_vec()?, subject.bytes);
    }
    Ok(())
}

#[test]
fn buffers_match_their_model() {
    crate::for_each_seed(check);
}
