use crate::{
    bytecode::{Machine, Value},
    support::{Node, Subject, compiled, interpreted, leak, number},
};
use std::cell::RefCell;
use trufa_pe::graph;
use trufa_truffle::{Assumption, Frame};

/// Gives 1 while the assumption holds. An argument other than zero makes it invalidate the assumption first.
struct Relies(&'static Assumption);

#[graph]
impl Node for Relies {
    fn execute(&self, _frame: Frame<Machine>, argument: Value) -> Value {
        if number(argument) != 0 {
            self.0.invalidate();
        }
        Value::integer(self.0.holds() as i64)
    }
}

#[test]
fn invalidation_withdraws_all_dependent_code_and_no_other() {
    let (shared, other) = (leak(Assumption::default()), leak(Assumption::default()));
    let subjects = [shared, shared, other].map(|assumption| Subject::new(Relies(assumption)));
    subjects.iter().for_each(|subject| assert_eq!(subject.warm(0), compiled(1)));
    shared.invalidate();
    assert_eq!(subjects.each_ref().map(|subject| subject.call(0)), [interpreted(0), interpreted(0), compiled(1)]);
    assert_eq!(subjects[0].warm(0), compiled(0));
}

#[test]
fn running_code_leaves_as_the_invalidating_call_returns() {
    let subject = Subject::new(Relies(leak(Assumption::default())));
    assert_eq!(subject.warm(0), compiled(1));
    assert_eq!(subject.call(1), interpreted(0));
}

#[test]
fn a_renewed_assumption_is_relied_on_again() {
    let subject = Subject::new(Relies(leak(Assumption::default())));
    for _ in 0..2 {
        assert_eq!(subject.warm(0), compiled(1));
        subject.node.0.invalidate();
        assert_eq!(subject.call(0), interpreted(0));
        subject.node.0.renew();
    }
}

#[test]
fn renewal_leaves_code_that_was_compiled_without_the_assumption() {
    let subject = Subject::new(Relies(leak(Assumption::default())));
    subject.node.0.invalidate();
    assert_eq!(subject.warm(0), compiled(0));
    subject.node.0.renew();
    assert_eq!(subject.call(0), compiled(0));
}

struct Owns(RefCell<Option<Assumption>>);

#[graph]
impl Owns {
    #[boundary(stable)]
    fn assumption(&self) -> Option<&Assumption> {
        // SAFETY: the test takes the assumption only between calls.
        unsafe { &*self.0.as_ptr() }.as_ref()
    }
}

#[graph]
impl Node for Owns {
    fn execute(&self, _frame: Frame<Machine>, _argument: Value) -> Value {
        Value::integer(matches!(self.assumption(), Some(assumption) if assumption.holds()) as i64)
    }
}

#[test]
fn dropping_an_assumption_invalidates_it() {
    let subject = Subject::new(Owns(RefCell::new(Some(Assumption::default()))));
    assert_eq!(subject.warm(0), compiled(1));
    drop(subject.node.0.take());
    assert_eq!(subject.call(0), interpreted(0));
}
