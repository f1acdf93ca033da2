//! Tables.

use super::{Integer, prelude::*};
use std::marker::PhantomData;

/// A handle on a table. It compares by identity.
#[derive(Clone, PartialEq)]
pub struct Table(pub(super) Handle);

/// The keys and values of a table, without `__pairs`. Existing keys may be changed or cleared on the way.
pub struct TablePairs<'a, K, V> {
    table: &'a Table,
    /// Nothing once it has ended.
    position: Option<u64>,
    types: PhantomData<(K, V)>,
}

/// The values of a table from index 1 up to the first nil, without `__index`.
pub struct TableSequence<'a, V> {
    table: &'a Table,
    index: Option<Integer>,
    types: PhantomData<V>,
}

impl Table {
    /// `table[key]`.
    #[inline]
    pub fn get<V: FromLua>(&self, key: impl IntoLua) -> Result<V> {
        self.0.get(key, true)
    }

    /// `table[key] = value`.
    #[inline]
    pub fn set(&self, key: impl IntoLua, value: impl IntoLua) -> Result<()> {
        self.0.set(key, value, true)
    }

    /// `table[key] ~= nil`.
    pub fn contains_key(&self, key: impl IntoLua) -> Result<bool> {
        Ok(self.get::<Option<bool>>(key)?.is_some())
    }

    /// `table[#table + 1] = value`.
    pub fn push(&self, value: impl IntoLua) -> Result<()> {
        self.set(self.len()?.wrapping_add(1), value)
    }

    /// Removes and gives `table[#table]`.
    pub fn pop<V: FromLua>(&self) -> Result<V> {
        self.take(self.len()?, true)
    }

    /// Removes a key. Elements after an index move down, as with `table.remove`.
    pub fn remove(&self, key: impl IntoLua) -> Result<()> {
        self.remove_among(key, self.len()?, true)
    }

    /// `#table`.
    pub fn len(&self) -> Result<Integer> {
        self.with(|session, table| match table.metatable() {
            None => Ok(table.length()),
            Some(_) => Integer::from_raw(session.run(|at| at.length(table.into()))?, session),
        })
    }

    /// `table == other`.
    pub fn equals(&self, other: &Table) -> Result<bool> {
        Value::Table(self.clone()).equals(&Value::Table(other.clone()))
    }

    /// `rawget`.
    #[inline]
    pub fn raw_get<V: FromLua>(&self, key: impl IntoLua) -> Result<V> {
        self.0.get(key, false)
    }

    /// `rawset`.
    #[inline]
    pub fn raw_set(&self, key: impl IntoLua, value: impl IntoLua) -> Result<()> {
        self.0.set(key, value, false)
    }

    /// Puts a value at an index up to one past the end, and moves the elements from there on up.
    pub fn raw_insert(&self, index: Integer, value: impl IntoLua) -> Result<()> {
        let value: Value = self.0.lua.convert(value)?;
        let end = (self.raw_len() as Integer).saturating_add(1);
        if !(1..=end).contains(&index) {
            return Err(Error::runtime("index out of bounds"));
        }
        self.shift((index..end).rev(), 1, false)?;
        self.raw_set(index, value)
    }

    /// As [`Table::push`], without metamethods.
    pub fn raw_push(&self, value: impl IntoLua) -> Result<()> {
        self.raw_set(self.raw_len() + 1, value)
    }

    /// As [`Table::pop`], without metamethods.
    pub fn raw_pop<V: FromLua>(&self) -> Result<V> {
        self.take(self.raw_len() as Integer, false)
    }

    /// As [`Table::remove`], without metamethods.
    pub fn raw_remove(&self, key: impl IntoLua) -> Result<()> {
        self.remove_among(key, self.raw_len() as Integer, false)
    }

    /// `rawlen`, or zero once the state has gone.
    pub fn raw_len(&self) -> usize {
        self.0.peek(|_, table| Some(table.as_table()?.length() as usize)).unwrap_or(0)
    }

    /// Whether it has no key at all.
    pub fn is_empty(&self) -> bool {
        self.0.peek(|_, table| table.as_table()?.step(0)).is_none()
    }

    /// Removes every key, without metamethods.
    pub fn clear(&self) -> Result<()> {
        self.with(|session, table| {
            table.entries().for_each(|(key, _)| table.clear(session.vm, key));
            Ok(())
        })
    }

    /// Its metatable, even a protected one.
    pub fn metatable(&self) -> Option<Table> {
        self.0.peek(|session, table| Some(Table(session.hold(table.as_table()?.metatable()?))))
    }

    /// Sets its metatable, even over a protected one.
    pub fn set_metatable(&self, metatable: Option<Table>) -> Result<()> {
        self.with(|session, table| {
            table.set_metatable(session.vm, metatable.map(|it| it.raw(session)).transpose()?);
            Ok(())
        })
    }

    /// Its address.
    pub fn to_pointer(&self) -> *const std::ffi::c_void {
        self.0.address()
    }

    /// Its keys and values.
    pub fn pairs<K: FromLua, V: FromLua>(&self) -> TablePairs<'_, K, V> {
        TablePairs { table: self, position: Some(0), types: PhantomData }
    }

    /// Calls a function with each key and its value.
    pub fn for_each<K: FromLua, V: FromLua>(&self, mut visit: impl FnMut(K, V) -> Result<()>) -> Result<()> {
        self.pairs().try_for_each(|pair| pair.and_then(|(key, value)| visit(key, value)))
    }

    /// Its values from index 1 up to the first nil.
    pub fn sequence_values<V: FromLua>(&self) -> TableSequence<'_, V> {
        TableSequence { table: self, index: Some(1), types: PhantomData }
    }

    #[inline]
    pub(super) fn raw(&self, session: Session) -> Result<Gc<RawTable>> {
        Ok(self.0.raw(session)?.as_table().expect("a handle keeps its type"))
    }

    #[inline]
    fn with<R>(&self, work: impl FnOnce(Session, Gc<RawTable>) -> Result<R>) -> Result<R> {
        self.0.lua.with(|session| work(session, self.raw(session)?))
    }

    fn take<V: FromLua>(&self, last: Integer, asks: bool) -> Result<V> {
        if last <= 0 {
            return self.0.lua.convert(Value::Nil);
        }
        let value = self.0.get(last, asks)?;
        self.0.set(last, Value::Nil, asks).map(|()| value)
    }

    /// Copies each of these elements to its neighbour. A script chooses how many they are, so the limits hold here.
    fn shift(&self, mut indices: impl Iterator<Item = Integer>, step: Integer, asks: bool) -> Result<()> {
        self.with(|session, table| {
            let copy = |at: At, from: Integer| {
                at.vm.check_limits()?;
                if asks {
                    at.set_index(table.into(), (from + step).into(), at.index(table.into(), from.into(), false)?)
                } else {
                    at.raw_set(table, (from + step).into(), table.get_integer(from))
                }
            };
            session.run(|at| at.keeping(&[Raw::table(table).into()], |at| indices.try_for_each(|from| copy(at, from))))
        })
    }

    fn remove_among(&self, key: impl IntoLua, length: Integer, asks: bool) -> Result<()> {
        match self.0.lua.convert(key)? {
            Value::Integer(index) if (1..=length).contains(&index) => {
                self.shift((index..length).map(|to| to + 1), -1, asks)?;
                self.0.set(length, Value::Nil, asks)
            }
            Value::Integer(_) => Err(Error::runtime("index out of bounds")),
            key => self.0.set(key, Value::Nil, asks),
        }
    }
}

impl<K: FromLua, V: FromLua> Iterator for TablePairs<'_, K, V> {
    type Item = Result<(K, V)>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let start = self.position.take()?;
        let pair = self.table.with(|session, table| {
            let Some(step) = table.step(start) else { return Ok(None) };
            self.position = Some(step.position);
            session.with_list(|list| {
                list.push(step.key);
                let pair =
                    V::from_raw(step.value, session).and_then(|value| Ok((K::from_raw(step.key, session)?, value)));
                pair.map(Some).map_err(|error| error.at_key(&Value::of(step.key, session)))
            })
        });
        pair.transpose()
    }
}

impl<V: FromLua> Iterator for TableSequence<'_, V> {
    type Item = Result<V>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let index = self.index.take()?;
        let value = self.table.with(|session, table| {
            let value = Some(table.get_integer(index)).filter(|value| !value.is_nil());
            self.index = value.map(|_| index + 1);
            value
                .map(|value| V::from_raw(value, session))
                .transpose()
                .map_err(|error| error.at_key(&Value::Integer(index)))
        });
        value.transpose()
    }
}

/// Whether its sequence has these values. One that cannot be read or converted equals nothing.
impl<T: IntoLua + Clone> PartialEq<[T]> for Table {
    fn eq(&self, other: &[T]) -> bool {
        let mut values = self.sequence_values::<Value>();
        let comes_next = |other: &T| match (values.next(), self.0.lua.convert::<Value>(other.clone())) {
            (Some(Ok(value)), Ok(other)) => value == other,
            _ => false,
        };
        other.iter().all(comes_next) && values.next().is_none()
    }
}

impl<T: IntoLua + Clone, const N: usize> PartialEq<[T; N]> for Table {
    fn eq(&self, other: &[T; N]) -> bool {
        *self == other[..]
    }
}

impl std::fmt::Debug for Table {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        if out.alternate() { Value::Table(self.clone()).fmt(out) } else { write!(out, "Table({:?})", self.0) }
    }
}
