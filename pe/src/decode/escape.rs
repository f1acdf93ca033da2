//! Partial escape analysis. An object's fields stay words of the path until its address is needed.

use super::{Decoder, Path};
use crate::{
    Allocator, Bailout, Kind, function,
    graph::{Access, Graph, Op, Position},
    ssa::{Address, Area, Cell, Field, Home, Instruction, Object, ObjectId, Record, Word},
};
use std::sync::Arc;

/// Dead objects are dropped from a path when it has a multiple of this many.
const OBJECTS_BETWEEN_SWEEPS: usize = 16;

impl Decoder<'_> {
    pub(super) fn allocate(
        &mut self,
        path: &mut Path,
        allocator: Word,
        graph: &'static Graph,
        position: Position,
    ) -> Result<Word, Bailout> {
        let Word::Constant(address) = allocator else {
            return Ok(self.call(path, function!(Allocator::allocate_natively), &[allocator], graph)?.results[0]);
        };
        if path.objects.0.len().is_multiple_of(OBJECTS_BETWEEN_SWEEPS) {
            self.drop_dead_objects(std::slice::from_mut(path), graph, position);
        }
        // SAFETY: the graph's source has this allocator as a reference, which the caller of `decode` vouches for.
        #[allow(unsafe_code)]
        let size = unsafe { &*(address as *const Allocator) }.size as u32;
        Ok(self.new_object(path, Home::Heap(address), size, self.origin_of(position as u64)))
    }

    pub(super) fn new_object(&mut self, path: &mut Path, home: Home, size: u32, origin: u64) -> Word {
        self.objects += 1;
        let record = Record { home, size, origin, fields: Vec::new() };
        path.objects.edit().push((ObjectId(self.objects), Object::Virtual(Arc::new(record))));
        Word::Virtual(ObjectId(self.objects), 0)
    }

    /// Removes from each path the objects that it cannot reach, so that no field leads to one that is gone.
    pub(super) fn drop_dead_objects(&self, paths: &mut [Path], graph: &Graph, position: Position) {
        let outer = self.callers.iter().flat_map(|caller| caller.words());
        let outer: Vec<Word> = outer.filter(|word| matches!(word, Word::Virtual(..))).collect();
        for path in paths {
            let own = graph.live.before(position).iter().map(|register| path.registers[*register as usize]);
            let reached = path.objects.reach(own.chain(outer.iter().copied()), |_| {});
            if reached.contains(&false) {
                let mut reached = reached.into_iter();
                path.objects.edit().retain(|_| reached.next() == Some(true));
            }
        }
    }

    /// An address inside an object that has not escaped is not null, and equals no other.
    pub(super) fn operate_on_any(
        &mut self,
        path: &mut Path,
        op: Op,
        a: Word,
        b: Word,
        graph: &Graph,
    ) -> Result<Word, Bailout> {
        Ok(match (op, a, b) {
            (Op::Add, Word::Virtual(id, offset), Word::Constant(more)) if let Ok(more) = i16::try_from(more as i64) => {
                Word::Virtual(id, offset + i32::from(more))
            }
            (Op::Sub, Word::Virtual(..), Word::Constant(less)) => {
                self.operate_on_any(path, Op::Add, a, Word::Constant(less.wrapping_neg()), graph)?
            }
            (Op::Equal, Word::Virtual(..), _) | (Op::Equal, _, Word::Virtual(..)) => Word::Constant((a == b).into()),
            (Op::Opaque, Word::Virtual(..), _) => a,
            _ => {
                let (a, b) = (self.escape(path, a, graph)?, self.escape(path, b, graph)?);
                self.operate(path.block, op, a, b)
            }
        })
    }

    /// A field that was never written is read only on a path that cannot be taken.
    pub(super) fn load_virtual(&mut self, path: &Path, access: &Access, address: [Word; 2]) -> Option<Word> {
        let (id, offset) = virtual_address(access, address)?;
        Some(match path.objects.record(id)?.field(offset).filter(|field| field.cell.width == access.width) {
            Some(field) => self.resolve(path, field.word),
            None => self.operate(path.block, Op::Opaque, Word::Constant(0), Word::Constant(0)),
        })
    }

    /// The word as a value, for which a virtual object must be allocated now.
    pub(super) fn escape(&mut self, path: &mut Path, word: Word, graph: &Graph) -> Result<Word, Bailout> {
        let resolved = self.resolve(path, word);
        let Word::Virtual(id, _) = resolved else { return Ok(resolved) };
        let record = Arc::clone(path.objects.record(id).expect("a live object is on its path"));
        let Home::Heap(allocator) = record.home else { return Err(Bailout::FrameEscapes(graph.function.name)) };
        let object = self.define(path.block, |to| Instruction::Allocate { to, allocator, size: record.size });
        path.objects.replace(id, Object::Real(object));
        let fields = self.write_fields(path, object, &record.fields, graph)?;
        for field in fields {
            self.remember(path, Address::at(object, field.offset), field.cell, field.word);
        }
        Ok(self.resolve(path, word))
    }

    /// Copies the end of a frame to where a callee can read it. `used` counts the bytes lent to this callee.
    pub(super) fn lend(
        &mut self,
        path: &mut Path,
        id: ObjectId,
        start: i32,
        used: &mut u32,
        graph: &Graph,
    ) -> Result<Word, Bailout> {
        let record = path.objects.record(id).expect("a frame is always virtual");
        let tail = record.fields.iter().filter(|field| field.offset >= start);
        let fields: Vec<Field> = tail.map(|field| Field { offset: field.offset - start, ..*field }).collect();
        let area = Area::Lent(*used);
        *used += fields.last().map_or(0, |last| (last.offset as u32 + 1).next_multiple_of(16));
        self.ssa.lent = self.ssa.lent.max(*used);
        let copy = self.define(path.block, |to| Instruction::Locate { to, area });
        self.write_fields(path, copy, &fields, graph)?;
        Ok(copy)
    }

    /// Narrow constants that share a word are written together. Gives the fields as they were written.
    fn write_fields(
        &mut self,
        path: &mut Path,
        base: Word,
        fields: &[Field],
        graph: &Graph,
    ) -> Result<Vec<Field>, Bailout> {
        let mut fields = fields.to_vec();
        for field in &mut fields {
            field.word = self.escape(path, field.word, graph)?;
        }
        for neighbours in fields.chunk_by(|a, b| a.offset / 8 == b.offset / 8) {
            let mut store = |offset, width, value| {
                self.emit(path.block, Instruction::Store { address: Address::at(base, offset), width, value });
            };
            let shifted = |field: &Field| {
                let mask = u64::MAX >> (64 - 8 * field.cell.width);
                Some((field.word.constant()? & mask) << (field.offset % 8 * 8))
            };
            match neighbours.iter().map(shifted).sum::<Option<u64>>() {
                Some(bits) if cfg!(target_endian = "little") => {
                    store(neighbours[0].offset & !7, 8, Word::Constant(bits))
                }
                _ => neighbours.iter().for_each(|field| store(field.offset, field.cell.width, field.word)),
            }
        }
        Ok(fields)
    }
}

impl Path {
    /// Whether a live register has the frame as an activation, which keeps its scratch cells from being forgotten.
    pub(super) fn holds_activation(&self, graph: &Graph, position: Position, id: ObjectId) -> bool {
        let is_it = |register: usize| {
            graph.kinds[register] == Kind::Activation && self.registers[register] == Word::Virtual(id, 0)
        };
        graph.live.before(position).iter().any(|register| is_it(*register as usize))
    }

    /// Whether the store went to a virtual object.
    pub(super) fn store_virtual(&mut self, access: &Access, address: [Word; 2], cell: Cell, word: Word) -> bool {
        let Some((id, offset)) = virtual_address(access, address) else { return false };
        let record = self.objects.record(id).expect("a resolved word is virtual only while its object is");
        if offset < 0 || offset as u32 + u32::from(cell.width) > record.size {
            return false;
        }
        match record.search(offset) {
            Ok(position) if record.fields[position].word == word => {}
            Ok(position) => self.objects.edit_record(id).fields[position] = Field { offset, cell, word },
            Err(position) => self.objects.edit_record(id).fields.insert(position, Field { offset, cell, word }),
        }
        true
    }

    pub(super) fn forget_from(&mut self, address: Word) {
        if let Word::Virtual(id, start) = address
            && self.objects.record(id).and_then(|record| record.fields.last()).is_some_and(|last| last.offset >= start)
        {
            self.objects.edit_record(id).fields.retain(|field| field.offset < start);
        }
    }
}

fn virtual_address(access: &Access, address: [Word; 2]) -> Option<(ObjectId, i32)> {
    let [Word::Virtual(id, offset), Word::Constant(index)] = address else { return None };
    Some((id, i32::try_from(access.address(offset as u64, index) as i64).ok()?))
}
