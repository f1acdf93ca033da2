//! Ctrl-C and closed pipes.
#![allow(unsafe_code, reason = "the safe wrappers cannot give a signal its default action back")]

use crate::runtime::Request;
use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};
use trufa_truffle::Safepoint;

static SAFEPOINT: AtomicPtr<Safepoint> = AtomicPtr::new(std::ptr::null_mut());

/// Rust ignores the signal, and then a program that does not check its writes would run on for nobody.
pub fn end_on_closed_pipe() {
    set_action(libc::SIGPIPE, libc::SIG_DFL);
}

/// While `run` runs, Ctrl-C raises an error at the next poll. A second one ends the process, in case none comes.
pub fn interruptible<R>(safepoint: &'static Safepoint, run: impl FnOnce() -> R) -> R {
    SAFEPOINT.store(std::ptr::from_ref(safepoint).cast_mut(), SeqCst);
    set_action(libc::SIGINT, interrupt as extern "C" fn(_) as libc::sighandler_t);
    let result = run();
    set_action(libc::SIGINT, libc::SIG_DFL);
    result
}

extern "C" fn interrupt(_: libc::c_int) {
    // SAFETY: the pointer was stored before the handler was installed, and `request` touches only atomics.
    unsafe { &*SAFEPOINT.load(SeqCst) }.request(Request::Signal as usize);
}

/// The action is taken once, and a system call that it interrupts fails.
fn set_action(signal: libc::c_int, handler: libc::sighandler_t) {
    // SAFETY: zeroes are a valid action with an empty mask, and the only handler is safe in a signal.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (handler, libc::SA_RESETHAND);
        libc::sigaction(signal, &action, std::ptr::null_mut());
    }
}
