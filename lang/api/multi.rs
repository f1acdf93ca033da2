//! Lists of values: the arguments and the results of a call.

use super::prelude::*;
use crate::runtime::MOST_VALUES;
use std::{
    cell::Cell,
    collections::VecDeque,
    ops::{Deref, DerefMut},
};

/// What converts to any number of Lua values: a value, `()`, a tuple whose last member may be a list, or a list.
pub trait IntoLuaMulti: Sized {
    /// Converts it.
    fn into_lua_multi(self, lua: &Lua) -> Result<MultiValue>;

    #[doc(hidden)]
    fn push_to(self, list: &List, session: Session) -> Result<()> {
        list.push_all(&self.into_lua_multi(session.lua)?, session)
    }

    #[doc(hidden)]
    #[inline]
    fn into_results(self, session: Session) -> Result<Results> {
        session.with_list(|list| self.push_to(list, session).map(|()| list.results(session)))
    }
}

/// What converts from any number of Lua values. Missing ones are nil, and extra ones are dropped.
pub trait FromLuaMulti: Sized {
    /// Converts them.
    fn from_lua_multi(values: MultiValue, lua: &Lua) -> Result<Self>;

    /// The values stay alive. If they are arguments, the first has this position.
    #[doc(hidden)]
    fn from_raws(values: &[Cell<Raw>], _position: Option<usize>, session: Session) -> Result<Self> {
        Self::from_lua_multi(values.iter().map(|value| Value::of(value.get(), session)).collect(), session.lua)
    }

    #[doc(hidden)]
    #[inline]
    fn from_results(results: Results, session: Session) -> Result<Self> {
        session.with_list(|list| {
            (0..results.count).for_each(|index| list.push(results.get(session.vm, index)));
            list.lend(|values| Self::from_raws(values, None, session))
        })
    }
}

/// Any number of values of any types.
#[derive(Clone, Debug, Default)]
pub struct MultiValue(VecDeque<Value>);

/// Any number of values of one type, as the last of a function's arguments or results.
#[derive(Clone, Debug)]
pub struct Variadic<T>(Vec<T>);

impl List {
    #[inline]
    pub(super) fn results(&self, session: Session) -> Results {
        self.lend(|values| Results::of(session.vm, values.iter().map(Cell::get)))
    }

    /// Only this can make a list long, and nothing is added after it.
    fn push_all(&self, values: impl IntoIterator<Item: IntoLua>, session: Session) -> Result<()> {
        values.into_iter().try_for_each(|value| value.push_to(self, session))?;
        if self.lend(<[_]>::len) < MOST_VALUES { Ok(()) } else { Err(Error::StackError) }
    }
}

macro_rules! wrapper {
    ([$($parameter:ident)?] $type:ty, $name:ident($inner:ty) of $item:ty) => {
        impl<$($parameter)?> $type {
            /// An empty one.
            pub const fn new() -> Self {
                $name(<$inner>::new())
            }

            /// An empty one with room for so many.
            pub fn with_capacity(capacity: usize) -> Self {
                $name(<$inner>::with_capacity(capacity))
            }
        }

        impl<$($parameter)?> Deref for $type {
            type Target = $inner;

            fn deref(&self) -> &$inner {
                &self.0
            }
        }

        impl<$($parameter)?> DerefMut for $type {
            fn deref_mut(&mut self) -> &mut $inner {
                &mut self.0
            }
        }

        impl<$($parameter)?> From<Vec<$item>> for $type {
            fn from(values: Vec<$item>) -> Self {
                $name(<$inner>::from_iter(values))
            }
        }

        impl<$($parameter)?> From<$type> for Vec<$item> {
            fn from(values: $type) -> Self {
                values.into_iter().collect()
            }
        }

        impl<$($parameter)?> FromIterator<$item> for $type {
            fn from_iter<I: IntoIterator<Item = $item>>(values: I) -> Self {
                $name(values.into_iter().collect())
            }
        }

        impl<$($parameter)?> IntoIterator for $type {
            type Item = $item;
            type IntoIter = <$inner as IntoIterator>::IntoIter;

            fn into_iter(self) -> Self::IntoIter {
                self.0.into_iter()
            }
        }

        impl<'a, $($parameter)?> IntoIterator for &'a $type {
            type Item = &'a $item;
            type IntoIter = <&'a $inner as IntoIterator>::IntoIter;

            fn into_iter(self) -> Self::IntoIter {
                self.0.iter()
            }
        }
    };
}

wrapper!([] MultiValue, MultiValue(VecDeque<Value>) of Value);
wrapper!([T] Variadic<T>, Variadic(Vec<T>) of T);

impl MultiValue {
    /// These values.
    pub fn from_vec(values: Vec<Value>) -> MultiValue {
        values.into()
    }

    /// Its values.
    pub fn into_vec(self) -> Vec<Value> {
        self.into()
    }
}

impl<T> Default for Variadic<T> {
    fn default() -> Self {
        Variadic::new()
    }
}

impl<T: IntoLua> IntoLuaMulti for T {
    fn into_lua_multi(self, lua: &Lua) -> Result<MultiValue> {
        Ok(MultiValue([self.into_lua(lua)?].into()))
    }

    #[inline(always)]
    fn push_to(self, list: &List, session: Session) -> Result<()> {
        self.into_raw(session).map(|value| list.push(value))
    }

    #[inline(always)]
    fn into_results(self, session: Session) -> Result<Results> {
        self.into_raw(session).map(Results::one)
    }
}

impl<T: FromLua> FromLuaMulti for T {
    fn from_lua_multi(mut values: MultiValue, lua: &Lua) -> Result<T> {
        T::from_lua(values.pop_front().unwrap_or_default(), lua)
    }

    #[inline(always)]
    fn from_raws(values: &[Cell<Raw>], position: Option<usize>, session: Session) -> Result<T> {
        T::from_raw(values.first().map_or(Raw::NIL, Cell::get), session).map_err(|error| error.at_argument(position))
    }

    #[inline(always)]
    fn from_results(results: Results, session: Session) -> Result<T> {
        T::from_raw(results.first, session)
    }
}

/// The value, or else nil and the error, as Lua's own functions report a failure.
impl<T: IntoLua, E: IntoLua> IntoLuaMulti for std::result::Result<T, E> {
    fn into_lua_multi(self, lua: &Lua) -> Result<MultiValue> {
        self.map_or_else(|error| (Value::Nil, error).into_lua_multi(lua), |value| value.into_lua_multi(lua))
    }
}

impl<E: IntoLua> IntoLuaMulti for std::result::Result<(), E> {
    fn into_lua_multi(self, lua: &Lua) -> Result<MultiValue> {
        self.map_or_else(|error| (Value::Nil, error).into_lua_multi(lua), |()| Ok(MultiValue::new()))
    }
}

impl IntoLuaMulti for MultiValue {
    fn into_lua_multi(self, _: &Lua) -> Result<MultiValue> {
        Ok(self)
    }
}

impl IntoLuaMulti for &MultiValue {
    fn into_lua_multi(self, _: &Lua) -> Result<MultiValue> {
        Ok(self.clone())
    }
}

impl FromLuaMulti for MultiValue {
    fn from_lua_multi(values: MultiValue, _: &Lua) -> Result<MultiValue> {
        Ok(values)
    }
}

impl<T: IntoLua> IntoLuaMulti for Variadic<T> {
    fn into_lua_multi(self, lua: &Lua) -> Result<MultiValue> {
        self.into_iter().map(|value| value.into_lua(lua)).collect()
    }

    fn push_to(self, list: &List, session: Session) -> Result<()> {
        list.push_all(self, session)
    }
}

impl<T: FromLua> FromLuaMulti for Variadic<T> {
    fn from_lua_multi(values: MultiValue, lua: &Lua) -> Result<Self> {
        values.into_iter().map(|value| T::from_lua(value, lua)).collect()
    }

    fn from_raws(values: &[Cell<Raw>], position: Option<usize>, session: Session) -> Result<Self> {
        (0..values.len())
            .map(|index| T::from_raws(&values[index..], position.map(|first| first + index), session))
            .collect()
    }
}

impl IntoLuaMulti for () {
    fn into_lua_multi(self, _: &Lua) -> Result<MultiValue> {
        Ok(MultiValue::new())
    }

    #[inline(always)]
    fn push_to(self, _: &List, _: Session) -> Result<()> {
        Ok(())
    }

    #[inline(always)]
    fn into_results(self, _: Session) -> Result<Results> {
        Ok(Results::NONE)
    }
}

impl FromLuaMulti for () {
    fn from_lua_multi(_: MultiValue, _: &Lua) -> Result<()> {
        Ok(())
    }

    #[inline(always)]
    fn from_raws(_: &[Cell<Raw>], _: Option<usize>, _: Session) -> Result<()> {
        Ok(())
    }

    #[inline(always)]
    fn from_results(_: Results, _: Session) -> Result<()> {
        Ok(())
    }
}

/// Gives a macro each list of up to fifteen types and names.
macro_rules! for_each_arity {
    ($each:ident) => {
        $crate::api::multi::for_each_arity!($each: A a B b C c D d E e F f G g H h I i J j K k L l M m N n O o);
    };
    ($each:ident: $($type:ident $name:ident $($rest:ident)*)?) => {
        $each!($($type $name $($rest)*)?);
        $($crate::api::multi::for_each_arity!($each: $($rest)*);)?
    };
}
pub(super) use for_each_arity;

macro_rules! tuples {
    ($($type:ident $name:ident)*) => {
        impl<$($type: IntoLua,)* Last: IntoLuaMulti> IntoLuaMulti for ($($type,)* Last,) {
            fn into_lua_multi(self, lua: &Lua) -> Result<MultiValue> {
                let ($($name,)* last,) = self;
                let front: [Value; _] = [$($name.into_lua(lua)?),*];
                Ok(front.into_iter().chain(last.into_lua_multi(lua)?).collect())
            }

            #[inline(always)]
            fn push_to(self, list: &List, session: Session) -> Result<()> {
                let ($($name,)* last,) = self;
                $($name.push_to(list, session)?;)*
                last.push_to(list, session)
            }
        }

        impl<$($type: FromLua,)* Last: FromLuaMulti> FromLuaMulti for ($($type,)* Last,) {
            fn from_lua_multi(values: MultiValue, lua: &Lua) -> Result<Self> {
                lua.with(|session| Self::from_results(values.into_results(session)?, session))
            }

            #[inline(always)]
            fn from_raws(values: &[Cell<Raw>], position: Option<usize>, session: Session) -> Result<Self> {
                $(
                    let $name = $type::from_raws(values, position, session)?;
                    let (values, position) = (values.get(1..).unwrap_or_default(), position.map(|position| position + 1));
                )*
                Ok(($($name,)* Last::from_raws(values, position, session)?,))
            }
        }
    };
}

for_each_arity!(tuples);
