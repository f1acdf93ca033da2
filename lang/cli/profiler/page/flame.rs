//! The flame graph, as nested boxes. The style sheet zooms in on the one that the address points at.

use super::{Escaped, link, stripes};
use crate::cli::profiler::{
    places::Routine,
    profile::{Call, Profile},
};
use std::fmt::{Formatter, Result};

/// A call with a smaller percentage of the run is left out.
const SMALLEST_SHARE: f64 = 0.05;

pub fn write(out: &mut Formatter, profile: &Profile) -> Result {
    writeln!(
        out,
        "<p class=hint>Each function hangs below its caller, whether or not it was inlined there. Its width is its total \
         time, and its colours split that time. Recursion is folded. Click to zoom.</p>\n<div class=flame>"
    )?;
    Flame { profile, boxes: 0 }.call(out, None, &profile.calls)?;
    writeln!(out, "</div>")
}

struct Flame<'a> {
    profile: &'a Profile,
    boxes: usize,
}

impl Flame<'_> {
    /// Without a routine, it is the whole run.
    fn call(&mut self, out: &mut Formatter, routine: Option<&Routine>, call: &Call) -> Result {
        let (profile, time, id) = (self.profile, call.total, self.boxes);
        self.boxes += 1;
        let name = routine.map_or_else(|| "(all)".into(), |routine| profile.name(routine));
        let location = routine.map(|routine| profile.location(routine)).unwrap_or_default();
        let (name, share) = (Escaped(&name), profile.share(time));
        write!(
            out,
            "<div class=call id=f{id} style=flex:{}><p style=\"{}\">\
             <a href=#f{id} title=\"{name} {}&#10;{share:.1}% of the run, {} ms: {}\">{name}</a>",
            time.periods(),
            stripes(time),
            Escaped(&location),
            time.milliseconds(),
            time.describe()
        )?;
        routine
            .and_then(Routine::start)
            .into_iter()
            .try_for_each(|start| write!(out, "{}", link(start, location.clone())))?;
        writeln!(out, "</p><div>")?;
        let mut rest = time.periods();
        for (routine, callee) in call.callees.iter().filter(|(_, callee)| profile.share(callee.total) >= SMALLEST_SHARE)
        {
            self.call(out, Some(routine), callee)?;
            rest -= callee.total.periods();
        }
        write!(out, "<span style=flex:{rest}></span></div></div>")
    }
}
