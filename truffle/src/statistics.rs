//! Counts of what the compiler did, and the schedule of the stress modes.

use std::{cell::Cell, collections::BTreeMap, fmt, time::Duration};

/// `Display` gives a `name: value` line for each.
#[derive(Clone, Debug, Default)]
pub struct Statistics {
    /// Pieces of code that were installed.
    pub compilations: u64,
    /// Those of the full tier.
    pub full_compilations: u64,
    /// Compilations that were given up.
    pub bailouts: u64,
    /// Activations that left compiled code.
    pub deoptimizations: u64,
    /// Pieces of code that were taken from their units.
    pub invalidations: u64,
    /// Those that were taken because the code cache was full.
    pub evictions: u64,
    /// Trees that were copied for a call site.
    pub splits: u64,
    /// Bytes of machine code that were installed.
    pub code_bytes: usize,
    /// Those that have not been freed.
    pub held_code_bytes: usize,
    /// Time in the partial evaluator, on the guest's thread.
    pub decoding: Duration,
    /// How many pauses that came to.
    pub pauses: u64,
    /// The longest of those pauses.
    pub longest_decoding: Duration,
    /// Time in the back end.
    pub lowering: Duration,
    /// How often each reason has kept a call from being inlined.
    pub refusals: BTreeMap<&'static str, u64>,
}

impl Statistics {
    pub(crate) fn note_pause(&mut self, pause: Duration) {
        self.pauses += 1;
        self.decoding += pause;
        self.longest_decoding = self.longest_decoding.max(pause);
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "compilations: {}", self.compilations)?;
        writeln!(out, "full compilations: {}", self.full_compilations)?;
        writeln!(out, "bailouts: {}", self.bailouts)?;
        writeln!(out, "deoptimizations: {}", self.deoptimizations)?;
        writeln!(out, "invalidations: {}", self.invalidations)?;
        writeln!(out, "evictions: {}", self.evictions)?;
        writeln!(out, "splits: {}", self.splits)?;
        writeln!(out, "code bytes: {}", self.code_bytes)?;
        writeln!(out, "held code bytes: {}", self.held_code_bytes)?;
        writeln!(out, "decoding pauses: {}", self.pauses)?;
        for (phase, time) in
            [("decoding", self.decoding), ("longest decoding", self.longest_decoding), ("lowering", self.lowering)]
        {
            writeln!(out, "{phase} ms: {:.1}", time.as_secs_f64() * 1e3)?;
        }
        self.refusals.iter().try_for_each(|(reason, count)| writeln!(out, "not inlined as {reason}: {count}"))
    }
}

/// Seeded random intervals that grow by 1% each, so that a long run under stress still ends.
#[derive(Default)]
pub struct Thinning {
    drawn: Cell<u32>,
}

impl Thinning {
    /// The next interval, which is at least one.
    pub fn next_interval(&self) -> u64 {
        let drawn = self.drawn.replace(self.drawn.get() + 1);
        let longest = (8.0 * 1.01_f64.powf(drawn.into())) as u64;
        let scrambled = (u64::from(drawn) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        1 + (scrambled ^ scrambled >> 29) % longest
    }
}
