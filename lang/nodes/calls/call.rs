//! `f(…)` and `object:method(…)`, as an expression, a list, a statement or a tail call.

use super::{CallSite, List, Metamethod, list::Evaluated};
use crate::{
    nodes::{prelude::*, tables::FieldReader},
    runtime::Exit,
    values::Function,
};

/// A tail call is an ordinary call under a hidden frame, until so many follow each other. Then the stack is unwound to
/// the trampoline. The number is within what a processor's return predictor holds.
const MOST_NESTED_TAIL_CALLS: usize = 12;

/// What is called.
#[derive(Debug)]
pub struct Callable {
    /// The function, or the object of a method call.
    pub value: Operand,
    pub method: Option<Box<FieldReader>>,
}

/// The function is parked in the site's first free slot, and the arguments follow it.
#[derive(Debug)]
pub struct Invocation {
    pub callable: Callable,
    pub arguments: List,
    pub call_site: CallSite,
    pub spilled: BranchProfile,
    pub metamethod: Lazy<Metamethod>,
    pub site: Site,
}

#[graph]
impl Invocation {
    /// Gives the function, and where the arguments are. A count includes the object of a method call.
    #[inline(always)]
    fn prepare(&self, frame: Frame) -> Outcome<(Value, Evaluated)> {
        let (base, mut callee) = (self.site.live, self.callable.value.evaluate(frame)?);
        frame.set(base, callee);
        if let Some(method) = self.callable.method.as_ref() {
            let object = callee;
            callee = method.look_up(frame, object)?;
            frame.set(base, callee);
            frame.set(base.plus(1), object);
        }
        Ok(match self.arguments.evaluate_arguments(frame)? {
            Evaluated::InFrame(count) => {
                (callee, Evaluated::InFrame(count + (self.arguments.first.0 - base.0 - 1) as usize))
            }
            Evaluated::Spilled(rest) => {
                self.spilled.enter();
                (callee, Evaluated::Spilled(self.arguments.gather(frame, base, rest)))
            }
        })
    }

    /// The `__call` function of a value that is none itself. The value is then the first argument.
    #[inline(never)]
    fn handler(&self, frame: Frame, callee: Value) -> Option<Gc<Function>> {
        self.metamethod.get().find(frame, &self.site, Event::Call, callee).as_function()
    }

    #[inline(never)]
    fn call_object(&self, frame: Frame, callee: Value, count: usize) -> Outcome<Results> {
        let (site, base) = (&self.site, self.site.live);
        match self.handler(frame, callee) {
            Some(handler) => self.call_site.call_function(frame, site, handler, frame.outgoing(base, count + 1)),
            None => self.call_site.call(frame, site, callee, frame.outgoing(base.plus(1), count)),
        }
    }

    #[inline(always)]
    fn call(&self, frame: Frame) -> Outcome<Results> {
        let results = match self.prepare(frame)? {
            (callee, Evaluated::InFrame(count)) => match callee.as_function() {
                Some(function) => {
                    let arguments = frame.outgoing(self.site.live.plus(1), count);
                    self.call_site.call_function(frame, &self.site, function, arguments)?
                }
                None => self.call_object(frame, callee, count)?,
            },
            (_, Evaluated::Spilled(call)) => self.site.at(frame).call_list(call)?,
        };
        frame.release(self.site.live);
        Ok(results)
    }
}

#[graph]
impl Expression for Invocation {
    fn evaluate(&self, frame: Frame) -> Outcome {
        Ok(self.call(frame)?.first)
    }
}

#[graph]
impl Multiple for Invocation {
    #[inline(always)]
    fn expand(&self, frame: Frame) -> Outcome<Results> {
        self.call(frame)
    }
}

#[graph]
impl Statement for Invocation {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        self.call(frame)?;
        Ok(Flow::Next)
    }
}

/// `return f(…)`.
#[derive(Debug)]
pub struct TailCall {
    pub invocation: Invocation,
    /// Where the frame waits once it is as good as gone.
    pub replaced: Site,
    pub unwinds: BranchProfile,
}

#[graph]
impl TailCall {
    #[inline(never)]
    fn enter_handler(&self, frame: Frame, handler: Gc<Function>, count: usize) -> Exit {
        let site = &self.invocation.site;
        self.invocation.call_site.enter(
            frame,
            site,
            Some(&self.replaced),
            handler,
            frame.outgoing(site.live, count + 1),
        )
    }
}

#[graph]
impl Statement for TailCall {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        let (site, base) = (&self.invocation.site, self.invocation.site.live);
        let (callee, arguments) = self.invocation.prepare(frame)?;
        let exit = match (callee.as_function(), arguments) {
            (Some(function), Evaluated::InFrame(count)) if frame.callee().tail_calls < MOST_NESTED_TAIL_CALLS => {
                let arguments = frame.outgoing(base.plus(1), count);
                self.invocation.call_site.enter(frame, site, Some(&self.replaced), function, arguments)
            }
            (None, Evaluated::InFrame(count))
                if frame.callee().tail_calls < MOST_NESTED_TAIL_CALLS
                    && let Some(handler) = self.invocation.handler(frame, callee) =>
            {
                self.enter_handler(frame, handler, count)
            }
            (_, Evaluated::InFrame(count)) => {
                self.unwinds.enter();
                let call = Results::of_arguments_from(frame.context(), frame.outgoing(base, count + 1), 0);
                site.at(frame).tail_call_list(call)
            }
            (_, Evaluated::Spilled(call)) => site.at(frame).tail_call_list(call),
        };
        match exit {
            Exit::Return(results) if frame.context().has_no_hooks.holds() || !is_builtin(callee) => {
                Ok(Flow::Returned(results))
            }
            Exit::Return(results) => Ok(Flow::Returned(site.leave(frame, results)?)),
            Exit::TailCall(call) => Ok(Flow::TailCall(call)),
            Exit::Error => Err(Unwind),
        }
    }
}

/// A built-in function does not replace its caller, which therefore has a return of its own for a hook to see.
#[graph]
fn is_builtin(callee: Value) -> bool {
    match callee.as_function() {
        Some(function) => function.prototype().is_builtin,
        None => false,
    }
}
