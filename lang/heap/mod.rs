//! The heap: precise, non-moving and generational, with sticky mark bits.
//!
//! An object is old once it is marked, and stays marked until a full collection. A store of a reference into an old
//! object passes the barrier, which remembers that object for the next minor collection.
//!
//! Allocating never collects. It asks the safepoint to, so a [`Gc`] is valid until its holder hands an activation to
//! someone. Whatever is needed after that must be in a frame slot, or reachable from one.
#![allow(unsafe_code, reason = "this is where memory becomes objects")]

mod blocks;
mod collector;
mod finalizers;
mod increments;
mod limit;
mod marker;
mod object;
mod pacing;
mod size_classes;
mod supply;
mod weak;

pub use collector::Collection;
pub use limit::{Charge, Verdict};
pub use marker::{Marker, Trace};
pub use object::{Gc, Header, Kind, Object};
pub use pacing::Pacing;
pub use size_classes::LARGEST_CELL;

use crate::{runtime::Request, values::Variable};
use blocks::{Blocks, FirstBlock};
use finalizers::Finalizers;
use increments::Increments;
use limit::Limit;
use size_classes::SizeClass;
use std::{
    alloc::Layout,
    cell::{Cell, RefCell},
    ptr::NonNull,
};
use trufa_pe::{Allocator, graph, in_interpreter};
use trufa_truffle::{Assumption, Runtime};

pub struct Heap {
    classes: [SizeClass; size_classes::COUNT],
    blocks: RefCell<Blocks>,
    first_block: FirstBlock,
    large: Generations<Large>,
    /// Objects with a destructor, each with the bytes that it holds outside the heap.
    owners: Generations<(Gc<Header>, usize)>,
    /// Those that exist only for speed, each with all its bytes, and the sum of these.
    caches: RefCell<Vec<(Gc<Header>, usize)>>,
    cache_bytes: Cell<usize>,
    remembered: RefCell<Vec<Gc<Header>>>,
    /// What has been stored in old tables that are too large to be remembered for so little.
    stored: RefCell<Vec<Gc<Header>>>,
    increments: Increments,
    /// Those whose only cell is young.
    fresh_variables: RefCell<Vec<Gc<Variable>>>,
    finalizers: Finalizers,
    pub pacing: Pacing,
    /// No program has had a way to tell when a collection happens, so an allocation that is optimized away need not
    /// bring one nearer.
    pub is_unobserved: Assumption,
    /// Marks are incomplete now, so only empty blocks are safe to allocate in.
    is_collecting: Cell<bool>,
    limit: Limit,
    /// There is no memory limit, and the system has plenty.
    pub is_unlimited: Assumption,
    runtime: &'static Runtime,
}

/// A list whose old members come first, so that a minor collection reads only the rest.
pub struct Generations<T> {
    members: RefCell<Vec<T>>,
    old: Cell<usize>,
}

/// An object too large for a block. It has memory of its own, with its mark and its seen bit just before it.
struct Large {
    object: Gc<Header>,
    bytes: usize,
}

const LARGE_PREFIX: usize = 16;
/// A store into an object with more words than this is remembered by itself.
const MOST_RESCANNED_WORDS: usize = 1 << 14;
/// Remembering a store costs as much as scanning so many words.
const WORDS_PER_STORE: usize = 16;

impl Heap {
    pub fn new(runtime: &'static Runtime, is_stressed: bool) -> Box<Heap> {
        let heap = Box::new(Heap {
            classes: std::array::from_fn(SizeClass::new),
            blocks: RefCell::default(),
            first_block: FirstBlock::default(),
            large: Generations::default(),
            owners: Generations::default(),
            caches: RefCell::default(),
            cache_bytes: Cell::new(0),
            remembered: RefCell::default(),
            stored: RefCell::default(),
            increments: Increments::default(),
            fresh_variables: RefCell::default(),
            finalizers: Finalizers::default(),
            pacing: Pacing::new(is_stressed),
            is_unobserved: Assumption::default(),
            is_collecting: Cell::new(false),
            limit: Limit::default(),
            is_unlimited: Assumption::default(),
            runtime,
        });
        heap.classes.iter().for_each(|class| class.heap.set(&raw const *heap));
        heap
    }

    /// An object of so many bytes with only its header filled, unless the limit or the system refuses.
    ///
    /// # Safety
    /// The caller fills the rest before anything reads it.
    #[inline]
    pub unsafe fn try_allocate<T: Object>(&self, bytes: usize) -> Option<Gc<T>> {
        // SAFETY: as the caller promises.
        (bytes <= LARGEST_CELL || self.has_room(bytes)).then(|| unsafe { self.allocate_unchecked(bytes) })?
    }

    /// # Safety
    /// As for `try_allocate`.
    #[inline]
    unsafe fn allocate_unchecked<T: Object>(&self, bytes: usize) -> Option<Gc<T>> {
        if bytes <= LARGEST_CELL {
            // SAFETY: as the caller promises.
            return Some(unsafe { self.allocate_small(bytes) });
        }
        // SAFETY: the size is not zero, and the object starts after the prefix, where its mark is clear.
        let object = unsafe {
            Gc::<T>::at(
                NonNull::new(std::alloc::alloc_zeroed(Large::layout(bytes)?))?.add(LARGE_PREFIX).as_ptr() as usize
            )
        };
        object.header().fill(T::KIND, true);
        self.large.push(Large { object: object.erased(), bytes });
        self.account(bytes);
        Some(object)
    }

    /// As `try_allocate`, for a part of a table, whose room has been checked. Refusal ends the process.
    ///
    /// # Safety
    /// As for `try_allocate`.
    #[inline]
    pub unsafe fn allocate<T: Object>(&self, bytes: usize) -> Gc<T> {
        // SAFETY: as the caller promises.
        unsafe { self.allocate_unchecked(bytes) }.unwrap_or_else(|| std::alloc::handle_alloc_error(Layout::new::<T>()))
    }

    /// Moves a Rust value into the heap. It is dropped when it is collected. `outside` estimates the bytes it owns.
    pub fn adopt<T: Object>(&self, value: T, outside: usize) -> Gc<T> {
        const { assert!(size_of::<T>() <= LARGEST_CELL && align_of::<T>() <= 16) };
        // SAFETY: the whole object is written at once.
        let object = unsafe {
            let object = self.allocate_small::<T>(size_of::<T>());
            (object.address() as *mut T).write(value);
            object
        };
        object.header().fill(T::KIND, false);
        self.owners.push((object.erased(), outside));
        self.account(outside);
        object
    }

    /// As `adopt`, for what trees refer to. It is born old, so a reference to it needs no barrier.
    pub fn tenure<T: Object>(&self, value: T, outside: usize) -> Gc<T> {
        let object = self.adopt(value, outside);
        self.promote(object.header());
        object
    }

    /// As `tenure`, for what exists only for speed. A program cannot foresee it, so `used_bytes` leaves it out.
    pub fn cache<T: Object>(&self, value: T, outside: usize) -> Gc<T> {
        let object = self.tenure(value, outside);
        let bytes = self.classes[size_classes::index(size_of::<T>())].allocator.size() + outside;
        self.caches.borrow_mut().push((object.erased(), bytes));
        self.cache_bytes.update(|sum| sum + bytes);
        object
    }

    /// Makes an object old, so that only a full collection can free it.
    pub fn promote(&self, object: &Header) {
        if !object.is_marked() {
            object.set_mark();
            self.remember(object);
        }
    }

    /// Has the variable told if its only cell dies young.
    pub fn watch_variable(&self, variable: Gc<Variable>) {
        self.fresh_variables.borrow_mut().push(variable);
    }

    /// The bytes in use, the garbage among them included.
    pub fn used_bytes(&self) -> usize {
        let unused: usize = self.classes.iter().map(|class| class.allocator.remaining().len()).sum();
        let first = if self.pacing.collections() > 0 { self.first_block.used_bytes() } else { 0 };
        (self.pacing.total_bytes() + first).saturating_sub(unused + self.cache_bytes.get())
    }

    /// Counts bytes that have been allocated, and asks for a collection if one is due.
    pub fn account(&self, bytes: usize) {
        let wants_increment = self.increments.owe(bytes);
        if self.pacing.allocate(bytes) || self.is_due_for_review() || self.is_due_to_ask_system() {
            self.runtime.safepoint.request(Request::Collect as usize);
        } else if wants_increment && !self.pacing.is_stopped.get() {
            self.runtime.safepoint.request(Request::Mark as usize);
        }
    }

    /// Counts bytes that an adopted object has come to hold outside the heap.
    pub fn grow(&self, object: &Header, bytes: usize) {
        if !object.is_marked() {
            self.account(bytes);
        } else if self.pacing.grow_old(bytes) {
            self.request_collection();
        }
    }

    /// The barrier for one store into a watched object of so many words. A large one stays watched while it has had few.
    #[inline]
    pub fn remember_store(&self, holder: &Header, words: usize, object: Gc<Header>) {
        let (most, mut stored) =
            (if self.pacing.is_stressed() { 0 } else { MOST_RESCANNED_WORDS }, self.stored.borrow_mut());
        if words > most && stored.len() < words / WORDS_PER_STORE {
            stored.push(object);
        } else {
            self.remember(holder);
        }
    }
}

#[graph]
impl Heap {
    /// As `try_allocate`, for at most `LARGEST_CELL` bytes. If they are a constant, the object is virtual.
    ///
    /// # Safety
    /// As for `try_allocate`.
    #[inline(always)]
    pub unsafe fn allocate_small<T: Object>(&self, bytes: usize) -> Gc<T> {
        if !in_interpreter() && !self.is_unobserved.holds() && self.pacing.pretend(bytes) {
            self.request_collection();
        }
        // SAFETY: the cell is large enough for a `T`, and the caller fills it.
        let object = unsafe { Gc::<T>::at(self.allocator(bytes).allocate()) };
        object.header().fill(T::KIND, false);
        object
    }

    #[boundary(pure)]
    #[inline(always)]
    fn allocator(&self, bytes: usize) -> &Allocator {
        &self.classes[size_classes::index(bytes)].allocator
    }

    #[boundary(writes(), cold)]
    fn request_collection(&self) {
        self.runtime.safepoint.request(Request::Collect as usize);
    }

    /// Must follow or precede each store of a reference to a young object into `holder`.
    #[inline(always)]
    pub fn barrier(&self, holder: &Header) {
        if holder.is_watched() {
            self.remember(holder);
        }
    }

    #[boundary(writes(Header), cold)]
    #[cold]
    fn remember(&self, holder: &Header) {
        holder.set_watched(false);
        self.remembered.borrow_mut().push(Gc::of(holder));
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        // SAFETY: nothing uses the objects any more, and each is listed once.
        self.owners.members.take().into_iter().for_each(|(object, _)| unsafe { marker::destroy(object) });
    }
}

impl<T> Generations<T> {
    pub fn push(&self, member: T) {
        self.members.borrow_mut().push(member);
    }

    pub fn is_empty(&self) -> bool {
        self.members.borrow().is_empty()
    }

    /// Removes and gives the members that have died, in order. The others are old afterwards.
    pub fn take_dead(&self, collection: Collection, is_alive: impl Fn(&T) -> bool) -> Vec<T> {
        let mut members = self.members.borrow_mut();
        let dead = members.extract_if(self.first_suspect(collection).., |member| !is_alive(member)).collect();
        self.old.set(members.len());
        if collection == Collection::Full {
            members.shrink_to(4 * self.old.get());
        }
        dead
    }

    /// Visits the members that this collection may find dead.
    pub fn each_suspect(&self, collection: Collection, visit: impl FnMut(&T)) {
        self.members.borrow()[self.first_suspect(collection)..].iter().for_each(visit);
    }

    fn first_suspect(&self, collection: Collection) -> usize {
        if collection == Collection::Minor { self.old.get() } else { 0 }
    }
}

impl<T> Default for Generations<T> {
    fn default() -> Self {
        Generations { members: RefCell::default(), old: Cell::new(0) }
    }
}

impl Large {
    fn layout(bytes: usize) -> Option<Layout> {
        Layout::from_size_align(bytes.checked_add(LARGE_PREFIX)?, LARGE_PREFIX).ok()
    }
}

impl Drop for Large {
    fn drop(&mut self) {
        let layout = Large::layout(self.bytes).expect("it was allocated with this layout");
        // SAFETY: `try_allocate` got this memory, and the object in it is dead.
        unsafe { std::alloc::dealloc((self.object.address() - LARGE_PREFIX) as *mut u8, layout) };
    }
}
