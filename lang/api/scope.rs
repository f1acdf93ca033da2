//! Functions and userdata that borrow from the host's stack.
#![allow(unsafe_code, reason = "lends to a state what is not `'static`, and takes it back in time")]

use super::{
    callback::{Body, Exclusive, apply, body},
    prelude::*,
    userdata::{HostCell, UserData, UserDataRegistry},
};
use crate::runtime::Exit;
use std::{cell::RefCell, marker::PhantomData, ptr::NonNull, rc::Rc};
use trufa_truffle::Exit as _;

/// Makes functions and userdata that need be neither `'static` nor `Send`. Using one after the scope is an error.
pub struct Scope<'scope, 'env: 'scope> {
    lua: Lua,
    /// What takes each loan back. The last runs first.
    endings: RefCell<Vec<Box<dyn FnOnce()>>>,
    lifetimes: PhantomData<(&'scope mut &'scope (), &'env mut &'env ())>,
}

/// Ends the loans, also while a panic unwinds.
struct Ending<'a>(&'a RefCell<Vec<Box<dyn FnOnce()>>>);

impl Lua {
    /// Runs `work` with a [`Scope`]. With the `send` feature, other threads wait for the state meanwhile.
    ///
    /// ```
    /// let (lua, mut sum) = (trufa::Lua::new(), 0);
    /// lua.scope(|scope| {
    ///     let add = scope.create_function_mut(|_, n: i64| Ok(sum += n))?;
    ///     lua.load("local add = ... for n = 1, 4 do add(n) end").call::<()>(add)
    /// })?;
    /// assert_eq!(sum, 10);
    /// # Ok::<(), trufa::Error>(())
    /// ```
    pub fn scope<'env, R>(&self, work: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> Result<R>) -> Result<R> {
        let _open = self.open()?;
        let scope = Scope { lua: self.alias(), endings: RefCell::default(), lifetimes: PhantomData };
        let _ending = Ending(&scope.endings);
        work(&scope)
    }
}

impl Drop for Ending<'_> {
    /// If one panics, the others still run.
    fn drop(&mut self) {
        while let Some(end) = { self.0.borrow_mut().pop() } {
            let rest = Ending(self.0);
            end();
            std::mem::forget(rest);
        }
    }
}

impl<'scope, 'env> Scope<'scope, 'env> {
    /// As [`Lua::create_function`].
    pub fn create_function<F, A, R>(&'scope self, function: F) -> Result<Function>
    where
        F: Fn(&Lua, A) -> Result<R> + 'scope,
        A: FromLuaMulti,
        R: IntoLuaMulti,
    {
        let lent = body(move |session, all| apply(session, (all, 1), |arguments| function(session.lua, arguments)));
        // SAFETY: it is dropped when the scope ends. No call of it is under way then, since none can yield.
        let lent = Rc::new(unsafe { std::mem::transmute::<Body<'_>, Body<'static>>(lent) });
        let weak = Rc::downgrade(&lent);
        self.at_end(|| drop(lent));
        let expired = |at| Exit::of(super::callback::attempt(at, |_| Err(Error::CallbackDestructed))).pack();
        let body =
            Box::new(move |at, arguments| weak.upgrade().map_or_else(|| expired(at), |body| body(at, arguments)));
        self.lua.with(|session| Ok(session.function(body)))
    }

    /// As [`Lua::create_function_mut`].
    pub fn create_function_mut<F, A, R>(&'scope self, function: F) -> Result<Function>
    where
        F: FnMut(&Lua, A) -> Result<R> + 'scope,
        A: FromLuaMulti,
        R: IntoLuaMulti,
    {
        let function = Exclusive::new(function);
        self.create_function(move |lua, arguments| function.enter()?(lua, arguments))
    }

    /// Lends a value for reading.
    pub fn create_userdata_ref<T: UserData + 'static>(&'scope self, value: &'env T) -> Result<AnyUserData> {
        self.lend(value.into(), false, T::register)
    }

    /// Lends a value.
    pub fn create_userdata_ref_mut<T: UserData + 'static>(&'scope self, value: &'env mut T) -> Result<AnyUserData> {
        self.lend(value.into(), true, T::register)
    }

    /// Lends a value of any type for reading, with what [`Lua::register_userdata_type`] has declared for it.
    pub fn create_any_userdata_ref<T: 'static>(&'scope self, value: &'env T) -> Result<AnyUserData> {
        self.lend(value.into(), false, |_| ())
    }

    /// Lends a value of any type, with what [`Lua::register_userdata_type`] has declared for it.
    pub fn create_any_userdata_ref_mut<T: 'static>(&'scope self, value: &'env mut T) -> Result<AnyUserData> {
        self.lend(value.into(), true, |_| ())
    }

    /// A userdata that is dropped when the scope ends. It gets a metatable of its own, and only its methods can borrow it.
    pub fn create_userdata<T: UserData + 'env>(&'scope self, value: T) -> Result<AnyUserData> {
        self.create_any_userdata(value, T::register)
    }

    /// As [`Scope::create_userdata`], for any type.
    pub fn create_any_userdata<T: 'env>(
        &'scope self,
        value: T,
        register: impl FnOnce(&mut UserDataRegistry<T>),
    ) -> Result<AnyUserData> {
        self.lua.with(|session| {
            let (registry, metatable) = (UserDataRegistry::of(register), session.table(0)?);
            let class = registry.class(&metatable);
            registry.fill(session, &metatable)?;
            let value = NonNull::from(Box::leak(Box::new(value)));
            // SAFETY: the box is dropped after the loan, which is added later. The scope holds the lock.
            let (cell, loan) = unsafe {
                self.at_end(move || drop(Box::from_raw(value.as_ptr())));
                HostCell::lent(class, value, true)
            };
            self.at_end(|| drop(loan));
            Ok(session.userdata(cell, metatable.0.slot, 0))
        })
    }

    /// Has a closure run when the scope ends.
    pub fn add_destructor(&'scope self, destructor: impl FnOnce() + 'env) {
        self.at_end(destructor);
    }

    /// The pointer is that of a borrow for `'env`.
    fn lend<T: 'static>(
        &'scope self,
        value: NonNull<T>,
        is_mutable: bool,
        register: fn(&mut UserDataRegistry<T>),
    ) -> Result<AnyUserData> {
        self.lua.with(|session| {
            let class = session.class(register)?;
            // SAFETY: the borrow outlasts the scope, which holds the lock and drops the loan.
            let (metatable, (cell, loan)) = (class.metatable, unsafe { HostCell::lent(class, value, is_mutable) });
            self.at_end(|| drop(loan));
            Ok(session.userdata(cell, metatable, 0))
        })
    }

    fn at_end(&'scope self, end: impl FnOnce() + 'scope) {
        // SAFETY: every ending runs before `Lua::scope` returns.
        let end = unsafe { std::mem::transmute::<Box<dyn FnOnce() + 'scope>, Box<dyn FnOnce()>>(Box::new(end)) };
        self.endings.borrow_mut().push(end);
    }
}
