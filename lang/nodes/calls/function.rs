//! The root of a Lua function.

use super::ReturnOne;
use crate::{
    nodes::{control::Block, prelude::*, variables::Enclose},
    runtime::{Exit, Lua},
};
use trufa_pe::in_interpreter;
use trufa_truffle::Root;

#[derive(Debug)]
pub struct FunctionRoot {
    /// The type of each, and they take the first slots.
    pub parameters: Box<[TypeProfile]>,
    pub is_vararg: bool,
    pub captured: Box<[Enclose]>,
    pub too_few_arguments: BranchProfile,
    pub body: Block,
    /// The commonest last statement is held apart, which spares the interpreter a call.
    pub result: Option<LastReturn>,
    /// Where hooks see the call.
    pub start: Site,
    /// Where they see the last line and the return, if the body runs to its end.
    pub end: Site,
    /// Where they see a return that has had variables to close.
    pub exit: Site,
}

#[derive(Debug)]
pub struct LastReturn(pub Site, pub ReturnOne);

#[graph]
impl FunctionRoot {
    #[explode]
    #[inline(always)]
    fn take_arguments(&self, frame: Frame) {
        let arguments = frame.arguments();
        let given = match arguments.first(self.parameters.len()) {
            Some(named) => named,
            None => {
                self.too_few_arguments.enter();
                arguments
            }
        };
        for (index, tag) in self.parameters.iter().enumerate() {
            let argument = given.get(index).unwrap_or(Value::NIL);
            tag.profile(argument);
            frame.set(Slot(index as u32), argument);
        }
        if !self.is_vararg {
            frame.release_arguments();
        }
        Enclose::all(&self.captured, frame);
    }

    #[inline(always)]
    fn run(&self, frame: Frame) -> Outcome<Exit> {
        self.take_arguments(frame);
        self.start.enter(frame)?;
        let flow = match (self.body.run(frame)?, self.result.as_ref()) {
            (Flow::Next, Some(last)) => {
                last.0.step(frame)?;
                last.1.execute(frame)?
            }
            (flow, _) => flow,
        };
        let results = match flow {
            Flow::Return(results) => self.exit.leave(frame, results)?,
            Flow::Returned(results) => results,
            Flow::TailCall(call) => return Ok(Exit::TailCall(call)),
            _ => {
                self.end.step(frame)?;
                self.end.leave(frame, Results::NONE)?
            }
        };
        if in_interpreter() {
            self.start.definition.result_type.profile(results.first);
        }
        Ok(Exit::Return(results))
    }
}

#[graph]
impl Root<Lua> for FunctionRoot {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Exit {
        match self.run(frame) {
            Ok(exit) => exit,
            Err(Unwind) => Exit::Error,
        }
    }
}
