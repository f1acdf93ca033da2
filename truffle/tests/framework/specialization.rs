use crate::{
    bytecode::{Machine, Value},
    support::{Ended, Node, Subject, compiled, interpreted},
};
use trufa_pe::graph;
use trufa_truffle::{Cases, Frame, specialize};

const UNDEFINED: i64 = -1;

struct Divide {
    cases: Cases,
    dividend: Value,
}

#[specialize]
impl Divide {
    #[case(when = b > 0)]
    fn integers(a: i64, b: i64) -> i64 {
        a / b
    }

    #[case(when = b != 0.0)]
    fn floats(a: f64, b: f64) -> f64 {
        a / b
    }

    #[fallback]
    fn other(&self, _a: Value, _b: Value) -> Value {
        Value::integer(UNDEFINED)
    }
}

#[graph]
impl Node for Divide {
    fn execute(&self, _frame: Frame<Machine>, divisor: Value) -> Value {
        self.dispatch(&self.cases, self.dividend, divisor)
    }
}

fn divides(dividend: Value) -> Subject<Divide> {
    Subject::new(Divide { cases: Cases::default(), dividend })
}

#[test]
fn a_failed_guard_deoptimizes_and_activates_the_fallback() {
    let subject = divides(Value::integer(7));
    assert_eq!([subject.warm(2), subject.call(0)], [compiled(3), interpreted(UNDEFINED)]);
    assert_eq!([subject.warm(2), subject.call(0)], [compiled(3), compiled(UNDEFINED)]);
}

#[test]
fn an_active_fallback_does_not_hide_a_case_that_applies() {
    let subject = divides(Value::integer(7));
    assert_eq!([subject.warm(0), subject.call(2)], [compiled(UNDEFINED), interpreted(3)]);
}

#[test]
fn either_operand_is_converted() {
    let quotient = Ended::Compiled(Value::float(3.5));
    assert_eq!(divides(Value::integer(7)).warm_with(Value::float(2.0)), quotient);
    assert_eq!(divides(Value::float(7.0)).warm(2), quotient);
}

#[test]
fn both_operands_are_never_converted() {
    let subject = divides(Value::integer(7));
    subject.warm_with(Value::float(2.0));
    assert_eq!(subject.warm(-2), compiled(UNDEFINED));
}

#[test]
fn a_conversion_is_compiled_only_once_it_has_been_needed() {
    let (subject, quotient) = (divides(Value::float(7.0)), Value::float(3.5));
    assert_eq!(subject.warm_with(Value::float(2.0)), Ended::Compiled(quotient));
    assert_eq!(subject.call(2), Ended::Interpreted(quotient));
}

#[test]
fn a_guard_sees_the_converted_operand() {
    assert_eq!(divides(Value::float(7.0)).warm(0), compiled(UNDEFINED));
}

struct Classify;

#[specialize]
impl Classify {
    #[case(when = number == 0)]
    fn zero(number: i64) -> i64 {
        number
    }

    #[case]
    fn any(_number: i64) -> i64 {
        1
    }

    #[fallback]
    fn other(&self, _value: Value) -> Value {
        Value::integer(UNDEFINED)
    }
}

#[test]
fn of_overlapping_cases_the_first_active_one_runs() {
    let classify = |numbers: [i64; 3]| {
        let cases = Cases::default();
        numbers.map(|number| Classify.dispatch(&cases, Value::integer(number)))
    };
    assert_eq!(classify([0, 5, 0]), [0, 1, 0].map(Value::integer));
    assert_eq!(classify([5, 0, 0]), [1, 1, 1].map(Value::integer));
}
