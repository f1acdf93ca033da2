//! `select(selector, ...)`, which reads the values where they are. A call would copy them all, each time round a loop.

use super::Invocation;
use crate::{
    nodes::prelude::*,
    runtime::{Arguments, Vm},
};
use std::mem::replace;
use trufa_pe::{Flat, in_interpreter, is_constant};

/// What a selector asks for.
#[derive(Clone, Copy, Flat)]
pub enum Selection {
    Count,
    /// The values after so many.
    After(usize),
}

#[graph]
impl Selection {
    /// Among so many values. There is none unless the selector is `#` or an integer in range.
    #[inline(always)]
    pub fn of(selector: Value, count: usize) -> Option<Selection> {
        if let Some(text) = selector.as_string() {
            return if let Some(b'#') = text.byte(0) { Some(Selection::Count) } else { None };
        }
        let position = selector.as_integer()?;
        let skipped = if position < 0 { count as i64 + position } else { position - 1 };
        if skipped < 0 { None } else { Some(Selection::After(skipped as usize)) }
    }

    #[inline(always)]
    pub fn first(self, values: Arguments) -> Value {
        match self {
            Selection::Count => Value::integer(values.count() as i64),
            Selection::After(skipped) => values.get(skipped).unwrap_or(Value::NIL),
        }
    }

    #[inline(always)]
    pub fn all(self, vm: &Vm, values: Arguments) -> Results {
        match self {
            Selection::Count => Results::one(self.first(values)),
            Selection::After(skipped) if skipped >= values.count() => Results::NONE,
            Selection::After(skipped) if in_interpreter() || is_constant(skipped) => {
                Results::of_arguments(vm, values.skip(skipped))
            }
            Selection::After(skipped) => Results::of_arguments_from(vm, values, skipped),
        }
    }
}

#[derive(Debug)]
pub struct Select {
    function: Operand,
    selector: Operand,
    selector_type: TypeProfile,
    /// How many arguments have names.
    parameters: usize,
    is_direct: ConditionProfile,
    /// For any other function or selector, and for hooks. It finds those two in its slots.
    call: Invocation,
}

impl Select {
    /// The call has one argument before `...`.
    pub fn new(mut call: Invocation, parameters: usize) -> Select {
        let function = replace(&mut call.callable.value, Operand::slot(call.site.live));
        let selector = replace(&mut call.arguments.fixed[0], Operand::slot(call.arguments.first));
        let (selector_type, is_direct) = Default::default();
        Select { function, selector, selector_type, parameters, is_direct, call }
    }
}

#[graph]
impl Select {
    /// Gives nothing if the call must be made.
    #[inline(always)]
    fn prepare(&self, frame: Frame) -> Outcome<Option<Selection>> {
        let (vm, base) = (frame.context(), self.call.site.live);
        frame.set(base, self.function.evaluate(frame)?);
        let selector = self.selector.evaluate(frame)?;
        self.selector_type.profile(selector);
        let is_plain = vm.is_select(frame.get(base)) && vm.has_no_hooks.holds();
        let selection = if is_plain { Selection::of(selector, self.values(frame).count()) } else { None };
        if self.is_direct.profile(selection.is_some()) {
            frame.release(base);
        } else {
            frame.set(base.plus(1), selector);
        }
        Ok(selection)
    }

    #[inline(always)]
    fn values(&self, frame: Frame) -> Arguments {
        frame.arguments().skip(self.parameters)
    }
}

#[graph]
impl Expression for Select {
    fn evaluate(&self, frame: Frame) -> Outcome {
        match self.prepare(frame)? {
            Some(selection) => Ok(selection.first(self.values(frame))),
            None => self.call.evaluate(frame),
        }
    }
}

#[graph]
impl Multiple for Select {
    #[inline(always)]
    fn expand(&self, frame: Frame) -> Outcome<Results> {
        match self.prepare(frame)? {
            Some(selection) => Ok(selection.all(frame.context(), self.values(frame))),
            None => self.call.expand(frame),
        }
    }
}
