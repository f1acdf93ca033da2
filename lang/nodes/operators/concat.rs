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
    pub site: Site,
}

#[graph]
impl Expression for Concat {
    fn evaluate(&self, frame: Frame) -> Outcome {
        self.operands.adjust(frame, self.count)?;
        let operands = frame.outgoing(self.operands.first, self.count);
        let joined = match join(frame.context(), operands) {
            Some(string) => Value::string(string),
            None => {
                self.general.enter();
                self.site.at(frame).concatenate(operands)?
            }
        };
        frame.release(self.operands.first);
        Ok(joined)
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
