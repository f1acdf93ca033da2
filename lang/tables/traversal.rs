//! `next`. The order is the array part from 1 up, then 0, the fields, and the hash part.
//!
//! A *position* has the part in its high half, and the next place to look in its low half. Any number is a valid one.

use super::{Table, integer_key};
use crate::{runtime::Vm, values::Value};
use trufa_pe::{Flat, graph};

const FIELDS: u64 = 1 << 32;
const HASHED: u64 = 2 << 32;

/// An entry, and the position after it.
#[derive(Clone, Copy, Flat)]
pub struct Step {
    pub position: u64,
    pub key: Value,
    pub value: Value,
}

#[graph]
impl Table {
    /// The first entry from this position on. The first position is zero.
    #[inline(always)]
    pub fn step(&self, position: u64) -> Option<Step> {
        if let Some(value) = self.element(position as i64 + 1)
            && !value.is_nil()
        {
            return Some(Step { position: position + 1, key: Value::integer(position as i64 + 1), value });
        }
        self.search(position)
    }

    #[boundary(reads)]
    #[inline(never)]
    fn search(&self, start: u64) -> Option<Step> {
        let found = |position: u64, key: Value, value: Value| {
            (!value.is_nil()).then_some(Step { position: position + 1, key, value })
        };
        let (tags, shape) = (self.tags(), self.shape());
        if start < tags.len() as u64 {
            let filled = tags.iter().enumerate().skip(start as usize + 1).find(|(_, tag)| tag.get() != 0);
            let (position, index) = filled.map_or((tags.len() - 1, 0), |(index, _)| (index - 1, index as i64));
            if let step @ Some(_) = found(position as u64, index.into(), self.element(index)?) {
                return step;
            }
        }
        for index in start.saturating_sub(FIELDS) as usize..shape.field_count() {
            let value = self.fields.cell(index).get();
            if !value.is_nil() {
                return found(FIELDS + index as u64, shape.key(index)?.into(), value);
            }
        }
        let hash = self.hash.get()?;
        let first = if start > HASHED { start - HASHED } else { hash.first.get().into() };
        (first..).zip(hash.used().get(first as usize..)?).find_map(|(index, entry)| {
            let (key, value) = entry.get().pair()?;
            if start <= HASHED {
                hash.first.set(index as u32);
            }
            found(HASHED + index, key, value)
        })
    }

    /// The position after a key, unless the table has never had it.
    #[boundary(reads)]
    pub fn position_after(&self, vm: &Vm, key: Value) -> Option<u64> {
        let hashed = |key: Value| Some(HASHED + self.hash.get()?.find(key)? as u64 + 1);
        if let Some(string) = key.as_string() {
            let string = vm.strings.existing_key(string)?;
            return self
                .shape()
                .position(string)
                .map(|index| FIELDS + index as u64 + 1)
                .or_else(|| hashed(string.into()));
        }
        match integer_key(key) {
            _ if key.is_nil() => Some(0),
            Some(0) if self.has_element(0) => Some(FIELDS),
            Some(index) if self.has_element(index) => Some(index as u64),
            Some(index) => hashed(index.into()),
            None => hashed(key),
        }
    }
}

impl Table {
    /// The keys and values. Entries may be cleared on the way.
    pub fn entries(&self) -> impl Iterator<Item = (Value, Value)> {
        let mut position = 0;
        std::iter::from_fn(move || {
            let step = self.step(position)?;
            position = step.position;
            Some((step.key, step.value))
        })
    }
}
