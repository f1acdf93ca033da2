//! `lfs.attributes` and `lfs.symlinkattributes`.

use crate::{library::prelude::*, system::path};
use rustix::fs::FileType;
use std::{
    fs::{self, Metadata},
    io,
    os::unix::{ffi::OsStrExt, fs::MetadataExt},
};

pub fn open(lfs: Module) {
    lfs.natives(&[
        ("attributes", |call| answer(call, fs::metadata(path(call.text(1)?)))),
        ("symlinkattributes", of_link),
    ]);
}

fn of_link(call: Call) -> Outcome<Results> {
    let (vm, name) = (call.vm, path(call.text(1)?));
    let target = || fs::read_link(name).map(|target| vm.string(target.as_os_str().as_bytes()));
    if call.get(2).as_string().is_some_and(|wanted| wanted.bytes() == b"target") {
        return call.report(&[b"could not obtain link target: "], target());
    }
    let results = answer(call, fs::symlink_metadata(name))?;
    if let Some(table) = results.first.as_table()
        && let Ok(target) = target()
    {
        table.set_named(vm, "target", target);
    }
    Ok(results)
}

/// The attribute that the second argument names, or else all of them, in that argument if it is a table.
fn answer(call: Call, metadata: io::Result<Metadata>) -> Outcome<Results> {
    let vm = call.vm;
    let attributes = match metadata {
        Ok(metadata) => attributes(vm, &metadata),
        Err(error) => return call.failure(&[b"cannot obtain information from file '", call.text(1)?, b"': "], &error),
    };
    if call.get(2).as_string().is_some() || call.get(2).is_number() {
        let wanted = call.text(2)?;
        let found = attributes.into_iter().find(|(name, _)| name.as_bytes() == wanted);
        return Ok(Results::one(found.ok_or_else(|| call.error_of(&[b"invalid attribute name '", wanted, b"'"]))?.1));
    }
    let table = call.get(2).as_table().unwrap_or_else(|| Table::new(vm));
    attributes.into_iter().for_each(|(name, value)| table.set_named(vm, name, value));
    Ok(Results::one(table.into()))
}

fn attributes(vm: &Vm, file: &Metadata) -> [(&'static str, Value); 14] {
    let count = |count: u64| Value::integer(count as i64);
    [
        ("mode", vm.string(kind(file.mode())).into()),
        ("dev", count(file.dev())),
        ("ino", count(file.ino())),
        ("nlink", count(file.nlink())),
        ("uid", count(file.uid().into())),
        ("gid", count(file.gid().into())),
        ("rdev", count(file.rdev())),
        ("access", file.atime().into()),
        ("modification", file.mtime().into()),
        ("change", file.ctime().into()),
        ("size", count(file.size())),
        ("permissions", vm.string(permissions(file.mode())).into()),
        ("blocks", count(file.blocks())),
        ("blksize", count(file.blksize())),
    ]
}

fn kind(mode: u32) -> &'static str {
    match FileType::from_raw_mode(mode) {
        FileType::RegularFile => "file",
        FileType::Directory => "directory",
        FileType::Symlink => "link",
        FileType::Socket => "socket",
        FileType::Fifo => "named pipe",
        FileType::CharacterDevice => "char device",
        FileType::BlockDevice => "block device",
        FileType::Unknown => "other",
    }
}

fn permissions(mode: u32) -> [u8; 9] {
    std::array::from_fn(|index| if mode & (0o400 >> index) != 0 { b"rwx"[index % 3] } else { b'-' })
}
