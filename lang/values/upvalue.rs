//! Captured variables live in heap cells, so a frame never escapes.
#![allow(unsafe_code, reason = "fills a new object")]

use super::Value;
use crate::{
    heap::{Gc, Header, Heap, Marker, Trace},
    syntax::ast::Text,
};
use std::cell::Cell;
use trufa_pe::{Final, deoptimize, graph, in_interpreter, is_constant};
use trufa_truffle::Assumption;

#[repr(C)]
pub struct Upvalue {
    header: Header,
    value: Cell<Value>,
}

/// A captured variable as the source declares it. Each run of the declaration makes another cell.
#[repr(C)]
pub struct Variable {
    header: Header,
    pub name: Text,
    /// Held weakly, while `has_one_cell` holds.
    only_cell: Final<Option<Gc<Upvalue>>>,
    /// Every closure that has the variable then has the same cell, so that cell is a constant.
    has_one_cell: Assumption,
    /// No cell has been assigned while it held anything but nil, so the value in a constant cell is a constant too.
    is_settled: Assumption,
    /// `debug.upvaluejoin` has not touched it, so the cell of a constant closure is a constant.
    pub is_unjoined: Assumption,
}

#[graph]
impl Upvalue {
    /// A cell that belongs to no variable of the source.
    #[inline(always)]
    pub fn new(heap: &Heap, value: Value) -> Gc<Upvalue> {
        // SAFETY: the only field is written at once.
        let cell = unsafe { heap.allocate_small::<Upvalue>(const { size_of::<Upvalue>() }) };
        cell.value.set(value);
        cell
    }

    #[inline(always)]
    pub fn value(&self) -> Value {
        self.value.get()
    }

    /// Behind the back of the variable, so only for a cell that has none.
    #[inline(always)]
    pub fn store(&self, heap: &Heap, value: Value) {
        self.value.set(value);
        if value.is_object() {
            heap.barrier(&self.header);
        }
    }

    #[boundary(stable)]
    fn settled_value(&self) -> Value {
        self.value.get()
    }
}

impl Variable {
    pub fn new(heap: &Heap, name: Text) -> Gc<Variable> {
        let (header, only_cell, has_one_cell, is_settled, is_unjoined) = Default::default();
        heap.tenure(Variable { header, name, only_cell, has_one_cell, is_settled, is_unjoined }, 0)
    }

    /// Its cells may now be any other variable's too.
    pub fn join(&self) {
        [&self.has_one_cell, &self.is_settled, &self.is_unjoined].iter().for_each(|assumption| assumption.invalidate());
    }
}

#[graph]
impl Variable {
    #[inline(always)]
    pub fn new_cell(&self, heap: &Heap, value: Value) -> Gc<Upvalue> {
        let cell = Upvalue::new(heap, value);
        if self.has_one_cell.holds() {
            deoptimize();
            self.count_cell(heap, cell);
        }
        cell
    }

    #[boundary(writes(Variable), invalidates)]
    #[cold]
    fn count_cell(&self, heap: &Heap, cell: Gc<Upvalue>) {
        if self.only_cell.get().is_some() {
            self.only_cell.set(None);
            return self.has_one_cell.invalidate();
        }
        self.only_cell.set(Some(cell));
        heap.watch_variable(Gc::of(self));
    }

    /// In compiled code, the cell that any frame or closure must have.
    #[inline(always)]
    pub fn known_cell(&self) -> Option<Gc<Upvalue>> {
        if !in_interpreter() && self.has_one_cell.holds() { self.only_cell.get() } else { None }
    }

    #[inline(always)]
    pub fn read(&self, cell: Gc<Upvalue>) -> Value {
        if is_constant(cell) && !cell.settled_value().is_nil() && self.is_settled.holds() {
            return cell.settled_value();
        }
        cell.value()
    }

    #[inline(always)]
    pub fn write(&self, heap: &Heap, cell: Gc<Upvalue>, value: Value) {
        if self.is_settled.holds() && !cell.value().is_nil() {
            deoptimize();
            self.is_settled.invalidate();
        }
        cell.store(heap, value);
    }
}

impl Trace for Upvalue {
    fn trace(&self, marker: &mut Marker) {
        marker.value(self.value.get());
    }
}

impl Trace for Variable {
    fn trace(&self, _: &mut Marker) {}

    fn forget_dead(&self) {
        if self.only_cell.get().is_some_and(|cell| !cell.is_marked()) {
            self.only_cell.set(None);
            self.has_one_cell.invalidate();
        }
    }
}

impl std::fmt::Debug for Gc<Variable> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}", self.name.escape_ascii())
    }
}
