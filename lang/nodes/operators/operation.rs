//! The nodes that apply an operator, and what an operator's fallback can do.

use crate::nodes::{calls::Metamethod, prelude::*};
use std::fmt::Debug;
use trufa_pe::Flat;
use trufa_truffle::Cases;

/// `#[specialize(Operator)]` implements it. A unary operator is given its operand twice, as its metamethod is.
#[graph]
pub trait Operator: Debug + Default + 'static {
    fn dispatch(&self, cases: &Cases, operation: Operation, a: Value, b: Value) -> Outcome;
}

/// The caches of an operator's metamethods.
#[derive(Debug, Default)]
struct Overloads {
    left: Metamethod,
    right: Metamethod,
    asks_right: BranchProfile,
    general: BranchProfile,
}

/// What an operator needs where none of its cases applies. The default is for a built-in function.
#[derive(Debug, Default)]
pub struct Fallback {
    overloads: Lazy<Overloads>,
    site: Option<Site>,
}

/// One application of an operator. With more than two words, the interpreter would store it before it tried a case.
#[derive(Clone, Copy, Flat)]
pub struct Operation<'node> {
    pub frame: Frame,
    pub fallback: &'node Fallback,
}

impl Fallback {
    pub fn at(site: Site) -> Fallback {
        Fallback { overloads: Lazy::default(), site: Some(site) }
    }
}

#[graph]
impl Fallback {
    #[inline(always)]
    pub fn site(&self, frame: Frame) -> &Site {
        match self.site.as_ref() {
            Some(site) => site,
            None => frame.context().builtin_site(),
        }
    }
}

#[graph]
impl Operation<'_> {
    /// The result of the first operand's metamethod or else the second's, if either has one.
    pub fn try_overload(self, event: Event, a: Value, b: Value) -> Outcome<Option<Value>> {
        let (overloads, site) = (self.fallback.overloads.get(), self.fallback.site(self.frame));
        let handler = overloads.left.find(self.frame, site, event, a);
        if !handler.is_nil() {
            return Ok(Some(overloads.left.call(self.frame, site, handler, a, b)?));
        }
        overloads.asks_right.enter();
        let handler = overloads.right.find(self.frame, site, event, b);
        if handler.is_nil() { Ok(None) } else { Ok(Some(overloads.right.call(self.frame, site, handler, a, b)?)) }
    }

    /// The same, or else the operator's error.
    pub fn overload(self, event: Event, a: Value, b: Value) -> Outcome {
        if let Some(result) = self.try_overload(event, a, b)? {
            return Ok(result);
        }
        self.fallback.overloads.get().general.enter();
        self.fallback.site(self.frame).at(self.frame).operate(event, a, b)
    }

    /// For a comparison, whose result is a boolean.
    pub fn overload_test(self, event: Event, a: Value, b: Value) -> Outcome {
        Ok(Value::boolean(self.overload(event, a, b)?.is_truthy()))
    }

    pub fn complain(self, message: &'static str) -> Outcome {
        Err(self.fallback.site(self.frame).at(self.frame).complain(message))
    }
}

#[derive(Debug)]
pub struct Binary<O, P> {
    operator: O,
    cases: Cases,
    operands: P,
    fallback: Fallback,
}

impl<O: Operator, P: Operands> Binary<O, P> {
    pub fn new(operands: P, site: Site) -> Self {
        Binary { operator: O::default(), cases: Cases::default(), operands, fallback: Fallback::at(site) }
    }
}

#[graph]
impl<O: Operator, P: Operands> Expression for Binary<O, P> {
    fn evaluate(&self, frame: Frame) -> Outcome {
        let (a, b) = self.operands.evaluate(frame)?;
        self.operator.dispatch(&self.cases, Operation { frame, fallback: &self.fallback }, a, b)
    }
}

#[derive(Debug)]
pub struct Unary<O> {
    operator: O,
    cases: Cases,
    operand: Operand,
    fallback: Fallback,
}

impl<O: Operator> Unary<O> {
    pub fn new(operand: Operand, site: Site) -> Self {
        Unary { operator: O::default(), cases: Cases::default(), operand, fallback: Fallback::at(site) }
    }
}

#[graph]
impl<O: Operator> Expression for Unary<O> {
    fn evaluate(&self, frame: Frame) -> Outcome {
        let a = self.operand.evaluate(frame)?;
        self.operator.dispatch(&self.cases, Operation { frame, fallback: &self.fallback }, a, a)
    }
}

/// `a > b` is `b < a`, once both are evaluated.
#[derive(Debug, Default)]
pub struct Swapped<O>(O);

#[graph]
impl<O: Operator> Operator for Swapped<O> {
    #[inline(always)]
    fn dispatch(&self, cases: &Cases, operation: Operation, a: Value, b: Value) -> Outcome {
        self.0.dispatch(cases, operation, b, a)
    }
}

/// `a ~= b` is `not (a == b)`.
#[derive(Debug, Default)]
pub struct Negated<O>(O);

#[graph]
impl<O: Operator> Operator for Negated<O> {
    #[inline(always)]
    fn dispatch(&self, cases: &Cases, operation: Operation, a: Value, b: Value) -> Outcome {
        Ok(Value::boolean(!self.0.dispatch(cases, operation, a, b)?.is_truthy()))
    }
}
