//! Frame states as they are kept beside the code: flat arrays, in which what the decoder shared stays shared.

use crate::{
    graph::{Graph, Position},
    ssa::{self, FrameState, Home, ObjectId, Value, Word},
};
use cranelift_entity::EntityRef;
use hashbrown::HashMap;
use std::sync::Arc;

/// A word in 32 bits. The low bit says whether the rest is a value, or an index into the other words.
#[derive(Clone, Copy)]
struct Packed(u32);

/// A range of one of the arrays.
#[derive(Clone, Copy)]
struct Span(u32, u32);

#[derive(Default)]
pub struct States {
    other_words: Vec<Word>,
    words: Vec<Packed>,
    scopes: Vec<Scope>,
    /// The offset times 16 plus the width, and the word.
    fields: Vec<(u32, Packed)>,
    records: Vec<Record>,
    /// A record's index, or the address of an object that has escaped.
    objects: Vec<(ObjectId, Result<u32, Packed>)>,
}

pub struct State {
    scope: u32,
    objects: Span,
    activation: Packed,
    pub annotation: u64,
}

pub struct Scope {
    pub graph: &'static Graph,
    position: u32,
    first_word: u32,
    /// Its index plus one, or zero.
    caller: u32,
}

#[derive(Clone, Copy)]
pub struct Record {
    pub home: Home,
    pub size: u32,
    fields: Span,
}

pub enum Object {
    Virtual(Record),
    Real(Word),
}

impl Span {
    fn of<T>(self, items: &[T]) -> &[T] {
        &items[self.0 as usize..self.1 as usize]
    }
}

impl Scope {
    pub fn position(&self) -> Position {
        self.position as Position
    }
}

impl States {
    fn word(&self, Packed(packed): Packed) -> Word {
        let index = packed as usize / 2;
        if packed & 1 == 1 { Word::Value(Value::new(index)) } else { self.other_words[index] }
    }

    pub fn activation(&self, state: &State) -> Word {
        self.word(state.activation)
    }

    /// Innermost first.
    pub fn scopes(&self, state: &State) -> impl Iterator<Item = &Scope> {
        let scope = |number: u32| self.scopes.get((number as usize).wrapping_sub(1));
        std::iter::successors(scope(state.scope), move |inner| scope(inner.caller))
    }

    /// The live registers, in order.
    pub fn words(&self, scope: &Scope) -> impl Iterator<Item = Word> {
        let count = scope.graph.live.before(scope.position()).len();
        self.words[scope.first_word as usize..][..count].iter().map(|word| self.word(*word))
    }

    pub fn object(&self, state: &State, id: ObjectId) -> Option<Object> {
        let objects = state.objects.of(&self.objects);
        Some(match objects[objects.binary_search_by_key(&id, |(id, _)| *id).ok()?].1 {
            Ok(record) => Object::Virtual(self.records[record as usize]),
            Err(address) => Object::Real(self.word(address)),
        })
    }

    /// The offset, the width and the word of each.
    pub fn fields(&self, record: Record) -> impl Iterator<Item = (u64, u8, Word)> {
        record
            .fields
            .of(&self.fields)
            .iter()
            .map(|&(place, word)| (u64::from(place / 16), place as u8 % 16, self.word(word)))
    }

    pub fn shrink(&mut self) {
        self.other_words.shrink_to_fit();
        self.words.shrink_to_fit();
        self.scopes.shrink_to_fit();
        self.fields.shrink_to_fit();
        self.records.shrink_to_fit();
        self.objects.shrink_to_fit();
    }
}

/// Remembers what has been encoded, by its address in the graph, which must outlive it.
#[derive(Default)]
pub struct Encoder {
    other_words: HashMap<Word, u32>,
    scopes: HashMap<*const ssa::Scope, u32>,
    records: HashMap<*const ssa::Record, u32>,
    objects: HashMap<*const (), Span>,
}

impl Encoder {
    pub fn state(&mut self, states: &mut States, state: &FrameState) -> State {
        let (scope, objects) = (self.scope(states, &state.scope), self.objects(states, &state.objects));
        State { scope, objects, activation: self.word(states, state.activation), annotation: state.annotation }
    }

    fn word(&mut self, states: &mut States, word: Word) -> Packed {
        if let Word::Value(value) = word {
            return Packed(2 * value.index() as u32 + 1);
        }
        Packed(*self.other_words.entry(word).or_insert_with(|| {
            states.other_words.push(word);
            2 * (states.other_words.len() as u32 - 1)
        }))
    }

    /// Gives its index plus one.
    fn scope(&mut self, states: &mut States, innermost: &ssa::Scope) -> u32 {
        let known = |scope: &ssa::Scope| self.scopes.get(&std::ptr::from_ref(scope)).copied();
        let new: Vec<&ssa::Scope> = innermost.chain().take_while(|scope| known(scope).is_none()).collect();
        let mut caller = innermost.chain().nth(new.len()).and_then(known).unwrap_or(0);
        for scope in new.into_iter().rev() {
            states.scopes.push(Scope {
                graph: scope.graph,
                position: scope.position as u32,
                first_word: states.words.len() as u32,
                caller,
            });
            for word in &scope.words {
                let word = self.word(states, *word);
                states.words.push(word);
            }
            caller = states.scopes.len() as u32;
            self.scopes.insert(scope, caller);
        }
        caller
    }

    fn objects(&mut self, states: &mut States, objects: &ssa::Objects) -> Span {
        let (key, start) = (Arc::as_ptr(&objects.0).cast(), states.objects.len() as u32);
        if let Some(span) = self.objects.get(&key) {
            return *span;
        }
        for (id, object) in objects.0.iter() {
            let encoded = match object {
                ssa::Object::Virtual(record) => Ok(self.record(states, record)),
                ssa::Object::Real(address) => Err(self.word(states, *address)),
            };
            states.objects.push((*id, encoded));
        }
        *self.objects.entry(key).or_insert(Span(start, states.objects.len() as u32))
    }

    fn record(&mut self, states: &mut States, record: &ssa::Record) -> u32 {
        if let Some(index) = self.records.get(&std::ptr::from_ref(record)) {
            return *index;
        }
        let start = states.fields.len() as u32;
        for field in &record.fields {
            let word = self.word(states, field.word);
            states.fields.push((16 * field.offset as u32 + u32::from(field.cell.width), word));
        }
        states.records.push(Record {
            home: record.home,
            size: record.size,
            fields: Span(start, states.fields.len() as u32),
        });
        *self.records.entry(record).or_insert(states.records.len() as u32 - 1)
    }
}
