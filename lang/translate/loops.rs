//! Loops.

use super::Translator;
use crate::{
    nodes::{
        Statement,
        control::{Advance, Count, GenericFor, NumericFor, Repeat, While},
    },
    runtime::{Name, NameKind, Site},
    syntax::ast::{self, Line},
};
use trufa_truffle::{Loop, Slot};

pub const HIDDEN: &str = "(for state)";

impl Translator<'_> {
    pub(super) fn while_loop(&mut self, condition: &ast::Condition, body: &ast::Block) -> Box<dyn Statement> {
        let condition = self.condition(condition);
        let (block, assigned) = self.in_loop(|this| this.block(body, None));
        let body = While { condition, body: block, back_edge: self.step_site(body.last_line) };
        Box::new(Loop::new(self.vm.runtime, body, self.top()).writing(assigned))
    }

    pub(super) fn repeat_loop(&mut self, body: &ast::Block, condition: &ast::Condition) -> Box<dyn Statement> {
        let (body, assigned) = self.in_loop(|this| this.block(body, Some(condition)));
        let body = Repeat { body, back_edge: self.site(condition.line) };
        Box::new(Loop::new(self.vm.runtime, body, self.top()).writing(assigned))
    }

    pub(super) fn numeric_for(&mut self, source: &ast::NumericFor, line: Line) -> Box<dyn Statement> {
        let step = source.step.as_ref().unwrap_or(&ast::Expression::Integer(1));
        let header = self.list([&source.start, &source.limit, step], false, source.prepare_line);
        let site = self.site(source.prepare_line);
        self.scoped(|this| {
            let (base, live) = this.hidden_slots(3);
            let (back_edge, captured) = (this.site(line), this.declare(source.variable).into_iter().collect());
            let (body, assigned) = this.in_loop(|this| this.block(&source.body, None));
            let count = Count { base, captured, body, floats: Default::default(), back_edge };
            let repeat = Loop::new(this.vm.runtime, count, live).writing(assigned.into_iter().chain([base]));
            Box::new(NumericFor { header, unusual: Default::default(), skipped: Default::default(), repeat, site })
        })
    }

    pub(super) fn generic_for(&mut self, source: &ast::GenericFor) -> Box<dyn Statement> {
        let header = self.list(&source.values, true, source.prepare_line);
        self.scoped(|this| {
            let (base, live) = this.hidden_slots(4);
            let back_edge = Site {
                names: [Some(Name::new(NameKind::ForIterator, "for iterator"))].into(),
                ..this.step_site(source.call_line)
            };
            let name = Name::new(NameKind::Local, HIDDEN);
            let repeat = this.closing(base.plus(3), name, source.prepare_line, source.body.end_line, |this| {
                let back_edge = Site { closing: this.closing[..].into(), ..back_edge };
                let (variables, captured) = (
                    source.variables.len(),
                    source.variables.iter().filter_map(|local| this.declare(*local)).collect(),
                );
                let ((body, assigned), (traverses, call_site)) =
                    (this.in_loop(|this| this.block(&source.body, None)), Default::default());
                let advance = Advance { base, variables, captured, traverses, call_site, body, back_edge };
                Loop::new(this.vm.runtime, advance, live).writing(assigned.into_iter().chain([base.plus(2)]))
            });
            Box::new(GenericFor { header, traverses: Default::default(), repeat })
        })
    }

    /// Gives the first, and the slot after the last.
    fn hidden_slots(&mut self, count: usize) -> (Slot, Slot) {
        let base = self.top();
        (0..count).for_each(|_| _ = self.name_slot(HIDDEN.as_bytes().into(), None));
        (base, self.top())
    }

    /// Translates the inside of a loop. Also gives the slots that it assigns.
    pub(super) fn in_loop<T>(&mut self, translate: impl FnOnce(&mut Self) -> T) -> (T, Vec<Slot>) {
        self.loops.push(Default::default());
        let inside = translate(self);
        (inside, self.loops.pop().into_iter().flatten().collect())
    }
}
