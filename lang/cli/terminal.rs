//! What a terminal can show.

use crate::syntax::spans::{self, Class};
use std::os::fd::AsFd;

const USUAL_WIDTH: usize = 80;
pub const FAINT: &str = "\x1b[2m";
pub const PLAIN: &str = "\x1b[0m";

pub fn is_dumb() -> bool {
    std::env::var_os("TERM").is_some_and(|name| name == "dumb")
}

pub fn has_colour() -> bool {
    !is_dumb() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

pub fn width(terminal: impl AsFd) -> usize {
    let columns = rustix::termios::tcgetwinsize(terminal).map_or(0, |size| size.ws_col.into());
    if columns == 0 { USUAL_WIDTH } else { columns }
}

/// The source from `start` on, in colour. What comes before may open a string or a comment.
pub fn highlight(source: &str, start: usize) -> String {
    let (mut coloured, mut position) = (String::new(), start);
    for span in spans::of(source.as_bytes()).filter(|span| span.range.end > start) {
        let colour = match span.class {
            Class::Keyword => "\x1b[35m",
            Class::String => "\x1b[32m",
            Class::Number => "\x1b[33m",
            Class::Comment => FAINT,
            Class::Name | Class::Symbol => continue,
        };
        let first = span.range.start.max(position);
        coloured.extend([&source[position..first], colour, &source[first..span.range.end], PLAIN]);
        position = span.range.end;
    }
    coloured + &source[position..]
}
