//! The `os` library, which only tells the time.

mod calendar;
mod clock;

use luwu_vm::{Result, Table, Value, Vm, leaf, number, until_nul};

use crate::library::{Library, functions};
use calendar::Moment;
pub use clock::set_clock;

pub(crate) static LIBRARY: Library = Library {
    name: "os",
    functions: functions![
        leaf!("os.clock", |vm: &Vm| clock::steady(vm).as_secs_f64()) => "() -> number",
        leaf!("os.date", date) => "(format: string?, time: number?) -> any",
        leaf!("os.difftime", difference) => "(later: number, earlier: number?) -> number",
        leaf!("os.time", time) => "() -> number" or "(date: { [string]: any }) -> number?",
    ],
    ..Library::EMPTY
};

fn date<'a>(vm: &'a Vm, format: Option<&[u8]>, time: Option<f64>) -> Result<Value<'a>> {
    let format = until_nul(format.unwrap_or(b"%c"));
    let time = time.map_or_else(|| clock::unix_time(vm), number::to_i64);
    let (moment, format) = match format {
        [b'!', format @ ..] => (Moment::universal(time), format),
        _ => (Moment::local(time), format),
    };
    match (moment, format) {
        (None, _) => Ok(Value::NIL),
        (Some(moment), b"*t") => moment.to_table(vm).map(Value::from),
        (Some(moment), _) => moment.format(vm, format).map(Value::from),
    }
}

fn difference(later: f64, earlier: Option<f64>) -> f64 {
    (i128::from(number::to_i64(later)) - i128::from(earlier.map_or(0, number::to_i64))) as f64
}

/// Reads the date as UTC. Fields out of their range carry over, and there is no answer for a date before 1970.
fn time(vm: &Vm, date: Option<&Table>) -> Result<Option<f64>> {
    let Some(date) = date else { return Ok(Some(clock::unix_time(vm) as f64)) };
    let field = |name: &str, default: Option<i32>| -> Result<i64> {
        let value = date.get_field(vm, name)?.to_number().map(number::to_i32).or(default);
        value.map(i64::from).ok_or_else(|| vm.error(format!("field '{name}' missing in date table")))
    };
    let (day, month, year) = (field("day", None)?, field("month", None)?, field("year", None)?);
    let days = calendar::days_to_month(year, month) + day - 1;
    let minutes = (days * 24 + field("hour", Some(12))?) * 60 + field("min", Some(0))?;
    let seconds = minutes * 60 + field("sec", Some(0))?;
    Ok((days >= 0 && seconds >= 0).then_some(seconds as f64))
}
