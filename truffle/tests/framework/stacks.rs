use crate::{
    bytecode::{Fault, Instance, Instruction::*, Outcome, Program, Register::*, Value},
    support::{eager, modes},
};
use trufa_truffle::{Jit, Options, Runtime};

const HOST_STACK_BYTES: usize = 256 << 10;

/// Recurses as deep as its argument says, and gives that depth.
const DESCEND: &Program = &[(
    "descend",
    &[JumpIfLess(2, B, A), Return(B), Load(C, -1), Add(A, A, C), Call(A, 0, A), Load(C, 1), Add(A, A, C), Return(A)],
)];

fn descend<const N: usize>(options: Options, depths: [i64; N]) -> [Outcome; N] {
    let run = move || {
        let instance = Instance::new(options, DESCEND);
        depths.map(|depth| instance.call(instance.function(0), Value::integer(depth)))
    };
    std::thread::Builder::new().stack_size(HOST_STACK_BYTES).spawn(run).unwrap().join().unwrap()
}

#[test]
fn deep_recursion_does_not_need_the_stack_of_the_host() {
    for options in modes() {
        assert_eq!(descend(options, [50_000; 2]), [Ok(Value::integer(50_000)); 2]);
    }
}

#[test]
fn endless_recursion_overflows_and_the_guest_runs_on() {
    for options in [Options { jit: Jit::Off, ..Options::default() }, eager()] {
        let expected = [Ok(Value::integer(100)), Err(Fault::StackOverflow), Ok(Value::integer(100))];
        assert_eq!(descend(options, [100, i64::MAX, 100]), expected);
    }
}

/// Takes segments until there is none, runs `at_limit` there, and gives their count with its result.
fn exhaust<R>(runtime: &Runtime, at_limit: &dyn Fn() -> R) -> (usize, R) {
    let deeper = runtime.on_new_segment(|| exhaust(runtime, at_limit));
    deeper.map_or_else(|| (0, at_limit()), |(count, result)| (count + 1, result))
}

#[test]
fn the_handler_of_an_overflow_has_spare_segments_but_its_own_handler_has_none() {
    let runtime = Runtime::new(Options::default());
    let handler = || runtime.with_spare_stack(|| exhaust(&runtime, &|| runtime.with_spare_stack(|| ())));
    for _ in 0..2 {
        assert_eq!(exhaust(&runtime, &handler), (1024, Some((16, None))));
    }
}
