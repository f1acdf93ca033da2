//! Loads and stores: folding those of constants, and eliminating those whose outcome the path already knows.

use super::{Decoder, Path};
use crate::{
    Bailout, Effects, Owner,
    graph::{Access, Graph, Mutability, Op, access},
    ssa::{Address, Cell, Instruction, Word},
};
use std::rc::Rc;

/// More entries than this cost more to search and to merge than they save, and hold more values than registers can.
const MOST_ENTRIES: usize = 128;

/// What a path knows to be in memory, oldest first.
#[derive(Clone, Default)]
pub struct Cache(pub Rc<Vec<Entry>>);

#[derive(Clone, Copy)]
pub struct Entry {
    /// The same on every path that inherited the entry. Later entries have greater numbers.
    pub id: usize,
    pub address: Address,
    pub cell: Cell,
    pub word: Word,
}

impl Cache {
    pub fn find(&self, address: Address, width: u8) -> Option<&Entry> {
        self.0.iter().rev().find(|entry| entry.address == address && entry.cell.width == width)
    }

    pub fn has(&self, id: usize) -> bool {
        self.0.binary_search_by_key(&id, |entry| entry.id).is_ok()
    }

    pub fn forget(&mut self, is_lost: impl Fn(&Entry) -> bool) {
        if !self.0.iter().any(&is_lost) {
            return;
        }
        match Rc::get_mut(&mut self.0) {
            Some(entries) => entries.retain(|entry| !is_lost(entry)),
            None => self.0 = Rc::new(self.0.iter().filter(|entry| !is_lost(entry)).copied().collect()),
        }
    }

    fn push(&mut self, entry: Entry) {
        match Rc::get_mut(&mut self.0) {
            Some(entries) => entries.push(entry),
            None => self.0 = Rc::new([&self.0[..], &[entry]].concat()),
        }
    }

    /// Forgets what a call may write.
    pub fn disturb(&mut self, effects: &Effects) {
        if effects.writes_anything {
            self.forget(|entry| entry.cell.mutability != Mutability::Immutable);
        }
        for owner in effects.written.iter().map(|owner| owner()) {
            self.forget(|entry| entry.cell.mutability != Mutability::Immutable && entry.cell.class.owner == owner);
        }
    }
}

impl Entry {
    fn may_overlap(&self, address: Address, cell: Cell) -> bool {
        if self.cell.mutability == Mutability::Immutable {
            return false;
        }
        let (here, there) = (self.address, address);
        let other_element = self.cell.element.zip(cell.element).is_some_and(|(here, there)| here != there);
        let same_terms = here.base == there.base && here.index == there.index;
        let both_constant = [here, there].iter().all(|each| each.index.is_none() && each.base.constant().is_some());
        let apart = other_element || ((same_terms || both_constant) && here != there);
        cell.class.owner == Owner::UNKNOWN || (self.cell.class == cell.class && !apart)
    }
}

impl Decoder<'_> {
    pub(super) fn load(
        &mut self,
        path: &mut Path,
        access: &Access,
        address: [Word; 2],
        graph: &Graph,
    ) -> Result<Word, Bailout> {
        if let [Word::Constant(base), Word::Constant(index)] = address
            && let Some(bits) = fold(access, base, index)
        {
            return Ok(Word::Constant(bits));
        }
        let cell = cell(access, address[1]);
        if let Some(word) = self.load_virtual(path, access, address) {
            return Ok(word);
        }
        let address = self.address(path, access, address, graph)?;
        if let Some(&entry) = path.memory.find(address, cell.width) {
            let word = self.resolve(path, entry.word);
            if !cell.is_payload || word.constant().is_none() {
                self.recalled[entry.id] = self.tally.steps;
                return Ok(word);
            }
        }
        let word = self.define(path.block, |to| Instruction::Load { to, address, width: cell.width });
        // If this is a discriminant, what is known of its payload was known under another.
        path.memory.forget(|entry| entry.cell.is_payload && entry.address == next_word(address));
        self.remember(path, address, cell, word);
        Ok(word)
    }

    pub(super) fn store(
        &mut self,
        path: &mut Path,
        access: &Access,
        address: [Word; 2],
        value: Word,
        graph: &Graph,
    ) -> Result<(), Bailout> {
        let cell = cell(access, address[1]);
        if path.store_virtual(access, address, cell, value) {
            return Ok(());
        }
        let value = self.escape(path, value, graph)?;
        let address = self.address(path, access, address, graph)?;
        // A payload that is kept apart is always stored, so that its neighbours are forgotten with their discriminants.
        if let Some(&entry) = path.memory.find(address, cell.width)
            && self.resolve(path, entry.word) == value
            && !value.value().is_some_and(|value| self.knowledge.opaque.contains(value))
        {
            self.recalled[entry.id] = self.tally.steps;
            return Ok(());
        }
        self.emit(path.block, Instruction::Store { address, width: cell.width, value });
        path.memory.forget(|entry| entry.address == address || entry.may_overlap(address, cell));
        self.remember(path, address, cell, value);
        Ok(())
    }

    /// A constant payload is not kept, since the entry may outlast that of its discriminant.
    pub(super) fn remember(&mut self, path: &mut Path, address: Address, cell: Cell, word: Word) {
        let is_unknowable = cell.mutability == Mutability::Volatile
            || (cell.class.owner == Owner::UNKNOWN && cell.mutability != Mutability::Immutable);
        if is_unknowable || (cell.is_payload && word.constant().is_some()) {
            return;
        }
        if path.memory.0.len() == MOST_ENTRIES {
            let middle = path.memory.0[MOST_ENTRIES / 2].id;
            path.memory.forget(|entry| entry.id < middle || entry.cell.is_payload);
        }
        path.memory.push(Entry { id: self.recalled.len(), address, cell, word });
        self.recalled.push(0);
    }

    /// Brings an address into the one form by which the cache knows it.
    fn address(
        &mut self,
        path: &mut Path,
        access: &Access,
        [base, index]: [Word; 2],
        graph: &Graph,
    ) -> Result<Address, Bailout> {
        let (base, mut offset) = match base {
            Word::Virtual(id, offset) => (self.escape(path, Word::Virtual(id, 0), graph)?, offset as u64),
            _ => self.split(base),
        };
        let (index, steps) = match index {
            Word::Constant(steps) => (None, steps),
            _ => {
                let (index, steps) = self.split(index);
                (index.value().map(|index| (index, access.scale)), steps)
            }
        };
        offset = access.address(offset, steps);
        Ok(match i32::try_from(offset as i64) {
            Ok(offset) if base.constant().is_none() => Address { base, index, offset },
            _ => Address { base: self.operate(path.block, Op::Add, base, Word::Constant(offset)), index, offset: 0 },
        })
    }

    /// A word as the sum of another and a constant.
    fn split(&self, word: Word) -> (Word, u64) {
        match self.definition(word) {
            Some((Op::Add, rest, Word::Constant(constant))) => (rest, constant),
            _ => (word, 0),
        }
    }
}

/// The word at a constant address, if compiled code may keep it.
#[inline(always)]
#[allow(unsafe_code)]
pub fn fold(access: &Access, base: u64, index: u64) -> Option<u64> {
    let folds = matches!(access.mutability, Mutability::Immutable | Mutability::Final);
    // SAFETY: the graph's source reads this field of an object that the caller of `decode` vouches for. That holds even
    // on a path that cannot be taken, as a payload is a constant only while its discriminant is.
    folds.then(|| unsafe { access::read(access.address(base, index), access.width) })
}

/// In the form that [`Decoder::address`] gives.
fn next_word(address: Address) -> Address {
    match address.base {
        Word::Constant(base) => Address { base: Word::Constant(base.wrapping_add(8)), ..address },
        _ => Address { offset: address.offset.wrapping_add(8), ..address },
    }
}

fn cell(access: &Access, index: Word) -> Cell {
    let Access { class, width, mutability, is_payload, .. } = *access;
    let element = index.constant().filter(|_| access.is_anchored).and_then(|index| index.try_into().ok());
    Cell { class, element, width, mutability, is_payload }
}
