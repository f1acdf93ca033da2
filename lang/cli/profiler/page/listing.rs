//! One chunk's source, with times and notes at its lines. Stretches with neither are folded.

use super::{Escaped, anchor, time_cell};
use crate::{
    cli::profiler::{
        notes::Note,
        places::Source,
        profile::{Cost, Profile},
    },
    syntax::{
        ast::Line,
        spans::{self, Span},
    },
};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    fmt::{Display, Formatter, Result, from_fn},
    ops::Range,
};

/// So many lines are shown around each that has something.
const CONTEXT: Line = 2;
/// A longer stretch is left out, and a longer line is cut, since a chunk may be megabytes of data.
const LONGEST_FOLD: usize = 500;
const LONGEST_LINE: usize = 400;
/// A chunk with a smaller percentage of the run starts closed.
const SMALLEST_OPEN_SHARE: f64 = 2.0;

pub struct Listing<'a> {
    pub source: Source,
    profile: &'a Profile,
    text: &'a [u8],
    lines: Vec<Range<usize>>,
    spans: Vec<Span>,
    /// Those that have time or a note, or that something links to.
    marked: BTreeSet<Line>,
    share: f64,
}

impl<'a> Listing<'a> {
    /// The costliest first.
    pub fn all(profile: &'a Profile) -> Vec<Listing<'a>> {
        let (recording, mut marked) = (&profile.recording, BTreeMap::<Source, BTreeSet<Line>>::new());
        let noted = recording.notes.keys().map(|(source, line, _)| (*source, *line));
        let starts = profile.routines.iter().filter_map(|(routine, _)| routine.start());
        let compiled = recording.timeline.iter().filter_map(|each| recording.places.line(each.place));
        for (source, line) in profile.lines.keys().copied().chain(noted).chain(starts).chain(compiled) {
            marked.entry(source).or_default().insert(line);
        }
        let listing = |(source, marked)| {
            let text = &recording.places.sources[source as Source].text;
            let share =
                profile.lines.range((source, 0)..(source + 1, 0)).map(|(_, cost)| profile.share(cost.own)).sum();
            let (lines, spans) = (spans::lines(text).collect(), spans::of(text).collect());
            Listing { source, profile, text, lines, spans, marked, share }
        };
        let mut listings: Vec<Listing> = marked.into_iter().map(listing).collect();
        listings.sort_by_key(|listing| Reverse((listing.share * 1e6) as u64));
        listings
    }

    pub fn write(&self, out: &mut Formatter) -> Result {
        let name = Escaped(&self.profile.recording.places.sources[self.source].short_name);
        let open = if self.share >= SMALLEST_OPEN_SHARE { " open" } else { "" };
        writeln!(out, "<details class=source{open}><summary><b>{:.1}%</b> {name}</summary>", self.share.abs())?;
        writeln!(out, "<table><tr><th class=time>Self<th class=time>Total<th><th></table>")?;
        let is_shown = |line: &Line| self.marked.range(line.saturating_sub(CONTEXT)..=line + CONTEXT).next().is_some();
        let numbers: Vec<Line> = (1..=self.lines.len() as Line).collect();
        for stretch in numbers.chunk_by(|a, b| is_shown(a) == is_shown(b)) {
            match stretch.len() {
                count if is_shown(&stretch[0]) || count <= CONTEXT as usize => self.rows(out, stretch)?,
                count @ ..=LONGEST_FOLD => {
                    write!(out, "<details><summary class=fold>{count} lines</summary>")?;
                    self.rows(out, stretch)?;
                    writeln!(out, "</details>")?;
                }
                count => writeln!(out, "<p class=fold>{count} lines are left out</p>")?,
            }
        }
        writeln!(out, "</details>")
    }

    /// The kinds of note that a line has.
    pub fn headings(&self, line: Line) -> BTreeSet<&'static str> {
        self.notes(line).map(|(note, _)| note.heading()).collect()
    }

    /// A line's text, highlighted.
    pub fn code(&self, line: Line) -> impl Display {
        from_fn(move |out| {
            let Some(whole) = self.lines.get(line as usize - 1) else { return Ok(()) };
            let (mut position, end) = (whole.start, whole.end.min(whole.start + LONGEST_LINE));
            let text = |range: Range<usize>| String::from_utf8_lossy(&self.text[range]);
            let first = self.spans.partition_point(|span| span.range.end <= position);
            for span in self.spans[first..].iter().take_while(|span| span.range.start < end) {
                let Some(class) = span.class.style() else { continue };
                let range = span.range.start.max(position)..span.range.end.min(end);
                let (before, within) = (text(position..range.start), text(range.clone()));
                write!(out, "{}<span class={class}>{}</span>", Escaped(&before), Escaped(&within))?;
                position = range.end;
            }
            write!(out, "{}{}", Escaped(&text(position..end)), if end < whole.end { "…" } else { "" })
        })
    }

    fn rows(&self, out: &mut Formatter, lines: &[Line]) -> Result {
        let profile = self.profile;
        writeln!(out, "<table>")?;
        for &line in lines {
            let Cost { own, total } = profile.lines.get(&(self.source, line)).copied().unwrap_or_default();
            let (id, heat) = (anchor((self.source, line)), profile.share(own));
            let (own, total) = (time_cell(profile, own), time_cell(profile, total));
            let class = if heat >= 1.0 { " class=hot" } else { "" };
            write!(out, "<tr id={id}{class}>{own}{total}<td class=line>{line}<td><code>{}</code>", self.code(line))?;
            for (note, count) in self.notes(line) {
                let explanation = note.explain(count, |callee| profile.name(callee));
                write!(out, "<p class=note><b class=badge>{}</b> {}</p>", note.heading(), Escaped(&explanation))?;
            }
            writeln!(out)?;
        }
        write!(out, "</table>")
    }

    fn notes(&self, line: Line) -> impl Iterator<Item = (&Note, u64)> {
        let [start, end] = [line, line + 1].map(|line| (self.source, line, Note::GaveUp));
        self.profile.recording.notes.range(start..end).map(|((.., note), count)| (note, *count))
    }
}
