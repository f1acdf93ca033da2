//! Two operands, and how the first survives the second.
//!
//! A node with two operands is generic over [`Operands`]. The commonest forms each have a type, so that `a + 1` is one
//! function of the interpreter, which tests no form.

use super::{operand::Node, prelude::*};
use std::fmt::Debug;

/// What the translator knows of two operands. [`with_operands`] gives it its type.
pub struct Pair {
    pub left: Operand,
    pub right: Operand,
    pub order: Order,
}

#[derive(Clone, Copy)]
pub enum Order {
    Plain,
    Parked(Slot),
    Reversed,
}

#[graph]
pub trait Operands: Debug + 'static {
    fn evaluate(&self, frame: Frame) -> Outcome<(Value, Value)>;
}

/// The first is a constant, or the second calls nothing.
#[derive(Debug)]
pub struct Plain<Left, Right>(pub Left, pub Right);

/// The first waits in a slot.
#[derive(Debug)]
pub struct Parked(pub Node, pub Slot, pub Node);

/// The first is a local. It is read after the second has had its chance to assign it, if only through `debug`.
#[derive(Debug)]
pub struct Reversed(pub Operand, pub Node);

#[graph]
impl<Left: Expression + 'static, Right: Expression + 'static> Operands for Plain<Left, Right> {
    #[inline(always)]
    fn evaluate(&self, frame: Frame) -> Outcome<(Value, Value)> {
        Ok((self.0.evaluate(frame)?, self.1.evaluate(frame)?))
    }
}

#[graph]
impl Operands for Parked {
    #[inline(always)]
    fn evaluate(&self, frame: Frame) -> Outcome<(Value, Value)> {
        let left = self.0.evaluate(frame)?;
        frame.set(self.1, left);
        let right = self.2.evaluate(frame)?;
        frame.release(self.1);
        Ok((left, right))
    }
}

#[graph]
impl Operands for Reversed {
    #[inline(always)]
    fn evaluate(&self, frame: Frame) -> Outcome<(Value, Value)> {
        let right = self.1.evaluate(frame)?;
        Ok((self.0.evaluate(frame)?, right))
    }
}

/// Evaluates an expression with the [`Operands`] that a [`Pair`] stands for, whichever type they have.
macro_rules! with_operands {
    ($pair:expr, |$operands:ident| $make:expr) => {{
        use $crate::nodes::{operand::*, pairs::*};
        let Pair { left, right, order } = $pair;
        macro_rules! make {
            ($typed:expr) => {{
                let $operands = $typed;
                $make
            }};
        }
        match (order, left.as_slot(), right.as_slot(), right.as_constant()) {
            (Order::Parked(slot), ..) => make!(Parked(left.into_node(), slot, right.into_node())),
            (Order::Reversed, ..) => make!(Reversed(left, right.into_node())),
            (_, Some(left), Some(right), _) => make!(Plain(Local(left), Local(right))),
            (_, Some(left), _, Some(right)) => make!(Plain(Local(left), Constant(right))),
            (_, _, Some(right), _) if !left.is_stable() => make!(Plain(left.into_node(), Local(right))),
            (_, _, _, Some(right)) if !left.is_stable() => make!(Plain(left.into_node(), Constant(right))),
            _ => make!(Plain(left, right)),
        }
    }};
}
pub(crate) use with_operands;
