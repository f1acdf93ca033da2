//! Loops that are unrolled to their end.

use super::{Decoder, Path, Unit, merge::Urgency, steps::Arrivals};
use crate::{Bailout, graph::Position};
use std::ops::Range;

impl Decoder<'_> {
    pub(super) fn unroll(
        &mut self,
        unit: Unit,
        range: Range<Position>,
        mut paths: Vec<Path>,
    ) -> Result<Arrivals, Bailout> {
        let (mut exits, mut iterations, origin) = (Vec::new(), 0, self.origin);
        while !paths.is_empty() {
            for path in self.merge_alike(unit, range.start, std::mem::take(&mut paths), Urgency::Label)? {
                iterations += 1;
                if iterations > self.options.most_iterations {
                    return Err(Bailout::Explosion(unit.graph.function.name));
                }
                self.origin = self.origin_of(iterations);
                let (again, left) = self.iteration(unit, &range, path)?;
                self.origin = origin;
                paths.extend(again);
                exits.extend(left);
                self.check_limits()?;
            }
        }
        Ok(exits)
    }
}
