//! String literals: quotes, escapes and long brackets.

use super::{SyntaxError, interner::Symbol, lexer::Lexer};
use crate::text::utf8;

/// The largest value of `\u{…}`. Lua keeps the original UTF-8, whose sequences of up to six bytes hold 31 bits.
const LARGEST_CODE_POINT: u32 = 0x7FFF_FFFF;

/// What is wrong with an escape. The byte that showed it has not been consumed.
type BadEscape = &'static str;

impl Lexer<'_> {
    /// Reads a string that starts with `quote`.
    pub(super) fn short_string(&mut self, quote: u8) -> Result<Symbol, SyntaxError> {
        // Messages quote the string as decoded so far, with its opening quote.
        self.buffer.clear();
        self.buffer.push(quote);
        self.position += 1;
        loop {
            let rest = self.rest();
            let plain =
                rest.iter().take_while(|&&byte| byte != quote && !matches!(byte, b'\\' | b'\n' | b'\r')).count();
            self.buffer.extend_from_slice(&rest[..plain]);
            self.position += plain;
            match self.peek() {
                None => return Err(self.error_near_end("unfinished string")),
                Some(b'\n' | b'\r') => return Err(self.error_near("unfinished string", &self.buffer)),
                Some(b'\\') => {
                    let start = self.position;
                    self.position += 1;
                    self.escape().map_err(|message| self.escape_error(message, start))?;
                }
                Some(_) => {
                    self.position += 1;
                    return Ok(self.interner.intern_decoded(&self.buffer[1..], &self.source[..self.position - 1]));
                }
            }
        }
    }

    /// Reads a string that starts with `[[` or `[=`.
    pub(super) fn long_string(&mut self) -> Result<Symbol, SyntaxError> {
        let Some(length) = self.long_bracket_length(self.position) else {
            let written = &self.rest()[..1 + count_equal_signs(&self.rest()[1..])];
            return Err(self.error_near("invalid long string delimiter", written));
        };
        self.long_text(length, "string")?;
        Ok(self.interner.intern_decoded(&self.buffer, &self.source[..self.position - length]))
    }

    /// The length of the opening long bracket at `position`, if there is one.
    pub(super) fn long_bracket_length(&self, position: usize) -> Option<usize> {
        let inside = self.source[position..].strip_prefix(b"[")?;
        let level = count_equal_signs(inside);
        (inside.get(level) == Some(&b'[')).then_some(level + 2)
    }

    /// Reads from an opening long bracket through its closing one, and leaves the text between them in the buffer.
    pub(super) fn long_text(&mut self, bracket_length: usize, kind: &str) -> Result<(), SyntaxError> {
        let first_line = self.line();
        self.buffer.clear();
        self.position += bracket_length;
        self.accept_newline();
        while let Some(plain) = memchr::memchr3(b']', b'\n', b'\r', self.rest()) {
            self.buffer.extend_from_slice(&self.rest()[..plain]);
            self.position += plain;
            if self.accept_newline() {
                self.buffer.push(b'\n');
                continue;
            }
            let inside = &self.rest()[1..];
            let level = count_equal_signs(inside);
            if level + 2 == bracket_length && inside.get(level) == Some(&b']') {
                self.position += bracket_length;
                return Ok(());
            }
            self.buffer.push(b']');
            self.position += 1;
        }
        let error = self.error_near_end(&format!("unfinished long {kind} (starting at line {first_line})"));
        self.position = self.source.len();
        Err(error)
    }

    /// Decodes what follows a backslash into the buffer.
    fn escape(&mut self) -> Result<(), BadEscape> {
        // At the end of the file, the caller reports an unfinished string.
        let Some(letter) = self.peek() else { return Ok(()) };
        match letter {
            b'\n' | b'\r' => {
                self.accept_newline();
                self.buffer.push(b'\n');
            }
            b'0'..=b'9' => {
                let byte = self.decimal_escape()?;
                self.buffer.push(byte);
            }
            b'x' => {
                self.position += 1;
                let byte = self.hexadecimal_digit()? << 4 | self.hexadecimal_digit()?;
                self.buffer.push(byte as u8);
            }
            b'u' => {
                self.position += 1;
                let code_point = self.unicode_escape()?;
                utf8::encode(&mut self.buffer, code_point.into()).expect("the code point was checked");
            }
            b'z' => {
                self.position += 1;
                self.skip_whitespace();
            }
            _ => {
                self.buffer.push(single_letter_escape(letter).ok_or("invalid escape sequence")?);
                self.position += 1;
            }
        }
        Ok(())
    }

    fn decimal_escape(&mut self) -> Result<u8, BadEscape> {
        let mut value = 0;
        for digit in self.rest().iter().take(3).map_while(|&byte| char::from(byte).to_digit(10)) {
            value = value * 10 + digit;
            self.position += 1;
        }
        u8::try_from(value).map_err(|_| "decimal escape too large")
    }

    fn unicode_escape(&mut self) -> Result<u32, BadEscape> {
        if !self.accept(|byte| byte == b'{') {
            return Err("missing '{'");
        }
        let mut value = self.hexadecimal_digit()?;
        while self.peek().is_some_and(|byte| byte.is_ascii_hexdigit()) {
            if value > LARGEST_CODE_POINT >> 4 {
                return Err("UTF-8 value too large");
            }
            value = value << 4 | self.hexadecimal_digit()?;
        }
        if self.accept(|byte| byte == b'}') { Ok(value) } else { Err("missing '}'") }
    }

    fn hexadecimal_digit(&mut self) -> Result<u32, BadEscape> {
        let digit = self.peek().and_then(|byte| char::from(byte).to_digit(16)).ok_or("hexadecimal digit expected")?;
        self.position += 1;
        Ok(digit)
    }

    fn escape_error(&self, message: BadEscape, start: usize) -> SyntaxError {
        let written = &self.source[start..self.source.len().min(self.position + 1)];
        self.error_near(message, &[&self.buffer, written].concat())
    }
}

fn count_equal_signs(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| byte == b'=').count()
}

fn single_letter_escape(letter: u8) -> Option<u8> {
    Some(match letter {
        b'a' => 0x07,
        b'b' => 0x08,
        b'f' => 0x0C,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 0x0B,
        b'\\' | b'"' | b'\'' => letter,
        _ => return None,
    })
}
