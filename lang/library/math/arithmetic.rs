//! The functions that tell integers from floats.

use crate::{
    library::prelude::*,
    runtime::{At, Site},
    values::float_to_integer,
};
use trufa_pe::{in_interpreter, is_constant};
use trufa_truffle::{BranchProfile, ConditionProfile};

pub fn open(math: Module) {
    intrinsics!(math, "abs": absolute, "fmod": remainder, "tointeger": to_integer, "type": subtype, "ult": is_below);
    math.intrinsic::<Round<false>>("floor");
    math.intrinsic::<Round<true>>("ceil");
    math.intrinsic::<Split>("modf");
    math.intrinsic::<Extreme<false>>("min");
    math.intrinsic::<Extreme<true>>("max");
}

#[graph]
fn absolute(call: Call) -> Outcome<Results> {
    Ok(Results::one(match call.get(1).as_integer() {
        Some(integer) => Value::integer(if integer < 0 { -integer } else { integer }),
        None => Value::float(call.float(1)?.abs()),
    }))
}

/// Unlike `%`, it has the sign of the dividend.
#[graph]
fn remainder(call: Call) -> Outcome<Results> {
    let (Some(dividend), Some(divisor)) = (call.get(1).as_integer(), call.get(2).as_integer()) else {
        let divisor = call.float(2)?;
        return Ok(Results::one(Value::float(call.float(1)? % divisor)));
    };
    if divisor == 0 {
        return Err(call.refuse(2, "zero"));
    }
    Ok(Results::one(Value::integer(if divisor == -1 { 0 } else { dividend % divisor })))
}

#[graph]
fn to_integer(call: Call) -> Outcome<Results> {
    if let Some(number) = call.any(1)?.to_number()
        && let Some(integer) = number.to_integer()
    {
        return Ok(Results::one(Value::integer(integer)));
    }
    Ok(Results::one(Value::NIL))
}

#[graph]
fn subtype(call: Call) -> Outcome<Results> {
    Ok(Results::one(match call.any(1)?.as_number() {
        Some(Number::Integer(_)) => Value::string(call.vm.library.word(Word::Integer)),
        Some(Number::Float(_)) => Value::string(call.vm.library.word(Word::Float)),
        None => Value::NIL,
    }))
}

#[graph]
fn is_below(call: Call) -> Outcome<Results> {
    Ok(Results::one(Value::boolean((call.integer(1)? as u64) < call.integer(2)? as u64)))
}

/// Makes a float without a fraction an integer, if it fits.
#[derive(Debug, Default)]
struct Narrowing {
    too_large: BranchProfile,
}

#[graph]
impl Narrowing {
    #[inline(always)]
    fn apply(&self, whole: f64) -> Value {
        if let Some(integer) = float_to_integer(whole) {
            return Value::integer(integer);
        }
        self.too_large.enter();
        Value::float(whole)
    }
}

#[derive(Debug, Default)]
struct Round<const IS_UPWARD: bool>(Narrowing);

#[graph]
impl<const IS_UPWARD: bool> Builtin for Round<IS_UPWARD> {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        if call.get(1).as_integer().is_some() {
            return Ok(Results::one(call.get(1)));
        }
        let float = call.float(1)?;
        Ok(Results::one(self.0.apply(if IS_UPWARD { float.ceil() } else { float.floor() })))
    }
}

#[derive(Debug, Default)]
struct Split(Narrowing);

#[graph]
impl Builtin for Split {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        if call.get(1).as_integer().is_some() {
            return Ok(Results::two(call.vm, call.get(1), Value::float(0.0)));
        }
        let float = call.float(1)?;
        let whole = float.trunc();
        // An infinity has no fraction.
        Ok(Results::two(call.vm, self.0.apply(whole), Value::float(if float == whole { 0.0 } else { float - whole })))
    }
}

/// The arguments may be anything that `<` orders. Of equal ones, the first wins.
#[derive(Debug, Default)]
struct Extreme<const IS_GREATEST: bool> {
    are_numbers: ConditionProfile,
}

#[graph]
impl<const IS_GREATEST: bool> Builtin for Extreme<IS_GREATEST> {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        let first = call.any(1)?;
        let is_short = (in_interpreter() || is_constant(call.count())) && call.count() <= Site::SPARE_SLOTS;
        Ok(Results::one(if is_short { self.unrolled(call, first)? } else { self.looped(call, first)? }))
    }
}

#[graph]
impl<const IS_GREATEST: bool> Extreme<IS_GREATEST> {
    #[explode]
    #[inline(always)]
    fn unrolled(&self, call: Call, first: Value) -> Outcome {
        let mut best = first;
        for index in 1..call.count() {
            best = self.choose(call, best, call.get(index + 1))?;
        }
        Ok(best)
    }

    fn looped(&self, call: Call, first: Value) -> Outcome {
        let mut best = first;
        for index in 1..call.count() {
            best = self.choose(call, best, call.get(index + 1))?;
        }
        Ok(best)
    }

    #[inline(always)]
    fn choose(&self, call: Call, best: Value, other: Value) -> Outcome {
        let (low, high) = if IS_GREATEST { (best, other) } else { (other, best) };
        self.are_numbers.profile(low.is_number() && high.is_number());
        let is_better = match (low.as_number(), high.as_number()) {
            (Some(Number::Float(low)), Some(Number::Float(high))) => low < high,
            (Some(low), Some(high)) => low.is_less(high),
            _ => is_less(call.at(), low, high)?,
        };
        Ok(if is_better { other } else { best })
    }
}

#[boundary(runs_guest)]
fn is_less(at: At, a: Value, b: Value) -> Outcome<bool> {
    at.fenced(|| at.is_less(a, b))
}
