//! Cells of one size. A class allocates by bumping through the runs of unmarked cells in its blocks.

use super::{
    Gc, Header, Heap,
    blocks::{Block, CELL_BYTES_PER_BLOCK, GRANULE, Reset},
};
use std::{
    cell::{Cell, RefCell},
    ops::Range,
};
use trufa_pe::Allocator;

/// Every multiple of a granule up to here is a class.
const LARGEST_EXACT: usize = 256;
/// Then come these, of which the larger leave about a kilobyte of a block to shift its cells by.
const ROUNDED: [usize; 15] = [320, 384, 448, 512, 640, 768, 1008, 1248, 1568, 1968, 2624, 3152, 3936, 5248, 7888];
pub const COUNT: usize = LARGEST_EXACT / GRANULE + ROUNDED.len();
pub const LARGEST_CELL: usize = ROUNDED[ROUNDED.len() - 1];
/// A block with more live bytes is not allocated in, since its runs would be too short to pay for finding them.
const FULL_BYTES: usize = CELL_BYTES_PER_BLOCK * 3 / 4;
/// What dead cells are overwritten with under stress. It is no kind, no tag and no address.
const POISON: u8 = 0xdb;

#[inline(always)]
pub fn index(bytes: usize) -> usize {
    if bytes <= LARGEST_EXACT {
        return bytes.saturating_sub(1) / GRANULE;
    }
    LARGEST_EXACT / GRANULE + ROUNDED.partition_point(|size| *size < bytes)
}

#[repr(C)]
pub struct SizeClass {
    /// Comes first, so that `refill` finds the class.
    pub allocator: Allocator,
    pub heap: Cell<*const Heap>,
    lists: RefCell<Lists>,
}

/// Each block comes with its live bytes as of the last collection.
#[derive(Default)]
struct Lists {
    /// Allocated in since then. The last is the current one.
    used: Vec<(&'static Block, usize)>,
    /// The cells of the current block that have not been searched.
    unsearched: Range<usize>,
    available: Vec<(&'static Block, usize)>,
    full: Vec<(&'static Block, usize)>,
}

impl SizeClass {
    pub fn new(index: usize) -> SizeClass {
        let size = index.checked_sub(LARGEST_EXACT / GRANULE).map_or((index + 1) * GRANULE, |index| ROUNDED[index]);
        SizeClass {
            allocator: Allocator::new(size, refill),
            heap: Cell::new(std::ptr::null()),
            lists: RefCell::default(),
        }
    }

    fn next_run(&self, heap: &Heap) -> Range<usize> {
        let (lists, size) = (&mut *self.lists.borrow_mut(), self.allocator.size());
        let is_early = heap.pacing.collections() == 0 && !heap.is_collecting.get() && !heap.pacing.is_stressed();
        if let Some(run) = is_early.then(|| heap.first_block.cut(size)).flatten() {
            return run;
        }
        loop {
            if let Some(mut run) =
                lists.used.last().and_then(|(block, _)| block.free_run(lists.unsearched.clone(), size))
            {
                run.end = run.end.min(run.start + heap.longest_run().next_multiple_of(size));
                lists.unsearched.start = run.end;
                return run;
            }
            let reused = lists.available.pop_if(|_| !heap.is_collecting.get());
            let (block, live) = reused.unwrap_or_else(|| (heap.blocks.borrow_mut().take(), 0));
            lists.used.push((block, live));
            lists.unsearched = block.cells(size);
        }
    }

    /// Gives up the current run. Before a full collection, also resets the marks.
    pub fn prepare(&self, reset: Option<Reset>) {
        self.abandon_run();
        let Lists { used, available, full, .. } = &mut *self.lists.borrow_mut();
        if let Some(reset) = reset {
            used.extend(available.drain(..).chain(full.drain(..)));
            for (block, live) in used {
                block.reset_marks(reset);
                *live = 0;
            }
        }
    }

    /// Sorts the blocks that may have changed. Gives how many more bytes are marked in them now.
    pub fn settle(&self, heap: &Heap) -> usize {
        self.abandon_run();
        let (Lists { used, available, full, .. }, size) = (&mut *self.lists.borrow_mut(), self.allocator.size());
        let mut survivors = 0;
        // Counting in a loop with no branch lets the misses of the cache overlap.
        for (block, live) in used.iter_mut() {
            let before = std::mem::replace(live, block.marked_cells() * size);
            survivors += *live - before;
        }
        for (block, live) in used.drain(..).rev() {
            if heap.pacing.is_stressed() {
                let dead = block.cells(size).step_by(size).filter(|cell| !block.is_marked(*cell));
                // SAFETY: nothing refers to an unmarked cell, which is what this is to find out.
                dead.for_each(|cell| unsafe { (cell as *mut u8).write_bytes(POISON, size) });
            }
            match live {
                0 => heap.blocks.borrow_mut().give_back(block),
                1..=FULL_BYTES => available.push((block, live)),
                _ => full.push((block, live)),
            }
        }
        survivors
    }

    fn abandon_run(&self) {
        self.lists.borrow_mut().unsearched = 0..0;
        // SAFETY: the run is empty.
        unsafe { self.allocator.supply(0..0) };
    }

    /// The objects that the last collection kept.
    pub fn survivors(&self) -> Vec<Gc<Header>> {
        let (lists, size) = (self.lists.borrow(), self.allocator.size());
        let blocks = lists.available.iter().chain(&lists.full).map(|(block, _)| *block);
        let cells = blocks.flat_map(|block| block.cells(size).step_by(size).filter(|cell| block.is_marked(*cell)));
        // SAFETY: a marked cell holds an object.
        cells.map(|cell| unsafe { Gc::at(cell) }).collect()
    }
}

extern "C" fn refill(allocator: &Allocator) -> usize {
    // SAFETY: the allocator is the first field of a class, which is part of the heap that it points at.
    let (class, heap) = unsafe {
        let class = &*(std::ptr::from_ref(allocator) as usize as *const SizeClass);
        (class, &*class.heap.get())
    };
    let run = class.next_run(heap);
    heap.account(run.len());
    // SAFETY: the cells of a run are free.
    unsafe { allocator.supply(run) };
    allocator.allocate()
}
