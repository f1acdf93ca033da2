//! The inline cache of a call. It is keyed on the prototype, so all closures of one function share a row.

use crate::{
    nodes::prelude::*,
    runtime::{Arguments, Cache, Callee, Exit},
    values::{Function, Prototype},
};
use std::rc::Rc;
use trufa_pe::{Final, deoptimize, in_interpreter, is_constant, weigh};
use trufa_truffle::{Assumption, DirectCall, InlineCache};

/// Each row may be inlined, so a few are enough to make code large.
const MOST_ROWS: usize = 4;

#[derive(Debug, Default)]
pub struct CallSite {
    cache: InlineCache<Gc<Prototype>, Row>,
    /// Counts every call. Where the compiler knows the callee, that is how often it is called.
    any: DirectCall,
    not_a_function: BranchProfile,
    bounced: BranchProfile,
}

struct Row {
    prototype: Gc<Prototype>,
    /// Nothing if the tree keeps the prototype.
    is_alive: Option<Rc<Assumption>>,
    /// The prototype, or this site's own copy of it.
    own: Final<Gc<Prototype>>,
    direct: DirectCall,
    split_threshold: u64,
}

#[graph]
impl CallSite {
    /// Calls any value, and sees the call through to its results.
    #[inline(always)]
    pub fn call(&self, frame: Frame, site: &Site, callee: Value, arguments: Arguments) -> Outcome<Results> {
        let Some(function) = callee.as_function() else {
            self.not_a_function.enter();
            return site.at(frame).call_with(callee, arguments);
        };
        self.call_function(frame, site, function, arguments)
    }

    #[inline(always)]
    pub fn call_function(
        &self,
        frame: Frame,
        site: &Site,
        function: Gc<Function>,
        arguments: Arguments,
    ) -> Outcome<Results> {
        match self.enter(frame, site, None, function, arguments) {
            Exit::Return(results) => Ok(results),
            Exit::Error => Err(Unwind),
            Exit::TailCall(call) => {
                self.bounced.enter();
                site.at(frame).bounce(call)
            }
        }
    }

    /// With a `replaced` site it is a tail call, and the frame waits there if the callee is a Lua function.
    #[inline(always)]
    pub fn enter(
        &self,
        frame: Frame,
        site: &Site,
        replaced: Option<&Site>,
        function: Gc<Function>,
        arguments: Arguments,
    ) -> Exit {
        let prototype = function.prototype();
        let is_known = is_constant(prototype);
        let row = match self.cache.find(prototype) {
            None if self.cache.may_grow() => self.learn(frame.context(), site, function),
            // The decoder must not go on here, where it takes the dead prototype's address for a constant.
            Some(row) if row.is_stale() => {
                deoptimize();
                row.revive();
                Some(row)
            }
            found => found,
        };
        let (direct, own) = match row {
            Some(row) if is_known => (&self.any, row.own.get()),
            Some(row) => {
                self.any.count();
                if in_interpreter() && row.direct.calls() == row.split_threshold {
                    row.consider_splitting(frame.context(), site);
                }
                (&row.direct, row.own.get())
            }
            None => (&self.any, prototype),
        };
        let target = &own.get().target;
        let (site, tail_calls) = match replaced {
            Some(replaced) if !own.is_builtin => (replaced, frame.callee().tail_calls + 1),
            _ => (site, 0),
        };
        frame.mark(site);
        let exit = direct.call(target, frame.at(site), Callee { function, tail_calls }, arguments);
        match exit {
            // The way out is always compiled. An error may pass millions of activations, too many to deoptimize.
            Exit::Error if in_interpreter() => target.count_failure(),
            Exit::Error => {
                weigh(0);
                frame.release(site.first_dead_in_error());
            }
            Exit::Return(results) if !in_interpreter() && is_constant(own) && !own.is_builtin => {
                own.site.definition.result_type.profile(results.first);
            }
            _ => {}
        }
        exit
    }

    #[boundary(allocates)]
    #[cold]
    fn learn(&self, vm: &'static crate::runtime::Vm, site: &Site, function: Gc<Function>) -> Option<&Row> {
        let prototype = function.own_prototype(vm);
        site.definition.note_receiver(!self.cache.is_empty());
        let row = self.cache.add(prototype, MOST_ROWS, || {
            let own = if prototype.is_builtin { prototype.split(vm, &site.definition) } else { None };
            Row {
                prototype,
                is_alive: prototype.cache_in(&site.definition),
                own: Final::new(own.unwrap_or(prototype)),
                direct: DirectCall::default(),
                split_threshold: prototype.target.split_threshold(),
            }
        });
        if row.is_none() {
            vm.watch.note_megamorphic(site, Cache::Call);
        }
        row
    }
}

#[graph]
impl Row {
    #[inline(always)]
    fn is_stale(&self) -> bool {
        match self.assumption() {
            Some(is_alive) => !is_alive.holds(),
            None => false,
        }
    }

    #[boundary(stable)]
    #[inline(always)]
    fn assumption(&self) -> Option<&Assumption> {
        self.is_alive.as_deref()
    }

    /// Another prototype has come to lie where the row's was.
    #[boundary(writes(Row, Assumption))]
    #[cold]
    fn revive(&self) {
        self.own.set(self.prototype);
        self.is_alive.as_ref().inspect(|is_alive| self.prototype.watch(is_alive));
    }

    /// Code that has the shared tree here stays right.
    #[boundary(writes(Row))]
    #[cold]
    fn consider_splitting(&self, vm: &'static crate::runtime::Vm, site: &Site) {
        let may_split =
            self.own.get() == self.prototype && self.prototype.recipe.borrow().is_some() && !site.definition.is_copy;
        if may_split
            && self.prototype.definition().is_polymorphic.get()
            && self.prototype.target.should_split(&self.direct, site)
        {
            self.own.set(self.prototype.split(vm, &site.definition).unwrap_or(self.prototype));
        }
    }
}
