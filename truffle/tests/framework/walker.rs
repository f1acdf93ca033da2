//! An outer function calls an inner one, which has no code of its own, and that one lets the test walk the stack.

use crate::{
    bytecode::{Function, Instance, Machine, Site, Value},
    support::{Node, Subject, compiled, eager, interpreted, number},
};
use std::cell::RefCell;
use trufa_pe::graph;
use trufa_truffle::{Activation, CallTarget, DirectCall, Frame, Slot};

const LOCAL: Slot = Slot(0);
const OUTGOING: Slot = Slot(1);

type Inspection = Box<dyn FnOnce(Activation<Machine>)>;

/// Keeps its argument in a local, and gives that local after the inspection.
struct Inner {
    site: Site,
    inspection: RefCell<Option<Inspection>>,
}

#[graph]
impl Inner {
    #[boundary(runs_guest)]
    fn inspect(&self, activation: Activation<Machine>) {
        self.inspection.take().into_iter().for_each(|inspection| inspection(activation));
    }
}

#[graph]
impl Node for Inner {
    fn execute(&self, frame: Frame<Machine>, argument: Value) -> Value {
        frame.set(LOCAL, argument);
        self.inspect(frame.at(&self.site));
        frame.get(LOCAL)
    }
}

/// Keeps its argument in a local, and passes on the next number. Gives 100 times the local, plus the result.
struct Outer {
    site: Site,
    callee: Function,
    call: DirectCall,
}

#[graph]
impl Node for Outer {
    fn execute(&self, frame: Frame<Machine>, argument: Value) -> Value {
        frame.set(LOCAL, argument);
        frame.set(OUTGOING, Value::integer(number(argument) + 1));
        match self.call.call(self.callee, frame.at(&self.site), self.callee, frame.outgoing(OUTGOING, 1)) {
            Ok(result) => Value::integer(100 * number(frame.get(LOCAL)) + number(result)),
            Err(_) => unreachable!("nothing interrupts the call"),
        }
    }
}

/// The inspection happens in the next call of the outer function.
fn prepare(is_compiled: bool, inspection: impl FnOnce(Activation<Machine>) + 'static) -> Subject<Outer> {
    let (instance, site) = (Instance::new(eager(), &[]), |function| Site { function, position: 0 });
    let inner = Inner { site: site("inner"), inspection: RefCell::new(None) };
    let inner = Subject::within(instance, inner, CallTarget::only_inlined);
    let outer = Outer { site: site("outer"), callee: inner.function, call: DirectCall::default() };
    let outer = Subject::within(instance, outer, |target| target);
    if is_compiled {
        assert_eq!(outer.warm(1), compiled(102));
        assert!(inner.ended_compiled.get(), "the inner function is inlined");
    }
    inner.node.inspection.replace(Some(Box::new(inspection)));
    outer
}

#[test]
fn the_walker_shows_the_same_frames_interpreted_and_inlined() {
    for (is_compiled, ending) in [(false, interpreted(304)), (true, compiled(304))] {
        let (sender, seen) = std::sync::mpsc::channel();
        let outer = prepare(is_compiled, move |activation| {
            let mut walker = activation.walk();
            while let Some(frame) = walker.advance() {
                sender.send((frame.site().function, number(frame.get(LOCAL)))).unwrap();
            }
        });
        assert_eq!(outer.call(3), ending);
        assert_eq!(seen.try_iter().collect::<Vec<_>>(), [("inner", 4), ("outer", 3)]);
    }
}

fn overwrite(activation: Activation<Machine>, function: &str, pins: bool) {
    let mut walker = activation.walk();
    while let Some(frame) = walker.advance() {
        if frame.site().function == function {
            if pins {
                walker.pin();
            }
            frame.set(LOCAL, Value::integer(9));
        }
    }
}

#[test]
fn a_write_to_a_pinned_frame_counts() {
    for is_compiled in [false, true] {
        for (function, result) in [("inner", 309), ("outer", 904)] {
            let outer = prepare(is_compiled, move |activation| overwrite(activation, function, true));
            assert_eq!(outer.call(3), interpreted(result));
        }
    }
}

#[test]
fn a_write_to_a_compiled_frame_is_lost_without_a_pin() {
    assert_eq!(prepare(true, |activation| overwrite(activation, "inner", false)).call(3), compiled(304));
}

#[test]
fn a_later_walk_finds_the_pinned_frames() {
    let outer =
        prepare(true, |activation| ["inner", "outer"].iter().for_each(|name| overwrite(activation, name, true)));
    assert_eq!(outer.call(3), interpreted(909));
}

#[test]
fn pinning_objects_keeps_code_whose_frames_hold_none() {
    let outer = prepare(true, |activation| {
        let mut walker = activation.walk();
        while walker.advance().is_some() {
            walker.pin_objects();
        }
    });
    assert_eq!(outer.call(3), compiled(304));
}
