//! A block with labels, cut into segments that each start at one.

use super::{Block, Ending};
use crate::nodes::{Label, prelude::*};
use trufa_pe::{Flat, in_interpreter};

#[derive(Debug)]
pub struct Segment {
    /// The first segment has none.
    pub label: Option<Label>,
    /// The slots that are live at the label. It is also where a jump back to it polls.
    pub site: Site,
    pub body: Block,
}

/// As a statement, it serves blocks in which every jump goes forward.
#[derive(Debug)]
pub struct Segments(pub Box<[Segment]>);

/// The index of a segment. Paths in different segments are never merged.
#[derive(Clone, Copy, Flat)]
struct Position(#[flat(identity)] usize);

#[graph]
impl Segments {
    #[explode]
    #[inline(always)]
    fn find(&self, label: Label) -> Option<Position> {
        for (index, segment) in self.0.iter().enumerate() {
            if let Some(own) = segment.label
                && own.0 == label.0
            {
                return Some(Position(index));
            }
        }
        None
    }

    /// Gives the segment to go on with, or how the block ends.
    #[inline(always)]
    fn run(&self, frame: Frame, position: Position) -> Result<Position, Ending> {
        let segment = &self.0[position.0];
        frame.release(segment.site.live);
        match segment.body.run(frame) {
            Ok(Flow::Next) if position.0 + 1 < self.0.len() => Ok(Position(position.0 + 1)),
            Ok(Flow::Goto(label)) if let Some(target) = self.find(label) => Ok(target),
            other => Err(other),
        }
    }
}

#[graph]
impl Statement for Segments {
    /// Every path waits for its segment's turn, so those that come to one label are merged there.
    #[explode]
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        let mut next = Position(0);
        for index in 0..self.0.len() {
            if index == next.0 {
                match self.run(frame, next) {
                    Ok(position) => next = position,
                    Err(ending) => return ending,
                }
            }
        }
        unreachable!("the last segment ends the block")
    }
}

/// Serves blocks with a jump backward. The interpreter makes an iteration of each such jump, and keeps the target in a
/// slot. In compiled code the dispatch explodes into the block's own control flow.
#[derive(Debug)]
pub struct GotoLoop {
    pub segments: Segments,
    pub resumption: Slot,
    pub back_edge: Site,
}

#[graph]
impl GotoLoop {
    #[explode]
    fn resumption(&self, frame: Frame) -> Position {
        let wanted = frame.get(self.resumption).bits() as usize;
        for index in 1..self.segments.0.len() {
            if index == wanted {
                return Position(index);
            }
        }
        Position(0)
    }

    #[explode(merge)]
    pub(super) fn iterate(&self, frame: Frame) -> Outcome<Option<Ending>> {
        let mut current = None;
        loop {
            let Some(position) = current else {
                current = Some(self.resumption(frame));
                continue;
            };
            let next = match self.segments.run(frame, position) {
                Ok(next) => next,
                Err(ending) => return Ok(Some(ending)),
            };
            if next.0 <= position.0 {
                self.segments.0[next.0].site.back_edge(frame)?;
                if in_interpreter() {
                    frame.set(self.resumption, Value::integer(next.0 as i64));
                    return Ok(None);
                }
            }
            current = Some(next);
        }
    }
}
