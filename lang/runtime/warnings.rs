//! Warnings, which go to the host's function or else to standard error.

use super::{At, Vm};

impl At {
    /// One piece of a warning.
    pub fn warn(self, piece: &[u8], is_continued: bool) {
        let (vm, function) = (self.vm, self.vm.registry().named(self.vm, Vm::WARNER));
        if function.is_nil() {
            return vm.print_warning(piece, is_continued);
        }
        let warn = |at: At| at.call_fenced(function, &mut [vm.try_string(piece)?, is_continued.into()]);
        _ = self.guarded(None, warn).map_err(|unwind| vm.catch(unwind));
    }
}

impl Vm {
    /// The registry's key for the host's function.
    pub const WARNER: &str = "_WARNER";

    /// A whole warning that starts with `@` is a command.
    fn print_warning(&self, piece: &[u8], is_continued: bool) {
        let (mut is_on, continues) = self.warnings.get();
        if !continues && !is_continued && piece.starts_with(b"@") {
            is_on = piece == b"@on" || (is_on && piece != b"@off");
        } else if is_on {
            let (before, after) = (if continues { "" } else { "Lua warning: " }, if is_continued { "" } else { "\n" });
            let mut stream = self.streams.error.borrow_mut();
            _ = stream.write(&[before.as_bytes(), piece, after.as_bytes()].concat()).and_then(|()| stream.flush());
        }
        self.warnings.set((is_on, is_continued));
    }
}
