//! What `#[graph]` expands to. Nothing here is for use by hand.
//!
//! The generic methods only tie types together. Each hands its work to a plain function at once, because every
//! instantiation of every graph function has its own copy of what it calls.

mod calls;
mod control;
pub mod intrinsics;
mod operators;
mod places;
pub mod prelude;
mod values;
pub mod wrapping;

pub use calls::{Callee, Describe, Receive, Signature};
pub use operators::Operator;
pub use places::Pointer;

use crate::{
    Kind, Layout,
    graph::{Instruction, Op, Operand, Position, Register},
};
use places::Place;
use std::{
    cell::{Cell, RefCell},
    marker::PhantomData,
};

/// Collects one function's instructions.
pub struct Builder {
    code: RefCell<Vec<Instruction>>,
    kinds: RefCell<Vec<Kind>>,
    locations: RefCell<Vec<Location>>,
    labels: Cell<Position>,
    /// The builders of this graph and of those that wait for it.
    under_way: Vec<usize>,
}

/// Where a value is, with its type forgotten.
#[derive(Clone, Copy)]
pub struct Handle(u32);

/// Where a `T` is.
pub struct Var<T: ?Sized>(Handle, PhantomData<fn() -> *const T>);

#[derive(Clone, Copy)]
enum Location {
    /// In consecutive registers.
    Registers(Register, &'static Layout),
    /// In memory.
    Memory(Place),
    /// In memory, with the length of the slice in a register.
    Slice(Place, Register),
    /// The value is a reference to this place. It stays symbolic, so that a cell's method still knows the field.
    Borrowed(Place),
    /// Control does not get here.
    Nowhere,
}

impl<T: ?Sized> Clone for Var<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Var<T> {}

impl<T: ?Sized> Var<T> {
    #[inline(always)]
    fn new(handle: Handle) -> Self {
        Var(handle, PhantomData)
    }

    #[inline(always)]
    pub fn handle(self) -> Handle {
        self.0
    }

    /// Appears only in closures that are type-checked and never run.
    pub fn borrowed<'any>(self) -> &'any T {
        unreachable!()
    }

    /// Appears only in closures that are type-checked and never run.
    pub fn witness(self) -> T
    where
        T: Sized,
    {
        unreachable!()
    }
}

impl Builder {
    pub(crate) fn new(under_way: Vec<usize>) -> Builder {
        let (code, kinds, locations, labels) = Default::default();
        Builder { code, kinds, locations, labels, under_way }
    }

    pub(crate) fn into_parts(self) -> (Vec<Instruction>, Vec<Kind>) {
        (self.code.into_inner(), self.kinds.into_inner())
    }

    fn emit(&self, instruction: Instruction) {
        self.code.borrow_mut().push(instruction);
    }

    fn locate(&self, location: Location) -> Handle {
        let mut locations = self.locations.borrow_mut();
        locations.push(location);
        Handle(locations.len() as u32 - 1)
    }

    fn location(&self, handle: Handle) -> Location {
        self.locations.borrow()[handle.0 as usize]
    }

    fn allocate(&self, layout: &'static Layout) -> (Handle, Register) {
        let mut kinds = self.kinds.borrow_mut();
        let first = kinds.len() as Register;
        layout.kinds(&mut kinds);
        (self.locate(Location::Registers(first, layout)), first)
    }

    /// The first register and the layout of a value that has been read.
    fn registers(&self, value: Handle) -> (Register, &'static Layout) {
        match self.location(value) {
            Location::Registers(first, layout) => (first, layout),
            Location::Borrowed(place) => (self.address(place), <&u8 as crate::Flat>::LAYOUT),
            _ => unreachable!("the macro reads a place before it uses the value"),
        }
    }

    fn operands(&self, value: Handle) -> impl Iterator<Item = Operand> + use<> {
        let (first, layout) = self.registers(value);
        (first..first + layout.words() as Register).map(Operand::Register)
    }

    /// The first word of a value.
    fn operand(&self, value: Handle) -> Operand {
        Operand::Register(self.registers(value).0)
    }

    fn temporary(&self, kind: Kind) -> Register {
        let mut kinds = self.kinds.borrow_mut();
        kinds.push(kind);
        kinds.len() as Register - 1
    }

    fn operate(&self, op: Op, a: Operand, b: Operand) -> Operand {
        let to = self.temporary(if op.is_comparison() || op == Op::Not { Kind::Discriminant } else { Kind::Integer });
        self.emit(Instruction::Operate { to, op, operands: [a, b] });
        Operand::Register(to)
    }

    fn operate_on_one(&self, op: Op, operand: Operand) -> Operand {
        self.operate(op, operand, Operand::Constant(0))
    }

    /// A new value made of these words.
    fn assemble(&self, layout: &'static Layout, words: impl IntoIterator<Item = Operand>) -> Handle {
        let (value, first) = self.allocate(layout);
        (first..).zip(words).for_each(|(to, from)| self.emit(Instruction::Move { to, from }));
        value
    }
}
