//! Closures, of Lua functions and of built-in ones alike.
#![allow(unsafe_code, reason = "the cells follow the header")]

use super::{Prototype, Upvalue, Value};
use crate::heap::{Gc, Header, Heap, Marker, Trace};
use std::cell::Cell;
use trufa_pe::{Frozen, Trailing, graph};

#[repr(C)]
pub struct Function {
    header: Header,
    count: Frozen<u32>,
    prototype: Frozen<Gc<Prototype>>,
    cells: Trailing<Gc<Upvalue>>,
}

#[graph]
impl Function {
    /// A closure with room for so many cells, at most 255. `capture` must fill each before anything else is done.
    #[inline(always)]
    pub fn new(heap: &Heap, prototype: Gc<Prototype>, count: usize) -> Gc<Function> {
        // SAFETY: the fields are written here, and the cells by the caller.
        let function = unsafe { heap.allocate_small::<Function>(const { size_of::<Function>() } + 8 * count) };
        function.count.set(count as u32);
        function.prototype.set(prototype);
        function
    }

    /// Fills a cell of a new closure.
    #[inline(always)]
    pub fn capture(&self, index: usize, cell: Gc<Upvalue>) {
        debug_assert!(index < self.count.get() as usize);
        // SAFETY: closures are made and read by the same list of captures.
        unsafe { self.cells.set(index, cell) }
    }

    #[inline(always)]
    pub fn prototype(&self) -> Gc<Prototype> {
        self.prototype.get()
    }

    #[inline(always)]
    pub fn cell(&self, index: usize) -> Gc<Upvalue> {
        debug_assert!(index < self.count.get() as usize);
        // SAFETY: closures are made and read by the same list of captures.
        unsafe { self.cells.get(index) }
    }

    /// For a constant closure, whose variable has not been joined.
    #[boundary(stable)]
    pub fn constant_cell(&self, index: usize) -> Gc<Upvalue> {
        self.cell(index)
    }
}

impl Function {
    /// A closure whose cells are new, and hold these values.
    pub fn with_values(heap: &Heap, prototype: Gc<Prototype>, values: &[Value]) -> Gc<Function> {
        assert!(values.len() >= prototype.captures.len(), "its tree reads a cell for each capture");
        let function = Function::new(heap, prototype, values.len());
        for (index, value) in values.iter().enumerate() {
            let cell = match prototype.captures.get(index) {
                Some(capture) => capture.variable.new_cell(heap, *value),
                None => Upvalue::new(heap, *value),
            };
            function.capture(index, cell);
        }
        function
    }

    /// For a dormant built-in function. Code that has the old one as a constant stays right, since that passes calls on.
    pub fn replace_prototype(&self, heap: &Heap, prototype: Gc<Prototype>) {
        assert!(self.prototype().is_builtin && prototype.is_builtin, "neither has a list of captures");
        self.prototype.set(prototype);
        heap.barrier(&self.header);
    }

    pub fn cells(&self) -> &[Cell<Gc<Upvalue>>] {
        // SAFETY: the closure was made with so many.
        unsafe { self.cells.slice(self.count.get() as usize) }
    }

    /// `debug.setupvalue`.
    pub fn set_upvalue(&self, heap: &Heap, index: usize, value: Value) {
        let cell = self.cells()[index].get();
        match self.prototype().captures.get(index) {
            Some(capture) => capture.variable.write(heap, cell, value),
            None => cell.store(heap, value),
        }
    }

    /// `debug.upvaluejoin`, between two Lua functions.
    pub fn join_upvalue(&self, heap: &Heap, index: usize, other: &Function, other_index: usize) {
        other.prototype().captures[other_index].variable.join();
        self.replace_cell(heap, index, other.cells()[other_index].get());
    }

    /// Gives a Lua function a cell that no other shares.
    pub fn detach_upvalue(&self, heap: &Heap, index: usize, value: Value) {
        self.replace_cell(heap, index, Upvalue::new(heap, value));
    }

    fn replace_cell(&self, heap: &Heap, index: usize, cell: Gc<Upvalue>) {
        self.prototype().captures[index].variable.join();
        self.cells()[index].set(cell);
        heap.barrier(&self.header);
    }
}

impl Trace for Function {
    fn trace(&self, marker: &mut Marker) {
        marker.tenured(self.prototype());
        self.cells().iter().for_each(|cell| marker.object(cell.get()));
    }
}
