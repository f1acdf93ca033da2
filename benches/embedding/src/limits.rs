//! How late a deadline is met, and what armed limits cost.

use std::time::{Duration, Instant};
use trufa::prelude::*;

const LIMIT: Duration = Duration::from_millis(50);
const RUNS: usize = 9;

const ENDLESS: [(&str, &str); 8] = [
    ("a compiled loop", "local x = 0 while true do x = x + 1 end"),
    ("recursion", "local function f(n) return n < 2 and n or f(n - 1) + f(n - 2) end f(99)"),
    ("allocation", "local t = {} for i = 1, math.huge do t[i % 100000] = { i } end"),
    (
        "a coroutine",
        "local f = coroutine.wrap(function() while true do coroutine.yield() end end) while true do f() end",
    ),
    ("a pattern", "('a'):rep(5000):find '.-.-.-.-b'"),
    ("`string.rep`", "while true do local _ = ('ab'):rep(1e8) end"),
    ("`table.sort`", "while true do table.sort(table.move(numbers, 1, #numbers, 1, {})) end"),
    ("parsing", "while true do load(source) end"),
];

fn times(run: impl Fn()) -> Vec<Duration> {
    let time = |_| {
        let start = Instant::now();
        run();
        start.elapsed()
    };
    let mut times: Vec<_> = (0..RUNS).map(time).collect();
    times.sort();
    times
}

pub fn report() -> LuaResult<()> {
    println!("\n| A deadline in | Is late by, median | At most |\n|---|---|---|");
    for (name, source) in ENDLESS {
        let lua = Lua::new();
        lua.load("numbers, source = {}, ('x = x + f(1) '):rep(3e5) for i = 1, 1e6 do numbers[i] = math.random() end")
            .exec()?;
        lua.gc_collect()?;
        let function = lua.load(source).into_function()?;
        lua.set_time_limit(LIMIT);
        let times = times(|| assert!(matches!(function.call::<()>(()), Err(LuaError::TimeLimit))));
        println!("| {name} | {:.1?} | {:.1?} |", times[RUNS / 2] - LIMIT, times[RUNS - 1] - LIMIT);
    }
    let [plain, armed] = ["", "--time-limit=1000 --memory-limit=1G"].map(|options| {
        let lua = Lua::new_with(LuaStdLib::ALL_SAFE, LuaOptions::new().apply(options).unwrap()).unwrap();
        let sum = lua.load("local s = 0 for i = 1, 5e7 do s = s + i * i % 7 end").into_function().unwrap();
        times(|| sum.call(()).unwrap())[0]
    });
    println!("\nA numeric loop takes {:.3} times as long with both limits armed.", armed.div_duration_f64(plain));
    Ok(())
}
