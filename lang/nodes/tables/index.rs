//! `object[key]`.

use super::inheritance::Inheritance;
use crate::{nodes::prelude::*, tables::Table};
use trufa_pe::{in_interpreter, is_constant};

/// The caches of one read.
#[derive(Debug, Default)]
pub struct IndexReader {
    integer: BranchProfile,
    beyond_array: BranchProfile,
    element_type: TypeProfile,
    other_key: BranchProfile,
    has_metatable: BranchProfile,
    inheritance: Lazy<Inheritance>,
}

#[graph]
impl IndexReader {
    /// Unless the value's type is known, the test for a metatable comes before the one for nil, since it can leave a loop.
    #[inline(always)]
    pub fn read(&self, frame: Frame, site: &Site, object: Value, key: Value) -> Outcome {
        if let Some(table) = object.as_table() {
            let value = self.raw(frame, table, key);
            if (is_constant(value.is_nil()) && !value.is_nil()) || table.metatable().is_none() {
                return Ok(value);
            }
            self.has_metatable.enter();
            if !value.is_nil() {
                return Ok(value);
            }
        }
        self.inherit(frame, site, object, key)
    }

    /// The interpreter's short way to an element that is there. It calls nothing, and so saves no register.
    #[inline(always)]
    fn read_element(&self, object: Value, key: Value) -> Option<Value> {
        let table = object.as_table()?;
        let value = table.element(key.as_integer()?)?;
        if value.is_nil() || table.metatable().is_some() || !self.element_type.admits(value) {
            None
        } else {
            Some(value)
        }
    }

    #[inline(never)]
    fn inherit(&self, frame: Frame, site: &Site, object: Value, key: Value) -> Outcome {
        self.inheritance.get().read(frame, site, object, key, None)
    }

    /// `rawget`.
    #[inline(always)]
    pub fn raw(&self, frame: Frame, table: Gc<Table>, key: Value) -> Value {
        let Some(index) = key.as_integer() else {
            self.other_key.enter();
            return table.raw_get(frame.context(), key);
        };
        self.integer.enter();
        if !table.has_element(index) {
            self.beyond_array.enter();
        }
        let value = table.get_integer(index);
        self.element_type.profile(value);
        value
    }
}

#[derive(Debug)]
pub struct Index<P> {
    pub operands: P,
    pub reader: IndexReader,
    pub site: Site,
}

#[graph]
impl<P: Operands> Expression for Index<P> {
    fn evaluate(&self, frame: Frame) -> Outcome {
        let (object, key) = self.operands.evaluate(frame)?;
        if in_interpreter()
            && let Some(value) = self.reader.read_element(object, key)
        {
            return Ok(value);
        }
        self.read(frame, object, key)
    }
}

#[graph]
impl<P: Operands> Index<P> {
    #[inline(never)]
    fn read(&self, frame: Frame, object: Value, key: Value) -> Outcome {
        self.reader.read(frame, &self.site, object, key)
    }
}

/// The caches of one write.
#[derive(Debug, Default)]
pub struct IndexWriter {
    integer: BranchProfile,
    beyond_array: BranchProfile,
    other_key: BranchProfile,
    has_metatable: BranchProfile,
    old_value: IndexReader,
    inheritance: Lazy<Inheritance>,
}

#[graph]
impl IndexWriter {
    #[inline(always)]
    fn assign(&self, frame: Frame, site: &Site, object: Value, key: Value, value: Value) -> Outcome<Flow> {
        if !(in_interpreter() && self.write_element(frame, object, key, value)) {
            self.write_apart(frame, site, object, key, value)?;
        }
        Ok(Flow::Next)
    }

    #[inline(never)]
    fn write_apart(&self, frame: Frame, site: &Site, object: Value, key: Value, value: Value) -> Outcome<()> {
        self.write(frame, site, object, key, value)
    }

    #[inline(always)]
    pub fn write(&self, frame: Frame, site: &Site, object: Value, key: Value, value: Value) -> Outcome<()> {
        let Some(table) = object.as_table() else {
            self.inheritance.get().intercept(frame, site, object, key, value)?;
            return Ok(());
        };
        if table.metatable().is_some() {
            self.has_metatable.enter();
            if self.old_value.raw(frame, table, key).is_nil()
                && self.inheritance.get().intercept(frame, site, object, key, value)?
            {
                return Ok(());
            }
        }
        self.raw(frame, site, table, key, value)
    }

    /// The interpreter's short way into the array part. Says whether it has served.
    #[inline(always)]
    fn write_element(&self, frame: Frame, object: Value, key: Value, value: Value) -> bool {
        let (Some(table), Some(index)) = (object.as_table(), key.as_integer()) else { return false };
        self.integer.was_entered() && table.metatable().is_none() && table.set_element(frame.context(), index, value)
    }

    /// `rawset`.
    #[inline(always)]
    pub fn raw(&self, frame: Frame, site: &Site, table: Gc<Table>, key: Value, value: Value) -> Outcome<()> {
        let Some(index) = key.as_integer() else {
            self.other_key.enter();
            return site.at(frame).raw_set(table, key, value);
        };
        self.integer.enter();
        if !table.has_element(index) {
            self.beyond_array.enter();
            if !table.may_store(frame.context(), key, value) {
                site.at(frame).find_room(table, key, value)?;
            }
        }
        table.set_integer(frame.context(), index, value);
        Ok(())
    }
}

/// `object[key] = value`. Whichever of the object and the key is not stable is parked while the value is evaluated.
#[derive(Debug)]
pub struct SetIndex {
    pub object: Operand,
    pub key: Operand,
    pub value: Operand,
    /// These come first, and fill the slots that the other operands then name.
    pub parked: Box<[Operand]>,
    pub writer: IndexWriter,
    pub site: Site,
}

#[graph]
impl Statement for SetIndex {
    #[explode]
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        for (index, operand) in self.parked.iter().enumerate() {
            frame.set(self.site.live.plus(index), operand.evaluate(frame)?);
        }
        let value = self.value.evaluate(frame)?;
        let (object, key) = (self.object.evaluate(frame)?, self.key.evaluate(frame)?);
        frame.release(self.site.live);
        self.writer.assign(frame, &self.site, object, key, value)
    }
}

/// The same for a value that is a local or a constant, so that nothing waits for it.
#[derive(Debug)]
pub struct SetIndexToStable<P> {
    pub operands: P,
    pub value: Operand,
    pub writer: IndexWriter,
    pub site: Site,
}

#[graph]
impl<P: Operands> Statement for SetIndexToStable<P> {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        let (object, key) = self.operands.evaluate(frame)?;
        self.writer.assign(frame, &self.site, object, key, self.value.stable_value(frame))
    }
}
