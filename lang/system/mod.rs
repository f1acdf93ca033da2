//! The operating system under the standard library: what C's library would be. Nothing here knows of Lua values.

pub mod locks;
pub mod shell;
mod stream;
mod streams;

pub use stream::{BUFFER_BYTES, Buffering, Direction, Extent, Stream};
pub use streams::Streams;

use std::{ffi::OsStr, io, os::unix::ffi::OsStrExt, path::Path};

pub fn path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

/// The text of `strerror`, without the number that Rust adds.
pub fn describe(error: &io::Error) -> String {
    let mut text = error.to_string();
    text.truncate(text.find(" (os error ").unwrap_or(text.len()));
    text
}

/// Appends bytes whose number a program controls.
pub fn try_extend(buffer: &mut Vec<u8>, bytes: &[u8]) -> io::Result<()> {
    buffer.try_reserve(bytes.len())?;
    buffer.extend_from_slice(bytes);
    Ok(())
}
