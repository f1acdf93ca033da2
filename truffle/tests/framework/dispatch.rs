//! The example: its results in every mode, and what is left of its dispatch loop.

use crate::{
    bytecode::{
        Code, Fault, Instance, Instruction::*, Machine, Outcome, PROGRAM, Register::*, Site, TOTAL, Value, ZIGZAG,
    },
    support::{Node, Subject, WARMING_CALLS, compiled, eager, leak, modes},
};
use std::time::{Duration, Instant};
use trufa_pe::{
    boundary,
    decode::{self, Constants},
    function, graph,
};
use trufa_truffle::{CallTarget, Frame, Jit, Root, Safepoint, Slot};

fn zigzag(limit: i64) -> i64 {
    (0..=limit).map(|count| if (count % 2 == 0) == (limit < 10) { count * count } else { count }).sum()
}

#[test]
fn every_mode_gives_the_same_results() {
    for options in modes() {
        let instance = Instance::new(options.clone(), PROGRAM);
        let mode = (options.jit, options.stress_deoptimization);
        let deadline = Instant::now() + Duration::from_secs(60);
        let check = || {
            for limit in 0..40 {
                let total = instance.call(instance.function(TOTAL), Value::integer(limit));
                assert_eq!(total, Ok(Value::integer((0..=limit).map(zigzag).sum())), "{mode:?}");
            }
        };
        while options.jit != Jit::Off && instance.runtime.statistics().compilations == 0 {
            assert!(Instant::now() < deadline, "nothing is compiled under {mode:?}");
            check();
        }
        (0..20).for_each(|_| check());
        let with_floats = instance.call(instance.function(TOTAL), Value::float(30.0));
        assert_eq!(with_floats, Ok(Value::integer((0..=30).map(zigzag).sum())), "{mode:?}");

        let statistics = instance.runtime.statistics();
        assert_eq!(statistics.bailouts, 0);
        assert!(!options.stress_deoptimization || statistics.deoptimizations > 0);
    }
}

#[test]
fn a_new_type_deoptimizes_once_and_is_then_compiled() {
    let instance = Instance::new(eager(), &[("square", &[Multiply(A, A, A), Return(A)])]);
    let check = |argument, square| {
        (0..WARMING_CALLS).for_each(|_| assert_eq!(instance.call(instance.function(0), argument), Ok(square)));
        instance.runtime.statistics()
    };
    let (before, after) = (check(Value::integer(3), Value::integer(9)), check(Value::float(1.5), Value::float(2.25)));
    assert_eq!((before.deoptimizations, after.deoptimizations), (0, 1));
    assert!(after.compilations > before.compilations);
}

/// The second slot is as far as a node may go, so this code uses only `A` and `B`.
struct Spin(Code);

#[graph]
impl Node for Spin {
    fn execute(&self, frame: Frame<Machine>, argument: Value) -> Value {
        frame.set(Slot(0), argument);
        request(&frame.context().runtime.safepoint);
        Value::integer(matches!(self.0.dispatch(frame, 0), Err(Fault::Interrupted)) as i64)
    }
}

#[boundary(writes(Safepoint))]
fn request(safepoint: &Safepoint) {
    safepoint.request(1);
}

#[test]
fn a_request_stops_an_endless_compiled_loop() {
    let subject = Subject::new(Spin(Code::new("spin", &[Load(B, 0), JumpIfLess(1, B, A), Return(A)])));
    assert_eq!(subject.warm(1), compiled(1));
}

#[test]
fn a_request_stops_the_next_call() {
    let instance = Instance::new(eager(), PROGRAM);
    let call = || instance.call(instance.function(ZIGZAG), Value::integer(0));
    instance.runtime.safepoint.request(1);
    assert_eq!([call(), call()], [Err(Fault::Interrupted), Ok(Value::integer(0))]);
}

/// Lets a test keep hold of a root that a target owns.
#[derive(Debug)]
struct Shared(&'static Code);

#[graph]
impl Root<Machine> for Shared {
    fn execute(&self, frame: Frame<Machine>) -> Outcome {
        self.0.execute(frame)
    }
}

#[test]
fn an_irreducible_loop_decodes_to_its_own_control_flow() {
    let (instance, code) = (Instance::new(eager(), &[]), leak(Code::new("zigzag", PROGRAM[ZIGZAG].1)));
    let (root, site) = (Box::new(Shared(code)), leak(Site { function: "zigzag", position: 0 }));
    // SAFETY: the code has no call, so it uses only the four registers. Everything is leaked.
    let target = leak(unsafe { CallTarget::new(instance, &instance.runtime, root, 4, None, site) });
    (0..20).for_each(|limit| _ = instance.call(target, Value::integer(limit)));

    let (root, receiver) = (function!(<Code as Root<Machine>>::execute), std::ptr::from_ref(code) as u64);
    // SAFETY: the only constant is the receiver, and the graph is never run.
    let graph = unsafe { decode::decode(root, &mut Constants(&[receiver]), &decode::Options::default()) };
    let graph = graph.unwrap().to_string();
    let lines = |text| graph.lines().filter(move |line| line.contains(text));
    assert_eq!([lines("call ").count(), lines("= mul").count()], [0, 1], "{graph}");
    // Without the framework's plugins, loads remain from the frame and of the profiles' counters, which are stored
    // back. That of an instruction would have the code's address or an index.
    for address in lines("= load").filter_map(|load| load.split_once('[')).map(|(_, address)| address) {
        let is_counter = lines("store").any(|store| store.contains(address));
        assert!(!address.contains('*') && (is_counter || !address.contains("0x")), "[{address} in\n{graph}");
    }
}
