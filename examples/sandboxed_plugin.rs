//! Runs plugins that are not trusted. Each is stopped at its limit, and the state goes on to serve the next.

use std::time::Duration;
use trufa::prelude::*;

const PLUGINS: [(&str, &str); 5] = [
    ("endless", "while true do pcall(function() while true do end end) end"),
    ("greedy", "local text = 'x' while true do text = text .. text end"),
    ("curious", "return io.open('secrets.txt'):read 'a'"),
    ("meddling", "string.upper = string.lower"),
    ("friendly", "return require('host').greeting:upper()"),
];

fn main() -> LuaResult<()> {
    let lua = Lua::sandboxed();
    lua.set_time_limit(Duration::from_millis(200));
    lua.set_memory_limit(4 << 20)?;
    lua.register_module("host", lua.create_table_from([("greeting", "hello")])?)?;

    for (name, source) in PLUGINS {
        // Its globals are its own, over the shared ones.
        let globals = lua.create_table()?;
        globals.set_metatable(Some(lua.create_table_from([("__index", lua.globals())])?))?;
        match lua.load(source).set_name(format!("={name}")).set_environment(globals).eval::<String>() {
            Ok(answer) => println!("{name} says {answer}"),
            Err(error) => println!("{name} is stopped: {}", error.to_string().lines().next().unwrap_or_default()),
        }
    }
    Ok(())
}
