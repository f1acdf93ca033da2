//! The conversions of C99's `strftime`, as glibc writes them in the C locale.

use super::super::{append, excerpt, numeral};
use super::{Date, DateError};

const LONGEST_PART: usize = 64;
const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

impl Date {
    /// Appends the date under a format of `os.date`, given without its leading `!`.
    pub fn write(&self, out: &mut Vec<u8>, mut format: &[u8]) -> Result<(), DateError> {
        while !format.is_empty() {
            self.write_part(out, &mut format)?;
        }
        Ok(())
    }

    /// The same for the format's first conversion or a little of its text, which it takes off. That is under 100 bytes.
    pub fn write_part(&self, out: &mut Vec<u8>, format: &mut &[u8]) -> Result<(), DateError> {
        let Some(conversion) = format.strip_prefix(b"%") else {
            let length = format.iter().take(LONGEST_PART).take_while(|byte| **byte != b'%').count();
            out.extend_from_slice(format.split_off(..length).unwrap_or_default());
            return Ok(());
        };
        let unknown = || DateError::UnknownConversion(excerpt(conversion));
        // The modifiers ask for a locale's alternative forms, of which the C locale has none.
        let (letter, rest) = match conversion {
            [b'E', letter, rest @ ..] if b"cCxXyY".contains(letter) => (letter, rest),
            [b'O', letter, rest @ ..] if b"deHImMSuUVwWy".contains(letter) => (letter, rest),
            _ => conversion.split_first().ok_or_else(unknown)?,
        };
        *format = rest;
        match shorthand(*letter) {
            Some(expansion) => self.write(out, expansion),
            None => self.write_conversion(out, *letter).ok_or_else(unknown),
        }
    }

    fn write_conversion(&self, out: &mut Vec<u8>, letter: u8) -> Option<()> {
        let since_sunday = self.weekday - 1;
        match letter {
            b'a' => out.extend_from_slice(&WEEKDAYS.get(since_sunday as usize)?.as_bytes()[..3]),
            b'A' => out.extend_from_slice(WEEKDAYS.get(since_sunday as usize)?.as_bytes()),
            b'b' | b'h' => out.extend_from_slice(&MONTHS.get((self.month - 1) as usize)?.as_bytes()[..3]),
            b'B' => out.extend_from_slice(MONTHS.get((self.month - 1) as usize)?.as_bytes()),
            b'C' => numeral::write_integer(out, self.year.div_euclid(100)),
            b'd' => write_two_digits(out, self.day),
            b'e' => append(out, format_args!("{:2}", self.day)),
            b'g' => write_two_digits(out, self.iso_week().0.rem_euclid(100)),
            b'G' => numeral::write_integer(out, self.iso_week().0),
            b'H' => write_two_digits(out, self.hour),
            b'I' => write_two_digits(out, (self.hour + 11) % 12 + 1),
            b'j' => append(out, format_args!("{:03}", self.day_of_year)),
            b'm' => write_two_digits(out, self.month),
            b'M' => write_two_digits(out, self.minute),
            b'n' => out.push(b'\n'),
            b'p' => out.extend_from_slice(if self.hour < 12 { b"AM" } else { b"PM" }),
            b'S' => write_two_digits(out, self.second),
            b't' => out.push(b'\t'),
            b'u' => numeral::write_integer(out, self.days_since_monday() + 1),
            b'U' => write_two_digits(out, (self.day_of_year + 6 - since_sunday) / 7),
            b'V' => write_two_digits(out, self.iso_week().1),
            b'w' => numeral::write_integer(out, since_sunday),
            b'W' => write_two_digits(out, (self.day_of_year + 6 - self.days_since_monday()) / 7),
            b'y' => write_two_digits(out, self.year.rem_euclid(100)),
            b'Y' => numeral::write_integer(out, self.year),
            b'z' => {
                let minutes = self.seconds_east.abs() / 60;
                out.push(if self.seconds_east < 0 { b'-' } else { b'+' });
                write_two_digits(out, minutes / 60);
                write_two_digits(out, minutes % 60);
            }
            b'Z' => out.extend_from_slice(&self.abbreviation),
            b'%' => out.push(b'%'),
            _ => return None,
        }
        Some(())
    }

    fn days_since_monday(&self) -> i64 {
        (self.weekday + 5) % 7
    }

    /// The year and week of ISO 8601, in which a week belongs to the year of its Thursday.
    fn iso_week(&self) -> (i64, i64) {
        let thursday = self.day_of_year - self.days_since_monday() + 3;
        let (year, thursday) = if thursday < 1 {
            (self.year - 1, thursday + days_in(self.year - 1))
        } else if thursday > days_in(self.year) {
            (self.year + 1, thursday - days_in(self.year))
        } else {
            (self.year, thursday)
        };
        (year, (thursday + 6) / 7)
    }
}

fn shorthand(letter: u8) -> Option<&'static [u8]> {
    Some(match letter {
        b'c' => b"%a %b %e %H:%M:%S %Y",
        b'D' | b'x' => b"%m/%d/%y",
        b'F' => b"%Y-%m-%d",
        b'r' => b"%I:%M:%S %p",
        b'R' => b"%H:%M",
        b'T' | b'X' => b"%H:%M:%S",
        _ => return None,
    })
}

fn write_two_digits(out: &mut Vec<u8>, value: i64) {
    out.extend([value / 10, value % 10].map(|digit| b'0' + digit as u8));
}

fn days_in(year: i64) -> i64 {
    365 + i64::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0))
}

#[cfg(test)]
mod tests {
    use super::super::Zone;

    #[test]
    fn dates_are_written_in_the_c_locale() {
        for (time, format, expected) in [
            (0, "%c|%x|%r|%z %Z", "Thu Jan  1 00:00:00 1970|01/01/70|12:00:00 AM|+0000 GMT"),
            (1_609_682_709, "%A %B %j %u %w %R%n%%\0", "Sunday January 003 7 0 14:05\n%\0"),
            (1_609_682_709, "%G %g %V %U %W", "2020 20 53 01 00"),
            (1_735_516_800, "%G-%V %EC %Oy", "2025-01 20 24"),
            (-62_200_000_000, "%F %C %y", "-2-12-17 -1 98"),
            (0, "%", "invalid conversion specifier '%'"),
            (0, "%Ed and on", "invalid conversion specifier '%Ed and on'"),
            (0, "%s", "invalid conversion specifier '%s'"),
        ] {
            let mut out = Vec::new();
            let result = Zone::utc().date(time).unwrap().write(&mut out, format.as_bytes());
            assert_eq!(result.map_or_else(|error| error.to_string(), |()| String::from_utf8(out).unwrap()), expected);
        }
    }
}
