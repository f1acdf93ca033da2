//! Hashing, comparing and checking short texts as two words, with no loop and no call.

use hashbrown::DefaultHashBuilder;
use std::hash::BuildHasher;

/// Text up to this length is covered by its [`ends`].
pub const LONGEST_IN_WORDS: usize = 16;

/// A hash function with random seeds.
pub struct TextHasher {
    long: DefaultHashBuilder,
    seeds: [u64; 2],
}

impl Default for TextHasher {
    fn default() -> TextHasher {
        let long = DefaultHashBuilder::default();
        TextHasher { seeds: [0, 1].map(|index| long.hash_one(index)), long }
    }
}

impl TextHasher {
    #[inline(always)]
    pub fn hash(&self, text: &[u8]) -> u64 {
        if text.len() > LONGEST_IN_WORDS {
            return self.long.hash_one(text);
        }
        let hash = self.mix(ends(text), text.len() as u64);
        hash ^ hash >> 32
    }

    #[inline(always)]
    pub fn mix(&self, [first, last]: [u64; 2], salt: u64) -> u64 {
        let product = u128::from(first ^ self.seeds[0]) * u128::from(last ^ self.seeds[1].wrapping_add(salt));
        (product >> 64) as u64 ^ product as u64
    }
}

#[inline(always)]
pub fn are_equal(text: &[u8], other: &[u8]) -> bool {
    if text.len() > LONGEST_IN_WORDS {
        return text == other;
    }
    let [first, last] = ends(text);
    other.len() == text.len() && matches!(ends(other), [a, b] if a == first && b == last)
}

#[inline(always)]
pub fn is_ascii(text: &[u8]) -> bool {
    let bits = |piece: &[u8]| ends(piece).into_iter().fold(0, |all, word| all | word);
    text.chunks(LONGEST_IN_WORDS).all(|piece| bits(piece) & u64::from_ne_bytes([0x80; 8]) == 0)
}

/// Two words that cover a text of at most [`LONGEST_IN_WORDS`] bytes between them.
#[inline(always)]
pub fn ends(text: &[u8]) -> [u64; 2] {
    if let Some((first, last)) = text.first_chunk().zip(text.last_chunk()) {
        return [*first, *last].map(u64::from_ne_bytes);
    }
    if let Some((first, last)) = text.first_chunk().zip(text.last_chunk()) {
        return [*first, *last].map(|half| u32::from_ne_bytes(half).into());
    }
    match *text {
        [] => [0, 0],
        [first, ..] => [first.into(), u64::from(text[text.len() / 2]) << 8 | u64::from(text[text.len() - 1])],
    }
}

#[test]
fn a_high_byte_is_found_at_any_place() {
    for length in 0..40 {
        assert!(is_ascii(&vec![0x7f; length]));
        for place in 0..length {
            assert!(!is_ascii(&Vec::from_iter((0..length).map(|index| if index == place { 0x80 } else { b'a' }))));
        }
    }
}
