//! Bytes to tokens.
//!
//! A token's line is the line on which it ends. Only strings can span lines.

use super::{
    SyntaxError,
    ast::Line,
    interner::{Interner, Symbol},
    token::Token,
};
use crate::text::numeral::{self, Number};

/// A cursor over the source that remembers the token it read last.
pub struct Lexer<'source> {
    pub(super) source: &'source [u8],
    pub(super) position: usize,
    pub(super) interner: Interner<'source>,
    /// The string literal being decoded, kept between tokens for its capacity.
    pub(super) buffer: Vec<u8>,
    pub(super) numbers: Vec<Number>,
    /// The tokens read so far.
    pub(super) count: usize,
    line: Line,
    previous_line: Line,
    token: Token,
    token_start: usize,
}

impl<'source> Lexer<'source> {
    /// A lexer before the first token.
    pub fn new(source: &'source [u8]) -> Self {
        Self {
            source,
            position: 0,
            interner: Interner::new(),
            buffer: Vec::new(),
            numbers: Vec::new(),
            count: 0,
            line: 1,
            previous_line: 1,
            token: Token::EndOfFile,
            token_start: 0,
        }
    }

    /// Reads the next token.
    #[inline]
    pub fn advance(&mut self) -> Result<Token, SyntaxError> {
        self.previous_line = self.line;
        self.count += 1;
        self.skip_blanks()?;
        self.token_start = self.position;
        self.token = self.scan()?;
        Ok(self.token)
    }

    /// The token read last.
    pub fn token(&self) -> Token {
        self.token
    }

    /// The line of the token read last.
    pub fn line(&self) -> Line {
        self.line
    }

    /// The line of the token before that one.
    pub fn previous_line(&self) -> Line {
        self.previous_line
    }

    /// The source before the token read last.
    pub fn text_before_token(&self) -> &'source [u8] {
        &self.source[..self.token_start]
    }

    /// The bytes of a name or a string.
    pub fn text(&self, symbol: Symbol) -> &[u8] {
        self.interner.text(symbol)
    }

    /// Where the token read last is, as far as it has been read.
    pub fn span(&self) -> std::ops::Range<usize> {
        self.token_start..self.position
    }

    /// An error at that token.
    pub fn error(&self, message: Vec<u8>) -> SyntaxError {
        SyntaxError { line: self.line, span: self.span(), message }
    }

    /// `message near 'token'`, for the token read last.
    pub fn error_near_token(&self, message: &str) -> SyntaxError {
        let written = self.written();
        match self.token {
            Token::EndOfFile => self.error_near_end(message),
            // PUC Lua uses the code of this byte to mean that there is no token.
            Token::Stray(0) => self.error(message.into()),
            Token::Stray(byte) if !(byte as u8).is_ascii_graphic() => {
                self.error_near(message, format!("<\\{byte}>").as_bytes())
            }
            Token::String(symbol) => {
                let delimiter = self.long_bracket_length(self.token_start).unwrap_or(1);
                let (opening, closing) = (&written[..delimiter], &written[written.len() - delimiter..]);
                self.error_near(message, &[opening, self.text(symbol), closing].concat())
            }
            _ => self.error_near(message, written),
        }
    }

    /// `message near 'text'`. The text stops at a zero byte, as a C string does.
    pub(super) fn error_near(&self, message: &str, text: &[u8]) -> SyntaxError {
        let text = &text[..memchr::memchr(0, text).unwrap_or(text.len())];
        self.error([message.as_bytes(), b" near '", text, b"'"].concat())
    }

    pub(super) fn error_near_end(&self, message: &str) -> SyntaxError {
        self.error(format!("{message} near <eof>").into())
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.source.get(self.position).copied()
    }

    pub(super) fn rest(&self) -> &'source [u8] {
        &self.source[self.position..]
    }

    pub(super) fn accept(&mut self, wanted: impl Fn(u8) -> bool) -> bool {
        let found = self.peek().is_some_and(wanted);
        self.position += usize::from(found);
        found
    }

    /// Skips one of CR, LF, CR LF and LF CR, if one is next.
    pub(super) fn accept_newline(&mut self) -> bool {
        let length = match self.rest() {
            [b'\r', b'\n', ..] | [b'\n', b'\r', ..] => 2,
            [b'\r' | b'\n', ..] => 1,
            _ => return false,
        };
        self.position += length;
        self.line = self.line.saturating_add(1);
        true
    }

    pub(super) fn skip_whitespace(&mut self) {
        while self.accept(|byte| matches!(byte, b' ' | b'\t' | b'\x0b' | b'\x0c')) || self.accept_newline() {}
    }

    /// The current token's source text, as far as it has been read.
    fn written(&self) -> &'source [u8] {
        &self.source[self.span()]
    }

    fn skip_blanks(&mut self) -> Result<(), SyntaxError> {
        self.skip_whitespace();
        while self.rest().starts_with(b"--") {
            self.token_start = self.position;
            self.position += 2;
            if let Some(length) = self.long_bracket_length(self.position) {
                self.long_text(length, "comment")?;
            } else {
                self.position += memchr::memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len());
            }
            self.skip_whitespace();
        }
        Ok(())
    }

    fn scan(&mut self) -> Result<Token, SyntaxError> {
        let (token, length) = match *self.rest() {
            [] => (Token::EndOfFile, 0),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => return Ok(self.word()),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => return self.numeral(),
            [quote @ (b'"' | b'\''), ..] => return self.short_string(quote).map(Token::String),
            [b'[', b'[' | b'=', ..] => return self.long_string().map(Token::String),
            [b'.', b'.', b'.', ..] => (Token::Ellipsis, 3),
            [b'.', b'.', ..] => (Token::DoubleDot, 2),
            [b'/', b'/', ..] => (Token::DoubleSlash, 2),
            [b':', b':', ..] => (Token::DoubleColon, 2),
            [b'<', b'<', ..] => (Token::ShiftLeft, 2),
            [b'>', b'>', ..] => (Token::ShiftRight, 2),
            [b'=', b'=', ..] => (Token::Equal, 2),
            [b'~', b'=', ..] => (Token::NotEqual, 2),
            [b'<', b'=', ..] => (Token::LessEqual, 2),
            [b'>', b'=', ..] => (Token::GreaterEqual, 2),
            [byte, ..] => (single_byte_token(byte), 1),
        };
        self.position += length;
        Ok(token)
    }

    #[inline]
    fn word(&mut self) -> Token {
        self.position += self.rest().iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        let word = self.written();
        Token::keyword(word).unwrap_or_else(|| Token::Name(self.interner.intern(word)))
    }

    /// Takes everything that could belong to a numeral, and one letter touching it, so that `3x` is one bad token.
    fn numeral(&mut self) -> Result<Token, SyntaxError> {
        self.accept(|byte| byte == b'.');
        let is_hexadecimal = self.accept(|byte| byte == b'0') && self.accept(|byte| matches!(byte, b'x' | b'X'));
        let exponent = if is_hexadecimal { b'p' } else { b'e' };
        loop {
            if self.accept(|byte| byte.to_ascii_lowercase() == exponent) {
                self.accept(|byte| matches!(byte, b'+' | b'-'));
            } else if !self.accept(|byte| byte.is_ascii_hexdigit() || byte == b'.') {
                break;
            }
        }
        self.accept(|byte| byte.is_ascii_alphabetic() || byte == b'_');
        match numeral::parse(self.written()) {
            Some(number) => {
                self.numbers.push(number);
                Ok(Token::Number(self.numbers.len() as u32 - 1))
            }
            None => Err(self.error_near("malformed number", self.written())),
        }
    }
}

fn single_byte_token(byte: u8) -> Token {
    match byte {
        b'+' => Token::Plus,
        b'-' => Token::Minus,
        b'*' => Token::Star,
        b'/' => Token::Slash,
        b'%' => Token::Percent,
        b'^' => Token::Caret,
        b'#' => Token::Hash,
        b'&' => Token::Ampersand,
        b'~' => Token::Tilde,
        b'|' => Token::Bar,
        b'<' => Token::Less,
        b'>' => Token::Greater,
        b'=' => Token::Assign,
        b'(' => Token::OpenParenthesis,
        b')' => Token::CloseParenthesis,
        b'{' => Token::OpenBrace,
        b'}' => Token::CloseBrace,
        b'[' => Token::OpenBracket,
        b']' => Token::CloseBracket,
        b';' => Token::Semicolon,
        b':' => Token::Colon,
        b',' => Token::Comma,
        b'.' => Token::Dot,
        _ => Token::Stray(byte.into()),
    }
}
