//! The threads that run the back end. All runtimes share them, and the first starts with the first hot unit.

use once_cell::sync::Lazy;
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, Condvar, Mutex, MutexGuard, Weak,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};
use trufa_pe::{Bailout, Code, Compiler, Ssa};

/// Dropping a frame state recurses through its scopes, of which there may be thousands.
const STACK_BYTES: usize = 16 << 20;
/// One guest thread cannot decode fast enough to feed more.
const MOST_THREADS: usize = 4;

pub struct Compiled {
    pub code: Result<Code, Bailout>,
    pub time: Duration,
}

/// Where the outcome will be. Dropping it makes the job stale.
#[derive(Default)]
pub struct Ticket(Arc<Slot>);

/// The right to bring a ticket its outcome.
pub struct Promise(Weak<Slot>);

#[derive(Default)]
struct Slot {
    outcome: Mutex<Option<Compiled>>,
    /// How often the guest has looked for the outcome, which is how hot the unit still is.
    looks: AtomicU64,
}

/// The jobs that wait.
struct Jobs<Job>(Vec<(Weak<Slot>, Job)>);

struct Queue {
    jobs: Jobs<(Compiler, Ssa)>,
    threads: usize,
    idle: usize,
}

static QUEUE: Mutex<Queue> = Mutex::new(Queue { jobs: Jobs(Vec::new()), threads: 0, idle: 0 });
static HAS_JOBS: Condvar = Condvar::new();
/// The guest keeps one core.
static THREADS: Lazy<usize> =
    Lazy::new(|| std::thread::available_parallelism().map_or(1, |cores| (cores.get() - 1).clamp(1, MOST_THREADS)));

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics under this lock")
}

/// How many jobs wait for each thread. Thresholds rise with it.
pub fn load() -> u64 {
    let queue = lock(&QUEUE);
    queue.jobs.load(queue.threads)
}

impl Promise {
    pub fn submit(self, compiler: Compiler, decoded: Result<Ssa, Bailout>) {
        let ssa = match decoded {
            Ok(ssa) => ssa,
            Err(bailout) => return self.refuse(bailout),
        };
        let mut queue = lock(&QUEUE);
        if queue.idle == 0 && queue.threads < *THREADS {
            let thread = std::thread::Builder::new().name("trufa-compiler".into()).stack_size(STACK_BYTES);
            queue.threads += usize::from(thread.spawn(work).is_ok());
        }
        if queue.threads == 0 {
            return self.refuse(Bailout::Memory("the compiler's thread cannot start".into()));
        }
        queue.jobs.0.push((self.0, (compiler, ssa)));
        HAS_JOBS.notify_one();
    }

    fn refuse(self, bailout: Bailout) {
        if let Some(slot) = self.0.upgrade() {
            *lock(&slot.outcome) = Some(Compiled { code: Err(bailout), time: Duration::ZERO });
        }
    }
}

fn work() {
    let mut queue = lock(&QUEUE);
    loop {
        if let Some((slot, (compiler, ssa))) = queue.jobs.take_hottest() {
            drop(queue);
            let compiled = compile(compiler, ssa);
            *lock(&slot.outcome) = Some(compiled);
            queue = lock(&QUEUE);
        } else {
            queue.idle += 1;
            queue = HAS_JOBS.wait(queue).expect("nothing panics under this lock");
            queue.idle -= 1;
        }
    }
}

pub fn compile(compiler: Compiler, ssa: Ssa) -> Compiled {
    let started = Instant::now();
    let code = catch_unwind(AssertUnwindSafe(|| compiler.compile(ssa)));
    Compiled {
        code: code.unwrap_or_else(|_| Err(Bailout::Internal("the back end panicked".into()))),
        time: started.elapsed(),
    }
}

impl<Job> Jobs<Job> {
    /// A stale job will cost no thread any time.
    fn load(&self, threads: usize) -> u64 {
        (self.0.iter().filter(|(slot, _)| slot.strong_count() > 0).count() / threads.max(1)) as u64
    }

    /// Drops the stale ones on the way.
    fn take_hottest(&mut self) -> Option<(Arc<Slot>, Job)> {
        self.0.retain(|(slot, _)| slot.strong_count() > 0);
        let slots = self.0.iter().enumerate().rev().filter_map(|(index, (slot, _))| Some((index, slot.upgrade()?)));
        let (index, slot) = slots.max_by_key(|(_, slot)| slot.looks.load(Relaxed))?;
        Some((slot, self.0.remove(index).1))
    }
}

impl Ticket {
    pub fn promise(&self) -> Promise {
        Promise(Arc::downgrade(&self.0))
    }

    pub fn look(&self) -> Option<Compiled> {
        self.0.looks.fetch_add(1, Relaxed);
        lock(&self.0.outcome).take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hottest_job_is_served_first_and_a_stale_one_never() {
        let mut tickets: Vec<Ticket> = (0..4).map(|_| Ticket::default()).collect();
        let mut jobs = Jobs(tickets.iter().map(|ticket| Arc::downgrade(&ticket.0)).zip("abcd".chars()).collect());
        [2, 2, 3, 3, 3].into_iter().for_each(|index| _ = tickets[index].look());
        tickets.pop();
        assert_eq!(std::iter::from_fn(|| Some(jobs.take_hottest()?.1)).collect::<String>(), "cab");
    }

    #[test]
    fn the_load_is_the_live_jobs_for_each_thread() {
        let mut tickets: Vec<Ticket> = (0..4).map(|_| Ticket::default()).collect();
        let jobs = Jobs(tickets.iter().map(|ticket| (Arc::downgrade(&ticket.0), ())).collect());
        assert_eq!([1, 2, 5].map(|threads| jobs.load(threads)), [4, 2, 0]);
        tickets.truncate(1);
        assert_eq!(jobs.load(1), 1);
    }
}
