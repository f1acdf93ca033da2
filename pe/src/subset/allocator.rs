//! Bump allocation that the decoder can see through.

use crate::{build::intrinsics, graph, graph::Directive};
use std::cell::Cell;

/// Hands out cells of one size from a run of free memory.
///
/// What a constant allocator gives is a *virtual object*: the decoder keeps its fields in registers, and allocates only
/// where it escapes or where compiled code is left. So refilling must not collect, and must not fail.
#[repr(C)]
pub struct Allocator {
    pub(crate) cursor: Cell<usize>,
    pub(crate) limit: Cell<usize>,
    pub(crate) size: usize,
    pub(crate) refill: extern "C" fn(&Allocator) -> usize,
}

impl Allocator {
    /// `refill` is called when the run is used up. It calls [`Allocator::supply`] and allocates again.
    pub const fn new(size: usize, refill: extern "C" fn(&Allocator) -> usize) -> Self {
        Allocator { cursor: Cell::new(0), limit: Cell::new(0), size, refill }
    }

    /// The bytes in each cell.
    pub fn size(&self) -> usize {
        self.size
    }

    /// What is left of the run.
    pub fn remaining(&self) -> std::ops::Range<usize> {
        self.cursor.get()..self.limit.get()
    }

    /// Replaces the run.
    ///
    /// # Safety
    /// The memory is writable, aligned to 8 bytes, and not in use.
    pub unsafe fn supply(&self, run: std::ops::Range<usize>) {
        self.cursor.set(run.start);
        self.limit.set(run.end);
    }
}

#[graph]
impl Allocator {
    /// The address of an uninitialized cell.
    #[intrinsic(|call| intrinsics::directive(call, Directive::Allocate))]
    #[inline(always)]
    pub fn allocate(&self) -> usize {
        let cell = self.cursor.get();
        if cell + self.size > self.limit.get() {
            return (self.refill)(self);
        }
        self.cursor.set(cell + self.size);
        cell
    }

    /// For an allocator that the decoder does not know.
    #[boundary(allocates)]
    pub(crate) fn allocate_natively(&self) -> usize {
        self.allocate()
    }
}
