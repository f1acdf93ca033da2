//! Decides which guest calls are inlined. Decoding is depth first, so each decision is made as its site is reached,
//! from an estimate and before any of the callee is decoded.

use super::Tier;
use crate::{CallTarget, DirectCall, Language, Tuning, counting::Counter};
use hashbrown::HashSet;

/// A callee fails often if one call in so many does.
const CALLS_PER_FAILURE: u64 = 50;
/// Trivial trees stop being inlined at this multiple of the largest budget.
const TRIVIAL_BUDGETS: usize = 3;

pub struct Inliner<'a, L: Language> {
    tuning: &'a Tuning,
    tier: Tier,
    /// The root, then the targets being inlined.
    chain: Vec<Inlined<'a, L>>,
    /// The root's own sites whose callees full code may inline, and quick code does not, and the calls made there.
    sites_for_later: HashSet<*const DirectCall>,
    pub calls_for_later: u64,
}

pub struct Inlined<'a, L: Language> {
    pub target: &'a CallTarget<L>,
    pub annotation: u64,
    /// How often its tree has run, which goes on between slices, and the frequency of that here.
    runs: (&'a Counter, f64),
    /// The size of the graph before it, and what was left of the budget unless it is trivial.
    start: usize,
    room: Option<usize>,
    extent: Extent,
}

/// How much of a callee is inlined.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Whole,
    /// Its base case, if it has one. It is called for the rest.
    EarlyExit,
}

pub const RECURSIVE: &str = "it is recursive";

impl<L: Language> Inlined<'_, L> {
    /// What it has cost, given the size of the graph after it.
    pub fn account(&self, size: usize) -> String {
        let (nodes, added) = (self.target.nodes.get().unwrap_or_default(), size.saturating_sub(self.start));
        if self.extent == Extent::EarlyExit {
            return format!("only its early exit, which added {added}, since {RECURSIVE}");
        }
        let reason = self.room.map_or_else(|| "it is trivial".into(), |room| format!("there was room for {room}"));
        format!("{nodes} nodes added {added}, and {reason}")
    }
}

impl<'a, L: Language> Inliner<'a, L> {
    pub fn new(root: &'a CallTarget<L>, runs: (&'a Counter, f64), tier: Tier) -> Self {
        let chain = vec![Inlined { target: root, annotation: 0, runs, start: 0, room: None, extent: Extent::Whole }];
        Inliner {
            tuning: &root.runtime.journal.options.tuning,
            tier,
            chain,
            sites_for_later: HashSet::new(),
            calls_for_later: 0,
        }
    }

    /// Of a count in the tree that is being decoded.
    pub fn frequency(&self, count: u64) -> f64 {
        count as f64 * self.chain.last().map_or(1.0, |link| link.runs.1 / link.runs.0.get().max(1) as f64)
    }

    /// `size` is that of the graph so far. Fails with the reason.
    pub fn enter(
        &mut self,
        target: &'a CallTarget<L>,
        site: &DirectCall,
        size: usize,
        annotation: u64,
    ) -> Result<Extent, &'static str> {
        let (tuning, nodes, frequency) =
            (self.tuning, target.nodes.get().unwrap_or_default(), self.frequency(site.calls()));
        let copies = self.chain.iter().filter(|link| std::ptr::eq(link.target, target)).count();
        let is_trivial = nodes <= tuning.trivial_tree && copies == 0 && size < TRIVIAL_BUDGETS * tuning.hot_budget;
        let is_frequent =
            frequency >= tuning.frequent || target.failures.get() * CALLS_PER_FAILURE > target.calls.get();
        let budget = ((tuning.budget as f64 * frequency.powf(0.25)) as usize).min(tuning.hot_budget);
        let room = budget.saturating_sub(size);

        let extent = if copies > tuning.most_recursion { Extent::EarlyExit } else { Extent::Whole };

        let always = [
            (self.chain.len() > tuning.deepest_inlining, "inlining is too deep"),
            (target.awaits_tree.get() || (nodes > 0 && target.calls.get() == 0), "it has never run"),
        ];
        let unless_trivial = [
            (self.tier == Tier::Quick, "this is the quick tier"),
            (self.chain.iter().any(|link| link.extent == Extent::EarlyExit), RECURSIVE),
            (extent == Extent::EarlyExit && nodes > tuning.small_tree, RECURSIVE),
            (frequency < tuning.rare, "the site is rare"),
            (!is_frequent && nodes > tuning.small_tree, "it is too large for a site that is not frequent"),
        ];
        let reason =
            |reasons: &[(bool, &'static str)]| reasons.iter().find(|(applies, _)| *applies).map(|(_, reason)| *reason);
        let over_budget = (nodes as f64 * tuning.size_per_node >= room as f64).then_some("it would pass the budget");
        let conditional = || reason(&unless_trivial).or_else(|| unfit(target)).or(over_budget).filter(|_| !is_trivial);
        if let Some(reason) = reason(&always).or_else(conditional) {
            let is_for_later = self.tier == Tier::Quick && self.chain.len() == 1 && nodes <= tuning.large_tree;
            if is_for_later && self.sites_for_later.insert(site) {
                self.calls_for_later += site.calls();
            }
            return Err(reason);
        }
        let runs = (&target.calls, frequency);
        self.chain.push(Inlined { target, annotation, runs, start: size, room: (!is_trivial).then_some(room), extent });
        Ok(extent)
    }

    /// Gives the innermost target, unless that is the root.
    pub fn leave(&mut self) -> Option<Inlined<'a, L>> {
        self.chain.pop().filter(|_| !self.chain.is_empty())
    }
}

/// Why no site inlines this target, unless it is trivial.
fn unfit<L: Language>(target: &CallTarget<L>) -> Option<&'static str> {
    let tuning = &target.runtime.journal.options.tuning;
    if target.nodes.get().is_none_or(|nodes| nodes > tuning.large_tree) {
        Some("it is too large")
    } else if target.unit.full_size() > Some(tuning.large_code) {
        Some("it is already compiled large")
    } else {
        (!target.is_mature()).then_some("its profile is not mature")
    }
}

/// Whether a frequent site would inline the target.
pub fn would_inline<L: Language>(target: &CallTarget<L>) -> bool {
    unfit(target).is_none()
}
