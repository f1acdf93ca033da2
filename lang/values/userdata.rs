//! A Rust value that Lua can hold.

use crate::{
    heap::{Gc, Header, Heap, Marker, Trace},
    tables::Table,
};
use std::{any::Any, cell::Cell};
use trufa_pe::graph;

#[repr(C)]
pub struct Userdata {
    header: Header,
    metatable: Cell<Option<Gc<Table>>>,
    /// It holds no Lua value, and is dropped when the userdata is collected.
    data: Box<dyn Any>,
}

impl Userdata {
    /// `outside` estimates the bytes that the data owns, so that the collector hurries for it.
    pub fn new(heap: &Heap, data: impl Any, metatable: Option<Gc<Table>>, outside: usize) -> Gc<Userdata> {
        heap.adopt(
            Userdata { header: Header::default(), metatable: Cell::new(metatable), data: Box::new(data) },
            outside,
        )
    }

    pub fn data<T: Any>(&self) -> Option<&T> {
        self.data.downcast_ref()
    }

    pub fn set_metatable(&self, heap: &Heap, metatable: Option<Gc<Table>>) {
        self.metatable.set(metatable);
        heap.barrier(&self.header);
    }
}

#[graph]
impl Userdata {
    #[inline(always)]
    pub fn metatable(&self) -> Option<Gc<Table>> {
        self.metatable.get()
    }
}

impl Trace for Userdata {
    fn trace(&self, marker: &mut Marker) {
        marker.optional(self.metatable.get());
    }
}
