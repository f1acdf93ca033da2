//! `math.random` and `math.randomseed`. A seed gives the same numbers as it does in the reference.

use crate::library::prelude::*;
use std::{
    cell::Cell,
    hash::{BuildHasher, RandomState},
};

/// A seed has few bits set, so the first outputs are thrown away.
const WARM_UP: usize = 16;
/// 2^-53, the distance between the floats that can be drawn.
const FLOAT_STEP: f64 = f64::EPSILON / 2.0;

pub fn open(math: Module) {
    math.vm.library.generator.seed(unpredictable(), unpredictable());
    intrinsics!(math, "random": random);
    math.natives(&[("randomseed", seed)]);
}

#[graph]
fn random(call: Call) -> Outcome<Results> {
    let generator = &call.vm.library.generator;
    let bits = generator.draw();
    let (low, high) = match call.count() {
        0 => return Ok(Results::one(Value::float((bits >> 11) as i64 as f64 * FLOAT_STEP))),
        1 => (1, call.integer(1)?),
        2 => (call.integer(1)?, call.integer(2)?),
        _ => return Err(call.complain("wrong number of arguments")),
    };
    if call.count() == 1 && high == 0 {
        return Ok(Results::one(Value::integer(bits as i64)));
    }
    if low > high {
        return Err(call.refuse(1, "interval is empty"));
    }
    Ok(Results::one(Value::integer(low + generator.project(bits, (high - low) as u64) as i64)))
}

fn seed(call: Call) -> Outcome<Results> {
    let (first, second) = match call.count() {
        0 => (unpredictable(), unpredictable()),
        _ => (call.integer(1)?, call.integer_or(2, 0)?),
    };
    call.vm.library.generator.seed(first, second);
    Ok(Results::two(call.vm, first.into(), second.into()))
}

fn unpredictable() -> i64 {
    RandomState::new().hash_one(()) as i64
}

/// Blackman and Vigna's xoshiro256**.
#[derive(Default)]
pub struct Generator(Cell<u64>, Cell<u64>, Cell<u64>, Cell<u64>);

impl Generator {
    fn seed(&self, first: i64, second: i64) {
        self.0.set(first as u64);
        self.1.set(0xff);
        self.2.set(second as u64);
        self.3.set(0);
        (0..WARM_UP).for_each(|_| _ = self.draw());
    }
}

#[graph]
impl Generator {
    #[inline(always)]
    fn draw(&self) -> u64 {
        let (a, b) = (self.0.get(), self.1.get());
        let (c, d) = (self.2.get() ^ a, self.3.get() ^ b);
        self.0.set(a ^ d);
        self.1.set(b ^ c);
        self.2.set(c ^ b << 17);
        self.3.set(d.rotate_left(45));
        (b * 5).rotate_left(7) * 9
    }

    /// A number from zero to `largest`. It takes as few low bits as will do, and draws again while they are too large.
    #[inline(always)]
    fn project(&self, bits: u64, largest: u64) -> u64 {
        let mask = ones_up_to(largest);
        let mut drawn = bits & mask;
        while drawn > largest {
            drawn = self.draw() & mask;
        }
        drawn
    }
}

/// Sets every bit below the highest.
#[graph]
#[explode]
#[inline(always)]
fn ones_up_to(number: u64) -> u64 {
    let mut mask = number;
    for step in 0..6_u64 {
        mask |= mask >> (1_u64 << step);
    }
    mask
}
