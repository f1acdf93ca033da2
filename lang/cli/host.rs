//! The REPL on a host's own state.

use super::{repl, session::Session};
use crate::{Lua, Result};

impl Lua {
    /// Runs the REPL of the `trufa` command on this state, until its input ends. Errors in entries are shown there.
    ///
    /// Meanwhile Ctrl-C stops the entry that is running, and a time limit is for each entry. Unless standard input and
    /// output are a terminal, it is the plain prompt of `lua -i`, which a limit ends with an error.
    ///
    /// ```no_run
    /// let lua = trufa::Lua::new();
    /// lua.globals().set("score", 42)?;
    /// lua.repl()?;
    /// # Ok::<(), trufa::Error>(())
    /// ```
    pub fn repl(&self) -> Result<()> {
        self.with(|state| state.run(|at| Session::open(at, repl::converse)))
    }
}
