//! Advisory locks on ranges of a file.
#![allow(unsafe_code, reason = "the safe wrappers lock only whole files")]

use std::{
    io,
    os::fd::{AsRawFd, BorrowedFd},
};

#[derive(Clone, Copy)]
pub enum Lock {
    Shared,
    Exclusive,
    None,
}

/// Fails if another process is in the way. A length of zero reaches to the end of the file, however it grows.
pub fn set(file: BorrowedFd, lock: Lock, start: i64, length: i64) -> io::Result<()> {
    let kind = match lock {
        Lock::Shared => libc::F_RDLCK,
        Lock::Exclusive => libc::F_WRLCK,
        Lock::None => libc::F_UNLCK,
    };
    let range =
        libc::flock { l_type: kind as _, l_whence: libc::SEEK_SET as _, l_start: start, l_len: length, l_pid: 0 };
    // SAFETY: the descriptor is open, and this command only reads the `flock` that it is given.
    let status = unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETLK, &raw const range) };
    if status == -1 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
