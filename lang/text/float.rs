//! The notations of C's `printf` for floats, without sign or padding.
//!
//! Every notation takes a finite, non-negative value and rounds its exact binary value, ties to even.

use super::append;

/// The stored bits of a float's significand.
pub(super) const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

/// `%g` writes values below ten to this power with an exponent.
const SMALLEST_PLAIN_EXPONENT: i32 = -4;

/// `%g`. The `alternate` form keeps the point and trailing zeros.
pub(super) fn write_general(out: &mut Vec<u8>, value: f64, precision: usize, alternate: bool) {
    let precision = precision.max(1);
    let start = out.len();
    let exponent = write_digits(out, value, precision);
    let plain = (SMALLEST_PLAIN_EXPONENT..precision as i32).contains(&exponent);
    let whole_digits = if plain { exponent.max(0) as usize + 1 } else { 1 };
    if plain && exponent < 0 {
        out.splice(start..start, std::iter::repeat_n(b'0', exponent.unsigned_abs() as usize));
    }
    out.insert(start + whole_digits, b'.');
    if !alternate {
        while out.pop_if(|byte| *byte == b'0').is_some() {}
        out.pop_if(|byte| *byte == b'.');
    }
    if !plain {
        write_exponent(out, exponent);
    }
}

/// Drops the low `count` bits, from 1 to 64 of them, rounding ties to even.
pub(super) fn shift_rounding(bits: u64, count: u32) -> u64 {
    let bits = u128::from(bits);
    let odd = bits >> count & 1;
    ((bits + (1 << (count - 1)) - 1 + odd) >> count) as u64
}

/// Writes `count` significant digits, without a point, and returns the power of ten of the first.
fn write_digits(out: &mut Vec<u8>, value: f64, count: usize) -> i32 {
    let start = out.len();
    append(out, format_args!("{value:.*e}", count - 1));
    if count > 1 {
        out.remove(start + 1);
    }
    let exponent = &out[start + count + 1..];
    let digits = exponent.iter().filter(|byte| byte.is_ascii_digit());
    let magnitude = digits.fold(0, |sum, digit| sum * 10 + i32::from(digit - b'0'));
    let exponent = if exponent[0] == b'-' { -magnitude } else { magnitude };
    out.truncate(start + count);
    exponent
}

fn write_exponent(out: &mut Vec<u8>, exponent: i32) {
    append(out, format_args!("e{exponent:+03}"));
}
