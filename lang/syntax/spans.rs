//! Source as tools see it: a row of classified ranges, whether or not it is valid.

use super::{lexer::Lexer, token::Token};
use std::{iter, ops::Range};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub range: Range<usize>,
    pub class: Class,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Keyword,
    Name,
    String,
    Number,
    Comment,
    Symbol,
}

impl Class {
    /// Its name in a style sheet, if it stands out.
    pub fn style(self) -> Option<&'static str> {
        match self {
            Class::Keyword => Some("keyword"),
            Class::String => Some("string"),
            Class::Number => Some("number"),
            Class::Comment => Some("comment"),
            Class::Name | Class::Symbol => None,
        }
    }

    /// The start of a token shows its class, even if the lexer refuses the rest.
    fn of(text: &[u8]) -> Class {
        match text {
            [b'-', b'-', ..] => Class::Comment,
            [b'"' | b'\'', ..] | [b'[', b'[' | b'=', ..] => Class::String,
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => Class::Number,
            _ if Token::keyword(text).is_some() => Class::Keyword,
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => Class::Name,
            _ => Class::Symbol,
        }
    }
}

/// The tokens, and the runs of comments between them. Each starts and ends between two characters of UTF-8.
pub fn of(source: &[u8]) -> impl Iterator<Item = Span> {
    let (mut lexer, mut is_finished) = (Lexer::new(source), false);
    let pairs = iter::from_fn(move || {
        let before = lexer.position;
        let token = (!is_finished).then(|| lexer.advance())?;
        is_finished = token == Ok(Token::EndOfFile);
        if token.is_err() && lexer.span().is_empty() {
            lexer.position = source.len();
        }
        while !matches!(token, Ok(Token::String(_))) && lexer.accept(|byte| byte & 0xc0 == 0x80) {}
        Some([before..lexer.span().start, lexer.span()])
    });
    pairs.flatten().filter_map(|range| {
        let start = range.start + source[range.clone()].iter().position(|byte| !crate::text::is_space(*byte))?;
        Some(Span { class: Class::of(&source[start..range.end]), range: start..range.end })
    })
}

/// The same without comments.
pub fn tokens(source: &[u8]) -> impl Iterator<Item = Span> {
    of(source).filter(|span| span.class != Class::Comment)
}

/// The lines as the lexer counts them, without their ends.
pub fn lines(source: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut lexer = Lexer::new(source);
    iter::from_fn(move || {
        let start = lexer.peek().map(|_| lexer.position)?;
        lexer.position += memchr::memchr2(b'\n', b'\r', lexer.rest()).unwrap_or(lexer.rest().len());
        let line = start..lexer.position;
        lexer.accept_newline();
        Some(line)
    })
}

/// For each `function` in order, the name that follows it, or that it is assigned to.
pub fn function_names(source: &[u8]) -> Vec<Option<String>> {
    let tokens: Vec<Span> = tokens(source).collect();
    let text = |span: &Span| &source[span.range.clone()];
    let is_in_path = |span: &&Span| span.class == Class::Name || matches!(text(span), b"." | b":");
    let name = |index: usize| {
        let mut path: Vec<&Span> = tokens[index + 1..].iter().take_while(is_in_path).collect();
        if let ([], [before @ .., sign]) = (&path[..], &tokens[..index])
            && text(sign) == b"="
        {
            if let [.., table, open, _, close] = before
                && (text(open), text(close)) == (b"[", b"]")
                && table.class == Class::Name
            {
                return Some(String::from_utf8_lossy(&source[table.range.start..close.range.end]).into());
            }
            let alternates = |(step, span): &(usize, &Span)| (span.class == Class::Name) == (step % 2 == 0);
            path.extend(
                before.iter().rev().take_while(is_in_path).enumerate().take_while(alternates).map(|(_, span)| span),
            );
            path.reverse();
        }
        (!path.is_empty()).then(|| path.into_iter().map(|span| String::from_utf8_lossy(text(span))).collect())
    };
    (0..tokens.len()).filter(|index| text(&tokens[*index]) == b"function").map(name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classified(source: &str) -> String {
        of(source.as_bytes()).map(|span| format!("{:?}({}) ", span.class, &source[span.range])).collect()
    }

    #[test]
    fn broken_source_is_classified_to_its_end() {
        assert_eq!(classified("if x --c\n3x é"), "Keyword(if) Name(x) Comment(--c\n) Number(3x) Symbol(é) ");
        assert_eq!(classified("a.b'c\nd"), "Name(a) Symbol(.) Name(b) String('c) Name(d) ");
        assert_eq!(classified("x [[ y"), "Name(x) String([[ y) ");
        assert_eq!(classified("x --[[ y"), "Name(x) Comment(--[[ y) ");
    }

    #[test]
    fn functions_are_named_as_the_source_names_them() {
        let source =
            b"function a.b:c() end local function d() end x = y e.f = function() g(function() end) end t[1] = function";
        let names: Vec<_> = function_names(source).into_iter().map(Option::unwrap_or_default).collect();
        assert_eq!(names, ["a.b:c", "d", "e.f", "", "t[1]"]);
    }

    #[test]
    fn every_line_ending_counts_once() {
        assert_eq!(lines(b"a\r\nb\n\rc\r\rd\n").collect::<Vec<_>>(), [0..1, 3..4, 6..7, 8..8, 9..10]);
    }
}
