//! Calls: the type that a sibling returns, the adjustment of a receiver, and inlining of the smallest graphs.

use super::{Builder, Handle, Var, control::Label, intrinsics::Call};
use crate::{
    Explosion, Flat, Function, Layout,
    graph::{Graph, Instruction, Invoke, Operand, Register},
    subset::function::Body,
};
use std::{marker::PhantomData, rc::Rc, sync::Arc};

/// A callee of at most this many instructions is copied into its caller's graph. That spares the decoder a scope,
/// which costs about as much as so many steps.
const LARGEST_COPIED: usize = 32;

#[derive(Clone, Copy)]
pub enum Callee {
    Function(&'static Function),
    /// Writes its own instructions.
    Intrinsic(fn(&Call) -> Handle),
}

/// A closure that captures nothing, so that its type alone is enough to call it.
pub trait Describe: Copy {
    fn callee() -> Callee;
}

impl<F: Fn() -> Callee + Copy> Describe for F {
    #[allow(unsafe_code)]
    #[inline(always)]
    fn callee() -> Callee {
        const { assert!(size_of::<F>() == 0) };
        // SAFETY: a type without size has only one value.
        (unsafe { std::mem::zeroed::<F>() })()
    }
}

pub struct Signature<Receiver, Arguments, Out, F>(PhantomData<(Receiver, Arguments, Out, F)>);

impl<Receiver, Arguments, Out, F: Fn() -> Callee + Copy> Signature<Receiver, Arguments, Out, F> {
    pub fn new(_describe: F) -> Self {
        Signature(PhantomData)
    }
}

/// A call whose callee and receiver are known.
pub struct Pending<'builder, Arguments, Out> {
    builder: &'builder Builder,
    callee: Callee,
    receiver: Option<Handle>,
    types: PhantomData<fn(Arguments) -> Out>,
}

/// The adjustment that rustc made to a receiver of this type, for a method that takes a `To`.
#[diagnostic::on_unimplemented(message = "graph code cannot pass a `{Self}` to a method that takes a `{To}`")]
pub trait Receive<To>: Sized {
    fn receive(builder: &Builder, place: Var<Self>) -> Var<To>;
}

impl<T: Flat> Receive<T> for T {
    #[inline(always)]
    fn receive(builder: &Builder, place: Var<T>) -> Var<T> {
        builder.read(place)
    }
}

impl<'any, T> Receive<&'any T> for T {
    #[inline(always)]
    fn receive(builder: &Builder, place: Var<T>) -> Var<&'any T> {
        builder.borrow(place)
    }
}

impl<T: Flat> Receive<T> for &T {
    #[inline(always)]
    fn receive(builder: &Builder, place: Var<Self>) -> Var<T> {
        builder.read(builder.dereference(place))
    }
}

/// Lets the methods of what a pointer points at be called on the pointer.
#[macro_export]
#[doc(hidden)]
macro_rules! receive_through {
    ($([$($generics:tt)*] $pointer:ty => $target:ty;)*) => {$(
        impl<'any, $($generics)*> $crate::build::Receive<&'any $target> for $pointer {
            #[inline(always)]
            fn receive(builder: &$crate::build::Builder, place: $crate::build::Var<Self>) -> $crate::build::Var<&'any $target> {
                builder.borrow(<Self as $crate::build::Pointer>::target(builder, place))
            }
        }
    )*};
}

receive_through! {
    [T] Box<T> => T;
    [T] Rc<T> => T;
    [T] Arc<T> => T;
    [T] Box<[T]> => [T];
    [T] Vec<T> => [T];
}

impl<'any, T> Receive<&'any T> for &Box<T> {
    fn receive(builder: &Builder, place: Var<Self>) -> Var<&'any T> {
        builder.borrow(builder.dereference(builder.dereference(place)))
    }
}

pub trait Arguments {
    type Vars;
    fn invoke(
        vars: Self::Vars,
        receiver: Option<Handle>,
        builder: &Builder,
        callee: Callee,
        result: &'static Layout,
    ) -> Handle;
}

macro_rules! arguments {
    ($(($($name:ident $index:tt)*))*) => {$(
        impl<$($name),*> Arguments for ($($name,)*) {
            type Vars = ($(Var<$name>,)*);

            #[inline(always)]
            #[allow(unused_variables, reason = "the empty tuple")]
            fn invoke(vars: Self::Vars, receiver: Option<Handle>, builder: &Builder, callee: Callee, result: &'static Layout) -> Handle {
                builder.call(callee, receiver, &[$(vars.$index.0),*], result)
            }
        }
    )*};
}

arguments! {
    () (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6) (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}

impl<A: Arguments, Out: Flat> Pending<'_, A, Out> {
    #[inline(always)]
    pub fn invoke(self, arguments: A::Vars) -> Var<Out> {
        Var::new(A::invoke(arguments, self.receiver, self.builder, self.callee, Out::LAYOUT))
    }
}

impl Builder {
    #[inline(always)]
    pub fn function<A, Out, F: Describe>(&self, _: impl FnOnce() -> Signature<(), A, Out, F>) -> Pending<'_, A, Out> {
        Pending { builder: self, callee: F::callee(), receiver: None, types: PhantomData }
    }

    #[inline(always)]
    pub fn method<P: Receive<R>, R, A, Out, F: Describe>(
        &self,
        place: Var<P>,
        _: impl FnOnce() -> Signature<R, A, Out, F>,
    ) -> Pending<'_, A, Out> {
        Pending { builder: self, callee: F::callee(), receiver: Some(P::receive(self, place).0), types: PhantomData }
    }

    #[inline(never)]
    fn call(&self, callee: Callee, receiver: Option<Handle>, others: &[Handle], result: &'static Layout) -> Handle {
        let arguments: Vec<Handle> = receiver.into_iter().chain(others.iter().copied()).collect();
        match callee {
            Callee::Intrinsic(write) => write(&Call { builder: self, arguments: &arguments, result }),
            Callee::Function(function) => {
                self.invoke(function, arguments.iter().flat_map(|argument| self.operands(*argument)).collect())
            }
        }
    }

    pub(super) fn invoke(&self, function: &'static Function, arguments: Vec<Operand>) -> Handle {
        let (result, first) = self.allocate(function.result);
        let results = (first..first + function.result.words() as Register).collect();
        match self.copyable(function) {
            Some(graph) => self.copy(graph, arguments, results),
            None => {
                if let Body::Dispatch(_) = function.body {
                    self.emit(Instruction::Join);
                }
                self.emit(Instruction::Invoke(Invoke::new(function, arguments, results)));
            }
        }
        result
    }

    fn copyable(&self, function: &'static Function) -> Option<&'static Graph> {
        if function.claim.is_some() || function.explosion != Explosion::None {
            return None;
        }
        Graph::beneath(function, &self.under_way).filter(|graph| graph.code.len() <= LARGEST_COPIED && !graph.has_loops)
    }

    fn copy(&self, graph: &Graph, arguments: Vec<Operand>, results: Vec<Register>) {
        let first = self.kinds.borrow().len() as Register;
        self.kinds.borrow_mut().extend(&graph.kinds);
        let Label(labels) = self.label();
        self.labels.set(labels + graph.code.len());
        (first..).zip(arguments).for_each(|(to, from)| self.emit(Instruction::Move { to, from }));
        for mut instruction in graph.code.iter().cloned() {
            instruction.rename(|register| first + register);
            instruction.relabel(|position| labels + position);
            match instruction {
                Instruction::Return(words) => {
                    results.iter().zip(words).for_each(|(&to, from)| self.emit(Instruction::Move { to, from }));
                }
                other => self.emit(other),
            }
        }
    }
}
