//! Rust's operators and casts, as operations on words.

use super::{Builder, Handle, Var};
use crate::{
    Flat, Kind, Layout, Scalar,
    graph::{Op, Operand, Operand::Constant},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// A type with built-in operators.
#[diagnostic::on_unimplemented(message = "graph code has no operators on a `{Self}`")]
pub trait Primitive: Scalar {}

pub trait Integer: Primitive + Ord {}

impl Primitive for bool {}
impl Primitive for f64 {}

macro_rules! integers {
    ($($type:ty)*) => { $(impl Primitive for $type {} impl Integer for $type {})* };
}
integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

/// What an operator needs to know of a scalar type.
#[derive(Clone, Copy)]
struct Number {
    width: u8,
    signed: bool,
    is_float: bool,
}

impl Number {
    fn of(layout: &Layout) -> Number {
        match *layout {
            Layout::Scalar { width, signed, kind } => Number { width, signed, is_float: kind == Kind::Float },
            Layout::Enumeration { width, .. } => Number { width, signed: false, is_float: false },
            _ => Number { width: 8, signed: false, is_float: false },
        }
    }

    fn pick(self, signed: Op, unsigned: Op, float: Op) -> Op {
        match (self.is_float, self.signed) {
            (true, _) => float,
            (false, true) => signed,
            (false, false) => unsigned,
        }
    }
}

impl Builder {
    #[inline(always)]
    pub fn arithmetic<T: Primitive>(&self, operator: Operator, a: Var<T>, b: Var<T>) -> Var<T> {
        Var::new(self.arithmetic_words(operator, a.0, b.0))
    }

    #[inline(always)]
    pub fn shift<T: Integer, Count: Integer>(&self, operator: Operator, value: Var<T>, count: Var<Count>) -> Var<T> {
        Var::new(self.arithmetic_words(operator, value.0, count.0))
    }

    #[inline(never)]
    pub(super) fn arithmetic_words(&self, operator: Operator, a: Handle, b: Handle) -> Handle {
        let layout = self.registers(a).1;
        let (number, a, mut b) = (Number::of(layout), self.operand(a), self.operand(b));
        let op = match operator {
            Operator::Add => number.pick(Op::Add, Op::Add, Op::FloatAdd),
            Operator::Subtract => number.pick(Op::Sub, Op::Sub, Op::FloatSub),
            Operator::Multiply => number.pick(Op::Mul, Op::Mul, Op::FloatMul),
            Operator::Divide => number.pick(Op::SignedDiv, Op::UnsignedDiv, Op::FloatDiv),
            Operator::Remainder if number.is_float => {
                return self.invoke(crate::function!(float_remainder), vec![a, b]);
            }
            Operator::Remainder => number.pick(Op::SignedRem, Op::UnsignedRem, Op::UnsignedRem),
            Operator::And => Op::And,
            Operator::Or => Op::Or,
            Operator::Xor => Op::Xor,
            Operator::ShiftLeft => Op::Shl,
            Operator::ShiftRight => number.pick(Op::SignedShr, Op::UnsignedShr, Op::UnsignedShr),
            comparison => unreachable!("{comparison:?} is a comparison"),
        };
        match operator {
            Operator::Divide | Operator::Remainder if !number.is_float => self.check_division(number, a, b),
            Operator::ShiftLeft | Operator::ShiftRight if number.width < 8 => {
                b = self.operate(Op::And, b, Constant(u64::from(number.width) * 8 - 1));
            }
            _ => {}
        }
        let result = self.operate(op, a, b);
        let overflows = matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Shl);
        self.assemble(layout, [if overflows { self.extend(number, result) } else { result }])
    }

    fn check_division(&self, number: Number, dividend: Operand, divisor: Operand) {
        self.check(self.operate(Op::Equal, divisor, Constant(0)), false, "attempt to divide by zero");
        if number.signed {
            let least = self.operate(Op::Equal, dividend, Constant(u64::MAX << (8 * number.width - 1)));
            let overflows = self.operate(Op::And, least, self.operate(Op::Equal, divisor, Constant(u64::MAX)));
            self.check(overflows, false, "attempt to divide with overflow");
        }
    }

    /// Brings a word back into the range of a narrow type.
    fn extend(&self, number: Number, word: Operand) -> Operand {
        match number {
            Number { width: 8, .. } => word,
            Number { width, signed: true, .. } => self.operate(Op::SignExtend, word, Constant(width.into())),
            Number { width, .. } => self.operate(Op::And, word, Constant((1 << (8 * width)) - 1)),
        }
    }

    #[inline(always)]
    pub fn compare<T: Scalar>(&self, operator: Operator, a: Var<T>, b: Var<T>) -> Var<bool> {
        Var::new(self.compare_words(operator, a.0, b.0))
    }

    /// Integers have only `<` and `==`, so that what one comparison proves also settles its negation.
    #[inline(never)]
    fn compare_words(&self, operator: Operator, a: Handle, b: Handle) -> Handle {
        let number = Number::of(self.registers(a).1);
        let (a, b) = (self.operand(a), self.operand(b));
        let equal = number.pick(Op::Equal, Op::Equal, Op::FloatEqual);
        let less = number.pick(Op::SignedLess, Op::UnsignedLess, Op::FloatLess);
        let (op, a, b, negated) = match operator {
            Operator::Equal => (equal, a, b, false),
            Operator::NotEqual => (equal, a, b, true),
            Operator::Less => (less, a, b, false),
            Operator::Greater => (less, b, a, false),
            Operator::LessOrEqual if number.is_float => (Op::FloatLessOrEqual, a, b, false),
            Operator::GreaterOrEqual if number.is_float => (Op::FloatLessOrEqual, b, a, false),
            Operator::LessOrEqual => (less, b, a, true),
            Operator::GreaterOrEqual => (less, a, b, true),
            other => unreachable!("{other:?} is no comparison"),
        };
        let holds = self.operate(op, a, b);
        self.assemble(bool::LAYOUT, [if negated { self.operate_on_one(Op::Not, holds) } else { holds }])
    }

    #[inline(always)]
    pub fn negate<T: Primitive>(&self, value: Var<T>) -> Var<T> {
        Var::new(self.negate_words(value.0))
    }

    #[inline(never)]
    pub(super) fn negate_words(&self, value: Handle) -> Handle {
        let layout = self.registers(value).1;
        if Number::of(layout).is_float {
            return self.assemble(layout, [self.operate_on_one(Op::FloatNegate, self.operand(value))]);
        }
        self.arithmetic_words(Operator::Subtract, self.assemble(layout, [Constant(0)]), value)
    }

    #[inline(always)]
    pub fn not<T: Primitive>(&self, value: Var<T>) -> Var<T> {
        Var::new(self.not_words(value.0))
    }

    #[inline(never)]
    fn not_words(&self, value: Handle) -> Handle {
        let (layout, word) = (self.registers(value).1, self.operand(value));
        let inverted = match layout {
            Layout::Scalar { kind: Kind::Discriminant, .. } => self.operate_on_one(Op::Not, word),
            _ => self.extend(Number::of(layout), self.operate(Op::Xor, word, Constant(u64::MAX))),
        };
        self.assemble(layout, [inverted])
    }

    #[inline(always)]
    pub fn cast<From: Scalar, To: Primitive>(&self, value: Var<From>) -> Var<To> {
        const {
            let from_float = matches!(From::LAYOUT, Layout::Scalar { kind: Kind::Float, .. });
            assert!(!from_float || size_of::<To>() == 8, "graph code casts a float only to a 64-bit type");
        }
        Var::new(self.cast_words(value.0, To::LAYOUT))
    }

    #[inline(never)]
    fn cast_words(&self, value: Handle, layout: &'static Layout) -> Handle {
        let (from, to, word) = (Number::of(self.registers(value).1), Number::of(layout), self.operand(value));
        let fits = from.width < to.width && (to.signed || !from.signed);
        let cast = match (from.is_float, to.is_float) {
            (false, true) if from.signed || from.width < 8 => self.operate_on_one(Op::SignedToFloat, word),
            (false, true) => self.operate_on_one(Op::UnsignedToFloat, word),
            (true, false) => self.operate_on_one(if to.signed { Op::FloatToSigned } else { Op::FloatToUnsigned }, word),
            (false, false) if !fits => self.extend(to, word),
            _ => word,
        };
        self.assemble(layout, [cast])
    }
}

#[crate::boundary(pure)]
fn float_remainder(a: f64, b: f64) -> f64 {
    a % b
}
