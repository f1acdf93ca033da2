//! `string.lower`, `upper`, `reverse` and `rep`.

use crate::library::{
    attempt::{Attempt, routines},
    builder::Builder,
    prelude::*,
};

/// The reference repeats a string only up to the size of C's `int`, counting a separator after each copy.
const LONGEST_REPETITION: usize = i32::MAX as usize;

pub fn open(string: Module) {
    routines!(
        string,
        "lower": |call| transform(call, <[u8]>::make_ascii_lowercase),
        "upper": |call| transform(call, <[u8]>::make_ascii_uppercase),
        "reverse": |call| transform(call, <[u8]>::reverse),
        "rep": repeat,
    );
}

fn transform(call: Attempt, change: impl FnOnce(&mut [u8])) -> Outcome<Results> {
    let (source, mut text) = (call.string(1)?.bytes(), Builder::new(call.vm));
    let bytes = text.room(source.len())?;
    bytes.extend_from_slice(source);
    change(bytes);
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
        let bytes = text.room(length)?;
        bytes.extend_from_slice(piece);
        bytes.extend_from_slice(separator);
        while bytes.len() < length {
            bytes.extend_from_within(..bytes.len().min(length - bytes.len()));
        }
        bytes.truncate(length - separator.len());
    }
    text.finish()
}
