//! Checks of the native stack inside one function.
//!
//! A function's entry leaves it a fixed headroom, which the deepest tree would exceed. Compiled code needs no check,
//! as it has one frame however deep the tree is.

use crate::nodes::prelude::*;
use std::fmt::{Debug, Formatter};
use trufa_pe::in_interpreter;
use trufa_truffle::Runtime;

/// A node that starts with the whole headroom.
pub struct Deep<Node> {
    /// It is there until this is dropped.
    node: Option<Box<Node>>,
    site: Site,
    runtime: &'static Runtime,
}

impl<Node> Deep<Node> {
    pub fn new(node: Node, site: Site, runtime: &'static Runtime) -> Self {
        Deep { node: Some(Box::new(node)), site, runtime }
    }
}

macro_rules! forward {
    ($($kind:ident for $node:ty: $method:ident -> $result:ty;)*) => {$(
        #[graph]
        impl $kind for Deep<$node> {
            #[inline(always)]
            fn $method(&self, frame: Frame) -> Outcome<$result> {
                if in_interpreter() { self.interpret(frame) } else { self.run(frame) }
            }
        }

        #[graph]
        impl Deep<$node> {
            #[boundary(runs_guest)]
            fn interpret(&self, frame: Frame) -> Outcome<$result> {
                let outcome = self.runtime.with_headroom(|| self.run(frame));
                outcome.unwrap_or_else(|| Err(self.site.at(frame).stack_overflow()))
            }

            fn run(&self, frame: Frame) -> Outcome<$result> {
                let Some(node) = self.node.as_ref() else { unreachable!("it has not been dropped") };
                node.$method(frame)
            }
        }
    )*};
}

forward! {
    Expression for Operand: evaluate -> Value;
    Multiple for Box<dyn Multiple>: expand -> Results;
    Statement for Box<dyn Statement>: execute -> Flow;
}

/// The collector drops trees wherever it runs, and that recurses too.
impl<Node> Drop for Deep<Node> {
    fn drop(&mut self) {
        self.runtime.with_headroom(|| self.node = None);
    }
}

impl<Node: Debug> Debug for Deep<Node> {
    fn fmt(&self, out: &mut Formatter) -> std::fmt::Result {
        self.node.iter().try_for_each(|node| node.fmt(out))
    }
}
