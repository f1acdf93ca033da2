//! Reads a pack format, one option at a time.

use std::ffi::{c_int, c_long, c_short};

use trufa_pe::graph;

use super::PackError;
use super::field::{Field, FloatField, IntegerField, MAXIMUM_INTEGER_SIZE, StringField};

/// The reference keeps sizes in a C `int`.
pub(super) const MAXIMUM_SIZE: usize = c_int::MAX as usize;

/// What `!` alone asks for: the strictest alignment among the reference's own types.
const NATIVE_ALIGNMENT: usize = 8;

const NATIVE_IS_LITTLE_ENDIAN: bool = cfg!(target_endian = "little");

/// What one option occupies: some padding, then perhaps a value.
#[derive(Debug)]
pub struct Slot {
    /// A power of two.
    alignment: usize,
    /// The bytes of padding that follow the alignment.
    filler: usize,
    /// The bytes of the field that do not depend on the value.
    pub size: usize,
    pub field: Option<Field>,
}

#[graph]
impl Slot {
    /// Where the field starts, if the slot starts at `offset`.
    #[inline(always)]
    pub fn start(&self, offset: usize) -> usize {
        ((offset + self.alignment - 1) & !(self.alignment - 1)) + self.filler
    }
}

enum Directive {
    Value(Field),
    PaddingByte,
    AlignAsNext,
    Setting,
}

#[derive(Debug)]
pub struct Layout<'a> {
    rest: &'a [u8],
    little_endian: bool,
    maximum_alignment: usize,
}

impl<'a> Layout<'a> {
    pub fn new(format: &'a [u8]) -> Self {
        Self { rest: format, little_endian: NATIVE_IS_LITTLE_ENDIAN, maximum_alignment: 1 }
    }

    /// The slot of the next option.
    #[inline]
    pub fn next_slot(&mut self) -> Result<Option<Slot>, PackError> {
        let Some(directive) = self.directive()? else { return Ok(None) };
        let (alignment, filler, field) = match directive {
            Directive::Value(field) => (field.alignment().unwrap_or(1), 0, Some(field)),
            Directive::PaddingByte => (1, 1, None),
            Directive::Setting => (1, 0, None),
            Directive::AlignAsNext => {
                let alignment = match self.directive()? {
                    Some(Directive::Value(field)) => field.alignment(),
                    Some(Directive::PaddingByte) => Some(1),
                    _ => None,
                };
                (alignment.ok_or(PackError::NothingToAlignAs)?, 0, None)
            }
        };
        let alignment = alignment.min(self.maximum_alignment);
        if !alignment.is_power_of_two() {
            return Err(PackError::AlignmentNotPowerOfTwo);
        }
        Ok(Some(Slot { alignment, filler, size: field.map_or(0, Field::fixed_size), field }))
    }

    fn directive(&mut self) -> Result<Option<Directive>, PackError> {
        // The reference reads the format as a C string.
        let Some(&letter @ 1..) = self.rest.split_off_first() else { return Ok(None) };
        match letter {
            b' ' => {}
            b'<' => self.little_endian = true,
            b'>' => self.little_endian = false,
            b'=' => self.little_endian = NATIVE_IS_LITTLE_ENDIAN,
            b'!' => self.maximum_alignment = self.integer_size(NATIVE_ALIGNMENT)?,
            b'x' => return Ok(Some(Directive::PaddingByte)),
            b'X' => return Ok(Some(Directive::AlignAsNext)),
            _ => return Ok(Some(Directive::Value(self.field(letter)?))),
        }
        Ok(Some(Directive::Setting))
    }

    fn field(&mut self, letter: u8) -> Result<Field, PackError> {
        let little_endian = self.little_endian;
        let integer = |size| Field::Integer(IntegerField { size, signed: letter.is_ascii_lowercase(), little_endian });
        Ok(match letter {
            b'b' | b'B' => integer(1),
            b'h' | b'H' => integer(size_of::<c_short>()),
            b'i' | b'I' => integer(self.integer_size(size_of::<c_int>())?),
            b'l' | b'L' => integer(size_of::<c_long>()),
            b'j' | b'J' => integer(size_of::<i64>()),
            b'T' => integer(size_of::<usize>()),
            b'f' | b'd' | b'n' => Field::Float(FloatField { single: letter == b'f', little_endian }),
            b'c' => Field::String(StringField::Fixed(self.number().ok_or(PackError::MissingSize)?)),
            b'z' => Field::String(StringField::Terminated),
            b's' => {
                let size = self.integer_size(size_of::<usize>())?;
                Field::String(StringField::Counted(IntegerField { size, signed: false, little_endian }))
            }
            _ => return Err(PackError::UnknownOption(letter)),
        })
    }

    fn integer_size(&mut self, default: usize) -> Result<usize, PackError> {
        match self.number().unwrap_or(default) {
            size @ 1..=MAXIMUM_INTEGER_SIZE => Ok(size),
            size => Err(PackError::IntegerSize(size)),
        }
    }

    /// Stops before a digit that might overflow, which is then read as an unknown option.
    fn number(&mut self) -> Option<usize> {
        let mut number = None;
        while let [digit @ b'0'..=b'9', rest @ ..] = self.rest
            && let sum = number.unwrap_or(0)
            && sum <= (MAXIMUM_SIZE - 9) / 10
        {
            number = Some(sum * 10 + usize::from(digit - b'0'));
            self.rest = rest;
        }
        number
    }
}
