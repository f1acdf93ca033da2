//! `string`.

use super::prelude::*;

pub fn open(_string: Module) {}
