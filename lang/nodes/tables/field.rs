//! `object.name`, and globals, which are fields of `_ENV`.

use super::{KeyCache, inheritance::Inheritance};
use crate::{
    nodes::{prelude::*, variables::Captured},
    runtime::Vm,
    tables::{Lookup, Table},
    values::Str,
};
use trufa_pe::{boundary, in_interpreter};

#[derive(Debug)]
pub struct FieldReader {
    key: Gc<Str>,
    cache: KeyCache,
    inheritance: Lazy<Inheritance>,
    site: Site,
}

impl FieldReader {
    /// The key is interned, and kept by the function's definition.
    pub fn new(key: Gc<Str>, site: Site) -> FieldReader {
        key.header().note_field_name();
        FieldReader { key, cache: KeyCache::default(), inheritance: Lazy::default(), site }
    }
}

#[graph]
impl FieldReader {
    #[inline(always)]
    pub fn read(&self, frame: Frame, object: Value) -> Outcome {
        if in_interpreter()
            && let Some(table) = object.as_table()
            && let Some(access) = self.cache.known(table)
            && let Some(value) = access.field(table)
            && !value.is_nil()
        {
            return Ok(value);
        }
        self.search(frame, object)
    }

    /// The interpreter finds a table's own field without coming here, and so without saving a register.
    #[inline(never)]
    fn search(&self, frame: Frame, object: Value) -> Outcome {
        self.look_up(frame, object)
    }

    /// As `read`, for a key that is likely to be inherited.
    #[inline(always)]
    pub fn look_up(&self, frame: Frame, mut object: Value) -> Outcome {
        if let Some(table) = object.as_table() {
            match self.cache.read(frame.context(), &self.site, table, self.key) {
                Lookup::Found(value) => return Ok(value),
                Lookup::Ask(last) => object = Value::table(last),
            }
        }
        self.inheritance.get().read(frame, &self.site, object, Value::string(self.key), Some(self.key))
    }
}

#[derive(Debug)]
pub struct Field<Object> {
    pub object: Object,
    pub reader: FieldReader,
}

#[graph]
impl<Object: Expression> Expression for Field<Object> {
    fn evaluate(&self, frame: Frame) -> Outcome {
        self.reader.read(frame, self.object.evaluate(frame)?)
    }
}

/// A field of a captured variable, which spares the interpreter a call.
#[derive(Debug)]
pub struct Global {
    pub environment: Captured,
    pub reader: FieldReader,
}

#[graph]
impl Expression for Global {
    fn evaluate(&self, frame: Frame) -> Outcome {
        self.reader.read(frame, self.environment.get(frame))
    }
}

#[derive(Debug)]
pub struct FieldWriter {
    key: Gc<Str>,
    cache: KeyCache,
    /// A chunk's top level defines a function here, so the table is a module or a class.
    defines: bool,
    unusual: BranchProfile,
    inheritance: Lazy<Inheritance>,
    site: Site,
}

impl FieldWriter {
    /// The key is interned, and kept by the function's definition.
    pub fn new(key: Gc<Str>, defines: bool, site: Site) -> FieldWriter {
        FieldWriter {
            key,
            cache: KeyCache::default(),
            defines,
            unusual: BranchProfile::default(),
            inheritance: Lazy::default(),
            site,
        }
    }
}

#[graph]
impl FieldWriter {
    #[inline(always)]
    pub fn write(&self, frame: Frame, object: Value, value: Value) -> Outcome<()> {
        let vm = frame.context();
        if !self.defines
            && let Some(table) = object.as_table()
        {
            let is_done = match self.cache.find(vm, &self.site, table, self.key, true) {
                Some(access) => access.is_unintercepted(table) && access.write(vm, table, value),
                None => write_any(vm, table, self.key, value),
            };
            if is_done {
                return Ok(());
            }
        }
        self.unusual.enter();
        self.write_slowly(frame, object, value)
    }

    #[inline(never)]
    fn write_slowly(&self, frame: Frame, object: Value, value: Value) -> Outcome<()> {
        let (vm, key) = (frame.context(), Value::string(self.key));
        let Some(table) = object.as_table() else {
            self.inheritance.get().intercept(frame, &self.site, object, key, value)?;
            return Ok(());
        };
        if self.defines {
            table.make_singleton(vm);
        }
        if table.metatable().is_none()
            || !table.get_field(self.key).is_nil()
            || !self.inheritance.get().intercept(frame, &self.site, object, key, value)?
        {
            table.set_field(vm, self.key, value);
        }
        Ok(())
    }
}

#[boundary(writes(Table, crate::tables::Fields, crate::tables::Overflow, crate::heap::Header), invalidates)]
#[inline(never)]
fn write_any(vm: &Vm, table: Gc<Table>, key: Gc<Str>, value: Value) -> bool {
    let access = vm.shapes.access(vm, table.shape(), key);
    access.prepare_to_add(vm);
    access.is_unintercepted(table) && access.write(vm, table, value)
}

/// `object.name = value`.
#[derive(Debug)]
pub struct SetField<P> {
    pub operands: P,
    pub writer: FieldWriter,
}

#[graph]
impl<P: Operands> Statement for SetField<P> {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        let (object, value) = self.operands.evaluate(frame)?;
        self.writer.write(frame, object, value)?;
        Ok(Flow::Next)
    }
}
