//! Requests from other threads, at once or at a set time. All runtimes share one thread for the alarms.
#![allow(unsafe_code, reason = "shares the atomics of a safepoint for as long as its runtime lives")]

use crate::{Runtime, Safepoint};
use std::{
    collections::BTreeMap,
    sync::{Arc, Condvar, Mutex, MutexGuard, Weak},
    time::{Duration, Instant},
};

/// A request that races with a change of stack is not seen at entries, so it is repeated after this long.
const ECHO: Duration = Duration::from_millis(1);
/// The alarms of runtimes that are gone are dropped once there are this many, and then whenever they have doubled.
const FEWEST_PRUNED: usize = 64;

/// Makes requests of a runtime's safepoint. It may outlive the runtime, and then does nothing.
#[derive(Clone)]
pub struct Remote(Arc<Link>);

struct Link(Mutex<Option<&'static Safepoint>>);

// SAFETY: other threads call only `Safepoint::request`, which touches atomics, and the runtime cuts the link as it goes.
unsafe impl Send for Link {}
// SAFETY: as above.
unsafe impl Sync for Link {}

struct Alarms {
    /// The bits to request of whom, by time and then by number.
    waiting: BTreeMap<(Instant, u64), (Weak<Link>, usize)>,
    count: u64,
    prune_at: usize,
    has_thread: bool,
}

static ALARMS: Mutex<Alarms> =
    Mutex::new(Alarms { waiting: BTreeMap::new(), count: 0, prune_at: FEWEST_PRUNED, has_thread: false });
static HAS_CHANGED: Condvar = Condvar::new();

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics under this lock")
}

impl Runtime {
    /// The way to this runtime's safepoint from other threads.
    pub fn remote(&'static self) -> &'static Remote {
        self.remote.get_or_init(|| Remote(Arc::new(Link(Mutex::new(Some(&self.safepoint))))))
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.remote.get().inspect(|remote| *lock(&remote.0.0) = None);
    }
}

impl Remote {
    /// Makes the next poll stop.
    pub fn request(&self, bits: usize) {
        self.0.request(bits);
        _ = self.request_at(Instant::now() + ECHO, 0);
    }

    /// Makes the first poll after that time stop. Fails if the alarms' thread cannot start.
    pub fn request_at(&self, time: Instant, bits: usize) -> std::io::Result<()> {
        let mut alarms = lock(&ALARMS);
        if !alarms.has_thread {
            std::thread::Builder::new().name("trufa-alarms".into()).spawn(ring)?;
            alarms.has_thread = true;
        }
        alarms.add(time, Arc::downgrade(&self.0), bits);
        if alarms.waiting.first_key_value().is_some_and(|((first, _), _)| *first == time) {
            HAS_CHANGED.notify_one();
        }
        Ok(())
    }
}

impl Link {
    fn request(&self, bits: usize) {
        lock(&self.0).inspect(|safepoint| safepoint.request(bits));
    }
}

impl Alarms {
    fn add(&mut self, time: Instant, link: Weak<Link>, bits: usize) {
        if self.waiting.len() >= self.prune_at {
            self.waiting.retain(|_, (link, _)| link.strong_count() > 0);
            self.prune_at = FEWEST_PRUNED.max(2 * self.waiting.len());
        }
        self.count += 1;
        self.waiting.insert((time, self.count), (link, bits));
    }
}

fn ring() {
    let mut alarms = lock(&ALARMS);
    loop {
        let now = Instant::now();
        match alarms.waiting.first_entry() {
            Some(alarm) if alarm.key().0 <= now => {
                let (link, bits) = alarm.remove();
                if link.upgrade().inspect(|link| link.request(bits)).is_some() && bits != 0 {
                    alarms.add(now + ECHO, link, 0);
                }
            }
            next => {
                let pause = next.map_or(Duration::MAX, |alarm| alarm.key().0 - now);
                alarms = HAS_CHANGED.wait_timeout(alarms, pause).expect("nothing panics under this lock").0;
            }
        }
    }
}
