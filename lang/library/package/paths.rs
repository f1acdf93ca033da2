//! Search paths: their defaults, the environment's changes to them, and `package.searchpath`.

use crate::{
    library::{builder::Builder, prelude::*},
    system::path,
};
use memchr::memmem;
use std::{fs::File, os::unix::ffi::OsStringExt};

/// If the registry has this key as the library is opened, the paths are the default ones.
pub const IGNORES_ENVIRONMENT: &str = "LUA_NOENV";

/// Where LuaRocks installs, where Debian does, and the current folder.
const DEFAULT_PATH: &str = "/usr/local/share/lua/5.4/?.lua;/usr/local/share/lua/5.4/?/init.lua;\
    /usr/local/lib/lua/5.4/?.lua;/usr/local/lib/lua/5.4/?/init.lua;\
    /usr/share/lua/5.4/?.lua;/usr/share/lua/5.4/?/init.lua;./?.lua;./?/init.lua";

pub fn open(package: Module) {
    let vm = package.vm;
    // It is searched only to say why a module that is there does not load.
    let default_c_path = format!(
        "/usr/local/lib/lua/5.4/?.so;/usr/lib/{}-linux-gnu/lua/5.4/?.so;/usr/lib/lua/5.4/?.so;\
         /usr/local/lib/lua/5.4/loadall.so;./?.so",
        std::env::consts::ARCH
    );
    package.set("path", vm.string(configured(vm, "LUA_PATH", DEFAULT_PATH.as_bytes())));
    package.set("cpath", vm.string(configured(vm, "LUA_CPATH", default_c_path.as_bytes())));
    package.set("config", vm.string("/\n;\n?\n!\n-\n"));
    package.natives(&[("searchpath", search_path)]);
}

/// The variable's value, where the first `;;` stands for the default.
fn configured(vm: &Vm, variable: &str, default: &[u8]) -> Vec<u8> {
    let given = std::env::var_os(format!("{variable}_5_4")).or_else(|| std::env::var_os(variable));
    let Some(given) = given.filter(|_| !vm.registry().named(vm, IGNORES_ENVIRONMENT).is_truthy()) else {
        return default.to_vec();
    };
    let given = given.into_vec();
    let Some(mark) = memmem::find(&given, b";;") else { return given };
    let parts = [&given[..mark], default, &given[mark + 2..]];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(&b';')
}

fn search_path(call: Call) -> Outcome<Results> {
    let (vm, name, templates) = (call.vm, call.text(1)?, call.text(2)?);
    let separators = (call.optional_text(3)?.unwrap_or(b"."), call.optional_text(4)?.unwrap_or(b"/"));
    Ok(match search(vm, name, templates, separators)? {
        Search::Found(file) => Results::one(vm.string(file).into()),
        Search::Tried(files) => Results::two(vm, Value::NIL, files),
    })
}

pub enum Search {
    Found(Vec<u8>),
    /// A message with a line for each file.
    Tried(Value),
}

/// Looks for a file that can be read. In the name, the first of the separators is replaced by the second.
pub fn search(vm: &'static Vm, name: &[u8], templates: &[u8], separators: (&[u8], &[u8])) -> Outcome<Search> {
    let files = replace(vm, templates, b"?", replace(vm, name, separators.0, separators.1)?.bytes())?;
    for file in files.bytes().split(|byte| *byte == b';') {
        vm.check_limits()?;
        if File::open(path(file)).is_ok() {
            return Ok(Search::Found(file.to_vec()));
        }
    }
    let list = replace(vm, files.bytes(), b";", b"'\n\tno file '")?;
    let message = vm.strings.try_join(&[b"no file '", list.bytes(), b"'"]).ok_or_else(|| vm.out_of_memory())?;
    Ok(Search::Tried(message.into()))
}

fn replace(vm: &'static Vm, text: &[u8], old: &[u8], new: &[u8]) -> Outcome<Builder> {
    let (mut result, mut copied) = (Builder::new(vm), 0);
    for start in memmem::find_iter(text, old).take_while(|_| !old.is_empty()) {
        result.push(&text[copied..start])?;
        result.push(new)?;
        copied = start + old.len();
    }
    result.push(&text[copied..])?;
    Ok(result)
}
