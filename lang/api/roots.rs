//! The values that Rust holds: in handles for any length of time, and in lists for the length of a call.
#![allow(unsafe_code, reason = "links the lists that lie on the native stack")]

use super::prelude::*;
use crate::{heap::Marker, values::Userdata};
use smallvec::SmallVec;
use std::{
    cell::{Cell, RefCell},
    ptr::NonNull,
    sync::{Arc, Mutex, OnceLock},
};

/// The slots that were let go of without the lock.
pub type Released = Arc<Mutex<Vec<usize>>>;

#[derive(Default)]
pub struct Roots {
    /// A free one holds the number of the next, plus one, as a cursor.
    slots: RefCell<Vec<Raw>>,
    first_free: Cell<usize>,
    released: OnceLock<Released>,
    innermost: Cell<Option<NonNull<List>>>,
    /// The slots that the collection under way does not take as roots.
    internal: RefCell<Vec<usize>>,
}

/// Keeps an object alive. Its slot is emptied if the userdata that traces it dies.
pub struct Handle {
    pub(super) lua: Lua,
    pub(super) slot: usize,
}

/// Values that are on their way into a call or out of one.
pub struct List {
    values: RefCell<SmallVec<[Raw; 6]>>,
    outer: Option<NonNull<List>>,
}

impl Roots {
    #[inline]
    pub fn add(&self, value: Raw) -> usize {
        let mut slots = self.slots.borrow_mut();
        let Some(slot) = self.first_free.get().checked_sub(1) else {
            slots.push(value);
            return slots.len() - 1;
        };
        self.first_free.set(std::mem::replace(&mut slots[slot], value).bits() as usize);
        slot
    }

    #[inline]
    pub fn get(&self, slot: usize) -> Raw {
        self.slots.borrow()[slot]
    }

    #[inline]
    pub fn set(&self, slot: usize, value: Raw) {
        self.slots.borrow_mut()[slot] = value;
    }

    #[inline]
    pub fn remove(&self, slot: usize) {
        self.set(slot, Raw::cursor(self.first_free.replace(slot + 1) as u64));
    }

    pub fn released(&self) -> &Released {
        self.released.get_or_init(Released::default)
    }

    pub fn remove_released(&self) {
        let Some(released) = self.released.get() else { return };
        released.lock().expect("nothing panics under this lock").drain(..).for_each(|slot| self.remove(slot));
    }

    /// Each edge makes a slot alive only if its userdata is. Only a full collection has edges, if there `may_be_edges`.
    pub fn mark(&self, marker: &mut Marker, edges: &[(Gc<Userdata>, usize)], may_be_edges: bool) {
        self.remove_released();
        let (slots, mut internal) = (self.slots.borrow(), self.internal.borrow_mut());
        internal.extend(edges.iter().map(|(_, slot)| slot));
        internal.sort_unstable();
        edges.iter().for_each(|(owner, slot)| marker.ephemeron(owner.erased(), slots[*slot]));
        let roots = slots.iter().enumerate().filter(|(slot, _)| internal.binary_search(slot).is_err());
        roots.for_each(|(_, value)| if may_be_edges { marker.value_for_now(*value) } else { marker.value(*value) });
        marker.scanned += slots.len();
        // SAFETY: a list is unlinked before it goes.
        let lists = std::iter::successors(self.innermost.get(), |list| unsafe { list.as_ref() }.outer);
        // SAFETY: as above.
        lists.for_each(|list| unsafe { list.as_ref() }.values.borrow().iter().for_each(|value| marker.value(*value)));
    }

    pub fn forget_dead(&self) {
        let is_dead = |slot: &usize| self.get(*slot).as_object().is_some_and(|object| !object.is_marked());
        self.internal.take().into_iter().filter(is_dead).for_each(|slot| self.set(slot, Raw::NIL));
    }
}

impl Session<'_> {
    #[inline(always)]
    pub(super) fn hold(self, object: impl Into<Raw>) -> Handle {
        Handle { lua: self.lua.alias(), slot: self.lua.state.roots.add(object.into()) }
    }

    /// Gives `work` an empty list, whose values are roots.
    #[inline(always)]
    pub(super) fn with_list<R>(self, work: impl FnOnce(&List) -> R) -> R {
        struct Unlink<'a>(&'a Roots, &'a List);
        impl Drop for Unlink<'_> {
            #[inline(always)]
            fn drop(&mut self) {
                self.0.innermost.set(self.1.outer);
            }
        }
        let roots = &self.lua.state.roots;
        let list = List { values: RefCell::default(), outer: roots.innermost.get() };
        let _linked = Unlink(roots, &list);
        roots.innermost.set(Some(NonNull::from(&list)));
        work(&list)
    }
}

impl List {
    #[inline(always)]
    pub(super) fn push(&self, value: Raw) {
        self.values.borrow_mut().push(value);
    }

    /// Lends the values. None can be added meanwhile.
    #[inline(always)]
    pub(super) fn lend<R>(&self, work: impl FnOnce(&[Cell<Raw>]) -> R) -> R {
        let _frozen = self.values.borrow();
        // SAFETY: the borrow keeps the values in place. Only a callee writes them, and no slice of them outlives `mark`.
        work(unsafe { Cell::from_mut((*self.values.as_ptr()).as_mut_slice()) }.as_slice_of_cells())
    }
}

impl Handle {
    /// The object, for use while the `Session` lasts.
    #[inline(always)]
    pub(super) fn raw(&self, session: Session) -> Result<Raw> {
        if !self.lua.is(session.lua) {
            return Err(Error::WrongState);
        }
        let value = self.lua.state.roots.get(self.slot);
        if value.is_nil() { Err(Error::ValueCollected) } else { Ok(value) }
    }

    /// The object's address. It stays the same after the state has gone.
    pub(super) fn address(&self) -> *const std::ffi::c_void {
        let _locked = self.lua.state.lock.lock();
        self.lua.state.roots.get(self.slot).address().unwrap_or(0) as *const _
    }

    /// Looks at the object, unless it has gone.
    #[inline]
    pub(super) fn peek<R>(&self, work: impl FnOnce(Session, Raw) -> Option<R>) -> Option<R> {
        self.lua.peek(|session| work(session, self.raw(session).ok()?))?
    }
}

impl Clone for Handle {
    fn clone(&self) -> Handle {
        let (_locked, roots) = (self.lua.state.lock.lock(), &self.lua.state.roots);
        Handle { lua: self.lua.alias(), slot: roots.add(roots.get(self.slot)) }
    }
}

impl Drop for Handle {
    #[inline]
    fn drop(&mut self) {
        let _locked = self.lua.state.lock.lock();
        self.lua.state.roots.remove(self.slot);
    }
}

impl PartialEq for Handle {
    fn eq(&self, other: &Handle) -> bool {
        self.lua.is(&other.lua) && self.address() == other.address()
    }
}

impl std::fmt::Debug for Handle {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{:p}", self.address())
    }
}
