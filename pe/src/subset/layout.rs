//! How a type spreads over 64-bit registers, and where each of those words is in memory.

use super::{flat::Flat, function::Function};
use crate::boundary;

/// What a register holds. It decides which paths the decoder may merge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An integer.
    Integer,
    /// The bits of an `f64`.
    Float,
    /// A pointer that is never null.
    Pointer,
    /// Says which case of a type this is. Paths that hold different constants here stay apart while that is cheap.
    Discriminant,
    /// Is useless unless constant, like a reference to a node. Paths that differ here always stay apart.
    Identity,
    /// Means what the discriminant in the word before says. It never stays constant once that has stopped being so,
    /// which keeps the decoder from reading through a number on a path that cannot be taken.
    Payload,
    /// Leads to the guest's activations. A call that is given one is a safepoint.
    Activation,
}

/// The words of a [`Flat`] type.
#[derive(Clone, Copy, Debug)]
pub enum Layout {
    /// One word, extended from `width` bytes.
    Scalar { width: u8, signed: bool, kind: Kind },
    /// An enum without fields: one word, its discriminant.
    Enumeration { width: u8, cases: &'static [(&'static str, u64)] },
    /// The words of each field in turn.
    Struct(&'static [Field]),
    /// The index of the case, then the fields of every case in turn. Those of the other cases are zero.
    Variants { cases: &'static [Case], storage: Storage },
}

/// A field of a struct, a tuple or a variant.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// As written, or the position of an unnamed one.
    pub name: &'static str,
    /// Bytes from the start of a struct.
    pub offset: usize,
    /// Replaces the kind that the field's type has.
    pub kind: Option<Kind>,
    /// The layout of the field's type.
    pub layout: &'static Layout,
}

/// A variant of an enum with fields.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// As written.
    pub name: &'static str,
    /// Its fields.
    pub fields: &'static [Field],
}

/// How an enum with fields is reached in memory.
#[derive(Clone, Copy, Debug)]
pub enum Storage {
    /// An optional pointer.
    Nullable,
    /// Only rustc knows, so native code does it.
    Opaque(fn() -> Accessors),
}

/// The boundaries that move one type between memory and registers.
pub struct Accessors {
    pub(crate) read_stable: &'static Function,
    pub(crate) read: &'static Function,
    pub(crate) write: &'static Function,
}

impl Layout {
    /// The layout of an enum without fields. Its discriminant is loaded as an unsigned integer, so it must have a size
    /// and must not be negative:
    ///
    /// ```compile_fail,E0080
    /// #[derive(Clone, Copy, trufa_pe::Flat)]
    /// enum Sign {
    ///     Minus = -1,
    ///     Plus = 1,
    /// }
    /// assert_eq!(<Sign as trufa_pe::Flat>::WORDS, 1);
    /// ```
    pub const fn enumeration<T>(cases: &'static [(&'static str, u64)]) -> Layout {
        assert!(matches!(size_of::<T>(), 1..=8), "graphs hold an enum with a single case as a struct");
        let mut index = 0;
        while index < cases.len() {
            assert!(cases[index].1 as i64 >= 0, "graphs cannot hold a negative discriminant");
            index += 1;
        }
        Layout::Enumeration { width: size_of::<T>() as u8, cases }
    }

    /// The layout of an enum with fields.
    pub const fn variants<T: Flat>(cases: &'static [Case]) -> Layout {
        Layout::Variants { cases, storage: Storage::Opaque(accessors::<T>) }
    }

    /// How many registers it takes.
    pub const fn words(&self) -> usize {
        match self {
            Layout::Scalar { .. } | Layout::Enumeration { .. } => 1,
            Layout::Struct(fields) => words_of(fields),
            Layout::Variants { cases, .. } => {
                let (mut sum, mut index) = (1, 0);
                while index < cases.len() {
                    sum += words_of(cases[index].fields);
                    index += 1;
                }
                sum
            }
        }
    }

    /// Whether it is one pointer that is never null, perhaps in wrappers.
    pub(crate) const fn is_pointer(&self) -> bool {
        match self {
            Layout::Scalar { kind, .. } => matches!(kind, Kind::Pointer | Kind::Identity),
            Layout::Struct([only]) => only.layout.is_pointer(),
            _ => false,
        }
    }

    /// Appends the kind of each word.
    pub(crate) fn kinds(&self, kinds: &mut Vec<Kind>) {
        match self {
            Layout::Scalar { kind, .. } => kinds.push(*kind),
            Layout::Enumeration { .. } => kinds.push(Kind::Discriminant),
            Layout::Struct(fields) => fields.iter().for_each(|field| field.kinds(kinds)),
            Layout::Variants { cases, .. } => {
                kinds.push(Kind::Discriminant);
                cases.iter().flat_map(|case| case.fields).for_each(|field| field.kinds(kinds));
            }
        }
    }

    /// The first word of a value in this case, unless the type has no cases.
    pub(crate) fn discriminant(&self, case: &str) -> Option<u64> {
        let found = match self {
            Layout::Enumeration { cases, .. } => cases.iter().find(|(name, _)| *name == case).map(|(_, word)| *word),
            Layout::Variants { cases, .. } => {
                (0..).zip(*cases).find(|(_, each)| each.name == case).map(|(word, _)| word)
            }
            _ => return None,
        };
        Some(found.unwrap_or_else(|| panic!("graph code must call the variant `{case}` by its own name")))
    }

    /// The word at which a field starts, and the field's layout.
    pub(crate) fn locate(&self, case: &str, name: &str) -> (usize, &'static Layout) {
        let (start, fields) = match *self {
            Layout::Struct(fields) => (0, fields),
            Layout::Variants { cases, .. } => {
                let position = self.discriminant(case).expect("variants have discriminants") as usize;
                (1 + cases[..position].iter().map(|case| words_of(case.fields)).sum::<usize>(), cases[position].fields)
            }
            _ => unreachable!("rustc has found the field `{name}`"),
        };
        let position = fields.iter().position(|field| field.name == name).expect("rustc has found the field");
        (start + words_of(&fields[..position]), fields[position].layout)
    }
}

impl Field {
    fn kinds(&self, kinds: &mut Vec<Kind>) {
        let start = kinds.len();
        self.layout.kinds(kinds);
        if let Some(kind) = self.kind {
            kinds[start..].fill(kind);
        }
    }
}

const fn words_of(fields: &[Field]) -> usize {
    let (mut sum, mut index) = (0, 0);
    while index < fields.len() {
        sum += fields[index].layout.words();
        index += 1;
    }
    sum
}

fn accessors<T: Flat>() -> Accessors {
    use crate::function;
    Accessors { read_stable: function!(read_stable::<T>), read: function!(read::<T>), write: function!(write::<T>) }
}

#[boundary(stable)]
fn read_stable<T: Flat>(place: &T) -> T {
    *place
}

#[boundary(reads)]
fn read<T: Flat>(place: &std::cell::Cell<T>) -> T {
    place.get()
}

/// No load of such a type is ever cached, so the write disturbs none.
#[boundary(writes())]
fn write<T: Flat>(place: &std::cell::Cell<T>, value: T) {
    place.set(value);
}
