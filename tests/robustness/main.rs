//! What ordinary tests do not meet: random use of the API, failure on the way, and long lives.

mod failures;
mod greed;
mod leaks;
mod model;

use std::{env, process::Command};
use trufa::prelude::*;

const MODES: [&str; 5] =
    ["--jit=off", "--jit=on", "--jit=eager", "--jit=eager --stress=deopt", "--jit=eager --stress=gc"];

fn state(options: &str) -> Lua {
    Lua::new_with(LuaStdLib::ALL, LuaOptions::new().apply(options).unwrap()).unwrap()
}

/// `TRUFA_SCALE` multiplies the seeds and the counts.
fn scaled(count: usize) -> usize {
    count * env::var("TRUFA_SCALE").map_or(1, |scale| scale.parse().expect("TRUFA_SCALE is a whole number"))
}

/// Runs a closure, which is the whole of its test, in a process that runs no other.
fn alone<Test: FnOnce()>(test: Test) {
    if env::var_os("TRUFA_ALONE").is_some() {
        return test();
    }
    let name = std::any::type_name::<Test>().trim_start_matches("robustness::").trim_end_matches("::{{closure}}");
    let mut command = Command::new(env::current_exe().unwrap());
    let output = command.args([name, "--exact", "--nocapture"]).env("TRUFA_ALONE", "").output().unwrap();
    let [printed, errors] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(output.status.success() && printed.contains(" 1 passed"), "{}\n{printed}{errors}", output.status);
    eprint!("{errors}");
}
