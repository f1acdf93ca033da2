//! The replacement strings of `gsub`.

use super::super::numeral;
use super::{Capture, Match, PatternError};

impl Match<'_> {
    /// Appends `template`, with `%0` to `%9` and `%%` expanded. `subject` must be the one that was matched.
    pub fn expand(&self, out: &mut Vec<u8>, subject: &[u8], mut template: &[u8]) -> Result<(), PatternError> {
        // Templates are too short for `memchr` to repay its call.
        while let Some(escape) = template.iter().position(|&byte| byte == b'%') {
            out.extend_from_slice(&template[..escape]);
            match template.get(escape + 1) {
                Some(b'%') => out.push(b'%'),
                Some(b'0') => out.extend_from_slice(&subject[self.range.clone()]),
                Some(digit @ b'1'..=b'9') => match self.value(usize::from(digit - b'1'))? {
                    Capture::Text(range) => out.extend_from_slice(&subject[range]),
                    Capture::Position(offset) => numeral::write_integer(out, offset as i64 + 1),
                },
                _ => return Err(PatternError::ReplacementEscape),
            }
            template = &template[escape + 2..];
        }
        out.extend_from_slice(template);
        Ok(())
    }
}
