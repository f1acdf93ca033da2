//! A value that has always had one type is taken to have it again.

use crate::values::{Tag, Value};
use std::fmt::{Debug, Formatter, Result};
use trufa_pe::graph;
use trufa_truffle::ValueProfile;

#[derive(Default)]
pub struct TypeProfile(ValueProfile);

#[graph]
impl TypeProfile {
    /// In compiled code the value's tag is a constant after this, unless it has varied.
    #[inline(always)]
    pub fn profile(&self, value: Value) {
        self.0.profile(value.tag() as usize);
    }

    /// Whether `profile` would learn nothing from this value.
    #[inline(always)]
    pub fn admits(&self, value: Value) -> bool {
        self.0.admits(value.tag() as usize)
    }
}

impl Debug for TypeProfile {
    fn fmt(&self, out: &mut Formatter) -> Result {
        use Tag::*;
        let tags = [Nil, False, True, Integer, Float, LightUserdata, String, Table, Function, Userdata, Thread];
        match tags.into_iter().find(|tag| self.0.constant() == Some(*tag as usize)) {
            Some(tag) => write!(out, "always {tag:?}"),
            None => self.0.fmt(out),
        }
    }
}
