//! The conversion specifications of `string.format`.
//!
//! For each conversion, a caller checks that an argument is left, asks [`Conversion::argument`] what it must be,
//! converts it, and calls the matching writer. Errors then come in the reference's order, which for some conversions
//! puts a bad argument before bad flags.

use super::{STRIDE, append, excerpt, float, insert, numeral};
use trufa_pe::Flat;

/// The reference copies a specification into a small buffer, and refuses more flags and digits than this.
const MAXIMUM_MODIFIERS: usize = 20;

/// Widths and precisions have at most this many digits, which bounds the size of a formatted number.
const MAXIMUM_DIGITS: usize = 2;

/// C's precision for `%e`, `%f` and `%g` when none is given.
const DEFAULT_PRECISION: usize = 6;

/// Splits a format into literal text and conversions. Faults surface when a conversion is used.
pub fn pieces(mut format: &[u8]) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let (piece, length) = match format {
            [] => return None,
            [b'%', b'%', ..] => (Piece::Literal(b"%"), 2),
            [b'%', rest @ ..] => {
                let is_modifier = |byte: &&u8| matches!(byte, b'-' | b'+' | b' ' | b'#' | b'.' | b'0'..=b'9');
                let count = rest.iter().take(MAXIMUM_MODIFIERS + 1).take_while(is_modifier).count();
                let letter = rest.get(count).copied().unwrap_or(0);
                (Piece::Conversion(Conversion::new(&rest[..count], letter)), format.len().min(count + 2))
            }
            _ => {
                let length = format.iter().take(STRIDE).take_while(|&&byte| byte != b'%').count();
                (Piece::Literal(&format[..length]), length)
            }
        };
        format = &format[length..];
        Some(piece)
    })
}

/// A part of a format.
#[derive(Clone, Copy, Debug)]
pub enum Piece<'a> {
    /// Text to copy.
    Literal(&'a [u8]),
    /// The place of the next argument.
    Conversion(Conversion<'a>),
}

/// What a conversion takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Flat)]
pub enum Argument {
    /// `c d i u o x X`, for [`Conversion::write_integer`].
    Integer,
    /// `a A e E f g G`, for [`Conversion::write_float`].
    Float,
    /// `s`: any value through `tostring`, for [`Conversion::write_string`].
    String,
    /// `p`: the address of any value, for [`Conversion::write_pointer`].
    Pointer,
    /// `q`: a value with a literal form, for [`quote`](super::quote).
    Quoted,
}

/// One `%` with its flags, width, precision and letter.
#[derive(Clone, Copy, Debug)]
pub struct Conversion<'a> {
    modifiers: &'a [u8],
    /// Zero when the format ends first.
    letter: u8,
    /// Nothing if the modifiers do not suit the letter.
    style: Option<Style>,
}

impl Conversion<'_> {
    #[inline]
    fn new(modifiers: &[u8], letter: u8) -> Conversion<'_> {
        let flags: &[u8] = match letter {
            b'c' | b'p' | b's' => b"-",
            b'u' => b"-0",
            b'd' | b'i' => b"-0+ ",
            b'o' | b'x' | b'X' => b"-0#",
            _ => b"-0+ #",
        };
        Conversion { modifiers, letter, style: Style::parse(modifiers, flags, !matches!(letter, b'c' | b'p')) }
    }

    /// What the conversion takes, or the fault that the reference reports before it looks at the argument.
    pub fn argument(&self) -> Result<Argument, FormatError> {
        if self.modifiers.len() > MAXIMUM_MODIFIERS {
            return Err(FormatError::TooLong);
        }
        match self.letter {
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => Ok(Argument::Integer),
            b'c' => self.style().map(|_| Argument::Integer),
            b'e' | b'E' | b'f' | b'g' | b'G' => Ok(Argument::Float),
            b'a' | b'A' => self.style().map(|_| Argument::Float),
            b's' => Ok(Argument::String),
            b'p' => Ok(Argument::Pointer),
            b'q' if self.modifiers.is_empty() => Ok(Argument::Quoted),
            b'q' => Err(FormatError::ModifiedQuote),
            _ => Err(FormatError::UnknownConversion(self.text())),
        }
    }

    /// Appends an integer, or for `%c` its low byte.
    pub fn write_integer(&self, out: &mut Vec<u8>, value: i64) -> Result<(), FormatError> {
        if self.letter == b'd' && self.modifiers.is_empty() {
            numeral::write_integer(out, value);
            return Ok(());
        }
        let style = self.style()?;
        let start = out.len();
        let signed = matches!(self.letter, b'd' | b'i');
        if signed {
            out.extend(style.sign(value < 0));
        } else if style.alternate && value != 0 && self.letter != b'o' {
            out.extend_from_slice(b"0x");
        }
        let digits = out.len();
        let magnitude = if signed { value.unsigned_abs() } else { value as u64 };
        match self.letter {
            b'c' => out.push(value as u8),
            // Zero has no digits of its own: it gets one from the default precision.
            _ if value == 0 => {}
            b'o' => append(out, format_args!("{}{magnitude:o}", if style.alternate { "0" } else { "" })),
            b'x' | b'X' => write_hexadecimal(out, magnitude),
            _ => out.extend_from_slice(itoa::Buffer::new().format(magnitude).as_bytes()),
        }
        let minimum = style.precision.unwrap_or(1).max(usize::from(style.alternate && self.letter == b'o'));
        insert(out, digits, b'0', minimum.saturating_sub(out.len() - digits));
        self.apply_case(&mut out[start..]);
        style.pad(out, start, style.precision.is_none().then_some(digits));
        Ok(())
    }

    /// Appends a float.
    pub fn write_float(&self, out: &mut Vec<u8>, value: f64) -> Result<(), FormatError> {
        let style = self.style()?;
        let start = out.len();
        out.extend(style.sign(value.is_sign_negative()));
        let notation = self.letter.to_ascii_lowercase();
        if notation == b'a' && value.is_finite() {
            out.extend_from_slice(b"0x");
        }
        let digits = out.len();
        let precision = style.precision.unwrap_or(DEFAULT_PRECISION);
        match notation {
            _ if value.is_nan() => out.extend_from_slice(b"nan"),
            _ if value.is_infinite() => out.extend_from_slice(b"inf"),
            b'a' => float::write_hexadecimal(out, value.abs(), style.precision, style.alternate),
            b'e' => float::write_scientific(out, value.abs(), precision, style.alternate),
            b'f' => float::write_fixed(out, value.abs(), precision, style.alternate),
            _ => float::write_general(out, value.abs(), precision, style.alternate),
        }
        self.apply_case(&mut out[start..]);
        style.pad(out, start, value.is_finite().then_some(digits));
        Ok(())
    }

    /// Appends a string, which may contain zeros only under a bare `%s`.
    pub fn write_string(&self, out: &mut Vec<u8>, text: &[u8]) -> Result<(), FormatError> {
        let (start, shown) = (out.len(), self.shown(text)?);
        out.extend_from_slice(shown);
        self.style()?.pad(out, start, None);
        Ok(())
    }

    /// The part of a string that it writes. A long one gets no padding.
    #[inline]
    pub fn shown<'a>(&self, text: &'a [u8]) -> Result<&'a [u8], FormatError> {
        if !self.modifiers.is_empty() && memchr::memchr(0, text).is_some() {
            return Err(FormatError::ContainsZeros);
        }
        Ok(self.style()?.precision.and_then(|length| text.get(..length)).unwrap_or(text))
    }

    /// Appends an address, or `(null)` for a value that has none.
    pub fn write_pointer(&self, out: &mut Vec<u8>, address: Option<usize>) -> Result<(), FormatError> {
        let style = self.style()?;
        let start = out.len();
        match address {
            Some(address) => append(out, format_args!("{address:#x}")),
            None => out.extend_from_slice(b"(null)"),
        }
        style.pad(out, start, None);
        Ok(())
    }

    #[inline]
    fn style(&self) -> Result<&Style, FormatError> {
        self.style.as_ref().ok_or_else(|| FormatError::BadModifiers(self.text()))
    }

    fn apply_case(&self, written: &mut [u8]) {
        if self.letter.is_ascii_uppercase() {
            written.make_ascii_uppercase();
        }
    }

    fn text(&self) -> Box<str> {
        excerpt(&[self.modifiers, &[self.letter]].concat())
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Style {
    left_justified: bool,
    zero_padded: bool,
    alternate: bool,
    positive_sign: Option<u8>,
    width: usize,
    precision: Option<usize>,
}

impl Style {
    fn parse(mut rest: &[u8], flags: &[u8], takes_precision: bool) -> Option<Self> {
        let mut style = Self::default();
        while let [flag @ (b'-' | b'0' | b'#' | b'+' | b' '), tail @ ..] = rest {
            match flag {
                _ if !flags.contains(flag) => return None,
                b'-' => style.left_justified = true,
                b'0' => style.zero_padded = true,
                b'#' => style.alternate = true,
                b'+' => style.positive_sign = Some(b'+'),
                _ => style.positive_sign = style.positive_sign.or(Some(b' ')),
            }
            rest = tail;
        }
        style.width = take_number(&mut rest);
        if takes_precision && let [b'.', tail @ ..] = rest {
            rest = tail;
            style.precision = Some(take_number(&mut rest));
        }
        rest.is_empty().then_some(style)
    }

    fn sign(&self, negative: bool) -> Option<u8> {
        if negative { Some(b'-') } else { self.positive_sign }
    }

    /// Widens what was written from `start`. Zeros go at `digits`, if the value admits them.
    fn pad(&self, out: &mut Vec<u8>, start: usize, digits: Option<usize>) {
        let missing = self.width.saturating_sub(out.len() - start);
        match digits {
            _ if self.left_justified => insert(out, out.len(), b' ', missing),
            Some(digits) if self.zero_padded => insert(out, digits, b'0', missing),
            _ => insert(out, start, b' ', missing),
        }
    }
}

fn take_number(rest: &mut &[u8]) -> usize {
    let length = rest.iter().take(MAXIMUM_DIGITS).take_while(|byte| byte.is_ascii_digit()).count();
    let (digits, tail) = rest.split_at(length);
    *rest = tail;
    digits.iter().fold(0, |sum, digit| sum * 10 + usize::from(digit - b'0'))
}

fn write_hexadecimal(out: &mut Vec<u8>, value: u64) {
    let digits = (u64::BITS - value.leading_zeros()).div_ceil(4);
    out.extend((0..digits).rev().map(|place| b"0123456789abcdef"[(value >> (4 * place)) as usize & 15]));
}

/// A fault in a conversion. The reference blames an argument only for [`Self::ContainsZeros`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    /// Too many flags and digits.
    #[error("invalid format (too long)")]
    TooLong,
    /// The letter is not a conversion.
    #[error("invalid conversion '%{0}' to 'format'")]
    UnknownConversion(Box<str>),
    /// The flags, width or precision do not suit the letter.
    #[error("invalid conversion specification: '%{0}'")]
    BadModifiers(Box<str>),
    /// Something stands between `%` and `q`.
    #[error("specifier '%q' cannot have modifiers")]
    ModifiedQuote,
    /// The argument of a `%s` with modifiers has a zero byte.
    #[error("string contains zeros")]
    ContainsZeros,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Formats `value`, read as whatever each conversion takes, and gives the output or the error's message.
    fn render(format: &str, value: &str) -> String {
        let mut out = Vec::new();
        let result = pieces(format.as_bytes()).try_for_each(|piece| match piece {
            Piece::Literal(text) => {
                out.extend_from_slice(text);
                Ok(())
            }
            Piece::Conversion(conversion) => match conversion.argument()? {
                Argument::Integer => conversion.write_integer(&mut out, value.parse().unwrap()),
                Argument::Float => conversion.write_float(&mut out, value.parse().unwrap()),
                Argument::Pointer => conversion.write_pointer(&mut out, value.parse().ok()),
                Argument::String | Argument::Quoted => conversion.write_string(&mut out, value.as_bytes()),
            },
        });
        result.map_or_else(|error| error.to_string(), |()| String::from_utf8(out).unwrap())
    }

    #[test]
    fn values_are_written_as_printf_writes_them() {
        for (format, value, expected) in [
            ("%d%% %+i|% d|%5d|%-5d|%05d", "42", "42% +42| 42|   42|42   |00042"),
            ("%06d|%06.3d", "-7", "-00007|  -007"),
            ("%x|%u", "-1", "ffffffffffffffff|18446744073709551615"),
            ("%#x|%#06X|%#o|%#.5o", "255", "0xff|0X00FF|0377|00377"),
            ("%.0d|%#x|%#.0o|%03i", "0", "|0|0|000"),
            ("%c|%3c|%-3c|", "353", "a|  a|a  |"),
            ("%f|%.0f|%#.0f|%+08.2f", "2.5", "2.500000|2|2.|+0002.50"),
            ("%e|%.0E|%g|%.3G|%#g", "1250", "1.250000e+03|1E+03|1250|1.25E+03|1250.00"),
            ("%a|%.0a|%#.0a|%012.2A", "1.5", "0x1.8p+0|0x2p+0|0x2.p+0|0X0001.80P+0"),
            ("%a", "5e-324", "0x0.0000000000001p-1022"),
            ("%a|%g|%.1e", "-0", "-0x0p+0|-0|-0.0e+00"),
            ("%05f|%+G|%a", "inf", "  inf|+INF|inf"),
            ("%5s|%-5s|%.2s|%.s|", "abc", "  abc|abc  |ab||"),
            ("%s", "a\0b", "a\0b"),
            ("%p|%6p", "255", "0xff|  0xff"),
            ("%-7p|", "none", "(null) |"),
        ] {
            assert_eq!(render(format, value), expected, "{format:?}");
        }
    }

    #[test]
    fn faults_have_the_messages_of_the_reference() {
        for (format, value, expected) in [
            ("%", "1", "invalid conversion '%' to 'format'"),
            ("%5F", "1", "invalid conversion '%5F' to 'format'"),
            ("%123d", "1", "invalid conversion specification: '%123d'"),
            ("%05s", "1", "invalid conversion specification: '%05s'"),
            ("%.1c", "not read", "invalid conversion specification: '%.1c'"),
            ("%---------------------d", "1", "invalid format (too long)"),
            ("%-q", "1", "specifier '%q' cannot have modifiers"),
            ("%05s", "\0", "string contains zeros"),
        ] {
            assert_eq!(render(format, value), expected, "{format:?}");
        }
    }
}
