//! The chunks that `string.dump` writes, as `docs/dump-format.md` describes them.
//!
//! A dump holds source text, which loading parses again. So no chunk, however it was made, can do more than source can.

use crate::values::Definition;

/// The reference's header, part by part, each with its complaint. Programs look at it to tell the version.
const HEADER: [(&[u8], &str); 11] = [
    (b"\x1bLua", "not a binary chunk"),
    (b"\x54", "version mismatch"),
    (b"\0", "format mismatch"),
    (b"\x19\x93\r\n\x1a\n", "corrupted chunk"),
    (b"\x04", "Instruction size mismatch"),
    (b"\x08", "lua_Integer size mismatch"),
    (b"\x08", "lua_Number size mismatch"),
    (&0x5678_i64.to_le_bytes(), "integer format mismatch"),
    (&370.5_f64.to_le_bytes(), "float format mismatch"),
    (b"Trufa", "chunk was not dumped by Trufa"),
    (&[VERSION], "chunk was dumped by another version of Trufa"),
];

const VERSION: u8 = 1;
pub const DAMAGED: &str = "corrupted chunk";

/// One function of a chunk.
pub struct Dump<'a> {
    pub is_stripped: bool,
    pub ordinal: usize,
    pub name: &'a [u8],
    pub text: &'a [u8],
}

impl<'a> Dump<'a> {
    pub fn of(definition: &'a Definition, strip: bool) -> Dump<'a> {
        let (origin, ordinal) = (&definition.origin, definition.ordinal);
        let name = if strip { b"=?" } else { &*origin.name };
        Dump { is_stripped: strip || origin.is_stripped, ordinal, name, text: &origin.text }
    }

    /// Gives the chunk to `take`, in pieces.
    pub fn write<R>(&self, take: impl FnOnce(&[&[u8]]) -> R) -> R {
        let word = |number: usize| (number as u64).to_le_bytes();
        let body = [&[self.is_stripped.into()][..], &word(self.ordinal), &word(self.name.len()), self.name, self.text];
        let (sum, length) = (checksum(&body).to_le_bytes(), word(body.iter().map(|piece| piece.len()).sum()));
        take(&[&HEADER.map(|(part, _)| part)[..], &[&sum, &length], &body].concat())
    }

    /// Whatever follows the body is ignored, as in the reference.
    pub fn read(mut chunk: &'a [u8]) -> Result<Dump<'a>, &'static str> {
        for (part, complaint) in HEADER {
            if take(&mut chunk, part.len() as u64)? != part {
                return Err(complaint);
            }
        }
        let (sum, length) = (take_word(&mut chunk)?, take_word(&mut chunk)?);
        let body = take(&mut chunk, length)?;
        Dump::read_body(body).ok().filter(|_| checksum(&[body]) == sum).ok_or(DAMAGED)
    }

    fn read_body(mut body: &'a [u8]) -> Result<Dump<'a>, &'static str> {
        let (is_stripped, ordinal) = (take(&mut body, 1)? != [0], take_word(&mut body)? as usize);
        let name_length = take_word(&mut body)?;
        Ok(Dump { is_stripped, ordinal, name: take(&mut body, name_length)?, text: body })
    }
}

fn take<'a>(rest: &mut &'a [u8], length: u64) -> Result<&'a [u8], &'static str> {
    rest.split_off(..length as usize).ok_or("truncated chunk")
}

fn take_word(rest: &mut &[u8]) -> Result<u64, &'static str> {
    Ok(u64::from_le_bytes(take(rest, 8)?.try_into().expect("eight bytes were taken")))
}

fn checksum(pieces: &[&[u8]]) -> u64 {
    let mut hasher = crc32fast::Hasher::new();
    pieces.iter().for_each(|piece| hasher.update(piece));
    hasher.finalize().into()
}
