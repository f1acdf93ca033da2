//! The format language of `string.pack`, `string.unpack` and `string.packsize`.
//!
//! A format is read as it is used, so a fault in it is reported only after the values before it were accepted.

mod field;
mod layout;

pub use field::{Field, StringField};
pub use layout::{Layout, Slot};

use layout::MAXIMUM_SIZE;

impl Slot {
    /// Appends the padding up to the field, which the caller then writes. It is at most 16 bytes.
    ///
    /// Alignment counts from the start of `out`, so it must hold nothing but this format's output.
    #[inline]
    pub fn pad(&self, out: &mut Vec<u8>) {
        out.resize(self.start(out.len()), 0);
    }

    /// Reads the value, if there is a field, and gives the offset after it. Alignment counts from the start of `data`.
    #[inline]
    pub fn read<'a>(&self, data: &'a [u8], offset: usize) -> Result<(Option<Unpacked<'a>>, usize), PackError> {
        let start = self.start(offset);
        let rest = data.get(start..).filter(|rest| rest.len() >= self.size).ok_or(PackError::DataTooShort)?;
        let Some(field) = self.field else { return Ok((None, start)) };
        field.read(rest).map(|(value, size)| (Some(value), start + size))
    }

    /// Where it ends, for `string.packsize`.
    pub fn fixed_end(&self, offset: usize) -> Result<usize, PackError> {
        if let Some(Field::String(StringField::Counted(_) | StringField::Terminated)) = self.field {
            return Err(PackError::VariableLength);
        }
        Some(self.start(offset) + self.size).filter(|end| *end <= MAXIMUM_SIZE).ok_or(PackError::ResultTooLarge)
    }
}

/// A value read from packed data.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unpacked<'a> {
    /// From an integer field.
    Integer(i64),
    /// From a float field.
    Float(f64),
    /// From a string field.
    String(&'a [u8]),
}

/// A fault in a format, in a value to pack, or in data to unpack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PackError {
    /// A byte that is no option.
    #[error("invalid format option '{}'", super::excerpt(&[*.0]))]
    UnknownOption(u8),
    /// A size after `i`, `I`, `s` or `!` that is out of range.
    #[error("integral size ({0}) out of limits [1,{limit}]", limit = field::MAXIMUM_INTEGER_SIZE)]
    IntegerSize(usize),
    /// A `c` without a size.
    #[error("missing size for format option 'c'")]
    MissingSize,
    /// An `X` followed by nothing that has an alignment.
    #[error("invalid next option for option 'X'")]
    NothingToAlignAs,
    /// An alignment such as that of `!4 i3`.
    #[error("format asks for alignment not power of 2")]
    AlignmentNotPowerOfTwo,
    /// The size of a format with `s` or `z` was asked for.
    #[error("variable-length format")]
    VariableLength,
    /// The size of a format is over the reference's limit.
    #[error("format result too large")]
    ResultTooLarge,
    /// An integer does not fit its signed field.
    #[error("integer overflow")]
    IntegerOverflow,
    /// An integer does not fit its unsigned field.
    #[error("unsigned overflow")]
    UnsignedOverflow,
    /// A string does not fit its `c` field.
    #[error("string longer than given size")]
    StringTooLong,
    /// A string's length does not fit its `s` field.
    #[error("string length does not fit in given size")]
    LengthOverflow,
    /// A string for a `z` field has a zero byte.
    #[error("string contains zeros")]
    ContainsZeros,
    /// Unpacking was to start past the end of the data.
    #[error("initial position out of string")]
    PositionOutOfString,
    /// The data ends within a field.
    #[error("data string too short")]
    DataTooShort,
    /// The data ends before the zero of a `z` field.
    #[error("unfinished string for format 'z'")]
    UnfinishedString,
    /// A field of this size holds more than 64 bits.
    #[error("{0}-byte integer does not fit into Lua Integer")]
    IntegerTooWide(usize),
}

impl PackError {
    /// The argument that the reference blames, if any, given the number of the argument being packed.
    pub fn argument(self, current: usize) -> Option<usize> {
        use PackError::*;
        match self {
            UnknownOption(_) | IntegerSize(_) | MissingSize | IntegerTooWide(_) => None,
            NothingToAlignAs | AlignmentNotPowerOfTwo | VariableLength | ResultTooLarge => Some(1),
            DataTooShort | UnfinishedString => Some(2),
            PositionOutOfString => Some(3),
            IntegerOverflow | UnsignedOverflow | StringTooLong | LengthOverflow | ContainsZeros => Some(current),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::PackError::*;
    use super::Unpacked::{Float, Integer, String};
    use super::*;

    fn slots(format: &str) -> impl Iterator<Item = Result<Slot, PackError>> {
        let mut layout = Layout::new(format.as_bytes());
        std::iter::from_fn(move || layout.next_slot().transpose())
    }

    fn pack(format: &str, value: Unpacked) -> Result<Vec<u8>, PackError> {
        let mut out = Vec::new();
        for slot in slots(format) {
            let slot = slot?;
            slot.pad(&mut out);
            match (slot.field, value) {
                (None, _) => {}
                (Some(Field::Integer(field)), Integer(value)) => field.write(&mut out, value)?,
                (Some(Field::Float(field)), Float(value)) => field.write(&mut out, value),
                (Some(Field::String(field)), String(value)) => field.write(&mut out, value)?,
                _ => panic!("{format:?} does not take {value:?}"),
            }
        }
        Ok(out)
    }

    fn unpack<'a>(format: &str, data: &'a [u8]) -> Result<Option<Unpacked<'a>>, PackError> {
        let read = |(_, offset), slot: Result<Slot, _>| slot?.read(data, offset);
        let last = slots(format).position(|slot| slot.is_ok_and(|slot| slot.field.is_some())).unwrap();
        slots(format).take(last + 1).try_fold((None, 0), read).map(|(value, _)| value)
    }

    fn size(format: &str) -> Result<usize, PackError> {
        slots(format).try_fold(0, |offset, slot| slot?.fixed_end(offset))
    }

    #[test]
    fn values_pack_and_unpack_to_each_other() {
        for (format, value, data) in [
            ("b", Integer(-128), &b"\x80"[..]),
            (">I3", Integer(0x80_0102), b"\x80\x01\x02"),
            ("<i9", Integer(-2), b"\xfe\xff\xff\xff\xff\xff\xff\xff\xff"),
            ("<I9", Integer(-2), b"\xfe\xff\xff\xff\xff\xff\xff\xff\0"),
            ("<!2 x i4 x Xh", Integer(1), b"\0\0\x01\0\0\0\0\0"),
            (">f", Float(1.5), b"\x3f\xc0\0\0"),
            ("<d", Float(-2.0), b"\0\0\0\0\0\0\0\xc0"),
            (">s2", String(b"hi"), b"\0\x02hi"),
            ("z", String(b"hi"), b"hi\0"),
            ("c2", String(b"hi"), b"hi"),
        ] {
            assert_eq!(pack(format, value).as_deref(), Ok(data), "{format:?}");
            assert_eq!(unpack(format, data), Ok(Some(value)), "{format:?}");
        }
    }

    #[test]
    fn values_must_fit_their_fields() {
        for (format, value, error) in [
            ("b", Integer(128), IntegerOverflow),
            ("I7", Integer(-1), UnsignedOverflow),
            ("c1", String(b"hi"), StringTooLong),
            ("s1", String(&[1; 256]), LengthOverflow),
            ("z", String(b"\0"), ContainsZeros),
        ] {
            assert_eq!(pack(format, value), Err(error), "{format:?}");
        }
    }

    #[test]
    fn data_must_hold_its_fields() {
        for (format, data, error) in [
            ("xh", &b"ab"[..], DataTooShort),
            ("s1", b"\x02a", DataTooShort),
            ("s8", &[0xff; 8], DataTooShort),
            ("z", b"ab", UnfinishedString),
            (">i9", b"\0\x80\0\0\0\0\0\0\0", IntegerTooWide(9)),
            ("I16", &[0xff; 16], IntegerTooWide(16)),
        ] {
            assert_eq!(unpack(format, data), Err(error), "{format:?}");
        }
    }

    #[test]
    fn sizes_include_padding() {
        for (format, expected) in [
            ("b d", Ok(9)),
            ("! b i16", Ok(24)),
            ("!4 b c4 Xi8", Ok(8)),
            ("b\0 ignored", Ok(1)),
            ("y", Err(UnknownOption(b'y'))),
            ("i17", Err(IntegerSize(17))),
            ("c", Err(MissingSize)),
            ("Xz", Err(NothingToAlignAs)),
            ("!4 i3", Err(AlignmentNotPowerOfTwo)),
            ("s", Err(VariableLength)),
            ("c2000000000 c2000000000", Err(ResultTooLarge)),
        ] {
            assert_eq!(size(format), expected, "{format:?}");
        }
    }
}
