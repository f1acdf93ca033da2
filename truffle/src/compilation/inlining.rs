//! Decides which guest calls are inlined. Decoding is depth first, so each decision is made as its site is reached.

use crate::{CallTarget, Language, Policy};

/// Why a call stays a call.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Refusal {
    #[error("it is native")]
    Native,
    #[error("it has never run")]
    NeverRun,
    #[error("it is too large")]
    TooLarge,
    #[error("it is recursive")]
    Recursive,
    #[error("inlining is too deep")]
    TooDeep,
    #[error("the site seldom runs")]
    Rare,
    #[error("the budget is spent")]
    Budget,
}

pub struct Inliner<'a, L: Language> {
    policy: &'a Policy,
    /// The root, then the targets being inlined.
    chain: Vec<Link<'a, L>>,
}

struct Link<'a, L: Language> {
    target: &'a CallTarget<L>,
    /// What one interpreted call from this target's tree adds to a site's frequency.
    weight: f64,
}

impl<'a, L: Language> Inliner<'a, L> {
    pub fn new(root: &'a CallTarget<L>, entries: u64) -> Self {
        let chain = vec![Link { target: root, weight: 1.0 / entries.max(1) as f64 }];
        Inliner { policy: &root.runtime.journal.options.policy, chain }
    }

    /// `calls` is the site's count, and `size` that of the graph so far.
    pub fn enter(&mut self, target: &'a CallTarget<L>, calls: u64, size: usize) -> Result<(), Refusal> {
        let (policy, nodes) = (self.policy, target.nodes.ok_or(Refusal::Native)?);
        let frequency = calls as f64 * self.chain.last().expect("the root is there").weight;
        let copies = self.chain.iter().filter(|link| std::ptr::eq(link.target, target)).count();
        let budget = (policy.inlining_budget as f64 * frequency.powf(0.25)).min(policy.hot_inlining_budget as f64);
        let is_trivial = nodes <= policy.trivial_tree && copies == 0 && size < 3 * policy.hot_inlining_budget;
        let refusals = [
            (self.chain.len() > policy.deepest_inlining, Refusal::TooDeep),
            (target.calls.get() == 0 && nodes > 0, Refusal::NeverRun),
            (nodes > policy.largest_inlined_tree, Refusal::TooLarge),
            (copies > policy.most_recursion, Refusal::Recursive),
            (!is_trivial && frequency < policy.least_frequency, Refusal::Rare),
            (!is_trivial && (size + 4 * nodes) as f64 > budget, Refusal::Budget),
        ];
        if let Some((_, refusal)) = refusals.into_iter().find(|(applies, _)| *applies) {
            return Err(refusal);
        }
        self.chain.push(Link { target, weight: frequency / target.calls.get().max(1) as f64 });
        Ok(())
    }

    pub fn leave(&mut self) {
        self.chain.pop();
    }
}
