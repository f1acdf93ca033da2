//! The byte-level routines under the standard library.
//!
//! Nothing here knows of Lua values or the heap. Routines take bytes, integers and floats, append their output to the
//! caller's buffer, and fail with errors that display as the reference's messages. The locale is always C.

pub mod date;
mod float;
pub mod format;
pub mod numeral;
pub mod pack;
pub mod pattern;
pub mod quote;
pub mod utf8;
pub mod words;

use trufa_pe::{Flat, graph};

/// A loop that is quick over each byte looks at its [`Watch`] after so many, which take well under a millisecond.
pub const STRIDE: usize = 64 << 10;

/// Tells a long routine when to give up.
#[graph]
pub trait Watch: Flat {
    /// Once it is true, it stays so until the routine has returned.
    fn is_over(self) -> bool;
}

/// Frees what a routine that gives up has gathered. A gigabyte takes 70 ms, so another thread frees what is large.
#[cold]
pub fn abandon<T: Send + 'static>(buffer: Vec<T>) {
    const LARGEST_FREED_AT_ONCE: usize = 16 << 20;
    if size_of_val(&*buffer) > LARGEST_FREED_AT_ONCE {
        _ = std::thread::Builder::new().name("trufa-free".into()).spawn(move || drop(buffer));
    }
}

/// A watch that says always the same.
#[cfg(test)]
#[graph]
impl Watch for bool {
    fn is_over(self) -> bool {
        self
    }
}

/// C's `isspace`, which unlike [`u8::is_ascii_whitespace`] includes the vertical tab.
pub const fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Appends formatted text to a buffer.
fn append(out: &mut Vec<u8>, text: std::fmt::Arguments) {
    std::io::Write::write_fmt(out, text).expect("writing to a vector cannot fail");
}

/// Puts so many copies of a byte into a buffer.
#[inline]
fn insert(out: &mut Vec<u8>, at: usize, byte: u8, count: usize) {
    if count > 0 {
        let end = out.len();
        out.resize(end + count, byte);
        out.copy_within(at..end, at + count);
        out[at..at + count].fill(byte);
    }
}

/// The text before the first zero byte, which is all that the reference sees where it takes a C string.
pub fn before_zero(text: &[u8]) -> &[u8] {
    &text[..memchr::memchr(0, text).unwrap_or(text.len())]
}

/// Text to quote in an error message.
fn excerpt(text: &[u8]) -> Box<str> {
    String::from_utf8_lossy(before_zero(text)).into()
}
