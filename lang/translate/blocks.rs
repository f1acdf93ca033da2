//! Blocks, with their labels and the scopes of their to-be-closed variables.

use super::{Storage, Translator, lines::NO_LINE};
use crate::{
    nodes::{
        Label, Operand,
        control::{Block, Closing, GotoLoop, Segment, Segments, Step},
        variables::SetLocal,
    },
    runtime::{Event, Name, Site},
    syntax::ast::{self, Attribute, Line, StatementKind},
    values::Value,
};
use trufa_truffle::{Loop, Slot};

/// What is left of a block.
#[derive(Clone, Copy)]
struct Rest<'a> {
    statements: &'a [ast::Statement<'a>],
    until: Option<&'a ast::Condition<'a>>,
    last_line: Line,
}

impl Translator<'_> {
    /// `until` is the condition of a `repeat`, which is in the scope of the block's locals.
    pub(super) fn block(&mut self, block: &ast::Block, until: Option<&ast::Condition>) -> Block {
        self.rest(Rest { statements: &block.statements, until, last_line: block.last_line })
    }

    /// Its locals stay in scope for the function's last line, unless a jump may skip them or they are closed by then.
    pub(super) fn function_body(&mut self, block: &ast::Block) -> Block {
        let rest = Rest { statements: &block.statements, until: None, last_line: block.last_line };
        if rest.statements.iter().any(|each| self.label(each).is_some() || self.closed_by(each).is_some()) {
            return self.rest(rest);
        }
        Block { steps: self.forward(rest), first: None }
    }

    fn rest(&mut self, rest: Rest) -> Block {
        let is_loop_head =
            |statement: &ast::Statement| self.label(statement).is_some_and(|(_, label)| label.targeted_backward);
        let (first, is_loop) = (self.top(), self.split(rest).0.iter().any(is_loop_head));
        let steps = self.scoped(|this| if is_loop { this.goto_loop(rest) } else { this.forward(rest) });
        Block { steps, first: Some(first) }
    }

    fn forward(&mut self, rest: Rest) -> Box<[Step]> {
        let (site, mut segments) = (self.site(NO_LINE), self.segments(rest));
        if segments.len() == 1 {
            return segments.remove(0).body.steps;
        }
        [Step::new(site, Box::new(Segments(segments.into())))].into()
    }

    fn goto_loop(&mut self, rest: Rest) -> Box<[Step]> {
        let (before, resumption) = (self.site(NO_LINE), self.push());
        let start =
            Step::new(before, Box::new(SetLocal { slot: resumption, value: Operand::constant(Value::integer(0)) }));
        let ((site, segments), assigned) = self.in_loop(|this| (this.site(NO_LINE), this.segments(rest)));
        let live = segments.iter().map(|segment| segment.site.live).max().expect("there is a segment");
        let body = GotoLoop { back_edge: segments[1].site.clone(), segments: Segments(segments.into()), resumption };
        [start, Step::new(site, Box::new(Loop::new(self.vm.runtime, body, live).writing(assigned)))].into()
    }

    /// Gives the statements up to the first to-be-closed declaration, those in its scope, and the labels at the end.
    /// Those are outside the scope of all the block's locals, so a jump to them may skip declarations.
    fn split<'s>(
        &self,
        rest: Rest<'s>,
    ) -> (&'s [ast::Statement<'s>], &'s [ast::Statement<'s>], &'s [ast::Statement<'s>]) {
        let is_void = |statement: &&ast::Statement| rest.until.is_none() && self.label(statement).is_some();
        let (body, labels) =
            rest.statements.split_at(rest.statements.len() - rest.statements.iter().rev().take_while(is_void).count());
        let (own, inner) = body.split_at(
            body.iter().position(|each| self.closed_by(each).is_some()).map_or(body.len(), |index| index + 1),
        );
        (own, inner, labels)
    }

    fn segments(&mut self, rest: Rest) -> Vec<Segment> {
        let ((own, inner, labels), outside) = (self.split(rest), self.site(NO_LINE));
        let mut pieces = vec![(None, outside.clone(), Vec::new())];
        let mut until = rest.until;
        for statement in own {
            if let Some((id, label)) = self.label(statement) {
                pieces.extend(label.targeted.then(|| (Some(id), self.site(statement.line), Vec::new())));
                continue;
            }
            let steps = &mut pieces.last_mut().expect("there is a piece").2;
            steps.push(self.step(statement));
            if let Some(local) = self.closed_by(statement) {
                self.close_after(local, statement.line, Rest { statements: inner, until: until.take(), ..rest }, steps);
            }
        }
        pieces.last_mut().expect("there is a piece").2.extend(until.map(|condition| self.until(condition)));
        let targeted = labels.iter().filter_map(|statement| self.label(statement)).filter(|(_, label)| label.targeted);
        pieces.extend(targeted.map(|(id, _)| (Some(id), outside.clone(), Vec::new())));
        pieces
            .into_iter()
            .map(|(label, site, steps)| Segment { label, site, body: Block { steps: steps.into(), first: None } })
            .collect()
    }

    fn close_after(&mut self, local: ast::LocalId, line: Line, inner: Rest, steps: &mut Vec<Step>) {
        let variable = ast::Variable::Local(local);
        let slot = match self.storage(variable) {
            Storage::Slot(slot) => slot,
            Storage::Cell(captured) => {
                let (site, slot) = (self.site(NO_LINE), self.push());
                steps.push(Step::new(site, Box::new(SetLocal { slot, value: Operand::node(captured) })));
                slot
            }
        };
        let site = self.site(NO_LINE);
        let statement = self.nested_statement(|this| {
            Box::new(this.closing(slot, this.variable_name(variable), line, inner.last_line, |this| this.rest(inner)))
        });
        steps.push(Step::new(site, statement));
    }

    pub(super) fn closing<Body>(
        &mut self,
        slot: Slot,
        name: Name,
        first_line: Line,
        last_line: Line,
        body: impl FnOnce(&mut Self) -> Body,
    ) -> Closing<Body> {
        let (start, end) = (
            Site { names: [Some(name)].into(), ..self.site(first_line) },
            self.operation_site(last_line, Event::Close, []),
        );
        self.closing.push(slot);
        let body = self.scoped(body);
        self.closing.pop();
        self.step_site(last_line);
        Closing { slot, body, has_value: Default::default(), method: Default::default(), start, end }
    }

    fn label(&self, statement: &ast::Statement) -> Option<(Label, &ast::Label<'_>)> {
        let StatementKind::Label(id) = statement.kind else { return None };
        Some((Label(id.0), &self.source.labels[id.index()]))
    }

    fn closed_by(&self, statement: &ast::Statement) -> Option<ast::LocalId> {
        let StatementKind::Local { locals, .. } = &statement.kind else { return None };
        locals.iter().copied().find(|local| self.source.locals[local.index()].attribute == Attribute::Close)
    }
}
