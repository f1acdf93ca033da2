//! The tables that describe a stopped activation of compiled code, and their two readers.
//!
//! Each activation has a *record* in its stack frame. Before a safepoint or an exit, the code stores there the values
//! of the frame state, and in the first word the address of the [`Site`], with the low bit set.

use super::{
    encoding::{State, States},
    evaluator,
    rebuild::Rebuilt,
};
use crate::{
    ssa::{Reason, Value},
    subset::native::{MOST_WORDS, Pair, RESULT_REGISTERS},
};
use cranelift_entity::SecondaryMap;
use hashbrown::HashMap;
use std::{
    cell::{Cell, OnceCell, RefCell},
    rc::Rc,
};

/// Is told what becomes of one piece of code.
pub trait Observer {
    /// An activation is leaving the code.
    fn depart(&self, departure: &Departure);
    /// An activation has been pinned, so the code's invalidation flag must be set now.
    fn invalidate(&self);
}

/// An exit that is being taken.
pub struct Departure {
    /// Why.
    pub reason: Reason,
    /// The innermost graph under way.
    pub function: &'static str,
    /// The last [`annotate`](crate::annotate)d constant, or zero.
    pub annotation: u64,
}

/// What all the sites of one piece of code share.
#[derive(Default)]
pub struct Tables {
    /// The word of the record for each value that a safepoint needs. It keeps that word for good.
    pub slots: SecondaryMap<Value, u32>,
    /// Where the words start that only exits use.
    pub first_exit_slot: usize,
    pub states: States,
    #[expect(clippy::vec_box, reason = "the code holds their addresses")]
    pub sites: Vec<Box<Site>>,
    pub observer: OnceCell<Rc<dyn Observer>>,
    /// Activations that are being finished by the evaluator, and will return through the code.
    pub resuming: Cell<usize>,
    pub was_seen: Cell<bool>,
    /// By the address of the record.
    pinned: RefCell<HashMap<usize, Rebuilt>>,
}

/// A safepoint or an exit.
pub struct Site {
    pub tables: *const Tables,
    pub state: State,
    pub reason: Reason,
    /// The values that an exit stores itself, in order.
    pub own: Box<[Value]>,
}

impl Site {
    pub fn tables(&self) -> &Tables {
        // SAFETY: the tables own the site.
        unsafe { &*self.tables }
    }

    pub fn slot(&self, value: Value) -> usize {
        let tables = self.tables();
        self.own.binary_search(&value).map_or(tables.slots[value] as usize, |index| tables.first_exit_slot + index)
    }
}

/// Finishes an activation that has taken an exit, and gives the result of its root.
pub unsafe extern "C" fn resume(record: *const u64, buffer: *mut u64) -> Pair {
    // SAFETY: the code calls this with its own record, filled for the site that the record names. The frame state has
    // every live register. The buffer is the one that the code was given, if its result needs one.
    unsafe {
        let site = &*((record.read() & !1) as *const Site);
        let (tables, state) = (site.tables(), &site.state);
        tables.resuming.update(|count| count + 1);
        let mut rebuilt = tables.pinned.borrow_mut().remove(&(record as usize)).unwrap_or_default();
        let mut scopes = Vec::new();
        for scope in tables.states.scopes(state) {
            let mut registers = vec![0; scope.graph.kinds.len()];
            for (register, word) in scope.graph.live.before(scope.position()).iter().zip(tables.states.words(scope)) {
                registers[*register as usize] = rebuilt.word(site, record, word);
            }
            scopes.push((scope, registers));
        }
        if let Some(observer) = tables.observer.get() {
            let function = scopes[0].0.graph.function.name;
            observer.depart(&Departure { reason: site.reason, function, annotation: state.annotation });
        }

        let mut result = [0; MOST_WORDS];
        let mut words = 0;
        for (index, (scope, mut registers)) in scopes.into_iter().enumerate() {
            if index > 0 {
                let destinations = scope.graph.code[scope.position() - 1].results();
                destinations.iter().zip(result).for_each(|(register, word)| registers[*register as usize] = word);
            }
            result = evaluator::run(scope.graph, scope.position(), &mut registers);
            words = scope.graph.function.result.words();
        }
        for (index, word) in result.iter().enumerate().take(words).skip(RESULT_REGISTERS) {
            buffer.add(index).write(*word);
        }
        tables.resuming.update(|count| count - 1);
        Pair(result[0], result[1])
    }
}

/// An activation of compiled code that waits for a call to return.
pub struct Suspension<'a> {
    record: *const u64,
    site: &'a Site,
    rebuilt: Rebuilt,
}

impl Suspension<'_> {
    /// Looks at a word of [`Kind::Activation`](crate::Kind) that a callee was given. The client's own activations must
    /// start with an even word.
    ///
    /// # Safety
    /// The word is such an address, and the call is still under way for as long as the answer is used.
    pub unsafe fn at(activation: usize) -> Option<Self> {
        let record = activation as *const u64;
        // SAFETY: as the caller promises, and an odd word names a site of running code.
        let site = unsafe { (record.read() & 1 == 1).then(|| &*((record.read() & !1) as *const Site))? };
        site.tables().was_seen.set(true);
        Some(Suspension { record, site, rebuilt: Rebuilt::default() })
    }

    /// The activation that the graph's source passed. Unless pinned, what it leads to are copies. The frames among them
    /// last as long as this suspension does.
    pub fn activation(&mut self) -> usize {
        let mut pinned = self.site.tables().pinned.borrow_mut();
        let rebuilt = pinned.get_mut(&(self.record as usize)).unwrap_or(&mut self.rebuilt);
        // SAFETY: the activation is stopped at this site, as `at` was promised.
        unsafe { rebuilt.word(self.site, self.record, self.site.tables().states.activation(&self.site.state)) as usize }
    }

    /// Makes the copies the real thing: the activation will leave the code as its call returns, and go on with them.
    /// That call must be of a boundary that may invalidate.
    pub fn pin(&mut self) {
        let tables = self.site.tables();
        tables.pinned.borrow_mut().entry(self.record as usize).or_insert_with(|| std::mem::take(&mut self.rebuilt));
        tables.observer.get().expect("code that can be invalidated has an observer").invalidate();
    }

    /// Whether this is the address of a frame that is only a copy.
    pub fn is_copy(&self, frame: usize) -> bool {
        self.rebuilt.has_frame(frame)
    }

    /// The addresses of the heap objects that are only copies. Each is given once.
    pub fn take_copies(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.rebuilt.unreported)
    }

    /// Whether a copy was made of anything but a frame.
    pub fn has_copied_objects(&self) -> bool {
        self.rebuilt.has_objects()
    }
}
