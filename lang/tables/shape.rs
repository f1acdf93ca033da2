//! Shapes. One says which string keys a table has as fields, and what its metatable makes of an absent key.
//!
//! Most shapes are shared and never change: a table moves along a transition to another. A *singleton* shape belongs to
//! one table, such as a class, a module or the globals, and changes with it. Its fields are constants until they are
//! overwritten.
//!
//! A shape does not name the metatable, since programs make one for each object. It names the *class*: the singleton
//! that the metatable's `__index` is.

use super::{Access, Table, array::Elements};
use crate::{
    heap::{Gc, Header, Heap, Marker, Trace},
    runtime::Vm,
    values::{Str, Value},
};
use hashbrown::HashMap;
use std::{
    cell::{Cell, OnceCell, RefCell},
    rc::Rc,
};
use trufa_pe::{Final, Flat};
use trufa_truffle::Assumption;

/// A table with more named keys than this keeps the rest in its hash part. Each shape on the way has its own list.
pub const MOST_FIELDS: usize = 64;
/// The same for a singleton. A field is never given up, so names that come and go would otherwise add up without end.
const MOST_SINGLETON_FIELDS: usize = 4096;
/// Up to so many keys are searched faster in a row than through a map.
const MOST_UNINDEXED: usize = 4;
/// What the pacing takes a shape's maps to weigh.
const SHAPE_BYTES: usize = 256;
/// Computed keys make fields only in a table with fewer than this, and only while so few shapes have come of them. A map
/// whose keys happen to be names would otherwise make a shape for each order of them.
const MOST_COMPUTED_FIELDS: usize = 32;
const MOST_COMPUTED_SHAPES: usize = 2048;
const LOOKUP_CACHE_ENTRIES: usize = 2048;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Flat)]
pub enum Inheritance {
    NoMetatable,
    /// The metatable's `__index` is the table of this shape, and it has no `__newindex`, while `is_class` holds.
    Class(Gc<Shape>),
    /// The metatable must be asked.
    Custom,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Transition {
    Key(Gc<Str>),
    Dictionary,
    Inherit(Inheritance),
}

#[repr(C)]
pub struct Shape {
    header: Header,
    inline: u32,
    count: Cell<u32>,
    /// The hash part may have strings too.
    is_dictionary: Cell<bool>,
    is_singleton: bool,
    keys: RefCell<Vec<Gc<Str>>>,
    positions: RefCell<HashMap<Gc<Str>, u32>>,
    inheritance: Cell<Inheritance>,
    /// Keeps the way to this shape, so that new tables come to the same one.
    parent: Option<Gc<Shape>>,
    /// A singleton's table, held weakly.
    pub(super) table: Final<Option<Gc<Table>>>,
    /// It is a singleton, and no metatable that had it as `__index` has changed that or gained a `__newindex`.
    pub is_class: Assumption,
    /// As a metatable, the table has none of `__newindex`, `__gc`, `__mode` and `__metatable`.
    pub is_plain: Assumption,
    computed: Cell<Option<Rc<()>>>,
    /// These two are weak.
    transitions: RefCell<HashMap<Transition, Gc<Shape>>>,
    accesses: RefCell<HashMap<Gc<Str>, Gc<Access>>>,
}

type CachedAccess = Cell<Option<Gc<Access>>>;

/// What the tables of one state share.
pub struct Shapes {
    pub empty: Gc<Shape>,
    pub(super) no_elements: Gc<Elements>,
    /// By the number of inline fields.
    roots: RefCell<HashMap<usize, Gc<Shape>>>,
    /// Each shape that a computed key has made holds this.
    computed: Rc<()>,
    /// For sites that meet too many shapes to cache them.
    lookups: OnceCell<Box<[CachedAccess]>>,
}

impl Shapes {
    pub fn new(heap: &Heap) -> Shapes {
        let (empty, no_elements) = (heap.cache(Shape::root(0), 0), Elements::new(heap, 0));
        Shapes {
            empty,
            no_elements,
            roots: RefCell::new([(0, empty)].into()),
            computed: Rc::default(),
            lookups: OnceCell::new(),
        }
    }

    /// The shape of a constructor with these distinct, interned keys.
    pub fn of_constructor(&self, vm: &Vm, keys: &[Gc<Str>]) -> Gc<Shape> {
        let root =
            *self.roots.borrow_mut().entry(keys.len()).or_insert_with(|| vm.heap.cache(Shape::root(keys.len()), 0));
        keys.iter().fold(root, |shape, key| shape.with_key(vm, *key))
    }

    /// As [`Shape::access`], through a cache.
    #[inline]
    pub fn access(&self, vm: &Vm, shape: Gc<Shape>, key: Gc<Str>) -> Gc<Access> {
        let lookups = self.lookups.get_or_init(|| vec![Cell::new(None); LOOKUP_CACHE_ENTRIES].into());
        let hash = (shape.address() ^ key.address().rotate_left(17)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
        let entry = &lookups[hash % LOOKUP_CACHE_ENTRIES];
        entry.get().filter(|access| access.is_for(shape, key)).unwrap_or_else(|| {
            let access = shape.access(vm, key);
            entry.set(Some(access));
            access
        })
    }

    pub fn forget_lookups(&self) {
        self.lookups.get().into_iter().flatten().for_each(|entry| entry.set(None));
    }

    pub fn trace(&self, marker: &mut Marker) {
        marker.object(self.no_elements);
        self.roots.borrow().values().for_each(|root| marker.tenured(*root));
    }
}

impl Shape {
    fn root(inline: usize) -> Shape {
        let shape = Shape {
            header: Header::default(),
            inline: inline as u32,
            count: Cell::new(0),
            is_dictionary: Cell::new(false),
            is_singleton: false,
            keys: RefCell::default(),
            positions: RefCell::default(),
            inheritance: Cell::new(Inheritance::NoMetatable),
            parent: None,
            table: Final::new(None),
            is_class: Assumption::default(),
            is_plain: Assumption::default(),
            computed: Cell::new(None),
            transitions: RefCell::default(),
            accesses: RefCell::default(),
        };
        shape.is_class.invalidate();
        shape
    }

    fn copy(&self) -> Shape {
        let copy = Shape {
            count: self.count.clone(),
            is_dictionary: self.is_dictionary.clone(),
            keys: self.keys.clone(),
            inheritance: self.inheritance.clone(),
            ..Shape::root(self.inline())
        };
        if !self.is_plain.holds() {
            copy.is_plain.invalidate();
        }
        copy
    }

    /// A shape like this one, for that table alone.
    pub(super) fn singleton(&self, heap: &Heap, table: Gc<Table>) -> Gc<Shape> {
        let shape =
            heap.cache(Shape { is_singleton: true, table: Final::new(Some(table)), ..self.copy() }, SHAPE_BYTES);
        shape.is_class.renew();
        shape
    }

    #[inline(always)]
    pub fn inline(&self) -> usize {
        self.inline as usize
    }

    #[inline(always)]
    pub fn field_count(&self) -> usize {
        self.count.get() as usize
    }

    pub fn is_singleton(&self) -> bool {
        self.is_singleton
    }

    pub(super) fn is_dictionary(&self) -> bool {
        self.is_dictionary.get()
    }

    pub(super) fn inheritance(&self) -> Inheritance {
        self.inheritance.get()
    }

    /// Whether another named key becomes a field.
    pub(super) fn has_room(&self) -> bool {
        if self.is_singleton {
            self.field_count() < MOST_SINGLETON_FIELDS
        } else {
            self.field_count() < MOST_FIELDS && !self.is_dictionary()
        }
    }

    pub(super) fn key(&self, position: usize) -> Option<Gc<Str>> {
        self.keys.borrow().get(position).copied()
    }

    #[inline(always)]
    pub(super) fn position(&self, key: Gc<Str>) -> Option<usize> {
        match self.field_count() {
            0 => None,
            1..=MOST_UNINDEXED => self.keys.borrow().iter().position(|field| *field == key),
            _ if self.key(key.last_position()) == Some(key) => Some(key.last_position()),
            _ => self.indexed_position(key).inspect(|position| key.note_position(*position)),
        }
    }

    fn indexed_position(&self, key: Gc<Str>) -> Option<usize> {
        let (keys, mut positions) = (self.keys.borrow(), self.positions.borrow_mut());
        let indexed = positions.len();
        if indexed < keys.len() {
            positions.extend(keys[indexed..].iter().copied().zip(indexed as u32..));
        }
        positions.get(&key).map(|position| *position as usize)
    }

    pub(super) fn with_key(&self, vm: &Vm, key: Gc<Str>) -> Gc<Shape> {
        self.follow(vm, Transition::Key(key))
    }

    /// The shape after `t[key] = value`, if the table looks like a record that is being copied or decoded.
    #[inline]
    pub(super) fn with_computed_key(&self, vm: &Vm, key: Gc<Str>) -> Option<Gc<Shape>> {
        let is_small_record = !self.is_dictionary() && !self.is_singleton && self.field_count() < MOST_COMPUTED_FIELDS;
        if !is_small_record || !key.header().is_field_name() {
            return None;
        }
        let known = self.transitions.borrow().get(&Transition::Key(key)).copied();
        known.or_else(|| {
            let new =
                (Rc::strong_count(&vm.shapes.computed) <= MOST_COMPUTED_SHAPES).then(|| self.with_key(vm, key))?;
            new.computed.set(Some(Rc::clone(&vm.shapes.computed)));
            Some(new)
        })
    }

    pub(super) fn as_dictionary(&self, vm: &Vm) -> Gc<Shape> {
        self.follow(vm, Transition::Dictionary)
    }

    pub(super) fn inheriting(&self, vm: &Vm, inheritance: Inheritance) -> Gc<Shape> {
        if self.inheritance() == inheritance { Gc::of(self) } else { self.follow(vm, Transition::Inherit(inheritance)) }
    }

    fn follow(&self, vm: &Vm, transition: Transition) -> Gc<Shape> {
        if self.is_singleton {
            self.apply(vm, transition);
            return Gc::of(self);
        }
        *self.transitions.borrow_mut().entry(transition).or_insert_with(|| {
            let next = vm.heap.cache(Shape { parent: Some(Gc::of(self)), ..self.copy() }, SHAPE_BYTES);
            next.apply(vm, transition);
            next
        })
    }

    fn apply(&self, vm: &Vm, transition: Transition) {
        match transition {
            Transition::Key(key) => {
                self.keys.borrow_mut().push(key);
                self.count.update(|count| count + 1);
                vm.heap.barrier(&self.header);
                if vm.announce_key(key) {
                    self.is_plain.invalidate();
                }
            }
            Transition::Dictionary => {
                self.is_dictionary.set(true);
                self.is_plain.invalidate();
            }
            Transition::Inherit(inheritance) => {
                self.inheritance.set(inheritance);
                self.all_accesses().into_iter().for_each(|access| access.relink(vm));
            }
        }
    }

    /// How tables of this shape are read and written at this key.
    pub fn access(&self, vm: &Vm, key: Gc<Str>) -> Gc<Access> {
        if let Some(access) = self.accesses.borrow().get(&key) {
            return *access;
        }
        let access = Access::new(vm, Gc::of(self), key);
        self.accesses.borrow_mut().insert(key, access);
        access.relink(vm);
        access
    }

    /// A singleton's table no longer has the value `before` at this key.
    pub(super) fn announce_change(&self, key: Gc<Str>, before: Value) {
        if let Some(access) = self.accesses.borrow().get(&key) {
            access.note_change(before);
        }
    }

    fn all_accesses(&self) -> Vec<Gc<Access>> {
        self.accesses.borrow().values().copied().collect()
    }
}

impl Trace for Shape {
    fn trace(&self, marker: &mut Marker) {
        self.keys.borrow().iter().for_each(|key| marker.object(*key));
        marker.optional(self.parent);
        if let Inheritance::Class(class) = self.inheritance() {
            marker.object(class);
        }
    }

    fn forget_dead(&self) {
        self.transitions.borrow_mut().retain(|_, next| next.is_marked());
        self.accesses.borrow_mut().retain(|_, access| access.is_marked());
        if self.table.get().is_some_and(|table| !table.is_marked()) {
            self.table.set(None);
            self.is_class.invalidate();
            self.all_accesses().into_iter().for_each(|access| access.locate());
        }
    }
}

impl std::fmt::Debug for Gc<Shape> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "shape {:?}", self.keys.borrow())
    }
}
