//! The binary form of each kind of value.

use super::{PackError, Unpacked};

/// The manual's limit for `i`, `I`, `s` and `!`. It lets an `i128` hold any field.
pub(super) const MAXIMUM_INTEGER_SIZE: usize = 16;

/// The place of one value in a format.
#[derive(Clone, Copy, Debug)]
pub enum Field {
    /// `b B h H i I l L j J T`
    Integer(IntegerField),
    /// `f d n`
    Float(FloatField),
    /// `c s z`
    String(StringField),
}

impl Field {
    pub(super) fn fixed_size(self) -> usize {
        match self {
            Self::Integer(integer) | Self::String(StringField::Counted(integer)) => integer.size,
            Self::Float(float) => float.bits().size,
            Self::String(StringField::Fixed(size)) => size,
            Self::String(StringField::Terminated) => 0,
        }
    }

    pub(super) fn alignment(self) -> Option<usize> {
        match self {
            Self::String(StringField::Fixed(_) | StringField::Terminated) => None,
            _ => Some(self.fixed_size()),
        }
    }

    /// Reads a value and its size from the start of `data`, which has at least [`Self::fixed_size`] bytes.
    #[inline]
    pub(super) fn read(self, data: &[u8]) -> Result<(Unpacked<'_>, usize), PackError> {
        let size = self.fixed_size();
        Ok(match self {
            Self::Integer(integer) => (Unpacked::Integer(integer.read(data)?), size),
            Self::Float(float) => (Unpacked::Float(float.read(data)), size),
            Self::String(StringField::Fixed(_)) => (Unpacked::String(&data[..size]), size),
            Self::String(StringField::Counted(count)) => {
                let length = usize::try_from(count.read(data)?).ok();
                let text = length.and_then(|length| data[size..].get(..length)).ok_or(PackError::DataTooShort)?;
                (Unpacked::String(text), size + text.len())
            }
            Self::String(StringField::Terminated) => {
                let length = memchr::memchr(0, data).ok_or(PackError::UnfinishedString)?;
                (Unpacked::String(&data[..length]), length + 1)
            }
        })
    }
}

/// The place of an integer.
#[derive(Clone, Copy, Debug)]
pub struct IntegerField {
    pub(super) size: usize,
    pub(super) signed: bool,
    pub(super) little_endian: bool,
}

impl IntegerField {
    /// Appends an integer. An unsigned field takes a negative one as its 64 bits.
    pub fn write(self, out: &mut Vec<u8>, value: i64) -> Result<(), PackError> {
        let wide = self.widen(value);
        if self.truncate(wide) != wide {
            return Err(if self.signed { PackError::IntegerOverflow } else { PackError::UnsignedOverflow });
        }
        self.store(out, wide);
        Ok(())
    }

    fn read(self, data: &[u8]) -> Result<i64, PackError> {
        let wide = self.load(data);
        let value = wide as i64;
        if self.widen(value) == wide { Ok(value) } else { Err(PackError::IntegerTooWide(self.size)) }
    }

    fn widen(self, value: i64) -> i128 {
        if self.signed { value.into() } else { (value as u64).into() }
    }

    /// What the field would read back after keeping only its own bytes of `wide`.
    fn truncate(self, wide: i128) -> i128 {
        let unused = 8 * (MAXIMUM_INTEGER_SIZE - self.size);
        if self.signed { wide << unused >> unused } else { ((wide as u128) << unused >> unused) as i128 }
    }

    fn store(self, out: &mut Vec<u8>, wide: i128) {
        let (end, unused) = (out.len() + self.size, 8 * (MAXIMUM_INTEGER_SIZE - self.size));
        out.extend_from_slice(&if self.little_endian { wide.to_le_bytes() } else { (wide << unused).to_be_bytes() });
        out.truncate(end);
    }

    #[inline]
    fn load(self, data: &[u8]) -> i128 {
        if let Some(word) = data.first_chunk().filter(|_| self.size <= size_of::<u64>()) {
            let unused = 8 * (size_of::<u64>() - self.size);
            let high = if self.little_endian { u64::from_le_bytes(*word) << unused } else { u64::from_be_bytes(*word) };
            return if self.signed { (high as i64 >> unused).into() } else { (high >> unused).into() };
        }
        let bytes = data[..self.size].iter();
        let shift_in = |wide: i128, byte: &u8| wide << 8 | i128::from(*byte);
        self.truncate(if self.little_endian { bytes.rfold(0, shift_in) } else { bytes.fold(0, shift_in) })
    }
}

/// The place of a float.
#[derive(Clone, Copy, Debug)]
pub struct FloatField {
    pub(super) single: bool,
    pub(super) little_endian: bool,
}

impl FloatField {
    /// Appends a float, rounded if the field has single precision.
    pub fn write(self, out: &mut Vec<u8>, value: f64) {
        self.bits().store(out, if self.single { (value as f32).to_bits().into() } else { value.to_bits().into() });
    }

    fn read(self, data: &[u8]) -> f64 {
        let bits = self.bits().load(data);
        if self.single { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) }
    }

    fn bits(self) -> IntegerField {
        let size = if self.single { size_of::<f32>() } else { size_of::<f64>() };
        IntegerField { size, signed: false, little_endian: self.little_endian }
    }
}

/// The place of a string.
#[derive(Clone, Copy, Debug)]
pub enum StringField {
    /// `c`: padded with zeros to this size.
    Fixed(usize),
    /// `s`: preceded by its length.
    Counted(IntegerField),
    /// `z`: followed by a zero.
    Terminated,
}

impl StringField {
    /// Appends a string.
    pub fn write(self, out: &mut Vec<u8>, text: &[u8]) -> Result<(), PackError> {
        let zeros = self.begin(out, text)?;
        out.extend_from_slice(text);
        out.resize(out.len() + zeros, 0);
        Ok(())
    }

    /// Appends what goes before the string, and says how many zeros follow it.
    pub fn begin(self, out: &mut Vec<u8>, text: &[u8]) -> Result<usize, PackError> {
        match self {
            Self::Fixed(size) => size.checked_sub(text.len()).ok_or(PackError::StringTooLong),
            Self::Counted(count) => {
                count.write(out, text.len() as i64).map(|()| 0).map_err(|_| PackError::LengthOverflow)
            }
            Self::Terminated if memchr::memchr(0, text).is_some() => Err(PackError::ContainsZeros),
            Self::Terminated => Ok(1),
        }
    }
}
