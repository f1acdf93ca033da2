//! Commands, as `system` and `popen` run them.

use std::{
    ffi::OsStr,
    os::unix::{ffi::OsStrExt, process::CommandExt},
    process::Command,
};

pub fn command(text: &[u8]) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg0("sh").arg("-c").arg(OsStr::from_bytes(text));
    command
}
