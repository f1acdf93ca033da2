//! `next`, `pairs` and `ipairs`.

use crate::{
    library::prelude::*,
    nodes::{calls::Metamethod, intrinsic, tables::IndexReader},
    runtime::At,
};
use trufa_truffle::BranchProfile;

pub fn open(globals: Module) {
    intrinsics!(globals, "next": next);
    let vm = globals.vm;
    vm.next.set(globals.table.named(vm, "next").as_function());
    globals.intrinsic::<Pairs>("pairs");
    globals.set("ipairs", intrinsic::<IndexPairs>(vm, &[intrinsic::<NextIndex>(vm, &[]).into()]));
}

#[graph]
fn next(call: Call) -> Outcome<Results> {
    let table = call.table(1)?;
    let start = if call.get(2).is_nil() { Some(0) } else { table.position_after(call.vm, call.get(2)) };
    let Some(position) = start else { return Err(call.at().complain("invalid key to 'next'")) };
    Ok(match table.step(position) {
        Some(step) => Results::two(call.vm, step.key, step.value),
        None => Results::one(Value::NIL),
    })
}

#[derive(Debug, Default)]
struct Pairs {
    metamethod: Metamethod,
    is_custom: BranchProfile,
}

#[graph]
impl Builtin for Pairs {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        let (vm, object) = (call.vm, call.any(1)?);
        let handler = self.metamethod.find(call.frame, call.site, Event::Pairs, object);
        if !handler.is_nil() {
            self.is_custom.enter();
            return custom_pairs(call.at(), handler, object);
        }
        let Some(next) = vm.next.get() else { unreachable!("the library has been opened") };
        Ok(Results::two(vm, Value::function(next), object).and(vm, Value::NIL))
    }
}

#[boundary(runs_guest)]
fn custom_pairs(at: At, handler: Value, object: Value) -> Outcome<Results> {
    let results = at.call(handler, &mut [object])?;
    Ok(Results::of(at.vm, [0, 1, 2].map(|index| results.get(at.vm, index))))
}

/// Its upvalue is the iterator.
#[derive(Debug, Default)]
struct IndexPairs;

#[graph]
impl Builtin for IndexPairs {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        Ok(Results::two(call.vm, call.upvalue(0), call.any(1)?).and(call.vm, Value::integer(0)))
    }
}

#[derive(Debug, Default)]
struct NextIndex(IndexReader);

#[graph]
impl Builtin for NextIndex {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        let key = Value::integer(call.integer(2)? + 1);
        let value = self.0.read(call.frame, call.site, call.get(1), key)?;
        Ok(if value.is_nil() { Results::one(value) } else { Results::two(call.vm, key, value) })
    }
}
