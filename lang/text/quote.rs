//! The `%q` of `string.format`: source text that reads back as the same value.

use super::{append, float, numeral};
use std::ops::Range;

/// Appends a part of a string as it stands between double quotes.
pub fn write_escaped(out: &mut Vec<u8>, text: &[u8], part: Range<usize>) {
    for (index, &byte) in part.clone().zip(&text[part]) {
        match byte {
            b'"' | b'\\' | b'\n' => out.extend_from_slice(&[b'\\', byte]),
            _ if byte.is_ascii_control() => {
                // A digit that follows would be read as part of a short escape.
                let is_padded = text.get(index + 1).is_some_and(u8::is_ascii_digit);
                let skipped = if is_padded { 0 } else { usize::from(byte < 100) + usize::from(byte < 10) };
                out.push(b'\\');
                out.extend(&[byte / 100, byte / 10 % 10, byte % 10].map(|digit| b'0' + digit)[skipped..]);
            }
            _ => out.push(byte),
        }
    }
}

/// Appends an integer. The smallest is written in hexadecimal, since in decimal it would read as a float.
pub fn write_integer(out: &mut Vec<u8>, value: i64) {
    if value == i64::MIN { append(out, format_args!("{value:#x}")) } else { numeral::write_integer(out, value) }
}

/// Appends a float, exactly.
pub fn write_float(out: &mut Vec<u8>, value: f64) {
    if value.is_nan() {
        return out.extend_from_slice(b"(0/0)");
    }
    if value.is_sign_negative() {
        out.push(b'-');
    }
    if value.is_infinite() {
        return out.extend_from_slice(b"1e9999");
    }
    out.extend_from_slice(b"0x");
    float::write_hexadecimal(out, value.abs(), None, false);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quoted<T>(write: fn(&mut Vec<u8>, T), value: T) -> String {
        let mut out = Vec::new();
        write(&mut out, value);
        String::from_utf8(out).unwrap()
    }

    fn write_string(out: &mut Vec<u8>, text: &[u8]) {
        out.push(b'"');
        (0..text.len()).for_each(|index| write_escaped(out, text, index..index + 1));
        out.push(b'"');
    }

    #[test]
    fn values_are_written_as_literals() {
        for (written, expected) in [
            (quoted(write_string, "é\"\\\n".as_bytes()), "\"é\\\"\\\\\\\n\""),
            (quoted(write_string, b"\r\t1\0\x7f"), r#""\13\0091\0\127""#),
            (quoted(write_integer, -3), "-3"),
            (quoted(write_integer, i64::MIN), "0x8000000000000000"),
            (quoted(write_float, -0.75), "-0x1.8p-1"),
            (quoted(write_float, f64::NEG_INFINITY), "-1e9999"),
            (quoted(write_float, f64::NAN), "(0/0)"),
        ] {
            assert_eq!(written, expected);
        }
    }
}
