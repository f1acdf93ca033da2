//! Debug hooks. Statements, calls and returns look for one under an assumption, so compiled code pays nothing.

use super::{At, Frame, Outcome, Results, Site, Vm, watch::is_unhooked};
use crate::{
    heap::{Gc, Marker},
    syntax::ast::Line,
    values::{Coroutine, Value},
};
use std::cell::Cell;
use trufa_pe::graph;

/// A statement counts as this many of the reference's instructions, which is about what it compiles to.
const INSTRUCTIONS_PER_STEP: i64 = 2;

/// One coroutine's hook.
#[derive(Default)]
pub struct Hook {
    settings: Cell<HookSettings>,
    instructions_left: Cell<i64>,
    /// The line that the running function was last seen on, or zero if the next one is new whatever it is.
    last_line: Cell<Line>,
    /// The hook or a finalizer is running.
    is_muted: Cell<bool>,
}

#[derive(Clone, Copy, Default)]
pub struct HookSettings {
    /// Nil if there is no hook.
    pub function: Value,
    pub calls: bool,
    pub returns: bool,
    pub lines: bool,
    /// Instructions between two count events, if it is positive.
    pub count: i64,
}

impl Hook {
    pub fn settings(&self) -> HookSettings {
        self.settings.get()
    }

    /// The coroutine must pass the barrier if there is a new function.
    pub fn replace(&self, vm: &Vm, settings: HookSettings) {
        let before = self.settings.replace(settings);
        self.instructions_left.set(settings.count);
        vm.hooks
            .update(|count| count + usize::from(!settings.function.is_nil()) - usize::from(!before.function.is_nil()));
        vm.watch.set_has_hooks(vm.hooks.get() > 0);
        if vm.hooks.get() == 0 { vm.has_no_hooks.renew() } else { vm.has_no_hooks.invalidate() }
    }

    pub fn trace(&self, marker: &mut Marker) {
        marker.value(self.settings().function);
    }
}

impl Vm {
    /// `debug.sethook`.
    pub fn set_hook(&self, thread: Gc<Coroutine>, settings: HookSettings) {
        thread.hook.replace(self, settings);
        self.heap.barrier(thread.header());
    }
}

#[graph]
impl Site {
    /// Execution has come to this site's line, if it has one.
    #[inline(always)]
    pub fn step(&self, frame: Frame) -> Outcome<()> {
        if self.reach(frame) { Ok(()) } else { self.at(frame).hook_step(self) }
    }

    /// As `step`, for values that are in no slot.
    #[inline(always)]
    pub fn step_holding(&self, frame: Frame, values: Results) -> Outcome<Results> {
        if self.reach(frame) { Ok(values) } else { self.at(frame).hook_step_holding(self, values) }
    }

    /// `step` and then `back_edge`, for a jump that is code of this line.
    #[inline(always)]
    pub fn step_back(&self, frame: Frame) -> Outcome<()> {
        if !self.reach(frame) {
            self.at(frame).hook_step(self)?;
            self.at(frame).hook_back_edge()?;
        }
        self.poll(frame)
    }

    /// A loop goes round again: the poll, after which any line is a new one.
    #[inline(always)]
    pub fn back_edge(&self, frame: Frame) -> Outcome<()> {
        if !self.reach(frame) {
            self.at(frame).hook_back_edge()?;
        }
        self.poll(frame)
    }

    /// The frame's function has been entered.
    #[inline(always)]
    pub fn enter(&self, frame: Frame) -> Outcome<()> {
        if frame.context().has_no_hooks.holds() {
            Ok(())
        } else {
            self.at(frame).hook_call(frame.callee().tail_calls > 0)
        }
    }

    /// The frame's function is about to return.
    #[inline(always)]
    pub fn leave(&self, frame: Frame, results: Results) -> Outcome<Results> {
        // Whole results would pass through memory on both ways, and reading them back stalls the processor.
        let Results { first, count } = results;
        Ok(Results { first: if is_unhooked(frame) { first } else { self.at(frame).hook_return(first, count)? }, count })
    }
}

#[graph]
impl At {
    #[boundary(runs_guest)]
    #[cold]
    fn hook_step(self, site: &Site) -> Outcome<()> {
        let Some(hook) = self.active_hook().filter(|_| site.line != 0) else { return Ok(()) };
        self.count_step(hook)?;
        // Stripped code is all on one line, which has no number.
        let (line, shown) =
            if site.is_stripped() { (Line::MAX, Value::NIL) } else { (site.line, Value::integer(site.line.into())) };
        if hook.last_line.replace(line) != line && hook.settings().lines {
            self.call_hook(&self.vm.hidden_sites.hook, &[], "line", shown)?;
        }
        Ok(())
    }

    #[boundary(runs_guest)]
    #[cold]
    fn hook_step_holding(self, site: &Site, values: Results) -> Outcome<Results> {
        if self.active_hook().is_none_or(|hook| hook.last_line.get() == site.line) {
            return Ok(values);
        }
        self.keeping_results(values, |at| at.hook_step(site))
    }

    #[boundary(runs_guest)]
    #[cold]
    fn hook_back_edge(self) -> Outcome<()> {
        let Some(hook) = self.active_hook() else { return Ok(()) };
        hook.last_line.set(0);
        self.count_step(hook)
    }

    #[boundary(runs_guest)]
    #[cold]
    fn hook_call(self, is_tail_call: bool) -> Outcome<()> {
        let Some(hook) = self.active_hook() else { return Ok(()) };
        hook.last_line.set(0);
        if hook.settings().calls {
            let event = if is_tail_call { "tail call" } else { "call" };
            self.call_hook(&self.vm.hidden_sites.call_hook, &[], event, Value::NIL)
        } else {
            Ok(())
        }
    }

    #[boundary(runs_guest)]
    #[cold]
    fn hook_return(self, first: Value, count: usize) -> Outcome {
        let Some(hook) = self.active_hook() else { return Ok(first) };
        // A walk rebuilds compiled frames, which is too much for a hook that only counts.
        if hook.settings().lines {
            hook.last_line.set(self.levels().nth(1).map_or(0, |caller| caller.site.line));
        }
        if !hook.settings().returns {
            return Ok(first);
        }
        let mut values = Results { first, count }.to_vec(self.vm);
        let cells = Cell::from_mut(&mut values[..]).as_slice_of_cells();
        self.call_hook(&self.vm.hidden_sites.return_hook, cells, "return", Value::NIL)?;
        Ok(Results::of(self.vm, values).first)
    }
}

impl At {
    /// Runs code that may call, and gives the list back afterwards.
    pub fn keeping_results(self, results: Results, run: impl FnOnce(At) -> Outcome<()>) -> Outcome<Results> {
        let mut values = results.to_vec(self.vm);
        self.keeping(Cell::from_mut(&mut values[..]).as_slice_of_cells(), run)?;
        Ok(Results::of(self.vm, values))
    }

    pub(super) fn without_hooks<R>(self, run: impl FnOnce() -> R) -> R {
        let hook = &self.vm.current_thread.get().get().hook;
        let was_muted = hook.is_muted.replace(true);
        let result = run();
        hook.is_muted.set(was_muted);
        result
    }

    fn active_hook(self) -> Option<&'static Hook> {
        Some(&self.vm.current_thread.get().get().hook)
            .filter(|hook| !hook.is_muted.get() && !hook.settings().function.is_nil())
    }

    fn count_step(self, hook: &Hook) -> Outcome<()> {
        hook.instructions_left.update(|left| left.saturating_sub(INSTRUCTIONS_PER_STEP));
        if hook.settings().count <= 0 || hook.instructions_left.get() > 0 {
            return Ok(());
        }
        hook.instructions_left.set(hook.settings().count);
        self.call_hook(&self.vm.hidden_sites.hook, &[], "count", Value::NIL)
    }

    fn call_hook(self, site: &Site, results: &[Cell<Value>], event: &str, line: Value) -> Outcome<()> {
        let function = self.vm.current_thread.get().hook.settings().function;
        let call = |at: At| at.call_fenced(function, &mut [self.vm.string(event).into(), line]);
        self.without_hooks(|| self.nested(site, results, call)).map(drop)
    }
}
