//! A string under construction, which may outgrow the memory.

use super::prelude::*;

/// More memory than this goes back to the system when the string is done.
const LARGEST_SPARE: usize = 1 << 18;
/// No number takes more, in any format: `%99.99f` of the largest float has 410 bytes.
const LONGEST_NUMBER: usize = 512;

pub struct Builder {
    vm: &'static Vm,
    bytes: Vec<u8>,
}

impl Builder {
    #[inline]
    pub fn new(vm: &'static Vm) -> Builder {
        Builder { vm, bytes: vm.library.spare_text.take() }
    }

    /// The text so far, to which so many bytes and a number can be appended.
    #[inline]
    pub fn room(&mut self, bytes: usize) -> Outcome<&mut Vec<u8>> {
        self.bytes.try_reserve(bytes.saturating_add(LONGEST_NUMBER)).map_err(|_| self.vm.out_of_memory())?;
        Ok(&mut self.bytes)
    }

    #[inline]
    pub fn push(&mut self, bytes: &[u8]) -> Outcome<()> {
        self.room(bytes.len())?.extend_from_slice(bytes);
        Ok(())
    }

    /// Appends a string or a number, and says whether the value was one.
    #[inline]
    pub fn push_value(&mut self, value: Value) -> Outcome<bool> {
        match (value.as_string(), value.as_number()) {
            (Some(string), _) => self.push(string.bytes())?,
            (_, Some(number)) => number.write(self.room(0)?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    #[inline]
    pub fn finish(self) -> Outcome<Results> {
        self.vm.try_string(&self.bytes).map(Results::one)
    }
}

impl Drop for Builder {
    #[inline]
    fn drop(&mut self) {
        if self.bytes.capacity() <= LARGEST_SPARE {
            self.bytes.clear();
            self.vm.library.spare_text.set(std::mem::take(&mut self.bytes));
        }
    }
}
