use super::operation::{Fallback, Operation};
use crate::{
    nodes::{calls::List, prelude::*},
    runtime::{Arguments, Vm},
    values::Str,
};
use trufa_pe::boundary;

/// `a .. b .. c`. A run of strings and numbers is joined in one allocation.
#[derive(Debug)]
pub struct Concat {
    pub operands: List,
    pub count: usize,
    pub general: BranchProfile,
    pub fallback: Fallback,
}

#[graph]
impl Expression for Concat {
    fn evaluate(&self, frame: Frame) -> Outcome {
        self.operands.adjust(frame, self.count)?;
        let operands = frame.outgoing(self.operands.first, self.count);
        let joined = if let Some(result) = self.overloaded(frame, operands)? {
            result
        } else if let Some(string) = join(frame.context(), operands) {
            Value::string(string)
        } else {
            self.general.enter();
            self.fallback.site(frame).at(frame).concatenate(operands)?
        };
        frame.release(self.operands.first);
        Ok(joined)
    }
}

#[graph]
impl Concat {
    /// What the metamethod of one of two operands gives, at a site that has met such an operand before.
    #[inline(always)]
    fn overloaded(&self, frame: Frame, operands: Arguments) -> Outcome<Option<Value>> {
        match (self.general.was_entered() && self.count == 2, operands.get(0), operands.get(1)) {
            (true, Some(a), Some(b)) if a.as_table().is_some() || b.as_table().is_some() => {
                Operation { frame, fallback: &self.fallback }.try_overload(Event::Concat, a, b)
            }
            _ => Ok(None),
        }
    }
}

/// The values as one string, if they are all strings and numbers and there is the memory.
#[boundary(allocates)]
#[inline]
fn join(vm: &Vm, operands: Arguments) -> Option<Gc<Str>> {
    match operands.cells() {
        [a, b] if let Some((a, b)) = a.get().as_string().zip(b.get().as_string()) => vm.strings.try_append(a, b),
        values => vm.strings.try_concatenate(values),
    }
}
