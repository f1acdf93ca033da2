//! A string under construction, which may outgrow the memory or the time. Each step looks at both limits.

use super::prelude::*;
use crate::text::{STRIDE, abandon};

/// More memory than this becomes the string's own.
const LARGEST_SPARE: usize = 1 << 18;
/// No number takes more, in any format: `%99.99f` of the largest float has 410 bytes.
const LONGEST_NUMBER: usize = 512;

pub struct Builder {
    vm: &'static Vm,
    bytes: Vec<u8>,
    /// What it has added to the bytes that all builders hold, which the heap does not count.
    held: usize,
}

impl Builder {
    #[inline]
    pub fn new(vm: &'static Vm) -> Builder {
        Builder { vm, bytes: vm.library.spare_text.take(), held: 0 }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The text so far, to which so many bytes and a number can be appended.
    #[inline(always)]
    pub fn room(&mut self, bytes: usize) -> Outcome<&mut Vec<u8>> {
        self.vm.check_limits()?;
        if self.bytes.capacity() - self.bytes.len() < bytes.saturating_add(LONGEST_NUMBER) {
            self.grow(bytes.saturating_add(LONGEST_NUMBER))?;
        }
        Ok(&mut self.bytes)
    }

    /// It doubles, or near the limit grows by an eighth.
    #[cold]
    fn grow(&mut self, wanted: usize) -> Outcome<()> {
        let (vm, length) = (self.vm, self.bytes.len());
        let others = vm.library.held_text.get() - self.held;
        let fits = |more: &usize| {
            let total = more.saturating_add(length);
            total <= LARGEST_SPARE / 4 || vm.heap.has_room(total.saturating_add(others))
        };
        let more = [length, length / 8].map(|more| more.max(wanted)).into_iter().find(fits);
        more.and_then(|more| self.bytes.try_reserve_exact(more).ok()).ok_or_else(|| vm.out_of_memory())?;
        self.held = self.bytes.capacity();
        vm.library.held_text.set(others + self.held);
        Ok(())
    }

    #[inline(always)]
    pub fn push(&mut self, bytes: &[u8]) -> Outcome<()> {
        match bytes {
            [] => self.vm.check_limits()?,
            [byte] => self.room(1)?.push(*byte),
            _ if bytes.len() > STRIDE => self.push_long(bytes)?,
            _ => self.room(bytes.len())?.extend_from_slice(bytes),
        }
        Ok(())
    }

    #[inline(never)]
    fn push_long(&mut self, bytes: &[u8]) -> Outcome<()> {
        self.room(bytes.len())?;
        bytes.chunks(STRIDE).try_for_each(|part| self.room(0).map(|text| text.extend_from_slice(part)))
    }

    /// Appends a string or a number, and says whether the value was one.
    #[inline(always)]
    pub fn push_value(&mut self, value: Value) -> Outcome<bool> {
        match value.as_string() {
            Some(string) => self.push(string.bytes()).map(|()| true),
            None => self.push_number(value),
        }
    }

    #[inline(never)]
    fn push_number(&mut self, value: Value) -> Outcome<bool> {
        let Some(number) = value.as_number() else { return Ok(false) };
        number.write(self.room(0)?);
        Ok(true)
    }

    /// Goes on repeating the text from `start` on, which is not empty, until there are `length` bytes in all.
    pub fn repeat(&mut self, start: usize, length: usize) -> Outcome<()> {
        let period = self.bytes.len() - start;
        self.room(length.saturating_sub(self.bytes.len()))?;
        while self.bytes.len() < length {
            let end = self.bytes.len();
            let from = start + (end - start) % period;
            self.room(0)?.extend_from_within(from..end.min(from + STRIDE.min(length - end)));
        }
        Ok(())
    }

    #[inline]
    pub fn finish(self) -> Outcome<Results> {
        self.into_string().map(|string| Results::one(string.into()))
    }

    #[inline]
    pub fn into_string(mut self) -> Outcome<Gc<Str>> {
        if self.bytes.len() > LARGEST_SPARE / 2 {
            return Ok(self.vm.strings.take(std::mem::take(&mut self.bytes)));
        }
        self.vm.strings.try_make(&self.bytes).ok_or_else(|| self.vm.out_of_memory())
    }
}

impl Drop for Builder {
    #[inline]
    fn drop(&mut self) {
        self.vm.library.held_text.update(|held| held - self.held);
        if self.bytes.capacity() <= LARGEST_SPARE {
            self.bytes.clear();
            self.vm.library.spare_text.set(std::mem::take(&mut self.bytes));
        } else if self.vm.halt().is_some() {
            abandon(std::mem::take(&mut self.bytes));
        }
    }
}
