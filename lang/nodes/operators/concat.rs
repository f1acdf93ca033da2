use crate::nodes::{calls::List, prelude::*};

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
        let joined = match frame.context().join(operands) {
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
