//! Blocks, branches, loops and jumps.

mod block;
mod branch;
mod closing;
mod generic_for;
mod gotos;
mod headroom;
mod numeric_for;
mod stepping;
mod while_loop;

pub use block::{Block, Jump, Step};
pub use branch::{Arm, Condition, If};
pub use closing::Closing;
pub use generic_for::{Advance, GenericFor};
pub use gotos::{GotoLoop, Segment, Segments};
pub use headroom::Deep;
pub use numeric_for::{Count, NumericFor};
pub use stepping::{StepAfter, StepAfterAll, StepBefore};
pub use while_loop::{Repeat, While};

use super::prelude::*;

/// How a loop ends.
pub type Ending = Outcome<Flow>;

/// What the outcome of a loop's body means for the loop. Nothing, if it goes on.
#[graph]
#[inline(always)]
fn ending(body: Outcome<Flow>) -> Option<Ending> {
    match body {
        Ok(Flow::Next) => None,
        Ok(Flow::Break) => Some(Ok(Flow::Next)),
        other => Some(other),
    }
}

/// Turns an iteration that may use `?` into what the framework's loop wants.
#[graph]
#[inline(always)]
fn transpose(iteration: Outcome<Option<Ending>>) -> Option<Ending> {
    match iteration {
        Ok(ending) => ending,
        Err(Unwind) => Some(Err(Unwind)),
    }
}
