//! The roots of built-in functions.
//!
//! A *native* one is opaque Rust. An *intrinsic* is graph code, which inlines like a Lua function. Each call site has
//! its own copy of an intrinsic, whose profiles make the count and the first arguments' types constant. Its code then
//! needs few profiles of its own: what the site has never met folds away.

use crate::{
    nodes::prelude::*,
    runtime::{Arguments, At, Exit, Lua, Vm},
    values::{Definition, Function, Prototype, Recipe},
};
use std::{fmt::Debug, rc::Rc};
use trufa_pe::Flat;
use trufa_truffle::{Root, ValueProfile};

/// A call of a built-in function. Its arguments stay alive until it returns.
#[derive(Clone, Copy, Flat)]
pub struct Call {
    pub vm: &'static Vm,
    pub frame: Frame,
    pub site: &'static Site,
    pub arguments: Arguments,
}

pub type NativeFunction = fn(Call) -> Outcome<Results>;

/// The body of an intrinsic, and its caches.
#[graph]
pub trait Builtin: Debug + Default + 'static {
    /// What becomes of errors that are raised under it.
    const GUARD: crate::runtime::Guard = crate::runtime::Guard::None;

    fn call(&self, call: Call) -> Outcome<Results>;
}

#[graph]
impl Call {
    /// For calling, raising or collecting. Hand it on at once.
    #[inline(always)]
    pub fn at(self) -> At {
        self.site.at(self.frame)
    }
}

/// What the prototype of a built-in function is made from.
#[derive(Clone, Copy)]
pub enum Blueprint {
    Native(NativeFunction),
    Intrinsic(fn(&Rc<Definition>) -> Box<dyn Root<Lua>>),
}

impl Blueprint {
    pub fn build(self, vm: &'static Vm) -> Gc<Prototype> {
        match self {
            Blueprint::Native(function) => Prototype::builtin(vm, Box::new(Native(function)), None),
            Blueprint::Intrinsic(root) => Prototype::builtin(vm, root(&vm.builtins), Some(Recipe::Builtin(root))),
        }
    }
}

/// A native function whose upvalues have these values.
pub fn native(vm: &'static Vm, function: NativeFunction, upvalues: &[Value]) -> Gc<Function> {
    vm.builtin(Blueprint::Native(function), upvalues)
}

pub fn intrinsic<B: Builtin>(vm: &'static Vm, upvalues: &[Value]) -> Gc<Function> {
    fn root<B: Builtin>(owner: &Rc<Definition>) -> Box<dyn Root<Lua>> {
        let site = Site { guard: B::GUARD, ..Site::builtin(owner) };
        Box::new(Intrinsic { body: B::default(), count: ValueProfile::default(), tags: Default::default(), site })
    }
    vm.builtin(Blueprint::Intrinsic(root::<B>), upvalues)
}

#[derive(Debug)]
struct Native(NativeFunction);

#[graph]
impl Root<Lua> for Native {
    #[boundary(runs_guest)]
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Exit {
        let (vm, arguments) = (frame.context(), frame.arguments());
        let site = vm.builtin_site();
        Exit::of(site.enter(frame).and_then(|()| site.leave(frame, self.0(Call { vm, frame, site, arguments })?)))
    }
}

#[derive(Debug)]
struct Intrinsic<B> {
    body: B,
    count: ValueProfile,
    tags: [TypeProfile; 3],
    site: Site,
}

#[graph]
impl<B: Builtin> Intrinsic<B> {
    #[explode]
    #[inline(always)]
    fn run(&self, frame: Frame) -> Outcome<Results> {
        frame.context().builtin_site().enter(frame)?;
        self.count.profile(frame.arguments().count());
        let arguments = frame.arguments();
        for (index, tag) in self.tags.iter().enumerate() {
            if let Some(argument) = arguments.get(index) {
                tag.profile(argument);
            }
        }
        let results =
            self.body.call(Call { vm: frame.context(), frame, site: frame.site_for_call(&self.site), arguments })?;
        frame.context().builtin_site().leave(frame, results)
    }
}

#[graph]
impl<B: Builtin> Root<Lua> for Intrinsic<B> {
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Exit {
        Exit::of(self.run(frame))
    }
}
