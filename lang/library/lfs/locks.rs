//! `lfs.lock`, `lfs.unlock` and `lfs.lock_dir`.

use super::brief_failure;
use crate::{
    library::{io::File, prelude::*},
    nodes::native,
    system::{
        locks::{self, Lock},
        path,
    },
    values::Userdata,
};
use std::{cell::Cell, io, path::PathBuf};

const TYPE_NAME: &str = "lock metatable";

/// The link whose existence locks a folder, until it is freed.
struct FolderLock(Cell<Option<PathBuf>>);

pub fn open(lfs: Module) {
    let (vm, metatable) = (lfs.vm, super::class(lfs.vm, TYPE_NAME, &[("free", free)], free));
    metatable.as_table().inspect(|metatable| metatable.set_named(vm, "__gc", native(vm, free, &[])));
    lfs.natives(&[("lock", lock), ("unlock", |call| set(call, open_file(call, "unlock")?, Lock::None, 2))]);
    lfs.set("lock_dir", native(vm, lock_folder, &[metatable]));
}

/// The first argument of the named function.
pub fn open_file(call: Call, function: &str) -> Outcome<File> {
    Some(call.any_file(1)?).filter(|file| file.is_open()).ok_or_else(|| call.error(format!("{function}: closed file")))
}

fn lock(call: Call) -> Outcome<Results> {
    let file = open_file(call, "lock")?;
    match call.text(2)?.first() {
        Some(b'r') => set(call, file, Lock::Shared, 3),
        Some(b'w') => set(call, file, Lock::Exclusive, 3),
        Some(b'u') => set(call, file, Lock::None, 3),
        _ => Err(call.complain("lock: invalid mode")),
    }
}

/// The start and the length are the arguments from `first` on.
fn set(call: Call, file: File, lock: Lock, first: usize) -> Outcome<Results> {
    let (start, length) = (call.integer_or(first, 0)?, call.integer_or(first + 1, 0)?);
    let result = file.stream().borrow().descriptor().and_then(|file| locks::set(file, lock, start, length));
    Ok(result.map_or_else(|error| brief_failure(call.vm, &error), |()| Results::one(Value::TRUE)))
}

/// The lock has a finalizer, since the process may end without dropping it. Its upvalue is the metatable.
fn lock_folder(call: Call) -> Outcome<Results> {
    let (vm, name) = (call.vm, [call.text(1)?, b"/lockfile.lfs"].concat());
    let link = std::path::absolute(path(&name))
        .and_then(|link| -> io::Result<_> { std::os::unix::fs::symlink("lock", &link).map(|()| link) });
    Ok(match link {
        Ok(link) => {
            let lock = Userdata::new(vm.heap, FolderLock(Cell::new(Some(link))), None, name.len()).into();
            vm.set_metatable(lock, call.upvalue(0).as_table());
            Results::one(lock)
        }
        Err(error) => brief_failure(vm, &error),
    })
}

fn free(call: Call) -> Outcome<Results> {
    if let Some(link) = call.with_userdata(1, TYPE_NAME, |FolderLock(link)| link.take())? {
        _ = std::fs::remove_file(link);
    }
    Ok(Results::NONE)
}
