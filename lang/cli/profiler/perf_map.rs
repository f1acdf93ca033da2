//! The file from which Linux `perf` learns the names of compiled code.

use crate::runtime::Vm;
use std::{fs::File, io::Write};
use trufa_truffle::Event;

/// Fails with a message.
pub fn keep(vm: &Vm) -> Result<(), String> {
    // `perf` looks nowhere else. Anyone may write in that folder, so a link that waits there is not followed.
    let path = format!("/tmp/perf-{}.map", std::process::id());
    _ = std::fs::remove_file(&path);
    let file = File::create_new(&path);
    let file = file.map_err(|error| format!("cannot write {path}: {}", crate::system::describe(&error)))?;
    vm.runtime.listen(move |event| {
        if let Event::Installed { name, address, size, .. } = event {
            _ = (&file).write_all(format!("{address:x} {size:x} {}\n", name.replace(char::is_control, " ")).as_bytes());
        }
    });
    Ok(())
}
