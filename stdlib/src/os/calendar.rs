//! Dates, and their text in the C locale.
//!
//! `jiff` stops at the year 9999 and Luau does not. The calendar repeats every 400 years, weekdays included, so a
//! distant date is worked out some whole number of those cycles away.

use jiff::civil::Date;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use luwu_vm::{Error, Result, Str, Table, Vm, argument_error};

const CYCLE_YEARS: i64 = 400;
const CYCLE_DAYS: i64 = 146_097;
const CYCLE_SECONDS: i64 = CYCLE_DAYS * 24 * 60 * 60;

/// The last cycle after 1970 that is used as it is. By then every time zone follows a rule that repeats too.
const LAST_NEAR_CYCLE: i64 = 2;

const INVALID_SPECIFIER: Error = argument_error!(1, "invalid conversion specifier");

/// The days from the start of 1970 to the start of a month. One that is not from 1 to 12 is in another year.
pub(super) fn days_to_month(year: i64, month: i64) -> i64 {
    // Luau's formula starts a February that is reached from a later year 30 days before March.
    if (month - 1) % 12 == -11 {
        return days_to_month(year, month + 1) - 30;
    }
    let (year, month) = (year + (month - 1).div_euclid(12), (month - 1).rem_euclid(12) + 1);
    let near = jiff::civil::date(year.rem_euclid(CYCLE_YEARS) as i16, month as i8, 1);
    near.duration_since(const { Date::constant(1970, 1, 1) }).as_hours() / 24
        + year.div_euclid(CYCLE_YEARS) * CYCLE_DAYS
}

/// A date and a time of day in a time zone.
pub(super) struct Moment {
    /// The moment, apart from its year.
    near: ZonedDateTime,
    year: i32,
    is_universal: bool,
}

impl Moment {
    pub fn universal(time: i64) -> Option<Moment> {
        Moment::new(time, None)
    }

    /// As in Luau, there is no local time before 1970.
    pub fn local(time: i64) -> Option<Moment> {
        (time >= 0).then(|| Moment::new(time, Some(TimeZone::system())))?
    }

    fn new(time: i64, zone: Option<TimeZone>) -> Option<Moment> {
        let cycle = time.div_euclid(CYCLE_SECONDS);
        let near_cycle = cycle.clamp(0, LAST_NEAR_CYCLE);
        let near = Timestamp::from_second(near_cycle * CYCLE_SECONDS + time.rem_euclid(CYCLE_SECONDS)).ok()?;
        let (is_universal, near) = (zone.is_none(), near.to_zoned_datetime(zone.unwrap_or(TimeZone::UTC)));
        // C counts years from 1900, in 32 bits.
        let since_1900 = i32::try_from(i64::from(near.year()) + (cycle - near_cycle) * CYCLE_YEARS - 1900).ok()?;
        Some(Moment { near, year: since_1900.wrapping_add(1900), is_universal })
    }

    pub fn to_table<'a>(&self, vm: &'a Vm) -> Result<&'a Table> {
        let near = &self.near;
        let fields: [(&str, i32); _] = [
            ("year", self.year),
            ("month", near.month().into()),
            ("day", near.day().into()),
            ("hour", near.hour().into()),
            ("min", near.minute().into()),
            ("sec", near.second().into()),
            ("wday", near.weekday().to_sunday_one_offset().into()),
            ("yday", near.day_of_year().into()),
        ];
        let table = vm.table_with_capacity(0, fields.len() + 1)?;
        fields.into_iter().try_for_each(|(name, value)| table.set_field(vm, name, value))?;
        table.set_field(vm, "isdst", near.time_zone().to_offset_info(near.timestamp()).dst().is_dst())?;
        Ok(table)
    }

    /// `strftime`, with the specifiers of C89.
    pub fn format<'a>(&self, vm: &'a Vm, mut format: &[u8]) -> Result<&'a Str> {
        /// More than any specifier writes.
        const ROOM: usize = 256;
        let (parts, mut text) = (BrokenDownTime::from(&self.near), vm.builder());
        loop {
            format = match format {
                [] => return text.finish(vm),
                [b'%', specifier, rest @ ..] => {
                    vm.check_interrupt()?;
                    self.write(&parts, *specifier, text.reserve(vm, ROOM)?)?;
                    rest
                }
                [byte, rest @ ..] => text.push_byte(vm, *byte).map(|()| rest)?,
            };
        }
    }

    fn write(&self, parts: &BrokenDownTime, specifier: u8, text: &mut Vec<u8>) -> Result<()> {
        let (delegated, ending) = match specifier {
            b'c' => (&b"%a %b %e %H:%M:%S "[..], Some(Year::Whole)),
            b'x' => (&b"%m/%d/"[..], Some(Year::InCentury)),
            b'X' => (&b"%H:%M:%S"[..], None),
            b'y' => (&b""[..], Some(Year::InCentury)),
            b'Y' => (&b""[..], Some(Year::Whole)),
            b'Z' if self.is_universal => (&b"GMT"[..], None),
            _ if b"aAbBdHIjmMpSUwWzZ%".contains(&specifier) => (&[b'%', specifier][..], None),
            _ => return Err(INVALID_SPECIFIER),
        };
        parts.format(delegated, &mut *text).map_err(|_| INVALID_SPECIFIER)?;
        match ending {
            Some(Year::Whole) => text.extend_from_slice(itoa::Buffer::new().format(self.year).as_bytes()),
            Some(Year::InCentury) => text.extend([10, 1].map(|unit| b'0' + (self.near.year() / unit % 10) as u8)),
            None => {}
        }
        Ok(())
    }
}

/// A way to write the year, which `jiff` does not know.
enum Year {
    Whole,
    InCentury,
}
