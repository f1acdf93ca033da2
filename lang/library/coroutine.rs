//! `coroutine`.

use super::prelude::*;

pub fn open(_coroutine: Module) {}
