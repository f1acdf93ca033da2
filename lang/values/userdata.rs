//! A Rust value that Lua can hold.

use crate::{
    api::{Body, Hosted, Shared, userdata::HostCell},
    heap::{Gc, Header, Heap, Marker, Trace},
    runtime::Vm,
    tables::Table,
};
use std::{any::Any, cell::Cell};
use trufa_pe::graph;

#[repr(C)]
pub struct Userdata {
    header: Header,
    metatable: Cell<Option<Gc<Table>>>,
    /// The Lua values that Rust has attached. Lua code cannot reach the table.
    attachments: Cell<Option<Gc<Table>>>,
    pub data: Data,
}

/// It is dropped when the userdata is collected.
pub enum Data {
    /// The runtime's own. It holds no Lua value.
    Own(Box<dyn Any>),
    Host(Hosted<Shared<HostCell>>),
    Callback(Hosted<Body<'static>>),
}

impl Userdata {
    /// `outside` estimates the bytes that the data owns, so that the collector hurries for it.
    pub fn of(heap: &Heap, data: Data, metatable: Option<Gc<Table>>, outside: usize) -> Gc<Userdata> {
        let (header, attachments) = Default::default();
        heap.adopt(Userdata { header, metatable: Cell::new(metatable), attachments, data }, outside)
    }

    /// As `of`, for data of the runtime's own.
    pub fn new(heap: &Heap, data: impl Any, metatable: Option<Gc<Table>>, outside: usize) -> Gc<Userdata> {
        Userdata::of(heap, Data::Own(Box::new(data)), metatable, outside)
    }

    /// One that has nothing but these attachments.
    pub fn hiding(heap: &Heap, attachments: Gc<Table>) -> Gc<Userdata> {
        let userdata = Userdata::new(heap, (), None, 0);
        userdata.attachments.set(Some(attachments));
        userdata
    }

    pub fn data<T: Any>(&self) -> Option<&T> {
        if let Data::Own(data) = &self.data { data.downcast_ref() } else { None }
    }

    #[inline]
    pub fn attachments(&self, vm: &Vm) -> Gc<Table> {
        self.attachments.get().unwrap_or_else(|| {
            let table = Table::new(vm);
            self.attachments.set(Some(table));
            vm.heap.barrier(&self.header);
            table
        })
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
        marker.optional(self.attachments.get());
    }
}
