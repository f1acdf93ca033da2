//! Which label each `goto` of one function jumps to, and whether it may.
//!
//! A forward `goto` is built before its label is read. So every `goto` first carries its own number in place of a
//! label's, and [`Jumps::finish`] replaces those when the function ends.

use std::mem;

use super::{
    ast::{Arena, Atom, Block, Label, LabelId, Line, List, StatementKind},
    limits,
    scopes::Scopes,
    violation::{Checked, Violation, spell},
};

/// The blocks, labels and `goto`s of one open function.
#[derive(Default)]
pub struct Jumps<'a> {
    labels: List<'a, Label<'a>>,
    /// The innermost open block, which at first is the function's body.
    block: OpenBlock,
    visible: Vec<(LabelId, Line)>,
    /// Labels with only labels and `;` after them so far. It is not known yet whether they end their block.
    undecided: Vec<(LabelId, Line)>,
    unresolved: Vec<Unresolved<'a>>,
    /// The label of each `goto`, by its number.
    destinations: Vec<Option<LabelId>>,
}

/// What is known of a block from its start.
#[derive(Clone, Copy, Default)]
pub struct OpenBlock {
    is_in_loop: bool,
    /// The variables in scope when it was opened.
    active: usize,
    first_visible: usize,
    first_unresolved: usize,
}

struct Unresolved<'a> {
    /// The label's name and the `goto`'s number. `None` is a `break` outside any loop, which nothing can resolve.
    goto: Option<(Atom<'a>, usize)>,
    line: Line,
    /// The variables in scope at the jump that are still in scope.
    active: usize,
}

impl<'a> Jumps<'a> {
    /// Enters a block, with `active` variables in scope. Returns the enclosing one, for [`Self::close_block`].
    pub fn open_block(&mut self, active: usize, is_loop: bool) -> OpenBlock {
        let block = OpenBlock {
            is_in_loop: is_loop || self.block.is_in_loop,
            active,
            first_visible: self.visible.len(),
            first_unresolved: self.unresolved.len(),
        };
        mem::replace(&mut self.block, block)
    }

    /// Leaves a block, and returns how many variables stay in scope.
    pub fn close_block(&mut self, enclosing: OpenBlock) -> usize {
        let OpenBlock { active, first_visible, first_unresolved, .. } = mem::replace(&mut self.block, enclosing);
        self.visible.truncate(first_visible);
        for jump in &mut self.unresolved[first_unresolved..] {
            jump.active = active;
        }
        active
    }

    /// Notes a `break`. One outside a loop is reported when the function ends, as in PUC Lua.
    pub fn break_loop(&mut self, line: Line) {
        if !self.block.is_in_loop {
            self.unresolved.push(Unresolved { goto: None, line, active: 0 });
        }
    }

    /// Notes a `goto`, and returns the placeholder for its label.
    pub fn goto(&mut self, name: Atom<'a>, line: Line, active: usize) -> Checked<LabelId> {
        let number = self.destinations.len();
        let destination = self.find_visible(name).map(|(label, _)| label);
        self.destinations.push(destination);
        if let Some(label) = destination {
            let label = &mut self.labels[label.index()];
            label.targeted = true;
            label.targeted_backward = true;
        } else if self.unresolved.len() >= limits::JUMPS {
            return Err(Violation::TooManyJumps);
        } else {
            self.unresolved.push(Unresolved { goto: Some((name, number)), line, active });
        }
        Ok(LabelId(number as u32))
    }

    /// Notes a label, which takes effect in [`Self::place_labels`].
    pub fn label(&mut self, arena: &'a Arena, name: Atom<'a>, line: Line) -> LabelId {
        let label = LabelId(self.labels.len() as u32);
        self.labels.push(arena, Label { name, targeted: false, targeted_backward: false });
        self.undecided.push((label, line));
        label
    }

    /// How many labels wait for [`Self::place_labels`].
    pub fn undecided_labels(&self) -> usize {
        self.undecided.len()
    }

    /// Makes the latest run of labels visible and resolves the jumps to them. Labels at the end of a block are outside
    /// the scope of its variables.
    pub fn place_labels(&mut self, at_end_of_block: bool, scopes: &Scopes) -> Checked {
        let active = if at_end_of_block { self.block.active } else { scopes.active() };
        // Last to first, which decides which of two equal labels PUC Lua blames.
        while let Some((label, line)) = self.undecided.pop() {
            let name = self.labels[label.index()].name;
            if let Some((_, line)) = self.find_visible(name) {
                return Err(Violation::RepeatedLabel { label: spell(&name), line });
            }
            if self.visible.len() == limits::JUMPS {
                return Err(Violation::TooManyJumps);
            }
            self.visible.push((label, line));
            self.resolve_forward(label, active, scopes)?;
        }
        Ok(())
    }

    /// Checks that every jump has a destination, writes those into `body`, and returns the function's labels.
    pub fn finish(self, body: &mut Block<'a>) -> Checked<List<'a, Label<'a>>> {
        if let Some(Unresolved { goto, line, .. }) = self.unresolved.first() {
            return Err(match goto {
                Some((name, _)) => Violation::NoVisibleLabel { label: spell(name), line: *line },
                None => Violation::BreakOutsideLoop(*line),
            });
        }
        if !self.destinations.is_empty() {
            self.write_destinations(body);
        }
        Ok(self.labels)
    }

    fn find_visible(&self, name: Atom<'a>) -> Option<(LabelId, Line)> {
        self.visible.iter().copied().find(|(label, _)| self.labels[label.index()].name == name)
    }

    fn resolve_forward(&mut self, id: LabelId, active: usize, scopes: &Scopes) -> Checked {
        let label = &mut self.labels[id.index()];
        let is_to_label = |jump: &mut Unresolved<'a>| matches!(&jump.goto, Some((name, _)) if *name == label.name);
        for jump in self.unresolved.extract_if(self.block.first_unresolved.., is_to_label) {
            let (name, number) = jump.goto.expect("only a `goto` names a label");
            if jump.active < active {
                let local = spell(scopes.active_name(jump.active));
                return Err(Violation::JumpIntoScope { label: spell(&name), line: jump.line, local });
            }
            self.destinations[number] = Some(id);
            label.targeted = true;
        }
        Ok(())
    }

    fn write_destinations(&self, block: &mut Block<'a>) {
        for statement in block.statements.iter_mut() {
            match &mut statement.kind {
                StatementKind::Goto(label) => *label = self.destinations[label.index()].expect("all are resolved"),
                StatementKind::Do(body) | StatementKind::While { body, .. } | StatementKind::Repeat { body, .. } => {
                    self.write_destinations(body);
                }
                StatementKind::NumericFor(numeric) => self.write_destinations(&mut numeric.body),
                StatementKind::GenericFor(generic) => self.write_destinations(&mut generic.body),
                StatementKind::If { arms, otherwise } => {
                    for body in arms.iter_mut().map(|arm| &mut arm.body).chain(otherwise) {
                        self.write_destinations(body);
                    }
                }
                _ => {}
            }
        }
    }
}
