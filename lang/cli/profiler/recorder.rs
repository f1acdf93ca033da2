//! Makes samples of ticks, and keeps what the compiler and the collector report.
//!
//! A stack can be walked only at a poll, which may be well past the instruction that a tick has interrupted. So the
//! tick's address gives the line and the inlined calls, and the next poll gives only their callers. Compiled code polls
//! as it returns, so those are still there. The interpreter stops at the end of the interrupted statement.

use super::{
    notes::Note,
    places::{NOWHERE, Places, Routine, Source},
    timer::{self, Tick},
};
use crate::{
    heap::Collection,
    runtime::{At, Cache, Moment, Role, Sampler, Site},
    syntax::ast::Line,
};
use hashbrown::HashMap;
use std::{
    cell::RefCell,
    collections::BTreeMap,
    time::{Duration, Instant},
};
use trufa_truffle::{Event, Place};

/// Only so many of the innermost calls are walked.
const DEEPEST: usize = 100;
/// Ticks are skipped so that walking stacks takes at most one part in so many of the time.
const TIME_PER_WALK: u32 = 50;
/// The walk that a pause of the whole process falls in must not stop the sampling.
const MOST_SKIPPED: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Activity {
    Interpreted,
    Compiled,
    Library,
    Collector,
    Compiler,
}

/// Something that took this long, or no time, and ended so long after the start.
pub struct Occurrence {
    pub kind: Kind,
    pub place: Place,
    pub end: Duration,
    pub time: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    QuickCompilation,
    FullCompilation,
    Deoptimization,
    MinorCollection,
    Marking,
    FullCollection,
}

#[derive(Default)]
pub struct Recording {
    pub places: Places,
    /// The periods spent at each place.
    pub samples: HashMap<(Place, Activity), u64>,
    /// With how often each came.
    pub notes: BTreeMap<(Source, Line, Note), u64>,
    pub timeline: Vec<Occurrence>,
    pub length: Duration,
    /// By address.
    code: BTreeMap<usize, Code>,
    /// Periods in the compiler, which wait for a stack.
    compiling: u64,
}

struct Code {
    size: usize,
    unit: Place,
    places: Box<[(u32, Place)]>,
}

pub struct Recorder {
    start: Instant,
    /// There is none once it has been handed over.
    recording: RefCell<Option<Recording>>,
}

impl Recorder {
    pub fn new() -> Recorder {
        Recorder { start: Instant::now(), recording: Some(Recording::default()).into() }
    }

    pub fn finish(&self) -> Recording {
        let mut recording = self.recording.take().unwrap_or_default();
        recording.length = self.start.elapsed();
        recording
    }

    pub fn listen(&self, event: &Event) {
        let Some(recording) = &mut *self.recording.borrow_mut() else { return };
        if let Some((place, note)) = Note::of(event, &recording.places) {
            if note.is_deoptimization() {
                self.log(recording, Kind::Deoptimization, place, Duration::ZERO);
            }
            recording.note(place, note);
        }
        match *event {
            Event::Decoded { .. } => recording.compiling += periods(&timer::take_ticks()),
            Event::Installed { unit, is_full, time, address, size, places, .. } => {
                recording.compiling += periods(&timer::take_ticks());
                recording.code.extract_if(address..address + size, |_, _| true).for_each(drop);
                // Code without places, such as a pattern's, counts like any routine that is called.
                recording
                    .code
                    .extend((!places.is_empty()).then(|| (address, Code { size, unit, places: places.into() })));
                self.log(recording, if is_full { Kind::FullCompilation } else { Kind::QuickCompilation }, unit, time);
            }
            _ => {}
        }
    }

    fn log(&self, recording: &mut Recording, kind: Kind, place: Place, time: Duration) {
        recording.timeline.push(Occurrence { kind, place, end: self.start.elapsed(), time });
    }
}

impl Sampler for Recorder {
    fn sample(&self, at: At, moment: Moment) {
        let Some(recording) = &mut *self.recording.borrow_mut() else { return };
        let (ticks, started) = (timer::take_ticks(), Instant::now());
        if ticks.is_empty() && recording.compiling == 0 {
            return;
        }
        let (stack, is_compiled) = recording.walk(at);
        let compiling = std::mem::take(&mut recording.compiling);
        recording.count_in(stack, Routine::Compiler, Activity::Compiler, compiling);
        for tick in ticks {
            let is_in_callee = is_compiled || moment == Moment::Return;
            match recording.place_at(tick.address).or(is_in_callee.then_some(tick.last_call)) {
                Some(inner) => {
                    let outer = if moment == Moment::Return { stack } else { recording.callers_of(inner, stack) };
                    let place = recording.places.graft(outer, inner);
                    recording.count(place, Activity::Compiled, tick.periods.into());
                }
                None => recording.count(stack, Activity::Interpreted, tick.periods.into()),
            }
        }
        let skipped = (started.elapsed() * TIME_PER_WALK).div_duration_f32(timer::PERIOD) as u32;
        timer::skip(skipped.min(MOST_SKIPPED));
    }

    fn place(&self, site: &Site, caller: Place) -> Place {
        self.recording.borrow_mut().as_mut().map_or(NOWHERE, |recording| recording.places.of_site(caller, site))
    }

    fn note_collection(&self, at: At, collection: Option<Collection>, time: Duration) {
        let Some(recording) = &mut *self.recording.borrow_mut() else { return };
        let ticks = timer::take_ticks();
        if !ticks.is_empty() {
            let (stack, _) = recording.walk(at);
            recording.count_in(stack, Routine::Collector, Activity::Collector, periods(&ticks));
        }
        let kind = match collection {
            Some(Collection::Full) => Kind::FullCollection,
            Some(_) => Kind::MinorCollection,
            None => Kind::Marking,
        };
        self.log(recording, kind, NOWHERE, time);
    }

    fn note_megamorphic(&self, site: &Site, cache: Cache) {
        let Some(recording) = &mut *self.recording.borrow_mut() else { return };
        let place = recording.places.of_site(NOWHERE, site);
        recording.note(place, Note::megamorphic(site, cache));
    }
}

impl Recording {
    /// Gives the stack, through the coroutines that wait for this one, and whether compiled code runs its top.
    fn walk(&mut self, at: At) -> (Place, bool) {
        let (mut sites, mut is_compiled) = (Vec::new(), None);
        for thread in std::iter::successors(Some(at.vm.current_thread.get()), |thread| thread.resumer()) {
            let mut walker = thread.top(at).walk();
            while sites.len() <= DEEPEST
                && let Some(frame) = walker.advance()
            {
                if frame.site().role != Role::Hidden {
                    sites.push(frame.site());
                    is_compiled.get_or_insert(walker.is_compiled());
                }
            }
        }
        // Either that is one too many, or it is the function that runs the command line.
        let is_deeper = sites.len() > DEEPEST;
        sites.pop_if(|site| is_deeper || site.role == Role::Builtin);
        let base = if is_deeper { self.places.of_routine(NOWHERE, Routine::Elided) } else { NOWHERE };
        let stack = sites.into_iter().rev().fold(base, |caller, site| self.places.of_site(caller, site));
        (stack, is_compiled == Some(true))
    }

    fn place_at(&self, address: usize) -> Option<Place> {
        let (start, code) = self.code.range(..=address).next_back()?;
        let runs = &code.places[..code.places.partition_point(|(offset, _)| start + *offset as usize <= address)];
        (address < start + code.size).then(|| runs.last().map_or(code.unit, |(_, place)| *place))
    }

    /// The part of a stack that lies outside the compiled function in which `inner` is.
    fn callers_of(&self, inner: Place, stack: Place) -> Place {
        let root = self.places.stack(inner).last().map(|root| &root.routine);
        self.places.stack(stack).find(|position| Some(&position.routine) == root).map_or(stack, |root| root.caller)
    }

    fn count_in(&mut self, stack: Place, routine: Routine, activity: Activity, periods: u64) {
        if periods > 0 {
            let place = self.places.of_routine(stack, routine);
            self.count(place, activity, periods);
        }
    }

    /// Outside any call, it is the command line that loads a chunk.
    fn count(&mut self, place: Place, activity: Activity, periods: u64) {
        let place = if place == NOWHERE { self.places.of_routine(NOWHERE, Routine::Compiler) } else { place };
        let activity = match self.places.get(place).map(|position| &position.routine) {
            Some(Routine::Library(_)) => Activity::Library,
            Some(Routine::Compiler) => Activity::Compiler,
            _ => activity,
        };
        *self.samples.entry((place, activity)).or_default() += periods;
    }

    fn note(&mut self, place: Place, note: Note) {
        if let Some((source, line)) = self.places.line(place) {
            *self.notes.entry((source, line, note)).or_default() += 1;
        }
    }
}

fn periods(ticks: &[Tick]) -> u64 {
    ticks.iter().map(|tick| u64::from(tick.periods)).sum()
}
