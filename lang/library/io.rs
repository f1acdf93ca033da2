//! `io`.

use super::prelude::*;

pub fn open(_io: Module) {}
