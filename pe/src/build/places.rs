//! Places in memory: fields, elements and what pointers point at, and the loads and stores that reach them.

use super::{Builder, Handle, Location, Var, control::Cursor};
use crate::{
    Flat, Kind, Layout, Owner, boundary, function,
    graph::{Access, Class, Instruction, Mutability, Op, Operand, Register},
    layout::Storage,
};
use std::{mem::MaybeUninit, ops::Deref, rc::Rc, sync::Arc};

/// `base + index * scale + offset`, and the field that this was reached as.
#[derive(Clone, Copy)]
pub(super) struct Place {
    base: Register,
    index: Option<(Register, u32)>,
    offset: i32,
    class: Class,
    is_anchored: bool,
}

/// A type that graph code dereferences.
pub trait Pointer: Sized {
    type Target: ?Sized;
    fn target(builder: &Builder, pointer: Var<Self>) -> Var<Self::Target>;
}

impl<T: ?Sized> Pointer for &T
where
    Self: Flat,
{
    type Target = T;

    #[inline(always)]
    fn target(builder: &Builder, pointer: Var<Self>) -> Var<T> {
        builder.follow(pointer)
    }
}

macro_rules! owners {
    ($([$($generics:tt)*] $type:ty => $target:ty;)*) => {$(
        impl<$($generics)*> Pointer for $type {
            type Target = $target;

            fn target(builder: &Builder, pointer: Var<Self>) -> Var<$target> {
                let owner = builder.operands(builder.borrow(pointer).0).collect();
                Var::new(builder.follow_words(builder.invoke(function!(contents::<Self, $target>), owner), <&$target>::LAYOUT))
            }
        }
    )*};
}

owners! {
    [T] Box<T> => T;
    [T] Rc<T> => T;
    [T] Arc<T> => T;
    [T] Box<[T]> => [T];
    [T] Vec<T> => [T];
}

#[boundary(pure)]
fn contents<P: Deref<Target = T>, T: ?Sized>(owner: &P) -> &T
where
    for<'any> &'any T: Flat,
{
    owner
}

impl<P: Pointer> Var<P> {
    /// Takes precedence over [`Direct`](super::prelude::Direct), which is how a field access sees through a pointer.
    #[inline(always)]
    pub fn __open(self, builder: &Builder) -> Var<P::Target> {
        P::target(builder, self)
    }
}

/// A slice or an array.
pub trait Sequence {
    type Element;
    /// An array's length.
    const LENGTH: usize = 0;
}

impl<T> Sequence for [T] {
    type Element = T;
}

impl<T, const N: usize> Sequence for [T; N] {
    type Element = T;
    const LENGTH: usize = N;
}

impl Builder {
    #[inline(always)]
    pub fn dereference<P: Pointer>(&self, pointer: Var<P>) -> Var<P::Target> {
        P::target(self, pointer)
    }

    /// What a pointer points at, when its words are the address.
    #[inline(always)]
    pub fn follow<P: Flat, T: ?Sized>(&self, pointer: Var<P>) -> Var<T> {
        Var::new(self.follow_words(pointer.0, P::LAYOUT))
    }

    #[inline(never)]
    fn follow_words(&self, pointer: Handle, layout: &'static Layout) -> Handle {
        let pointer = self.read_words(pointer, layout);
        if layout.words() == 1 {
            return self.locate(Location::Memory(self.pointee(pointer)));
        }
        self.locate(Location::Slice(self.pointee(pointer), self.registers(pointer).0 + 1))
    }

    pub(super) fn pointee(&self, pointer: Handle) -> Place {
        match self.location(pointer) {
            Location::Borrowed(place) => place,
            _ => Place::at(self.registers(pointer).0),
        }
    }

    #[inline(always)]
    pub fn borrow<'any, T: ?Sized>(&self, place: Var<T>) -> Var<&'any T> {
        Var::new(self.borrow_words(place.0))
    }

    #[inline(never)]
    fn borrow_words(&self, place: Handle) -> Handle {
        match self.location(place) {
            Location::Memory(place) => self.locate(Location::Borrowed(place)),
            Location::Slice(place, length) => {
                self.assemble(<&[u8]>::LAYOUT, [self.address(place), length].map(Operand::Register))
            }
            _ => panic!("graph code cannot borrow a local: pass it by value, and take `self` in its methods"),
        }
    }

    #[inline(always)]
    pub fn field<T, F>(&self, owner: Var<T>, name: &str, project: fn(*const T) -> *const F) -> Var<F> {
        let probe = MaybeUninit::<T>::uninit();
        let offset = project(probe.as_ptr()).addr() - probe.as_ptr().addr();
        Var::new(self.field_words(owner.0, std::any::type_name::<T>(), name, offset as u32))
    }

    #[inline(never)]
    fn field_words(&self, owner: Handle, owner_name: &str, name: &str, offset: u32) -> Handle {
        let Location::Memory(place) = self.location(owner) else { return self.part_words(owner, "", name) };
        let class = Class { owner: Owner::named(owner_name), offset };
        self.locate(Location::Memory(Place {
            offset: place.offset + offset as i32,
            class,
            is_anchored: false,
            ..place
        }))
    }

    pub fn length<S: Sequence + ?Sized>(&self, sequence: Var<S>) -> Var<usize> {
        match self.location(sequence.0) {
            Location::Slice(_, length) => Var::new(self.assemble(usize::LAYOUT, [Operand::Register(length)])),
            _ => self.constant(S::LENGTH),
        }
    }

    pub fn indices<S: Sequence + ?Sized>(&self, sequence: Var<S>) -> Cursor<usize> {
        self.range(self.constant(0), self.length(sequence), false)
    }

    pub fn element<S: Sequence + ?Sized>(&self, sequence: Var<S>, index: Var<usize>) -> Var<S::Element> {
        let inside = self.operate(Op::UnsignedLess, self.operand(index.0), self.operand(self.length(sequence).0));
        self.check(inside, true, "index out of bounds");
        self.element_unchecked(sequence, index)
    }

    pub fn element_unchecked<S: Sequence + ?Sized>(&self, sequence: Var<S>, index: Var<usize>) -> Var<S::Element> {
        let (Location::Memory(start) | Location::Slice(start, _)) = self.location(sequence.0) else {
            unreachable!("graphs hold no array")
        };
        Var::new(self.locate(Location::Memory(self.indexed(start, index.0, size_of::<S::Element>()))))
    }

    pub(super) fn indexed(&self, start: Place, index: Handle, size: usize) -> Place {
        let flat =
            if start.index.is_some() { Place { class: start.class, ..Place::at(self.address(start)) } } else { start };
        Place { index: Some((self.registers(index).0, size as u32)), is_anchored: !start.is_anchored, ..flat }
    }

    pub(super) fn address(&self, place: Place) -> Register {
        let mut address = Operand::Register(place.base);
        if let Some((index, scale)) = place.index {
            let distance = self.operate(Op::Mul, Operand::Register(index), Operand::Constant(scale.into()));
            address = self.operate(Op::Add, address, distance);
        }
        if place.offset != 0 {
            address = self.operate(Op::Add, address, Operand::Constant(place.offset as u64));
        }
        let to = self.temporary(Kind::Identity);
        self.emit(Instruction::Move { to, from: address });
        to
    }

    pub(super) fn load(&self, place: Place, layout: &'static Layout, mutability: Mutability) -> Handle {
        let (value, first) = self.allocate(layout);
        self.each_leaf(place, layout, first, &mut |place, layout, to| {
            let load = |to, width| {
                let (access, address) = (self.access(place, width, mutability, to), place.operands());
                self.emit(Instruction::Load { to, access, address });
                Operand::Register(to)
            };
            match *layout {
                Layout::Scalar { width: width @ ..8, signed: true, .. } => {
                    let operands = [load(self.temporary(Kind::Integer), width), Operand::Constant(width.into())];
                    self.emit(Instruction::Operate { to, op: Op::SignExtend, operands });
                }
                Layout::Scalar { width, .. } | Layout::Enumeration { width, .. } => _ = load(to, width),
                Layout::Variants { storage: Storage::Nullable, .. } => {
                    let is_null = self.operate(Op::Equal, load(to + 1, 8), Operand::Constant(0));
                    self.emit(Instruction::Operate { to, op: Op::Not, operands: [is_null, Operand::Constant(0)] });
                }
                Layout::Variants { storage: Storage::Opaque(accessors), .. } => {
                    let folds = matches!(mutability, Mutability::Immutable | Mutability::Final);
                    let reader = if folds { accessors().read_stable } else { accessors().read };
                    let read = self.invoke(reader, vec![Operand::Register(self.address(place))]);
                    self.assign_words(self.locate(Location::Registers(to, layout)), read);
                }
                Layout::Struct(_) => unreachable!("a struct is no leaf"),
            }
        });
        value
    }

    pub(super) fn store(&self, place: Place, value: Handle, mutability: Mutability) {
        let (first, layout) = self.registers(value);
        self.each_leaf(place, layout, first, &mut |place, layout, from| {
            let store = |from, width| {
                let (access, [base, index]) = (self.access(place, width, mutability, from), place.operands());
                self.emit(Instruction::Store { access, operands: [base, index, Operand::Register(from)] });
            };
            match *layout {
                Layout::Scalar { width, .. } | Layout::Enumeration { width, .. } => store(from, width),
                Layout::Variants { storage: Storage::Nullable, .. } => store(from + 1, 8),
                Layout::Variants { storage: Storage::Opaque(accessors), .. } => {
                    let words = (from..from + layout.words() as Register).map(Operand::Register);
                    let arguments = [Operand::Register(self.address(place))].into_iter().chain(words);
                    self.invoke(accessors().write, arguments.collect());
                }
                Layout::Struct(_) => unreachable!("a struct is no leaf"),
            }
        });
    }

    /// Visits the parts of a value that are no structs, each with its place and its first register.
    fn each_leaf(
        &self,
        place: Place,
        layout: &'static Layout,
        mut first: Register,
        visit: &mut dyn FnMut(Place, &'static Layout, Register),
    ) {
        let Layout::Struct(fields) = layout else { return visit(place, layout, first) };
        for field in *fields {
            let class = Class { offset: place.class.offset + field.offset as u32, ..place.class };
            self.each_leaf(
                Place { offset: place.offset + field.offset as i32, class, ..place },
                field.layout,
                first,
                visit,
            );
            first += field.layout.words() as Register;
        }
    }

    fn access(&self, place: Place, width: u8, mutability: Mutability, register: Register) -> Access {
        let Place { offset, class, is_anchored, .. } = place;
        let is_payload = self.kinds.borrow()[register as usize] == Kind::Payload;
        let scale = place.index.map_or(0, |(_, scale)| scale);
        Access { offset, scale, width, mutability, class, is_anchored, is_payload }
    }
}

impl Place {
    fn at(base: Register) -> Place {
        Place { base, index: None, offset: 0, class: Class::UNKNOWN, is_anchored: false }
    }

    fn operands(self) -> [Operand; 2] {
        [Operand::Register(self.base), self.index.map_or(Operand::Constant(0), |(index, _)| Operand::Register(index))]
    }
}
