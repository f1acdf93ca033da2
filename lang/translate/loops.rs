//! Loops.

use super::Translator;
use crate::{
    nodes::{
        Statement,
        control::{Advance, Block, Count, GenericFor, NumericFor, Repeat, While},
    },
    runtime::{Name, NameKind, Site},
    syntax::ast::{self, Line},
};
use trufa_truffle::{Loop, Slot};

pub const HIDDEN: &str = "(for state)";

impl Translator<'_> {
    pub(super) fn while_loop(&mut self, condition: &ast::Condition, body: &ast::Block) -> Box<dyn Statement> {
        let condition = self.condition(condition);
        let body = While { condition, body: self.loop_body(body, None), back_edge: self.step_site(body.last_line) };
        Box::new(Loop::new(self.vm.runtime, body, self.top()))
    }

    pub(super) fn repeat_loop(&mut self, body: &ast::Block, condition: &ast::Condition) -> Box<dyn Statement> {
        let body = Repeat { body: self.loop_body(body, Some(condition)), back_edge: self.site(condition.line) };
        Box::new(Loop::new(self.vm.runtime, body, self.top()))
    }

    pub(super) fn numeric_for(&mut self, source: &ast::NumericFor, line: Line) -> Box<dyn Statement> {
        let step = source.step.as_ref().unwrap_or(&ast::Expression::Integer(1));
        let header = self.list([&source.start, &source.limit, step], false, source.prepare_line);
        let site = self.site(source.prepare_line);
        self.scoped(|this| {
            let (base, live) = this.hidden_slots(3);
            let (back_edge, captured) = (this.site(line), this.declare(source.variable).into_iter().collect());
            let count = Count {
                base,
                captured,
                body: this.loop_body(&source.body, None),
                floats: Default::default(),
                back_edge,
            };
            let repeat = Loop::new(this.vm.runtime, count, live);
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
                let (body, (traverses, call_site)) = (this.loop_body(&source.body, None), Default::default());
                Loop::new(
                    this.vm.runtime,
                    Advance { base, variables, captured, traverses, call_site, body, back_edge },
                    live,
                )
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

    fn loop_body(&mut self, body: &ast::Block, until: Option<&ast::Condition>) -> Block {
        self.loops += 1;
        let block = self.block(body, until);
        self.loops -= 1;
        block
    }
}
