//! Stack segments, cut from slabs and pooled. A mapping each would exhaust the kernel's at 32,000 coroutines.

use corosensei::stack::{Stack, StackPointer};
use std::cell::{Cell, RefCell};

const SEGMENT_BYTES: usize = 512 << 10;
/// The most stack that may be used between two polls: one activation of the deepest tree, or of the largest compiled
/// frame, and the native functions that it calls.
pub const HEADROOM_BYTES: usize = 256 << 10;
pub const USABLE_BYTES: usize = SEGMENT_BYTES - HEADROOM_BYTES;
/// Under an allowance, the first segment of a stack counts as this, and calls may use no more of it. Each further one
/// has twice as much, so what is counted stays near what is touched.
const SMALLEST_SHARE: usize = 8 << 10;
const SEGMENTS_PER_SLAB: usize = 32;
const SLAB_BYTES: usize = SEGMENTS_PER_SLAB * SEGMENT_BYTES;
/// A slab is taken only if the system has this much more, since other allocations cannot bear a refusal.
const SPARED_BYTES: usize = 32 << 20;
/// So many idle segments keep their pages when the pool is trimmed.
const WARM_SEGMENTS: usize = 16;
/// Linux 6.13 can guard a page without splitting its mapping. On older kernels the headroom alone protects.
#[cfg(target_os = "linux")]
const MADV_GUARD_INSTALL: libc::c_int = 102;

/// The stacks of one runtime.
#[derive(Default)]
pub struct Stacks {
    /// The last is reused first.
    idle: RefCell<Vec<Segment>>,
    /// So many of the first idle segments have no pages.
    cold: Cell<usize>,
    slabs: RefCell<Vec<usize>>,
    /// What is left of the newest slab, in segments.
    uncut: Cell<usize>,
    /// The segments under the running code.
    pub(super) depth: Cell<usize>,
    pub(super) is_overdrawn: Cell<bool>,
    /// The shares of the segments that are in use, and what they may add up to.
    bytes: Cell<usize>,
    allowance: Cell<Option<usize>>,
    /// The poll's limit on the innermost large stack.
    pub(super) large_limit: Cell<usize>,
}

/// Its lowest address, and the share of it that calls may use if it was taken under an allowance.
pub struct Segment(usize, Option<usize>);

impl Segment {
    pub fn poll_limit(&self) -> usize {
        self.0 + self.1.map_or(HEADROOM_BYTES, |share| SEGMENT_BYTES - share)
    }
}

// SAFETY: the memory is mapped for as long as the pool is, and aligned. Where the kernel gives no guard page, every
// entry polls, and what runs between two polls stays within the headroom.
unsafe impl Stack for Segment {
    /// Staggered, so that the tops of many stacks do not compete for one cache set.
    #[inline]
    fn base(&self) -> StackPointer {
        StackPointer::new(self.0 + SEGMENT_BYTES - self.0 / SEGMENT_BYTES % 8 * 128)
            .expect("mapped memory is not at zero")
    }

    #[inline]
    fn limit(&self) -> StackPointer {
        StackPointer::new(self.0).expect("mapped memory is not at zero")
    }
}

impl Stacks {
    /// No stack grows beyond its first segment while all together would then take more than this.
    pub fn set_allowance(&self, bytes: Option<usize>) {
        self.allowance.set(bytes);
    }

    /// What the stacks take, of those that began under an allowance.
    pub fn bytes(&self) -> usize {
        self.bytes.get()
    }

    /// Whether the allowance keeps the running stack from growing.
    pub fn is_at_allowance(&self) -> bool {
        let depth = self.depth.get();
        depth > 0 && self.allowance.get().is_some_and(|allowance| self.bytes() + share(depth) > allowance)
    }

    /// For a stack that has so many already.
    #[inline]
    pub(super) fn take(&self, depth: usize) -> Option<Segment> {
        let mut idle = self.idle.borrow_mut();
        let reused = idle.pop();
        self.cold.set(self.cold.get().min(idle.len()));
        let Segment(address, share_before) = reused.or_else(|| self.cut())?;
        let segment = Segment(address, self.allowance.get().map(|_| share(depth)));
        // The pages that a deep stack has touched must not stay with a coroutine that counts as small.
        if segment.1.is_some() && depth == 0 && share_before > segment.1 {
            advise(address, SEGMENT_BYTES, libc::MADV_DONTNEED);
        }
        self.bytes.update(|bytes| bytes + segment.1.unwrap_or(0));
        Some(segment)
    }

    #[inline]
    pub(super) fn give_back(&self, segment: Segment) {
        self.bytes.update(|bytes| bytes - segment.1.unwrap_or(0));
        self.idle.borrow_mut().push(segment);
    }

    fn cut(&self) -> Option<Segment> {
        let mut slabs = self.slabs.borrow_mut();
        if self.uncut.get() == 0 {
            let (protection, flags) =
                (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_NORESERVE);
            // SAFETY: a new anonymous mapping disturbs nothing.
            let slab = unsafe { libc::mmap(std::ptr::null_mut(), SLAB_BYTES + SPARED_BYTES, protection, flags, -1, 0) };
            slabs.push((slab != libc::MAP_FAILED).then_some(slab as usize)?);
            // SAFETY: it is the end of that mapping.
            unsafe { libc::munmap(slab.byte_add(SLAB_BYTES), SPARED_BYTES) };
            #[cfg(target_os = "linux")]
            advise(slab as usize, SLAB_BYTES, libc::MADV_NOHUGEPAGE);
            self.uncut.set(SEGMENTS_PER_SLAB);
        }
        self.uncut.update(|left| left - 1);
        let segment = Segment(slabs.last()? + self.uncut.get() * SEGMENT_BYTES, None);
        #[cfg(target_os = "linux")]
        advise(segment.0, 1, MADV_GUARD_INSTALL);
        Some(segment)
    }

    /// Gives the pages of idle segments back to the system.
    pub(crate) fn trim(&self) {
        let idle = self.idle.borrow();
        let cold = idle.len().saturating_sub(WARM_SEGMENTS).max(self.cold.get());
        idle[self.cold.replace(cold)..cold]
            .iter()
            .for_each(|segment| advise(segment.0, SEGMENT_BYTES, libc::MADV_DONTNEED));
    }
}

fn share(depth: usize) -> usize {
    SMALLEST_SHARE << depth.min((USABLE_BYTES / SMALLEST_SHARE).ilog2() as usize)
}

/// Advice that the kernel does not take changes nothing that we rely on.
fn advise(address: usize, bytes: usize, advice: libc::c_int) {
    // SAFETY: the range is part of a slab, and no stack is using it.
    unsafe { libc::madvise(address as *mut _, bytes, advice) };
}

impl Drop for Stacks {
    fn drop(&mut self) {
        for slab in self.slabs.get_mut() {
            // SAFETY: `cut` mapped it, and the runtime outlives whatever runs on its stacks.
            unsafe { libc::munmap(*slab as *mut _, SLAB_BYTES) };
        }
    }
}
