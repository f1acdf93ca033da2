//! Numbers for stacks. A *place* is a position in a routine, and the place that the routine was called from.
//!
//! The compiler numbers its inlined calls here too, so the inner part of a sample is a place before it is taken.

use crate::{
    runtime::{Role, Site},
    syntax::ast::{Line, Text},
    values::Origin,
};
use hashbrown::{DefaultHashBuilder, HashMap};
use indexmap::IndexSet;
use std::rc::Rc;
use trufa_truffle::Place;

/// What a stack's outermost routine is called from.
pub const NOWHERE: Place = 0;

/// An index into [`Places::sources`].
pub type Source = usize;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Routine {
    Lua {
        source: Source,
        ordinal: usize,
        first_line: Line,
    },
    /// By the name that its caller knows it by.
    Library(Option<Text>),
    Collector,
    Compiler,
    /// The outer part of a stack that is too deep to walk.
    Elided,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Position {
    pub caller: Place,
    pub routine: Routine,
    /// Zero outside Lua code, and between its statements.
    pub line: Line,
    callee: Option<Text>,
}

#[derive(Default)]
pub struct Places {
    /// Each chunk once, however often it was loaded.
    pub sources: Vec<Rc<Origin>>,
    /// Holding an origin keeps its address from being used again.
    origins: HashMap<*const Origin, (Rc<Origin>, Source)>,
    contents: HashMap<[Box<[u8]>; 2], Source>,
    positions: IndexSet<Position, DefaultHashBuilder>,
}

impl Places {
    pub fn of_site(&mut self, caller: Place, site: &Site) -> Place {
        let definition = &site.definition;
        let routine = match site.role {
            Role::Hidden => return caller,
            Role::Builtin => Routine::Library(None),
            Role::Lua | Role::Replaced => {
                let (ordinal, first_line) = (definition.ordinal, definition.first_line);
                Routine::Lua { source: self.source(&definition.origin), ordinal, first_line }
            }
        };
        self.number(Position { caller, routine, line: site.line, callee: callee(site) })
    }

    pub fn of_routine(&mut self, caller: Place, routine: Routine) -> Place {
        self.number(Position { caller, routine, line: 0, callee: None })
    }

    /// The stack of `inner` on top of that of `outer`.
    pub fn graft(&mut self, outer: Place, inner: Place) -> Place {
        let positions: Vec<Position> = self.stack(inner).cloned().collect();
        positions.into_iter().rev().fold(outer, |caller, position| self.number(Position { caller, ..position }))
    }

    /// Innermost first.
    pub fn stack(&self, place: Place) -> impl Iterator<Item = &Position> {
        std::iter::successors(self.get(place), |position| self.get(position.caller))
    }

    pub fn get(&self, place: Place) -> Option<&Position> {
        self.positions.get_index((place as usize).checked_sub(1)?)
    }

    /// The innermost line of Lua.
    pub fn line(&self, place: Place) -> Option<(Source, Line)> {
        self.stack(place).find_map(Position::source_line)
    }

    /// What one library function calls is part of it.
    fn number(&mut self, mut position: Position) -> Place {
        if let Routine::Library(name) = &mut position.routine {
            match self.get(position.caller) {
                Some(Position { routine: Routine::Library(_), .. }) => return position.caller,
                caller => *name = caller.and_then(|caller| caller.callee.clone()),
            }
        }
        self.positions.insert_full(position).0 as Place + 1
    }

    fn source(&mut self, origin: &Rc<Origin>) -> Source {
        let Places { sources, origins, contents, .. } = self;
        let first = || {
            sources.push(Rc::clone(origin));
            sources.len() - 1
        };
        let known =
            || (Rc::clone(origin), *contents.entry([origin.name.clone(), origin.text.clone()]).or_insert_with(first));
        origins.entry(Rc::as_ptr(origin)).or_insert_with(known).1
    }
}

/// How the source names what is called here.
pub fn callee(site: &Site) -> Option<Text> {
    site.callee_name().map(|name| name.text).filter(|name| **name != *b"?")
}

impl Position {
    pub fn source_line(&self) -> Option<(Source, Line)> {
        self.routine.start().map(|(source, first)| (source, if self.line == 0 { first } else { self.line }))
    }
}

impl Routine {
    pub fn start(&self) -> Option<(Source, Line)> {
        let Routine::Lua { source, first_line, .. } = *self else { return None };
        Some((source, first_line.max(1)))
    }
}
