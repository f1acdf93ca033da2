//! `string.lower`, `upper`, `reverse` and `rep`.

use crate::{
    library::{
        attempt::{Attempt, routines},
        builder::Builder,
        prelude::*,
    },
    text::STRIDE,
};

/// The reference repeats a string only up to the size of C's `int`, counting a separator after each copy.
const LONGEST_REPETITION: usize = i32::MAX as usize;

pub fn open(string: Module) {
    routines!(
        string,
        "lower": |call| transform(call, |text| text.chunks(STRIDE), <[u8]>::make_ascii_lowercase),
        "upper": |call| transform(call, |text| text.chunks(STRIDE), <[u8]>::make_ascii_uppercase),
        "reverse": |call| transform(call, |text| text.rchunks(STRIDE), <[u8]>::reverse),
        "rep": repeat,
    );
}

fn transform<Parts: Iterator<Item = &'static [u8]>>(
    call: Attempt,
    split: impl FnOnce(&'static [u8]) -> Parts,
    change: impl Fn(&mut [u8]),
) -> Outcome<Results> {
    let (source, mut text) = (call.string(1)?.bytes(), Builder::new(call.vm));
    text.room(source.len())?;
    for part in split(source) {
        let bytes = text.room(0)?;
        bytes.extend_from_slice(part);
        let start = bytes.len() - part.len();
        change(&mut bytes[start..]);
    }
    text.finish()
}

fn repeat(call: Attempt) -> Outcome<Results> {
    let (piece, count) = (call.string(1)?.bytes(), call.integer(2)?.max(0) as usize);
    let separator = call.optional_string(3)?.bytes();
    let length = (piece.len() + separator.len()).saturating_mul(count);
    if length > LONGEST_REPETITION {
        return Err(call.error("resulting string too large"));
    }
    let mut text = Builder::new(call.vm);
    if length > 0 {
        text.room(length - separator.len())?;
        text.push(piece)?;
        if count > 1 {
            text.push(separator)?;
            text.repeat(0, length - separator.len())?;
        }
    }
    text.finish()
}
