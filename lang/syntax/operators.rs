//! Precedence and associativity.
//!
//! An operator waits on a stack until one that binds no tighter, or the end of the expression, completes its right
//! operand. The expressions being parsed share the stack: each owns the entries from its `base` up.

use super::{
    ast::{Binary, BinaryOperator, Concat, Expression, Line, Operation, Unary, UnaryOperator},
    expressions::read_at,
};

/// An operator between two operands.
#[derive(Clone, Copy)]
pub enum Infix {
    Binary(BinaryOperator),
    Concat,
}

/// From loosest to tightest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Or,
    And,
    Comparison,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Concat,
    Sum,
    Product,
    Unary,
    Power,
}

impl Infix {
    fn precedence(self) -> Precedence {
        use BinaryOperator::*;
        let Self::Binary(operator) = self else { return Precedence::Concat };
        match operator {
            Or => Precedence::Or,
            And => Precedence::And,
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => Precedence::Comparison,
            BitOr => Precedence::BitOr,
            BitXor => Precedence::BitXor,
            BitAnd => Precedence::BitAnd,
            ShiftLeft | ShiftRight => Precedence::Shift,
            Add | Subtract => Precedence::Sum,
            Multiply | Divide | FloorDivide | Modulo => Precedence::Product,
            Power => Precedence::Power,
        }
    }
}

/// The operators whose right operand is still being read.
#[derive(Default)]
pub struct Operators {
    waiting: Vec<Waiting>,
}

enum Waiting {
    Unary { operator: UnaryOperator, line: Line },
    Infix { left: Expression, operator: Infix, line: Line },
}

impl Operators {
    /// How many operators wait. Each is a level of nesting.
    pub fn depth(&self) -> usize {
        self.waiting.len()
    }

    /// Takes a prefix operator.
    pub fn push_unary(&mut self, operator: UnaryOperator, line: Line) {
        self.waiting.push(Waiting::Unary { operator, line });
    }

    /// Takes an operand that ends on `left_line` and the operator after it.
    pub fn push_infix(&mut self, base: usize, mut left: Expression, left_line: Line, operator: Infix, line: Line) {
        while self.depth() > base
            && let Some(waiting) = self.waiting.pop_if(|waiting| waiting.applies_before(operator.precedence()))
        {
            left = waiting.apply(left, left_line);
        }
        read_at(&mut left, line);
        self.waiting.push(Waiting::Infix { left, operator, line });
    }

    /// Takes the last operand, which ends on `last_line`, and returns the whole expression.
    pub fn finish(&mut self, base: usize, last: Expression, last_line: Line) -> Expression {
        self.waiting.drain(base..).rev().fold(last, |right, waiting| waiting.apply(right, last_line))
    }
}

impl Waiting {
    fn applies_before(&self, next: Precedence) -> bool {
        let own = match self {
            Self::Unary { .. } => Precedence::Unary,
            Self::Infix { operator, .. } => operator.precedence(),
        };
        let is_right_associative = matches!(own, Precedence::Concat | Precedence::Power);
        own > next || own == next && !is_right_associative
    }

    fn apply(self, right: Expression, right_line: Line) -> Expression {
        match self {
            Self::Unary { operator, line } => unary(operator, line, right),
            Self::Infix { left, operator: Infix::Concat, line } => concat(left, line, right),
            Self::Infix { left, operator: infix @ Infix::Binary(operator), line } => {
                // PUC Lua puts a comparison on the line where its right operand ends.
                let line = if infix.precedence() == Precedence::Comparison { right_line } else { line };
                binary(left, Operation { operator, line, operand: right })
            }
        }
    }
}

fn unary(operator: UnaryOperator, line: Line, operand: Expression) -> Expression {
    match (operator, operand) {
        (UnaryOperator::Negate, Expression::Integer(value)) => Expression::Integer(value.wrapping_neg()),
        (UnaryOperator::Negate, Expression::Float(value)) => Expression::Float(-value),
        (operator, operand) => Expression::Unary(Box::new(Unary { operator, line, operand })),
    }
}

fn binary(left: Expression, operation: Operation) -> Expression {
    Expression::Binary(match left {
        Expression::Binary(mut run) => {
            run.rest.push(operation);
            run
        }
        first => Box::new(Binary { first, rest: [operation].into() }),
    })
}

/// A run keeps the line of its last `..`. Inserting at the front is cheap, because the nesting limit bounds the run.
fn concat(left: Expression, line: Line, right: Expression) -> Expression {
    Expression::Concat(match right {
        Expression::Concat(mut run) => {
            run.operands.insert(0, left);
            run
        }
        right => Box::new(Concat { operands: vec![left, right], line }),
    })
}
