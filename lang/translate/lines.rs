//! The places where a line hook is called.
//!
//! Each statement has one, and an expression has one wherever an operation is on another line than the one before it.
//! A hook is called only if the line has really changed, so a place too many costs nothing but time.

use super::{Translator, expressions::Term};
use crate::{
    nodes::{
        Multiple, Operand,
        control::{StepAfter, StepAfterAll, StepBefore},
    },
    runtime::Site,
    syntax::ast::{self, BinaryOperator, Line, StatementKind, Suffix, Target},
};

/// Stands for no line, or for one that depends on the path taken.
pub const NO_LINE: Line = 0;

impl Translator<'_> {
    /// A site where hooks see this line.
    pub(super) fn step_site(&mut self, line: Line) -> Site {
        let mut lines = self.definition.lines.borrow_mut();
        if line != NO_LINE && lines.last() != Some(&line) {
            lines.push(line);
        }
        self.line = line;
        self.site(line)
    }

    fn change_of_line(&mut self, line: Line) -> Option<Site> {
        (line != NO_LINE && line != self.line).then(|| self.step_site(line))
    }

    /// An expression whose first operation is on this line.
    pub(super) fn starting_on(&mut self, line: Line, translate: impl FnOnce(&mut Self) -> Term) -> Term {
        match (self.change_of_line(line), translate(self)) {
            (Some(site), term) => Term::node(StepBefore { site, value: term.operand }, term.name),
            (None, term) => term,
        }
    }

    /// The last operand of an operation on this line. It has just been translated, and is not pushed yet.
    pub(super) fn leading_to(&mut self, line: Line, term: Term) -> Term {
        match self.change_of_line(line) {
            Some(site) => Term::node(StepAfter { value: term.operand, site }, term.name),
            None => term,
        }
    }

    /// Translates such an operand.
    pub(super) fn operand_leading_to(&mut self, line: Line, expression: &ast::Expression) -> Operand {
        let term = self.term(expression);
        self.leading_to(line, term).operand
    }

    /// The same, with all its values.
    pub(super) fn multiple_leading_to(&mut self, line: Line, expression: &ast::Expression) -> Box<dyn Multiple> {
        let values = self.multiple(expression);
        match self.change_of_line(line) {
            Some(site) => Box::new(StepAfterAll { values, site }),
            None => values,
        }
    }

    /// Where hooks first see a statement. One that has no code before its first part has no line of its own.
    pub(super) fn statement_line(&self, statement: &ast::Statement) -> Line {
        use StatementKind::*;
        let first = match &statement.kind {
            Do(_) | While { .. } | Repeat { .. } | If { .. } => Some(NO_LINE),
            LocalFunction { function, .. } => Some(self.source.functions[function.index()].last_line),
            Assign { targets, .. } if !targets.iter().all(is_ready) => None,
            Local { values, .. } | Assign { values, .. } | Return { values, .. } => {
                values.first().and_then(|value| self.first_line(value))
            }
            _ => None,
        };
        first.unwrap_or(statement.line)
    }

    /// The line of an expression's first operation. Literals and variables do not know theirs.
    pub(super) fn first_line(&self, expression: &ast::Expression) -> Option<Line> {
        use ast::Expression::*;
        match expression {
            Global(global) => Some(global.line),
            Function(id) => Some(self.source.functions[id.index()].last_line),
            Table(table) => Some(table.line),
            Parenthesized(inner) => self.first_line(inner),
            Unary(unary) => self.first_line(&unary.operand).or(Some(unary.line)),
            Concat(concat) => self.first_line(&concat.operands[0]),
            Binary(binary) => match (&binary.first, &binary.rest[0]) {
                (Local(_), operation) if matches!(operation.operator, BinaryOperator::And | BinaryOperator::Or) => {
                    Some(operation.line)
                }
                (Local(_), operation) => self.first_line(&operation.operand).or(Some(operation.line)),
                (first, _) => self.first_line(first),
            },
            Suffixed(suffixed) => match (&suffixed.primary, &suffixed.suffixes[0]) {
                (Local(_) | Upvalue(_), Suffix::Field { line, .. } | Suffix::Method { name_line: line, .. }) => {
                    Some(*line)
                }
                (Local(_), Suffix::Index { key, line }) => self.first_line(key).or(Some(*line)),
                (primary, _) => self.first_line(primary),
            },
            _ => None,
        }
    }
}

/// Whether nothing of a target is computed before the values are.
fn is_ready(target: &Target) -> bool {
    use ast::Expression::*;
    match target {
        Target::Local(_) | Target::Upvalue(_) | Target::Global { .. } => true,
        Target::Field { table, .. } => matches!(table, Local(_) | Upvalue(_)),
        Target::Index { table, key } => matches!((table, key), (Local(_), Local(_) | Integer(_) | String(_))),
    }
}
