//! What a function and a loop have in common: being interpreted, waiting for code, running it, and losing it.
#![allow(unsafe_code, reason = "hands the decoder the addresses of a tree")]

use super::{
    Compilation, Journal,
    plugins::Steering,
    queue::{self, Compiled, Ticket},
};
use crate::{CallTarget, DirectCall, Jit, Language, Runtime};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    time::Instant,
};
use trufa_pe::{Bailout, Compiler, Function, Native, Ssa, decode};

/// While the back end works, the interpreter looks for the code each time it has gathered this much heat.
const HEAT_BETWEEN_LOOKS: u64 = 256;
/// The threshold doubles with every so many invalidations, so that a function which keeps failing costs ever less.
const INVALIDATIONS_PER_DOUBLING: u32 = 3;
const NEVER: u64 = u64::MAX / 2;

pub struct Unit {
    /// The code, or else the interpreter.
    pub entry: Cell<Native>,
    /// The call site that a compilation's root is inlined at.
    pub entrance: DirectCall,
    interpreter: Native,
    patience: Cell<u64>,
    threshold: u64,
    invalidations: Cell<u32>,
    has_setback: Cell<bool>,
    status: RefCell<Status>,
}

enum Status {
    Interpreted,
    Queued(Rc<Compilation>, Ticket),
    Installed(Rc<Compilation>),
    GivenUp,
}

/// What to compile.
pub struct Request<'a, L: Language, Receiver> {
    /// A method of the receiver, which calls a function claimed as `root`.
    pub root: &'static Function,
    /// The substitute for that function, which takes a frame of the target as well.
    pub body: &'static Function,
    pub receiver: &'a Receiver,
    pub target: &'a CallTarget<L>,
    pub site: &'a L::Site,
    /// How often the interpreter has run the root, against which the counts of call sites are weighed.
    pub entries: u64,
}

impl Unit {
    /// A unit without a threshold is never compiled.
    pub fn new(runtime: &Runtime, interpreter: Native, threshold: Option<u64>, eager_threshold: u64) -> Unit {
        let threshold = match runtime.journal.options.jit {
            Jit::Off => None,
            Jit::On => threshold,
            Jit::Eager => threshold.map(|_| eager_threshold),
        };
        Unit {
            entry: Cell::new(interpreter),
            entrance: DirectCall::default(),
            interpreter,
            patience: Cell::new(threshold.unwrap_or(NEVER)),
            threshold: threshold.unwrap_or(NEVER),
            invalidations: Cell::new(0),
            has_setback: Cell::new(false),
            status: RefCell::new(if threshold.is_some() { Status::Interpreted } else { Status::GivenUp }),
        }
    }

    /// How much heat to gather before the next call of [`Unit::advance`].
    #[inline(always)]
    pub fn patience(&self) -> u64 {
        self.patience.get()
    }

    /// Whether code was lost since the last time this was asked. The tree must then be profiled afresh.
    pub fn take_setback(&self) -> bool {
        self.has_setback.take()
    }

    pub fn give_up(&self) {
        self.status.replace(Status::GivenUp);
        self.patience.set(NEVER);
    }

    /// Takes the next step towards having code. Says whether there is code now.
    pub fn advance<L: Language, Receiver>(&self, request: &Request<L, Receiver>) -> bool {
        let runtime = request.target.runtime;
        let finished = match &*self.status.borrow() {
            Status::Installed(_) => return true,
            Status::GivenUp => return false,
            Status::Queued(compilation, ticket) => match ticket.take() {
                Some(compiled) => Some((Rc::clone(compilation), compiled)),
                None => return false,
            },
            Status::Interpreted => None,
        };
        finished
            .or_else(|| self.start(request))
            .is_some_and(|(compilation, compiled)| self.install(runtime, compilation, compiled))
    }

    /// Gives the outcome, unless the queue is to bring it.
    fn start<L: Language, Receiver>(&self, request: &Request<L, Receiver>) -> Option<(Rc<Compilation>, Compiled)> {
        let (runtime, journal) = (request.target.runtime, &request.target.runtime.journal);
        let is_loop = !std::ptr::addr_eq(request.receiver, request.target);
        let name = format!("{} {}", if is_loop { "loop" } else { "function" }, L::describe(request.site));
        journal.print(journal.options.dump.tree, || format!("{name}\n{:#?}", request.target.root));
        let compilation = Compilation::new(self, journal, name, describe::<L>);

        let started = Instant::now();
        let decoded = runtime.on_large_stack(|| decode(request, &compilation));
        journal.count(|statistics| statistics.decoding += started.elapsed());

        let (dump, is_eager) = (journal.options.dump, journal.options.jit == Jit::Eager);
        let compiler = Compiler { verify: is_eager, list: dump.graph || dump.clif || dump.assembly };
        match decoded {
            Err(bailout) => Some((compilation, Compiled { code: Err(bailout), time: Default::default() })),
            Ok(ssa) if is_eager => Some((compilation, runtime.on_large_stack(|| queue::compile(compiler, ssa)))),
            Ok(ssa) => {
                self.status.replace(Status::Queued(compilation, queue::submit(compiler, ssa)));
                self.patience.set(HEAT_BETWEEN_LOOKS);
                None
            }
        }
    }

    /// An assumption that failed meanwhile has already taken the unit out of the queue.
    fn install(&self, runtime: &Runtime, compilation: Rc<Compilation>, compiled: Compiled) -> bool {
        let (journal, name) = (&runtime.journal, &compilation.name);
        journal.count(|statistics| statistics.lowering += compiled.time);
        let mut code = match compiled.code {
            Ok(code) => code,
            Err(bailout) => {
                assert!(
                    journal.options.jit != Jit::Eager || !matches!(bailout, Bailout::Internal(_)),
                    "{name}: {bailout}"
                );
                journal.count(|statistics| statistics.bailouts += 1);
                journal.print(journal.options.trace.compilation, || format!("bailed out of {name}: {bailout}"));
                compilation.detach();
                self.give_up();
                return false;
            }
        };
        if let Some(listings) = code.take_listings() {
            let dump = journal.options.dump;
            for (is_wanted, listing) in
                [(dump.graph, listings.graph), (dump.clif, listings.clif), (dump.assembly, listings.assembly)]
            {
                journal.print(is_wanted, || format!("{name}\n{listing}"));
            }
        }
        if !compilation.is_valid() {
            return false;
        }
        journal.print(journal.options.trace.compilation, || {
            format!("compiled {name}: {} bytes in {:.1?}", code.size(), compiled.time)
        });
        journal.count(|statistics| {
            statistics.compilations += 1;
            statistics.code_bytes += code.size();
        });
        // SAFETY: the runtime owns the code from here on, and everything that shares the compilation.
        unsafe { code.observe(compilation.clone()) };
        self.entry.set(code.entry());
        self.patience.set(0);
        self.has_setback.set(false);
        self.status.replace(Status::Installed(Rc::clone(&compilation)));
        runtime.code.borrow_mut().push((compilation, code));
        true
    }

    pub(super) fn lose_code(&self, journal: &Journal, name: &str, is_failure: bool) {
        self.entry.set(self.interpreter);
        self.has_setback.set(true);
        self.invalidations.update(|count| count + u32::from(is_failure));
        if self.invalidations.get() >= journal.options.policy.most_invalidations {
            journal
                .print(journal.options.trace.compilation, || format!("gave up on {name}: it keeps being invalidated"));
            return self.give_up();
        }
        self.status.replace(Status::Interpreted);
        self.patience.set(self.threshold << (self.invalidations.get() / INVALIDATIONS_PER_DOUBLING));
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        if let Status::Queued(compilation, _) | Status::Installed(compilation) = self.status.get_mut() {
            compilation.detach();
        }
    }
}

fn decode<L: Language, Receiver>(
    request: &Request<L, Receiver>,
    compilation: &Rc<Compilation>,
) -> Result<Ssa, Bailout> {
    let journal = &request.target.runtime.journal;
    let options = decode::Options {
        invalidated: Some(&raw const compilation.invalidated),
        stress_counter: journal.options.stress_deoptimization.then(|| journal.branches_until_stress.as_ptr()),
        ..decode::Options::default()
    };
    // SAFETY: the constants are the receiver and the context. The code is entered only through the receiver, and the
    // contract of `CallTarget::new` covers what the tree refers to. The runtime keeps the flag and the counter.
    unsafe { decode::decode(request.root, &mut Steering::new(request, compilation), &options) }
}

/// Names a site that was given to `Frame::mark`.
pub(super) fn describe<L: Language>(annotation: u64) -> String {
    // SAFETY: only `Frame::mark` annotates, with a site of a tree that is being decoded or run.
    unsafe { (annotation as *const L::Site).as_ref() }.map_or_else(|| "its entry".into(), L::describe)
}
