//! The metamethods through which a numeral takes part in arithmetic.

use crate::{
    library::prelude::*,
    nodes::operators::{
        Add, Divide, Fallback, FloorDivide, Modulo, Multiply, Negate, Operation, Operator, Power, Subtract,
    },
    runtime::At,
};
use trufa_truffle::{BranchProfile, Cases};

trait Overload: Operator {
    const EVENT: Event;
}

macro_rules! overloads {
    ($($operator:ident)*) => {
        pub fn open(metatable: Module) {
            $(metatable.intrinsic::<Coerced<$operator>>(Event::NAMES[Event::$operator as usize]);)*
        }

        $(impl Overload for $operator {
            const EVENT: Event = Event::$operator;
        })*
    };
}
overloads!(Add Subtract Multiply Modulo Power Divide FloorDivide Negate);

#[derive(Debug, Default)]
struct Coerced<O> {
    operator: O,
    cases: Cases,
    fallback: Fallback,
    no_number: BranchProfile,
}

#[graph]
impl<O: Overload> Builtin for Coerced<O> {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        let (a, b) = (call.get(1), call.get(if call.count() == 1 { 1 } else { 2 }));
        let (Some(a), Some(b)) = (a.to_number(), b.to_number()) else {
            self.no_number.enter();
            return Ok(Results::one(ask_second(call.at(), const { O::EVENT }, a, call.get(2))?));
        };
        let a = if const { matches!(O::EVENT, Event::Negate) } { b } else { a };
        let operation = Operation { frame: call.frame, fallback: &self.fallback };
        Ok(Results::one(self.operator.dispatch(&self.cases, operation, a.to_value(), b.to_value())?))
    }
}

/// The second operand's own metamethod has not had its turn, unless that operand is a string.
#[boundary(runs_guest)]
fn ask_second(at: At, event: Event, a: Value, b: Value) -> Outcome {
    let handler = at.vm.metamethod(b, event);
    if handler.is_nil() || b.as_string().is_some() {
        let (action, a, b) = (event.name(), a.type_name(), b.type_name());
        return Err(at.blame_caller(format_args!("attempt to {action} a '{a}' with a '{b}'")));
    }
    Ok(at.call_fenced(handler, &mut [a, b])?.first)
}
