//! What the compiler does, for tools such as a profiler.

use std::time::Duration;
use trufa_pe::{Bailout, Place, Reason};

/// Places are those that [`Language::place`](crate::Language::place) gave, and zero unless the runtime is
/// [sampled](crate::Runtime::prepare_for_sampling). That of a unit is its first site.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Event<'a> {
    /// The guest has just been paused for this time, to decode a unit.
    Decoded { time: Duration },
    /// Code is entered from now on. The back end took this time. `places` has the offset at which each run of machine
    /// code from one place starts, in order.
    Installed {
        name: &'a str,
        unit: Place,
        is_full: bool,
        time: Duration,
        address: usize,
        size: usize,
        places: &'a [(u32, Place)],
    },
    /// A unit cannot be compiled.
    BailedOut { unit: Place, bailout: &'a Bailout },
    /// The code of a unit has failed too often, so it stays interpreted.
    GaveUp { unit: Place },
    /// Full code will make a real call here. A loop's body is decoded more than once, so this may repeat.
    NotInlined { at: Place, callee: Place, reason: &'static str },
    /// An activation leaves compiled code, from within the graph of this function.
    Left { at: Place, reason: Reason, function: &'static str },
    /// Code is invalid, because of what it assumed here.
    Invalidated { at: Place },
}
