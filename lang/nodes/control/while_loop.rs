//! `while` and `repeat`.

use super::{Block, Condition, Ending, ending, transpose};
use crate::{nodes::prelude::*, runtime::Lua};
use trufa_truffle::Loop;

#[derive(Debug)]
pub struct While {
    pub condition: Condition,
    pub body: Block,
    pub back_edge: Site,
}

#[graph]
impl While {
    #[inline(always)]
    fn iterate(&self, frame: Frame) -> Outcome<Option<Ending>> {
        if !self.condition.test(frame)? {
            return Ok(Some(Ok(Flow::Next)));
        }
        if let Some(ending) = ending(self.body.run(frame)) {
            return Ok(Some(ending));
        }
        self.back_edge.step_back(frame)?;
        Ok(None)
    }
}

/// The body ends in `if condition then break end`, since the condition is in the scope of its locals.
#[derive(Debug)]
pub struct Repeat {
    pub body: Block,
    pub back_edge: Site,
}

#[graph]
impl Repeat {
    #[inline(always)]
    fn iterate(&self, frame: Frame) -> Outcome<Option<Ending>> {
        if let Some(ending) = ending(self.body.run(frame)) {
            return Ok(Some(ending));
        }
        self.back_edge.back_edge(frame)?;
        Ok(None)
    }
}

/// Makes the body of a [`Loop`] of a type with an `iterate` method and a `back_edge`.
macro_rules! repeats {
    ($($body:ty),*) => {$(
        #[graph]
        impl trufa_truffle::Repeat<Lua> for $body {
            type Exit = Ending;

            #[inline(always)]
            fn repeat(&self, frame: Frame) -> Option<Ending> {
                transpose(self.iterate(frame))
            }

            fn site(&self) -> &Site {
                &self.back_edge
            }
        }
    )*};
}

repeats!(While, Repeat, super::Count, super::Advance, super::GotoLoop);

#[graph]
impl<Body: trufa_truffle::Repeat<Lua, Exit = Ending>> Statement for Loop<Body> {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        self.run(frame)
    }
}
