//! Lists of values in passing: the results of a call, an expanded `...`, or a pending tail call.
//!
//! The first value and the count travel in registers, and the others in the state's buffer. The collector does not
//! look there, and the next call overwrites it, so whoever gets a list takes its values out at once.
#![allow(unsafe_code, reason = "the buffer is raw memory, so that compiled code can forward its stores")]

use super::{Arguments, Site, Vm};
use crate::values::Value;
use smallvec::SmallVec;
use std::{
    cell::{Cell, RefCell},
    mem::MaybeUninit,
    ptr::NonNull,
};
use trufa_pe::{Flat, Trailing, graph, in_interpreter, is_constant, reinterpret};

/// The longest list. It is the size of the reference's stack.
pub const MOST_VALUES: usize = 1_000_000;
/// The buffer always has room for so many.
const LEAST_CAPACITY: usize = 32;
/// A longer list of arguments is copied to the heap.
const LONGEST_ON_STACK: usize = 24;

#[derive(Clone, Copy, Flat)]
pub struct Results {
    /// Nil if there are none.
    pub first: Value,
    #[flat(discriminant)]
    pub count: usize,
}

pub struct Buffer {
    start: Cell<NonNull<Slots>>,
    storage: RefCell<Vec<Value>>,
}

#[repr(C)]
pub struct Slots(Trailing<Value>);

impl Buffer {
    pub fn new() -> Buffer {
        let buffer = Buffer { start: Cell::new(NonNull::dangling()), storage: RefCell::default() };
        buffer.grow(LEAST_CAPACITY);
        buffer
    }

    #[inline]
    fn reserve(&self, count: usize) {
        if count > LEAST_CAPACITY {
            self.grow(count);
        }
    }

    #[inline(never)]
    fn grow(&self, count: usize) {
        let mut storage = self.storage.borrow_mut();
        if count > storage.len() {
            storage.resize(count, Value::NIL);
            self.start.set(NonNull::from(storage.as_mut_slice()).cast());
        }
    }

    /// Gives back what a long list has left behind.
    pub fn shrink(&self) {
        self.storage.take();
        self.grow(LEAST_CAPACITY);
    }
}

impl Results {
    pub const NONE: Results = Results { first: Value::NIL, count: 0 };

    /// Any number of values, at most a few more than [`MOST_VALUES`]. Making them must not call anything.
    #[inline]
    pub fn of(vm: &Vm, values: impl IntoIterator<Item = Value, IntoIter: ExactSizeIterator>) -> Results {
        let mut values = values.into_iter();
        let count = values.len();
        vm.results.reserve(count);
        let first = values.next().unwrap_or_default();
        // SAFETY: there is room for the count.
        (1..count).zip(values).for_each(|(index, value)| unsafe { Results::slots(vm).0.set(index, value) });
        Results { first, count }
    }

    /// Takes the values out of the buffer.
    #[inline]
    pub fn to_vec(self, vm: &Vm) -> SmallVec<[Value; 8]> {
        let mut values = SmallVec::with_capacity(self.count);
        (0..self.count).for_each(|index| values.push(self.get(vm, index)));
        values
    }

    /// Takes all values but the first out of the buffer, and lends them as the arguments of a call.
    #[inline(always)]
    pub fn lend_rest<R>(self, vm: &Vm, run: impl FnOnce(Arguments) -> R) -> R {
        let (mut near, mut far) = ([MaybeUninit::<Value>::uninit(); LONGEST_ON_STACK], Vec::new());
        let count = self.count.saturating_sub(1);
        let room = if count <= near.len() {
            &mut near[..]
        } else {
            far.reserve_exact(count);
            far.spare_capacity_mut()
        };
        // SAFETY: the buffer has so many values after the first, and there is room for them.
        let cells = unsafe {
            room.as_mut_ptr().copy_from_nonoverlapping(Results::slots(vm).0.address(1) as *const _, count);
            Cell::from_mut(room[..count].assume_init_mut()).as_slice_of_cells()
        };
        Arguments::lend(cells, run)
    }

    /// Writes arguments to the start of the buffer.
    ///
    /// # Safety
    /// The buffer has room for them.
    #[inline(always)]
    unsafe fn put(vm: &Vm, arguments: Arguments) {
        let start = Results::slots(vm).0.address(0) as *mut Value;
        // SAFETY: as the caller promises, and arguments are never in the buffer.
        unsafe { start.copy_from_nonoverlapping(arguments.cells().as_ptr().cast(), arguments.count()) };
    }
}

#[graph]
impl Results {
    #[inline(always)]
    fn slots(vm: &Vm) -> &Slots {
        // SAFETY: the pointer is that of the storage.
        unsafe { reinterpret(vm.results.start.get()) }
    }

    #[inline(always)]
    pub fn one(value: Value) -> Results {
        Results { first: value, count: 1 }
    }

    #[inline(always)]
    pub fn two(vm: &Vm, first: Value, second: Value) -> Results {
        Results::one(first).and(vm, second)
    }

    /// With one more value at the end. It is for lists that are written out in the source.
    #[inline(always)]
    pub fn and(self, vm: &Vm, value: Value) -> Results {
        if self.count == 0 {
            return Results::one(value);
        }
        if self.count >= LEAST_CAPACITY {
            make_room(vm, self.count + 1);
        }
        // SAFETY: there is room for the index.
        unsafe { Results::slots(vm).0.set(self.count, value) };
        Results { first: self.first, count: self.count + 1 }
    }

    /// One of the values, or nil.
    #[inline(always)]
    pub fn get(self, vm: &Vm, index: usize) -> Value {
        if index == 0 {
            return self.first;
        }
        // SAFETY: the buffer had room for this list, and shrinks only in a collection, when no list is in it.
        if index < self.count { unsafe { Results::slots(vm).0.get(index) } } else { Value::NIL }
    }

    /// With these values in front.
    #[boundary(writes(Buffer, Slots))]
    pub fn after(self, vm: &Vm, front: Arguments) -> Results {
        let Some(first) = front.get(0) else { return self };
        let count = front.count() + self.count;
        vm.results.reserve(count);
        // SAFETY: there is room for the count.
        unsafe {
            let slots = &Results::slots(vm).0;
            if self.count > 0 {
                (slots.address(front.count() + 1) as *mut Value)
                    .copy_from(slots.address(1) as *const _, self.count - 1);
                slots.set(front.count(), self.first);
            }
            Results::put(vm, front);
        }
        Results { first, count }
    }

    /// With one more value in front.
    #[inline(always)]
    pub fn behind(self, vm: &Vm, first: Value) -> Results {
        if !(in_interpreter() || is_constant(self.count)) || self.count > 2 {
            return self.behind_natively(vm, first);
        }
        match self.count {
            0 => Results::one(first),
            1 => Results::two(vm, first, self.first),
            _ => {
                let last = self.get(vm, 1);
                Results::two(vm, first, self.first).and(vm, last)
            }
        }
    }

    #[boundary(writes(Buffer, Slots))]
    fn behind_natively(self, vm: &Vm, first: Value) -> Results {
        Arguments::lend(&[Cell::new(first)], |front| self.after(vm, front))
    }

    /// The arguments after the first so many.
    #[boundary(writes(Buffer, Slots))]
    pub fn of_arguments_from(vm: &Vm, arguments: Arguments, skipped: usize) -> Results {
        let arguments = arguments.skip(skipped);
        vm.results.reserve(arguments.count());
        // SAFETY: there is room for the count.
        unsafe { Results::put(vm, arguments) };
        Results { first: arguments.get(0).unwrap_or_default(), count: arguments.count() }
    }

    /// The arguments as a list.
    #[explode]
    #[inline(always)]
    pub fn of_arguments(vm: &Vm, arguments: Arguments) -> Results {
        if !(in_interpreter() || is_constant(arguments.count())) || arguments.count() > Site::SPARE_SLOTS {
            return Results::of_arguments_from(vm, arguments, 0);
        }
        let mut results = Results::NONE;
        for index in 0..arguments.count() {
            results = results.and(vm, arguments.get(index).unwrap_or(Value::NIL));
        }
        results
    }
}

#[trufa_pe::boundary(writes(Buffer, Slots), cold)]
#[cold]
fn make_room(vm: &Vm, count: usize) {
    vm.results.grow(count);
}
