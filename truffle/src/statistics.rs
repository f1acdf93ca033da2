//! Counts of what the compiler did, and the schedule of the stress modes.

use std::{cell::Cell, fmt, time::Duration};

/// `Display` gives a `name: value` line for each.
#[derive(Clone, Debug, Default)]
pub struct Statistics {
    /// Pieces of code that were installed.
    pub compilations: u64,
    /// Compilations that were given up.
    pub bailouts: u64,
    /// Activations that left compiled code.
    pub deoptimizations: u64,
    /// Pieces of code that were invalidated.
    pub invalidations: u64,
    /// Bytes of machine code that were installed.
    pub code_bytes: usize,
    /// Time in the partial evaluator, on the guest's thread.
    pub decoding: Duration,
    /// Time in the back end.
    pub lowering: Duration,
}

impl fmt::Display for Statistics {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "compilations: {}", self.compilations)?;
        writeln!(out, "bailouts: {}", self.bailouts)?;
        writeln!(out, "deoptimizations: {}", self.deoptimizations)?;
        writeln!(out, "invalidations: {}", self.invalidations)?;
        writeln!(out, "code bytes: {}", self.code_bytes)?;
        writeln!(out, "decoding ms: {:.1}", self.decoding.as_secs_f64() * 1e3)?;
        writeln!(out, "lowering ms: {:.1}", self.lowering.as_secs_f64() * 1e3)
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
