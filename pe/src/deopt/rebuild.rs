//! Gives the virtual objects of a frame state real memory.

use super::{
    Site,
    encoding::{Object, Record},
};
use crate::{
    Allocator,
    graph::access,
    ssa::{Home, ObjectId, Word},
};
use smallvec::SmallVec;

/// An allocator keeps blocks of this size at hand, and the frames of most activations fit in one.
const CHUNK_WORDS: usize = 128;

type Unfilled = SmallVec<[(Record, u64); 8]>;

/// The objects that have been rebuilt so far. The frames among them last as long as this does.
#[derive(Default)]
pub struct Rebuilt {
    addresses: SmallVec<[(ObjectId, u64); 8]>,
    /// Frames lie one after the other in chunks, none of which outgrows its first capacity.
    chunks: SmallVec<[Vec<u64>; 2]>,
    has_objects: bool,
    /// Objects in the heap that the client has not been told of.
    pub unreported: Vec<usize>,
}

impl Rebuilt {
    /// The bits of a word. What it leads to is rebuilt, unless that has been done.
    ///
    /// # Safety
    /// `record` is that of an activation which is stopped at this site.
    pub unsafe fn word(&mut self, site: &Site, record: *const u64, word: Word) -> u64 {
        let mut unfilled = Unfilled::new();
        // SAFETY: the caller vouches for the record, and each field lies inside the memory just given to its object.
        unsafe {
            let bits = self.address(site, record, word, &mut unfilled);
            while let Some((object, address)) = unfilled.pop() {
                for (offset, width, word) in site.tables().states.fields(object) {
                    access::write(address + offset, width, self.address(site, record, word, &mut unfilled));
                }
            }
            bits
        }
    }

    pub fn has_frame(&self, address: usize) -> bool {
        self.chunks.iter().any(|chunk| chunk.as_ptr_range().contains(&(address as *const u64)))
    }

    pub fn has_objects(&self) -> bool {
        self.has_objects
    }

    fn new_frame(&mut self, words: usize) -> u64 {
        if self.chunks.last().is_none_or(|chunk| chunk.capacity() - chunk.len() < words) {
            self.chunks.push(Vec::with_capacity(words.max(CHUNK_WORDS)));
        }
        let chunk = self.chunks.last_mut().expect("there is one with room");
        let start = chunk.len();
        chunk.resize(start + words, 0);
        chunk.as_mut_ptr().wrapping_add(start) as u64
    }

    #[inline(always)]
    unsafe fn address(&mut self, site: &Site, record: *const u64, word: Word, unfilled: &mut Unfilled) -> u64 {
        match word {
            Word::Constant(bits) => bits,
            // SAFETY: the code has stored each value of the site's frame state in its slot.
            Word::Value(value) => unsafe { record.add(site.slot(value)).read() },
            // SAFETY: as the caller promises.
            Word::Virtual(id, offset) => unsafe { self.place(site, record, (id, offset as u64), unfilled) },
        }
    }

    unsafe fn place(
        &mut self,
        site: &Site,
        record: *const u64,
        (id, offset): (ObjectId, u64),
        unfilled: &mut Unfilled,
    ) -> u64 {
        if let Some((_, address)) = self.addresses.iter().find(|(other, _)| *other == id) {
            return address.wrapping_add(offset);
        }
        let (object, address) = match site.tables().states.object(&site.state, id) {
            // A pointer into the frame of a call that has returned, which nothing reads.
            None => return 0,
            Some(Object::Real(address)) => {
                // SAFETY: as the caller promises.
                return unsafe { self.address(site, record, address, unfilled) }.wrapping_add(offset);
            }
            Some(Object::Virtual(object)) => (
                object,
                match object.home {
                    // SAFETY: the allocator is a constant of the code, and so outlives it.
                    Home::Heap(allocator) => unsafe { &*(allocator as *const Allocator) }.allocate() as u64,
                    Home::Stack => self.new_frame(object.size.div_ceil(8) as usize),
                },
            ),
        };
        self.addresses.push((id, address));
        self.has_objects |= object.home != Home::Stack;
        self.unreported.extend((object.home != Home::Stack).then_some(address as usize));
        unfilled.push((object, address));
        address.wrapping_add(offset)
    }
}
