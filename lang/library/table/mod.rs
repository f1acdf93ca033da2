//! `table`.

mod editing;
mod list;
mod packing;
mod partition;
mod sort;
mod uniform;

pub use list::Absence;

use super::prelude::*;

pub fn open(table: Module) {
    editing::open(table);
    packing::open(table);
    table.intrinsic::<sort::Sort>("sort");
}
