//! The top functions, as text.

use super::profile::Profile;
use std::fmt::{Display, Formatter, Result};

const MOST_ROWS: usize = 20;

pub struct Summary<'a>(pub &'a Profile);

impl Display for Summary<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let (profile, total) = (self.0, self.0.calls.total);
        if total.periods() == 0 {
            return writeln!(out, "The run was too short to sample.");
        }
        writeln!(out, "{} ms sampled: {}\n  self   total  function", total.milliseconds(), total.describe())?;
        let top = profile.routines.iter().filter(|(_, cost)| cost.own.periods() > 0).take(MOST_ROWS);
        let rows: Vec<_> =
            top.map(|(routine, cost)| (profile.name(routine), profile.location(routine), cost)).collect();
        let width = rows.iter().map(|(name, ..)| name.chars().count()).max().unwrap_or(0);
        for (name, location, cost) in rows {
            let (own, total) = (profile.share(cost.own), profile.share(cost.total));
            let row = format!("{own:5.1}%  {total:5.1}%  {name:width$}  {location}");
            writeln!(out, "{}", row.trim_end().replace(char::is_control, "\u{fffd}"))?;
        }
        Ok(())
    }
}
