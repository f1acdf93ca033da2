//! The part of a node that only a rare case needs.

use std::{
    cell::OnceCell,
    fmt::{Debug, Formatter, Result},
};
use trufa_pe::{deoptimize, graph};

/// Takes one word until it is first used. Code that was compiled before that deoptimizes there.
pub struct Lazy<T>(OnceCell<Box<T>>);

#[graph]
impl<T: Default> Lazy<T> {
    /// The part, which is made now if need be.
    #[inline(always)]
    pub fn get(&self) -> &T {
        if let Some(part) = self.made() {
            return part;
        }
        deoptimize();
        self.make()
    }

    #[boundary(stable)]
    #[inline(always)]
    fn made(&self) -> Option<&T> {
        self.0.get().map(Box::as_ref)
    }

    #[boundary(allocates)]
    #[cold]
    fn make(&self) -> &T {
        self.0.get_or_init(Box::default)
    }
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Lazy(OnceCell::new())
    }
}

impl<T: Debug> Debug for Lazy<T> {
    fn fmt(&self, formatter: &mut Formatter) -> Result {
        match self.0.get() {
            Some(part) => part.fmt(formatter),
            None => formatter.write_str("never"),
        }
    }
}
