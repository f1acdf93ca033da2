//! Hooks, and looking at the stack.

use super::{function::FunctionInfo, prelude::*};
use crate::{
    library::debug::traceback,
    runtime::HookSettings,
    values::{Coroutine, Function as RawFunction},
};
use std::{borrow::Cow, marker::PhantomData};

/// One call that is under way.
pub struct Debug<'a> {
    event: DebugEvent,
    function: Function,
    info: FunctionInfo,
    line: Option<usize>,
    is_tail_call: bool,
    lifetime: PhantomData<&'a Lua>,
}

/// What a hook is called for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugEvent {
    /// A function has been entered.
    Call,
    /// A function is about to return.
    Ret,
    /// A function has been entered by a tail call.
    TailCall,
    /// A new line is about to run.
    Line,
    /// So many instructions have run.
    Count,
    /// Nothing, since no hook is concerned.
    Unknown(i32),
}

/// How a function is known to its caller.
#[derive(Clone, Debug)]
pub struct DebugNames<'a> {
    /// The name.
    pub name: Option<Cow<'a, str>>,
    /// `global`, `local`, `method`, `field`, `upvalue` and so on.
    pub name_what: Option<&'static str>,
}

/// Where a function is defined.
#[derive(Clone, Debug)]
pub struct DebugSource<'a> {
    /// The name of its chunk.
    pub source: Option<Cow<'a, str>>,
    /// That name as messages show it.
    pub short_src: Option<Cow<'a, str>>,
    /// Its first line.
    pub line_defined: Option<usize>,
    /// Its last line.
    pub last_line_defined: Option<usize>,
    /// `Lua`, `main`, or `C` for one that is not Lua.
    pub what: &'static str,
}

/// What a function takes.
#[derive(Clone, Copy, Debug)]
pub struct DebugStack {
    /// How many upvalues it has.
    pub num_upvalues: u8,
    /// How many named parameters it has.
    pub num_params: u8,
    /// Whether it takes `...`.
    pub is_vararg: bool,
}

/// When a hook is called. Any hook slows all code down; a limit does not.
#[derive(Clone, Copy, Debug, Default)]
pub struct HookTriggers {
    /// When a function has been entered.
    pub on_calls: bool,
    /// When a function is about to return.
    pub on_returns: bool,
    /// Before each new line.
    pub every_line: bool,
    /// After about so many of the reference's instructions.
    pub every_nth_instruction: Option<u32>,
}

/// What a hook wants to happen next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VmState {
    /// The code runs on.
    Continue,
}

impl HookTriggers {
    /// Only calls.
    pub const ON_CALLS: Self = Self::new().on_calls();
    /// Only returns.
    pub const ON_RETURNS: Self = Self::new().on_returns();
    /// Only lines.
    pub const EVERY_LINE: Self = Self::new().every_line();

    /// None.
    pub const fn new() -> Self {
        HookTriggers { on_calls: false, on_returns: false, every_line: false, every_nth_instruction: None }
    }

    /// Adds calls.
    pub const fn on_calls(self) -> Self {
        HookTriggers { on_calls: true, ..self }
    }

    /// Adds returns.
    pub const fn on_returns(self) -> Self {
        HookTriggers { on_returns: true, ..self }
    }

    /// Adds lines.
    pub const fn every_line(self) -> Self {
        HookTriggers { every_line: true, ..self }
    }

    /// Adds a count of instructions.
    pub const fn every_nth_instruction(self, count: u32) -> Self {
        HookTriggers { every_nth_instruction: Some(count), ..self }
    }
}

impl std::ops::BitOr for HookTriggers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        HookTriggers {
            on_calls: self.on_calls || other.on_calls,
            on_returns: self.on_returns || other.on_returns,
            every_line: self.every_line || other.every_line,
            every_nth_instruction: self.every_nth_instruction.or(other.every_nth_instruction),
        }
    }
}

impl Debug<'_> {
    /// What the hook is called for.
    pub fn event(&self) -> DebugEvent {
        self.event
    }

    /// The function.
    pub fn function(&self) -> Function {
        self.function.clone()
    }

    /// How its caller knows it.
    pub fn names(&self) -> DebugNames<'_> {
        DebugNames { name: self.info.name.as_deref().map(Cow::from), name_what: self.info.name_what }
    }

    /// Where it is defined.
    pub fn source(&self) -> DebugSource<'_> {
        let FunctionInfo { line_defined, last_line_defined, what, .. } = self.info;
        let [source, short_src] = [&self.info.source, &self.info.short_src].map(|text| text.as_deref().map(Cow::from));
        DebugSource { source, short_src, line_defined, last_line_defined, what }
    }

    /// The line that is running, in a Lua function.
    pub fn current_line(&self) -> Option<usize> {
        self.line
    }

    /// Whether it has replaced its caller.
    pub fn is_tail_call(&self) -> bool {
        self.is_tail_call
    }

    /// What it takes.
    pub fn stack(&self) -> DebugStack {
        let FunctionInfo { num_upvalues, num_params, is_vararg, .. } = self.info;
        DebugStack { num_upvalues, num_params, is_vararg }
    }

    pub(super) fn describe(function: Gc<RawFunction>) -> FunctionInfo {
        let prototype = function.prototype();
        let ((source, short_name, what), definition) = (prototype.provenance(), prototype.definition());
        let line = |line| (!prototype.is_builtin).then_some(line as usize);
        FunctionInfo {
            what,
            source: Some(String::from_utf8_lossy(source).into()),
            short_src: Some(short_name.into()),
            line_defined: line(definition.first_line),
            last_line_defined: line(definition.last_line),
            num_upvalues: function.cells().len() as u8,
            num_params: definition.parameters as u8,
            is_vararg: prototype.is_builtin || definition.is_vararg,
            ..FunctionInfo::default()
        }
    }

    fn of(lua: &Lua, level: usize, event: DebugEvent) -> Option<Debug<'_>> {
        lua.surely(|session| {
            let mut levels = At { vm: session.vm, activation: lua.state.activation.get() }.levels();
            let level = levels.nth(level)?;
            levels.pin_objects();
            let (name, name_what) =
                level.name().map(|name| (String::from_utf8_lossy(&name.text).into(), name.kind.text())).unzip();
            let (info, line) = (FunctionInfo { name, name_what, ..Debug::describe(level.function) }, level.line());
            let (function, is_tail_call) = (Function(session.hold(level.function)), level.is_tail_call);
            Some(Debug {
                event,
                function,
                info,
                line: line.map(|line| line as usize),
                is_tail_call,
                lifetime: PhantomData,
            })
        })
    }
}

impl Lua {
    /// Looks at a call that is under way, if there are so many. Level 0 is the Rust function that is running.
    pub fn inspect_stack<R>(&self, level: usize, look: impl FnOnce(&Debug) -> R) -> Option<R> {
        Debug::of(self, level, DebugEvent::Unknown(0)).as_ref().map(look)
    }

    /// The message, and then the calls that are under way from this level on.
    pub fn traceback(&self, message: Option<&str>, level: usize) -> Result<LuaString> {
        let text =
            |session: Session| traceback(session.vm, self.state.activation.get(), message.map(str::as_bytes), level);
        self.create_string(self.surely(text))
    }

    /// Sets the hook of the thread that is running. An error from it is raised there.
    pub fn set_hook<F>(&self, triggers: HookTriggers, hook: F) -> Result<()>
    where
        F: Fn(&Lua, &Debug) -> Result<VmState> + MaybeSend + 'static,
    {
        self.current_thread().set_hook(triggers, hook)
    }

    /// As [`Lua::set_hook`], and for every coroutine that starts from now on.
    pub fn set_global_hook<F>(&self, triggers: HookTriggers, hook: F) -> Result<()>
    where
        F: Fn(&Lua, &Debug) -> Result<VmState> + MaybeSend + 'static,
    {
        self.set_hook(triggers, hook)?;
        self.surely(|Session { vm, .. }| vm.inherited_hook.set(vm.current_thread.get().hook.settings()));
        Ok(())
    }

    /// Removes the hook of the thread that is running.
    pub fn remove_hook(&self) {
        self.current_thread().remove_hook();
    }

    /// Undoes [`Lua::set_global_hook`], other than for the coroutines that have started since.
    pub fn remove_global_hook(&self) {
        self.remove_hook();
        self.surely(|session| session.vm.inherited_hook.take());
    }
}

impl Thread {
    /// Sets its hook. An error from that is raised in this thread.
    pub fn set_hook<F>(&self, triggers: HookTriggers, hook: F) -> Result<()>
    where
        F: Fn(&Lua, &Debug) -> Result<VmState> + MaybeSend + 'static,
    {
        let function = self.0.lua.create_function(move |lua, event: LuaString| {
            let event = match &*event.as_bytes() {
                b"call" => DebugEvent::Call,
                b"return" => DebugEvent::Ret,
                b"tail call" => DebugEvent::TailCall,
                b"line" => DebugEvent::Line,
                _ => DebugEvent::Count,
            };
            Debug::of(lua, 1, event).map_or(Ok(()), |debug| hook(lua, &debug).map(drop))
        })?;
        let HookTriggers { on_calls: calls, on_returns: returns, every_line: lines, every_nth_instruction } = triggers;
        self.0.lua.with(|session| {
            let (function, count) = (function.0.raw(session)?, every_nth_instruction.map_or(0, i64::from));
            session.vm.set_hook(self.raw(session)?, HookSettings { function, calls, returns, lines, count });
            Ok(())
        })
    }

    /// Removes its hook.
    pub fn remove_hook(&self) {
        let remove = |session: Session, thread: Gc<Coroutine>| session.vm.set_hook(thread, HookSettings::default());
        self.0.peek(|session, thread| thread.as_thread().map(|thread| remove(session, thread)));
    }
}
