//! UTF-8 as Lua has it: the original encoding, of up to six bytes and 31 bits. Positions are offsets from zero.
//!
//! What a function gives after its watch has ended it means nothing.

use super::Watch;
use std::ops::Range;

/// `utf8.charpattern`.
pub const CHARACTER_PATTERN: &[u8] = b"[\0-\x7F\xC2-\xFD][\x80-\xBF]*";

/// The first code that needs more than one, two, up to six bytes.
const LIMITS: [u32; 6] = [1 << 7, 1 << 11, 1 << 16, 1 << 21, 1 << 26, 1 << 31];

/// The starts of characters are counted in so many bytes at once.
const BLOCK: usize = 32;

/// Which codes decoding accepts. Overlong sequences are never valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Unicode scalar values.
    Strict,
    /// Everything below 2^31, surrogates included.
    Lax,
}

/// Appends the encoding of a code below 2^31.
pub fn encode(out: &mut Vec<u8>, code: i64) -> Result<(), Utf8Error> {
    let code = u32::try_from(code).map_err(|_| Utf8Error::OutOfRange)?;
    match LIMITS.iter().position(|&limit| code < limit).ok_or(Utf8Error::OutOfRange)? {
        0 => out.push(code as u8),
        continuations => {
            out.push(!(0x7F >> continuations) | (code >> (6 * continuations)) as u8);
            out.extend((0..continuations).rev().map(|index| 0x80 | (code >> (6 * index)) as u8 & 0x3F));
        }
    }
    Ok(())
}

/// The code at the start of `text`, and the number of bytes it takes.
#[inline]
pub fn decode(text: &[u8], mode: Mode) -> Result<(u32, usize), Utf8Error> {
    match text {
        [byte @ ..0x80, ..] => Ok((u32::from(*byte), 1)),
        [first @ 0xC2..0xE0, last @ 0x80..0xC0, ..] => Ok((u32::from(first & 0x1F) << 6 | u32::from(last & 0x3F), 2)),
        _ => decode_sequence(text, mode).ok_or(Utf8Error::Invalid),
    }
}

#[inline]
fn decode_sequence(text: &[u8], mode: Mode) -> Option<(u32, usize)> {
    let first = *text.first()?;
    let length = first.leading_ones() as usize;
    if !(2..=LIMITS.len()).contains(&length) {
        return None;
    }
    let shift_in = |code: u32, &byte: &u8| is_continuation(byte).then_some(code << 6 | u32::from(byte & 0x3F));
    let code = text.get(1..length)?.iter().try_fold(u32::from(first & (0x7F >> length)), shift_in)?;
    let valid = code >= LIMITS[length - 2] && (mode == Mode::Lax || char::from_u32(code).is_some());
    valid.then_some((code, length))
}

/// `utf8.len`: how many characters start in `starts`, or else the offset of the first invalid one.
pub fn count(text: &[u8], starts: Range<usize>, mode: Mode, watch: impl Watch) -> Result<usize, usize> {
    let (mut at, mut count, end) = (starts.start, 0, starts.end.min(text.len()));
    while at < end && !watch.is_over() {
        let block = &text[at..end.min(at + 2 * BLOCK)];
        if block.is_ascii() {
            (at, count) = (at + block.len(), count + block.len());
            continue;
        }
        let block_end = at + block.len();
        while at < block_end {
            (at, count) = (at + decode(&text[at..], mode).map_err(|_| at)?.1, count + 1);
        }
    }
    Ok(count)
}

/// `utf8.offset`: where the `nth` character from `from` starts. The end of the text counts as a start.
///
/// The first is the one at `from`, negative counts go backward, and zero finds the character that contains `from`.
pub fn offset(text: &[u8], nth: i64, from: usize, watch: impl Watch) -> Result<Option<usize>, Utf8Error> {
    // Going backward stops at the first byte, whatever it is.
    let (is_start, goes_on) = (|at: &usize| *at == 0 || !continues_at(text, *at), |_: &usize| !watch.is_over());
    let mut skipped = usize::try_from(nth.unsigned_abs().saturating_sub(1)).unwrap_or(usize::MAX);
    if nth != 0 && continues_at(text, from) {
        return Err(Utf8Error::StartsInsideCharacter);
    }
    let mut passes = |block: &&[u8; BLOCK]| {
        let starts = block.iter().map(|byte| u8::from(!is_continuation(*byte))).sum::<u8>();
        skipped.checked_sub(starts.into()).filter(|_| !watch.is_over()).map(|left| skipped = left).is_some()
    };
    Ok(match nth {
        0 => (0..from + 1).rev().take_while(goes_on).find(is_start),
        1.. => {
            let from = from + BLOCK * text[from..].as_chunks().0.iter().take_while(&mut passes).count();
            (from..text.len() + 1).take_while(goes_on).filter(is_start).nth(skipped)
        }
        _ => {
            let blocks = text[from.min(1)..from].as_rchunks().1.iter().rev().take_while(&mut passes).count();
            (0..from - BLOCK * blocks).rev().take_while(goes_on).filter(is_start).nth(skipped)
        }
    })
}

/// One step of `utf8.codes`: the offset and code of the first character that starts at or after `from`.
#[inline]
pub fn next_code(text: &[u8], from: usize, mode: Mode, watch: impl Watch) -> Result<Option<(usize, u32)>, Utf8Error> {
    let Some(start) = (from..text.len()).find(|&at| !is_continuation(text[at]) || watch.is_over()) else {
        return Ok(None);
    };
    let (code, length) = decode(&text[start..], mode)?;
    // The next step would skip stray continuation bytes, so they are reported now.
    if continues_at(text, start + length) { Err(Utf8Error::Invalid) } else { Ok(Some((start, code))) }
}

/// Whether there is a continuation byte at `at`. `utf8.codes` refuses a text that starts with one.
pub fn continues_at(text: &[u8], at: usize) -> bool {
    text.get(at).is_some_and(|&byte| is_continuation(byte))
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

/// A fault in a code or a sequence. The reference blames an argument only for [`Self::OutOfRange`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Utf8Error {
    /// A code to encode is negative or has more than 31 bits.
    #[error("value out of range")]
    OutOfRange,
    /// A sequence is malformed, overlong, or not accepted in this mode.
    #[error("invalid UTF-8 code")]
    Invalid,
    /// Characters were to be counted from the middle of one.
    #[error("initial position is a continuation byte")]
    StartsInsideCharacter,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_round_trip_but_only_scalar_values_are_strict() {
        for (code, bytes, strict) in [
            (0x7F, &b"\x7F"[..], true),
            (0x80, b"\xC2\x80", true),
            (0xD800, b"\xED\xA0\x80", false),
            (0x10_FFFF, b"\xF4\x8F\xBF\xBF", true),
            (0x11_0000, b"\xF4\x90\x80\x80", false),
            (0x20_0000, b"\xF8\x88\x80\x80\x80", false),
            (0x7FFF_FFFF, b"\xFD\xBF\xBF\xBF\xBF\xBF", false),
        ] {
            let mut out = Vec::new();
            assert_eq!(encode(&mut out, code.into()), Ok(()));
            assert_eq!(out, bytes);
            assert_eq!(decode(bytes, Mode::Lax), Ok((code, bytes.len())));
            assert_eq!(decode(bytes, Mode::Strict).is_ok(), strict);
        }
    }

    #[test]
    fn malformed_input_is_refused() {
        for bytes in [&b""[..], b"\x80", b"\xC1\xBF", b"\xE0\x9F\xBF", b"\xE2\x82", b"\xC2a", b"\xFE", b"\xFF"] {
            assert_eq!(decode(bytes, Mode::Lax), Err(Utf8Error::Invalid), "{bytes:?}");
        }
        for code in [-1, 1 << 31, 1 << 32] {
            assert_eq!(encode(&mut Vec::new(), code), Err(Utf8Error::OutOfRange));
        }
    }

    #[test]
    fn offsets_count_characters_in_both_directions() {
        for (nth, from, expected) in [
            (3, 0, Ok(Some(3))),
            (4, 0, Ok(Some(6))),
            (5, 0, Ok(None)),
            (-2, 6, Ok(Some(1))),
            (i64::MIN, 6, Ok(None)),
            (0, 5, Ok(Some(3))),
            (1, 2, Err(Utf8Error::StartsInsideCharacter)),
        ] {
            assert_eq!(offset("aé€".as_bytes(), nth, from, false), expected, "{nth} from {from}");
        }
    }

    #[test]
    fn offsets_in_long_text_are_those_of_its_characters() {
        let text = "aé€".repeat(40);
        for (index, (at, _)) in text.char_indices().enumerate() {
            assert_eq!(offset(text.as_bytes(), index as i64 + 1, 0, false), Ok(Some(at)));
            assert_eq!(offset(text.as_bytes(), index as i64 - 120, text.len(), false), Ok(Some(at)));
        }
        assert_eq!(count(text.as_bytes(), 0..text.len(), Mode::Strict, false), Ok(120));
    }

    #[test]
    fn walking_stops_at_a_stray_continuation_byte() {
        let text = b"\xC3\xA9ab\x80";
        assert_eq!(count(text, 0..3, Mode::Strict, false), Ok(2));
        assert_eq!(count(text, 0..5, Mode::Strict, false), Err(4));
        assert_eq!(next_code(text, 1, Mode::Strict, false), Ok(Some((2, 0x61))));
        assert_eq!(next_code(text, 3, Mode::Strict, false), Err(Utf8Error::Invalid));
    }
}
