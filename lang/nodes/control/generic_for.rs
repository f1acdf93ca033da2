//! `for names in values`.
//!
//! Four hidden slots hold the iterator, its state, the control value and the closing value. The variables follow.
//! A loop over `next` and a table keeps a position in the table as its control value, and so looks up no key.

use super::{Block, Closing, Ending, ending};
use crate::{
    nodes::{
        calls::{CallSite, List, spread},
        prelude::*,
        variables::Enclose,
    },
    values::Tag,
};
use trufa_truffle::Loop;

#[derive(Debug)]
pub struct GenericFor {
    pub header: List,
    pub traverses: ConditionProfile,
    pub repeat: Closing<Loop<Advance>>,
}

#[derive(Debug)]
pub struct Advance {
    pub base: Slot,
    pub variables: usize,
    pub captured: Box<[Enclose]>,
    pub traverses: ConditionProfile,
    pub call_site: CallSite,
    pub body: Block,
    /// It is also where the iterator is called.
    pub back_edge: Site,
}

#[graph]
impl Statement for GenericFor {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        self.header.adjust(frame, 4)?;
        let (base, vm) = (self.header.first, frame.context());
        let starts_traversal = vm.is_next(frame.get(base))
            && frame.get(base.plus(1)).as_table().is_some()
            && frame.get(base.plus(2)).is_nil()
            && vm.has_no_hooks.holds();
        if self.traverses.profile(starts_traversal) {
            frame.set(base.plus(2), Value::cursor(0));
        }
        let flow = self.repeat.execute(frame);
        frame.release(base);
        flow
    }
}

#[graph]
impl Advance {
    #[inline(always)]
    pub(super) fn iterate(&self, frame: Frame) -> Outcome<Option<Ending>> {
        self.back_edge.step(frame)?;
        if !self.advance(frame)? {
            return Ok(Some(Ok(Flow::Next)));
        }
        Enclose::all(&self.captured, frame);
        if let Some(ending) = ending(self.body.run(frame)) {
            return Ok(Some(ending));
        }
        frame.release(self.base.plus(4));
        self.back_edge.back_edge(frame)?;
        Ok(None)
    }

    /// Sets the variables, and says whether there was anything to set them to.
    #[inline(always)]
    fn advance(&self, frame: Frame) -> Outcome<bool> {
        let (state, control, first) = (frame.get(self.base.plus(1)), frame.get(self.base.plus(2)), self.base.plus(4));
        if self.traverses.profile(control.tag() == Tag::Cursor) {
            let Some(table) = state.as_table() else { unreachable!("a cursor goes with a table") };
            let Some(step) = table.step(control.bits()) else { return Ok(false) };
            frame.set(self.base.plus(2), Value::cursor(step.position));
            spread(frame, Results::one(step.key), first, self.variables);
            if self.variables > 1 {
                frame.set(first.plus(1), step.value);
            }
            return Ok(true);
        }
        frame.set(first, state);
        frame.set(first.plus(1), control);
        let results = self.call_site.call(frame, &self.back_edge, frame.get(self.base), frame.outgoing(first, 2))?;
        frame.release(first);
        if results.first.is_nil() {
            return Ok(false);
        }
        frame.set(self.base.plus(2), results.first);
        spread(frame, results, first, self.variables);
        Ok(true)
    }
}
