//! Functions that have not been called yet. Most never are, so a state and a chunk are made without their trees.
//!
//! A dormant Lua function has its prototype, with a stand-in for its root. A dormant built-in function has not even that:
//! it shares one prototype with the others, and its header says what it is to become.

use super::{Exit, Frame, Lua, Vm};
use crate::{
    heap::Gc,
    nodes::calls::Blueprint,
    translate,
    values::{Function, Prototype, Recipe, Value},
};
use std::cell::{OnceCell, RefCell};
use trufa_pe::graph;
use trufa_truffle::Root;

/// A function's header has one byte to number its blueprint. That is enough for the standard libraries.
const MOST_BLUEPRINTS: usize = u8::MAX as usize;

/// Those libraries have fewer than this.
const STANDARD_BLUEPRINTS: usize = 184;

/// The stand-in.
#[derive(Debug)]
pub struct Dormant;

#[derive(Default)]
pub struct Blueprints {
    all: RefCell<Vec<Blueprint>>,
    shared: OnceCell<Gc<Prototype>>,
}

#[graph]
impl Root<Lua> for Dormant {
    /// Its own frame is on no stack, so nothing sees that the call is made twice.
    #[boundary(runs_guest)]
    #[inline(always)]
    fn execute(&self, frame: Frame) -> Exit {
        let (vm, callee) = (frame.context(), frame.callee());
        let prototype = callee.function.wake(vm);
        match vm.halt() {
            Some(halt) => Exit::of(Err(vm.start_halt(halt))),
            None => prototype.target.call(frame.caller(), callee, frame.arguments()),
        }
    }
}

impl Vm {
    /// A built-in function whose upvalues have these values.
    #[inline]
    pub fn builtin(&'static self, blueprint: Blueprint, upvalues: &[Value]) -> Gc<Function> {
        let mut all = self.blueprints.all.borrow_mut();
        if all.len() == MOST_BLUEPRINTS {
            return Function::with_values(self.heap, blueprint.build(self), upvalues);
        }
        let more = if all.is_empty() { STANDARD_BLUEPRINTS } else { 1 };
        all.reserve(more);
        all.push(blueprint);
        let shared = || self.builtins.keep(Prototype::builtin(self, Box::new(Dormant), None));
        let function = Function::with_values(self.heap, *self.blueprints.shared.get_or_init(shared), upvalues);
        function.header().spare.set(all.len() as u8);
        function
    }
}

impl Function {
    /// Its own prototype, which a built-in function may get only now.
    #[inline]
    pub fn own_prototype(&self, vm: &'static Vm) -> Gc<Prototype> {
        if let Some(index) = Gc::of(self).header().spare.take().checked_sub(1) {
            self.replace_prototype(vm.heap, vm.blueprints.all.borrow()[usize::from(index)].build(vm));
        }
        self.prototype()
    }

    /// The same, with its tree, unless a halt has begun.
    pub fn wake(&self, vm: &'static Vm) -> Gc<Prototype> {
        let prototype = self.own_prototype(vm);
        prototype.wake(vm);
        prototype
    }
}

impl Prototype {
    /// Translates it, if it is dormant.
    pub fn wake(&self, vm: &'static Vm) {
        if self.is_dormant.get()
            && let Some(Recipe::Lua(syntax)) = { self.recipe.borrow().clone() }
        {
            vm.runtime.on_large_stack(move || translate::complete(vm, self, &syntax));
        }
    }
}
