//! The profile as one page. It has no script and loads nothing. Every text of the program's goes through [`Escaped`].

mod flame;
mod listing;
mod timeline;

use super::{
    places::Source,
    profile::{Profile, Time},
};
use crate::syntax::ast::Line;
use listing::Listing;
use std::{
    cmp::Reverse,
    fmt::{Display, Formatter, Result, from_fn},
};

const MOST_LINES: usize = 10;
const MOST_FUNCTIONS: usize = 15;

pub struct Page<'a> {
    pub profile: &'a Profile,
    pub title: &'a str,
}

impl Display for Page<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let (profile, title, total) = (self.profile, Escaped(self.title), self.profile.calls.total);
        let listings: Vec<Listing> = Listing::all(profile);
        write!(
            out,
            "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n\
             <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <meta name=viewport content=\"width=device-width\">\n\
             <title>Profile of {title}</title>\n<style>\n{}</style>\n<h1>Profile of <code>{title}</code></h1>\n",
            include_str!("page.css")
        )?;
        let (sampled, length) = (total.milliseconds(), profile.recording.length.as_millis());
        writeln!(out, "<p>{sampled} ms sampled in a run of {length} ms.</p>")?;
        write!(out, "<div class=split style=\"{}\"></div><p class=legend>", stripes(total))?;
        total.split().try_for_each(|(name, share)| {
            write!(out, "<span><i style=\"background:var(--{name})\"></i>{share:.1}% {name}</span> ")
        })?;
        writeln!(out, "</p>\n<div class=columns><section><h2>Hottest lines</h2>")?;
        self.hottest_lines(out, &listings)?;
        writeln!(out, "</section><section><h2>Top functions</h2>")?;
        self.top_functions(out)?;
        writeln!(out, "</section></div>\n<h2>Flame graph</h2>")?;
        flame::write(out, profile)?;
        writeln!(out, "<h2>Timeline</h2>")?;
        timeline::write(out, profile)?;
        writeln!(
            out,
            "<h2>Source</h2>\n<p class=hint>Self is the time on a line and in the library functions that it calls. \
             Total adds the Lua functions that it calls. A deoptimization or two while a program warms up is normal.</p>"
        )?;
        listings.iter().try_for_each(|listing| listing.write(out))?;
        writeln!(out, "</html>")
    }
}

impl Page<'_> {
    fn hottest_lines(&self, out: &mut Formatter, listings: &[Listing]) -> Result {
        let profile = self.profile;
        let mut lines: Vec<_> = profile.lines.iter().filter(|(_, cost)| cost.own.periods() > 0).collect();
        lines.sort_by_key(|(_, cost)| Reverse(cost.own.periods()));
        writeln!(out, "<table class=hottest><tr><th>Self<th>Line")?;
        for (&(source, line), cost) in lines.into_iter().take(MOST_LINES) {
            let Some(listing) = listings.iter().find(|listing| listing.source == source) else { continue };
            let place = link((source, line), profile.position((source, line)));
            write!(out, "<tr>{}<td>{place}", time_cell(profile, cost.own))?;
            listing.headings(line).iter().try_for_each(|heading| write!(out, " <b class=badge>{heading}</b>"))?;
            writeln!(out, "<br><code>{}</code>", listing.code(line))?;
        }
        writeln!(out, "</table>")
    }

    fn top_functions(&self, out: &mut Formatter) -> Result {
        let profile = self.profile;
        writeln!(out, "<table class=functions><tr><th>Self<th>Total<th>Function")?;
        for (routine, cost) in profile.routines.iter().filter(|(_, cost)| cost.own.periods() > 0).take(MOST_FUNCTIONS) {
            let (own, total) = (time_cell(profile, cost.own), time_cell(profile, cost.total));
            write!(out, "<tr>{own}{total}<td><code>{}</code> ", Escaped(&profile.name(routine)))?;
            match routine.start() {
                Some(start) => writeln!(out, "{}", link(start, profile.location(routine))),
                None => writeln!(out, "<span class=hint>{}</span>", profile.location(routine)),
            }?;
        }
        writeln!(out, "</table>")
    }
}

/// Text that stays text, in an element or in a quoted attribute.
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let is_special =
            |each: char| matches!(each, '&' | '<' | '>' | '"' | '\'') || (each.is_control() && each != '\t');
        let mut rest = self.0;
        while let Some((index, special)) = rest.char_indices().find(|(_, each)| is_special(*each)) {
            let shown = if special.is_control() { char::REPLACEMENT_CHARACTER } else { special };
            write!(out, "{}&#{};", &rest[..index], u32::from(shown))?;
            rest = &rest[index + special.len_utf8()..];
        }
        out.write_str(rest)
    }
}

fn anchor((source, line): (Source, Line)) -> impl Display {
    from_fn(move |out| write!(out, "s{source}-{line}"))
}

/// Of a path it shows only the file and its folder.
fn link(line: (Source, Line), position: String) -> impl Display {
    let start = position.rmatch_indices('/').nth(1).map_or(0, |(slash, _)| slash + 1);
    from_fn(move |out| write!(out, "<a class=place href=#{}>{}</a>", anchor(line), Escaped(&position[start..])))
}

/// A background with a stripe for each activity, as wide as its share.
fn stripes(time: Time) -> impl Display {
    from_fn(move |out| {
        let mut end = 0.0;
        write!(out, "background-image:linear-gradient(90deg")?;
        for (name, share) in time.split() {
            end += share;
            write!(out, ",var(--{name}) 0 {end:.1}%")?;
        }
        write!(out, ")")
    })
}

/// The share of the whole run, over a bar of that length.
fn time_cell(profile: &Profile, time: Time) -> impl Display {
    let share = profile.share(time);
    from_fn(move |out| {
        if time.periods() == 0 {
            return write!(out, "<td class=time>");
        }
        let (stripes, milliseconds, split) = (stripes(time), time.milliseconds(), time.describe());
        write!(
            out,
            "<td class=time style=\"{stripes};--share:{share:.1}%\" title=\"{milliseconds} ms: {split}\">{share:.1}%"
        )
    })
}
