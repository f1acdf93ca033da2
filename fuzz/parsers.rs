//! Gives each input to the Lua function in `targets/$TARGET.lua`, under limits. Any error but a limit's is a finding.
#![no_main]

use std::time::Duration;
use trufa::{Error, Function, Lua, LuaOptions, StdLib};

const TIME: Duration = Duration::from_millis(200);
const MEMORY: usize = 64 << 20;

thread_local! {
    static TARGET: (Lua, Function) = open().expect("the target loads");
}

fn open() -> trufa::Result<(Lua, Function)> {
    let name = std::env::var("TARGET").expect("TARGET names a file in fuzz/targets");
    let text = std::fs::read(format!("{}/targets/{name}.lua", env!("CARGO_MANIFEST_DIR"))).map_err(Error::external)?;
    let lua = Lua::new_with(StdLib::STRING | StdLib::TABLE | StdLib::MATH | StdLib::COROUTINE, LuaOptions::new())?;
    let target = lua.load(text).set_name(format!("={name}")).eval()?;
    lua.set_time_limit(TIME);
    lua.set_memory_limit(MEMORY)?;
    Ok((lua, target))
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    TARGET.with(|(_, target)| match target.call::<()>(trufa::BString::from(input)) {
        Ok(()) | Err(Error::TimeLimit | Error::MemoryError(_)) => {}
        Err(error) => panic!("{error}"),
    })
});
