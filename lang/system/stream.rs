//! A buffered descriptor that can be read, written and moved about in, as a C `FILE` can.
//!
//! At most one of its buffers has anything in it, unless the descriptor cannot seek.

use super::try_extend;
use rustix::{buffer::spare_capacity, fs::SeekFrom, io::Errno};
use std::{
    borrow::Cow,
    io,
    os::fd::{AsFd, BorrowedFd},
    process::{Child, ExitStatus},
};

/// A system call then costs little beside copying its bytes, and a thousand open files stay small.
pub const BUFFER_BYTES: usize = 16 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Buffering {
    None,
    Line,
    Full,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    Both,
}

/// How much to read, unless the file ends first.
#[derive(Clone, Copy)]
pub enum Extent {
    /// With its end.
    Line,
    Bytes(usize),
}

/// Dropping it closes it.
pub struct Stream {
    /// Nothing once it is closed.
    descriptor: Option<Box<dyn AsFd>>,
    direction: Direction,
    buffering: Buffering,
    input: Vec<u8>,
    /// How much of the input has been read.
    consumed: usize,
    output: Vec<u8>,
    /// The process at the other end.
    child: Option<Child>,
}

impl Stream {
    pub fn new(descriptor: Box<dyn AsFd>, direction: Direction, child: Option<Child>) -> Stream {
        let is_terminal = direction != Direction::In && rustix::termios::isatty(&descriptor);
        let (buffering, (input, output)) =
            (if is_terminal { Buffering::Line } else { Buffering::Full }, Default::default());
        Stream { descriptor: Some(descriptor), direction, buffering, input, consumed: 0, output, child }
    }

    pub fn is_open(&self) -> bool {
        self.descriptor.is_some()
    }

    pub fn descriptor(&self) -> io::Result<BorrowedFd<'_>> {
        borrow(&self.descriptor)
    }

    #[inline]
    pub fn has_output(&self) -> bool {
        !self.output.is_empty()
    }

    pub fn buffering(&self) -> Buffering {
        self.buffering
    }

    pub fn set_buffering(&mut self, buffering: Buffering) -> io::Result<()> {
        self.buffering = buffering;
        self.drain()
    }

    /// Waits for the process, if there is one, and gives its status.
    pub fn close(&mut self) -> io::Result<Option<ExitStatus>> {
        let flushed = self.flush();
        (self.descriptor, self.input, self.consumed, self.output) = Default::default();
        match self.child.take() {
            Some(mut child) => child.wait().map(Some),
            None => flushed.map(|()| None),
        }
    }

    /// Brings the descriptor to where the program is.
    pub fn flush(&mut self) -> io::Result<()> {
        self.give_back_input();
        self.drain()
    }

    /// Gives the new position.
    pub fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.drain()?;
        let unread = self.unread().len() as i64;
        let position = match target {
            SeekFrom::Current(0) => return Ok(rustix::fs::tell(self.descriptor()?)?.saturating_sub(unread as u64)),
            SeekFrom::Current(offset) => SeekFrom::Current(offset.saturating_sub(unread)),
            target => target,
        };
        let position = rustix::fs::seek(self.descriptor()?, position)?;
        self.consumed = self.input.len();
        Ok(position)
    }

    #[inline]
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.direction == Direction::In && !bytes.is_empty() {
            return Err(Errno::BADF.into());
        }
        self.give_back_input();
        let urgent = match self.buffering {
            _ if bytes.len() >= BUFFER_BYTES => bytes.len(),
            Buffering::None => bytes.len(),
            Buffering::Line => memchr::memrchr(b'\n', bytes).map_or(0, |end| end + 1),
            Buffering::Full => 0,
        };
        if urgent > 0 || self.output.len() + bytes.len() > BUFFER_BYTES {
            self.drain()?;
            write_all(self.descriptor()?, &bytes[..urgent])?;
        }
        self.output.extend_from_slice(&bytes[urgent..]);
        Ok(())
    }

    /// Output that cannot be written is dropped, so that the failure is reported once.
    fn drain(&mut self) -> io::Result<()> {
        if self.output.is_empty() {
            return Ok(());
        }
        let written = write_all(self.descriptor()?, &self.output);
        self.output.clear();
        written
    }

    /// What has been read ahead from a pipe stays in the buffer.
    #[inline]
    fn give_back_input(&mut self) {
        let back = SeekFrom::Current(-(self.unread().len() as i64));
        if !self.unread().is_empty() && self.descriptor().is_ok_and(|file| rustix::fs::seek(file, back).is_ok()) {
            self.consumed = self.input.len();
        }
    }

    #[inline]
    fn unread(&self) -> &[u8] {
        &self.input[self.consumed..]
    }

    /// The bytes that come next. There are none only at the end.
    #[inline]
    pub fn peek(&mut self) -> io::Result<&[u8]> {
        if self.unread().is_empty() {
            self.refill()?;
        }
        Ok(self.unread())
    }

    /// Passes over bytes that `peek` has given.
    #[inline]
    pub fn consume(&mut self, count: usize) {
        self.consumed += count;
    }

    /// A signal makes it fail, so that a program that waits for input can be interrupted.
    fn refill(&mut self) -> io::Result<()> {
        if self.direction == Direction::Out {
            return Err(Errno::BADF.into());
        }
        self.drain()?;
        self.input.clear();
        self.consumed = 0;
        let file = borrow(&self.descriptor)?;
        if self.buffering == Buffering::None {
            let mut byte = [0];
            let count = rustix::io::read(file, &mut byte)?;
            self.input.extend(&byte[..count]);
        } else {
            self.input.try_reserve_exact(BUFFER_BYTES)?;
            rustix::io::read(file, spare_capacity(&mut self.input))?;
        }
        Ok(())
    }

    /// Lends the next line with its end, if it has one. It is empty at the end of the file.
    pub fn read_line<R>(&mut self, take: impl FnOnce(&[u8]) -> R) -> io::Result<R> {
        self.read(Extent::Line, |_| true).map(|line| take(&line))
    }

    /// What lies in one buffer is not copied. Anything longer is gathered while `permits` allows so many bytes in all.
    #[inline]
    pub fn read(&mut self, extent: Extent, permits: impl Fn(usize) -> bool) -> io::Result<Cow<'_, [u8]>> {
        let mut gathered = Vec::new();
        loop {
            let bytes = self.peek()?;
            let end = match extent {
                _ if bytes.is_empty() => Some(0),
                Extent::Line => memchr::memchr(b'\n', bytes).map(|end| end + 1),
                Extent::Bytes(count) => Some(count - gathered.len()).filter(|wanted| *wanted <= bytes.len()),
            };
            if let Some(end) = end.filter(|_| gathered.is_empty()) {
                self.consume(end);
                return Ok(Cow::Borrowed(&self.input[self.consumed - end..self.consumed]));
            }
            let count = end.unwrap_or(bytes.len());
            if !permits(gathered.len() + count) {
                crate::text::abandon(gathered);
                return Err(io::ErrorKind::OutOfMemory.into());
            }
            try_extend(&mut gathered, &bytes[..count])?;
            self.consume(count);
            if end.is_some() {
                return Ok(Cow::Owned(gathered));
            }
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        _ = self.close();
    }
}

fn borrow(descriptor: &Option<Box<dyn AsFd>>) -> io::Result<BorrowedFd<'_>> {
    Ok(descriptor.as_ref().ok_or(Errno::BADF)?.as_fd())
}

fn write_all(file: BorrowedFd, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        bytes = &bytes[rustix::io::retry_on_intr(|| rustix::io::write(file, bytes))?..];
    }
    Ok(())
}
