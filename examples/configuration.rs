//! Reads a configuration file that is a Lua program, through serde. Its path is the argument.

use serde::Deserialize;
use std::{path::PathBuf, time::Duration};
use trufa::prelude::*;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Configuration {
    name: String,
    #[serde(default)]
    verbose: bool,
    servers: Vec<Server>,
}

#[derive(Debug, Deserialize)]
struct Server {
    host: String,
    port: u16,
}

fn main() -> LuaResult<()> {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/configuration.lua");
    let path = PathBuf::from(std::env::args_os().nth(1).unwrap_or(sample.into()));

    let lua = Lua::sandboxed();
    lua.set_time_limit(Duration::from_secs(5));
    let Configuration { name, verbose, servers } = lua.from_value(lua.load(path).eval()?)?;
    println!("{name}, {}", if verbose { "verbose" } else { "quiet" });
    servers.iter().for_each(|Server { host, port }| println!("  {host}:{port}"));

    let mistaken = lua.load("{ name = 'typo', servers = { { host = 'a', port = 80800 } } }").eval()?;
    println!("A mistake is named: {}", lua.from_value::<Configuration>(mistaken).unwrap_err());
    Ok(())
}
