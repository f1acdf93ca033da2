//! Built-in functions that are plain Rust, but seldom need to call guest code or to raise an error.
//!
//! Such a routine is first attempted without an activation, so that compiled code keeps what it knows of memory. If it
//! fails, it runs again with one. It must therefore change nothing before [`Attempt::guest`] has succeeded.

use super::{arguments, prelude::*};
use crate::{
    heap::Header,
    runtime::{Arguments, At, ResultBuffer, ResultSlots},
    tables::Border,
};
use std::{fmt::Debug, fmt::Display, marker::PhantomData};
use trufa_truffle::{BranchProfile, ConditionProfile, ValueProfile};

pub trait Routine: Debug + Default + 'static {
    fn run(call: Attempt) -> Outcome<Results>;
}

/// A call of a routine. Its methods are those of [`Call`].
#[derive(Clone, Copy)]
pub struct Attempt {
    pub vm: &'static Vm,
    pub arguments: Arguments,
    at: Option<At>,
}

/// A routine as an intrinsic, or as the general case of one.
#[derive(Debug, Default)]
pub struct Attempted<R> {
    is_used: BranchProfile,
    needs_guest: BranchProfile,
    gives_nil: ConditionProfile,
    /// A search gives as many results each time that it succeeds, and each time that it does not.
    count_with_nil: ValueProfile,
    count: ValueProfile,
    routine: PhantomData<R>,
}

#[graph]
impl<R: Routine> Builtin for Attempted<R> {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        self.is_used.enter();
        let attempted = if self.needs_guest.was_entered() { Err(Unwind) } else { alone::<R>(call.vm, call.arguments) };
        let Results { first, count } = match attempted {
            Ok(results) => results,
            Err(_) => {
                self.needs_guest.enter();
                with_guest::<R>(call.at(), call.arguments)?
            }
        };
        Ok(if self.gives_nil.profile(first.is_nil()) {
            Results { first: Value::NIL, count: self.count_with_nil.profile(count) }
        } else {
            Results { first, count: self.count.profile(count) }
        })
    }
}

#[boundary(writes(ResultBuffer, ResultSlots, Border, Header))]
fn alone<R: Routine>(vm: &'static Vm, arguments: Arguments) -> Outcome<Results> {
    R::run(Attempt { vm, arguments, at: None })
}

#[boundary(runs_guest)]
fn with_guest<R: Routine>(at: At, arguments: Arguments) -> Outcome<Results> {
    at.make_room()?;
    R::run(Attempt::with_guest(at, arguments))
}

/// Adds functions of an [`Attempt`] to a module.
macro_rules! routines {
    ($module:expr, $($name:literal: $function:expr),* $(,)?) => {$({
        $crate::library::attempt::routine!(Body = $function);
        $module.intrinsic::<$crate::library::attempt::Attempted<Body>>($name);
    })*};
}

/// Names a function of an [`Attempt`] as a type.
macro_rules! routine {
    ($name:ident = $function:expr) => {
        #[derive(Debug, Default)]
        struct $name;

        impl $crate::library::attempt::Routine for $name {
            #[inline]
            fn run(call: $crate::library::attempt::Attempt) -> Outcome<Results> {
                $function(call)
            }
        }
    };
}
pub(super) use {routine, routines};

impl Attempt {
    #[inline]
    pub fn with_guest(at: At, arguments: Arguments) -> Attempt {
        Attempt { vm: at.vm, arguments, at: Some(at) }
    }

    /// The activation, or else the failure that brings a second run.
    #[inline]
    pub fn guest(self) -> Outcome<At> {
        self.at.ok_or(Unwind)
    }

    /// Keeps these cells alive during `run`, under which nothing can yield.
    pub fn keeping<T>(self, roots: &[std::cell::Cell<Value>], run: impl FnOnce(Attempt) -> Outcome<T>) -> Outcome<T> {
        self.guest()?.keeping(roots, |at| at.fenced(|| run(Attempt { at: Some(at), ..self })))
    }

    #[inline]
    pub fn count(self) -> usize {
        self.arguments.count()
    }

    #[inline]
    pub fn get(self, position: usize) -> Value {
        self.arguments.get(position - 1).unwrap_or(Value::NIL)
    }

    #[inline]
    pub fn number(self, position: usize) -> Outcome<Number> {
        self.get(position).to_number().ok_or_else(|| self.wrong_type(position, "number"))
    }

    #[inline]
    pub fn integer(self, position: usize) -> Outcome<i64> {
        self.number(position)?.to_integer().ok_or_else(|| self.bad_argument(position, arguments::NOT_INTEGRAL))
    }

    #[inline]
    pub fn integer_or(self, position: usize, default: i64) -> Outcome<i64> {
        if self.get(position).is_nil() { Ok(default) } else { self.integer(position) }
    }

    #[inline]
    pub fn string(self, position: usize) -> Outcome<Gc<Str>> {
        let value = self.get(position);
        let numeral = || value.as_number().map(|number| arguments::numeral(self.vm, number));
        value.as_string().or_else(numeral).ok_or_else(|| self.wrong_type(position, "string"))
    }

    /// The empty text stands in for nil.
    #[inline]
    pub fn optional_string(self, position: usize) -> Outcome<Gc<Str>> {
        if self.get(position).is_nil() { Ok(self.vm.library.word(Word::Empty)) } else { self.string(position) }
    }

    #[cold]
    pub fn wrong_type(self, position: usize, expected: &'static str) -> Unwind {
        self.at.map_or(Unwind, |at| arguments::wrong_type(at, position, expected, self.arguments.get(position - 1)))
    }

    #[cold]
    pub fn bad_argument(self, position: usize, problem: impl Display) -> Unwind {
        self.at.map_or(Unwind, |at| arguments::bad_argument(at, position, problem))
    }

    #[cold]
    pub fn error(self, message: impl Display) -> Unwind {
        self.at.map_or(Unwind, |at| at.blame_caller(message))
    }
}
