use crate::{
    bytecode::{Machine, Value},
    support::{Node, Subject, compiled, interpreted, number},
};
use std::{cell::Cell, rc::Rc};
use trufa_pe::{graph, is_constant};
use trufa_truffle::{BranchProfile, ConditionProfile, Frame, InlineCache, Lazy, Narrow, ValueProfile};

#[derive(Default)]
struct Magnitude(BranchProfile);

#[graph]
impl Node for Magnitude {
    fn execute(&self, _frame: Frame<Machine>, argument: Value) -> Value {
        if number(argument) >= 0 {
            return argument;
        }
        self.0.enter();
        Value::integer(-number(argument))
    }
}

#[test]
fn a_branch_is_compiled_only_once_it_has_been_entered() {
    let subject = Subject::new(Magnitude::default());
    assert_eq!((subject.warm(3), subject.node.0.was_entered()), (compiled(3), false));
    assert_eq!((subject.call(-4), subject.node.0.was_entered()), (interpreted(4), true));
    assert_eq!([subject.warm(3), subject.call(-5)], [compiled(3), compiled(5)]);
}

#[derive(Default)]
struct Sign(ConditionProfile);

#[graph]
impl Node for Sign {
    fn execute(&self, _frame: Frame<Machine>, argument: Value) -> Value {
        Value::integer(if self.0.profile(number(argument) < 0) { -1 } else { 1 })
    }
}

#[test]
fn a_condition_deoptimizes_on_whichever_way_it_has_not_gone() {
    for seen in [1, -1] {
        let subject = Subject::new(Sign::default());
        assert_eq!([subject.warm(seen), subject.call(-seen)], [compiled(seen), interpreted(-seen)]);
        assert_eq!([subject.warm(seen), subject.call(-seen)], [compiled(seen), compiled(-seen)]);
    }
}

/// Adds 100 to a number that the compiler knows.
#[graph]
fn marked(number: i64) -> Value {
    Value::integer(if is_constant(number) { number + 100 } else { number })
}

#[derive(Default)]
struct Echo(ValueProfile);

#[graph]
impl Node for Echo {
    fn execute(&self, _frame: Frame<Machine>, argument: Value) -> Value {
        let Some(number) = <i64 as Narrow<Value>>::exact(argument) else { return argument };
        marked(self.0.profile(number as usize) as i64)
    }
}

#[test]
fn a_value_is_a_constant_until_it_varies() {
    let subject = Subject::new(Echo::default());
    assert_eq!([subject.warm(7), subject.call(8)], [compiled(107), interpreted(8)]);
    assert_eq!([subject.warm(7), subject.call(9)], [compiled(7), compiled(9)]);
}

/// Doubles its argument, and has room for two.
#[derive(Default)]
struct Doubles {
    cache: InlineCache<i64, i64>,
    lookups: Cell<usize>,
}

#[graph]
impl Doubles {
    #[boundary(writes(Doubles))]
    fn learn(&self, key: i64) {
        self.cache.add(key, 2, || {
            self.lookups.update(|count| count + 1);
            2 * key
        });
    }
}

#[graph]
impl Node for Doubles {
    fn execute(&self, _frame: Frame<Machine>, argument: Value) -> Value {
        let key = number(argument);
        if let Some(entry) = self.cache.find(key) {
            return marked(*entry);
        }
        if self.cache.may_grow() {
            self.learn(key);
        }
        Value::integer(2 * key)
    }
}

#[test]
fn each_row_of_an_inline_cache_is_looked_up_once_and_is_a_constant() {
    let subject = Subject::new(Doubles::default());
    assert_eq!([subject.warm(1), subject.call(2)], [compiled(102), interpreted(4)]);
    assert_eq!([subject.warm(1), subject.call(2)], [compiled(102), compiled(104)]);
    assert_eq!(subject.node.lookups.get(), 2);
}

#[test]
fn a_full_inline_cache_keeps_its_rows_and_stops_deoptimizing() {
    let subject = Subject::new(Doubles::default());
    assert_eq!([subject.warm(1), subject.warm(2), subject.call(3)], [compiled(102), compiled(104), interpreted(6)]);
    assert_eq!([subject.warm(1), subject.call(3), subject.call(4)], [compiled(102), compiled(6), compiled(8)]);
    assert_eq!(subject.node.lookups.get(), 2);
}

#[test]
fn dropping_an_inline_cache_drops_its_entries() {
    let (cache, entry) = (InlineCache::default(), Rc::new(()));
    (0..3).for_each(|key| _ = cache.add(key, 3, || Rc::clone(&entry)));
    assert_eq!(Rc::strong_count(&entry), 4);
    drop(cache);
    assert_eq!(Rc::strong_count(&entry), 1);
}

#[derive(Default)]
struct Tally {
    count: Cell<i64>,
}

/// Counts the arguments that are not zero.
#[derive(Default)]
struct Counts(Lazy<Tally>);

#[graph]
impl Node for Counts {
    fn execute(&self, _frame: Frame<Machine>, argument: Value) -> Value {
        if number(argument) == 0 {
            return argument;
        }
        let tally = self.0.get();
        tally.count.set(tally.count.get() + 1);
        Value::integer(tally.count.get())
    }
}

#[test]
fn a_lazy_part_deoptimizes_when_it_is_made_and_is_then_kept() {
    let subject = Subject::new(Counts::default());
    assert_eq!([subject.warm(0), subject.call(1)], [compiled(0), interpreted(1)]);
    assert_eq!([subject.warm(0), subject.call(1)], [compiled(0), compiled(2)]);
}

#[test]
fn a_lazy_part_takes_one_word() {
    assert_eq!(size_of::<Lazy<[u64; 16]>>(), size_of::<usize>());
}
