//! The memory of one chunk's syntax tree, which is freed at once and without a walk.
//!
//! Nothing in an arena is ever dropped, so it takes no type that has a destructor. [`Boxed`] and [`List`] own their
//! contents as `Box` and `Vec` do. Unlike `&mut`, they are covariant, which is what lets a [`Tree`] lend its function.
#![allow(unsafe_code, reason = "hands out parts of its blocks, and keeps an arena together with a pointer into it")]

use std::{
    cell::{Cell, RefCell},
    fmt,
    marker::PhantomData,
    mem,
    ops::{Deref, DerefMut},
    ptr::{self, NonNull},
    rc::Rc,
    slice,
};

use super::ast::{Function, Text};

/// What blocks are made of. Nothing in a tree is more strictly aligned.
type Word = u64;

/// Enough for a chunk of one short statement.
const SMALLEST_BLOCK_WORDS: usize = 64;

/// A new block adds this share of the arena. The memory limit counts its unused end too, so it does not double.
const GROWTH_DIVISOR: usize = 4;

/// A longer text is not copied into a block, because the nodes would come to need a second copy.
const LONGEST_COPIED_TEXT: usize = 1024;

/// A function and the arena that it is in. Functions of one chunk share theirs.
#[derive(Clone)]
pub struct Tree {
    arena: Rc<Arena>,
    /// Its true lifetime is the arena's.
    function: NonNull<Function<'static>>,
}

impl Tree {
    /// The function that `build` makes in a new arena.
    pub fn build<Error>(
        build: impl for<'a> FnOnce(&'a Arena) -> Result<Boxed<'a, Function<'a>>, Error>,
    ) -> Result<Tree, Error> {
        let arena = Rc::new(Arena::default());
        let function = build(&arena)?.value.cast();
        Ok(Tree { arena, function })
    }

    pub fn function<'a>(&'a self) -> &'a Function<'a> {
        // SAFETY: the closures of `build` and `select` work for any lifetime, so the function refers only to this arena
        // and to statics. Nothing can change it any more, and it is covariant, so nothing short-lived gets into it.
        let function: &'a Function<'static> = unsafe { self.function.as_ref() };
        function
    }

    /// The function that `select` finds inside this one.
    pub fn select(&self, select: impl for<'a> FnOnce(&'a Function<'a>) -> Option<&'a Function<'a>>) -> Option<Tree> {
        Some(Tree { arena: Rc::clone(&self.arena), function: NonNull::from(select(self.function())?).cast() })
    }

    /// The size of the whole arena.
    pub fn bytes(&self) -> usize {
        self.arena.bytes()
    }
}

#[derive(Default)]
pub struct Arena {
    /// Only their spare capacity is used.
    blocks: RefCell<Vec<Vec<Word>>>,
    /// The sum of their capacities.
    words: Cell<usize>,
    /// The start of the unused end of a block, and its length.
    next: Cell<*mut Word>,
    room: Cell<usize>,
    /// The texts that atoms have been given.
    texts: RefCell<Vec<Text>>,
}

impl Arena {
    /// What its blocks take, used or not.
    pub fn bytes(&self) -> usize {
        self.words.get() * size_of::<Word>()
    }

    #[inline]
    pub fn boxed<T>(&self, value: T) -> Boxed<'_, T> {
        let place = self.allocate::<T>(1);
        // SAFETY: the place is new, and fit for a `T`.
        unsafe { place.write(value) };
        Boxed { value: place, owner: PhantomData }
    }

    /// A list with no room to spare.
    #[inline]
    pub fn list<T>(&self, items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> List<'_, T> {
        let items = items.into_iter();
        let mut list = List::with_capacity(self, items.len());
        items.for_each(|item| list.push(self, item));
        list
    }

    /// A new atom, which is equal to no other.
    pub fn atom(&self, bytes: &[u8]) -> Atom<'_> {
        let (copy, position) = if bytes.len() > LONGEST_COPIED_TEXT {
            let text = Text::from(bytes);
            (Rc::as_ptr(&text), Some(self.keep(text)))
        } else {
            let place = self.allocate::<u8>(bytes.len()).as_ptr();
            // SAFETY: the place is new, and as long as the bytes.
            unsafe { place.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
            (ptr::slice_from_raw_parts(place.cast_const(), bytes.len()), None)
        };
        // SAFETY: the arena keeps its blocks and its texts for as long as it lives, and nothing writes to the copy.
        let spelling = self.boxed(Spelling { bytes: unsafe { &*copy }, arena: self, position: Cell::new(position) });
        // SAFETY: the box is given up, so nothing else refers to its value.
        Atom(unsafe { spelling.value.as_ref() })
    }

    fn keep(&self, text: Text) -> u32 {
        let mut texts = self.texts.borrow_mut();
        texts.push(text);
        u32::try_from(texts.len() - 1).expect("a chunk has fewer texts than that")
    }

    /// Room for so many values, which nothing else uses while the arena lives.
    #[inline]
    fn allocate<T>(&self, count: usize) -> NonNull<T> {
        const { assert!(!mem::needs_drop::<T>() && align_of::<T>() <= align_of::<Word>()) };
        let words = size_of::<T>().checked_mul(count).expect("it fits in memory").div_ceil(size_of::<Word>());
        let start = if words <= self.room.get() { self.take(words) } else { self.take_from_new_block(words) };
        // It is null only if no words are asked for before the first block.
        NonNull::new(start.cast()).unwrap_or(NonNull::dangling())
    }

    #[inline]
    fn take(&self, words: usize) -> *mut Word {
        self.room.update(|room| room - words);
        self.next.replace(self.next.get().wrapping_add(words))
    }

    #[cold]
    fn take_from_new_block(&self, words: usize) -> *mut Word {
        let capacity = (self.words.get() / GROWTH_DIVISOR).max(SMALLEST_BLOCK_WORDS).max(words);
        let mut block = Vec::with_capacity(capacity);
        let start: *mut Word = block.as_mut_ptr();
        self.blocks.borrow_mut().push(block);
        self.words.update(|sum| sum + capacity);
        if capacity - words > self.room.get() {
            self.next.set(start.wrapping_add(words));
            self.room.set(capacity - words);
        }
        start
    }
}

/// A name or the contents of a string literal. The parser makes one for each distinct text of a chunk, so atoms are
/// compared by identity.
#[derive(Clone, Copy)]
pub struct Atom<'a>(&'a Spelling<'a>);

struct Spelling<'a> {
    bytes: &'a [u8],
    arena: &'a Arena,
    /// Its place among the arena's texts, once it has one.
    position: Cell<Option<u32>>,
}

impl Atom<'_> {
    /// A copy that may outlive the tree. It is made when first asked for, which for most atoms is never.
    pub fn text(self) -> Text {
        let Spelling { bytes, arena, position } = self.0;
        let index = position.get().unwrap_or_else(|| arena.keep(Text::from(*bytes)));
        position.set(Some(index));
        Rc::clone(&arena.texts.borrow()[index as usize])
    }
}

impl Deref for Atom<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.0.bytes
    }
}

impl PartialEq for Atom<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl fmt::Debug for Atom<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "\"{}\"", self.escape_ascii())
    }
}

/// One value in an arena.
pub struct Boxed<'a, T> {
    value: NonNull<T>,
    owner: PhantomData<(&'a Arena, T)>,
}

impl<T> Deref for Boxed<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the value was written when the box was made, and the arena is still borrowed.
        unsafe { self.value.as_ref() }
    }
}

impl<T> DerefMut for Boxed<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as in `deref`, and the box is the only way to its value.
        unsafe { self.value.as_mut() }
    }
}

impl<T: fmt::Debug> fmt::Debug for Boxed<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        T::fmt(self, formatter)
    }
}

/// A sequence in an arena. When it grows, its old place is lost until the arena is freed.
pub struct List<'a, T> {
    /// There is room for `capacity` items here, of which the first `length` have been written.
    items: NonNull<T>,
    length: u32,
    capacity: u32,
    owner: PhantomData<(&'a Arena, T)>,
}

impl<'a, T> List<'a, T> {
    #[inline]
    fn with_capacity(arena: &'a Arena, capacity: usize) -> Self {
        let items = arena.allocate(capacity);
        Self { items, length: 0, capacity: capacity.try_into().expect("no list is that long"), owner: PhantomData }
    }

    #[inline]
    pub fn push(&mut self, arena: &'a Arena, item: T) {
        if self.length == self.capacity {
            self.grow(arena);
        }
        // SAFETY: the length is below the capacity.
        unsafe { self.items.add(self.length as usize).write(item) };
        self.length += 1;
    }

    pub fn pop(&mut self) -> Option<T> {
        self.length = self.length.checked_sub(1)?;
        // SAFETY: the item has been written, and is no longer part of the list.
        Some(unsafe { self.items.add(self.length as usize).read() })
    }

    fn grow(&mut self, arena: &'a Arena) {
        let larger = Self::with_capacity(arena, (2 * self.len()).max(1));
        if !self.is_empty() {
            // SAFETY: the place is new and large enough, and the old one is not read again.
            unsafe { larger.items.copy_from_nonoverlapping(self.items, self.len()) };
        }
        *self = Self { length: self.length, ..larger };
    }
}

impl<T> Default for List<'_, T> {
    fn default() -> Self {
        Self { items: NonNull::dangling(), length: 0, capacity: 0, owner: PhantomData }
    }
}

impl<T> Deref for List<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: so many items have been written, and the arena is still borrowed.
        unsafe { slice::from_raw_parts(self.items.as_ptr(), self.length as usize) }
    }
}

impl<T> DerefMut for List<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and the list is the only way to its items.
        unsafe { slice::from_raw_parts_mut(self.items.as_ptr(), self.length as usize) }
    }
}

impl<'list, T> IntoIterator for &'list List<'_, T> {
    type Item = &'list T;
    type IntoIter = slice::Iter<'list, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: fmt::Debug> fmt::Debug for List<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        <[T]>::fmt(self, formatter)
    }
}
