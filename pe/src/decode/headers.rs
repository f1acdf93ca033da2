//! Loop headers: blocks that are decoded from before all the edges into them are known.
//!
//! A header starts optimistic, with every word as the first path had it. An edge that disagrees *widens* the header,
//! and the loop is decoded again.

use super::{Decoder, Path, memory::Entry};
use crate::{
    Bailout, Kind,
    graph::{Class, Graph, Mutability, Position, Register},
    ssa::{Block, Home, Object, ObjectId, Terminator, Word},
};
use hashbrown::HashSet;

/// What a header may no longer assume. Objects are named by their origin, which outlasts an attempt.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Widened {
    Register(Register),
    Field(u64, i32),
    /// The field is dead on some edge.
    Dropped(u64, i32),
    /// The object escapes on some edge.
    Escaped(u64),
    /// Edges bring escaped objects at different addresses.
    Addresses,
    /// Entries of this class at this offset, or at this constant address.
    Memory(Class, u64),
    /// The first edge does not dominate the others.
    Entrance,
}

pub type Widening = HashSet<Widened>;

/// Where a header's parameter comes from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Register(Register),
    Field(ObjectId, i32),
    Address(ObjectId),
}

pub struct Header {
    /// The path that starts at it.
    pub start: Path,
    dominator: Block,
    sources: Vec<Source>,
    opened_at: usize,
    /// Entries of the memory cache that some edge lacks.
    lost: Vec<usize>,
}

/// Passes each header's lost entries on along the edges between headers, which are given by their indices. A path takes
/// what its header starts with for granted, so its edge cannot vouch for an entry that this header has lost.
pub fn spread_losses(headers: &mut [Header], edges: &[(usize, usize)]) {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &(from, to) in edges {
            let Ok([from, to]) = headers.get_disjoint_mut([from, to]) else { continue };
            for id in &from.lost {
                if to.start.memory.has(*id) && !to.lost.contains(id) {
                    to.lost.push(*id);
                    changed = true;
                }
            }
        }
    }
}

impl Decoder<'_> {
    /// Makes a header from the first path to come to it. `outside` dominates the whole loop.
    pub(super) fn open_header(
        &mut self,
        graph: &'static Graph,
        head: Position,
        mut path: Path,
        widening: &Widening,
        outside: Block,
    ) -> Result<Header, Bailout> {
        self.drop_dead_objects(std::slice::from_mut(&mut path), graph, head);
        let sources = loop {
            let (sources, objects) = (self.sources(graph, head, &mut path, widening), path.objects.clone());
            for (id, object) in objects.0.iter() {
                if matches!(object, Object::Virtual(record) if widening.contains(&Widened::Escaped(record.origin))) {
                    self.escape(&mut path, Word::Virtual(*id, 0), graph)?;
                }
            }
            self.arguments(&mut path, &sources, graph)?;
            if std::sync::Arc::ptr_eq(&objects.0, &path.objects.0) {
                break sources;
            }
        };
        let arguments = self.arguments(&mut path, &sources, graph)?;
        for &register in graph.live.before(head) {
            path.registers[register as usize] = self.resolve(&path, path.registers[register as usize]);
        }

        let dominator = if widening.contains(&Widened::Entrance) { outside } else { path.block };
        let block = self.block(dominator);
        self.terminate(path.block, Terminator::Jump(block, arguments));
        let mut start = Path { block, ..path };
        start.memory.forget(|entry| widening.contains(&memory(entry)));
        for source in &sources {
            let parameter = self.parameter(block);
            match *source {
                Source::Register(register) => start.registers[register as usize] = parameter,
                Source::Address(id) => start.objects.replace(id, Object::Real(parameter)),
                Source::Field(id, offset) => {
                    let record = start.objects.edit_record(id);
                    let position = record.search(offset).expect("the field was there a moment ago");
                    record.fields[position].word = parameter;
                }
            }
        }
        self.tally.steps += 1;
        Ok(Header { start, dominator, sources, opened_at: self.tally.steps, lost: Vec::new() })
    }

    /// Lists the words that need a parameter. Drops the dead fields, and resolves the others.
    fn sources(&mut self, graph: &Graph, head: Position, path: &mut Path, widening: &Widening) -> Vec<Source> {
        let mut sources = Vec::new();
        for &register in graph.live.before(head) {
            let is_exposed = graph.kinds[register as usize] == Kind::Payload
                && sources.last() == Some(&Source::Register(register - 1));
            if widening.contains(&Widened::Register(register))
                || (is_exposed && self.expose(path, path.registers[register as usize]))
            {
                sources.push(Source::Register(register));
            }
        }
        for (id, object) in path.objects.clone().0.iter() {
            let Object::Virtual(record) = object else {
                sources.extend(widening.contains(&Widened::Addresses).then_some(Source::Address(*id)));
                continue;
            };
            let (mut fields, mut follows_unknown) = (record.fields.clone(), false);
            fields.retain(|field| !widening.contains(&Widened::Dropped(record.origin, field.offset)));
            for field in &mut fields {
                field.word = self.resolve(path, field.word);
                follows_unknown = widening.contains(&Widened::Field(record.origin, field.offset))
                    || (follows_unknown && field.cell.is_payload && self.expose(path, field.word));
                sources.extend(follows_unknown.then_some(Source::Field(*id, field.offset)));
            }
            path.objects.edit_record(*id).fields = fields;
        }
        sources
    }

    /// For a payload that stays while its discriminant becomes a parameter. Says whether it needs one all the same.
    fn expose(&mut self, path: &Path, payload: Word) -> bool {
        let payload = self.resolve(path, payload);
        self.knowledge.shared_payloads.extend(payload.value());
        payload.constant().is_some()
    }

    fn arguments(&mut self, path: &mut Path, sources: &[Source], graph: &Graph) -> Result<Vec<Word>, Bailout> {
        let word = |source: &Source| match *source {
            Source::Register(register) => Some(path.registers[register as usize]),
            Source::Address(id) => path.objects.get(id).map(|_| Word::Virtual(id, 0)),
            Source::Field(id, offset) => Some(path.objects.record(id)?.field(offset)?.word),
        };
        let words: Vec<Word> = sources.iter().map(|source| word(source).unwrap_or(Word::Constant(0))).collect();
        words.into_iter().map(|word| self.escape(path, word, graph)).collect()
    }

    /// Adds an edge to a header. If that widens it, the attempt is void.
    pub(super) fn connect(
        &mut self,
        graph: &Graph,
        head: Position,
        mut path: Path,
        header: &mut Header,
        widening: &mut Widening,
    ) -> Result<(), Bailout> {
        let start = &header.start;
        self.drop_dead_objects(std::slice::from_mut(&mut path), graph, head);
        path.rename_like(start, graph, head);
        for (id, _) in start.objects.0.iter().filter(|(_, object)| matches!(object, Object::Real(_))) {
            if path.objects.record(*id).is_some() {
                self.escape(&mut path, Word::Virtual(*id, 0), graph)?;
            }
        }
        let arguments = self.arguments(&mut path, &header.sources, graph)?;
        self.compare(graph, head, start, &path, &header.sources, &mut |widened, _| _ = widening.insert(widened));
        if !self.dominators.dominates(header.dominator, path.block) {
            widening.insert(Widened::Entrance);
        }
        header.lost.extend(start.memory.0.iter().map(|entry| entry.id).filter(|id| !path.memory.has(*id)));
        self.terminate(path.block, Terminator::Jump(start.block, arguments));
        Ok(())
    }

    /// Widens a header for the lost entries that the loop relied on. The others need only be kept from leaving it.
    pub(super) fn settle_memory(&self, header: &Header, widening: &mut Widening, exits: &mut [(Position, Path)]) {
        for entry in header.start.memory.0.iter().filter(|entry| header.lost.contains(&entry.id)) {
            if self.recalled[entry.id] >= header.opened_at {
                widening.insert(memory(entry));
            }
        }
        exits.iter_mut().for_each(|(_, exit)| exit.memory.forget(|entry| header.lost.contains(&entry.id)));
    }

    /// Guesses from one iteration what the next will change. What may have settled is spared.
    pub(super) fn anticipate(
        &mut self,
        graph: &Graph,
        head: Position,
        before: &Path,
        after: &Path,
        widening: &mut Widening,
    ) {
        self.compare(graph, head, before, after, &[], &mut |widened, may_have_settled| {
            if !may_have_settled {
                widening.insert(widened);
            }
        });
    }

    /// Reports what `path` has otherwise than `start`, and whether that may have settled.
    fn compare(
        &mut self,
        graph: &Graph,
        head: Position,
        start: &Path,
        path: &Path,
        sources: &[Source],
        report: &mut dyn FnMut(Widened, bool),
    ) {
        let mut changed = |source: Source, old: Word, new: Word| {
            let (old, new) = (self.resolve(path, old), self.resolve(path, new));
            (old != new && !sources.contains(&source)).then_some(new)
        };
        for &register in graph.live.before(head) {
            let index = register as usize;
            if let Some(new) = changed(Source::Register(register), start.registers[index], path.registers[index]) {
                report(Widened::Register(register), may_have_settled(new, graph.kinds[index] == Kind::Discriminant));
            }
        }
        for (id, object) in start.objects.0.iter() {
            let (old, new) = match (object, path.objects.get(*id)) {
                (_, None) => continue,
                (Object::Real(old), _) => {
                    if changed(Source::Address(*id), *old, Word::Virtual(*id, 0)).is_some() {
                        report(Widened::Addresses, false);
                    }
                    continue;
                }
                (Object::Virtual(old), Some(Object::Virtual(new)))
                    if old.home == Home::Stack || new.fields.iter().all(|field| old.field(field.offset).is_some()) =>
                {
                    (old, new)
                }
                (Object::Virtual(old), _) => {
                    report(Widened::Escaped(old.origin), false);
                    continue;
                }
            };
            for field in &old.fields {
                let now =
                    new.field(field.offset).map(|now| changed(Source::Field(*id, field.offset), field.word, now.word));
                match now {
                    Some(None) => {}
                    Some(Some(new))
                        if field.cell.mutability != Mutability::Scratch || start.holds_activation(graph, head, *id) =>
                    {
                        report(Widened::Field(old.origin, field.offset), may_have_settled(new, !field.cell.is_payload));
                    }
                    None if old.home != Home::Stack => report(Widened::Escaped(old.origin), false),
                    _ => report(Widened::Dropped(old.origin, field.offset), false),
                }
            }
        }
    }
}

impl Path {
    /// What a header gives up if it is to hold at the first attempt: all it knows of memory, and its objects in the heap.
    pub(super) fn perishables(&self) -> impl Iterator<Item = Widened> {
        let entries = self.memory.0.iter().filter(|entry| entry.cell.mutability != Mutability::Immutable);
        let records = self.objects.0.iter().filter_map(|(id, _)| self.objects.record(*id));
        let on_heap = records.filter(|record| record.home != Home::Stack);
        entries.map(memory).chain(on_heap.map(|record| Widened::Escaped(record.origin)))
    }

    /// What this path knows of memory, and a later one does not.
    pub(super) fn memory_lost_in(&self, later: &Path) -> impl Iterator<Item = Widened> {
        self.memory.0.iter().filter(|entry| !later.memory.has(entry.id)).map(memory)
    }
}

/// A discriminant may keep its new constant, and a new virtual object may be replaced by its like each time.
fn may_have_settled(new: Word, is_discriminant: bool) -> bool {
    matches!(new, Word::Virtual(..)) || (is_discriminant && new.constant().is_some())
}

fn memory(entry: &Entry) -> Widened {
    Widened::Memory(entry.cell.class, entry.address.base.constant().unwrap_or(entry.address.offset as u64))
}
