//! Where paths meet, two virtual objects in the same place can be one, if each path has only its own.
//!
//! That keeps `position = position + step` virtual around a loop: the object of one iteration takes the name of the
//! one before, and their fields merge like any others.

use super::Path;
use crate::{
    graph::{Graph, Position},
    ssa::{Object, ObjectId, Record, Word},
};
use std::sync::Arc;

impl Path {
    /// Gives this path's own objects the names of their counterparts on the other. Dead objects must have been dropped.
    pub(super) fn rename_like(&mut self, other: &Path, graph: &Graph, position: Position) {
        while let Some((from, to)) = self.counterparts(other, graph, position) {
            self.rename(from, to);
        }
    }

    fn counterparts(&self, other: &Path, graph: &Graph, position: Position) -> Option<(ObjectId, ObjectId)> {
        let registers = graph.live.before(position).iter().map(|register| *register as usize);
        let shared =
            self.objects.0.iter().filter_map(|(id, _)| Some((self.objects.record(*id)?, other.objects.record(*id)?)));
        let fields = shared.filter(|(own, theirs)| !Arc::ptr_eq(own, theirs)).flat_map(|(own, theirs)| {
            let objects = own.fields.iter().filter(|field| matches!(field.word, Word::Virtual(..)));
            objects.filter_map(|field| Some((field.word, theirs.field(field.offset)?.word)))
        });
        registers.map(|register| (self.registers[register], other.registers[register])).chain(fields).find_map(
            |words| {
                let (Word::Virtual(own, offset), Word::Virtual(theirs, their_offset)) = words else { return None };
                let are_private = self.objects.get(theirs).is_none() && other.objects.get(own).is_none();
                (offset == their_offset
                    && are_private
                    && are_alike(self.objects.record(own)?, other.objects.record(theirs)?))
                .then_some((own, theirs))
            },
        )
    }

    /// No outer scope knows the object, since it would be on both paths then.
    fn rename(&mut self, from: ObjectId, to: ObjectId) {
        let mentions = |word: &Word| matches!(word, Word::Virtual(id, _) if *id == from);
        let rename = |word: &mut Word| match word {
            Word::Virtual(id, _) if *id == from => *id = to,
            _ => {}
        };
        self.registers.iter_mut().for_each(rename);
        for (id, object) in self.objects.edit().iter_mut() {
            *id = if *id == from { to } else { *id };
            if let Object::Virtual(record) = object
                && record.fields.iter().any(|field| mentions(&field.word))
            {
                Arc::make_mut(record).fields.iter_mut().for_each(|field| rename(&mut field.word));
            }
        }
        self.objects.edit().sort_by_key(|(id, _)| *id);
    }
}

/// They have the same fields, and agree on what describes them: every constant that is no payload.
fn are_alike(a: &Record, b: &Record) -> bool {
    let is_description = |word: Word, is_payload: bool| word.constant().filter(|_| !is_payload);
    a.home == b.home
        && a.fields.len() == b.fields.len()
        && a.fields.iter().zip(&b.fields).all(|(a, b)| {
            let descriptions = is_description(a.word, a.cell.is_payload).zip(is_description(b.word, b.cell.is_payload));
            a.offset == b.offset && a.cell == b.cell && descriptions.is_none_or(|(a, b)| a == b)
        })
}
