//! What a type can declare. Each kind of member comes down to a [`Body`], and its place.

use super::{
    UserDataOwned, UserDataRegistry,
    any::{cell_of, not_one_of},
    cell::{HostCell, Key, trace_function},
    registry::Place,
};
#[cfg(feature = "async")]
use super::{UserDataRef, UserDataRefMut};
use crate::api::{
    Trace,
    callback::{Exclusive, apply},
    conversion::Deferred,
    prelude::*,
};
use std::{cell::Cell, sync::Arc};

pub(super) mod sealed {
    pub trait Declares<T> {
        fn registry(&mut self) -> &mut super::UserDataRegistry<T>;
    }
}

macro_rules! metamethods {
    ($($variant:ident $name:literal)*) => {
        /// The name of a metamethod.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum MetaMethod {
            $(#[doc = concat!("`__", $name, "`.")] $variant,)*
        }

        impl MetaMethod {
            /// Its key in a metatable.
            pub const fn name(self) -> &'static str {
                match self {
                    $(MetaMethod::$variant => concat!("__", $name),)*
                }
            }
        }
    };
}

metamethods! {
    Add "add" Sub "sub" Mul "mul" Div "div" Mod "mod" Pow "pow" Unm "unm" IDiv "idiv" BAnd "band" BOr "bor" BXor "bxor"
    BNot "bnot" Shl "shl" Shr "shr" Concat "concat" Len "len" Eq "eq" Lt "lt" Le "le" Index "index" NewIndex "newindex"
    Call "call" ToString "tostring" Pairs "pairs" Close "close" Type "name"
}

impl From<MetaMethod> for String {
    fn from(method: MetaMethod) -> String {
        method.name().into()
    }
}

impl AsRef<str> for MetaMethod {
    fn as_ref(&self) -> &str {
        self.name()
    }
}

impl std::fmt::Display for MetaMethod {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.name())
    }
}

/// The first argument, which keeps its cell alive.
#[inline(always)]
fn receiver<T>(arguments: &[Cell<Raw>], key: Key<T>) -> Result<&HostCell> {
    let value = arguments.first().map_or(Raw::NIL, Cell::get);
    match cell_of(value) {
        Some(cell) if cell.has(key) => Ok(cell),
        _ => Err(bad_self(not_one_of::<T>(value))),
    }
}

#[cold]
fn bad_self(cause: Error) -> Error {
    Error::BadArgument { to: None, pos: 1, name: Some("self".into()), cause: Arc::new(cause) }
}

impl<T> UserDataRegistry<T> {
    fn method<A: FromLuaMulti, R: IntoLuaMulti>(
        &mut self,
        (place, name): (Place, impl Into<String>),
        method: impl Fn(&Lua, &T, A) -> Result<R> + 'static,
    ) {
        let key = self.key;
        self.declare(place, name.into(), move |session, all| {
            let cell = receiver(all, key)?;
            apply(session, (all, 2), |arguments| cell.read(key, |this| method(session.lua, this, arguments)))
        });
    }

    /// The arguments start at position `FIRST`. A setter is given the key before its value.
    fn method_mut<A: FromLuaMulti, R: IntoLuaMulti, const FIRST: usize>(
        &mut self,
        (place, name): (Place, impl Into<String>),
        method: impl FnMut(&Lua, &mut T, A) -> Result<R> + 'static,
    ) {
        let (key, method) = (self.key, Exclusive::new(method));
        self.declare(place, name.into(), move |session, all| {
            let cell = receiver(all, key)?;
            apply(session, (all, FIRST), |arguments| {
                cell.write(key, |this| method.enter()?(session.lua, this, arguments))
            })
        });
    }

    fn function<A: FromLuaMulti, R: IntoLuaMulti>(
        &mut self,
        (place, name): (Place, impl Into<String>),
        function: impl Fn(&Lua, A) -> Result<R> + 'static,
    ) {
        self.declare(place, name.into(), move |session, all| {
            apply(session, (all, 1), |arguments| function(session.lua, arguments))
        });
    }

    fn function_mut<A: FromLuaMulti, R: IntoLuaMulti>(
        &mut self,
        member: (Place, impl Into<String>),
        function: impl FnMut(&Lua, A) -> Result<R> + 'static,
    ) {
        let function = Exclusive::new(function);
        self.function(member, move |lua, arguments| function.enter()?(lua, arguments));
    }

    #[cfg(feature = "async")]
    fn async_function<A: FromLuaMulti, R: IntoLuaMulti, Work: Future<Output = Result<R>> + MaybeSend + 'static>(
        &mut self,
        (place, name): (Place, impl Into<String>),
        function: impl Fn(Lua, A) -> Work + MaybeSend + 'static,
    ) {
        self.declare_value(place, name.into(), |lua| lua.create_async_function(function).map(Value::Function));
    }
}

/// The same kinds of member go among the methods and into the metatable.
macro_rules! declarations {
    ($place:ident, $what:literal: $method:ident $method_mut:ident $function:ident $function_mut:ident
     $async_method:ident $async_method_mut:ident $async_function:ident) => {
        #[doc = concat!("Adds a ", $what, " that borrows the value.")]
        fn $method<M, A, R>(&mut self, name: impl Into<String>, method: M)
        where
            M: Fn(&Lua, &T, A) -> Result<R> + MaybeSend + 'static,
            A: FromLuaMulti,
            R: IntoLuaMulti,
        {
            self.registry().method((Place::$place, name), method);
        }

        #[doc = concat!("Adds a ", $what, " that borrows the value mutably.")]
        fn $method_mut<M, A, R>(&mut self, name: impl Into<String>, method: M)
        where
            M: FnMut(&Lua, &mut T, A) -> Result<R> + MaybeSend + 'static,
            A: FromLuaMulti,
            R: IntoLuaMulti,
        {
            self.registry().method_mut::<_, _, 2>((Place::$place, name), method);
        }

        #[doc = concat!("Adds a ", $what, " that takes all its arguments as they come.")]
        fn $function<F, A, R>(&mut self, name: impl Into<String>, function: F)
        where
            F: Fn(&Lua, A) -> Result<R> + MaybeSend + 'static,
            A: FromLuaMulti,
            R: IntoLuaMulti,
        {
            self.registry().function((Place::$place, name), function);
        }

        #[doc = concat!("As [`Self::", stringify!($function), "`], for a closure that changes what it has captured.")]
        fn $function_mut<F, A, R>(&mut self, name: impl Into<String>, function: F)
        where
            F: FnMut(&Lua, A) -> Result<R> + MaybeSend + 'static,
            A: FromLuaMulti,
            R: IntoLuaMulti,
        {
            self.registry().function_mut((Place::$place, name), function);
        }

        declarations!(async $place, $method: $async_method UserDataRef);
        declarations!(async $place, $method_mut: $async_method_mut UserDataRefMut);

        #[doc = concat!("As [`Self::", stringify!($function), "`], for an async one.")]
        #[cfg(feature = "async")]
        fn $async_function<F, A, Work, R>(&mut self, name: impl Into<String>, function: F)
        where
            F: Fn(Lua, A) -> Work + MaybeSend + 'static,
            A: FromLuaMulti,
            Work: Future<Output = Result<R>> + MaybeSend + 'static,
            R: IntoLuaMulti,
        {
            self.registry().async_function((Place::$place, name), function);
        }
    };
    (async $place:ident, $model:ident: $name:ident $borrow:ident) => {
        #[doc = concat!("As [`Self::", stringify!($model), "`], for an async one. The borrow lasts while it waits.")]
        #[cfg(feature = "async")]
        fn $name<M, A, Work, R>(&mut self, name: impl Into<String>, method: M)
        where
            T: 'static,
            M: Fn(Lua, $borrow<T>, A) -> Work + MaybeSend + 'static,
            A: FromLuaMulti,
            Work: Future<Output = Result<R>> + MaybeSend + 'static,
            R: IntoLuaMulti,
        {
            let function = move |lua, (this, arguments)| method(lua, this, arguments);
            self.registry().async_function((Place::$place, name), function);
        }
    };
}

/// Declares the methods and metamethods of `T`.
pub trait UserDataMethods<T>: sealed::Declares<T> {
    declarations!(Method, "method": add_method add_method_mut add_function add_function_mut
        add_async_method add_async_method_mut add_async_function);
    declarations!(Metatable, "metamethod": add_meta_method add_meta_method_mut add_meta_function add_meta_function_mut
        add_async_meta_method add_async_meta_method_mut add_async_meta_function);

    /// Adds a method that takes the value out of its userdata.
    fn add_method_once<M, A, R>(&mut self, name: impl Into<String>, method: M)
    where
        T: 'static,
        M: Fn(&Lua, T, A) -> Result<R> + MaybeSend + 'static,
        A: FromLuaMulti,
        R: IntoLuaMulti,
    {
        self.add_function(name, move |lua, (this, arguments): (Value, A)| {
            method(lua, lua.unpack::<UserDataOwned<T>>(this)?.0, arguments)
        });
    }
}

/// Declares the fields of `T`.
pub trait UserDataFields<T>: sealed::Declares<T> {
    /// Adds a field that is the same in every value.
    fn add_field<V: IntoLua + 'static>(&mut self, name: impl Into<String>, value: V) {
        self.registry().declare_value(Place::Method, name.into(), |lua| value.into_lua(lua));
    }

    /// Adds a field that is read from the value.
    fn add_field_method_get<M, R>(&mut self, name: impl Into<String>, method: M)
    where
        M: Fn(&Lua, &T) -> Result<R> + MaybeSend + 'static,
        R: IntoLua,
    {
        self.registry().method((Place::Getter, name), move |lua, this, ()| method(lua, this));
    }

    /// Adds a field that is written into the value.
    fn add_field_method_set<M, A>(&mut self, name: impl Into<String>, method: M)
    where
        M: FnMut(&Lua, &mut T, A) -> Result<()> + MaybeSend + 'static,
        A: FromLua,
    {
        self.registry().method_mut::<_, _, 3>((Place::Setter, name), method);
    }

    /// As [`Self::add_field_method_get`], with the userdata in place of a borrow.
    fn add_field_function_get<F, R>(&mut self, name: impl Into<String>, function: F)
    where
        F: Fn(&Lua, AnyUserData) -> Result<R> + MaybeSend + 'static,
        R: IntoLua,
    {
        self.registry().function((Place::Getter, name), function);
    }

    /// As [`Self::add_field_method_set`], with the userdata in place of a borrow.
    fn add_field_function_set<F, A>(&mut self, name: impl Into<String>, mut function: F)
    where
        F: FnMut(&Lua, AnyUserData, A) -> Result<()> + MaybeSend + 'static,
        A: FromLua,
    {
        let setter = move |lua: &Lua, (this, _, value): (AnyUserData, bool, A)| function(lua, this, value);
        self.registry().function_mut((Place::Setter, name), setter);
    }

    /// Adds a field to the metatable.
    fn add_meta_field<V: IntoLua + 'static>(&mut self, name: impl Into<String>, value: V) {
        self.registry().declare_value(Place::Metatable, name.into(), |lua| value.into_lua(lua));
    }

    /// Adds a field to the metatable, which is made when the type is registered.
    fn add_meta_field_with<F, R>(&mut self, name: impl Into<String>, make: F)
    where
        F: FnOnce(&Lua) -> Result<R> + 'static,
        R: IntoLua,
    {
        self.add_meta_field(name, Deferred(move |lua: &Lua| make(lua)?.into_lua(lua)));
    }

    /// Lets the collector see the handles inside each value, so that a cycle through one is collected.
    fn add_trace(&mut self)
    where
        T: Trace,
    {
        self.registry().trace = Some(trace_function::<T>());
    }
}
