//! The byte-level routines under the standard library.
//!
//! Nothing here knows of Lua values or the heap. Routines take bytes, integers and floats, append their output to the
//! caller's buffer, and fail with errors that display as the reference's messages. The locale is always C.

mod float;
pub mod numeral;

/// C's `isspace`, which unlike [`u8::is_ascii_whitespace`] includes the vertical tab.
const fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Appends formatted text to a buffer.
fn append(out: &mut Vec<u8>, text: std::fmt::Arguments) {
    std::io::Write::write_fmt(out, text).expect("writing to a vector cannot fail");
}
