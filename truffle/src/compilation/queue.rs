//! The thread that runs the back end. All runtimes share it, and it starts with the first hot unit.

use once_cell::sync::Lazy;
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, Weak, mpsc},
    time::{Duration, Instant},
};
use trufa_pe::{Bailout, Code, Compiler, Ssa};

/// Dropping a frame state recurses through its scopes, of which there may be thousands.
const STACK_BYTES: usize = 16 << 20;

pub struct Compiled {
    pub code: Result<Code, Bailout>,
    pub time: Duration,
}

/// Where the outcome will be. Dropping it cancels a job that has not started.
pub struct Ticket(Arc<Mutex<Option<Compiled>>>);

type Job = (Compiler, Ssa, Weak<Mutex<Option<Compiled>>>);

static JOBS: Lazy<mpsc::Sender<Job>> = Lazy::new(|| {
    let (sender, jobs) = mpsc::channel::<Job>();
    let work = move || {
        for (compiler, ssa, ticket) in jobs {
            if let Some(ticket) = ticket.upgrade() {
                Ticket(ticket).fill(compile(compiler, ssa));
            }
        }
    };
    // Without a thread the receiver is gone, and every job is refused.
    _ = std::thread::Builder::new().name("trufa-compiler".into()).stack_size(STACK_BYTES).spawn(work);
    sender
});

pub fn submit(compiler: Compiler, ssa: Ssa) -> Ticket {
    let ticket = Ticket(Arc::default());
    if JOBS.send((compiler, ssa, Arc::downgrade(&ticket.0))).is_err() {
        ticket.fill(Compiled {
            code: Err(Bailout::Memory("the compiler's thread cannot start".into())),
            time: Duration::ZERO,
        });
    }
    ticket
}

pub fn compile(compiler: Compiler, ssa: Ssa) -> Compiled {
    let started = Instant::now();
    let code = catch_unwind(AssertUnwindSafe(|| compiler.compile(ssa)));
    Compiled {
        code: code.unwrap_or_else(|_| Err(Bailout::Internal("the back end panicked".into()))),
        time: started.elapsed(),
    }
}

impl Ticket {
    pub fn take(&self) -> Option<Compiled> {
        self.0.lock().expect("nothing panics under this lock").take()
    }

    fn fill(&self, compiled: Compiled) {
        *self.0.lock().expect("nothing panics under this lock") = Some(compiled);
    }
}
