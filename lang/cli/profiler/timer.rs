//! The signal that interrupts the program, and notes which instruction it was at.
#![allow(unsafe_code, reason = "installs a signal handler, which reads the interrupted registers")]

use crate::runtime::Vm;
use std::{
    io,
    ptr::null_mut,
    sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize, Ordering::SeqCst},
    time::Duration,
};
use trufa_truffle::Place;

/// In a virtual machine a tick costs some 25 µs, which is most of what sampling costs.
pub const PERIOD: Duration = Duration::from_millis(4);
/// Ticks beyond so many between two samples count as the last of them.
const MOST_WAITING: usize = 64;

/// Compiled code stores the place of each call here.
pub static LAST_CALL: AtomicU32 = AtomicU32::new(0);

static VM: AtomicPtr<Vm> = AtomicPtr::new(null_mut());
/// A ring of addresses and last calls. The handler runs on the reader's thread, and alone moves `WRITTEN`.
static WAITING: [(AtomicUsize, AtomicU32); MOST_WAITING] =
    [const { (AtomicUsize::new(0), AtomicU32::new(0)) }; MOST_WAITING];
static WRITTEN: AtomicUsize = AtomicUsize::new(0);
static READ: AtomicUsize = AtomicUsize::new(0);
/// The periods that have passed since the ring was last emptied, and how many of them pass without a tick.
static PERIODS: AtomicU32 = AtomicU32::new(0);
static SKIPPED: AtomicU32 = AtomicU32::new(0);

/// Where the program was, for so many periods.
pub struct Tick {
    pub address: usize,
    pub last_call: Place,
    pub periods: u32,
}

/// It runs on the clock on the wall, so that waiting counts, until it is dropped. A process has one at a time.
pub struct Timer(libc::timer_t);

impl Timer {
    /// Interrupts the calling thread, and asks the state for a sample each time.
    pub fn start(vm: &'static Vm) -> io::Result<Timer> {
        VM.store(std::ptr::from_ref(vm).cast_mut(), SeqCst);
        let period = libc::timespec { tv_sec: 0, tv_nsec: PERIOD.subsec_nanos().into() };
        let check = |status| if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) };
        // SAFETY: zeroes are valid for both structures, the handler touches only atomics, and every pointer is to a
        // local that outlives its call.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = tick as extern "C" fn(_, _, _) as libc::sighandler_t;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART | libc::SA_ONSTACK;
            check(libc::sigaction(libc::SIGPROF, &action, null_mut()))?;

            let (mut event, mut id): (libc::sigevent, _) = (std::mem::zeroed(), null_mut());
            (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, libc::SIGPROF);
            event.sigev_notify_thread_id = libc::gettid();
            check(libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut id))?;
            let (timer, setting) = (Timer(id), libc::itimerspec { it_interval: period, it_value: period });
            check(libc::timer_settime(id, 0, &setting, null_mut())).map(|()| timer)
        }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        VM.store(null_mut(), SeqCst);
        // SAFETY: `start` made the timer, and nothing else deletes it.
        unsafe { libc::timer_delete(self.0) };
    }
}

/// Empties the ring. The periods that were skipped count as its first tick, and those that overflowed it as its last.
pub fn take_ticks() -> Vec<Tick> {
    let tick = |index: usize| {
        let (address, last_call) = &WAITING[index % MOST_WAITING];
        Tick { address: address.load(SeqCst), last_call: last_call.load(SeqCst), periods: 1 }
    };
    let (first, end) = (READ.load(SeqCst), WRITTEN.load(SeqCst));
    let mut ticks: Vec<Tick> = (first..end).map(tick).collect();
    if let Some(last) = ticks.len().checked_sub(1) {
        let others = PERIODS.swap(0, SeqCst).saturating_sub(ticks.len() as u32);
        let skipped = others.min(SKIPPED.load(SeqCst));
        ticks[0].periods += skipped;
        ticks[last].periods += others - skipped;
    }
    READ.store(end, SeqCst);
    ticks
}

/// After each sample, so many periods pass without a tick.
pub fn skip(periods: u32) {
    SKIPPED.store(periods, SeqCst);
}

extern "C" fn tick(_: libc::c_int, _: *mut libc::siginfo_t, context: *mut libc::c_void) {
    // SAFETY: the command never frees its state. The kernel passes the interrupted context.
    let (Some(vm), context) = (unsafe { (VM.load(SeqCst).as_ref(), &*context.cast::<libc::ucontext_t>()) }) else {
        return;
    };
    if PERIODS.fetch_add(1, SeqCst) < SKIPPED.load(SeqCst) {
        return;
    }
    let index = WRITTEN.load(SeqCst);
    if index - READ.load(SeqCst) < MOST_WAITING {
        let (address, last_call) = &WAITING[index % MOST_WAITING];
        address.store(instruction_address(context), SeqCst);
        last_call.store(LAST_CALL.load(SeqCst), SeqCst);
        WRITTEN.store(index + 1, SeqCst);
    }
    vm.request_sample();
}

/// Without it, time in compiled code goes to that code's last call.
fn instruction_address(context: &libc::ucontext_t) -> usize {
    cfg_select! {
        target_arch = "x86_64" => { context.uc_mcontext.gregs[libc::REG_RIP as usize] as usize }
        target_arch = "aarch64" => { context.uc_mcontext.pc as usize }
        _ => { 0 }
    }
}
