//! Sites: the places where an activation can wait, and all that the stack walker needs to know of one.

use super::{Activation, Arguments, Callee, Event, Frame, Vm};
use crate::{
    syntax::ast::{Line, Text},
    values::{Definition, Value},
};
use std::{cell::Cell, rc::Rc};
use trufa_pe::{Flat, graph};
use trufa_truffle::Slot;

#[derive(Clone)]
pub struct Site {
    /// Zero outside Lua code.
    pub line: Line,
    /// The slots below this one are initialized, and are roots. A call made here may use those from here on.
    pub live: Slot,
    /// The innermost local in scope.
    pub scope: Option<u32>,
    /// The slots of the to-be-closed values in scope, outermost first.
    pub closing: Box<[Slot]>,
    pub role: Role,
    pub guard: Guard,
    /// What is called here is that metamethod.
    pub event: Option<Event>,
    /// How the source names each operand, or the callee.
    pub names: Box<[Option<Name>]>,
    pub definition: Rc<Definition>,
}

/// What kind of frame waits here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Lua,
    /// That of a Lua function which has made a tail call. It is as good as gone.
    Replaced,
    Builtin,
    /// One that only holds roots or a guard.
    Hidden,
}

/// What becomes of an error that is raised above this site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    None,
    Catches,
    /// It is caught, after passing the handler that is the frame's argument at this index.
    Handles(u8),
}

#[derive(Clone, Debug)]
pub struct Name {
    pub kind: NameKind,
    pub text: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Global,
    Local,
    Upvalue,
    Field,
    Method,
    Constant,
    ForIterator,
    Metamethod,
    Hook,
}

/// The state and the activation that waits for some native code. Whoever has one may collect, raise and call.
#[derive(Clone, Copy, Flat)]
pub struct At {
    pub vm: &'static Vm,
    pub activation: Activation,
}

pub struct HiddenSites {
    pub builtin: Site,
    pub plain: Site,
    pub catching: Site,
    pub handling: Site,
    pub finalizer: Site,
    /// Under a line or a count hook.
    pub hook: Site,
    pub call_hook: Site,
    /// Its arguments are the results.
    pub return_hook: Site,
    /// Under a closing method that an error has called. The frames down to the guard are as good as gone.
    pub unwinding: Site,
    /// Under one that `coroutine.close` has called. All the frames below are.
    pub closing: Site,
}

impl Site {
    /// Every frame has so many slots above the live ones, for the operands of a metamethod or a short list of results.
    pub const SPARE_SLOTS: usize = 6;

    pub fn builtin(definition: &Rc<Definition>) -> Site {
        let (names, definition) = (Box::default(), Rc::clone(definition));
        Site {
            line: 0,
            live: Slot(0),
            scope: None,
            closing: Box::default(),
            role: Role::Builtin,
            guard: Guard::None,
            event: None,
            names,
            definition,
        }
    }

    /// It is hidden, and has no say in how a function that is called from here is known.
    pub fn is_transparent(&self) -> bool {
        self.role == Role::Hidden && self.names.is_empty()
    }

    pub fn is_stripped(&self) -> bool {
        self.definition.origin.is_stripped
    }

    /// How messages name an operand. Stripped code does not know which of its upvalues is `_ENV`.
    pub fn name(&self, operand: usize) -> Option<Name> {
        let name = self.names.get(operand)?.clone()?;
        match name.kind {
            NameKind::Local if self.is_stripped() => None,
            NameKind::Upvalue if self.is_stripped() => Some(Name::new(name.kind, "?")),
            NameKind::Global if self.is_stripped() => Some(Name { kind: NameKind::Field, ..name }),
            _ => Some(name),
        }
    }

    /// How a function that is called from here is known.
    pub fn callee_name(&self) -> Option<Name> {
        match self.event {
            Some(event) => Some(Name::new(NameKind::Metamethod, event.name())),
            None => self.name(0),
        }
    }
}

#[graph]
impl Site {
    /// Makes the frame wait here. Hand the answer to the callee at once.
    #[inline(always)]
    pub fn at(&self, frame: Frame) -> At {
        At { vm: frame.context(), activation: frame.at(self) }
    }

    /// An error that passes this site leaves the frame, and needs no slot from this one on to close its variables.
    #[boundary(pure)]
    pub fn first_dead_in_error(&self) -> Slot {
        self.closing.last().map_or(Slot(0), |last| last.plus(1))
    }
}

impl Name {
    pub fn new(kind: NameKind, text: &str) -> Name {
        Name { kind, text: text.as_bytes().into() }
    }
}

impl NameKind {
    pub fn text(self) -> &'static str {
        match self {
            NameKind::Global => "global",
            NameKind::Local => "local",
            NameKind::Upvalue => "upvalue",
            NameKind::Field => "field",
            NameKind::Method => "method",
            NameKind::Constant => "constant",
            NameKind::ForIterator => "for iterator",
            NameKind::Metamethod => "metamethod",
            NameKind::Hook => "hook",
        }
    }
}

impl HiddenSites {
    pub fn new(definition: &Rc<Definition>) -> HiddenSites {
        let hidden = |guard, name: Option<Name>| Site {
            role: Role::Hidden,
            guard,
            names: name.map(Some).into_iter().collect(),
            ..Site::builtin(definition)
        };
        let hook = hidden(Guard::None, Some(Name::new(NameKind::Hook, "?")));
        let unwinding = Site { names: [None].into(), ..hidden(Guard::None, None) };
        HiddenSites {
            builtin: Site::builtin(definition),
            plain: hidden(Guard::None, None),
            catching: hidden(Guard::Catches, None),
            handling: hidden(Guard::Handles(0), None),
            finalizer: hidden(Guard::Catches, Some(Name::new(NameKind::Metamethod, "__gc"))),
            call_hook: hook.clone(),
            return_hook: hook.clone(),
            hook,
            closing: Site { guard: Guard::Catches, ..unwinding.clone() },
            unwinding,
        }
    }
}

impl At {
    /// Keeps whatever is in these cells alive while `run` uses the activation that it is given.
    pub fn keeping<R>(self, roots: &[Cell<Value>], run: impl FnOnce(At) -> R) -> R {
        self.nested(&self.vm.hidden_sites.plain, roots, run)
    }

    /// Errors that are raised under `run` pass this message handler, or none, and come out of `run` still pending.
    #[inline(always)]
    pub fn guarded<R>(self, handler: Option<Value>, run: impl FnOnce(At) -> R) -> R {
        let sites = &self.vm.hidden_sites;
        self.nested(
            if handler.is_some() { &sites.handling } else { &sites.catching },
            handler.map(Cell::new).as_slice(),
            run,
        )
    }

    #[inline(always)]
    pub(super) fn nested<R>(self, site: &Site, roots: &[Cell<Value>], run: impl FnOnce(At) -> R) -> R {
        let (vm, callee) = (self.vm, Callee { function: self.vm.anchors().nobody, tail_calls: 0 });
        Arguments::lend(roots, |roots| {
            self.activation.nest(vm, site, callee, roots, |activation| run(At { vm, activation }))
        })
    }
}

impl std::fmt::Display for Name {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} '{}'", self.kind.text(), String::from_utf8_lossy(&self.text))
    }
}

impl std::fmt::Debug for Site {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.role {
            Role::Lua | Role::Replaced => write!(out, "{}:{}", self.definition.origin.short_name, self.line),
            Role::Builtin if let Some(name) = self.name(0) => write!(out, "for the {name}"),
            Role::Builtin | Role::Hidden => out.write_str("a built-in function"),
        }
    }
}
