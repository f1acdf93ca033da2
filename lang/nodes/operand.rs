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

    pub fn as_slot(&self) -> Option<Slot> {
        (self.form == Form::Slot).then_some(self.slot)
    }

    /// Any operand can be evaluated through a virtual call.
    pub fn into_node(self) -> Node {
        Node(if self.form == Form::Node { self.node } else { Box::new(self) })
    }
}

#[graph]
impl Expression for Operand {
    #[inline(always)]
    fn evaluate(&self, frame: Frame) -> Outcome {
        if self.form == Form::Node { self.node.evaluate(frame) } else { Ok(self.stable_value(frame)) }
    }
}

#[graph]
impl Operand {
    /// For one that [is stable](Operand::is_stable).
    #[inline(always)]
    pub fn stable_value(&self, frame: Frame) -> Value {
        if self.form == Form::Slot { frame.get(self.slot) } else { self.constant }
    }
}

/// An operand that is known to be a local. This and the next two save the test of the form.
#[derive(Debug)]
pub struct Local(pub Slot);

#[derive(Debug)]
pub struct Constant(pub Value);

#[derive(Debug)]
pub struct Node(pub Box<dyn Expression>);

#[graph]
impl Expression for Local {
    #[inline(always)]
    fn evaluate(&self, frame: Frame) -> Outcome {
        Ok(frame.get(self.0))
    }
}

#[graph]
impl Expression for Constant {
    #[inline(always)]
    fn evaluate(&self, _frame: Frame) -> Outcome {
        Ok(self.0)
    }
}

#[graph]
impl Expression for Node {
    #[inline(always)]
    fn evaluate(&self, frame: Frame) -> Outcome {
        self.0.evaluate(frame)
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
