//! Decoding in slices, so that no pause of the guest is long.
//!
//! The decoder runs on a stack of its own. When its time is up it stops at the next marked site, and the guest runs for
//! at least as long. That is as safe as waiting for the back end: the constants that the decoder holds are those that a
//! frame state there would hold, and it goes no further once an assumption has failed or the unit has gone.

use super::{Compilation, Journal};
use crate::{Event, Runtime, stack::large};
use corosensei::{Coroutine, stack::DefaultStack};
use std::{
    cell::Cell,
    rc::Rc,
    time::{Duration, Instant},
};

/// In seconds. No decoding takes this long, and any clock can add it.
const LONGEST_SLICE: f64 = 3600.0;

/// One runtime decodes one unit at a time.
#[derive(Default)]
pub struct Slices {
    under_way: Cell<Option<Decoding>>,
    rests_until: Cell<Option<Instant>>,
}

/// It is resumed with the time at which to stop.
struct Decoding {
    coroutine: Coroutine<Instant, (), (), DefaultStack>,
    compilation: Rc<Compilation>,
}

impl Slices {
    /// Runs the first slice. `decode` is given a function to call wherever it may stop, which says whether to go on.
    pub fn start(
        &self,
        runtime: &Runtime,
        compilation: Rc<Compilation>,
        decode: impl FnOnce(&dyn Fn() -> bool) + 'static,
    ) {
        let watched = Rc::clone(&compilation);
        let coroutine = Coroutine::with_stack(*large::take(), move |yielder, deadline| {
            let deadline = Cell::new(deadline);
            decode(&|| {
                if Instant::now() >= deadline.get() {
                    deadline.set(yielder.suspend(()));
                }
                !watched.is_retired()
            });
        });
        self.run(runtime, Decoding { coroutine, compilation });
    }

    /// Runs a slice, if one is due. Says whether another decoding may start now.
    pub fn advance(&self, runtime: &Runtime) -> bool {
        if self.rests_until.get().is_some_and(|end| Instant::now() < end) {
            return false;
        }
        self.under_way.take().map(|decoding| self.run(runtime, decoding)).is_none()
    }

    fn run(&self, runtime: &Runtime, mut decoding: Decoding) {
        let (started, seconds) = (Instant::now(), runtime.journal.options.tuning.slice);
        decoding
            .coroutine
            .resume(started + Duration::try_from_secs_f64(seconds.min(LONGEST_SLICE)).unwrap_or_default());
        let pause = started.elapsed();
        runtime.journal.note_pause(pause);
        self.rests_until.set(Some(Instant::now() + pause));
        if decoding.coroutine.done() {
            large::give_back(Box::new(decoding.coroutine.into_stack()));
        } else {
            self.under_way.set(Some(decoding));
        }
    }
}

impl Drop for Slices {
    fn drop(&mut self) {
        if let Some(Decoding { mut coroutine, compilation }) = self.under_way.take() {
            compilation.detach();
            coroutine.resume(Instant::now());
        }
    }
}

impl Journal {
    /// The guest has waited so long for the decoder.
    pub(super) fn note_pause(&self, time: Duration) {
        self.count(|statistics| statistics.note_pause(time));
        self.tell(Event::Decoded { time });
    }
}
