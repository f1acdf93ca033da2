use crate::nodes::{calls::Metamethod, prelude::*};

/// `#a`.
#[derive(Debug)]
pub struct Length {
    pub operand: Operand,
    pub reader: LengthReader,
    pub site: Site,
}

#[graph]
impl Expression for Length {
    fn evaluate(&self, frame: Frame) -> Outcome {
        self.reader.read(frame, &self.site, self.operand.evaluate(frame)?)
    }
}

/// The caches of one `#`.
#[derive(Debug, Default)]
pub struct LengthReader {
    table: BranchProfile,
    string: BranchProfile,
    metamethod: Lazy<Metamethod>,
    general: BranchProfile,
}

#[graph]
impl LengthReader {
    #[inline(always)]
    pub fn read(&self, frame: Frame, site: &Site, value: Value) -> Outcome {
        if let Some(table) = value.as_table() {
            self.table.enter();
            if table.metatable().is_none() || self.metamethod.get().find(frame, site, Event::Length, value).is_nil() {
                return Ok(Value::integer(table.length()));
            }
        } else if let Some(string) = value.as_string() {
            self.string.enter();
            return Ok(Value::integer(string.length() as i64));
        }
        self.general.enter();
        let handler = self.metamethod.get().find(frame, site, Event::Length, value);
        if handler.is_nil() {
            site.at(frame).length(value)
        } else {
            self.metamethod.get().call(frame, site, handler, value, value)
        }
    }
}
