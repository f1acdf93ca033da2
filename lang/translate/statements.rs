//! Statements.

use super::Translator;
use crate::{
    nodes::{
        Label, Statement,
        control::{Arm, Block, Condition, If, Jump, Step},
    },
    syntax::ast::{self, StatementKind},
};

impl Translator<'_> {
    pub(super) fn step(&mut self, statement: &ast::Statement) -> Step {
        use StatementKind::*;
        // These have no code of their own before their first part, so a hook sees nothing of them.
        let is_silent = matches!(statement.kind, Do(_) | While { .. } | Repeat { .. } | If { .. });
        let site = self.site(if is_silent { 0 } else { statement.line });
        self.nodes += 1;
        let statement: Box<dyn Statement> = match &statement.kind {
            Local { locals, values } => self.declaration(locals, values),
            LocalFunction { local, function } => self.local_function(*local, *function),
            Assign { targets, values, line } => self.assignment(targets, values, *line),
            Call(call) => Box::new(self.call(call)),
            Do(block) => Box::new(self.block(block, None)),
            While { condition, body } => self.while_loop(condition, body),
            Repeat { body, condition } => self.repeat_loop(body, condition),
            If { arms, otherwise } => self.branch(arms, otherwise.as_ref()),
            NumericFor(header) => self.numeric_for(header, statement.line),
            GenericFor(header) => self.generic_for(header),
            Return { values, .. } => self.return_statement(values),
            Break => Box::new(Jump(None)),
            Goto(label) => Box::new(Jump(Some(self::Label(label.0)))),
            Label(_) => unreachable!("a label starts a segment"),
        };
        Step { site, statement }
    }

    pub(super) fn condition(&mut self, condition: &ast::Condition) -> Condition {
        Condition {
            value: self.operand(&condition.value),
            profile: Default::default(),
            site: self.site(condition.line),
        }
    }

    fn branch(&mut self, arms: &[ast::Arm], otherwise: Option<&ast::Block>) -> Box<dyn Statement> {
        let arms = arms
            .iter()
            .map(|arm| Arm { condition: self.condition(&arm.condition), body: self.block(&arm.body, None) })
            .collect();
        Box::new(If { arms, otherwise: otherwise.map(|block| self.block(block, None)).unwrap_or_default() })
    }

    /// `if condition then break end`.
    pub(super) fn until(&mut self, condition: &ast::Condition) -> Step {
        let body = Block { steps: [Step { site: self.site(0), statement: Box::new(Jump(None)) }].into(), first: None };
        let arms = [Arm { condition: self.condition(condition), body }].into();
        Step { site: self.site(0), statement: Box::new(If { arms, otherwise: Block::default() }) }
    }
}
