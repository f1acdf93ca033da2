//! `error`, `assert`, `pcall` and `xpcall`.

use crate::{
    library::prelude::*,
    nodes::calls::CallSite,
    runtime::{Arguments, At, DEEPEST_NATIVE, Guard, Level},
};
use trufa_truffle::{BranchProfile, ValueProfile};

pub fn open(globals: Module) {
    globals.natives(&[("error", error)]);
    globals.intrinsic::<Assert>("assert");
    globals.intrinsic::<ProtectedCall<false>>("pcall");
    globals.intrinsic::<ProtectedCall<true>>("xpcall");
}

fn error(call: Call) -> Outcome<Results> {
    let level = call.integer_or(2, 1)?;
    Err(throw_from(call.at(), call.get(1), level))
}

/// A string gets the position of that level, if it is positive.
#[boundary(runs_guest, cold)]
fn throw_from(at: At, error: Value, level: i64) -> Unwind {
    let Some(message) = error.as_string().filter(|_| level > 0) else { return at.throw(error) };
    at.throw_from(level as usize, |level| {
        let message = at.vm.strings.try_join(&[Level::position_of(level).as_bytes(), message.bytes()]);
        message.map(Value::string).ok_or_else(|| at.vm.out_of_memory())
    })
}

#[derive(Debug, Default)]
struct Assert {
    fails: BranchProfile,
}

#[graph]
impl Builtin for Assert {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        if call.get(1).is_truthy() {
            return Ok(Results::of_arguments(call.vm, call.arguments));
        }
        self.fails.enter();
        call.any(1)?;
        Err(if call.count() < 2 { call.complain("assertion failed!") } else { throw_from(call.at(), call.get(2), 1) })
    }
}

/// Entering it only counts it: whoever raises an error finds the guard, and the handler, on the stack. The count has
/// the reference's limit, without which a recursion that catches and raises again takes quadratic time to fail.
#[derive(Debug, Default)]
struct ProtectedCall<const HAS_HANDLER: bool> {
    call_site: CallSite,
    count: ValueProfile,
    too_deep: BranchProfile,
    catches: BranchProfile,
}

#[graph]
impl<const HAS_HANDLER: bool> Builtin for ProtectedCall<HAS_HANDLER> {
    const GUARD: Guard = if HAS_HANDLER { Guard::Handles(1) } else { Guard::Catches };

    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        if HAS_HANDLER {
            call.unguarded().function(2)?;
        }
        let (vm, callee) = (call.vm, call.unguarded().any(1)?);
        let arguments: Arguments = call.arguments.skip(if HAS_HANDLER { 2 } else { 1 });
        let thread = vm.current_thread.get();
        let depth = thread.protected_depth.get();
        thread.protected_depth.set(depth + 1);
        let outcome = self.nest(call, depth + 1, callee, arguments);
        thread.protected_depth.set(depth);
        match outcome {
            Ok(results) => {
                Ok(Results { first: results.first, count: self.count.profile(results.count) }.behind(vm, Value::TRUE))
            }
            Err(unwind) => {
                self.catches.enter();
                Ok(Results::two(vm, Value::FALSE, vm.catch(unwind)?))
            }
        }
    }
}

#[graph]
impl<const HAS_HANDLER: bool> ProtectedCall<HAS_HANDLER> {
    #[inline(always)]
    fn nest(&self, call: Call, depth: usize, callee: Value, arguments: Arguments) -> Outcome<Results> {
        if depth >= DEEPEST_NATIVE {
            self.too_deep.enter();
            call.at().check_depth(depth)?;
        }
        self.call_site.call(call.frame, call.site, callee, arguments)
    }
}

#[graph]
impl Call {
    /// A complaint about the function's own arguments is not for its guard to catch.
    #[inline(always)]
    fn unguarded(self) -> Call {
        Call { vm: self.vm, frame: self.frame, site: self.vm.builtin_site(), arguments: self.arguments }
    }
}
