//! `package`.

use super::prelude::*;

pub fn open(_package: Module) {}
