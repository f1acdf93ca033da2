//! The options and the counts, which code still reaches while its runtime is being dropped.

use crate::{Event, Options, Statistics, Thinning};
use std::{
    cell::{Cell, RefCell},
    io::Write,
    sync::atomic::AtomicU32,
};

type Listener = Box<dyn Fn(&Event)>;

pub struct Journal {
    pub options: Options,
    pub statistics: RefCell<Statistics>,
    /// Under stress, compiled code counts this down at each branch.
    pub branches_until_stress: Cell<u64>,
    pub stress: Thinning,
    /// The host wants nothing compiled for now.
    pub is_delayed: Cell<bool>,
    pub listeners: RefCell<Vec<Listener>>,
    /// There is one if the runtime is sampled.
    pub last_call: Cell<Option<&'static AtomicU32>>,
}

impl Journal {
    pub fn new(options: Options) -> Journal {
        let stress = Thinning::default();
        Journal {
            options: if cfg!(feature = "jit") { options } else { Options { jit: crate::Jit::Off, ..options } },
            is_delayed: Cell::new(false),
            listeners: RefCell::default(),
            last_call: Cell::new(None),
            statistics: RefCell::default(),
            branches_until_stress: Cell::new(stress.next_interval()),
            stress,
        }
    }

    pub fn count(&self, update: impl FnOnce(&mut Statistics)) {
        update(&mut self.statistics.borrow_mut());
    }

    pub fn tell(&self, event: Event) {
        self.listeners.borrow().iter().for_each(|listener| listener(&event));
    }

    /// A closed standard error must not stop the guest.
    pub fn print(&self, is_wanted: bool, text: impl FnOnce() -> String) {
        if is_wanted {
            _ = writeln!(std::io::stderr(), "{}", text());
        }
    }
}
