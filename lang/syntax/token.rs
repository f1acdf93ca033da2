//! The words of the language.

use super::interner::Symbol;

/// A token. Its text, value and line stay with the lexer, so that it fits in a register.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u32)]
pub enum Token {
    Name(Symbol),
    String(Symbol),
    /// Its position among the lexer's numbers.
    Number(u32),
    And,
    Break,
    Do,
    Else,
    Elseif,
    End,
    False,
    For,
    Function,
    Goto,
    If,
    In,
    Local,
    Nil,
    Not,
    Or,
    Repeat,
    Return,
    Then,
    True,
    Until,
    While,
    Plus,
    Minus,
    Star,
    Slash,
    DoubleSlash,
    Percent,
    Caret,
    Hash,
    Ampersand,
    Tilde,
    Bar,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Assign,
    OpenParenthesis,
    CloseParenthesis,
    OpenBrace,
    CloseBrace,
    OpenBracket,
    CloseBracket,
    DoubleColon,
    Semicolon,
    Colon,
    Comma,
    Dot,
    DoubleDot,
    Ellipsis,
    /// A byte that starts no token. The grammar accepts it nowhere, so the message depends on where it stands.
    Stray(u32),
    EndOfFile,
}

impl Token {
    /// The keyword spelled by `word`, if it is one.
    #[inline]
    pub fn keyword(word: &[u8]) -> Option<Self> {
        Some(match word {
            b"and" => Self::And,
            b"break" => Self::Break,
            b"do" => Self::Do,
            b"else" => Self::Else,
            b"elseif" => Self::Elseif,
            b"end" => Self::End,
            b"false" => Self::False,
            b"for" => Self::For,
            b"function" => Self::Function,
            b"goto" => Self::Goto,
            b"if" => Self::If,
            b"in" => Self::In,
            b"local" => Self::Local,
            b"nil" => Self::Nil,
            b"not" => Self::Not,
            b"or" => Self::Or,
            b"repeat" => Self::Repeat,
            b"return" => Self::Return,
            b"then" => Self::Then,
            b"true" => Self::True,
            b"until" => Self::Until,
            b"while" => Self::While,
            _ => return None,
        })
    }

    /// Whether this token ends a list of statements.
    pub fn ends_block(self) -> bool {
        matches!(self, Self::End | Self::Else | Self::Elseif | Self::Until | Self::EndOfFile)
    }
}
