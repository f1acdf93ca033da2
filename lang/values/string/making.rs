//! Making strings: from bytes, from a part of another, and by joining. The `try_` functions give nothing if the
//! memory or the time runs out.

use super::{LONGEST_SHORT, Str, View, interner::Interner};
use crate::{
    heap::{Collection, Gc, Heap},
    runtime::Vm,
    text::{STRIDE, Watch, abandon},
    values::{Number, Value},
};
use smallvec::SmallVec;
use std::{
    cell::{Cell, RefCell},
    ops::Range,
};

/// A longer string has a buffer, which its slices can share.
const LONGEST_IN_CELL: usize = 4096;
/// Copying a shorter string costs less than sharing it.
const SHORTEST_SHARED: usize = 256;
/// The hint of a long string that was joined and has not been continued. A second join in a row is likely to be a loop.
const JUST_JOINED: usize = 255;

/// Makes strings, and holds the interned ones weakly.
pub struct Strings {
    heap: &'static Heap,
    /// Whose limits on time hold.
    vm: Cell<Option<&'static Vm>>,
    interner: RefCell<Interner>,
    /// Where numbers are written.
    digits: RefCell<Vec<u8>>,
}

impl Strings {
    pub fn new(heap: &'static Heap) -> Strings {
        Strings { heap, vm: Cell::new(None), interner: RefCell::default(), digits: RefCell::default() }
    }

    pub fn obey(&self, vm: &'static Vm) {
        self.vm.set(Some(vm));
    }

    /// The string with these contents.
    #[inline]
    pub fn try_make(&self, bytes: &[u8]) -> Option<Gc<Str>> {
        if bytes.len() > LONGEST_SHORT { self.long(&[bytes], bytes.len(), 0) } else { Some(self.short(bytes)) }
    }

    /// The same whatever the limits, for text of modest size.
    #[inline]
    pub fn make(&self, bytes: &[u8]) -> Gc<Str> {
        match bytes.len() {
            ..=LONGEST_SHORT => self.short(bytes),
            length @ ..=LONGEST_IN_CELL => self.in_cell(&[bytes], length),
            _ => self.take(bytes.to_vec()),
        }
    }

    /// The same without a copy, for long text.
    #[inline(never)]
    pub fn take(&self, mut bytes: Vec<u8>) -> Gc<Str> {
        if bytes.len() <= LONGEST_IN_CELL {
            return self.make(&bytes);
        }
        bytes.shrink_to_fit();
        View::of(self.heap, bytes)
    }

    /// A part of a string.
    #[inline]
    pub fn try_slice(&self, string: Gc<Str>, range: Range<usize>) -> Option<Gc<Str>> {
        let shared = (range.len() >= SHORTEST_SHARED).then(|| View::slice(self.heap, string, range.clone()));
        shared.flatten().or_else(|| self.try_make(&string.bytes()[range]))
    }

    /// As `tostring` writes the number.
    pub fn numeral(&self, number: Number) -> Gc<Str> {
        let mut digits = self.digits.borrow_mut();
        digits.clear();
        number.write(&mut digits);
        self.short(&digits)
    }

    /// The pieces in a row. A long result is copied only once.
    #[inline]
    pub fn try_join(&self, pieces: &[&[u8]]) -> Option<Gc<Str>> {
        let length = total_length(pieces)?;
        if length > LONGEST_SHORT {
            return self.long(pieces, length, 0);
        }
        let mut short = [0; LONGEST_SHORT];
        // SAFETY: the pieces fit, and the array is none of them.
        unsafe { copy_pieces(pieces, short.as_mut_ptr()) };
        Some(self.short(&short[..length]))
    }

    /// `a .. b`. Appending to one string again and again takes linear time.
    #[inline]
    pub fn try_append(&self, a: Gc<Str>, b: Gc<Str>) -> Option<Gc<Str>> {
        match (a.length(), b.length()) {
            (0, _) => Some(b),
            (_, 0) => Some(a),
            _ => self.continued(Some(a), &[a.bytes(), b.bytes()]),
        }
    }

    /// The same for any number of values. It also gives nothing unless they are all strings and numbers.
    pub fn try_concatenate(&self, values: &[Cell<Value>]) -> Option<Gc<Str>> {
        let mut digits = self.digits.borrow_mut();
        let (mut pieces, mut numbers) = (SmallVec::<[&[u8]; 12]>::new(), SmallVec::<[_; 4]>::new());
        digits.clear();
        for value in values.iter().map(Cell::get) {
            let string = value.as_string();
            if string.is_none() {
                let start = digits.len();
                value.as_number()?.write(&mut digits);
                numbers.push((pieces.len(), start..digits.len()));
            }
            pieces.push(string.map_or(&[], Gc::bytes));
        }
        numbers.iter().for_each(|(index, range)| pieces[*index] = &digits[range.clone()]);
        self.continued(values.first()?.get().as_string(), &pieces)
    }

    /// `first` is the string that the first piece is, if it is one.
    #[inline(always)]
    fn continued(&self, first: Option<Gc<Str>>, pieces: &[&[u8]]) -> Option<Gc<Str>> {
        match first {
            Some(first) if first.length() >= SHORTEST_SHARED => self.continued_long(first, pieces),
            _ => self.try_join(pieces),
        }
    }

    #[inline(never)]
    fn continued_long(&self, first: Gc<Str>, pieces: &[&[u8]]) -> Option<Gc<Str>> {
        let length = total_length(pieces)?;
        let spare = if first.last_position() == JUST_JOINED { length / 2 } else { 0 };
        let joined = View::continuation(self.heap, first, length, |bytes| self.extend(bytes, &pieces[1..]))
            .or_else(|| self.long(pieces, length, spare))
            .or_else(|| self.long(pieces, length, 0))?;
        first.note_position(0);
        joined.note_position(JUST_JOINED);
        Some(joined)
    }

    /// The interned string with these contents, if there is one. If not, no table has them as a key.
    #[inline]
    pub fn existing_key(&self, string: Gc<Str>) -> Option<Gc<Str>> {
        if string.hash.get() != 0 { Some(string) } else { self.find_long(string).ok() }
    }

    /// The interned string with these contents.
    #[inline]
    pub fn key(&self, string: Gc<Str>) -> Gc<Str> {
        if string.hash.get() != 0 {
            return string;
        }
        self.find_long(string).unwrap_or_else(|hash| self.interner.borrow_mut().insert(hash, string))
    }

    #[inline(never)]
    fn find_long(&self, string: Gc<Str>) -> Result<Gc<Str>, u32> {
        self.interner.borrow().find(string.bytes())
    }

    pub fn forget_dead(&self, collection: Collection) {
        self.interner.borrow_mut().forget_dead(collection);
    }

    fn short(&self, bytes: &[u8]) -> Gc<Str> {
        let mut interner = self.interner.borrow_mut();
        interner.find(bytes).unwrap_or_else(|hash| interner.insert(hash, self.in_cell(&[bytes], bytes.len())))
    }

    /// With room for so many `spare` bytes after it.
    fn long(&self, pieces: &[&[u8]], length: usize, spare: usize) -> Option<Gc<Str>> {
        if length <= LONGEST_IN_CELL && spare == 0 {
            return Some(self.in_cell(pieces, length));
        }
        let (mut bytes, capacity) = (Vec::new(), length.checked_add(spare)?);
        self.heap.has_room(capacity).then(|| bytes.try_reserve_exact(capacity).ok())??;
        if self.extend(&mut bytes, pieces).is_none() {
            abandon(bytes);
            return None;
        }
        Some(View::of(self.heap, bytes))
    }

    fn extend(&self, bytes: &mut Vec<u8>, pieces: &[&[u8]]) -> Option<()> {
        for part in pieces.iter().flat_map(|piece| piece.chunks(STRIDE)) {
            if part.len() > LONGEST_IN_CELL && self.vm.get().is_some_and(Watch::is_over) {
                return None;
            }
            bytes.extend_from_slice(part);
        }
        Some(())
    }

    /// `length` is that of all the pieces, and at most [`LONGEST_IN_CELL`].
    #[inline(always)]
    fn in_cell(&self, pieces: &[&[u8]], length: usize) -> Gc<Str> {
        debug_assert!(length <= LONGEST_IN_CELL && total_length(pieces) == Some(length));
        // SAFETY: the fields and all `length` bytes are written here.
        unsafe {
            let string = self.heap.allocate_small::<Str>(size_of::<Str>() + length);
            copy_pieces(pieces, string.own_bytes());
            string.hash.set(0);
            string.contents.set(std::slice::from_raw_parts(string.own_bytes(), length));
            string
        }
    }
}

#[inline(always)]
fn total_length(pieces: &[&[u8]]) -> Option<usize> {
    pieces.iter().try_fold(0_usize, |sum, piece| sum.checked_add(piece.len()))
}

/// # Safety
/// There is room for all the pieces at `end`, apart from each.
#[inline(always)]
unsafe fn copy_pieces(pieces: &[&[u8]], mut end: *mut u8) {
    for piece in pieces {
        // SAFETY: as the caller promises.
        unsafe {
            end.copy_from_nonoverlapping(piece.as_ptr(), piece.len());
            end = end.add(piece.len());
        }
    }
}
