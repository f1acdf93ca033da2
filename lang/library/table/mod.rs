//! `table`.

mod editing;
mod list;
mod packing;
mod sort;
mod uniform;

pub use list::Absence;

use super::{attempt::routines, prelude::*};

pub fn open(table: Module) {
    editing::open(table);
    packing::open(table);
    routines!(table, "sort": sort::sort);
}
