//! Statements.

use super::{Translator, lines::NO_LINE};
use crate::{
    nodes::{
        Label, Statement,
        control::{Arm, Block, Condition, If, Jump, Step},
    },
    syntax::ast::{self, StatementKind},
};

impl Translator<'_> {
    pub(super) fn step(&mut self, statement: &ast::Statement) -> Step {
        let site = self.step_site(self.statement_line(statement));
        self.nodes += 1;
        Step::new(site, self.nested_statement(|this| this.statement(statement)))
    }

    fn statement(&mut self, statement: &ast::Statement) -> Box<dyn Statement> {
        use StatementKind::*;
        match &statement.kind {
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
            Return { values, line } => self.return_statement(values, *line),
            Break => Box::new(Jump(None)),
            Goto(label) => Box::new(Jump(Some(self::Label(label.0)))),
            Label(_) => unreachable!("a label starts a segment"),
        }
    }

    pub(super) fn condition(&mut self, condition: &ast::Condition) -> Condition {
        use ast::Expression::*;
        // The reference has no code for a test that cannot fail.
        let is_certain = matches!(condition.value, Boolean(true) | Integer(_) | Float(_) | String(_));
        let line = if is_certain { NO_LINE } else { condition.line };
        let site = self.step_site(self.first_line(&condition.value).unwrap_or(line));
        let line = if is_comparison(&condition.value) { NO_LINE } else { line };
        Condition { value: self.operand_leading_to(line, &condition.value), profile: Default::default(), site }
    }

    fn branch(&mut self, arms: &[ast::Arm], otherwise: Option<&ast::Block>) -> Box<dyn Statement> {
        let arms = arms.iter().map(|arm| self.arm(arm)).collect();
        Box::new(If { arms, otherwise: otherwise.map(|block| self.block(block, None)).unwrap_or_default() })
    }

    fn arm(&mut self, arm: &ast::Arm) -> Arm {
        match arm.body.statements[..] {
            [ast::Statement { kind: StatementKind::Break, .. }] => self.conditional_break(&arm.condition),
            _ => Arm { condition: self.condition(&arm.condition), body: self.block(&arm.body, None) },
        }
    }

    /// The reference makes the jump part of the test, so hooks see no line for it.
    fn conditional_break(&mut self, condition: &ast::Condition) -> Arm {
        let steps = [Step::new(self.site(NO_LINE), Box::new(Jump(None)))].into();
        Arm { condition: self.condition(condition), body: Block { steps, first: None } }
    }

    /// `if condition then break end`.
    pub(super) fn until(&mut self, condition: &ast::Condition) -> Step {
        let arms = [self.conditional_break(condition)].into();
        Step::new(self.site(NO_LINE), Box::new(If { arms, otherwise: Block::default() }))
    }
}

/// A comparison is its own test, on its own line.
fn is_comparison(expression: &ast::Expression) -> bool {
    use ast::BinaryOperator::*;
    let ast::Expression::Binary(binary) = expression else { return false };
    binary
        .rest
        .last()
        .is_some_and(|last| matches!(last.operator, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual))
}
