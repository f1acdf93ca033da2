//! Values in registers: making them, taking them apart, and assigning them.

use super::{Builder, Handle, Location, Var};
use crate::{
    Flat, Layout,
    graph::{Instruction, Mutability, Operand, Register},
    subset::native::MOST_WORDS,
};

impl Builder {
    /// Parameters come first, so they get the first registers.
    #[inline(always)]
    pub fn parameter<T: Flat>(&self) -> Var<T> {
        self.fresh()
    }

    #[inline(always)]
    pub fn fresh<T: Flat>(&self) -> Var<T> {
        Var::new(self.fresh_words(T::LAYOUT))
    }

    #[inline(never)]
    fn fresh_words(&self, layout: &'static Layout) -> Handle {
        self.allocate(layout).0
    }

    #[inline(never)]
    pub fn unit(&self) -> Var<()> {
        self.fresh()
    }

    #[inline(never)]
    #[allow(unsafe_code)]
    pub fn constant<T: Flat>(&self, value: T) -> Var<T> {
        const { assert!(T::WORDS <= MOST_WORDS) };
        let mut words = [0; MOST_WORDS];
        // SAFETY: the buffer is large enough, as just asserted.
        unsafe { value.put(words.as_mut_ptr()) };
        Var::new(self.constant_words(T::LAYOUT, &words[..T::WORDS]))
    }

    #[inline(never)]
    fn constant_words(&self, layout: &'static Layout, words: &[u64]) -> Handle {
        self.assemble(layout, words.iter().copied().map(Operand::Constant))
    }

    /// A copy in registers of its own. A borrow that has only been read is still symbolic, and cannot be assigned.
    #[inline(always)]
    pub fn variable<T: Flat>(&self, value: Var<T>) -> Var<T> {
        let variable = self.fresh();
        self.assign(variable, value);
        variable
    }

    /// A copy of what is in the place now.
    #[inline(always)]
    pub fn read<T: Flat>(&self, place: Var<T>) -> Var<T> {
        Var::new(self.read_words(place.0, T::LAYOUT))
    }

    #[inline(never)]
    pub(super) fn read_words(&self, place: Handle, layout: &'static Layout) -> Handle {
        match self.location(place) {
            Location::Memory(place) => self.load(place, layout, Mutability::Immutable),
            Location::Registers(..) => self.assemble(layout, self.operands(place)),
            _ => place,
        }
    }

    #[inline(always)]
    pub fn assign<T: Flat>(&self, place: Var<T>, value: Var<T>) -> Var<()> {
        self.assign_words(place.0, value.0)
    }

    #[inline(never)]
    pub(super) fn assign_words(&self, place: Handle, value: Handle) -> Var<()> {
        if !matches!(self.location(value), Location::Nowhere) {
            let (first, _) = self.registers(place);
            (first..).zip(self.operands(value)).for_each(|(to, from)| self.emit(Instruction::Move { to, from }));
        }
        self.unit()
    }

    #[inline(always)]
    pub fn construct<T: Flat>(&self, case: &str, fields: &[(&str, Handle)], _type: impl FnOnce() -> T) -> Var<T> {
        Var::new(self.construct_words(T::LAYOUT, case, fields))
    }

    #[inline(never)]
    pub(super) fn construct_words(&self, layout: &'static Layout, case: &str, fields: &[(&str, Handle)]) -> Handle {
        let mut words = vec![Operand::Constant(0); layout.words()];
        if let Some(discriminant) = layout.discriminant(case) {
            words[0] = Operand::Constant(discriminant);
        }
        for (name, value) in fields {
            let (start, _) = layout.locate(case, name);
            words[start..].iter_mut().zip(self.operands(*value)).for_each(|(word, operand)| *word = operand);
        }
        self.assemble(layout, words)
    }

    pub fn pair<A: Flat, B: Flat>(&self, a: Var<A>, b: Var<B>) -> Var<(A, B)> {
        Var::new(self.construct_words(<(A, B)>::LAYOUT, "", &[("0", a.0), ("1", b.0)]))
    }

    #[inline(always)]
    pub fn part<T: Flat, P>(&self, whole: Var<T>, case: &str, name: &str, _type: impl FnOnce(T) -> P) -> Var<P> {
        Var::new(self.part_words(whole.0, case, name))
    }

    #[inline(never)]
    pub(super) fn part_words(&self, whole: Handle, case: &str, name: &str) -> Handle {
        let (first, layout) = self.registers(whole);
        let (start, layout) = layout.locate(case, name);
        self.locate(Location::Registers(first + start as Register, layout))
    }
}
