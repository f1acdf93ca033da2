//! The operations on words. Constant folding and the evaluator share their one definition.

/// An operation on two words. Those of one operand ignore the second.
///
/// A narrow integer is held extended to 64 bits, so comparisons and divisions need only their signedness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Sub,
    Mul,
    /// The divisor is never zero, and the quotient never overflows: the builder checks both first.
    SignedDiv,
    SignedRem,
    UnsignedDiv,
    UnsignedRem,
    And,
    Or,
    Xor,
    Shl,
    SignedShr,
    UnsignedShr,
    RotateLeft,
    Equal,
    SignedLess,
    UnsignedLess,
    /// Of a truth value.
    Not,
    /// Keeps the low bytes, as many as the second operand says, and extends their sign.
    SignExtend,
    /// The first operand, unknown to the decoder.
    Opaque,
    FloatAdd,
    FloatSub,
    FloatMul,
    FloatDiv,
    FloatEqual,
    FloatLess,
    FloatLessOrEqual,
    FloatNegate,
    FloatAbs,
    FloatSqrt,
    FloatFloor,
    FloatCeil,
    FloatTrunc,
    SignedToFloat,
    UnsignedToFloat,
    /// Saturates, and takes NaN to zero.
    FloatToSigned,
    FloatToUnsigned,
}

impl Op {
    /// A division that the checks before it rule out gives zero, since the decoder may still come by it.
    #[inline]
    pub fn apply(self, a: u64, b: u64) -> u64 {
        let (x, y) = (f64::from_bits(a), f64::from_bits(b));
        let (i, j) = (a as i64, b as i64);
        match self {
            Op::Add => a.wrapping_add(b),
            Op::Sub => a.wrapping_sub(b),
            Op::Mul => a.wrapping_mul(b),
            Op::SignedDiv => i.checked_div(j).unwrap_or(0) as u64,
            Op::SignedRem => i.checked_rem(j).unwrap_or(0) as u64,
            Op::UnsignedDiv => a.checked_div(b).unwrap_or(0),
            Op::UnsignedRem => a.checked_rem(b).unwrap_or(0),
            Op::And => a & b,
            Op::Or => a | b,
            Op::Xor => a ^ b,
            Op::Shl => a.wrapping_shl(b as u32),
            Op::SignedShr => i.wrapping_shr(b as u32) as u64,
            Op::UnsignedShr => a.wrapping_shr(b as u32),
            Op::RotateLeft => a.rotate_left(b as u32),
            Op::Equal => u64::from(a == b),
            Op::SignedLess => u64::from(i < j),
            Op::UnsignedLess => u64::from(a < b),
            Op::Not => a ^ 1,
            Op::SignExtend => (i << (64 - 8 * b) >> (64 - 8 * b)) as u64,
            Op::Opaque => a,
            Op::FloatAdd => (x + y).to_bits(),
            Op::FloatSub => (x - y).to_bits(),
            Op::FloatMul => (x * y).to_bits(),
            Op::FloatDiv => (x / y).to_bits(),
            Op::FloatEqual => u64::from(x == y),
            Op::FloatLess => u64::from(x < y),
            Op::FloatLessOrEqual => u64::from(x <= y),
            Op::FloatNegate => (-x).to_bits(),
            Op::FloatAbs => x.abs().to_bits(),
            Op::FloatSqrt => x.sqrt().to_bits(),
            Op::FloatFloor => x.floor().to_bits(),
            Op::FloatCeil => x.ceil().to_bits(),
            Op::FloatTrunc => x.trunc().to_bits(),
            Op::SignedToFloat => (i as f64).to_bits(),
            Op::UnsignedToFloat => (a as f64).to_bits(),
            Op::FloatToSigned => x as i64 as u64,
            Op::FloatToUnsigned => x as u64,
        }
    }

    pub fn is_unary(self) -> bool {
        use Op::*;
        matches!(self, Not | Opaque | FloatNegate | FloatAbs | FloatSqrt | FloatFloor | FloatCeil | FloatTrunc)
            || matches!(self, SignedToFloat | UnsignedToFloat | FloatToSigned | FloatToUnsigned)
    }

    /// Whether the machine's instruction relies on the checks before it.
    pub fn may_trap(self) -> bool {
        matches!(self, Op::SignedDiv | Op::SignedRem | Op::UnsignedDiv | Op::UnsignedRem)
    }

    pub fn is_commutative(self) -> bool {
        matches!(self, Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Equal)
    }

    pub fn is_comparison(self) -> bool {
        use Op::*;
        matches!(self, Equal | SignedLess | UnsignedLess | FloatEqual | FloatLess | FloatLessOrEqual)
    }

    pub fn takes_floats(self) -> bool {
        use Op::*;
        matches!(self, FloatEqual | FloatLess | FloatLessOrEqual | FloatToSigned | FloatToUnsigned)
            || (self.gives_float() && !matches!(self, SignedToFloat | UnsignedToFloat))
    }

    pub fn gives_float(self) -> bool {
        use Op::*;
        matches!(self, FloatAdd | FloatSub | FloatMul | FloatDiv | FloatNegate | FloatAbs | FloatSqrt)
            || matches!(self, FloatFloor | FloatCeil | FloatTrunc | SignedToFloat | UnsignedToFloat)
    }
}

impl std::fmt::Display for Op {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        for (position, letter) in format!("{self:?}").char_indices() {
            let separator = if position > 0 && letter.is_uppercase() { "_" } else { "" };
            write!(formatter, "{separator}{}", letter.to_ascii_lowercase())?;
        }
        Ok(())
    }
}
