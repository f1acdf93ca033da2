//! What typed text is: an expression, statements, several of these pasted at once, or only the start of one.

use crate::syntax::{self, SyntaxError};

/// Nobody types a form feed, so an error's report can tell this from a `return` that was typed.
pub const EXPRESSION_PREFIX: &str = "return\x0c";

/// Longer text is one chunk, since splitting it takes quadratic time.
const MOST_SPLIT_LINES: usize = 100;

#[derive(Debug, PartialEq)]
pub enum Reading {
    /// To be run in order. If the text is wrong, it is one chunk, whose loading will say why.
    Chunks(Vec<String>),
    Unfinished,
}

enum Verdict {
    Valid(String),
    Unfinished,
    Wrong(String),
}

impl Reading {
    pub const NOTHING: Reading = Reading::Chunks(Vec::new());
}

pub fn read(text: &str) -> Reading {
    match judge(text) {
        Verdict::Valid(chunk) => Reading::Chunks(vec![chunk]),
        _ if let Some(chunks) = split(text) => Reading::Chunks(chunks),
        Verdict::Unfinished => Reading::Unfinished,
        Verdict::Wrong(chunk) => Reading::Chunks(vec![chunk]),
    }
}

/// The entries that the lines would be if they were typed one by one, provided that all are valid.
fn split(text: &str) -> Option<Vec<String>> {
    if text.lines().nth(MOST_SPLIT_LINES).is_some() {
        return None;
    }
    let (mut chunks, mut pending) = (Vec::new(), String::new());
    for line in text.lines() {
        pending += line;
        match judge(&pending) {
            Verdict::Valid(chunk) => {
                chunks.push(chunk);
                pending.clear();
            }
            Verdict::Unfinished => pending.push('\n'),
            Verdict::Wrong(_) => return None,
        }
    }
    pending.is_empty().then_some(chunks)
}

/// Of two wrong readings, the one that gets further is what was meant. A leading `=` is Lua 5.2's way to ask for values.
fn judge(text: &str) -> Verdict {
    let expression = format!("{EXPRESSION_PREFIX}{}", text.strip_prefix('=').unwrap_or(text));
    let Some(as_expression) = fault(&expression) else { return Verdict::Valid(expression) };
    let Some(as_statements) = fault(text) else { return Verdict::Valid(text.into()) };
    if [&as_expression, &as_statements].iter().any(|error| error.message.ends_with(b"<eof>")) {
        return Verdict::Unfinished;
    }
    let is_expression = as_expression.span.start > as_statements.span.start + EXPRESSION_PREFIX.len();
    Verdict::Wrong(if is_expression { expression } else { text.into() })
}

/// With the line's end, a string that is left open is wrong and not unfinished.
fn fault(text: &str) -> Option<SyntaxError> {
    syntax::parse(format!("{text}\n").as_bytes(), |_| true).err()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_read_as_it_was_meant() {
        for (text, expected) in [
            ("f()", Some("return f()")),
            ("=x", Some("return x")),
            ("x = 1 y = 2", Some("x = 1 y = 2")),
            ("x = 1\nx\nif x then\nend", Some("x = 1|return x|if x then\nend")),
            ("1 + * 2", Some("return 1 + * 2")),
            ("x = 'open", Some("x = 'open")),
            ("x = 1\ny = = 2", Some("x = 1\ny = = 2")),
            ("1 +", None),
            ("{", None),
            ("x = [[", None),
            ("x = 1\nfor i = 1, 2 do", None),
        ] {
            let chunks =
                |joined: &str| joined.replace("return ", EXPRESSION_PREFIX).split('|').map(Into::into).collect();
            assert_eq!(read(text), expected.map(chunks).map_or(Reading::Unfinished, Reading::Chunks), "{text}");
        }
    }
}
