//! `math`.

mod arithmetic;
mod random;
mod transcendental;

pub use random::Generator;

use super::prelude::*;

pub fn open(math: Module) {
    math.set("pi", std::f64::consts::PI);
    math.set("huge", f64::INFINITY);
    math.set("maxinteger", i64::MAX);
    math.set("mininteger", i64::MIN);
    arithmetic::open(math);
    random::open(math);
    transcendental::open(math);
}
