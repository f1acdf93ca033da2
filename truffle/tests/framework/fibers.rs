use crate::{
    bytecode::{Machine, Value},
    support::{Node, Subject, compiled, interpreted, leak, number},
};
use std::cell::{Cell, RefCell};
use trufa_pe::graph;
use trufa_truffle::{Assumption, Fiber, Frame, Options, Runtime};

/// The work is given a function that suspends it, which it must not pass to another fiber.
fn start(runtime: &Runtime, work: impl FnOnce(&dyn Fn()) + 'static) -> &'static Fiber {
    let fiber = leak(Fiber::default());
    // SAFETY: the work runs on this fiber.
    assert!(fiber.start(runtime, move || work(&|| unsafe { fiber.suspend() })));
    fiber
}

fn runtime() -> &'static Runtime {
    leak(Runtime::new(Options::default()))
}

#[test]
fn a_fiber_runs_only_while_it_is_resumed() {
    let (runtime, progress) = (runtime(), leak(Cell::new(0)));
    let fiber = start(runtime, |suspend| {
        progress.set(1);
        suspend();
        progress.set(2);
    });
    assert_eq!(progress.get(), 0);
    assert_eq!((fiber.resume(runtime), progress.get()), (true, 1));
    assert_eq!((fiber.resume(runtime), progress.get()), (false, 2));
}

#[test]
fn a_finished_fiber_takes_new_work() {
    let (runtime, fiber, runs) = (runtime(), leak(Fiber::default()), leak(Cell::new(0)));
    for _ in 0..2 {
        assert!(fiber.start(runtime, || runs.update(|count| count + 1)) && !fiber.resume(runtime));
    }
    assert_eq!(runs.get(), 2);
}

#[test]
fn a_fiber_suspends_to_the_fiber_that_resumed_it() {
    let (runtime, log) = (runtime(), leak(RefCell::new(Vec::new())));
    let inner = start(runtime, |suspend| {
        log.borrow_mut().push("inner starts");
        suspend();
        log.borrow_mut().push("inner ends");
    });
    let outer = start(runtime, |_| {
        inner.resume(runtime);
        log.borrow_mut().push("outer ends");
    });
    assert!(!outer.resume(runtime) && !inner.resume(runtime));
    assert_eq!(*log.borrow(), ["inner starts", "outer ends", "inner ends"]);
}

#[test]
fn a_fiber_suspends_from_its_last_segment_and_leaves_the_resumer_its_own() {
    fn at_limit(runtime: &Runtime, run: &dyn Fn()) {
        runtime.on_new_segment(|| at_limit(runtime, run)).unwrap_or_else(run);
    }
    let runtime = runtime();
    let fiber = start(runtime, |suspend| at_limit(runtime, suspend));
    assert!(fiber.resume(runtime));
    assert_eq!(runtime.on_new_segment(|| 7), Some(7));
    assert!(!fiber.resume(runtime));
}

#[test]
fn more_fibers_are_suspended_than_a_mapping_each_would_allow() {
    let runtime = runtime();
    let fibers: Vec<_> = (0..40_000).map(|_| start(runtime, |suspend| suspend())).collect();
    assert!(fibers.iter().all(|fiber| fiber.resume(runtime)));
    assert!(fibers.iter().all(|fiber| !fiber.resume(runtime)));
}

/// Suspends unless its argument is zero. Then it gives 1 if the assumption holds.
#[derive(Default)]
struct Waits {
    fiber: Fiber,
    assumption: Assumption,
}

#[graph]
impl Waits {
    #[boundary(runs_guest)]
    fn suspend(&self) {
        // SAFETY: only the call on this fiber has an argument other than zero.
        unsafe { self.fiber.suspend() }
    }
}

#[graph]
impl Node for Waits {
    fn execute(&self, _frame: Frame<Machine>, argument: Value) -> Value {
        if number(argument) != 0 {
            self.suspend();
        }
        Value::integer(self.assumption.holds() as i64)
    }
}

#[test]
fn suspended_code_goes_on_compiled_unless_it_has_been_invalidated() {
    for (invalidates, expected) in [(false, compiled(1)), (true, interpreted(0))] {
        let (subject, ending) = (leak(Subject::new(Waits::default())), leak(Cell::new(None)));
        let (runtime, fiber) = (&subject.instance.runtime, &subject.node.fiber);
        assert_eq!(subject.warm(0), compiled(1));
        assert!(fiber.start(runtime, || ending.set(Some(subject.call(1)))) && fiber.resume(runtime));
        if invalidates {
            subject.node.assumption.invalidate();
        }
        assert!(!fiber.resume(runtime));
        assert_eq!(ending.take(), Some(expected));
    }
}
