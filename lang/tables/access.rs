//! What is known of one key in the tables of one shape. Inline caches hold these, and the decoder folds them.
//!
//! An access is always up to date. That of a singleton shape changes with its table, and then invalidates the code
//! that has looked at it.

use super::{Shape, Table, shape::Inheritance};
use crate::{
    heap::{Gc, Header, Marker, Trace},
    runtime::{Event, Vm},
    values::{Str, Value},
};
use std::cell::Cell;
use trufa_pe::{Final, Flat, graph, in_interpreter};
use trufa_truffle::Assumption;

/// A longer chain of classes, which may be a cycle, is followed through its metatables.
const LONGEST_CHAIN: usize = 16;

#[derive(Clone, Copy, Default, PartialEq, Flat)]
enum Place {
    Inline,
    Overflow,
    /// In the hash part, if anywhere.
    Hashed,
    /// A singleton's field that has only had one value.
    Constant,
    #[default]
    Absent,
}

#[repr(C)]
pub struct Access {
    header: Header,
    place: Final<Place>,
    /// The shape has a metatable. Unless `inherited` serves, that must be asked about a nil.
    has_metatable: Final<bool>,
    /// A write may change what objects inherit, so only `set_field` makes it.
    is_guarded: bool,
    is_singleton: bool,
    /// No write needs announcing, since the key names no metamethod and the shape has no constants.
    is_ordinary: bool,
    index: Final<usize>,
    /// The value of a key that is constant or absent. The table holds it, so it is not traced here.
    constant: Final<Value>,
    /// The same key in the class.
    inherited: Final<Option<Gc<Access>>>,
    /// The shape that a table gets when the key is added.
    extended: Final<Option<Gc<Shape>>>,
    pub shape: Gc<Shape>,
    key: Gc<Str>,
    /// A singleton's field has been overwritten, and is no constant from now on.
    varies: Cell<bool>,
    is_current: Assumption,
}

/// How far a read has got.
#[derive(Clone, Copy, Flat)]
pub enum Lookup {
    Found(Value),
    /// The key is not in this table, whose metatable decides.
    Ask(Gc<Table>),
}

#[graph]
impl Access {
    #[inline(always)]
    fn place(&self) -> Place {
        if !in_interpreter() && self.is_singleton {
            self.is_current.holds();
        }
        self.place.get()
    }

    /// `rawget`, from a table of the shape.
    #[inline(always)]
    pub fn own(&self, table: Gc<Table>) -> Value {
        match self.field(table) {
            Some(value) => value,
            None => table.get_hashed(Value::string(self.key)),
        }
    }

    /// The same, unless the key is for the hash part.
    #[inline(always)]
    pub fn field(&self, table: Gc<Table>) -> Option<Value> {
        let place = self.place();
        if place == Place::Inline {
            Some(table.inline_field(self.index.get()))
        } else if place as u8 > Place::Hashed as u8 {
            Some(self.constant.get())
        } else if place == Place::Overflow {
            Some(table.overflow_field(self.index.get()))
        } else {
            None
        }
    }

    /// The access that takes over for a nil, unless the metatable must be asked.
    #[inline(always)]
    fn in_class(&self) -> Option<Gc<Access>> {
        let inherited = self.inherited.get()?;
        if inherited.shape.is_class.holds() { Some(inherited) } else { None }
    }

    /// Reads a table of the shape, and then its classes.
    #[explode]
    #[inline(always)]
    pub fn read(&self, mut table: Gc<Table>) -> Lookup {
        let mut access = self;
        loop {
            let value = access.own(table);
            if (!in_interpreter() && access.inherits_nothing()) || !value.is_nil() || !access.has_metatable.get() {
                return Lookup::Found(value);
            }
            let Some(inherited) = access.in_class() else { return Lookup::Ask(table) };
            let Some(class) = inherited.shape.table.get() else { return Lookup::Ask(table) };
            access = inherited.get();
            table = class;
        }
    }

    /// Spares compiled code the test for nil where the answer would be nil anyway.
    #[explode]
    fn inherits_nothing(&self) -> bool {
        let mut access = self;
        while access.has_metatable.get() {
            match access.in_class() {
                Some(inherited) if inherited.place() == Place::Absent => access = inherited.get(),
                _ => return false,
            }
        }
        true
    }

    /// Whether a write to a table of the shape surely does not concern `__newindex`.
    #[inline(always)]
    pub fn is_unintercepted(&self, table: Gc<Table>) -> bool {
        self.place();
        !self.has_metatable.get() || self.in_class().is_some() || !self.own(table).is_nil()
    }

    /// `rawset`, on a table of the shape. Says whether it is done; if not, it is for `set_field`.
    #[inline(always)]
    pub fn write(&self, vm: &Vm, table: Gc<Table>, value: Value) -> bool {
        match self.place() {
            Place::Inline if !self.is_guarded => table.set_inline_field(self.index.get(), value),
            Place::Overflow if !self.is_guarded => table.set_overflow_field(self.index.get(), value),
            Place::Absent => {
                let Some(extended) = self.extended.get() else { return false };
                table.append_field(vm, self.index.get(), extended, value);
                return true;
            }
            Place::Hashed => {
                if self.is_ordinary {
                    table.set_hashed_name(vm, self.key, value);
                }
                return self.is_ordinary;
            }
            _ => return self.own(table).is_identical(value),
        }
        table.note_store(vm, value);
        true
    }
}

impl Access {
    pub(super) fn new(vm: &Vm, shape: Gc<Shape>, key: Gc<Str>) -> Gc<Access> {
        let is_guarded = key == vm.event(Event::Index) || key == vm.event(Event::NewIndex);
        let (header, place, has_metatable, index, constant, inherited, extended, varies, is_current) =
            Default::default();
        let is_singleton = shape.is_singleton();
        let access = Access {
            header,
            place,
            has_metatable,
            is_guarded,
            is_singleton,
            is_ordinary: !is_singleton && !key.bytes().starts_with(b"__"),
            index,
            constant,
            inherited,
            extended,
            shape,
            key,
            varies,
            is_current,
        };
        vm.heap.cache(access, 0)
    }

    #[inline(always)]
    pub(super) fn is_for(&self, shape: Gc<Shape>, key: Gc<Str>) -> bool {
        self.shape == shape && self.key == key
    }

    /// Lets `write` add the key. A new `__newindex` concerns the objects that have the table as their metatable.
    #[inline]
    pub fn prepare_to_add(&self, vm: &Vm) {
        let may_add = self.place.get() == Place::Absent && !self.is_singleton && self.extended.get().is_none();
        if may_add && self.shape.has_room() && self.key != vm.event(Event::NewIndex) {
            self.index.set(self.shape.field_count() - self.shape.inline());
            self.extended.set(Some(self.shape.with_key(vm, self.key)));
        }
    }

    /// Follows the shape's inheritance anew.
    pub(super) fn relink(&self, vm: &Vm) {
        let class_of =
            |shape: &Gc<Shape>| if let Inheritance::Class(class) = shape.inheritance() { Some(class) } else { None };
        let is_short = std::iter::successors(Some(self.shape), class_of).nth(LONGEST_CHAIN).is_none();
        self.has_metatable.set(self.shape.inheritance() != Inheritance::NoMetatable);
        self.inherited.set(class_of(&self.shape).filter(|_| is_short).map(|class| class.access(vm, self.key)));
        self.locate();
    }

    pub(super) fn note_change(&self, before: Value) {
        match self.place.get() {
            Place::Constant | Place::Absent => self.varies.set(!before.is_nil()),
            Place::Hashed if self.shape.position(self.key).is_some() => {}
            _ => return,
        }
        self.locate();
    }

    /// Finds the key's place anew.
    pub(super) fn locate(&self) {
        let (shape, position) = (self.shape, self.shape.position(self.key));
        self.constant.set(Value::NIL);
        let (place, index) = match position {
            _ if self.is_singleton && !self.varies.get() => {
                let value = shape.table.get().map_or(Value::NIL, |table| table.get_field(self.key));
                self.constant.set(value);
                (if value.is_nil() { Place::Absent } else { Place::Constant }, 0)
            }
            Some(position) if position < shape.inline() => (Place::Inline, position),
            Some(position) => (Place::Overflow, position - shape.inline()),
            None if shape.is_dictionary() => (Place::Hashed, 0),
            None => (Place::Absent, 0),
        };
        self.place.set(place);
        self.index.set(index);
        self.is_current.invalidate();
        self.is_current.renew();
    }
}

impl Trace for Access {
    fn trace(&self, marker: &mut Marker) {
        marker.object(self.shape);
        marker.object(self.key);
        marker.optional(self.inherited.get());
        marker.optional(self.extended.get());
    }
}
