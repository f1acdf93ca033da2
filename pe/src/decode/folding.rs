//! Constant folding, algebra, value numbering, and what branches prove.
//!
//! None of this is part of a path. A fact or a number belongs to a block, and holds wherever that block dominates.

use super::{Decoder, Path};
use crate::{
    graph::Op,
    ssa::{Block, Instruction, Object, Terminator, Value, Word, Word::Constant},
};
use cranelift_entity::{EntitySet, SecondaryMap};
use hashbrown::HashMap;
use smallvec::SmallVec;

#[derive(Default)]
pub struct Knowledge {
    definitions: SecondaryMap<Value, Option<(Op, Word, Word)>>,
    /// The constant that a value is, below a block.
    facts: SecondaryMap<Value, SmallVec<[(Block, u64); 2]>>,
    /// Payloads that also stand for something else, and so get no facts. A branch on the other use says nothing of the
    /// discriminant, and the decoder would read through a number wherever that is tested for an object.
    pub shared_payloads: EntitySet<Value>,
    /// What has passed through [`opaque`](crate::opaque), as a payload does that is kept apart from its discriminant.
    pub opaque: EntitySet<Value>,
    numbers: HashMap<(Op, Word, Word), (Block, Word)>,
    /// The same for pure calls, by the callee's address and the arguments.
    pub calls: HashMap<(u64, Vec<Word>), (Block, Vec<Word>)>,
}

impl Knowledge {
    fn add_fact(&mut self, value: Value, block: Block, bits: u64) {
        if !self.shared_payloads.contains(value) {
            self.facts[value].push((block, bits));
        }
    }
}

impl Decoder<'_> {
    /// The plainest form of a word on this path.
    #[inline]
    pub(super) fn resolve(&mut self, path: &Path, word: Word) -> Word {
        match word {
            Constant(_) => word,
            Word::Value(value) => self.known(path.block, value),
            Word::Virtual(id, offset) => match path.objects.get(id) {
                Some(&Object::Real(address)) => self.operate(path.block, Op::Add, address, Constant(offset as u64)),
                _ => word,
            },
        }
    }

    pub(super) fn known(&self, block: Block, value: Value) -> Word {
        let fact = self.knowledge.facts[value].iter().rev().find(|(from, _)| self.dominators.dominates(*from, block));
        fact.map_or(Word::Value(value), |(_, bits)| Constant(*bits))
    }

    pub(super) fn definition(&self, word: Word) -> Option<(Op, Word, Word)> {
        self.knowledge.definitions[word.value()?]
    }

    /// The operands are resolved, and not virtual.
    pub(super) fn operate(&mut self, block: Block, op: Op, a: Word, b: Word) -> Word {
        let (a, b) = if op.is_commutative() && a.constant().is_some() { (b, a) } else { (a, b) };
        if let Some(simpler) = self.simplify(block, op, a, b) {
            return simpler;
        }
        if let Some(&(from, Word::Value(value))) = self.knowledge.numbers.get(&(op, a, b))
            && op != Op::Opaque
            && self.dominators.dominates(from, block)
        {
            return self.known(block, value);
        }
        let to = self.value();
        self.emit(block, Instruction::Operate { to, op, operands: [a, b] });
        self.knowledge.definitions[to] = Some((op, a, b));
        self.knowledge.numbers.insert((op, a, b), (block, Word::Value(to)));
        Word::Value(to)
    }

    fn simplify(&mut self, block: Block, op: Op, a: Word, b: Word) -> Option<Word> {
        use Op::*;
        Some(match (op, a, b, self.definition(a)) {
            (Opaque, Constant(_), ..) => return None,
            (Opaque, ..) => {
                self.knowledge.opaque.extend(a.value());
                a
            }
            (_, Constant(a), Constant(b), _) => Constant(op.apply(a, b)),
            (Add | Or | Xor | Shl | SignedShr | UnsignedShr, _, Constant(0), _) => a,
            (Mul | SignedDiv | UnsignedDiv, _, Constant(1), _) | (And, _, Constant(u64::MAX), _) => a,
            (Mul | And | UnsignedLess, _, Constant(0), _) => Constant(0),
            (Equal, ..) if a == b => Constant(1),
            (SignedLess | UnsignedLess | Sub | Xor, ..) if a == b => Constant(0),
            (Sub, _, Constant(c), _) => self.operate(block, Add, a, Constant(c.wrapping_neg())),
            (Add | And, _, Constant(c), Some((inner, x, Constant(d)))) if inner == op => {
                self.operate(block, op, x, Constant(op.apply(c, d)))
            }
            (Not, _, _, Some((Not, Word::Value(x), _))) => self.known(block, x),
            (UnsignedDiv, _, Constant(c), _) if c.is_power_of_two() => {
                self.operate(block, UnsignedShr, a, Constant(c.ilog2().into()))
            }
            (UnsignedRem, _, Constant(c), _) if c.is_power_of_two() => self.operate(block, And, a, Constant(c - 1)),
            (FloatDiv, _, Constant(c), _) if let Some(inverse) = exact_inverse(f64::from_bits(c)) => {
                self.operate(block, FloatMul, a, Constant(inverse.to_bits()))
            }
            _ => return None,
        })
    }

    /// Ends a block in a branch. Gives the block where the condition holds, and the one where it fails.
    pub(super) fn branch(&mut self, block: Block, condition: Value) -> (Block, Block) {
        let (holds, fails) = (self.block(block), self.block(block));
        self.learn(holds, condition, 1);
        self.learn(fails, condition, 0);
        let terminator = match self.definition(Word::Value(condition)) {
            Some((Op::Not, Word::Value(condition), _)) => {
                Terminator::Branch { condition, then: fails, otherwise: holds }
            }
            _ => Terminator::Branch { condition, then: holds, otherwise: fails },
        };
        self.terminate(block, terminator);
        (holds, fails)
    }

    fn learn(&mut self, block: Block, value: Value, bits: u64) {
        self.knowledge.add_fact(value, block, bits);
        match self.definition(Word::Value(value)) {
            Some((Op::Not, Word::Value(inner), _)) => self.learn(block, inner, bits ^ 1),
            Some((Op::Equal, Word::Value(compared), Constant(constant))) if bits == 1 => {
                self.knowledge.add_fact(compared, block, constant);
            }
            _ => {}
        }
    }

    /// Writes what a branch has just proved into the virtual objects, so that no frame state holds on to the value.
    pub(super) fn apply_facts(&mut self, path: &mut Path, condition: Value) {
        let proved = match self.definition(Word::Value(condition)) {
            Some((Op::Not, Word::Value(inner), _)) => return self.apply_facts(path, inner),
            Some((Op::Equal, Word::Value(compared), Constant(_))) => compared,
            _ => return,
        };
        let (old, new) = (Word::Value(proved), self.known(path.block, proved));
        for position in (0..path.objects.0.len()).filter(|_| old != new) {
            if let (id, Object::Virtual(record)) = &path.objects.0[position]
                && record.fields.iter().any(|field| field.word == old)
            {
                let fields = path.objects.edit_record(*id).fields.iter_mut();
                fields.filter(|field| field.word == old).for_each(|field| field.word = new);
            }
        }
    }
}

/// Dividing by a power of two is multiplying by its inverse.
fn exact_inverse(divisor: f64) -> Option<f64> {
    let has_no_fraction = divisor.to_bits() << 12 == 0;
    Some(1.0 / divisor).filter(|inverse| has_no_fraction && divisor.is_normal() && inverse.is_normal())
}
