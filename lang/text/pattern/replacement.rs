//! The replacement strings of `gsub`.

use super::{Captured, Pattern, PatternError};

/// A part of a replacement string.
pub enum Replacement<'a> {
    Text(&'a [u8]),
    Capture(Captured),
}

impl Pattern {
    /// Takes the first part off a template, as of the last match. `%0` to `%9` stand for captures, and `%%` for `%`.
    #[inline]
    pub fn next_replacement<'a>(&self, template: &mut &'a [u8]) -> Result<Replacement<'a>, PatternError> {
        /// Long text is given in parts, between which the caller can look at its limits.
        const LONGEST_PART: usize = 4096;
        let (part, length) = match **template {
            [b'%', b'%', ..] => (Replacement::Text(b"%"), 2),
            [b'%', b'0', ..] => (Replacement::Capture(self.matched()), 2),
            [b'%', digit @ b'1'..=b'9', ..] => {
                (Replacement::Capture(self.checked_value(usize::from(digit - b'1'))?), 2)
            }
            [b'%', ..] => return Err(PatternError::ReplacementEscape),
            // Templates are too short for `memchr` to repay its call.
            _ => {
                let length = template.iter().take(LONGEST_PART).take_while(|byte| **byte != b'%').count();
                (Replacement::Text(&template[..length]), length)
            }
        };
        *template = &template[length..];
        Ok(part)
    }
}
