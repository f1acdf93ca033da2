//! Decides whether a unit is compiled now, and sees it through to installed code.
#![allow(unsafe_code, reason = "hands the decoder the addresses of a tree")]

use super::{
    Compilation, Tier, Unit,
    plugins::Steering,
    queue::{self, Compiled, Ticket},
    unit::NEVER,
};
use crate::{CallTarget, Event, Jit, Language, counting::Counter};
use std::{rc::Rc, time::Instant};
use trufa_pe::{Bailout, Compiler, Function, Listings, Ssa, decode};

/// While the back end works, the interpreter looks for the code each time it has done this much work. Quick code gets
/// through more in that time, and pays more for a look.
const WORK_BETWEEN_LOOKS: [u64; 2] = [256, 16_384];
/// Heat is looked at so many times on the way to a threshold, so that it can decay.
const LOOKS_PER_THRESHOLD: u64 = 4;

/// A unit, and how to compile it.
pub struct Request<'a, L: Language> {
    pub unit: &'a Unit,
    /// A method of the receiver, which calls a function claimed as `root`.
    pub root: &'static Function,
    /// The substitute for that function, which takes a frame of the target as well.
    pub body: &'static Function,
    pub receiver: *const (),
    pub target: &'a CallTarget<L>,
    pub site: &'a L::Site,
    /// How often the body has run, and the frequency of that. The counts in its tree are weighed against the two.
    pub runs: (&'a Counter, f64),
    /// It is made between two operations of the guest, where any unit may be decoded, and its site is part of the tree.
    pub is_sliced: bool,
}

impl<L: Language> Request<'_, L> {
    /// Installs code that has come, and gives the tier that the unit has become hot enough for, if any. Sets `due`.
    pub fn review(&self) -> Option<Tier> {
        let (unit, journal, work) = (self.unit, &self.target.runtime.journal, self.target.work.get());
        let may_start = !self.is_sliced || self.target.runtime.slices.advance(self.target.runtime);
        let queued = unit.queued.take();
        if let Some((compilation, ticket)) = queued {
            match ticket.look() {
                Some(compiled) => self.install(compilation, compiled),
                None => {
                    unit.queued.replace(Some((compilation, ticket)));
                    self.wait();
                    return None;
                }
            }
        }
        let (heat, load) = (unit.heat(journal, work), if self.is_in_background() { queue::load() } else { 0 });
        let threshold = |tier| unit.threshold(tier).saturating_mul(1 + load);
        let mut better = [Tier::Quick, Tier::Full].into_iter().filter(|tier| Some(*tier) > unit.tier());
        let next = better.clone().next().map_or(NEVER, threshold);
        let step = (next / LOOKS_PER_THRESHOLD).max(1);
        unit.due.set(
            work.saturating_add(next.checked_sub(heat).filter(|left| *left > 0).map_or(step, |left| left.min(step))),
        );

        let tier = better.rfind(|tier| heat >= threshold(*tier))?;
        if !may_start {
            self.wait();
            return None;
        }
        let is_delayed = unit.is_delayed.get() || journal.is_delayed.get();
        journal.print(journal.options.trace.policy, || {
            let verdict = if is_delayed { "is delayed by the host" } else { "is due" };
            format!("{} {verdict}: its heat {heat} has reached {}", self.name(tier), threshold(tier))
        });
        (!is_delayed).then_some(tier)
    }

    /// Starts to decode. The code is installed at once, or by a later `review`.
    pub fn compile(&self, tier: Tier) {
        let (runtime, journal, name) = (self.target.runtime, &self.target.runtime.journal, self.name(tier));
        if journal.options.compile_only.as_ref().is_some_and(|only| !L::describe(self.site).ends_with(only)) {
            return self.unit.give_up();
        }
        journal.print(journal.options.dump.tree, || format!("{name}\n{:#?}", self.target.root()));
        let compilation = Compilation::new(self.unit, journal, name, tier, describe::<L>);
        compilation.place.set(L::place(self.target.context, self.site, 0));

        let dump = journal.options.dump;
        let compiler =
            Compiler { verify: journal.options.jit == Jit::Eager, list: dump.graph || dump.clif || dump.assembly };
        if self.is_in_background() {
            return self.compile_in_background(compiler, compilation);
        }
        let compiled = match self.decode_at_once(&compilation) {
            Ok(ssa) => runtime.on_large_stack(|| queue::compile(compiler, ssa)),
            Err(bailout) => Compiled { code: Err(bailout), time: Default::default() },
        };
        self.install(compilation, compiled);
    }

    fn compile_in_background(&self, compiler: Compiler, compilation: Rc<Compilation>) {
        let (runtime, ticket) = (self.target.runtime, Ticket::default());
        let promise = ticket.promise();
        self.unit.queued.replace(Some((Rc::clone(&compilation), ticket)));
        self.wait();
        if !self.is_sliced {
            return promise.submit(compiler, self.decode_at_once(&compilation));
        }
        // SAFETY: the unit retires its queued compilation before it goes, and its tree with it. The decoder then stops.
        let request = unsafe { std::mem::transmute::<Self, Request<'static, L>>(Request { ..*self }) };
        runtime.slices.start(runtime, Rc::clone(&compilation), move |may_go_on| {
            promise.submit(compiler, request.decode(&compilation, may_go_on));
        });
    }

    fn decode_at_once(&self, compilation: &Rc<Compilation>) -> Result<Ssa, Bailout> {
        let (runtime, started) = (self.target.runtime, Instant::now());
        let decoded = runtime.on_large_stack(|| self.decode(compilation, &|| true));
        runtime.journal.note_pause(started.elapsed());
        decoded
    }

    /// What full code would be now. It is not installed.
    pub fn list(&self) -> Result<Listings, Bailout> {
        let runtime = self.target.runtime;
        let compilation =
            Compilation::new(self.unit, &runtime.journal, self.name(Tier::Full), Tier::Full, describe::<L>);
        compilation.detach();
        runtime.on_large_stack(|| {
            let compiled =
                queue::compile(Compiler { list: true, ..Compiler::default() }, self.decode(&compilation, &|| true)?);
            Ok(compiled.code?.take_listings().unwrap_or_default())
        })
    }

    pub fn name(&self, tier: Tier) -> String {
        let kind = if std::ptr::addr_eq(self.receiver, self.target) { "function" } else { "loop" };
        format!("{} {kind} {}", if tier == Tier::Quick { "quick" } else { "full" }, L::describe(self.site))
    }

    fn is_in_background(&self) -> bool {
        let options = &self.target.runtime.journal.options;
        options.jit != Jit::Eager && options.tuning.background
    }

    fn wait(&self) {
        self.unit.due.set(self.target.work.get() + WORK_BETWEEN_LOOKS[usize::from(self.unit.tier().is_some())]);
    }

    fn decode(&self, compilation: &Rc<Compilation>, may_go_on: &dyn Fn() -> bool) -> Result<Ssa, Bailout> {
        let journal = &self.target.runtime.journal;
        let defaults = decode::Options::default();
        let options = decode::Options {
            invalidated: Some(&raw const compilation.invalidated),
            stress_counter: journal.options.stress_deoptimization.then(|| journal.branches_until_stress.as_ptr()),
            last_call: journal.last_call.get(),
            most_iterations: journal.options.tuning.most_iterations,
            largest_peeled: if compilation.tier == Tier::Quick { 0 } else { defaults.largest_peeled },
            ..defaults
        };
        let mut steering = Steering::new(self, compilation, may_go_on);
        // SAFETY: the constants are the receiver and the target. The code is entered only through the receiver, and the
        // contract of `CallTarget::new` covers what the tree refers to. The runtime keeps the flag and the counter.
        let ssa = unsafe { decode::decode(self.root, &mut steering, &options) }?;
        if compilation.tier == Tier::Quick && journal.options.jit != Jit::Eager {
            let calls_per_work = steering.calls_to_inline() as f64 / self.target.work.get().max(1) as f64;
            let urgency = 1.0 + journal.options.tuning.heat_per_call * calls_per_work;
            [self.unit, &self.target.unit].iter().for_each(|unit| unit.set_urgency(urgency));
        }
        Ok(ssa)
    }

    fn install(&self, compilation: Rc<Compilation>, compiled: Compiled) {
        let (runtime, journal, name) = (self.target.runtime, &self.target.runtime.journal, &compilation.name);
        journal.count(|statistics| statistics.lowering += compiled.time);
        let mut code = match compiled.code {
            Ok(code) => code,
            Err(bailout) => return self.bail_out(&compilation, &bailout),
        };
        if let Some(listings) = code.take_listings() {
            let dump = journal.options.dump;
            for (is_wanted, listing) in
                [(dump.graph, listings.graph), (dump.clif, listings.clif), (dump.assembly, listings.assembly)]
            {
                journal.print(is_wanted, || format!("{name}\n{listing}"));
            }
        }
        if compilation.is_retired() {
            return;
        }
        journal.print(journal.options.trace.compilation, || {
            format!("compiled {name}: {} bytes in {:.1?}", code.size(), compiled.time)
        });
        journal.count(|statistics| {
            statistics.compilations += 1;
            statistics.full_compilations += u64::from(compilation.tier == Tier::Full);
            statistics.code_bytes += code.size();
        });
        journal.tell(Event::Installed {
            name,
            unit: compilation.place.get(),
            is_full: compilation.tier == Tier::Full,
            time: compiled.time,
            address: code.address(),
            size: code.size(),
            places: code.places(),
        });
        // SAFETY: the runtime owns the code from here on, and everything that shares the compilation.
        unsafe { code.observe(compilation.clone()) };
        compilation.size.set(code.size());
        self.unit.entry.set(code.entry());
        if let Some(replaced) = self.unit.installed.replace(Some(Rc::clone(&compilation))) {
            replaced.detach();
        }
        runtime.code.add(compilation, code);
    }

    /// Quick code that the unit already has stays.
    fn bail_out(&self, compilation: &Compilation, bailout: &Bailout) {
        let (journal, name) = (&self.target.runtime.journal, &compilation.name);
        let is_fatal = match bailout {
            Bailout::Internal(_) => journal.options.jit == Jit::Eager,
            Bailout::Explosion(_) => journal.options.tuning.explosion_is_fatal,
            _ => false,
        };
        assert!(!is_fatal, "{name}: {bailout}");
        journal.count(|statistics| statistics.bailouts += 1);
        let trace = journal.options.trace;
        journal.print(trace.compilation || trace.warnings, || format!("bailed out of {name}: {bailout}"));
        journal.tell(Event::BailedOut { unit: compilation.place.get(), bailout });
        compilation.detach();
        self.unit.give_up();
    }
}

/// Names a site that was given to `Frame::mark`.
pub(super) fn describe<L: Language>(annotation: u64) -> String {
    // SAFETY: only `Frame::mark` annotates, with a site of a tree that is being decoded or run.
    unsafe { (annotation as *const L::Site).as_ref() }.map_or_else(|| "its entry".into(), L::describe)
}
