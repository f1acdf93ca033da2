//! What compiled code knows of the interpreter's state at one point. Deoptimization and the stack walker read it.
//!
//! Neighbouring states share nearly everything, so scopes and objects are reference-counted and copied on write.

use super::{Value, Word};
use crate::graph::{Class, Graph, Mutability, Position};
use smallvec::SmallVec;
use std::{cell::OnceCell, sync::Arc};

#[derive(Clone)]
pub struct FrameState {
    /// The innermost graph under way.
    pub scope: Arc<Scope>,
    pub objects: Objects,
    /// At a safepoint, the activation that the callee was given.
    pub activation: Word,
    /// The last [`annotate`](crate::annotate)d constant, or zero.
    pub annotation: u64,
    values: OnceCell<Box<[Value]>>,
}

/// A graph that is under way.
pub struct Scope {
    pub graph: &'static Graph,
    /// Where it goes on. In a caller, that is just after the invocation, whose results are still missing.
    pub position: Position,
    /// The registers that are live there.
    pub words: SmallVec<[Word; 6]>,
    pub caller: Option<Arc<Scope>>,
}

/// Later objects have greater numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub u32);

/// The objects that were virtual when they were made, in order.
#[derive(Clone, Default)]
pub struct Objects(pub Arc<Vec<(ObjectId, Object)>>);

#[derive(Clone)]
pub enum Object {
    Virtual(Arc<Record>),
    /// It has escaped, and was allocated at this address.
    Real(Word),
}

pub struct Record {
    pub home: Home,
    pub size: u32,
    /// Names the place that made it, the same each time a loop around that place is decoded.
    pub origin: u64,
    /// By offset. Whatever is missing is uninitialized.
    pub fields: Vec<Field>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    /// The address of its allocator.
    Heap(u64),
    /// A frame, which never escapes.
    Stack,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub offset: i32,
    pub cell: Cell,
    pub word: Word,
}

/// What an access says of the word that it reaches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cell {
    pub class: Class,
    /// Its index in its class's field, if that is a constant.
    pub element: Option<u16>,
    pub width: u8,
    pub mutability: Mutability,
    pub is_payload: bool,
}

impl Scope {
    /// This scope and those around it.
    pub fn chain(&self) -> impl Iterator<Item = &Scope> {
        std::iter::successors(Some(self), |scope| scope.caller.as_deref())
    }
}

impl Objects {
    pub fn position(&self, id: ObjectId) -> Option<usize> {
        self.0.binary_search_by_key(&id, |(id, _)| *id).ok()
    }

    pub fn get(&self, id: ObjectId) -> Option<&Object> {
        self.position(id).map(|position| &self.0[position].1)
    }

    /// The object, while it is virtual.
    pub fn record(&self, id: ObjectId) -> Option<&Arc<Record>> {
        if let Some(Object::Virtual(record)) = self.get(id) { Some(record) } else { None }
    }

    pub fn edit(&mut self) -> &mut Vec<(ObjectId, Object)> {
        Arc::make_mut(&mut self.0)
    }

    pub fn replace(&mut self, id: ObjectId, object: Object) {
        let position = self.position(id).expect("the object is on this path");
        self.edit()[position].1 = object;
    }

    pub fn edit_record(&mut self, id: ObjectId) -> &mut Record {
        let position = self.position(id).expect("the object is on this path");
        let Object::Virtual(record) = &mut self.edit()[position].1 else { unreachable!("the object is virtual") };
        Arc::make_mut(record)
    }

    /// Which objects these words or a frame lead to, by position. `visit` is given the values on the way.
    pub fn reach(&self, roots: impl Iterator<Item = Word>, mut visit: impl FnMut(Value)) -> Vec<bool> {
        let is_frame =
            |(_, object): &(_, Object)| matches!(object, Object::Virtual(record) if record.home == Home::Stack);
        let mut reached: Vec<bool> = self.0.iter().map(is_frame).collect();
        let mut pending: Vec<usize> = (0..reached.len()).filter(|position| reached[*position]).collect();
        let mut follow = |word: Word, pending: &mut Vec<usize>| match word {
            Word::Constant(_) => {}
            Word::Value(value) => visit(value),
            Word::Virtual(id, _) => {
                pending.extend(self.position(id).filter(|position| !std::mem::replace(&mut reached[*position], true)))
            }
        };
        roots.for_each(|word| follow(word, &mut pending));
        while let Some(position) = pending.pop() {
            match &self.0[position].1 {
                Object::Virtual(record) => record.fields.iter().for_each(|field| follow(field.word, &mut pending)),
                Object::Real(address) => follow(*address, &mut pending),
            }
        }
        reached
    }
}

/// A record is copied in order to be changed, which often adds the two words of a value.
impl Clone for Record {
    fn clone(&self) -> Record {
        let mut fields = Vec::with_capacity(self.fields.len() + 4);
        fields.extend_from_slice(&self.fields);
        Record { fields, ..*self }
    }
}

impl Record {
    pub fn search(&self, offset: i32) -> Result<usize, usize> {
        self.fields.binary_search_by_key(&offset, |field| field.offset)
    }

    pub fn field(&self, offset: i32) -> Option<&Field> {
        self.search(offset).ok().map(|position| &self.fields[position])
    }
}

impl FrameState {
    pub fn new(scope: Arc<Scope>, objects: Objects, activation: Word, annotation: u64) -> FrameState {
        FrameState { scope, objects, activation, annotation, values: OnceCell::new() }
    }

    /// The values that it needs, oldest first.
    pub fn values(&self) -> &[Value] {
        self.values.get_or_init(|| {
            let mut values = Vec::new();
            let roots = self.scope.chain().flat_map(|scope| scope.words.iter().copied()).chain([self.activation]);
            self.objects.reach(roots, |value| values.push(value));
            values.sort_unstable();
            values.dedup();
            values.into()
        })
    }
}
