//! `{ … }`.

use super::IndexWriter;
use crate::{
    nodes::{
        calls::{Evaluated, List},
        prelude::*,
    },
    runtime::{Arguments, Vm},
    tables::{Shape, Table},
    values::Str,
};
use std::cell::Cell;
use trufa_pe::{Final, boundary, in_interpreter};

/// The most room that a site leaves for fields to come.
const MOST_SLACK: usize = 24;

/// A constructor whose keys are all names, and few. The values are evaluated first, so the table is allocated once, at
/// its final size, and filled without a barrier.
#[derive(Debug)]
pub struct Constructor {
    values: List,
    /// For each fixed value, whether it has a name. The others are items.
    is_named: Box<[bool]>,
    named: usize,
    shape: Gc<Shape>,
    /// How many fields the tables of this site go on to get.
    slack: Final<usize>,
    /// The last table that the interpreter made here, and the count of collections then. It is valid until the next.
    sample: Cell<Option<(Gc<Table>, u64)>>,
}

impl Constructor {
    /// The shape has the names in order, and is kept by the function's definition.
    pub fn new(values: List, is_named: Box<[bool]>, shape: Gc<Shape>) -> Constructor {
        Constructor { values, is_named, named: shape.inline(), shape, slack: Final::new(0), sample: Cell::new(None) }
    }
}

/// How many values are in slots. Paths with different counts stay apart, since a loop is unrolled for each.
#[derive(Clone, Copy, trufa_pe::Flat)]
struct Count(#[flat(discriminant)] usize);

#[graph]
impl Expression for Constructor {
    #[explode]
    fn evaluate(&self, frame: Frame) -> Outcome {
        let vm = frame.context();
        let evaluated = self.values.evaluate(frame)?;
        let count = if let Evaluated::InFrame(count) = evaluated { Count(count) } else { Count(self.is_named.len()) };
        if in_interpreter() {
            self.learn(vm);
        }
        let table = Table::with_shape(vm, self.shape, self.named, self.slack.get());
        if count.0 > self.named {
            table.make_list(vm, count.0 - self.named);
        }
        let mut fields = 0;
        for index in 0..count.0 {
            let value = frame.get(self.values.first.plus(index));
            if index < self.is_named.len() && self.is_named[index] {
                table.set_inline_field(fields, value);
                fields += 1;
            } else {
                table.set_element(vm, (index - fields + 1) as i64, value);
            }
        }
        frame.release(self.values.first);
        if let Evaluated::Spilled(rest) = evaluated {
            append(vm, table, count.0 - self.named + 1, rest);
        }
        if in_interpreter() {
            self.watch(vm, table);
        }
        Ok(Value::table(table))
    }
}

#[graph]
impl Constructor {
    /// Code that was compiled with less slack stays right, so this invalidates nothing.
    #[boundary(writes(Constructor))]
    #[inline(always)]
    fn learn(&self, vm: &Vm) {
        if let Some((last, _)) =
            self.sample.get().filter(|(_, collections)| *collections == vm.heap.pacing.collections())
        {
            self.slack.set((last.shape().field_count() - self.named).clamp(self.slack.get(), MOST_SLACK));
        }
    }

    #[boundary(writes(Constructor))]
    #[inline(always)]
    fn watch(&self, vm: &Vm, table: Gc<Table>) {
        self.sample.set(Some((table, vm.heap.pacing.collections())));
    }
}

#[boundary(writes(Table, crate::heap::Header, crate::tables::Elements, crate::tables::Tags, crate::tables::Border))]
fn append(vm: &Vm, table: Gc<Table>, first: usize, values: Results) {
    table.set_list(vm, first, (0..values.count).map(|index| values.get(vm, index)));
}

/// In any other constructor, a batch of items. Like the reference, it stores them after the keyed fields among them.
#[derive(Debug)]
pub struct AppendItems {
    pub table: Slot,
    /// The key of the first.
    pub first: usize,
    /// So many are already in the slots after the table.
    pub count: usize,
    /// The last key that the constructor is known to have.
    pub last: usize,
    pub rest: Option<Box<dyn Multiple>>,
}

#[graph]
impl Statement for AppendItems {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        let rest = match self.rest.as_ref() {
            Some(rest) => rest.expand(frame)?,
            None => Results::NONE,
        };
        let (vm, items) = (frame.context(), frame.outgoing(self.table.plus(1), self.count));
        let Some(table) = frame.get(self.table).as_table() else { unreachable!("the slot holds the new table") };
        append_batch(vm, table, self.first, self.last, items, rest);
        frame.release(self.table.plus(1));
        Ok(Flow::Next)
    }
}

#[boundary(runs_guest)]
fn append_batch(vm: &Vm, table: Gc<Table>, first: usize, last: usize, items: Arguments, rest: Results) {
    if last > 0 {
        table.reserve(vm, last);
    }
    append(vm, table, first, rest.after(vm, items));
}

/// In any other constructor, a keyed field.
#[derive(Debug)]
pub struct RawStore<P> {
    pub table: Slot,
    /// The key and the value.
    pub operands: P,
    /// The key again, if it is to be a field of the shape.
    pub name: Option<Gc<Str>>,
    pub writer: IndexWriter,
    pub site: Site,
}

#[graph]
impl<P: Operands> Statement for RawStore<P> {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Outcome<Flow> {
        let (key, value) = self.operands.evaluate(frame)?;
        let Some(table) = frame.get(self.table).as_table() else { unreachable!("the slot holds the new table") };
        match self.name {
            Some(name) => table.set_field(frame.context(), name, value),
            None => self.writer.raw(frame, &self.site, table, key, value)?,
        }
        Ok(Flow::Next)
    }
}
