//! `table`.

mod editing;
mod list;
mod packing;
mod sort;

use super::{attempt::routines, prelude::*};

pub fn open(table: Module) {
    editing::open(table);
    packing::open(table);
    routines!(table, "sort": sort::sort);
}
