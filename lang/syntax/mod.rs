//! Source text to a resolved syntax tree, in one pass.
//!
//! The lexer feeds a generated LR parser, whose actions resolve names and jumps as they build the tree. Whenever an
//! action runs, the lexer stands on the one token after the text being reduced. PUC Lua's parser stands on the same
//! token when it makes the same check, which is why the two report the same first error at the same line.

mod arena;
pub mod ast;
mod builder;
mod diagnosis;
mod expressions;
mod interner;
mod jumps;
mod lexer;
mod limits;
mod operators;
mod scopes;
#[cfg(feature = "cli")]
pub mod spans;
mod strings;
#[cfg(test)]
mod tests;
mod token;
mod violation;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar
);

use std::{cell::RefCell, fmt, iter, ops::Range};

use lalrpop_util::ParseError;

use self::{
    ast::{Arena, Boxed, Function, Tree},
    builder::Builder,
    lexer::Lexer,
    token::Token,
    violation::Failure,
};

const TOKENS_BETWEEN_QUESTIONS: usize = 1024;

/// How far a parse has come.
#[derive(Clone, Copy)]
pub struct Progress {
    pub tokens: usize,
    /// The size of the arena.
    pub bytes: usize,
}

/// Parses a chunk into its main function, which is vararg and has `_ENV` as its only upvalue.
///
/// The caller strips a byte order mark and a `#` line first. `may_go_on` is asked now and then, and its refusal is
/// an error without a message.
pub fn parse(source: &[u8], may_go_on: impl Fn(Progress) -> bool) -> Result<Tree, SyntaxError> {
    Tree::build(|arena| parse_chunk(arena, source, None, may_go_on))
}

/// Parses a chunk as if it stood in the scope of these locals. Its upvalues count them from `Local(1)` on. Its own
/// constants stay locals, so that another chunk can follow it in turn. `amend` may add to the tree.
#[cfg(feature = "cli")]
pub fn parse_within(
    source: &[u8],
    outer: &[(&[u8], ast::Attribute)],
    amend: impl for<'a> FnOnce(&'a Arena, &mut Function<'a>),
) -> Result<Tree, SyntaxError> {
    Tree::build(|arena| {
        let mut main = parse_chunk(arena, source, Some(outer), |_| true)?;
        amend(arena, &mut main);
        Ok(main)
    })
}

fn parse_chunk<'a>(
    arena: &'a Arena,
    source: &[u8],
    outer: Option<&[(&[u8], ast::Attribute)]>,
    may_go_on: impl Fn(Progress) -> bool,
) -> Result<Boxed<'a, Function<'a>>, SyntaxError> {
    let lexer = RefCell::new(Lexer::new(source));
    let mut builder = Builder::new(arena, &lexer);
    if let Some(outer) = outer {
        let local = |&(name, attribute)| {
            let symbol = lexer.borrow_mut().interner.intern(name);
            (symbol, builder.text(symbol), attribute)
        };
        let locals: Vec<_> = outer.iter().map(local).collect();
        let declared = builder.scopes.surround(locals.into_iter());
        declared.map_err(|violation| Failure::Violation(violation).locate(&lexer.borrow()))?;
    }
    let mut finished = false;
    let tokens = iter::from_fn(|| {
        if finished {
            return None;
        }
        let mut lexer = lexer.borrow_mut();
        let tokens = lexer.count + 1;
        let is_stopped =
            tokens.is_multiple_of(TOKENS_BETWEEN_QUESTIONS) && !may_go_on(Progress { tokens, bytes: arena.bytes() });
        let token = if is_stopped { Err(lexer.error(Vec::new())) } else { lexer.advance() };
        finished = matches!(token, Ok(Token::EndOfFile));
        Some(token.map(|token| (lexer.line(), token, lexer.line())).map_err(Failure::Lexical))
    });
    match grammar::ChunkParser::new().parse(&mut builder, tokens) {
        Ok(function) => Ok(function),
        Err(ParseError::User { error }) => Err(error.locate(&lexer.borrow())),
        Err(ParseError::UnrecognizedToken { expected, .. }) => {
            Err(diagnosis::unexpected_token(&lexer.borrow(), &expected, builder.is_in_target_list()))
        }
        Err(error) => unreachable!("the end of the file is a token, and the last one: {error:?}"),
    }
}

/// The first thing wrong with a chunk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// The line that the lexer had reached.
    pub line: u32,
    /// The token that it stood on.
    pub span: Range<usize>,
    /// What PUC Lua prints after `chunk:line: `. It may quote source text, so it need not be UTF-8.
    pub message: Vec<u8>,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.line, String::from_utf8_lossy(&self.message))
    }
}

impl std::error::Error for SyntaxError {}
