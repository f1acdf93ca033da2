//! Operations as Cranelift instructions, with division by a constant reduced to multiplication.

use super::lower::Lowering;
use crate::{graph::Op, ssa::Word};
use cranelift_codegen::ir::{
    InstBuilder, Type, Value,
    condcodes::{FloatCC, IntCC},
    types::{F64, I64},
};

impl Lowering<'_> {
    /// The truth as a byte, which a branch can use as it is.
    pub fn comparison(&mut self, op: Op, operands: [Word; 2]) -> Value {
        let [a, b] = operands.map(|word| self.typed(word, if op.takes_floats() { F64 } else { I64 }));
        match op {
            Op::Equal => self.builder.ins().icmp(IntCC::Equal, a, b),
            Op::SignedLess => self.builder.ins().icmp(IntCC::SignedLessThan, a, b),
            Op::UnsignedLess => self.builder.ins().icmp(IntCC::UnsignedLessThan, a, b),
            Op::FloatEqual => self.builder.ins().fcmp(FloatCC::Equal, a, b),
            Op::FloatLess => self.builder.ins().fcmp(FloatCC::LessThan, a, b),
            Op::FloatLessOrEqual => self.builder.ins().fcmp(FloatCC::LessThanOrEqual, a, b),
            _ => unreachable!("{op} is no comparison"),
        }
    }

    pub fn operation(&mut self, op: Op, operands: [Word; 2]) -> Value {
        if op.is_comparison() {
            let truth = self.comparison(op, operands);
            return self.builder.ins().uextend(I64, truth);
        }
        let class = if op.takes_floats() { F64 } else { I64 };
        let a = self.typed(operands[0], class);
        if let Some(reduced) = operands[1].constant().and_then(|constant| self.with_constant(op, a, constant)) {
            return reduced;
        }
        let b = if op.is_unary() { a } else { self.typed(operands[1], class) };
        let emit = self.builder.ins();
        match op {
            Op::Add => emit.iadd(a, b),
            Op::Sub => emit.isub(a, b),
            Op::Mul => emit.imul(a, b),
            Op::SignedDiv => emit.sdiv(a, b),
            Op::SignedRem => emit.srem(a, b),
            Op::UnsignedDiv => emit.udiv(a, b),
            Op::UnsignedRem => emit.urem(a, b),
            Op::And => emit.band(a, b),
            Op::Or => emit.bor(a, b),
            Op::Xor => emit.bxor(a, b),
            Op::Shl => emit.ishl(a, b),
            Op::SignedShr => emit.sshr(a, b),
            Op::UnsignedShr => emit.ushr(a, b),
            Op::RotateLeft => emit.rotl(a, b),
            Op::FloatAdd => emit.fadd(a, b),
            Op::FloatSub => emit.fsub(a, b),
            Op::FloatMul => emit.fmul(a, b),
            Op::FloatDiv => emit.fdiv(a, b),
            Op::FloatNegate => emit.fneg(a),
            Op::FloatAbs => emit.fabs(a),
            Op::FloatSqrt => emit.sqrt(a),
            Op::FloatFloor => emit.floor(a),
            Op::FloatCeil => emit.ceil(a),
            Op::FloatTrunc => emit.trunc(a),
            Op::SignedToFloat => emit.fcvt_from_sint(F64, a),
            Op::UnsignedToFloat => emit.fcvt_from_uint(F64, a),
            Op::FloatToSigned => emit.fcvt_to_sint_sat(I64, a),
            Op::FloatToUnsigned => emit.fcvt_to_uint_sat(I64, a),
            _ => unreachable!("{op} has a constant operand, or is written at its uses"),
        }
    }

    fn with_constant(&mut self, op: Op, a: Value, constant: u64) -> Option<Value> {
        Some(match op {
            Op::Not => {
                let one = self.integer(Word::Constant(1));
                self.builder.ins().bxor(a, one)
            }
            Op::SignExtend => {
                let narrow = self.builder.ins().ireduce(Type::int_with_byte_size(constant as u16)?, a);
                self.builder.ins().sextend(I64, narrow)
            }
            Op::Mul if constant == 1 => a,
            Op::Mul if constant.is_power_of_two() => {
                let count = self.integer(Word::Constant(constant.ilog2().into()));
                self.builder.ins().ishl(a, count)
            }
            Op::SignedDiv if constant as i64 > 1 => self.quotient(a, constant),
            Op::SignedRem if constant as i64 > 1 => {
                let (quotient, divisor) = (self.quotient(a, constant), self.integer(Word::Constant(constant)));
                let product = self.builder.ins().imul(quotient, divisor);
                self.builder.ins().isub(a, product)
            }
            _ => return None,
        })
    }

    /// Granlund and Montgomery's signed division by a constant above one.
    fn quotient(&mut self, dividend: Value, divisor: u64) -> Value {
        let bits = (divisor - 1).ilog2() + 1;
        let multiplier = ((1_u128 << (63 + bits)) / u128::from(divisor) + 1) as u64;
        let [multiplier, shift, sign_bit] =
            [multiplier, (bits - 1).into(), 63].map(|bits| self.integer(Word::Constant(bits)));
        let high = self.builder.ins().smulhi(dividend, multiplier);
        let sum = self.builder.ins().iadd(high, dividend);
        let floor = self.builder.ins().sshr(sum, shift);
        let sign = self.builder.ins().sshr(dividend, sign_bit);
        self.builder.ins().isub(floor, sign)
    }
}
