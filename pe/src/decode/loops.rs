//! Loops that stay loops, and merge explosion, which is such a loop with a header for each set of constants.

use super::{
    Decoder, Path, Paths, Unit,
    headers::{Header, Widened, Widening, spread_losses},
    steps::{Arrivals, take_at},
};
use crate::{
    Bailout, Explosion,
    graph::{Mutability, Position},
    ssa::{Terminator, Word},
};
use hashbrown::HashMap;
use std::ops::Range;

/// The constants that tell a loop's headers apart. A plain loop has one header, with an empty key.
type Key = Vec<Option<u64>>;

/// What earlier attempts found out about each loop, by its origin. Without this, each attempt at an outer loop would
/// repeat all the attempts at an inner one.
#[derive(Default)]
pub struct Hints {
    found: HashMap<u64, Hint>,
    /// What the graph has said of the loop that comes next.
    given: Vec<Widened>,
}

#[derive(Default)]
struct Hint {
    is_not_worth_peeling: bool,
    widenings: HashMap<Key, Widening>,
}

impl Hints {
    pub fn expect_to_vary(&mut self, path: &Path, address: Word, bytes: i32) {
        let Word::Virtual(id, start) = address else { return };
        let Some(record) = path.objects.record(id) else { return };
        for field in record.fields.iter().filter(|field| (start..start + bytes).contains(&field.offset)) {
            let widened = if field.cell.mutability == Mutability::Scratch { Widened::Dropped } else { Widened::Field };
            self.given.push(widened(record.origin, field.offset));
        }
    }
}

impl Decoder<'_> {
    /// Decodes the loop that spans this range, from its head. Gives the paths that leave it.
    pub(super) fn enter_loop(&mut self, unit: Unit, range: Range<Position>, paths: Paths) -> Result<Arrivals, Bailout> {
        let given = std::mem::take(&mut self.hints.given);
        if paths.iter().all(|path| self.stops_probe(path)) {
            return Ok(Arrivals::new());
        }
        let origin = self.origin_of(range.start as u64);
        let mut hint = self.hints.found.remove(&origin).unwrap_or_default();
        let mut exits = Arrivals::new();
        let entries = match unit.explosion {
            Explosion::MergeExplode => self.merge_alike(unit, range.start, paths, super::merge::Urgency::Label)?,
            _ => smallvec::smallvec![self.merge(unit.graph, range.start, paths)?],
        };
        for entry in entries {
            if self.options.largest_peeled == 0 && unit.explosion != Explosion::MergeExplode {
                let widening = hint.widenings.entry(Key::new()).or_default();
                widening.extend(given.iter().copied().chain(entry.perishables()));
                hint.is_not_worth_peeling = true;
            }
            let skips_peeling = hint.is_not_worth_peeling || unit.explosion == Explosion::MergeExplode;
            let entry =
                if skips_peeling { Some(entry) } else { self.peel(unit, &range, entry, &mut hint, &mut exits)? };
            if let Some(entry) = entry {
                exits.extend(self.iterate_to_fixed_point(unit, &range, &entry, &mut hint.widenings)?);
            }
        }
        self.hints.found.insert(origin, hint);
        Ok(exits)
    }

    /// Decodes the body once. Gives the paths that go round again, and those that leave.
    fn iteration(&mut self, unit: Unit, range: &Range<Position>, path: Path) -> Result<(Paths, Arrivals), Bailout> {
        let mut exits = self.region(unit, range.start + 1..range.end, path)?;
        let again = take_at(&mut exits, range.start);
        Ok((again, exits))
    }

    /// A copy of the path in a block of its own. Making another abandons this one.
    pub(super) fn attempt(&mut self, path: &Path) -> Path {
        let block = self.block(path.block);
        self.terminate(path.block, Terminator::Jump(block, Vec::new()));
        Path { block, ..path.clone() }
    }

    /// Decodes the first iteration by itself, so that what it checks and loads is known in all the others. The copy is
    /// kept if it is small and holds no obstacle. Gives the path that enters the loop proper, unless none does.
    fn peel(
        &mut self,
        unit: Unit,
        range: &Range<Position>,
        entry: Path,
        hint: &mut Hint,
        exits: &mut Arrivals,
    ) -> Result<Option<Path>, Bailout> {
        let (before, checkpoint, first) = (self.tally, self.checkpoint(), self.attempt(&entry));
        self.tally.obstacle = 0.0;
        let (again, left) = self.iteration(unit, range, first)?;
        let obstacle = self.tally.obstacle;
        self.tally.obstacle = obstacle.max(before.obstacle);
        if again.is_empty() {
            exits.extend(left);
            return Ok(None);
        }
        let second = self.merge(unit.graph, range.start, again)?;
        self.anticipate(unit.graph, range.start, &entry, &second, hint.widenings.entry(Key::new()).or_default());
        let is_obstructed = 2.0 * obstacle > self.ssa.blocks[second.block].frequency;
        hint.is_not_worth_peeling = is_obstructed || self.tally.size - before.size > self.options.largest_peeled;
        if hint.is_not_worth_peeling {
            self.discard_since(checkpoint);
            hint.widenings.entry(Key::new()).or_default().extend(entry.memory_lost_in(&second));
            return Ok(Some(entry));
        }
        exits.extend(left);
        Ok(Some(second))
    }

    fn iterate_to_fixed_point(
        &mut self,
        unit: Unit,
        range: &Range<Position>,
        entry: &Path,
        widenings: &mut HashMap<Key, Widening>,
    ) -> Result<Arrivals, Bailout> {
        let width = |widenings: &HashMap<Key, Widening>| widenings.values().map(Widening::len).sum::<usize>();
        self.tally.obstacle = f32::INFINITY;
        loop {
            let (width_before, checkpoint) = (width(widenings), self.checkpoint());
            let first = self.attempt(entry);
            let exits = self.attempt_loop(unit, range, first, widenings)?;
            if width(widenings) == width_before {
                return Ok(exits);
            }
            self.discard_since(checkpoint);
        }
    }

    fn attempt_loop(
        &mut self,
        unit: Unit,
        range: &Range<Position>,
        entry: Path,
        widenings: &mut HashMap<Key, Widening>,
    ) -> Result<Arrivals, Bailout> {
        let (graph, head, outside) = (unit.graph, range.start, entry.block);
        let (mut headers, mut indices) = (Vec::<Header>::new(), HashMap::<Key, usize>::new());
        let (mut edges, mut exits, mut arrived) = (Vec::new(), Arrivals::new(), vec![(None, entry)]);
        while let Some((from, path)) = arrived.pop() {
            let live = graph.live.before(head).iter().filter(|_| unit.explosion == Explosion::MergeExplode);
            let key: Key =
                live.map(|register| self.resolve(&path, path.registers[*register as usize]).constant()).collect();
            let widening = widenings.entry(key.clone()).or_default();
            let index = *indices.entry(key).or_insert(headers.len());
            edges.extend(from.map(|from| (from, index)));
            if let Some(header) = headers.get_mut(index) {
                self.connect(graph, head, path, header, widening)?;
                continue;
            }
            if headers.len() == self.options.most_iterations {
                return Err(Bailout::Explosion(graph.function.name));
            }
            let header = self.open_header(graph, head, path, widening, outside)?;
            let (again, left) = self.iteration(unit, range, header.start.clone())?;
            headers.push(header);
            arrived.extend(again.into_iter().map(|path| (Some(index), path)));
            exits.extend(left);
            self.check_limits()?;
        }
        spread_losses(&mut headers, &edges);
        for (key, index) in &indices {
            self.settle_memory(&headers[*index], widenings.get_mut(key).expect("each header has one"), &mut exits);
        }
        Ok(exits)
    }
}
