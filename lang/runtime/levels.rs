//! The stack as Lua sees it, without the frames that tail calls have replaced and those that we hide.

use super::{Activation, At, Frame, Lua, Name, Role, Site};
use crate::{heap::Gc, values::Function};
use trufa_truffle::Walker;

/// The levels of one stack, innermost first.
pub struct Levels {
    walker: Walker<Lua>,
}

/// A call that is under way.
#[derive(Clone, Copy)]
pub struct Level {
    /// Valid until the [`Levels`] move on. Writes count only after [`Levels::pin`].
    pub frame: Frame,
    pub function: Gc<Function>,
    pub site: &'static Site,
    pub is_tail_call: bool,
}

impl Levels {
    pub fn of(top: Activation) -> Levels {
        Levels { walker: top.walk() }
    }

    /// Makes writes to the current level's frame count, which deoptimizes it.
    pub fn pin(&mut self) {
        self.walker.pin();
    }

    /// Must come before the current level's function or locals are handed to Lua code.
    pub fn pin_objects(&mut self) {
        self.walker.pin_objects();
    }
}

impl Iterator for Levels {
    type Item = Level;

    fn next(&mut self) -> Option<Level> {
        let frame = std::iter::from_fn(|| self.walker.advance())
            .find(|frame| matches!(frame.site().role, Role::Lua | Role::Builtin))?;
        Some(Level {
            frame,
            function: frame.callee().function,
            site: frame.site(),
            is_tail_call: frame.callee().tail_calls > 0,
        })
    }
}

impl Level {
    /// How its caller knows the function.
    pub fn name(&self) -> Option<Name> {
        let mut callers = self.frame.caller().walk();
        let mut sites = std::iter::from_fn(|| callers.advance().map(Frame::site));
        sites
            .find(|site| site.role != Role::Hidden || !site.names.is_empty())
            .filter(|_| !self.is_tail_call)?
            .callee_name()
    }

    /// `chunk:line: `, or nothing outside Lua code.
    pub fn position(&self) -> String {
        if self.site.role == Role::Lua { format!("{:?}: ", self.site) } else { String::new() }
    }
}

impl At {
    /// Level 0 is the function that is running.
    pub fn levels(self) -> Levels {
        Levels::of(self.activation)
    }

    /// What an error message starts with, to blame this level.
    pub fn position(self, level: usize) -> String {
        self.levels().nth(level).map(|level| level.position()).unwrap_or_default()
    }
}
