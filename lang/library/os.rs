//! `os`.

use super::prelude::*;

pub fn open(_os: Module) {}
