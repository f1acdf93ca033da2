//! Long strings that share their bytes.
//!
//! A buffer only ever grows at its end, and never beyond the memory that it started with. So a string that ends where
//! its buffer does can be continued in place, and every string that was there before stays as it is.

use super::Str;
use crate::heap::{Gc, Header, Heap, Marker, Trace};
use std::{cell::RefCell, ops::Range};

/// A slice shares a buffer of at most so many times its size. That bounds the memory that it keeps from being freed.
const MOST_RETAINED: usize = 4;

#[repr(C)]
pub struct Buffer {
    header: Header,
    bytes: RefCell<Vec<u8>>,
}

/// A string whose bytes are a part of a buffer.
#[repr(C)]
pub struct View {
    string: Str,
    buffer: Gc<Buffer>,
}

impl View {
    /// A string of these bytes, which may be continued in their spare capacity.
    pub(super) fn of(heap: &Heap, bytes: Vec<u8>) -> Gc<Str> {
        let (start, length, capacity) = (bytes.as_ptr(), bytes.len(), bytes.capacity());
        let buffer = heap.adopt(Buffer { header: Header::default(), bytes: RefCell::new(bytes) }, capacity);
        // SAFETY: the bytes have not moved.
        unsafe { View::within(heap, buffer, start, length) }
    }

    /// # Safety
    /// The bytes are among those that the buffer has been given.
    unsafe fn within(heap: &Heap, buffer: Gc<Buffer>, start: *const u8, length: usize) -> Gc<Str> {
        // SAFETY: every field is written here. The view keeps the buffer, whose bytes neither move nor change.
        unsafe {
            let view = heap.allocate_small::<View>(size_of::<View>());
            (&raw mut (*(view.address() as *mut View)).buffer).write(buffer);
            view.string.hash.set(0);
            view.string.contents.set(std::slice::from_raw_parts(start, length));
            Gc::of(&view.get().string)
        }
    }

    #[inline]
    fn buffer(string: Gc<Str>) -> Option<Gc<Buffer>> {
        let is_view = string.bytes().as_ptr() != string.own_bytes();
        // SAFETY: a string whose bytes do not follow it is the start of a view.
        is_view.then(|| unsafe { Gc::<View>::at(string.address()) }.buffer)
    }

    /// A part of a string without a copy, if it is worth sharing.
    pub(super) fn slice(heap: &Heap, string: Gc<Str>, range: Range<usize>) -> Option<Gc<Str>> {
        let part = &string.bytes()[range];
        let buffer =
            View::buffer(string).filter(|buffer| buffer.bytes.borrow().capacity() / MOST_RETAINED <= part.len())?;
        // SAFETY: they are among the bytes of a view of that buffer.
        Some(unsafe { View::within(heap, buffer, part.as_ptr(), part.len()) })
    }

    /// The string continued to `length` bytes, if its buffer has room for that just after it. `extend` adds the rest.
    pub(super) fn continuation(
        heap: &Heap,
        string: Gc<Str>,
        length: usize,
        extend: impl FnOnce(&mut Vec<u8>) -> Option<()>,
    ) -> Option<Gc<Str>> {
        let buffer = View::buffer(string)?;
        let mut bytes = buffer.bytes.borrow_mut();
        let (base, start) = (bytes.as_ptr(), bytes.len() - string.length());
        if string.bytes().as_ptr() != base.wrapping_add(start) || length > bytes.capacity() - start {
            return None;
        }
        extend(&mut bytes)?;
        assert!(bytes.as_ptr() == base && bytes.len() == start + length, "the rest has the length that was given");
        // SAFETY: they are the last bytes of the buffer, which has not moved.
        Some(unsafe { View::within(heap, buffer, base.add(start), length) })
    }
}

impl Trace for Buffer {
    fn trace(&self, _: &mut Marker) {}
}

impl Trace for View {
    fn trace(&self, marker: &mut Marker) {
        marker.object(self.buffer);
    }
}
