//! Operands. The interpreter pays for each virtual call, so a local or a constant is read in place.

use super::prelude::*;
use trufa_pe::Flat;

#[derive(Clone, Copy, PartialEq, Flat)]
enum Form {
    Slot,
    Constant,
    Node,
}

pub struct Operand {
    form: Form,
    slot: Slot,
    constant: Value,
    node: Box<dyn Expression>,
}

/// Takes the place of the node in the other forms.
#[derive(Debug)]
struct Nothing;

#[graph]
impl Expression for Nothing {
    fn evaluate(&self, _frame: Frame) -> Outcome {
        Ok(Value::NIL)
    }
}

impl Operand {
    pub fn slot(slot: Slot) -> Operand {
        Operand { form: Form::Slot, slot, ..Operand::constant(Value::NIL) }
    }

    /// If it is a string, the function's definition must keep it.
    pub fn constant(constant: Value) -> Operand {
        Operand { form: Form::Constant, slot: Slot(0), constant, node: Box::new(Nothing) }
    }

    pub fn node(node: impl Expression + 'static) -> Operand {
        Operand { form: Form::Node, node: Box::new(node), ..Operand::constant(Value::NIL) }
    }

    /// Whether its value is alive without being parked, and no other expression can change it.
    pub fn is_stable(&self) -> bool {
        self.form != Form::Node
    }

    pub fn as_constant(&self) -> Option<Value> {
        (self.form == Form::Constant).then_some(self.constant)
    }
}

#[graph]
impl Operand {
    #[inline(always)]
    pub fn evaluate(&self, frame: Frame) -> Outcome {
        if self.form == Form::Slot {
            Ok(frame.get(self.slot))
        } else if self.form == Form::Node {
            self.node.evaluate(frame)
        } else {
            Ok(self.constant)
        }
    }
}

/// Two operands, and how the first survives the second.
#[derive(Debug)]
pub struct Pair {
    pub left: Operand,
    pub right: Operand,
    pub order: Order,
}

#[derive(Clone, Copy, Debug, Flat)]
pub enum Order {
    /// The first is a constant, or the second calls nothing.
    Plain,
    Parked(Slot),
    /// The first is a local. It is read after the second has had its chance to assign it, if only through `debug`.
    Reversed,
}

#[graph]
impl Pair {
    #[inline(always)]
    pub fn evaluate(&self, frame: Frame) -> Outcome<(Value, Value)> {
        match self.order {
            Order::Plain => Ok((self.left.evaluate(frame)?, self.right.evaluate(frame)?)),
            Order::Parked(slot) => {
                let left = self.left.node.evaluate(frame)?;
                frame.set(slot, left);
                let right = self.right.node.evaluate(frame)?;
                frame.release(slot);
                Ok((left, right))
            }
            Order::Reversed => {
                let right = self.right.node.evaluate(frame)?;
                Ok((self.left.evaluate(frame)?, right))
            }
        }
    }
}

impl std::fmt::Debug for Operand {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.form {
            Form::Slot => self.slot.fmt(out),
            Form::Constant => self.constant.fmt(out),
            Form::Node => self.node.fmt(out),
        }
    }
}
