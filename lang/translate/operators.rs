//! Which node each operator of the syntax is.

use super::{Translator, expressions::Term, lines::NO_LINE};
use crate::{
    nodes::{calls::List, operators::*, with_operands},
    runtime::Event,
    syntax::ast::{self, BinaryOperator, UnaryOperator},
};

impl Translator<'_> {
    pub(super) fn binary(&mut self, left: Term, operation: &ast::Operation) -> Term {
        use BinaryOperator as Syntax;
        match operation.operator {
            Syntax::Add => self.apply::<Add>(Event::Add, left, operation),
            Syntax::Subtract => self.apply::<Subtract>(Event::Subtract, left, operation),
            Syntax::Multiply => self.apply::<Multiply>(Event::Multiply, left, operation),
            Syntax::Divide => self.apply::<Divide>(Event::Divide, left, operation),
            Syntax::FloorDivide => self.apply::<FloorDivide>(Event::FloorDivide, left, operation),
            Syntax::Modulo => self.apply::<Modulo>(Event::Modulo, left, operation),
            Syntax::Power => self.apply::<Power>(Event::Power, left, operation),
            Syntax::BitAnd => self.apply::<BitAnd>(Event::BitAnd, left, operation),
            Syntax::BitOr => self.apply::<BitOr>(Event::BitOr, left, operation),
            Syntax::BitXor => self.apply::<BitXor>(Event::BitXor, left, operation),
            Syntax::ShiftLeft => self.apply::<ShiftLeft>(Event::ShiftLeft, left, operation),
            Syntax::ShiftRight => self.apply::<ShiftRight>(Event::ShiftRight, left, operation),
            Syntax::Equal => self.apply::<Equal>(Event::Equal, left, operation),
            Syntax::NotEqual => self.apply::<Negated<Equal>>(Event::Equal, left, operation),
            Syntax::Less => self.apply::<Less>(Event::Less, left, operation),
            Syntax::LessEqual => self.apply::<LessEqual>(Event::LessEqual, left, operation),
            Syntax::Greater => self.apply::<Swapped<Less>>(Event::Less, left, operation),
            Syntax::GreaterEqual => self.apply::<Swapped<LessEqual>>(Event::LessEqual, left, operation),
            Syntax::And | Syntax::Or => {
                let left = self.leading_to(operation.line, left);
                let (right, stops_at) = (self.operand(&operation.operand), operation.operator == Syntax::Or);
                if self.line != operation.line {
                    self.line = NO_LINE;
                }
                Term::node(Logical { left: left.operand, right, stops_at, profile: Default::default() }, None)
            }
        }
    }

    fn apply<O: Operator>(&mut self, event: Event, left: Term, operation: &ast::Operation) -> Term {
        let (operands, names) = self.pair(left, &operation.operand, operation.line);
        let site = self.operation_site(operation.line, event, names);
        with_operands!(operands, |operands| Term::node(Binary::<O, _>::new(operands, site), None))
    }

    pub(super) fn unary(&mut self, unary: &ast::Unary) -> Term {
        let term = self.term(&unary.operand);
        let Term { operand, name, .. } = self.leading_to(unary.line, term);
        let site = |event| self.operation_site(unary.line, event, [name.clone(), name]);
        match unary.operator {
            UnaryOperator::Negate => Term::node(Unary::<Negate>::new(operand, site(Event::Negate)), None),
            UnaryOperator::BitNot => Term::node(Unary::<BitNot>::new(operand, site(Event::BitNot)), None),
            UnaryOperator::Length => {
                Term::node(Length { operand, reader: Default::default(), site: site(Event::Length) }, None)
            }
            UnaryOperator::Not => Term::node(Not(operand), None),
        }
    }

    pub(super) fn concat(&mut self, concat: &ast::Concat) -> Term {
        let (operands, names): (Vec<_>, Vec<_>) = self.scoped(|this| {
            let pushed = |(index, expression)| {
                let (term, is_last) = (this.term(expression), index + 1 == concat.operands.len());
                let Term { operand, name, .. } = this.leading_to(if is_last { concat.line } else { NO_LINE }, term);
                this.push();
                (operand, name)
            };
            concat.operands.iter().enumerate().map(pushed).unzip()
        });
        let (count, site) = (operands.len(), self.operation_site(concat.line, Event::Concat, names));
        Term::node(
            Concat {
                operands: List::new(self.top(), operands, None),
                count,
                general: Default::default(),
                fallback: Fallback::at(site),
            },
            None,
        )
    }
}
