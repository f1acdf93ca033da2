//! The inline cache of a call. It is keyed on the prototype, so all closures of one function share a row.

use crate::{
    nodes::prelude::*,
    runtime::{Arguments, Callee, Exit, Lua},
    values::{Function, Prototype},
};
use trufa_pe::is_constant;
use trufa_truffle::{CallTarget, DirectCall, InlineCache};

/// Each row may be inlined, so a few are enough to make code large.
const MOST_ROWS: usize = 4;

#[derive(Debug, Default)]
pub struct CallSite {
    cache: InlineCache<Gc<Prototype>, Row>,
    /// Counts every call. Where the compiler knows the callee, that is how often it is called.
    any: DirectCall,
    not_a_function: BranchProfile,
    failed: BranchProfile,
    bounced: BranchProfile,
}

struct Row {
    prototype: Gc<Prototype>,
    /// This site's own copy of a built-in function.
    split: Option<Box<CallTarget<Lua>>>,
    direct: DirectCall,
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
        match self.enter(frame, site, None, function, arguments) {
            Exit::Return(results) => Ok(results),
            Exit::Error => {
                self.failed.enter();
                Err(Unwind)
            }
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
            None if self.cache.may_grow() => self.learn(frame.context(), site, prototype),
            found => found,
        };
        let (direct, target, prototype) = match row {
            Some(row) if is_known => (&self.any, row.target(), row.prototype),
            Some(row) => {
                self.any.count();
                (&row.direct, row.target(), row.prototype)
            }
            None => (&self.any, &prototype.get().target, prototype),
        };
        // Each arm makes its own call, since compiled code must wait at a constant site.
        match replaced {
            Some(replaced) if !prototype.is_builtin => {
                let callee = Callee { function, tail_calls: frame.callee().tail_calls + 1 };
                direct.call(target, frame.at(replaced), callee, arguments)
            }
            _ => direct.call(target, frame.at(site), Callee { function, tail_calls: 0 }, arguments),
        }
    }

    #[boundary(allocates)]
    #[cold]
    fn learn(&self, vm: &'static crate::runtime::Vm, site: &Site, prototype: Gc<Prototype>) -> Option<&Row> {
        self.cache.add(prototype, MOST_ROWS, || {
            let split = prototype.split(vm, &site.definition);
            Row { prototype: site.definition.keep(prototype), split, direct: DirectCall::default() }
        })
    }
}

#[graph]
impl Row {
    #[inline(always)]
    fn target(&self) -> &CallTarget<Lua> {
        match self.split.as_ref() {
            Some(split) => &**split,
            None => &self.prototype.get().target,
        }
    }
}
