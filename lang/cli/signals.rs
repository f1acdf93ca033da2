//! Ctrl-C and closed pipes.
#![allow(unsafe_code, reason = "the safe wrappers cannot give a signal its earlier action back")]

use crate::runtime::Request;
use std::{
    ptr::null_mut,
    sync::atomic::{AtomicPtr, AtomicUsize, Ordering::SeqCst},
};
use trufa_truffle::Safepoint;

/// What Ctrl-C requests, and of whom.
static REQUEST: AtomicUsize = AtomicUsize::new(0);
static SAFEPOINT: AtomicPtr<Safepoint> = AtomicPtr::new(null_mut());
/// How many threads are in the handler.
static HANDLERS: AtomicUsize = AtomicUsize::new(0);

/// Rust ignores the signal, and then a program that does not check its writes would run on for nobody.
pub fn end_on_closed_pipe() {
    replace_action(libc::SIGPIPE, &action(libc::SIG_DFL, 0));
}

/// While `run` runs, Ctrl-C raises an error at the next poll. A second one ends the process, in case none comes.
pub fn interruptible<R>(safepoint: &'static Safepoint, run: impl FnOnce() -> R) -> R {
    requesting(safepoint, Request::Signal, libc::SA_RESETHAND, run)
}

/// While `run` runs, each Ctrl-C starts a halt.
pub fn halting<R>(safepoint: &'static Safepoint, run: impl FnOnce() -> R) -> R {
    requesting(safepoint, Request::Interrupt, 0, run)
}

/// A system call that the signal interrupts fails. Ctrl-C stays with whoever has it already.
fn requesting<R>(safepoint: &'static Safepoint, request: Request, flags: libc::c_int, run: impl FnOnce() -> R) -> R {
    /// It is put back on a panic too, since the safepoint may not outlive that.
    struct Earlier(libc::sigaction);

    impl Drop for Earlier {
        fn drop(&mut self) {
            replace_action(libc::SIGINT, &self.0);
            SAFEPOINT.store(null_mut(), SeqCst);
            while HANDLERS.load(SeqCst) > 0 {
                std::thread::yield_now();
            }
        }
    }

    let is_ours =
        SAFEPOINT.compare_exchange(null_mut(), std::ptr::from_ref(safepoint).cast_mut(), SeqCst, SeqCst).is_ok();
    let _earlier = is_ours.then(|| {
        REQUEST.store(request as usize, SeqCst);
        Earlier(replace_action(libc::SIGINT, &action(interrupt as extern "C" fn(_) as libc::sighandler_t, flags)))
    });
    run()
}

extern "C" fn interrupt(_: libc::c_int) {
    HANDLERS.fetch_add(1, SeqCst);
    // SAFETY: the pointer is null or that of a state whose `requesting` waits for us, and `request` touches only atomics.
    unsafe { SAFEPOINT.load(SeqCst).as_ref() }.inspect(|safepoint| safepoint.request(REQUEST.load(SeqCst)));
    HANDLERS.fetch_sub(1, SeqCst);
}

fn action(handler: libc::sighandler_t, flags: libc::c_int) -> libc::sigaction {
    // SAFETY: zeroes are a valid action with an empty mask.
    let mut action: libc::sigaction = unsafe { std::mem::zeroed() };
    (action.sa_sigaction, action.sa_flags) = (handler, flags);
    action
}

fn replace_action(signal: libc::c_int, new: &libc::sigaction) -> libc::sigaction {
    let mut old = action(libc::SIG_DFL, 0);
    // SAFETY: an action is the default, one that was there before, or our handler, which is safe in a signal.
    unsafe { libc::sigaction(signal, new, &mut old) };
    old
}
