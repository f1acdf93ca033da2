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

/// The objects that have been rebuilt so far. The frames among them last as long as this does.
#[derive(Default)]
pub struct Rebuilt {
    addresses: Vec<(ObjectId, u64)>,
    frames: Vec<Vec<u64>>,
    /// Objects in the heap that the client has not been told of.
    pub unreported: Vec<usize>,
}

impl Rebuilt {
    /// The bits of a word. What it leads to is rebuilt, unless that has been done.
    ///
    /// # Safety
    /// `record` is that of an activation which is stopped at this site.
    pub unsafe fn word(&mut self, site: &Site, record: *const u64, word: Word) -> u64 {
        let mut unfilled = Vec::new();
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
        self.frames.iter().any(|frame| frame.as_ptr() as usize == address)
    }

    pub fn has_objects(&self) -> bool {
        self.addresses.len() > self.frames.len()
    }

    unsafe fn address(
        &mut self,
        site: &Site,
        record: *const u64,
        word: Word,
        unfilled: &mut Vec<(Record, u64)>,
    ) -> u64 {
        let (id, offset) = match word {
            Word::Constant(bits) => return bits,
            // SAFETY: the code has stored each value of the site's frame state in its slot.
            Word::Value(value) => return unsafe { record.add(site.slot(value)).read() },
            Word::Virtual(id, offset) => (id, offset as u64),
        };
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
                    Home::Stack => self.frames.push_mut(vec![0; object.size.div_ceil(8) as usize]).as_mut_ptr() as u64,
                },
            ),
        };
        self.addresses.push((id, address));
        self.unreported.extend((object.home != Home::Stack).then_some(address as usize));
        unfilled.push((object, address));
        address.wrapping_add(offset)
    }
}
