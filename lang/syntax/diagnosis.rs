//! PUC Lua's message for a token that the grammar does not accept.
//!
//! Both parsers stop at the first token that no valid program has there. PUC Lua descends recursively, so it skips
//! whatever is optional and complains about the first thing it cannot do without. The set of tokens that our parser
//! would have accepted shows what that is.

use super::{SyntaxError, ast::Line, lexer::Lexer, token::Token};

/// The error for the token that `lexer` stands on. `expected` has the grammar's terminals, spelled as it spells them.
pub fn unexpected_token(lexer: &Lexer, expected: &[String], is_in_target_list: bool) -> SyntaxError {
    let accepts = |terminal: &str| expected.iter().any(|candidate| candidate.trim_matches('"') == terminal);
    let message = match complain(lexer.token(), accepts, is_in_target_list) {
        Complaint::Text(text) => text.to_owned(),
        Complaint::Missing(terminal) => format!("'{terminal}' expected"),
        Complaint::Unclosed => match innermost_construct(lexer.text_before_token()) {
            None => "<eof> expected".to_owned(),
            Some(Construct { opener, closer, line: Some(line) }) if line != lexer.line() => {
                format!("'{closer}' expected (to close '{opener}' at line {line})")
            }
            Some(Construct { closer, .. }) => format!("'{closer}' expected"),
        },
    };
    lexer.error_near_token(&message)
}

enum Complaint {
    Text(&'static str),
    Missing(&'static str),
    /// The innermost bracket or block, or else the chunk, should have ended here.
    Unclosed,
}

fn complain(token: Token, accepts: impl Fn(&str) -> bool, is_in_target_list: bool) -> Complaint {
    let may_start_statement = accepts("while");
    // True wherever a statement, an expression or an assignment's target may start.
    let may_start_prefix = accepts("NAME") && accepts("(");
    let may_end_block = ["end", "until", "<eof>"].into_iter().any(&accepts);
    // A suffix may follow but an operator may not, so this prefix expression is the start of a statement.
    let is_after_statement_prefix = accepts(".") && accepts("[") && !accepts("+");

    if is_after_statement_prefix && (!may_start_statement || matches!(token, Token::Assign | Token::Comma)) {
        return if is_in_target_list && accepts("=") {
            Complaint::Missing("=")
        } else {
            Complaint::Text("syntax error")
        };
    }
    if may_end_block && token.ends_block() {
        return Complaint::Unclosed;
    }
    if may_start_prefix {
        return Complaint::Text("unexpected symbol");
    }
    if accepts("NAME") {
        return Complaint::Text(if accepts("...") { "<name> or '...' expected" } else { "<name> expected" });
    }
    if accepts("{") && !accepts(".") {
        return Complaint::Text("function arguments expected");
    }
    if accepts("=") && accepts("in") {
        return Complaint::Text("'=' or 'in' expected");
    }
    if may_end_block || accepts(")") || accepts("}") {
        return Complaint::Unclosed;
    }
    // Where several of these are accepted, the later ones only continue something that is already complete.
    let required = ["]", "then", "do", "in", ",", "=", "::", ">", "("].into_iter().find(|terminal| accepts(terminal));
    required.map_or(Complaint::Text("syntax error"), Complaint::Missing)
}

/// A bracket or a block that has been opened.
struct Construct {
    opener: &'static str,
    closer: &'static str,
    /// `None` for a parameter list, whose start PUC Lua does not mention.
    line: Option<Line>,
}

/// The innermost construct still open at the end of `source`, which the parser has accepted so far.
///
/// The source is read again so that chunks without errors pay nothing for this.
fn innermost_construct(source: &[u8]) -> Option<Construct> {
    let mut lexer = Lexer::new(source);
    let mut open = Vec::new();
    // The depths of the loops whose `do` is still to come.
    let mut loop_headers = Vec::new();
    // Between `function` and its `(`, this holds the line of a function statement, which starts at the keyword.
    let mut function_header: Option<Option<Line>> = None;
    let mut previous = Token::EndOfFile;
    while let Some(token) = lexer.advance().ok().filter(|&token| token != Token::EndOfFile) {
        let line = Some(lexer.line());
        let construct = |opener, closer| Construct { opener, closer, line };
        match token {
            Token::Function => function_header = Some(line.filter(|_| previous != Token::Local)),
            Token::OpenParenthesis => match function_header.take() {
                Some(keyword_line) => {
                    let line = keyword_line.filter(|_| previous != Token::Function).or(line);
                    open.push(Construct { opener: "function", closer: "end", line });
                    open.push(Construct { opener: "(", closer: ")", line: None });
                }
                None => open.push(construct("(", ")")),
            },
            Token::OpenBrace => open.push(construct("{", "}")),
            Token::If => open.push(construct("if", "end")),
            Token::Repeat => open.push(construct("repeat", "until")),
            Token::While | Token::For => {
                open.push(construct(if token == Token::While { "while" } else { "for" }, "end"));
                loop_headers.push(open.len());
            }
            Token::Do if loop_headers.last() == Some(&open.len()) => drop(loop_headers.pop()),
            Token::Do => open.push(construct("do", "end")),
            Token::CloseParenthesis | Token::CloseBrace | Token::End | Token::Until => drop(open.pop()),
            _ => {}
        }
        previous = token;
    }
    open.pop()
}
