//! Marking, with a work list so that long chains of objects take no stack.

use super::{Collection, Gc, Header, Kind, Object, weak::WeakTables};
use crate::{
    runtime::Vm,
    tables::{Access, Shape, Table},
    values::{Buffer, CachedPattern, Coroutine, Function, Prototype, Str, Upvalue, Userdata, Value, Variable, View},
};

/// An object that refers to others.
pub trait Trace {
    /// Marks what it holds strongly.
    fn trace(&self, marker: &mut Marker);

    /// After a full collection has marked, lets go of what it holds weakly and has died. Only objects that were given
    /// to `adopt` or `tenure` are asked.
    fn forget_dead(&self) {}

    /// The bytes that it has come to hold outside the heap since it was adopted, as [`Heap::grow`](super::Heap::grow)
    /// has been told.
    fn growth(&self) -> usize {
        0
    }
}

macro_rules! kinds {
    ($($type:ident: $kind:ident),*) => {
        $(
            // SAFETY: each of these types is `#[repr(C)]` and starts with its header, and `with_type` is written here.
            unsafe impl Object for $type {
                const KIND: Kind = Kind::$kind;
            }
        )*

        #[inline(always)]
        fn with_type(object: Gc<Header>, visit: impl FnOnce(*mut dyn Trace)) {
            match object.kind() {
                $(Kind::$kind => visit(object.address() as *mut $type),)*
                Kind::Part => {}
            }
        }
    };
}

kinds!(Str: String, View: View, Buffer: Buffer, CachedPattern: Pattern,
    Table: Table, Function: Function, Upvalue: Upvalue, Userdata: Userdata, Coroutine: Coroutine,
    Shape: Shape, Access: Access, Prototype: Prototype, Variable: Variable);

/// # Safety
/// The object is dead, and is destroyed only once.
pub unsafe fn destroy(object: Gc<Header>) {
    // SAFETY: as the caller promises.
    with_type(object, |object| unsafe { object.drop_in_place() });
}

pub fn forget_dead(object: Gc<Header>) {
    // SAFETY: the kind names the type, and the memory is intact until the collection ends.
    with_type(object, |object| unsafe { &*object }.forget_dead());
}

pub fn growth(object: Gc<Header>) -> usize {
    let mut bytes = 0;
    // SAFETY: the kind names the type, and the object is alive.
    with_type(object, |object| bytes = unsafe { &*object }.growth());
    bytes
}

/// A marker's part in the [increments](super::increments).
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Plain,
    /// It makes a minor collection between two of them.
    Shading,
    /// It only adds to the gray list.
    Increment,
}

pub struct Marker {
    pub vm: &'static Vm,
    pub collection: Collection,
    pub(super) mode: Mode,
    /// The program has asked for this collection, and may count what is left.
    pub(super) is_demanded: bool,
    pending: Vec<Gc<Header>>,
    pub(super) gray: Vec<Gc<Header>>,
    pub(super) weak: WeakTables,
    /// Words of roots and of old objects that were scanned.
    pub scanned: usize,
    /// Everything should be marked already, and finding otherwise is a bug.
    pub(super) is_checking: bool,
}

impl Marker {
    pub(super) fn new(vm: &'static Vm, collection: Collection) -> Marker {
        let (pending, gray, weak) = Default::default();
        Marker {
            vm,
            collection,
            mode: Mode::Plain,
            is_demanded: false,
            pending,
            gray,
            weak,
            scanned: 0,
            is_checking: false,
        }
    }

    #[inline(always)]
    pub fn value(&mut self, value: Value) {
        if let Some(object) = value.as_object() {
            self.object(object);
        }
    }

    #[inline(always)]
    pub fn object<T>(&mut self, object: Gc<T>) {
        match self.mode {
            Mode::Plain => _ = self.mark(object.erased()),
            Mode::Shading => self.shade(object.erased()),
            Mode::Increment => self.gray.push(object.erased()),
        }
    }

    /// Says whether the mark is new.
    #[inline(always)]
    fn mark(&mut self, object: Gc<Header>) -> bool {
        let (word, bit) = object.mark_bit();
        let is_new = word.get() & bit == 0;
        if is_new {
            word.set(word.get() | bit);
            if !matches!(object.kind(), Kind::Part | Kind::String) || self.is_checking {
                self.pending.push(object);
            }
        }
        is_new
    }

    #[inline(never)]
    fn shade(&mut self, object: Gc<Header>) {
        if self.mark(object) {
            object.see();
        } else if !object.is_seen() {
            self.gray.push(object);
        }
    }

    /// For an object that was born old. Many refer to each.
    #[inline(always)]
    pub fn tenured<T>(&mut self, object: Gc<T>) {
        let is_wanted =
            if self.mode == Mode::Plain { self.collection == Collection::Full } else { !object.header().is_seen() };
        if is_wanted {
            self.object(object);
        }
    }

    #[inline(always)]
    pub fn optional<T>(&mut self, object: Option<Gc<T>>) {
        if let Some(object) = object {
            self.object(object);
        }
    }

    #[inline(always)]
    pub(super) fn scan(&mut self, object: Gc<Header>) {
        object.set_watched(true);
        // SAFETY: the kind names the type, and the object is alive.
        with_type(object, |object| unsafe { &*object }.trace(self));
    }

    /// Marks everything that the marked objects lead to.
    pub(super) fn drain(&mut self) {
        while let Some(object) = self.pending.pop() {
            assert!(!self.is_checking, "a live object refers to a dead {:?}", object.kind());
            self.scan(object);
            self.release_ephemerons(object);
        }
    }
}
