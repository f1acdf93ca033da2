//! Sequences, maps and sets, which are copied to and from tables.

use crate::api::prelude::*;
use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque},
    hash::{BuildHasher, Hash},
};

macro_rules! tables {
    ($([$($generics:tt)*] $type:ty => |$this:ident, $lua:ident| $table:expr;)*) => {$(
        impl<$($generics)*> IntoLua for $type {
            fn into_lua(self, $lua: &Lua) -> Result<Value> {
                let $this = self;
                $table.map(Value::Table)
            }
        }
    )*};
}

tables! {
    [T: IntoLua] Vec<T> => |this, lua| lua.create_sequence_from(this);
    [T: IntoLua] VecDeque<T> => |this, lua| lua.create_sequence_from(this);
    [T: IntoLua] Box<[T]> => |this, lua| lua.create_sequence_from(this);
    [T: IntoLua, const N: usize] [T; N] => |this, lua| lua.create_sequence_from(this);
    [T: IntoLua + Clone] &[T] => |this, lua| lua.create_sequence_from(this.iter().cloned());
    [K: IntoLua, V: IntoLua, S] HashMap<K, V, S> => |this, lua| lua.create_table_from(this);
    [K: IntoLua, V: IntoLua] BTreeMap<K, V> => |this, lua| lua.create_table_from(this);
    [T: IntoLua, S] HashSet<T, S> => |this, lua| lua.create_table_from(this.into_iter().map(|member| (member, true)));
    [T: IntoLua] BTreeSet<T> => |this, lua| lua.create_table_from(this.into_iter().map(|member| (member, true)));
}

from_lua! {
    [T: FromLua] Vec<T> => |value, session| Table::from_raw(value, session)?.sequence_values().collect();
    [T: FromLua] VecDeque<T> => |value, session| Vec::from_raw(value, session).map(VecDeque::from);
    [T: FromLua] Box<[T]> => |value, session| Vec::from_raw(value, session).map(Box::from);
    [T: FromLua, const N: usize] [T; N] => |value, session| {
        let wrong = |values: Vec<T>| Error::conversion("table", "array", format!("expected {N} values, got {}", values.len()));
        Vec::from_raw(value, session)?.try_into().map_err(wrong)
    };
    [K: FromLua + Eq + Hash, V: FromLua, S: BuildHasher + Default] HashMap<K, V, S> => |value, session| {
        Table::from_raw(value, session)?.pairs().collect()
    };
    [K: FromLua + Ord, V: FromLua] BTreeMap<K, V> => |value, session| Table::from_raw(value, session)?.pairs().collect();
    [T: FromLua + Eq + Hash, S: BuildHasher + Default] HashSet<T, S> => |value, session| set(value, session);
    [T: FromLua + Ord] BTreeSet<T> => |value, session| set(value, session);
}

/// The keys of a table whose values are all `true`, and the values of any other sequence.
fn set<T: FromLua, Set: FromIterator<T>>(value: Raw, session: Session) -> Result<Set> {
    let table = Table::from_raw(value, session)?;
    let has_flags = table.raw(session)?.entries().all(|(_, value)| value.is_identical(Raw::TRUE));
    if has_flags || table.raw_len() == 0 {
        table.pairs().map(|pair| pair.map(|(key, _): (T, bool)| key)).collect()
    } else {
        table.sequence_values().collect()
    }
}
