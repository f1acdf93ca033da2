//! Conversions between numbers and their text, as the lexer, `tonumber` and `tostring` do them.

use super::{float, is_space};

/// The reference prints floats with `%.14g`.
const PRINTED_DIGITS: usize = 14;

/// Whole floats below this have at most [`PRINTED_DIGITS`] digits, so they print exactly and without an exponent.
const PLAIN_WHOLE_LIMIT: f64 = 10_u64.pow(PRINTED_DIGITS as u32) as f64;

/// The power of two of the smallest subnormal float.
const SMALLEST_EXPONENT: i64 = -1074;

/// The value of a numeral.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// Written without a point or an exponent, and either hexadecimal or in range.
    Integer(i64),
    /// Any other numeral.
    Float(f64),
}

/// Reads a numeral, which may have a sign and white space around it.
///
/// Hexadecimal integers wrap around, and decimal integers out of range become floats.
pub fn parse(text: &[u8]) -> Option<Number> {
    let (negative, body) = split_sign(trim(text));
    let magnitude = if let [b'0', b'x' | b'X', digits @ ..] = body {
        if let Some(integer) = wrapping_integer(negative, digits, 16) {
            return Some(Number::Integer(integer));
        }
        hexadecimal_float(digits)?
    } else {
        if let Some(integer) = decimal_integer(negative, body) {
            return Some(Number::Integer(integer));
        }
        decimal_float(body)?
    };
    Some(Number::Float(if negative { -magnitude } else { magnitude }))
}

/// Reads an integer as `tonumber(text, base)` does, wrapping around. The base must be in `2..=36`.
pub fn parse_in_base(text: &[u8], base: u32) -> Option<i64> {
    let (negative, digits) = split_sign(trim(text));
    wrapping_integer(negative, digits, base)
}

/// Appends an integer in decimal.
pub fn write_integer(out: &mut Vec<u8>, value: i64) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// Appends a float as `tostring` does: `%.14g`, with `.0` added to what would read as an integer.
pub fn write_float(out: &mut Vec<u8>, value: f64) {
    if value.is_sign_negative() {
        out.push(b'-');
    }
    let magnitude = value.abs();
    if !magnitude.is_finite() {
        return out.extend_from_slice(if magnitude.is_nan() { b"nan" } else { b"inf" });
    }
    let start = out.len();
    let whole = magnitude as i64;
    if magnitude < PLAIN_WHOLE_LIMIT && whole as f64 == magnitude {
        write_integer(out, whole);
    } else {
        float::write_general(out, magnitude, PRINTED_DIGITS, false);
    }
    if out[start..].iter().all(u8::is_ascii_digit) {
        out.extend_from_slice(b".0");
    }
}

fn trim(text: &[u8]) -> &[u8] {
    let start = text.iter().position(|&byte| !is_space(byte)).unwrap_or(0);
    let end = text.iter().rposition(|&byte| !is_space(byte)).map_or(0, |last| last + 1);
    &text[start..end]
}

fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    }
}

fn fold_digits<T>(digits: &[u8], base: u32, zero: T, step: impl Fn(T, u32) -> Option<T>) -> Option<T> {
    if digits.is_empty() {
        return None;
    }
    digits.iter().try_fold(zero, |sum, &byte| step(sum, char::from(byte).to_digit(base)?))
}

fn wrapping_integer(negative: bool, digits: &[u8], base: u32) -> Option<i64> {
    let step = |sum: i64, digit: u32| Some(sum.wrapping_mul(base.into()).wrapping_add(digit.into()));
    fold_digits(digits, base, 0, step).map(|value| if negative { value.wrapping_neg() } else { value })
}

fn decimal_integer(negative: bool, digits: &[u8]) -> Option<i64> {
    let magnitude = fold_digits(digits, 10, 0_u64, |sum, digit| sum.checked_mul(10)?.checked_add(digit.into()))?;
    if negative { 0_i64.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() }
}

fn decimal_float(text: &[u8]) -> Option<f64> {
    // Rust's grammar is Lua's plus a sign, `inf` and `nan`, all of which the first byte rules out.
    if !matches!(text.first()?, b'0'..=b'9' | b'.') {
        return None;
    }
    str::from_utf8(text).ok()?.parse().ok()
}

fn hexadecimal_float(text: &[u8]) -> Option<f64> {
    let (digits, mut exponent) = match text.iter().position(|byte| matches!(byte, b'p' | b'P')) {
        Some(mark) => (&text[..mark], saturating_exponent(&text[mark + 1..])?),
        None => (text, 0),
    };
    let (whole, fraction) = match digits.iter().position(|&byte| byte == b'.') {
        Some(point) => (&digits[..point], &digits[point + 1..]),
        None => (digits, &[][..]),
    };
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    exponent = exponent.saturating_sub(4 * fraction.len() as i64);
    let mut significand = 0_u64;
    for &byte in whole.iter().chain(fraction) {
        let digit = u64::from(char::from(byte).to_digit(16)?);
        if significand.leading_zeros() >= 4 {
            significand = significand << 4 | digit;
        } else {
            // Digits this far down only break a tie, for which one bit below the rounding position is enough.
            significand |= u64::from(digit != 0);
            exponent = exponent.saturating_add(4);
        }
    }
    Some(nearest_float(significand, exponent))
}

fn saturating_exponent(text: &[u8]) -> Option<i64> {
    let (negative, digits) = split_sign(text);
    let step = |sum: i64, digit: u32| Some(sum.saturating_mul(10).saturating_add(digit.into()));
    fold_digits(digits, 10, 0, step).map(|value| if negative { -value } else { value })
}

/// The float nearest to `significand * 2^exponent`, rounded once even when it is subnormal.
fn nearest_float(significand: u64, exponent: i64) -> f64 {
    let length = i64::from(u64::BITS - significand.leading_zeros());
    let ceiling = exponent.saturating_add(length);
    if significand == 0 || ceiling < SMALLEST_EXPONENT {
        return 0.0;
    }
    if ceiling > f64::MAX_EXP.into() {
        return f64::INFINITY;
    }
    let last_place = (ceiling - i64::from(f64::MANTISSA_DIGITS)).max(SMALLEST_EXPONENT);
    let kept = match last_place - exponent {
        excess @ ..=0 => significand << -excess,
        excess => float::shift_rounding(significand, excess as u32),
    };
    // Adding lets the leading bit, and a carry out of the rounding, step the exponent field.
    f64::from_bits((((last_place - SMALLEST_EXPONENT) as u64) << float::FRACTION_BITS) + kept)
}

#[cfg(test)]
mod tests {
    use super::Number::{Float, Integer};
    use super::*;

    #[test]
    fn numerals_read_as_integers_or_floats() {
        for (text, expected) in [
            ("0", Integer(0)),
            (" \t\x0b+12\r\n", Integer(12)),
            ("-9223372036854775808", Integer(i64::MIN)),
            ("9223372036854775808", Float(9223372036854775808.0)),
            ("0xffffffffffffffffff", Integer(-1)),
            ("-0X1e", Integer(-30)),
            ("1.", Float(1.0)),
            ("-.5E+1", Float(-5.0)),
            ("1e999", Float(f64::INFINITY)),
            ("0x.8", Float(0.5)),
            ("0xA.p-1", Float(5.0)),
            ("0x1p-1074", Float(5e-324)),
            ("0x1p-1075", Float(0.0)),
            ("0x1.00000000000000000001p-1075", Float(5e-324)),
            ("0x1.00000000000008", Float(1.0)),
            ("0x1.00000000000008000001", Float(1.0 + f64::EPSILON)),
            ("0x1.fffffffffffff8p1023", Float(f64::INFINITY)),
            ("0x1p-99999999999999999999", Float(0.0)),
        ] {
            assert_eq!(parse(text.as_bytes()), Some(expected), "{text:?}");
        }
    }

    #[test]
    fn other_text_is_not_a_numeral() {
        for text in ["", " ", ".", "-", "- 1", "+-1", "1e", "1 2", "1\0", "inf", "nan", "0x", "0x.", "0x1p", "0x1.2.3"]
        {
            assert_eq!(parse(text.as_bytes()), None, "{text:?}");
        }
    }

    #[test]
    fn digits_must_be_below_the_base() {
        for (text, base, expected) in
            [(" -101 ", 2, Some(-5)), ("zZ", 36, Some(1295)), ("8", 8, None), ("1.0", 10, None), ("", 10, None)]
        {
            assert_eq!(parse_in_base(text.as_bytes(), base), expected, "{text:?}");
        }
    }

    #[test]
    fn floats_print_with_fourteen_digits_and_never_as_integers() {
        for (value, expected) in [
            (-0.0, "-0.0"),
            (100.0, "100.0"),
            (1.0 / 3.0, "0.33333333333333"),
            (1.0 + f64::EPSILON, "1.0"),
            (99999999999999.0, "99999999999999.0"),
            (1e14, "1e+14"),
            (0.00012, "0.00012"),
            (0.000012, "1.2e-05"),
            (f64::NEG_INFINITY, "-inf"),
            (f64::NAN.copysign(1.0), "nan"),
            (f64::NAN.copysign(-1.0), "-nan"),
        ] {
            let mut out = b"x".to_vec();
            write_float(&mut out, value);
            assert_eq!(str::from_utf8(&out[1..]), Ok(expected));
        }
    }
}
