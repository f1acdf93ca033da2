//! The command as a user meets it on a terminal. A pseudo-terminal drives it, and an emulator shows its screen.

mod errors;
mod host;
mod manual;
mod repl;
mod terminal;
