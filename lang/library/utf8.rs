//! `utf8`.

use super::prelude::*;

pub fn open(_utf8: Module) {}
