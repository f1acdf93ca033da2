//! `function … end`.

use crate::{
    nodes::prelude::*,
    values::{Function, Prototype},
};

#[derive(Debug)]
pub struct Closure {
    pub prototype: Gc<Prototype>,
}

#[graph]
impl Expression for Closure {
    #[explode]
    fn evaluate(&self, frame: Frame) -> Outcome {
        let function = Function::new(frame.context().heap, self.prototype, self.prototype.captures.len());
        for (index, captured) in self.prototype.captures.iter().enumerate() {
            function.capture(index, captured.cell(frame));
        }
        Ok(Value::function(function))
    }
}
