//! `table`.

use super::prelude::*;

pub fn open(_table: Module) {}
