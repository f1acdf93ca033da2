//! `debug`.

use super::prelude::*;

pub fn open(_debug: Module) {}
