//! The notations of C's `printf` for floats, without sign or padding.
//!
//! Every notation takes a finite, non-negative value and rounds its exact binary value, ties to even.

use super::{append, insert};

/// The stored bits of a float's significand.
pub(super) const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

/// `%g` writes values below ten to this power with an exponent.
const SMALLEST_PLAIN_EXPONENT: i32 = -4;

/// The hexadecimal digits that [`FRACTION_BITS`] fill.
const FRACTION_DIGITS: usize = FRACTION_BITS as usize / 4;

/// `%f`. The `alternate` form keeps a point that no digit follows.
pub(super) fn write_fixed(out: &mut Vec<u8>, value: f64, precision: usize, alternate: bool) {
    match scaled(value, precision as i32) {
        Some(digits) => {
            let mut buffer = itoa::Buffer::new();
            let digits = buffer.format(digits).as_bytes();
            let (whole, fraction) = digits.split_at(digits.len().saturating_sub(precision));
            out.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
            out.extend((precision > 0).then_some(b'.'));
            out.resize(out.len() + precision - fraction.len(), b'0');
            out.extend_from_slice(fraction);
        }
        None => append(out, format_args!("{value:.precision$}")),
    }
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
        insert(out, start, b'0', exponent.unsigned_abs() as usize);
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

/// `value * 10^power`, rounded exactly, if 128 bits can tell. They can for the values that programs mostly print.
fn scaled(value: f64, power: i32) -> Option<u64> {
    /// A significand times the last of these is below 2^127.
    const POWERS: [u128; 23] = {
        let (mut powers, mut index) = ([1; 23], 1);
        while index < powers.len() {
            (powers[index], index) = (10 * powers[index - 1], index + 1);
        }
        powers
    };
    let significand = value.to_bits() & ((1 << FRACTION_BITS) - 1) | 1 << FRACTION_BITS;
    let shift =
        u32::try_from(FRACTION_BITS as i32 - binary_exponent(value)).ok().filter(|shift| (1..127).contains(shift))?;
    let product = u128::from(significand) * POWERS.get(usize::try_from(power).ok()?)?;
    ((product + (1 << (shift - 1)) - 1 + (product >> shift & 1)) >> shift).try_into().ok()
}

fn binary_exponent(value: f64) -> i32 {
    (value.to_bits() >> FRACTION_BITS) as i32 - (f64::MAX_EXP - 1)
}

/// Writes `count` significant digits, without a point, and returns the power of ten of the first.
fn write_digits(out: &mut Vec<u8>, value: f64, count: usize) -> i32 {
    // The power of the first digit is this or the next.
    let estimate = (binary_exponent(value) * const { (std::f64::consts::LOG10_2 * 262_144.0) as i32 + 1 }) >> 18;
    for exponent in [estimate, estimate + 1] {
        let Some(digits) = scaled(value, count as i32 - 1 - exponent) else { break };
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(digits).as_bytes();
        if digits.len() == count {
            out.extend_from_slice(digits);
            return exponent;
        }
    }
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
    out.extend_from_slice(if exponent < 0 { b"e-" } else { b"e+" });
    out.extend((exponent.abs() < 10).then_some(b'0'));
    out.extend_from_slice(itoa::Buffer::new().format(exponent.abs()).as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ties, neighbours of powers of ten, and floats of every size that the short way takes.
    fn samples() -> impl Iterator<Item = f64> {
        let ties = (0..200).map(|eighths| f64::from(eighths) / 8.0);
        let powers = (-25..25).map(|power| 10_f64.powi(power)).flat_map(|ten| [ten.next_down(), ten, ten.next_up()]);
        let bits =
            (0..3000_u64).map(|index| index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 12 | (930 + index % 170) << 52);
        ties.chain(powers).chain(bits.map(f64::from_bits))
    }

    #[test]
    fn the_short_way_rounds_as_the_standard_library_does() {
        for (value, precision) in samples().flat_map(|value| [0, 1, 2, 6, 13, 16, 19, 22].map(|digits| (value, digits)))
        {
            let (mut fixed, mut scientific) = (Vec::new(), Vec::new());
            write_fixed(&mut fixed, value, precision, false);
            assert_eq!(fixed, format!("{value:.precision$}").as_bytes(), "{value:e}");
            write_scientific(&mut scientific, value, precision, false);
            let expected = format!("{value:.precision$e}");
            let (digits, exponent) = expected.split_once('e').unwrap();
            assert_eq!(
                scientific,
                format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap()).as_bytes(),
                "{value:e}"
            );
        }
    }
}
