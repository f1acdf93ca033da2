//! What a boundary declares that it does.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// Names the struct that a cell is a field of. Two structs may share a name, which only costs precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Owner(u32);

impl Owner {
    /// For a cell reached through a bare reference, which may be any field of any struct.
    pub(crate) const UNKNOWN: Owner = Owner(0);

    /// The name of `T`.
    pub fn of<T: ?Sized>() -> Owner {
        Owner::named(std::any::type_name::<T>())
    }

    #[inline(never)]
    pub(crate) fn named(name: &str) -> Owner {
        Owner(BuildHasherDefault::<DefaultHasher>::new().hash_one(name) as u32 | 1)
    }
}

/// The effects of a boundary. Each method is one word of `#[boundary(…)]`.
#[derive(Clone, Copy, Debug)]
pub struct Effects {
    pub(crate) folds: bool,
    pub(crate) is_pure: bool,
    pub(crate) written: &'static [fn() -> Owner],
    pub(crate) writes_anything: bool,
    pub(crate) may_invalidate: bool,
    pub(crate) is_cold: bool,
    pub(crate) is_indirect: bool,
}

impl Effects {
    /// Disturbs nothing that graph code can see, but must be called.
    pub const NONE: Effects = Effects {
        folds: false,
        is_pure: false,
        written: &[],
        writes_anything: false,
        may_invalidate: false,
        is_cold: false,
        is_indirect: false,
    };

    /// The result depends on the arguments alone. The call is folded, shared or dropped like arithmetic.
    pub const fn pure(self) -> Self {
        Effects { is_pure: true, ..self.stable() }
    }

    /// With constant arguments, the decoder calls it and keeps the answer, as it keeps the value of a `Final`.
    pub const fn stable(self) -> Self {
        Effects { folds: true, ..self }
    }

    /// Reads memory that may change. Stores are never delayed, so this asks nothing of the compiler.
    pub const fn reads(self) -> Self {
        self
    }

    /// Makes new objects. No load from them has been cached, so this asks nothing of the compiler.
    pub const fn allocates(self) -> Self {
        self
    }

    /// Writes cells that are fields of these structs.
    pub const fn writes(self, owners: &'static [fn() -> Owner]) -> Self {
        Effects { written: owners, ..self }
    }

    /// May invalidate the code that calls it, which then leaves as the call returns.
    pub const fn invalidates(self) -> Self {
        Effects { may_invalidate: true, ..self }
    }

    /// May do anything.
    pub const fn runs_guest(self) -> Self {
        Effects { writes_anything: true, ..self.invalidates() }
    }

    /// Is seldom called. The call keeps every register, so it costs the code around it nothing.
    pub const fn cold(self) -> Self {
        Effects { is_cold: true, ..self }
    }

    /// Only [`call`](crate::call)s its first argument with the others. The callee owns whatever part of the calling
    /// frame it is handed.
    pub const fn indirect(self) -> Self {
        Effects { is_indirect: true, ..self }
    }
}
