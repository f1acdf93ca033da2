//! The inline cache of one constant key, by shape.

use crate::{
    nodes::prelude::*,
    runtime::{Cache, Vm},
    tables::{Access, Lookup, Shape, Table},
    values::Str,
};
use trufa_pe::{boundary, is_constant};
use trufa_truffle::InlineCache;

/// Testing more shapes in a row takes longer than the state's shared cache.
const MOST_ROWS: usize = 6;

/// Each use passes the same key, and either all write or none does.
#[derive(Debug, Default)]
pub struct KeyCache(InlineCache<Gc<Shape>, Gc<Access>>);

#[graph]
impl KeyCache {
    /// The access for the table's shape, unless the site has met too many.
    #[inline(always)]
    pub fn find(&self, vm: &Vm, site: &Site, table: Gc<Table>, key: Gc<Str>, writes: bool) -> Option<&'static Access> {
        let shape = table.shape();
        if is_constant(shape) {
            return Some(resolve(vm, site, shape, key, writes).get());
        }
        match self.0.find(shape) {
            Some(access) => Some((*access).get()),
            None if self.0.may_grow() => self.learn(vm, site, shape, key, writes),
            None => None,
        }
    }

    /// The access for the table's shape, if the site has it already.
    #[inline(always)]
    pub fn known(&self, table: Gc<Table>) -> Option<Gc<Access>> {
        Some(*self.0.find(table.shape())?)
    }

    #[boundary(allocates)]
    #[cold]
    fn learn(&self, vm: &Vm, site: &Site, shape: Gc<Shape>, key: Gc<Str>, writes: bool) -> Option<&'static Access> {
        site.definition.note_receiver(!self.0.is_empty());
        let access = self.0.add(shape, MOST_ROWS, || resolve(vm, site, shape, key, writes));
        if access.is_none() {
            vm.watch.note_megamorphic(site, Cache::Field(key));
        }
        access.map(|access| access.get())
    }

    /// `rawget`.
    #[inline(always)]
    pub fn get(&self, vm: &Vm, site: &Site, table: Gc<Table>, key: Gc<Str>) -> Value {
        match self.find(vm, site, table, key, false) {
            Some(access) => access.own(table),
            None => table.get_field(key),
        }
    }

    /// Reads the table and then its classes.
    #[inline(always)]
    pub fn read(&self, vm: &Vm, site: &Site, table: Gc<Table>, key: Gc<Str>) -> Lookup {
        match self.find(vm, site, table, key, false) {
            Some(access) => access.read(table),
            None => read_any(vm, table, key),
        }
    }
}

/// The decoder calls this too, for a shape that it knows and the site may never have met.
#[boundary(stable)]
fn resolve(vm: &Vm, site: &Site, shape: Gc<Shape>, key: Gc<Str>, writes: bool) -> Gc<Access> {
    let access = site.definition.keep(shape.access(vm, key));
    if writes {
        access.prepare_to_add(vm);
    }
    access
}

#[boundary(reads)]
#[inline(never)]
fn read_any(vm: &Vm, table: Gc<Table>, key: Gc<Str>) -> Lookup {
    vm.shapes.access(vm, table.shape(), key).read(table)
}
