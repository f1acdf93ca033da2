//! Makes a function of one node, and shows in which tier each call of it ends.

use crate::bytecode::{Function, Instance, Machine, Outcome, Site, Value};
use std::{cell::Cell, fmt};
use trufa_pe::{graph, in_interpreter};
use trufa_truffle::{CallTarget, Frame, Jit, Narrow, Options, Root};

/// Far more calls than `Jit::Eager` needs, even after several invalidations.
pub const WARMING_CALLS: usize = 100;

pub fn modes() -> [Options; 5] {
    [(Jit::Off, false), (Jit::On, false), (Jit::Eager, false), (Jit::On, true), (Jit::Eager, true)]
        .map(|(jit, stress_deoptimization)| Options { jit, stress_deoptimization, ..Options::default() })
}

pub fn eager() -> Options {
    Options { jit: Jit::Eager, ..Options::default() }
}

pub fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// It may use two slots, and must write each before it reads it.
#[graph]
pub trait Node: 'static {
    fn execute(&self, frame: Frame<Machine>, argument: Value) -> Value;
}

/// A result, by where the call was when it ended. One that deoptimizes ends interpreted.
#[derive(Debug, PartialEq)]
pub enum Ended {
    Interpreted(Value),
    Compiled(Value),
}

pub fn interpreted(number: i64) -> Ended {
    Ended::Interpreted(Value::integer(number))
}

pub fn compiled(number: i64) -> Ended {
    Ended::Compiled(Value::integer(number))
}

struct Tree<N: Node> {
    node: &'static N,
    ended_compiled: &'static Cell<bool>,
}

#[graph]
impl<N: Node> Root<Machine> for Tree<N> {
    fn execute(&self, frame: Frame<Machine>) -> Outcome {
        let result = self.node.execute(frame, frame.arguments().get(0).unwrap_or(Value::integer(0)));
        self.ended_compiled.set(!in_interpreter());
        Ok(result)
    }
}

impl<N: Node> fmt::Debug for Tree<N> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(std::any::type_name::<N>())
    }
}

pub struct Subject<N: Node> {
    pub node: &'static N,
    pub instance: &'static Instance,
    pub function: Function,
    pub ended_compiled: &'static Cell<bool>,
}

impl<N: Node> Subject<N> {
    pub fn new(node: N) -> Self {
        Subject::within(Instance::new(eager(), &[]), node, |target| target)
    }

    pub fn within(
        instance: &'static Instance,
        node: N,
        adjust: fn(CallTarget<Machine>) -> CallTarget<Machine>,
    ) -> Self {
        let (node, ended_compiled) = (leak(node), leak(Cell::new(false)));
        let (root, site) = (Box::new(Tree { node, ended_compiled }), leak(Site { function: "subject", position: 0 }));
        // SAFETY: nodes keep to what `Node` asks, and everything is leaked.
        let target = unsafe { CallTarget::new(instance, &instance.runtime, root, 2, Some(1), site) };
        Subject { node, instance, function: leak(adjust(target)), ended_compiled }
    }

    pub fn call_with(&self, argument: Value) -> Ended {
        let result = self.instance.call(self.function, argument).unwrap();
        if self.ended_compiled.get() { Ended::Compiled(result) } else { Ended::Interpreted(result) }
    }

    pub fn call(&self, argument: i64) -> Ended {
        self.call_with(Value::integer(argument))
    }

    /// Calls it until it has code for this argument.
    pub fn warm_with(&self, argument: Value) -> Ended {
        (0..WARMING_CALLS).for_each(|_| _ = self.call_with(argument));
        self.call_with(argument)
    }

    pub fn warm(&self, argument: i64) -> Ended {
        self.warm_with(Value::integer(argument))
    }
}

#[graph]
pub fn number(value: Value) -> i64 {
    <i64 as Narrow<Value>>::exact(value).unwrap_or(0)
}
