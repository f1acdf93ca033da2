//! The parts of the policy that only a host can reach, with the example's machine as the guest.

#[path = "../examples/bytecode.rs"]
#[expect(dead_code, reason = "the example's `main`")]
mod bytecode;

use bytecode::{Instance, Instruction, Register, Value};
use std::{
    fs,
    sync::{Arc, Mutex},
    time::Duration,
};
use trufa_truffle::{InlineCache, Options, Tuning};

/// So many calls reach the threshold, if no heat is lost.
const HOT: usize = 101;

/// Two functions that return their argument, under a clock that moves only when it is told to.
struct Host {
    instance: &'static Instance,
    now: Arc<Mutex<Duration>>,
}

impl Host {
    /// Only the test of threads may ask for the background, since all runtimes share those.
    fn new(adjust: fn(&mut Tuning)) -> Host {
        let mut tuning = Tuning {
            threshold: 800,
            tiers: false,
            background: false,
            half_life: 30.0,
            decay_interval: 0.5,
            ..Tuning::default()
        };
        adjust(&mut tuning);
        let now = Arc::new(Mutex::new(Duration::ZERO));
        let (shared, identity) = (Arc::clone(&now), &[Instruction::Return(Register::A)]);
        let options = Options { tuning, clock: Arc::new(move || *shared.lock().unwrap()), ..Options::default() };
        Host { instance: Instance::new(options, &[("first", identity), ("second", identity)]), now }
    }

    /// Calls a function with a pause after each call. Gives the number of compilations so far.
    fn call(&self, index: usize, times: usize, pause: Duration) -> u64 {
        for _ in 0..times {
            assert_eq!(self.instance.call(self.instance.function(index), Value::integer(7)), Ok(Value::integer(7)));
            *self.now.lock().unwrap() += pause;
        }
        self.instance.runtime.statistics().compilations
    }
}

#[test]
fn lukewarm_code_stays_interpreted_until_it_gets_hot() {
    let host = Host::new(|_| {});
    assert_eq!(host.call(0, 100 * HOT, Duration::from_secs(1)), 0);
    assert_eq!(host.call(0, HOT, Duration::ZERO), 1);
}

#[test]
fn heat_halves_in_a_half_life() {
    let host = Host::new(|_| {});
    host.call(0, HOT - 3, Duration::ZERO);
    host.call(0, 1, Duration::from_secs(30));
    assert_eq!(host.call(0, 45, Duration::ZERO), 0);
    assert_eq!(host.call(0, 10, Duration::ZERO), 1);
}

#[test]
fn heat_decays_at_most_once_in_an_interval() {
    let host = Host::new(|tuning| tuning.half_life = 0.001);
    assert_eq!(host.call(0, HOT, Duration::from_millis(4)), 1);
    assert_eq!(host.call(1, HOT, Duration::from_millis(40)), 1);
}

#[test]
fn a_delayed_runtime_gathers_heat_but_compiles_nothing() {
    let host = Host::new(|_| {});
    host.instance.runtime.set_delayed(true);
    assert_eq!([0, 1].map(|index| host.call(index, 10 * HOT, Duration::ZERO)), [0, 0]);
    host.instance.runtime.set_delayed(false);
    assert_eq!([0, 1].map(|index| host.call(index, HOT / 2, Duration::ZERO)), [1, 2]);
}

#[test]
fn a_delayed_target_holds_up_no_other() {
    let host = Host::new(|_| {});
    host.instance.function(0).set_delayed(true);
    assert_eq!([0, 1].map(|index| host.call(index, 10 * HOT, Duration::ZERO)), [0, 1]);
    host.instance.function(0).set_delayed(false);
    assert_eq!(host.call(0, HOT / 2, Duration::ZERO), 2);
}

#[test]
fn no_thread_starts_until_something_is_hot() {
    let has_compiler_thread = || {
        let name = |task: fs::DirEntry| fs::read_to_string(task.path().join("comm")).ok();
        fs::read_dir("/proc/self/task").unwrap().flatten().filter_map(name).any(|name| name == "trufa-compiler\n")
    };
    let host = Host::new(|tuning| tuning.background = true);
    host.call(0, HOT / 2, Duration::ZERO);
    assert!(!has_compiler_thread());
    while host.call(0, HOT, Duration::ZERO) == 0 {
        assert_eq!(host.instance.runtime.statistics().bailouts, 0);
    }
    assert!(has_compiler_thread());
}

#[test]
fn a_snapshot_is_ordered_and_its_probabilities_sum_to_at_most_one() {
    let cache = InlineCache::<u64, ()>::default();
    let meet = |keys: &[u64]| {
        for &key in keys {
            if cache.find(key).is_none() && cache.may_grow() {
                cache.add(key, 2, || ());
            }
        }
        let snapshot = cache.snapshot();
        (snapshot.rows, snapshot.morphism)
    };
    assert_eq!(meet(&[]), (vec![], Some(0)));
    assert_eq!(meet(&[1, 2, 2, 2]), (vec![(2, 0.75), (1, 0.25)], Some(2)));
    assert_eq!(meet(&[3, 4, 5, 3, 3]), (vec![(2, 0.375), (1, 0.125)], None));
}
