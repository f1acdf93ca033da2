//! Functions.

use super::{conversion::Deferred, debug::Debug, error::ExternalError, prelude::*};
use crate::{
    nodes::{Call, native},
    runtime::Dump,
    values::Function as RawFunction,
};

/// A handle on a function. It compares by identity.
#[derive(Clone, Debug, PartialEq)]
pub struct Function(pub(super) Handle);

/// What `debug.getinfo` knows of a function.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FunctionInfo {
    /// How its caller knows it, which only a call under way can tell.
    pub name: Option<String>,
    /// What kind of name that is.
    pub name_what: Option<&'static str>,
    /// `Lua`, `main`, or `C` for one that is not Lua.
    pub what: &'static str,
    /// The name of its chunk.
    pub source: Option<String>,
    /// That name as messages show it.
    pub short_src: Option<String>,
    /// Its first line.
    pub line_defined: Option<usize>,
    /// Its last line.
    pub last_line_defined: Option<usize>,
    /// How many upvalues it has.
    pub num_upvalues: u8,
    /// How many named parameters it has.
    pub num_params: u8,
    /// Whether it takes `...`.
    pub is_vararg: bool,
}

impl Function {
    /// Calls it.
    #[inline]
    pub fn call<R: FromLuaMulti>(&self, arguments: impl IntoLuaMulti) -> Result<R> {
        self.0.lua.with(|session| session.call(&self.0, arguments))
    }

    /// Calls it in a coroutine of its own, so that async functions may wait under it.
    #[cfg(feature = "async")]
    pub fn call_async<R: FromLuaMulti>(&self, arguments: impl IntoLuaMulti) -> super::AsyncCallFuture<R> {
        super::AsyncCallFuture::new(Ok(self.0.clone()), arguments)
    }

    /// A function that calls this one with these arguments before its own.
    pub fn bind(&self, arguments: impl IntoLuaMulti) -> Result<Function> {
        self.0.lua.with(|session| {
            session.with_list(|list| {
                (self, arguments).push_to(list, session)?;
                let (vm, count) = (session.vm, list.lend(<[_]>::len));
                let front = list.lend(|front| RawTable::of(vm, front.iter().map(std::cell::Cell::get)));
                Ok(Function(session.hold(native(vm, call_bound, &[front.into(), Raw::integer(count as i64)]))))
            })
        })
    }

    /// Its `_ENV`, if it is a Lua function that uses one and that is a table.
    pub fn environment(&self) -> Option<Table> {
        self.0.peek(|session, function| {
            let function = function.as_function()?;
            Some(Table(session.hold(function.cell(environment_index(function)?).value().as_table()?)))
        })
    }

    /// Gives it an `_ENV` of its own. Says whether it is a Lua function that uses one.
    pub fn set_environment(&self, environment: Table) -> Result<bool> {
        self.0.lua.with(|session| {
            let (function, vm) = (self.raw(session)?, session.vm);
            let Some(index) = environment_index(function) else { return Ok(false) };
            function.detach_upvalue(vm.heap, index, environment.0.raw(session)?);
            Ok(true)
        })
    }

    /// Where it is defined, and what it takes.
    pub fn info(&self) -> FunctionInfo {
        self.0.peek(|_, function| Some(Debug::describe(function.as_function()?))).unwrap_or_default()
    }

    /// What `string.dump` gives, or nothing if it is not a Lua function.
    pub fn dump(&self, strip: bool) -> Vec<u8> {
        let dump = |_: Session, function: Raw| {
            let prototype = Some(function.as_function()?.prototype()).filter(|prototype| !prototype.is_builtin)?;
            Some(Dump::of(prototype.definition(), strip).write(|pieces| pieces.concat()))
        };
        self.0.peek(dump).unwrap_or_default()
    }

    /// Its address.
    pub fn to_pointer(&self) -> *const std::ffi::c_void {
        self.0.address()
    }

    /// A closure of plain arguments, which becomes a function when it is given to a state.
    pub fn wrap<F, A, R, E>(function: F) -> impl IntoLua
    where
        F: LuaNativeFn<A, Output = std::result::Result<R, E>> + MaybeSend + 'static,
        A: FromLuaMulti,
        R: IntoLuaMulti,
        E: ExternalError,
    {
        Function::deferred(move |_, arguments| function.call(arguments).map_err(E::into_lua_err))
    }

    /// As [`Function::wrap`], for a closure that changes what it has captured.
    pub fn wrap_mut<F, A, R, E>(function: F) -> impl IntoLua
    where
        F: LuaNativeFnMut<A, Output = std::result::Result<R, E>> + MaybeSend + 'static,
        A: FromLuaMulti,
        R: IntoLuaMulti,
        E: ExternalError,
    {
        let function = super::callback::Exclusive::new(function);
        Function::deferred(move |_, arguments| function.enter()?.call(arguments).map_err(E::into_lua_err))
    }

    /// As [`Function::wrap`], for a closure that cannot fail.
    pub fn wrap_raw<F, A>(function: F) -> impl IntoLua
    where
        F: LuaNativeFn<A, Output: IntoLuaMulti> + MaybeSend + 'static,
        A: FromLuaMulti,
    {
        Function::deferred(move |_, arguments| Ok(function.call(arguments)))
    }

    fn deferred<A: FromLuaMulti, R: IntoLuaMulti>(
        function: impl Fn(&Lua, A) -> Result<R> + MaybeSend + 'static,
    ) -> impl IntoLua {
        Deferred(move |lua: &Lua| lua.create_function(function).map(Value::Function))
    }

    fn raw(&self, session: Session) -> Result<Gc<RawFunction>> {
        Ok(self.0.raw(session)?.as_function().expect("a handle keeps its type"))
    }
}

fn environment_index(function: Gc<RawFunction>) -> Option<usize> {
    function.prototype().captures.iter().position(|capture| &*capture.variable.name == b"_ENV")
}

/// Its upvalues are a table of the function and the first arguments, and their count.
fn call_bound(call: Call) -> Outcome<Results> {
    let (front, count) =
        call.upvalue(0).as_table().zip(call.upvalue(1).as_integer()).expect("its upvalues are its own");
    let own = call.arguments.cells().iter().map(std::cell::Cell::get);
    let _charge = call.vm.charge((count as usize + own.len()) * size_of::<Raw>())?;
    let mut arguments: Vec<_> = (2..=count).map(|index| front.get_integer(index)).chain(own).collect();
    call.at().call(front.get_integer(1), &mut arguments)
}

/// A closure that takes the members of the tuple `A` as its arguments.
pub trait LuaNativeFn<A> {
    /// What it gives.
    type Output;

    /// Calls it.
    fn call(&self, arguments: A) -> Self::Output;
}

/// As [`LuaNativeFn`], for a closure that changes what it has captured.
pub trait LuaNativeFnMut<A> {
    /// What it gives.
    type Output;

    /// Calls it.
    fn call(&mut self, arguments: A) -> Self::Output;
}

macro_rules! native_functions {
    ($($type:ident $name:ident)*) => {
        impl<Function: Fn($($type),*) -> R, R, $($type),*> LuaNativeFn<($($type,)*)> for Function {
            type Output = R;

            fn call(&self, ($($name,)*): ($($type,)*)) -> R {
                self($($name),*)
            }
        }

        impl<Function: FnMut($($type),*) -> R, R, $($type),*> LuaNativeFnMut<($($type,)*)> for Function {
            type Output = R;

            fn call(&mut self, ($($name,)*): ($($type,)*)) -> R {
                self($($name),*)
            }
        }
    };
}

super::multi::for_each_arity!(native_functions);
