//! An error as a terminal shows it: the message, the source with the place marked, and the traceback.

use super::{repl::EXPRESSION_PREFIX, terminal};
use crate::{
    runtime::{At, Event, Name, NameKind, Role, Vm},
    syntax::{
        SyntaxError,
        ast::Line,
        spans::{self, Class, Span},
    },
    values::Origin,
};
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use std::{ops::Range, rc::Rc};

/// `error` is seldom told to blame a level further out.
const MOST_LEVELS: usize = 20;
const TRACEBACK: &str = "\nstack traceback:\n";

/// Where an error was raised.
pub struct Culprit {
    origin: Rc<Origin>,
    line: Line,
    /// The variable that the message blames, or else the function that was called.
    name: Option<Name>,
    is_indexed: bool,
    is_called: bool,
}

/// A range of a chunk, and another that explains it.
struct Place {
    origin: Rc<Origin>,
    range: Range<usize>,
    opening: Option<Range<usize>>,
}

impl Culprit {
    /// The level that the message starts with, or else the innermost line of Lua. `handler` is the message handler's.
    pub fn find(handler: At, message: &[u8]) -> Option<Culprit> {
        let levels = handler.levels().skip(1).take(MOST_LEVELS).enumerate();
        let levels = levels.filter(|(_, level)| level.site.role == Role::Lua && level.line().is_some());
        let (depth, site) = levels
            .map(|(depth, level)| (!message.starts_with(level.position().as_bytes()), depth, level.site))
            .min_by_key(|(is_unnamed, ..)| *is_unnamed)
            .map(|(_, depth, site)| (depth, site))?;
        let mut names = (0..site.names.len()).filter_map(|operand| site.name(operand));
        let blamed = names.find(|name| memchr::memmem::find(message, format!("({name})").as_bytes()).is_some());
        Some(Culprit {
            origin: Rc::clone(&site.definition.origin),
            line: site.line,
            name: blamed.or_else(|| site.callee_name().filter(|_| depth > 0)),
            is_indexed: matches!(site.event, Some(Event::Index | Event::NewIndex)),
            is_called: site.event.is_none(),
        })
    }

    /// Sites have no columns. So it is the one token on the line that fits the name, or else all of them.
    fn place(self) -> Option<Place> {
        let (text, start) = (&self.origin.text[..], start_of_source(&self.origin));
        let line = spans::lines(text).nth(self.line as usize - 1)?;
        let tokens: Vec<Span> = spans::tokens(text).take_while(|span| span.range.start < line.end).collect();
        let on_line = tokens.partition_point(|span| span.range.end <= line.start.max(start))..tokens.len();
        let word = |index: usize| tokens.get(index).map_or(&b""[..], |span| &text[span.range.clone()]);
        let is_named = |index: &usize| {
            let kind = match word(index.wrapping_sub(1)) {
                b"." => Some(NameKind::Field),
                b":" => Some(NameKind::Method),
                _ => None,
            };
            let is_member = |name: &Name| matches!(name.kind, NameKind::Field | NameKind::Method).then_some(name.kind);
            self.name.as_ref().is_some_and(|name| *name.text == *word(*index) && is_member(name) == kind)
        };
        let mut candidates: Vec<usize> = on_line.clone().filter(is_named).collect();
        if candidates.len() > 1 {
            candidates.retain(|index| match word(index + 1) {
                b"." | b":" | b"[" => self.is_indexed,
                b"(" | b"{" => self.is_called,
                _ if tokens.get(index + 1).is_some_and(|next| next.class == Class::String) => self.is_called,
                next => {
                    !self.is_indexed
                        && !self.is_called
                        && (is_operator(next) || is_operator(word(index.wrapping_sub(1))))
                }
            });
        }
        let range = match candidates[..] {
            [only] => tokens[only].range.clone(),
            _ => tokens.get(on_line.start)?.range.start.max(line.start)..tokens.last()?.range.end.min(line.end),
        };
        Some(Place { origin: self.origin, range, opening: None })
    }
}

impl Place {
    /// The end of a chunk is marked just after its last token.
    fn of_syntax_error(origin: Rc<Origin>, error: &SyntaxError) -> Place {
        let (text, message) = (&origin.text[..], String::from_utf8_lossy(&error.message));
        let end = text.trim_ascii_end().len();
        let opening = message.split_once("(to close '").and_then(|(_, rest)| {
            let (opener, rest) = rest.split_once("' at line ")?;
            let line = spans::lines(text).nth(rest.split_once(')')?.0.parse::<usize>().ok()?.checked_sub(1)?)?;
            let is_opener =
                |range: &Range<usize>| line.contains(&range.start) && text[range.clone()] == *opener.as_bytes();
            spans::tokens(text).map(|span| span.range).filter(is_opener).last()
        });
        Place { range: error.span.start.min(end)..error.span.end.min(end), opening, origin }
    }
}

/// `report` is the message and any traceback. If it quotes the last syntax error, that is the place to show.
pub fn render(vm: &Vm, report: &[u8], culprit: Option<Culprit>) -> String {
    let report = String::from_utf8_lossy(report);
    let (message, traceback) = report.split_at(report.rfind(TRACEBACK).unwrap_or(report.len()));
    let quoted =
        vm.watch.rejected.take().filter(|(origin, error)| message.contains(&format!("{}:{error}", origin.short_name)));
    let place = quoted.map(|(origin, error)| Place::of_syntax_error(origin, &error)).or_else(|| culprit?.place());

    let (source, start) = place.as_ref().map_or_else(Default::default, |place| {
        let start = start_of_source(&place.origin);
        (readable(&place.origin.text[start..]), start)
    });
    let shift = |range: &Range<usize>| {
        source.floor_char_boundary(range.start.saturating_sub(start))
            ..source.ceil_char_boundary(range.end.saturating_sub(start))
    };
    let snippet = place.as_ref().map(|place| {
        let opening = place.opening.iter().map(|range| AnnotationKind::Context.span(shift(range)).label("opened here"));
        let snippet = Snippet::source(&source).path(&place.origin.short_name);
        snippet.annotation(AnnotationKind::Primary.span(shift(&place.range))).annotations(opening)
    });
    let renderer = if terminal::has_colour() { Renderer::styled() } else { Renderer::plain() };
    let group = Level::ERROR.primary_title(message).elements(snippet);
    renderer.term_width(terminal::width(std::io::stderr())).render(&[group]) + traceback
}

fn is_operator(word: &[u8]) -> bool {
    word == b".." || word.first().is_some_and(|first| b"+-*/%^#&~|<>".contains(first))
}

/// What the REPL puts before an expression was not typed.
fn start_of_source(origin: &Origin) -> usize {
    if origin.text.starts_with(EXPRESSION_PREFIX.as_bytes()) { EXPRESSION_PREFIX.len() } else { 0 }
}

/// Every byte keeps its offset.
fn readable(text: &[u8]) -> String {
    text.utf8_chunks().flat_map(|chunk| [chunk.valid(), &"???"[..chunk.invalid().len()]]).collect()
}
