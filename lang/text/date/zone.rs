//! Conversions between times and dates: C's `gmtime`, `localtime` and `mktime`.
//!
//! Lua's years reach 2^31 and jiff's only 9999. The calendar repeats every 400 years, weekdays included, and so do a
//! zone's rules away from the present, so distant times are moved into range by whole cycles.

use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use jiff::{Timestamp, civil};

use super::{Date, DateError, YEAR};

const HOUR: i64 = 60 * 60;
const DAY: i64 = 24 * HOUR;
const CYCLE_YEARS: i64 = 400;
const CYCLE_SECONDS: i64 = 146_097 * DAY;

/// Times are moved to within this many cycles of 1970: beyond every recorded transition, and inside jiff's range.
const KEPT_CYCLES: i64 = 10;

/// How far glibc looks, about seven years each way, for an offset that agrees with a given `isdst`.
const DAYLIGHT_SEARCH_SECONDS: i64 = 229_222_800;

/// A time zone.
#[derive(Clone, Debug)]
pub struct Zone {
    rules: TimeZone,
    /// Overrides the abbreviations of the rules.
    name: Option<&'static str>,
}

impl Zone {
    /// The zone of a format that starts with `!`, which glibc calls GMT.
    pub fn utc() -> Self {
        Self { rules: TimeZone::UTC, name: Some("GMT") }
    }

    /// The zone that `TZ` or the system names, or else UTC.
    pub fn local() -> Self {
        Self { rules: TimeZone::try_system().unwrap_or(TimeZone::UTC), name: None }
    }

    /// Breaks a time down.
    pub fn date(&self, time: i64) -> Result<Date, DateError> {
        let (instant, cycles) = into_range(time);
        let information = self.rules.to_offset_info(instant);
        let clock = information.offset().to_datetime(instant);
        let year = i64::from(clock.year()) + cycles * CYCLE_YEARS;
        if !YEAR.range().contains(&year) {
            return Err(DateError::UnrepresentableDate);
        }
        Ok(Date {
            year,
            month: clock.month().into(),
            day: clock.day().into(),
            hour: clock.hour().into(),
            minute: clock.minute().into(),
            second: clock.second().into(),
            weekday: clock.weekday().to_sunday_one_offset().into(),
            day_of_year: clock.day_of_year().into(),
            daylight_saving: information.dst().is_dst(),
            seconds_east: information.offset().seconds().into(),
            abbreviation: self.name.unwrap_or(information.abbreviation()).as_bytes().into(),
        })
    }

    /// The time and the normalized date for the checked values of [`FIELDS`](super::FIELDS) and the table's `isdst`.
    pub fn time(&self, fields: [i64; 6], daylight_saving: Option<bool>) -> Result<(i64, Date), DateError> {
        let [year, month, day, hour, minute, second] = fields;
        // As in glibc, excess seconds are elapsed time, while excess in other fields moves the wall clock.
        let clock_second = second.clamp(0, 59);
        let clock = start_of_month(year, month) + (day - 1) * DAY + hour * HOUR + minute * 60 + clock_second;
        let time = clock - self.offset_of_clock(into_range(clock).0, daylight_saving) + (second - clock_second);
        match self.date(time) {
            Ok(date) if time != -1 => Ok((time, date)),
            _ => Err(DateError::UnrepresentableTime),
        }
    }

    /// The offset in seconds under which to read a wall clock, which is given as if it were in UTC.
    fn offset_of_clock(&self, clock: Timestamp, daylight_saving: Option<bool>) -> i64 {
        let (before, after) = match self.rules.to_ambiguous_timestamp(Offset::UTC.to_datetime(clock)).offset() {
            AmbiguousOffset::Unambiguous { offset } => (offset, offset),
            AmbiguousOffset::Gap { before, after } | AmbiguousOffset::Fold { before, after } => (before, after),
        };
        let usual = i64::from(before.seconds());
        let Some(wanted) = daylight_saving else { return usual };
        let instant_under = |offset: Offset| into_range(clock.as_second() - i64::from(offset.seconds())).0;
        let agreeing = [before, after].into_iter().find_map(|offset| self.offset_if(instant_under(offset), wanted));
        let assumed = if wanted { usual + HOUR } else { usual - HOUR };
        agreeing.or_else(|| self.nearest_offset(instant_under(before), wanted)).unwrap_or(assumed)
    }

    /// The offset of the period nearest to `instant` whose daylight saving is as `wanted`.
    fn nearest_offset(&self, instant: Timestamp, wanted: bool) -> Option<i64> {
        let distance = |other: Timestamp| (other.as_second() - instant.as_second()).abs();
        let is_near = |other: &Timestamp| distance(*other) < DAYLIGHT_SEARCH_SECONDS;
        let candidate = |other| Some((distance(other), self.offset_if(other, wanted)?));
        // A transition at `instant` itself ends an earlier period too.
        let earlier = self.rules.preceding(into_range(instant.as_second() + 1).0);
        let ends = earlier.map(|transition| into_range(transition.timestamp().as_second() - 1).0);
        let starts = self.rules.following(instant).map(|transition| transition.timestamp());
        let nearest = [ends.take_while(is_near).find_map(candidate), starts.take_while(is_near).find_map(candidate)];
        nearest.into_iter().flatten().min().map(|(_, offset)| offset)
    }

    fn offset_if(&self, instant: Timestamp, daylight_saving: bool) -> Option<i64> {
        let information = self.rules.to_offset_info(instant);
        (information.dst().is_dst() == daylight_saving).then(|| information.offset().seconds().into())
    }
}

/// An equivalent time that jiff can hold, and the number of cycles taken off.
fn into_range(time: i64) -> (Timestamp, i64) {
    let cycles = time / CYCLE_SECONDS;
    let excess = cycles - cycles.clamp(-KEPT_CYCLES, KEPT_CYCLES);
    (Timestamp::from_second(time - excess * CYCLE_SECONDS).expect("the kept cycles are in range"), excess)
}

/// The time at which a month starts in UTC. The month may lie outside its year.
fn start_of_month(year: i64, month: i64) -> i64 {
    let year = year + (month - 1).div_euclid(12);
    let first = civil::date(year.rem_euclid(CYCLE_YEARS) as i16, (month - 1).rem_euclid(12) as i8 + 1, 1);
    first.duration_since(civil::date(1970, 1, 1)).as_secs() + year.div_euclid(CYCLE_YEARS) * CYCLE_SECONDS
}

#[cfg(test)]
mod tests {
    use super::*;

    const LAST_YEAR: i64 = (1 << 31) + 1899;

    fn normalize(zone: &Zone, fields: [i64; 6], daylight_saving: Option<bool>) -> Result<String, DateError> {
        let mut out = Vec::new();
        zone.time(fields, daylight_saving)?.1.write(&mut out, b"%F %T %Z")?;
        Ok(String::from_utf8(out).unwrap())
    }

    #[test]
    fn fields_carry_into_each_other() {
        for (fields, expected) in [
            ([2023, 14, 30, 0, 0, 0], Ok("2024-03-01 00:00:00 GMT")),
            ([2024, 0, 0, 25, -1, -1], Ok("2023-12-01 00:58:59 GMT")),
            ([-123_456, 2, 29, 0, 0, 0], Ok("-123456-02-29 00:00:00 GMT")),
            ([LAST_YEAR, 12, 31, 0, 0, 0], Ok("2147485547-12-31 00:00:00 GMT")),
            ([LAST_YEAR, 12, 32, 0, 0, 0], Err(DateError::UnrepresentableTime)),
            ([1970, 1, 1, 0, 0, -1], Err(DateError::UnrepresentableTime)),
        ] {
            assert_eq!(normalize(&Zone::utc(), fields, None), expected.map(String::from));
        }
    }

    #[test]
    fn the_daylight_saving_flag_chooses_the_offset() {
        let zone = Zone { rules: TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap(), name: None };
        for (fields, daylight_saving, expected) in [
            ([2024, 7, 1, 12, 0, 0], None, "2024-07-01 12:00:00 EDT"),
            ([2024, 7, 1, 12, 0, 0], Some(false), "2024-07-01 13:00:00 EDT"),
            ([2024, 1, 1, 12, 0, 0], Some(true), "2024-01-01 11:00:00 EST"),
            ([2024, 3, 10, 2, 30, 0], None, "2024-03-10 03:30:00 EDT"),
            ([2024, 11, 3, 1, 30, 0], Some(true), "2024-11-03 01:30:00 EDT"),
            ([2024, 11, 3, 1, 30, 0], Some(false), "2024-11-03 01:30:00 EST"),
        ] {
            assert_eq!(normalize(&zone, fields, daylight_saving).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn extreme_times_have_no_date() {
        for time in [i64::MIN, i64::MAX] {
            assert_eq!(Zone::utc().date(time), Err(DateError::UnrepresentableDate));
        }
    }
}
