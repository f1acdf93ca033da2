//! Blocks of cells, and the memory that they are cut from.

use hashbrown::HashSet;
use std::{alloc::Layout, cell::Cell, cmp::Reverse, ops::Range};

const BLOCK_BYTES: usize = 32 << 10;
/// Each cell starts at a multiple of this, and has a mark bit for its start.
pub const GRANULE: usize = 16;
const FIRST_RUN_BYTES: usize = 192;
const CACHE_LINE: usize = 64;
/// The size of a huge page.
const CHUNK_BYTES: usize = 2 << 20;
pub const CELL_BYTES_PER_BLOCK: usize = BLOCK_BYTES - size_of::<Block>();

/// The start of a block. The cells follow.
#[repr(C)]
pub struct Block {
    marks: Bitmap,
    /// What the increments have seen. It is all clear between two cycles of them.
    seen: Bitmap,
}

type Bitmap = [Cell<u64>; BLOCK_BYTES / GRANULE / 64];

impl Block {
    /// # Safety
    /// The address is inside a block.
    #[inline(always)]
    pub unsafe fn around(address: usize) -> &'static Block {
        // SAFETY: blocks are aligned to their size.
        unsafe { &*((address & !(BLOCK_BYTES - 1)) as *const Block) }
    }

    #[inline(always)]
    pub fn mark_bit(&self, address: usize) -> (&Cell<u64>, u64) {
        let granule = address % BLOCK_BYTES / GRANULE;
        (&self.marks[granule / 64], 1 << (granule % 64))
    }

    #[inline(always)]
    pub fn seen_bit(&self, address: usize) -> (&Cell<u64>, u64) {
        let granule = address % BLOCK_BYTES / GRANULE;
        (&self.seen[granule / 64], 1 << (granule % 64))
    }

    fn start(&self) -> usize {
        std::ptr::from_ref(self) as usize
    }

    /// The addresses of its cells, if they have this size.
    ///
    /// The spare bytes shift them, by another amount in each block. Otherwise a column of a matrix, which is one place in
    /// many large cells, would crowd into a few sets of the processor's cache.
    pub fn cells(&self, size: usize) -> Range<usize> {
        let shifts = CELL_BYTES_PER_BLOCK % size / CACHE_LINE + 1;
        let first = self.start() + size_of::<Block>() + self.start() / BLOCK_BYTES % shifts * CACHE_LINE;
        first..first + CELL_BYTES_PER_BLOCK / size * size
    }

    pub fn is_marked(&self, cell: usize) -> bool {
        let (word, bit) = self.mark_bit(cell);
        word.get() & bit != 0
    }

    pub fn marked_cells(&self) -> usize {
        self.marks.iter().map(|word| word.get().count_ones() as usize).sum()
    }

    pub fn reset_marks(&self, reset: Reset) {
        self.marks.iter().zip(&self.seen).for_each(|(marks, seen)| reset.apply(marks, seen));
    }

    /// The first run of unmarked cells among these. Finding it is all the sweeping there is.
    pub fn free_run(&self, cells: Range<usize>, size: usize) -> Option<Range<usize>> {
        let start = cells.clone().step_by(size).find(|cell| !self.is_marked(*cell))?;
        let granule = start % BLOCK_BYTES / GRANULE;
        let next_mark = (granule / 64..self.marks.len()).find_map(|index| {
            let word =
                self.marks[index].get() & if index == granule / 64 { u64::MAX << (granule % 64) } else { u64::MAX };
            (word != 0).then(|| self.start() + (64 * index + word.trailing_zeros() as usize) * GRANULE)
        });
        Some(start..next_mark.unwrap_or(cells.end))
    }
}

/// A block that all size classes cut their first runs from, so that a small state touches few pages and maps none. Its
/// objects live and die like others, but their cells are never used again.
pub struct FirstBlock {
    pub block: &'static Block,
    used: Cell<usize>,
}

impl FirstBlock {
    const LAYOUT: Layout = match Layout::from_size_align(BLOCK_BYTES, BLOCK_BYTES) {
        Ok(layout) => layout,
        Err(_) => panic!("the size is a power of two"),
    };

    /// A short run of cells of this size, while there is room.
    pub fn cut(&self, size: usize) -> Option<Range<usize>> {
        let (used, bytes) = (self.used.get(), FIRST_RUN_BYTES.next_multiple_of(size));
        let start = self.block.start() + size_of::<Block>() + used;
        (used + bytes <= CELL_BYTES_PER_BLOCK).then(|| self.used.set(used + bytes)).map(|()| start..start + bytes)
    }

    pub fn used_bytes(&self) -> usize {
        self.used.get()
    }
}

impl Default for FirstBlock {
    fn default() -> FirstBlock {
        // SAFETY: the layout has a size, and zeros are a block's start.
        let block = unsafe {
            let start = std::alloc::alloc(Self::LAYOUT).cast::<Block>();
            std::ptr::NonNull::new(start)
                .unwrap_or_else(|| std::alloc::handle_alloc_error(Self::LAYOUT))
                .write_bytes(0, 1);
            Block::around(start as usize)
        };
        FirstBlock { block, used: Cell::new(0) }
    }
}

impl Drop for FirstBlock {
    fn drop(&mut self) {
        // SAFETY: `default` allocated it, and the heap is going.
        unsafe { std::alloc::dealloc(self.block.start() as *mut u8, Self::LAYOUT) };
    }
}

/// What a full collection starts its marks from.
#[derive(Clone, Copy, PartialEq)]
pub enum Reset {
    Clear,
    /// There are seen bits, and they go too.
    ClearBoth,
    ToSeen,
}

impl Reset {
    #[inline(always)]
    pub fn apply(self, marks: &Cell<u64>, seen: &Cell<u64>) {
        let was_seen = if self == Reset::Clear { 0 } else { seen.take() };
        marks.set(if self == Reset::ToSeen { was_seen } else { 0 });
    }
}

/// The blocks that no size class has. Their marks are clear.
#[derive(Default)]
pub struct Blocks {
    /// These have their pages.
    warm: Vec<&'static Block>,
    cold: Vec<&'static Block>,
    chunks: Vec<usize>,
}

impl Blocks {
    pub fn take(&mut self) -> &'static Block {
        if self.warm.is_empty() && self.cold.is_empty() {
            self.map_chunk();
        }
        self.warm.pop().or_else(|| self.cold.pop()).expect("a chunk has blocks")
    }

    pub fn give_back(&mut self, block: &'static Block) {
        self.warm.push(block);
    }

    /// Gives the pages of all but so many bytes of free blocks back to the system, and whole chunks with their addresses.
    pub fn trim(&mut self, kept_bytes: usize) {
        self.warm.sort_unstable_by_key(|block| Reverse(block.start()));
        let surplus: Vec<_> = self.warm.drain(..self.warm.len().saturating_sub(kept_bytes / BLOCK_BYTES)).collect();
        for run in surplus.chunk_by(|above, below| below.start() + BLOCK_BYTES == above.start()) {
            // SAFETY: the blocks are free, and their marks are as clear in fresh pages.
            unsafe {
                libc::madvise(run[run.len() - 1].start() as *mut _, run.len() * BLOCK_BYTES, libc::MADV_DONTNEED)
            };
        }
        self.cold.extend(surplus);
        self.unmap_free_chunks();
    }

    fn unmap_free_chunks(&mut self) {
        let chunk = |block: &Block| block.start() & !(CHUNK_BYTES - 1);
        self.cold.sort_unstable_by_key(|block| Reverse(block.start()));
        let groups = self.cold.chunk_by(|a, b| chunk(a) == chunk(b));
        let free: HashSet<_> =
            groups.filter(|group| group.len() == CHUNK_BYTES / BLOCK_BYTES).map(|group| chunk(group[0])).collect();
        self.cold.retain(|block| !free.contains(&chunk(block)));
        // SAFETY: no list has their blocks any more.
        self.chunks.extract_if(.., |start| free.contains(start)).for_each(|start| unsafe { unmap(start, CHUNK_BYTES) });
    }

    /// Maps twice the size, and keeps the aligned chunk within. A small program is spared the cost of a huge page.
    fn map_chunk(&mut self) {
        let mapping =
            map(2 * CHUNK_BYTES).unwrap_or_else(|| std::alloc::handle_alloc_error(Layout::new::<[u8; CHUNK_BYTES]>()));
        let chunk = mapping.next_multiple_of(CHUNK_BYTES);
        // SAFETY: these are the parts of the mapping before and after the chunk, and then the chunk.
        unsafe {
            unmap(mapping, chunk - mapping);
            unmap(chunk + CHUNK_BYTES, mapping + CHUNK_BYTES - chunk);
            #[cfg(target_os = "linux")]
            libc::madvise(
                chunk as *mut _,
                CHUNK_BYTES,
                if self.chunks.is_empty() { libc::MADV_NOHUGEPAGE } else { libc::MADV_HUGEPAGE },
            );
        }
        self.chunks.push(chunk);
        // SAFETY: each of these addresses starts a block of zeros.
        self.cold.extend(
            (chunk..chunk + CHUNK_BYTES).step_by(BLOCK_BYTES).rev().map(|start| unsafe { Block::around(start) }),
        );
    }
}

impl Drop for Blocks {
    fn drop(&mut self) {
        // SAFETY: `map_chunk` mapped them, and the heap is going.
        self.chunks.iter().for_each(|chunk| unsafe { unmap(*chunk, CHUNK_BYTES) });
    }
}

/// Whether the system would give so many bytes in one piece. No page is touched.
pub fn can_map(bytes: usize) -> bool {
    // SAFETY: nothing has seen the mapping.
    map(bytes).inspect(|start| unsafe { unmap(*start, bytes) }).is_some()
}

fn map(bytes: usize) -> Option<usize> {
    let (protection, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON);
    // SAFETY: a new anonymous mapping disturbs nothing.
    let mapping = unsafe { libc::mmap(std::ptr::null_mut(), bytes, protection, flags, -1, 0) };
    (mapping != libc::MAP_FAILED).then_some(mapping as usize)
}

/// # Safety
/// The range comes from `map`, and is not used again. It may be empty.
unsafe fn unmap(start: usize, bytes: usize) {
    // SAFETY: as the caller promises.
    unsafe { libc::munmap(start as *mut _, bytes) };
}
