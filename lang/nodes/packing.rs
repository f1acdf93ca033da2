//! How a statement's outcome, or a list, crosses a virtual call of the interpreter: in two registers, like a call's exit.
//!
//! Returned through memory, it would be copied in wider pieces than it was written in, which stalls the processor.

use super::{Flow, Label};
use crate::runtime::{Exit, Outcome, Results, Unwind};
use trufa_truffle::Exit as _;

pub type Packed = (u64, u64);

/// No exit has any of these bits, unless it has the sign bit too.
const NEXT: u64 = 1 << 62;
const BREAK: u64 = NEXT + 1;
const GOTO: u64 = NEXT + 2;
const RETURNED: u64 = 1 << 61;

#[inline(always)]
pub fn pack_results(results: Outcome<Results>) -> Packed {
    Exit::of(results).pack()
}

#[inline(always)]
pub fn unpack_results(packed: Packed) -> Outcome<Results> {
    if let Exit::Return(results) = Exit::unpack(packed) { Ok(results) } else { Err(Unwind) }
}

#[inline(always)]
pub fn pack_flow(flow: Outcome<Flow>) -> Packed {
    match flow {
        Ok(Flow::Next) => (NEXT, 0),
        Ok(Flow::Break) => (BREAK, 0),
        Ok(Flow::Goto(label)) => (GOTO, label.0.into()),
        Ok(Flow::Return(results)) => Exit::Return(results).pack(),
        Ok(Flow::Returned(results)) => {
            let (status, bits) = Exit::Return(results).pack();
            (status | RETURNED, bits)
        }
        Ok(Flow::TailCall(call)) => Exit::TailCall(call).pack(),
        Err(Unwind) => Exit::Error.pack(),
    }
}

#[inline(always)]
pub fn unpack_flow((status, bits): Packed) -> Outcome<Flow> {
    if status == NEXT {
        return Ok(Flow::Next);
    }
    match Exit::unpack((status, bits)) {
        Exit::Return(results) if status < RETURNED => Ok(Flow::Return(results)),
        Exit::Return(_) if status == BREAK => Ok(Flow::Break),
        Exit::Return(_) if status == GOTO => Ok(Flow::Goto(Label(bits as u32))),
        Exit::Return(_) => Ok(Flow::Returned(unpack_results((status ^ RETURNED, bits))?)),
        Exit::TailCall(call) => Ok(Flow::TailCall(call)),
        Exit::Error => Err(Unwind),
    }
}
