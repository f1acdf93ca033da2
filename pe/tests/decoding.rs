//! What is left of a small tree interpreter after decoding, and how its compiled code is left.
#![allow(unsafe_code)]

mod support;

use std::{
    cell::Cell,
    sync::atomic::{AtomicBool, Ordering},
};
use support::{address, compile, compile_with};
use trufa_pe::{
    Allocator, Bailout, Final, Frozen, boundary,
    decode::{Constants, Inline, Invocation, Options, Plugins},
    deoptimize, function, graph, reinterpret,
};

#[derive(Default)]
struct World {
    counter: Cell<i64>,
    other: Cell<i64>,
}

#[graph(dyn)]
trait Node {
    fn execute(&self, world: &World, argument: i64) -> i64;
}

struct Argument;
struct Sum(Box<[Box<dyn Node>]>);
struct Count;
struct Magnitude {
    operand: Box<dyn Node>,
    saw_negative: Final<bool>,
}

#[graph]
impl Node for Argument {
    fn execute(&self, _world: &World, argument: i64) -> i64 {
        argument
    }
}

#[graph]
impl Node for Count {
    fn execute(&self, world: &World, _argument: i64) -> i64 {
        world.counter.set(world.counter.get() + 1);
        world.counter.get()
    }
}

#[graph]
impl Node for Sum {
    #[explode]
    fn execute(&self, world: &World, argument: i64) -> i64 {
        let mut sum = 0;
        for term in &self.0 {
            sum += term.execute(world, argument);
        }
        sum
    }
}

#[graph]
impl Node for Magnitude {
    fn execute(&self, world: &World, argument: i64) -> i64 {
        let value = self.operand.execute(world, argument);
        if value >= 0 {
            return value;
        }
        if !self.saw_negative.get() {
            deoptimize();
            self.saw_negative.set(true);
        }
        -value
    }
}

fn magnitude() -> Box<dyn Node> {
    Box::new(Magnitude { operand: Box::new(Argument), saw_negative: Final::new(false) })
}

#[test]
fn a_constant_tree_leaves_no_call_and_no_dispatch() {
    let tree = Sum(Box::new([Box::new(Argument), Box::new(Sum(Box::new([Box::new(Argument), Box::new(Argument)])))]));
    let compiled = compile(function!(Sum::execute), &[address(&tree)]);
    assert_eq!(compiled.run::<_, i64>((&tree, &World::default(), 5_i64)), 15);
    assert_eq!([compiled.count("call"), compiled.count("load"), compiled.count("branch")], [0, 0, 0]);
}

#[test]
fn a_guard_that_fails_after_a_side_effect_does_not_repeat_it() {
    let tree =
        Sum(Box::new([Box::new(Count), Box::new(Sum(Box::new([magnitude(), Box::new(Count)]))), Box::new(Count)]));
    let (compiled, world) = (compile(function!(Sum::execute), &[address(&tree)]), World::default());
    assert_eq!(compiled.count("exit Guard"), 1);
    assert_eq!(compiled.run::<_, i64>((&tree, &world, -100_i64)), 1 + 100 + 2 + 3);
    assert_eq!(world.counter.get(), 3);
    assert_eq!(compile(function!(Sum::execute), &[address(&tree)]).count("exit"), 0);
}

#[test]
fn a_guard_settles_the_same_test_below_it() {
    let tree = Sum(Box::new([magnitude(), magnitude()]));
    assert_eq!(compile(function!(Sum::execute), &[address(&tree)]).count("branch"), 1);
}

#[test]
fn a_receiver_that_is_not_constant_is_called() {
    let tree = Sum(Box::new([Box::new(Argument)]));
    let compiled = compile(function!(<Magnitude as Node>::execute), &[]);
    let node = Magnitude { operand: Box::new(tree), saw_negative: Final::new(true) };
    assert_eq!(compiled.count("call Node::execute"), 1);
    assert_eq!(compiled.run::<_, i64>((&node, &World::default(), -4_i64)), 4);
}

#[test]
fn the_plugins_hear_of_a_call_that_stays_virtual() {
    struct VirtualCalls(Vec<String>);
    impl Plugins for VirtualCalls {
        fn note_call(&mut self, invocation: &Invocation) {
            self.0.extend(invocation.is_virtual().then(|| invocation.function().name().to_string()));
        }
    }
    let mut calls = VirtualCalls(Vec::new());
    compile_with(function!(<Magnitude as Node>::execute), &mut calls, &Options::default()).unwrap();
    assert_eq!(calls.0, ["Node::execute"]);
}

#[boundary(writes(Pair))]
fn touch_pairs() {}

#[boundary(runs_guest)]
fn touch_anything() {}

#[graph]
fn accumulate(world: &World, limit: i64, disturbs: bool) {
    for _ in 0..limit {
        world.counter.set(world.counter.get() + world.other.get());
        if disturbs { touch_anything() } else { touch_pairs() }
    }
}

#[test]
fn a_loop_loads_again_only_what_it_may_write() {
    struct Disturbs(bool);
    impl Plugins for Disturbs {
        fn parameter(&mut self, index: usize) -> Option<u64> {
            (index == 2).then_some(self.0.into())
        }
    }
    // A loop that must load both again gains nothing from a peeled iteration, and gets none.
    for (disturbs, loads) in [(false, 3), (true, 2)] {
        let compiled = compile_with(function!(accumulate), &mut Disturbs(disturbs), &Options::default()).unwrap();
        let world = World { counter: Cell::new(1), other: Cell::new(4) };
        compiled.run::<_, ()>((&world, 5_i64, disturbs));
        assert_eq!((world.counter.get(), compiled.count("load")), (21, loads), "{}", compiled.graph);
    }
}

#[repr(C)]
struct Pair {
    first: Cell<i64>,
    next: Frozen<Option<&'static Pair>>,
}

extern "C" fn refill(allocator: &Allocator) -> usize {
    let run = Box::leak(Box::new([0_u64; 6])).as_mut_ptr_range();
    // SAFETY: the memory is new.
    unsafe { allocator.supply(run.start as usize..run.end as usize) };
    allocator.allocate()
}

#[graph]
fn pair(allocator: &Allocator, first: i64, next: Option<&'static Pair>) -> &'static Pair {
    // SAFETY: the allocator's cells are pairs, and both fields are set at once.
    let pair: &'static Pair = unsafe { reinterpret(allocator.allocate()) };
    pair.first.set(first);
    pair.next.set(next);
    pair
}

/// The inner pair escapes on one path, and both must be rebuilt on another.
#[graph]
fn temporaries(allocator: &Allocator, limit: i64) -> (i64, Option<&'static Pair>) {
    let total = pair(allocator, 0, None);
    for index in 0..limit {
        let outer = pair(allocator, index, Some(pair(allocator, 2 * index, None)));
        if index == 50 {
            deoptimize();
        }
        let Some(inner) = outer.next.get() else { unreachable!() };
        total.first.set(total.first.get() + outer.first.get() + inner.first.get());
        if limit == 7 && index == 5 {
            return (total.first.get(), Some(inner));
        }
    }
    (total.first.get(), None)
}

#[test]
fn an_object_is_allocated_only_where_it_escapes() {
    let allocator = Allocator::new(size_of::<Pair>(), refill);
    let compiled = compile(function!(temporaries), &[address(&allocator)]);
    let run = |limit: i64| compiled.run::<_, (i64, Option<&Pair>)>((&allocator, limit));
    assert_eq!(compiled.count("allocate"), 1, "{}", compiled.graph);
    assert_eq!((run(10).0, allocator.remaining()), (135, 0..0));
    assert_eq!(run(7).1.map(|inner| inner.first.get()), Some(10));
    assert_eq!(run(100).0, 3 * 4950);
}

static INVALIDATED: AtomicBool = AtomicBool::new(false);

#[boundary(invalidates)]
fn change(setting: &Final<i64>, value: i64) {
    setting.set(value);
    INVALIDATED.store(true, Ordering::Relaxed);
}

#[graph]
fn reads_around_a_change(setting: &Final<i64>, value: i64) -> (i64, i64) {
    let before = setting.get();
    if value != before {
        change(setting, value);
    }
    (before, setting.get())
}

#[test]
fn invalidated_code_leaves_as_its_call_returns() {
    let (setting, options) =
        (Final::new(1_i64), Options { invalidated: Some(&raw const INVALIDATED), ..Options::default() });
    let compiled =
        compile_with(function!(reads_around_a_change), &mut Constants(&[address(&setting)]), &options).unwrap();
    assert_eq!(compiled.run::<_, (i64, i64)>((&setting, 1_i64)), (1, 1));
    assert_eq!(compiled.run::<_, (i64, i64)>((&setting, 2_i64)), (1, 2));
}

#[graph]
#[claim("double")]
fn double(number: i64) -> i64 {
    number + number
}

#[graph]
fn triple_in_frame(number: i64, frame: &World) -> i64 {
    frame.counter.set(number);
    3 * frame.counter.get()
}

#[graph]
fn doubles(number: i64) -> (i64, i64) {
    (double(7), double(number))
}

#[test]
fn plugins_replace_decline_and_substitute() {
    struct Steering(fn() -> Inline);
    impl Plugins for Steering {
        fn invoke(&mut self, invocation: &Invocation) -> Option<Vec<u64>> {
            invocation.constant(0).map(|number| vec![1000 + number])
        }

        fn inline(&mut self, _: &Invocation) -> Inline {
            self.0()
        }
    }
    let substitute =
        || Inline::Substitute { function: function!(triple_in_frame), frame: Some(size_of::<World>() as u32) };
    let decisions =
        [(Steering(|| Inline::Decode), 10, 0), (Steering(|| Inline::Call), 10, 1), (Steering(substitute), 15, 0)];
    for (mut steering, expected, calls) in decisions {
        let compiled = compile_with(function!(doubles), &mut steering, &Options::default()).unwrap();
        assert_eq!(compiled.run::<_, (i64, i64)>((5_i64,)), (1007, expected));
        assert_eq!([compiled.count("call"), compiled.count("store")], [calls, 0]);
    }
}

#[graph]
#[explode]
fn unbounded(limit: i64) -> i64 {
    let mut sum = 0;
    for index in 0..limit {
        sum ^= index * limit;
    }
    sum
}

#[graph]
fn bottomless(depth: i64) -> i64 {
    if depth == 0 { 0 } else { 1 + bottomless(depth - 1) }
}

#[test]
fn passing_a_limit_is_a_bailout_with_its_reason() {
    let refusal = |function, options| compile_with(function, &mut Constants(&[]), &options).err();
    let defaults = Options::default;
    assert_eq!(
        refusal(function!(unbounded), Options { most_iterations: 50, ..defaults() }),
        Some(Bailout::Explosion("unbounded"))
    );
    assert_eq!(refusal(function!(unbounded), Options { most_instructions: 50, ..defaults() }), Some(Bailout::TooLarge));
    assert_eq!(refusal(function!(unbounded), Options { most_steps: 50, ..defaults() }), Some(Bailout::TooSlow));
    assert_eq!(
        refusal(function!(bottomless), Options { most_scopes: 50, ..defaults() }),
        Some(Bailout::TooDeep("bottomless"))
    );
}

#[test]
fn a_graph_is_simplified_when_it_is_built() {
    assert_eq!(function!(double).listing().unwrap(), "double:\n   0 r1 = add r0 r0\n   1 return r1\n");
}

#[test]
fn unsupported_code_is_refused_at_its_line() {
    trybuild::TestCases::new().compile_fail("tests/misuse/*.rs");
}
