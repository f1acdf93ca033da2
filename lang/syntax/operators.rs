//! Precedence and associativity.
//!
//! An operator waits on a stack until one that binds no tighter, or the end of the expression, completes its right
//! operand. The expressions being parsed share the stack: each owns the entries from its `base` up.

use super::{
    ast::{Arena, Binary, BinaryOperator, Concat, Expression, Line, Operation, Unary, UnaryOperator},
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
pub struct Operators<'a> {
    arena: &'a Arena,
    waiting: Vec<Waiting<'a>>,
}

enum Waiting<'a> {
    Unary { operator: UnaryOperator, line: Line },
    Infix { left: Expression<'a>, operator: Infix, line: Line },
}

impl<'a> Operators<'a> {
    /// An empty stack, for a tree in `arena`.
    pub fn new(arena: &'a Arena) -> Self {
        Self { arena, waiting: Vec::new() }
    }

    /// How many operators wait. Each is a level of nesting.
    pub fn depth(&self) -> usize {
        self.waiting.len()
    }

    /// Takes a prefix operator.
    pub fn push_unary(&mut self, operator: UnaryOperator, line: Line) {
        self.waiting.push(Waiting::Unary { operator, line });
    }

    /// Takes an operand that ends on `left_line` and the operator after it.
    pub fn push_infix(&mut self, base: usize, mut left: Expression<'a>, left_line: Line, operator: Infix, line: Line) {
        while self.depth() > base
            && let Some(waiting) = self.waiting.pop_if(|waiting| waiting.applies_before(operator.precedence()))
        {
            left = waiting.apply(self.arena, left, left_line);
        }
        read_at(&mut left, line);
        self.waiting.push(Waiting::Infix { left, operator, line });
    }

    /// Takes the last operand, which ends on `last_line`, and returns the whole expression.
    pub fn finish(&mut self, base: usize, last: Expression<'a>, last_line: Line) -> Expression<'a> {
        self.waiting.drain(base..).rev().fold(last, |right, waiting| waiting.apply(self.arena, right, last_line))
    }
}

impl<'a> Waiting<'a> {
    fn applies_before(&self, next: Precedence) -> bool {
        let own = match self {
            Self::Unary { .. } => Precedence::Unary,
            Self::Infix { operator, .. } => operator.precedence(),
        };
        let is_right_associative = matches!(own, Precedence::Concat | Precedence::Power);
        own > next || own == next && !is_right_associative
    }

    fn apply(self, arena: &'a Arena, right: Expression<'a>, right_line: Line) -> Expression<'a> {
        match self {
            Self::Unary { operator, line } => unary(arena, operator, line, right),
            Self::Infix { left, operator: Infix::Concat, line } => concat(arena, left, line, right),
            Self::Infix { left, operator: infix @ Infix::Binary(operator), line } => {
                // PUC Lua puts a comparison on the line where its right operand ends.
                let line = if infix.precedence() == Precedence::Comparison { right_line } else { line };
                binary(arena, left, Operation { operator, line, operand: right })
            }
        }
    }
}

fn unary<'a>(arena: &'a Arena, operator: UnaryOperator, line: Line, operand: Expression<'a>) -> Expression<'a> {
    match (operator, operand) {
        (UnaryOperator::Negate, Expression::Integer(value)) => Expression::Integer(value.wrapping_neg()),
        (UnaryOperator::Negate, Expression::Float(value)) => Expression::Float(-value),
        (operator, operand) => Expression::Unary(arena.boxed(Unary { operator, line, operand })),
    }
}

fn binary<'a>(arena: &'a Arena, left: Expression<'a>, operation: Operation<'a>) -> Expression<'a> {
    Expression::Binary(match left {
        Expression::Binary(mut run) => {
            run.rest.push(arena, operation);
            run
        }
        first => arena.boxed(Binary { first, rest: arena.list([operation]) }),
    })
}

/// A run keeps the line of its last `..`. Inserting at the front is cheap, because the nesting limit bounds the run.
fn concat<'a>(arena: &'a Arena, left: Expression<'a>, line: Line, right: Expression<'a>) -> Expression<'a> {
    Expression::Concat(match right {
        Expression::Concat(mut run) => {
            run.operands.push(arena, left);
            run.operands.rotate_right(1);
            run
        }
        right => arena.boxed(Concat { operands: arena.list([left, right]), line }),
    })
}
