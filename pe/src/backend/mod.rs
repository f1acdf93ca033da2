//! From SSA to machine code, through Cranelift.

#[cfg(feature = "jit")]
mod calls;
#[cfg(feature = "jit")]
mod exits;
#[cfg(feature = "jit")]
mod lower;
#[cfg(feature = "jit")]
mod module;
#[cfg(feature = "jit")]
mod operations;
#[cfg(feature = "jit")]
mod representation;
#[cfg(feature = "jit")]
mod roots;
#[cfg(feature = "jit")]
mod trampoline;

use crate::{Bailout, Native, Observer, Place, Ssa, deopt::Tables};
#[cfg(feature = "jit")]
use module::Module;
use std::rc::Rc;

/// Settings for the back end.
#[derive(Clone, Copy, Debug, Default)]
pub struct Compiler {
    /// Run our verifier and Cranelift's.
    pub verify: bool,
    /// Keep the [`Listings`].
    pub list: bool,
}

/// The stages of one compilation as text.
#[derive(Clone, Debug, Default)]
pub struct Listings {
    /// The optimized SSA graph.
    pub graph: String,
    /// Cranelift's input.
    pub clif: String,
    /// The machine code.
    pub assembly: String,
}

/// Machine code for a root function. Dropping it frees the code, so no activation of it may be left.
pub struct Code {
    entry: Native,
    size: usize,
    tables: Box<Tables>,
    listings: Option<Listings>,
    places: Vec<(u32, Place)>,
    #[cfg(feature = "jit")]
    _module: Module,
}

// SAFETY: the only thing in it that is bound to a thread is the observer, which `observe` takes on the condition that
// the code stays on that thread.
#[allow(unsafe_code)]
unsafe impl Send for Code {}

impl Compiler {
    /// Optimizes and lowers a graph. This reads none of the guest's memory, so any thread may do it.
    #[cfg(feature = "jit")]
    pub fn compile(self, mut ssa: Ssa) -> Result<Code, Bailout> {
        ssa.optimize();
        if self.verify {
            ssa.verify()?;
        }
        let mut tables = Box::<Tables>::default();
        let mut module = Module::new(self.verify)?;
        let function = lower::lower(&ssa, &module, &mut tables)?;
        tables.states.shrink();
        let texts = self.list.then(|| (ssa.to_string(), function.display().to_string()));
        drop(ssa);
        let defined = module.define(function, self.list)?;
        let listings = texts.map(|(graph, clif)| Listings { graph, clif, assembly: defined.assembly });
        // SAFETY: `lower` gives the function the shared convention.
        #[allow(unsafe_code)]
        let entry = unsafe { Native::at(defined.address) };
        Ok(Code { entry, size: defined.size, tables, listings, places: defined.places, _module: module })
    }

    /// Refuses, since the `jit` feature is off.
    #[cfg(not(feature = "jit"))]
    pub fn compile(self, _: Ssa) -> Result<Code, Bailout> {
        Err(Bailout::Internal("this build has no code generator".into()))
    }
}

impl Code {
    /// It takes the root's arguments, and ignores those that were constant.
    pub fn entry(&self) -> Native {
        self.entry
    }

    /// Bytes of machine code.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Where they start.
    pub fn address(&self) -> usize {
        self.entry.address() as usize
    }

    /// The offset at which each run of code from one place starts, in order.
    pub fn places(&self) -> &[(u32, Place)] {
        &self.places
    }

    /// Gives away the listings, if the compiler was asked to keep them.
    pub fn take_listings(&mut self) -> Option<Listings> {
        self.listings.take()
    }

    /// Sets the observer, once.
    ///
    /// # Safety
    /// From now on the code moves to another thread only together with everything else that shares the observer.
    #[allow(unsafe_code)]
    pub unsafe fn observe(&self, observer: Rc<dyn Observer>) {
        self.tables.observer.get_or_init(|| observer);
    }

    /// Starts a search for activations, which [`Code::is_in_use`] answers.
    pub fn clear_sightings(&self) {
        self.tables.was_seen.set(false);
    }

    /// Whether a [`Suspension`](crate::Suspension) of it was seen since the search began, or one is being finished.
    pub fn is_in_use(&self) -> bool {
        self.tables.was_seen.get() || self.tables.resuming.get() > 0
    }
}
