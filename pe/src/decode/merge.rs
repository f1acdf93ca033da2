//! Merges paths that have come to the same position.

use super::{Decoder, Path, Paths, Unit, memory::Entry};
use crate::{
    Bailout, Explosion, Kind,
    graph::{Graph, Mutability, Position, Register},
    ssa::{Block, Home, Object, ObjectId, Record, Terminator, Value, Word},
};
use smallvec::SmallVec;
use std::{rc::Rc, sync::Arc};

/// Beyond this many copies of what follows, discriminants no longer keep paths apart.
const MOST_COPIES: usize = 8;

/// What may keep paths apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Urgency {
    /// Any discriminant or identity.
    Label,
    /// Only an identity.
    Join,
}

/// The constants that keep a path apart.
type Key = SmallVec<[Option<u64>; 8]>;

/// One word of each path.
type Column = SmallVec<[Word; 4]>;

/// The block where paths meet, and what each gives its parameters.
struct Meeting {
    block: Block,
    from: SmallVec<[Block; 4]>,
    parameters: Vec<Parameter>,
}

struct Parameter {
    word: Word,
    column: Column,
    /// If it is a payload whose discriminant is unknown, that discriminant.
    discriminant: Option<Value>,
}

/// A word that is unknown after the meeting. A payload that comes next has it for a discriminant.
struct Unknown {
    value: Value,
    /// What the paths had, unless they agree.
    differing: Option<Column>,
}

impl Unknown {
    fn after(word: Word, column: Column) -> Option<Unknown> {
        Some(Unknown { value: word.value()?, differing: Some(column).filter(|column| !agrees(column)) })
    }
}

impl Decoder<'_> {
    /// Merges those paths that hold the same constants in the live registers that matter.
    pub(super) fn merge_alike(
        &mut self,
        unit: Unit,
        position: Position,
        paths: Paths,
        urgency: Urgency,
    ) -> Result<Paths, Bailout> {
        if paths.len() < 2 {
            return Ok(paths);
        }
        let keeps_every_constant = matches!(unit.explosion, Explosion::FullExplode | Explosion::MergeExplode);
        let matters = |register: &&u32| match unit.graph.kinds[**register as usize] {
            Kind::Discriminant if urgency == Urgency::Label => true,
            Kind::Identity => true,
            _ => keeps_every_constant,
        };
        let mut groups: Vec<(Key, Paths)> = Vec::with_capacity(paths.len());
        for path in paths {
            let registers = unit.graph.live.before(position).iter().filter(matters);
            let mut key = SmallVec::new();
            registers.for_each(|register| key.push(self.resolve(&path, path.registers[*register as usize]).constant()));
            match groups.iter_mut().find(|(other, _)| *other == key) {
                Some((_, group)) => group.push(path),
                None => groups.push((key, smallvec::smallvec![path])),
            }
        }
        if groups.len() > MOST_COPIES && urgency == Urgency::Label {
            return self.merge_alike(
                unit,
                position,
                groups.into_iter().flat_map(|(_, group)| group).collect(),
                Urgency::Join,
            );
        }
        groups.into_iter().map(|(_, group)| self.merge(unit.graph, position, group)).collect()
    }

    pub(super) fn merge(
        &mut self,
        graph: &'static Graph,
        position: Position,
        mut paths: Paths,
    ) -> Result<Path, Bailout> {
        if paths.len() == 1 {
            return Ok(paths.remove(0));
        }
        self.tally.steps += paths.len();
        if !paths.iter().all(|path| Arc::ptr_eq(&path.objects.0, &paths[0].objects.0)) {
            let is_on_heap =
                |(_, object): &(_, Object)| !matches!(object, Object::Virtual(record) if record.home == Home::Stack);
            if paths.iter().any(|path| path.objects.0.iter().any(is_on_heap)) {
                self.drop_dead_objects(&mut paths, graph, position);
                let (first, others) = paths.split_first_mut().expect("there are paths");
                others.iter_mut().for_each(|path| path.rename_like(first, graph, position));
            }
        }
        while self.escape_a_conflict(&mut paths, graph, position)? {}

        let dominator = paths.iter().map(|path| path.block).reduce(|a, b| self.dominators.common(a, b));
        let mut meeting = Meeting {
            block: self.block(dominator.expect("there are paths")),
            from: paths.iter().map(|path| path.block).collect(),
            parameters: Vec::new(),
        };
        let arriving: f32 = paths.iter().map(|path| self.ssa.blocks[path.block].frequency).sum();
        let frequency = &mut self.ssa.blocks[meeting.block].frequency;
        *frequency = frequency.min(arriving);
        let mut merged = Path { block: meeting.block, ..self.copy(&paths[0]) };
        let mut previous: Option<(Register, Unknown)> = None;
        for &register in graph.live.before(position) {
            let is_payload = graph.kinds[register as usize] == Kind::Payload;
            let discriminant = previous.take().filter(|(before, _)| is_payload && before + 1 == register).unzip().1;
            let word = merged.registers[register as usize];
            if discriminant.is_none()
                && word.constant().is_some()
                && paths.iter().all(|path| path.registers[register as usize] == word)
            {
                continue;
            }
            let column = self.column(&paths, |path| path.registers[register as usize]);
            let word = self.join(&mut meeting, &column, discriminant);
            merged.registers[register as usize] = word;
            previous = Unknown::after(word, column).map(|unknown| (register, unknown));
        }
        if !paths.iter().all(|path| Arc::ptr_eq(&path.objects.0, &merged.objects.0)) {
            let objects = common_objects(&paths).into_iter().map(|id| {
                (id, self.join_object(&mut meeting, &paths, id, paths[0].holds_activation(graph, position, id)))
            });
            merged.objects.0 = Arc::new(objects.collect());
        }
        self.join_memory(&paths, &mut merged);
        for (index, path) in paths.into_iter().enumerate() {
            let arguments = meeting.parameters.iter().map(|parameter| parameter.column[index]).collect();
            self.terminate(path.block, Terminator::Jump(meeting.block, arguments));
            self.spare_registers.push(path.registers);
        }
        Ok(merged)
    }

    fn column(&mut self, paths: &[Path], word: impl Fn(&Path) -> Word) -> Column {
        let mut column = Column::new();
        paths.iter().for_each(|path| column.push(self.resolve(path, word(path))));
        column
    }

    /// An object can stay virtual only if every path has it virtual, and in the same places.
    fn escape_a_conflict(&mut self, paths: &mut [Path], graph: &Graph, position: Position) -> Result<bool, Bailout> {
        let mut columns: Vec<Column> = Vec::new();
        let mut examine = |this: &mut Self, word: &dyn Fn(&Path) -> Word| {
            if paths.iter().any(|path| matches!(word(path), Word::Virtual(..))) {
                let column = this.column(paths, word);
                if !agrees(&column) && column.iter().any(|word| matches!(word, Word::Virtual(..))) {
                    columns.push(column);
                }
            }
        };
        for &register in graph.live.before(position) {
            examine(self, &|path| path.registers[register as usize]);
        }
        if !paths.iter().all(|path| Arc::ptr_eq(&path.objects.0, &paths[0].objects.0)) {
            for id in common_objects(paths) {
                examine(self, &|_| Word::Virtual(id, 0));
                for offset in differing_references(paths, id) {
                    examine(self, &|path| field_word(path, id, offset));
                }
            }
        }
        for column in &columns {
            for (path, word) in paths.iter_mut().zip(column) {
                self.escape(path, *word, graph)?;
            }
        }
        Ok(!columns.is_empty())
    }

    /// The word after the meeting. A payload is given its `discriminant` if that is unknown. It then does not stay a
    /// constant, and counts as shared if it keeps a value that no path had with this discriminant.
    fn join(&mut self, meeting: &mut Meeting, column: &Column, discriminant: Option<Unknown>) -> Word {
        let (discriminant, differing) = discriminant.map_or((None, None), |each| (Some(each.value), each.differing));
        if agrees(column) && (differing.is_none() || matches!(column[0], Word::Virtual(..))) {
            return column[0];
        }
        if let Some(value) = self.common_value(meeting, column) {
            let is_same_pair = |(a, b): (&Word, &Word)| (a.value(), b.value()) == (discriminant, Some(value));
            if differing.is_some_and(|differing| !differing.iter().zip(column).any(is_same_pair)) {
                self.knowledge.shared_payloads.insert(value);
            }
            return Word::Value(value);
        }
        let is_like =
            |other: &&Parameter| other.column == *column && other.discriminant.is_some() == discriminant.is_some();
        if let Some(like) = meeting.parameters.iter().find(is_like) {
            self.knowledge.shared_payloads.extend(like.word.value().filter(|_| like.discriminant != discriminant));
            return like.word;
        }
        let word = self.parameter(meeting.block);
        meeting.parameters.push(Parameter { word, column: column.clone(), discriminant });
        word
    }

    /// A value that each path has, or knows to be the constant that it has, needs no parameter.
    fn common_value(&self, meeting: &Meeting, column: &Column) -> Option<Value> {
        let value = column.iter().find_map(|word| word.value())?;
        let is_it = |(word, from): (&Word, &Block)| *word == Word::Value(value) || *word == self.known(*from, value);
        column.iter().zip(&meeting.from).all(is_it).then_some(value)
    }

    fn join_object(&mut self, meeting: &mut Meeting, paths: &[Path], id: ObjectId, is_held: bool) -> Object {
        let Some(first) = paths[0].objects.record(id) else {
            let column = self.column(paths, |_| Word::Virtual(id, 0));
            return Object::Real(self.join(meeting, &column, None));
        };
        let Some(mut record) = differing_record(paths, id) else { return Object::Virtual(Arc::clone(first)) };
        let mut previous: Option<Unknown> = None;
        record.fields.retain_mut(|field| {
            let discriminant = previous.take().filter(|_| field.cell.is_payload);
            let is_exposed = discriminant.as_ref().is_some_and(|discriminant| discriminant.differing.is_some());
            if !is_exposed && paths.iter().all(|path| field_word(path, id, field.offset) == field.word) {
                previous = field.word.value().map(|value| Unknown { value, differing: None });
                return true;
            }
            if field.cell.mutability == Mutability::Scratch && !is_held {
                return false;
            }
            let column = self.column(paths, |path| field_word(path, id, field.offset));
            field.word = self.join(meeting, &column, discriminant);
            previous = Unknown::after(field.word, column);
            true
        });
        Object::Virtual(Arc::new(record))
    }

    /// Keeps what all paths inherited, and the constants that each has found by itself.
    fn join_memory(&mut self, paths: &[Path], merged: &mut Path) {
        if paths.iter().all(|path| Rc::ptr_eq(&path.memory.0, &merged.memory.0)) {
            return;
        }
        merged.memory.forget(|entry| !paths.iter().all(|path| path.memory.has(entry.id)));
        for &Entry { id, address, cell, word } in paths[0].memory.0.iter() {
            let constant = self.resolve(&paths[0], word);
            if constant.constant().is_none() || merged.memory.has(id) {
                continue;
            }
            let twins: Option<Vec<Entry>> =
                paths.iter().map(|path| path.memory.find(address, cell.width).copied()).collect();
            if let Some(twins) = twins
                && twins.iter().zip(paths).all(|(twin, path)| self.resolve(path, twin.word) == constant)
            {
                twins.iter().for_each(|twin| self.recalled[twin.id] = self.tally.steps);
                self.remember(merged, address, cell, constant);
            }
        }
    }
}

fn agrees(column: &Column) -> bool {
    column.iter().all(|word| *word == column[0])
}

fn common_objects(paths: &[Path]) -> Vec<ObjectId> {
    let ids = paths[0].objects.0.iter().map(|(id, _)| *id);
    ids.filter(|id| paths.iter().all(|path| path.objects.get(*id).is_some())).collect()
}

/// Each path's record of an object, unless they share one or some path has let the object escape.
fn differing_records(paths: &[Path], id: ObjectId) -> Option<SmallVec<[&Arc<Record>; 4]>> {
    let mut records = SmallVec::<[_; 4]>::new();
    for path in paths {
        records.push(path.objects.record(id)?);
    }
    records.iter().any(|record| !Arc::ptr_eq(record, records[0])).then_some(records)
}

/// The offsets of the live fields in which some path has a virtual address, unless the paths share the record.
fn differing_references(paths: &[Path], id: ObjectId) -> SmallVec<[i32; 8]> {
    let (records, mut offsets) = (differing_records(paths, id).unwrap_or_default(), SmallVec::new());
    for record in &records {
        for field in record.fields.iter().filter(|field| matches!(field.word, Word::Virtual(..))) {
            let is_live = record.home != Home::Stack || records.iter().all(|each| each.field(field.offset).is_some());
            if is_live && !offsets.contains(&field.offset) {
                offsets.push(field.offset);
            }
        }
    }
    offsets
}

/// The fields that a merged object needs, if its records differ. A frame's slot is dead if any path lacks it. Any other
/// field is merely uninitialized on such a path.
fn differing_record(paths: &[Path], id: ObjectId) -> Option<Record> {
    let records = differing_records(paths, id)?;
    let mut merged = Record::clone(records[0]);
    if merged.home == Home::Stack {
        merged.fields.retain(|field| records[1..].iter().all(|record| record.field(field.offset).is_some()));
        return Some(merged);
    }
    for field in records[1..].iter().flat_map(|record| &record.fields) {
        if let Err(position) = merged.search(field.offset) {
            merged.fields.insert(position, *field);
        }
    }
    Some(merged)
}

fn field_word(path: &Path, id: ObjectId, offset: i32) -> Word {
    path.objects.record(id).and_then(|record| record.field(offset)).map_or(Word::Constant(0), |field| field.word)
}
