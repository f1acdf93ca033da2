//! Loads and stores.

use crate::Owner;

/// Which cell type an access goes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mutability {
    Immutable,
    Final,
    Mutable,
    Scratch,
    Volatile,
}

/// An alias class: one word of one field of a struct. Accesses of different classes never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Class {
    pub owner: Owner,
    pub offset: u32,
}

impl Class {
    pub const UNKNOWN: Class = Class { owner: Owner::UNKNOWN, offset: 0 };
}

/// The `width` bytes at `base + index * scale + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub offset: i32,
    pub scale: u32,
    pub width: u8,
    pub mutability: Mutability,
    pub class: Class,
    /// The index counts from the start of the class's field, so different constant indices never overlap.
    pub is_anchored: bool,
    /// The word is of [`Kind::Payload`](crate::Kind).
    pub is_payload: bool,
}

impl Access {
    pub fn address(&self, base: u64, index: u64) -> u64 {
        base.wrapping_add(index.wrapping_mul(self.scale.into())).wrapping_add_signed(self.offset.into())
    }
}

/// Reads and zero-extends.
///
/// # Safety
/// The address holds `width` initialized bytes, aligned to that width.
#[allow(unsafe_code)]
pub unsafe fn read(address: u64, width: u8) -> u64 {
    // SAFETY: as the caller promises.
    unsafe {
        match width {
            1 => (address as *const u8).read().into(),
            2 => (address as *const u16).read().into(),
            4 => (address as *const u32).read().into(),
            _ => (address as *const u64).read_volatile(),
        }
    }
}

/// Truncates and writes.
///
/// # Safety
/// The address has `width` writable bytes, aligned to that width.
#[allow(unsafe_code)]
pub unsafe fn write(address: u64, width: u8, word: u64) {
    // SAFETY: as the caller promises.
    unsafe {
        match width {
            1 => (address as *mut u8).write(word as u8),
            2 => (address as *mut u16).write(word as u16),
            4 => (address as *mut u32).write(word as u32),
            _ => (address as *mut u64).write(word),
        }
    }
}
