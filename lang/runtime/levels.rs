//! The stack as Lua sees it, without the frames that tail calls have replaced and those that we hide.

use super::{Activation, Arguments, At, Frame, Guard, Lua, Name, Role, Site};
use crate::{heap::Gc, syntax::ast::Line, values::Function};
use trufa_truffle::Walker;

/// The levels of one stack, innermost first.
pub struct Levels {
    walker: Walker<Lua>,
    /// The first that has been passed.
    guard: Guard,
}

/// A call that is under way.
#[derive(Clone, Copy)]
pub struct Level {
    /// Valid until the [`Levels`] move on. Writes count only after [`Levels::pin`].
    pub frame: Frame,
    pub function: Gc<Function>,
    pub site: &'static Site,
    pub is_tail_call: bool,
    pub transfer: Transfer,
}

/// What the hook that is running above a level has been called for.
#[derive(Clone, Copy)]
pub enum Transfer {
    Nothing,
    Arguments,
    Results(Arguments),
}

impl Levels {
    pub fn of(top: Activation) -> Levels {
        Levels { walker: top.walk(), guard: Guard::None }
    }

    /// Whether an error at the top of the stack would be caught, with no handler.
    pub fn would_catch(mut self) -> bool {
        while self.guard == Guard::None && self.next().is_some() {}
        self.guard == Guard::Catches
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
        let (mut transfer, mut is_unwound) = (Transfer::Nothing, false);
        loop {
            let frame = self.walker.advance()?;
            let (site, callee, hidden) = (frame.site(), frame.callee(), &frame.context().hidden_sites);
            self.guard = if self.guard == Guard::None { site.guard } else { self.guard };
            is_unwound &= site.guard == Guard::None;
            let is = |other: &Site| std::ptr::eq(site, other);
            match site.role {
                _ if is_unwound => {}
                Role::Lua | Role::Builtin => {
                    let (function, is_tail_call) = (callee.function, callee.tail_calls > 0);
                    return Some(Level { frame, function, site, is_tail_call, transfer });
                }
                _ if is(&hidden.call_hook) => transfer = Transfer::Arguments,
                _ if is(&hidden.return_hook) => transfer = Transfer::Results(frame.arguments()),
                _ if is(&hidden.unwinding) => is_unwound = true,
                _ if is(&hidden.closing) => self.walker = Activation::NONE.walk(),
                Role::Hidden | Role::Replaced => {}
            }
        }
    }
}

impl Level {
    /// How its caller knows the function.
    pub fn name(&self) -> Option<Name> {
        let caller = At { vm: self.frame.context(), activation: self.frame.caller() };
        caller.site().filter(|_| !self.is_tail_call)?.callee_name()
    }

    /// Nothing outside Lua code, or if it is stripped.
    pub fn line(&self) -> Option<Line> {
        Some(self.site.line).filter(|line| *line != 0 && !self.site.is_stripped())
    }

    pub fn position_of(level: Option<Level>) -> String {
        level.map(|level| level.position()).unwrap_or_default()
    }

    /// `chunk:line: `, or nothing outside Lua code or if it is stripped.
    pub fn position(&self) -> String {
        if self.site.role == Role::Lua && !self.site.is_stripped() {
            [&self.site.definition.origin.short_name, ":", itoa::Buffer::new().format(self.site.line), ": "].concat()
        } else {
            String::new()
        }
    }
}

impl At {
    /// Level 0 is the function that is running.
    pub fn levels(self) -> Levels {
        Levels::of(self.activation)
    }

    /// What an error message starts with, to blame this level.
    pub fn position(self, level: usize) -> String {
        Level::position_of(self.levels().nth(level))
    }
}
