//! The notations of C's `printf` for floats, without sign or padding.
//!
//! Every notation takes a finite, non-negative value and rounds its exact binary value, ties to even.

use super::append;

/// The stored bits of a float's significand.
pub(super) const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

/// `%g` writes values below ten to this power with an exponent.
const SMALLEST_PLAIN_EXPONENT: i32 = -4;

/// The hexadecimal digits that [`FRACTION_BITS`] fill.
const FRACTION_DIGITS: usize = FRACTION_BITS as usize / 4;

/// `%f`. The `alternate` form keeps a point that no digit follows.
pub(super) fn write_fixed(out: &mut Vec<u8>, value: f64, precision: usize, alternate: bool) {
    append(out, format_args!("{value:.precision$}"));
    if alternate && precision == 0 {
        out.push(b'.');
    }
}

/// `%e`. The `alternate` form keeps a point that no digit follows.
pub(super) fn write_scientific(out: &mut Vec<u8>, value: f64, precision: usize, alternate: bool) {
    let start = out.len();
    let exponent = write_digits(out, value, precision + 1);
    if alternate || precision > 0 {
        out.insert(start + 1, b'.');
    }
    write_exponent(out, exponent);
}

/// `%a` after its `0x`, exact when there is no precision. As in glibc, rounding may make the first digit a 2.
pub(super) fn write_hexadecimal(out: &mut Vec<u8>, value: f64, precision: Option<usize>, alternate: bool) {
    let biased = (value.to_bits() >> FRACTION_BITS) as i32;
    let exponent = if value == 0.0 { 0 } else { biased.max(1) - (f64::MAX_EXP - 1) };
    let significand = value.to_bits() & ((1 << FRACTION_BITS) - 1) | u64::from(biased != 0) << FRACTION_BITS;
    let needed = FRACTION_DIGITS.saturating_sub(significand.trailing_zeros() as usize / 4);
    let precision = precision.unwrap_or(needed);
    let kept = precision.min(FRACTION_DIGITS);
    let digits = match FRACTION_DIGITS - kept {
        0 => significand,
        dropped => shift_rounding(significand, 4 * dropped as u32),
    };
    let start = out.len();
    append(out, format_args!("{digits:0width$x}", width = kept + 1));
    out.resize(start + 1 + precision, b'0');
    if alternate || precision > 0 {
        out.insert(start + 1, b'.');
    }
    append(out, format_args!("p{exponent:+}"));
}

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
