//! The sums that both reports show.

use super::{
    places::{Position, Routine, Source},
    recorder::{Activity, Recording},
    timer::PERIOD,
};
use crate::syntax::{ast::Line, spans};
use hashbrown::HashSet;
use std::{cmp::Reverse, collections::BTreeMap};

pub const ACTIVITIES: [(Activity, &str); 5] = [
    (Activity::Interpreted, "interpreted"),
    (Activity::Compiled, "compiled"),
    (Activity::Library, "library"),
    (Activity::Collector, "collector"),
    (Activity::Compiler, "compiling"),
];

/// Periods, for each activity.
#[derive(Clone, Copy, Default)]
pub struct Time([u64; ACTIVITIES.len()]);

#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// For a line, this includes the library functions that it calls.
    pub own: Time,
    /// With all that it calls. Recursion counts once.
    pub total: Time,
}

/// A routine as it is called along one path, with the calls that it makes of itself.
#[derive(Default)]
pub struct Call {
    pub total: Time,
    pub callees: BTreeMap<Routine, Call>,
}

pub struct Profile {
    pub recording: Recording,
    pub calls: Call,
    /// The costliest first.
    pub routines: Vec<(Routine, Cost)>,
    pub lines: BTreeMap<(Source, Line), Cost>,
    /// For each source, by ordinal.
    names: Vec<Vec<Option<String>>>,
}

impl Time {
    pub fn periods(self) -> u64 {
        self.0.iter().sum()
    }

    pub fn milliseconds(self) -> u128 {
        u128::from(self.periods()) * PERIOD.as_millis()
    }

    /// The name and the percentage of each activity that has any of this time.
    pub fn split(self) -> impl Iterator<Item = (&'static str, f64)> {
        let share = move |activity: Activity| 100.0 * self.0[activity as usize] as f64 / self.periods() as f64;
        ACTIVITIES.into_iter().map(move |(activity, name)| (name, share(activity))).filter(|(_, share)| *share > 0.0)
    }

    /// As in `60% compiled, 40% library`.
    pub fn describe(self) -> String {
        self.split().map(|(name, share)| format!("{share:.0}% {name}")).collect::<Vec<_>>().join(", ")
    }
}

impl Profile {
    pub fn of(recording: Recording) -> Profile {
        let (mut calls, mut routines, mut lines) =
            (Call::default(), BTreeMap::<_, Cost>::new(), BTreeMap::<_, Cost>::new());
        for (&(place, activity), &periods) in &recording.samples {
            let add = |time: &mut Time| time.0[activity as usize] += periods;
            let stack: Vec<&Position> = recording.places.stack(place).collect();
            let mut call = &mut calls;
            add(&mut call.total);
            for recursion in stack.chunk_by(|a, b| a.routine == b.routine).rev() {
                call = call.callees.entry(recursion[0].routine.clone()).or_default();
                add(&mut call.total);
            }
            for routine in stack.iter().map(|position| &position.routine).collect::<HashSet<_>>() {
                add(&mut routines.entry(routine.clone()).or_default().total);
            }
            add(&mut routines.entry(stack[0].routine.clone()).or_default().own);
            // These two come due for the sake of the whole program, at whichever line polls next.
            if !matches!(activity, Activity::Collector | Activity::Compiler) {
                for line in stack.iter().filter_map(|position| position.source_line()).collect::<HashSet<_>>() {
                    add(&mut lines.entry(line).or_default().total);
                }
                recording.places.line(place).inspect(|line| add(&mut lines.entry(*line).or_default().own));
            }
        }
        let mut routines: Vec<_> = routines.into_iter().collect();
        routines.sort_by_key(|(_, cost)| Reverse((cost.own.periods(), cost.total.periods())));
        let names = recording.places.sources.iter().map(|origin| spans::function_names(&origin.text)).collect();
        Profile { recording, calls, routines, lines, names }
    }

    /// The percentage of the whole run.
    pub fn share(&self, time: Time) -> f64 {
        100.0 * time.periods() as f64 / self.calls.total.periods().max(1) as f64
    }

    pub fn name(&self, routine: &Routine) -> String {
        match routine {
            Routine::Lua { ordinal: 0, .. } => "(main chunk)".into(),
            Routine::Lua { source, ordinal, first_line } => {
                let name = self.names[*source].get(ordinal - 1).cloned().flatten();
                name.unwrap_or_else(|| format!("(function at line {first_line})"))
            }
            Routine::Library(Some(name)) => String::from_utf8_lossy(name).into(),
            Routine::Library(None) => "(library function)".into(),
            Routine::Collector => "(garbage collection)".into(),
            Routine::Compiler => "(compilation)".into(),
            Routine::Elided => "(deeper calls)".into(),
        }
    }

    /// `file:line`, or what kind of routine it is.
    pub fn location(&self, routine: &Routine) -> String {
        match routine {
            Routine::Library(_) => "library".into(),
            _ => routine.start().map(|line| self.position(line)).unwrap_or_default(),
        }
    }

    pub fn position(&self, (source, line): (Source, Line)) -> String {
        format!("{}:{line}", self.recording.places.sources[source].short_name)
    }
}
