//! Lua as a guest of the framework: how its calls start and end.
#![allow(unsafe_code, reason = "unpacks a value's tag")]

use super::{At, Moment, Results, Site, Unwind, Vm};
use crate::{
    heap::Gc,
    values::{Function, Value},
};
use trufa_pe::{Flat, graph, reinterpret};
use trufa_truffle::{CallTarget, Language, Place};

#[derive(Clone, Copy)]
pub struct Lua;

pub type Frame = trufa_truffle::Frame<Lua>;
pub type Activation = trufa_truffle::Activation<Lua>;
pub type Arguments = trufa_truffle::Arguments<Lua>;

#[derive(Clone, Copy, Flat)]
pub struct Callee {
    pub function: Gc<Function>,
    /// How many tail calls in a row have led to this call since the stack was last unwound for one.
    pub tail_calls: usize,
}

#[derive(Clone, Copy, Flat)]
pub enum Exit {
    Return(Results),
    Error,
    /// The caller is to call the first of these values with the others.
    TailCall(Results),
}

/// The first word of a packed exit has the count above the first value's tag, and these bits on top.
const ERROR: u64 = u64::MAX;
const TAIL_CALL: u64 = 1 << 63;

#[graph]
impl trufa_truffle::Exit<Lua> for Exit {
    type Packed = (u64, u64);

    #[inline(always)]
    fn pack(self) -> (u64, u64) {
        match self {
            Exit::Return(results) => (results.first.tag() as u64 | (results.count as u64) << 8, results.first.bits()),
            Exit::Error => (ERROR, 0),
            Exit::TailCall(call) => (call.first.tag() as u64 | (call.count as u64) << 8 | TAIL_CALL, call.first.bits()),
        }
    }

    #[inline(always)]
    fn unpack((status, bits): (u64, u64)) -> Exit {
        if status as i64 >= 0 {
            Exit::Return(results(status, bits))
        } else if status == ERROR {
            Exit::Error
        } else {
            Exit::TailCall(results(status ^ TAIL_CALL, bits))
        }
    }
}

#[graph]
#[inline(always)]
fn results(status: u64, bits: u64) -> Results {
    // SAFETY: `pack` took the two from one value.
    Results { first: unsafe { Value::join(reinterpret(status & 0xff), bits) }, count: (status >> 8) as usize }
}

#[graph]
impl Exit {
    #[inline(always)]
    pub fn of(outcome: Result<Results, Unwind>) -> Exit {
        match outcome {
            Ok(results) => Exit::Return(results),
            Err(Unwind) => Exit::Error,
        }
    }
}

impl Language for Lua {
    type Value = Value;
    type Context = Vm;
    type Callee = Callee;
    type Site = Site;
    type Exit = Exit;

    #[inline(always)]
    fn target(callee: Callee) -> &'static CallTarget<Lua> {
        &callee.function.prototype().get().target
    }

    fn interrupt(vm: &'static Vm, caller: Activation, callee: Callee, arguments: Arguments) -> Option<Exit> {
        let serve = |activation| At { vm, activation }.serve_requests();
        caller.nest(vm, &vm.hidden_sites.plain, callee, arguments, serve).err().map(|Unwind| Exit::Error)
    }

    fn overflow(vm: &'static Vm, caller: Activation) -> Exit {
        At { vm, activation: caller }.stack_overflow();
        Exit::Error
    }

    fn describe(site: &Site) -> String {
        format!("{site:?}")
    }

    fn place(vm: &'static Vm, site: &Site, caller: Place) -> Place {
        vm.watch.sampler.get().map_or(0, |sampler| sampler.place(site, caller))
    }

    fn sample_return(vm: &'static Vm, caller: Activation) {
        At { vm, activation: caller }.sample(Moment::Return);
    }
}
