//! The calendar behind `os.date` and `os.time`. A time is a count of seconds since 1970 in UTC.

mod strftime;
mod zone;

use std::ops::RangeInclusive;

use smallvec::SmallVec;

pub use zone::Zone;

/// C keeps a year in an `int`, counted from this one.
const BASE_YEAR: i64 = 1900;

/// No abbreviation in the time zone database is longer.
const INLINE_ABBREVIATION: usize = 8;

/// A time broken down in some zone, numbered as in the table of `os.date("*t")`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Date {
    /// The year, where 0 precedes 1.
    pub year: i64,
    /// From 1 to 12.
    pub month: i64,
    /// From 1 to 31.
    pub day: i64,
    /// From 0 to 23.
    pub hour: i64,
    /// From 0 to 59.
    pub minute: i64,
    /// From 0 to 59.
    pub second: i64,
    /// From 1, Sunday, to 7.
    pub weekday: i64,
    /// From 1 to 366.
    pub day_of_year: i64,
    /// Whether daylight saving time is in force.
    pub daylight_saving: bool,
    seconds_east: i64,
    abbreviation: SmallVec<[u8; INLINE_ABBREVIATION]>,
}

/// The numeric fields of the table that `os.time` takes, in the order in which the reference reads them.
pub const FIELDS: [Field; 6] = [
    YEAR,
    Field { name: "month", default: None, base: 1 },
    Field { name: "day", default: None, base: 0 },
    Field { name: "hour", default: Some(12), base: 0 },
    Field { name: "min", default: Some(0), base: 0 },
    Field { name: "sec", default: Some(0), base: 0 },
];

const YEAR: Field = Field { name: "year", default: None, base: BASE_YEAR };

/// A numeric field of a date table.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Its key in the table.
    pub name: &'static str,
    default: Option<i64>,
    /// The value that C stores as zero.
    base: i64,
}

impl Field {
    /// The value to use, given the integer in the table or `None` for nil.
    pub fn check(self, value: Option<i64>) -> Result<i64, DateError> {
        let value = value.or(self.default).ok_or(DateError::MissingField(self.name))?;
        if self.range().contains(&value) { Ok(value) } else { Err(DateError::FieldOutOfBound(self.name)) }
    }

    fn range(self) -> RangeInclusive<i64> {
        i64::from(i32::MIN) + self.base..=i64::from(i32::MAX) + self.base
    }
}

/// A fault in a date or its format. The reference blames an argument only for [`Self::UnknownConversion`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DateError {
    /// A `%` followed by no conversion of C99. The message quotes the rest of the format.
    #[error("invalid conversion specifier '%{0}'")]
    UnknownConversion(Box<str>),
    /// A field without a default is nil.
    #[error("field '{0}' missing in date table")]
    MissingField(&'static str),
    /// A field is neither nil nor an integer, which is for the caller to find.
    #[error("field '{0}' is not an integer")]
    FieldNotInteger(&'static str),
    /// A field does not fit C's `int`.
    #[error("field '{0}' is out-of-bound")]
    FieldOutOfBound(&'static str),
    /// The year of a time does not fit C's `int`.
    #[error("date result cannot be represented in this installation")]
    UnrepresentableDate,
    /// The normalized year does not fit C's `int`, or the time is -1, by which C reports failure.
    #[error("time result cannot be represented in this installation")]
    UnrepresentableTime,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_have_defaults_and_bounds() {
        let [year, _, day, hour, ..] = FIELDS;
        for (field, value, expected) in [
            (hour, None, Ok(12)),
            (day, None, Err(DateError::MissingField("day"))),
            (day, Some(1 << 31), Err(DateError::FieldOutOfBound("day"))),
            (year, Some(1 << 31), Ok(1 << 31)),
            (year, Some(i64::MIN), Err(DateError::FieldOutOfBound("year"))),
        ] {
            assert_eq!(field.check(value), expected);
        }
    }
}
