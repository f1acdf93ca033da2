//! Compilations, deoptimizations and collections over the run.

use super::{Escaped, anchor};
use crate::cli::profiler::{
    profile::Profile,
    recorder::{Kind, Occurrence},
};
use std::{
    fmt::{Formatter, Result},
    time::Duration,
};

/// With the colour of each.
const LANES: [(Kind, &str, &str); 6] = [
    (Kind::QuickCompilation, "Quick compilations", "compiling"),
    (Kind::FullCompilation, "Full compilations", "compiled"),
    (Kind::Deoptimization, "Deoptimizations", "interpreted"),
    (Kind::MinorCollection, "Minor collections", "collector"),
    (Kind::Marking, "Marking steps", "collector"),
    (Kind::FullCollection, "Full collections", "collector"),
];
/// Occurrences that end in the same one of so many slices of the run share a mark.
const SLICES: f64 = 1000.0;
const AXIS_STEPS: u32 = 4;

pub fn write(out: &mut Formatter, profile: &Profile) -> Result {
    let recording = &profile.recording;
    let fraction = |time: Duration| time.div_duration_f64(recording.length);
    writeln!(out, "<table class=timeline>")?;
    for (kind, label, colour) in LANES {
        let lane: Vec<&Occurrence> = recording.timeline.iter().filter(|each| each.kind == kind).collect();
        write!(out, "<tr><th>{label}<td class=hint>{}<td class=lane style=color:var(--{colour})>", tally(&lane))?;
        let slice = |each: &Occurrence| (fraction(each.end) * SLICES) as u64;
        for group in lane.chunk_by(|a, b| slice(a) == slice(b)) {
            let (first, line) = (group[0], recording.places.line(group[0].place));
            let time = group.iter().map(|each| each.time).sum::<Duration>().min(first.end);
            let (left, width) = (100.0 * fraction(first.end - time), 100.0 * fraction(time));
            let position = line.map(|line| profile.position(line)).unwrap_or_default();
            write!(out, "<a style=\"left:{left:.2}%;width:{width:.2}%\"")?;
            line.into_iter().try_for_each(|line| write!(out, " href=#{}", anchor(line)))?;
            writeln!(out, " title=\"At {:.0?}: {}&#10;{}\"></a>", first.end, tally(group), Escaped(&position))?;
        }
    }
    write!(out, "<tr><th><td><td class=axis><div>")?;
    (0..=AXIS_STEPS)
        .try_for_each(|step| write!(out, "<span>{} ms</span>", (recording.length * step / AXIS_STEPS).as_millis()))?;
    writeln!(out, "</div></table>")
}

/// How many they are, and how long they took.
fn tally(occurrences: &[&Occurrence]) -> String {
    match occurrences.iter().map(|each| each.time).sum() {
        Duration::ZERO => occurrences.len().to_string(),
        time => format!("{} in {time:.1?}", occurrences.len()),
    }
}
