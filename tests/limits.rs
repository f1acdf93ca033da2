//! `--time-limit`, `--memory-limit` and `--sandbox`. A limit that did not hold would hang its test or exhaust the memory.

use std::process::Command;

const MODES: [&str; 3] = ["--jit=off", "--jit=on", "--jit=eager"];

/// The status, the output and the first line of the error output, which must be the same in each mode.
#[track_caller]
fn check(option: &str, source: &str, expected: (i32, &str, &str)) {
    for mode in MODES {
        let mut command = Command::new(env!("CARGO_BIN_EXE_trufa"));
        let output = command.args(["-E", mode, option, "-e", source]).output().unwrap();
        let (printed, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        let error = errors.lines().next().and_then(|line| line.split_once("trufa: ")).map_or("", |(_, error)| error);
        assert_eq!((output.status.code().unwrap(), &*printed, error), expected, "{mode}: {source}");
    }
}

#[test]
fn no_program_outlasts_the_time_limit() {
    for source in [
        "while true do end",
        "::again:: goto again",
        "local function f() return f() end f()",
        "local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end fib(200)",
        "while true do pcall(function() while true do end end) print 'caught' end",
        "xpcall(error, function() while true do end end) print 'caught'",
        "xpcall(function() while true do end end, print) print 'caught'",
        "coroutine.resume(coroutine.create(function() while true do end end)) print 'caught'",
        "pcall(coroutine.wrap(function() while true do end end)) print 'caught'",
        "local x <close> = setmetatable({}, { __close = function() while true do end end })",
        "local x <close> = setmetatable({}, { __close = function() print 'closed' end }) while true do end",
        "setmetatable({}, { __gc = function() while true do end end }) collectgarbage() print 'caught'",
        "keep = setmetatable({}, { __gc = function() while true do end end })",
        "load(function() return ' ' end) print 'caught'",
        "local text = ('x = x + 1 '):rep(1e5) while true do assert(load(text)) end",
        "debug.sethook(function() while true do end end, 'l')\nprint 'caught'",
    ] {
        check("--time-limit=0.05", source, (1, "", "time limit exceeded"));
    }
    check("--time-limit=1000", "print 'done'", (0, "done\n", ""));
}

#[test]
fn the_memory_limit_is_an_error_that_a_program_can_recover_from() {
    for hog in [
        "local s = ('x'):rep(1 << 30)",
        "local s = 'x' while true do s = s .. s end",
        "local t = {} for i = 1, math.huge do t[i] = i end",
        "local t = {} for i = 1, math.huge do t['k' .. i] = i end",
        "local t while true do t = { t } end",
        "local function f() return 1 + f() end f()",
        "local t = {} while true do local co = coroutine.wrap(coroutine.yield) co() t = { t, co } end",
        "local t = {} while true do t = { t, (assert(load 'return function() return x + y * z end')) } end",
        "error(select(2, load(('x = x + 1 '):rep(1e5))), 0)",
    ] {
        let source = format!("print(pcall(function() {hog} end)) print(#('y'):rep(1e6))");
        check("--memory-limit=4M", &source, (0, "false\tnot enough memory\n1000000\n", ""));
    }
}

#[test]
fn memory_that_the_system_refuses_is_the_same_error() {
    for hog in [
        "local t = {} for i = 1, math.huge do t[i] = i end",
        "local t = {} for i = 1, math.huge do t[-i] = i end",
        "collectgarbage 'stop' local t while true do t = { t, 1, 2, 3, 4, 5, 6, 7, 8 } end",
        "local t while true do t = { t, ('x'):rep(1e4) } end",
        "local t while true do local co = coroutine.wrap(coroutine.yield) co() t = { t, co } end",
    ] {
        let source = format!("print(pcall(function() {hog} end)) collectgarbage() print(#('y'):rep(1e6))");
        let limited =
            ["-c", r#"ulimit -v 400000 && exec "$@""#, "sh", env!("CARGO_BIN_EXE_trufa"), "-E", "-e", &source];
        let output = Command::new("sh").args(limited).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), "false\tnot enough memory\n1000000\n", "{hog}: {output:?}");
    }
}

#[test]
fn garbage_does_not_count_against_the_memory_limit() {
    let source = "collectgarbage 'stop'
        for i = 1, 2e5 do local t = { i, tostring(i) } end
        for i = 1, 2000 do coroutine.wrap(coroutine.yield)() end
        for i = 1, 20 do local s = ('x'):rep(3e6) end
        local half = ('x'):rep(1e6)
        for i = 1, 20 do local s = half .. half end
        print 'done'";
    check("--memory-limit=4M", source, (0, "done\n", ""));
}

#[test]
fn a_program_that_keeps_catching_the_memory_error_is_halted() {
    let source = "local t while true do pcall(function() while true do t = { t, 1, 2, 3, 4, 5, 6 } end end) end";
    check("--memory-limit=1M", source, (1, "", "not enough memory"));
}

#[test]
fn the_sandbox_reaches_nothing_outside() {
    let nothing =
        "print(io or debug or package or dofile or loadfile or os.execute or os.getenv or os.exit or os.remove)";
    check("--sandbox", nothing, (0, "nil\n", ""));
    check(
        "--sandbox",
        "for _, name in ipairs { 'io', 'lfs', 'debug', 'package' } do assert(not pcall(require, name)) end",
        (0, "", ""),
    );
    check("--sandbox", "print(require 'os' == os, type(os.time()), ('a'):upper())", (0, "true\tnumber\tA\n", ""));
    let binary = "nil\tattempt to load a binary chunk (not allowed in a sandbox)\n";
    check("--sandbox", "print(load(string.dump(function() end)))", (0, binary, ""));
}

#[test]
fn the_sandbox_has_read_only_libraries() {
    for write in ["string.rep = nil", "math.extra = 1", "rawset(table, 'insert', print)"] {
        check("--sandbox", write, (1, "", "(command line):1: attempt to modify a read-only table"));
    }
    check(
        "--sandbox",
        "print(getmetatable '', getmetatable(math), (pcall(setmetatable, math, {})))",
        (0, "false\tfalse\tfalse\n", ""),
    );
    let misuse = "false\tbad argument #1 to 'string.rep' (string expected, got no value)\n";
    check("--sandbox", "print(pcall(string.rep))", (0, misuse, ""));
    let listed = "local n = 0 for _ in pairs(os) do n = n + 1 end print(n, select(2, pairs(os)) == os)";
    check("--sandbox", listed, (0, "4\ttrue\n", ""));
}

#[test]
fn a_limit_that_is_no_number_is_refused() {
    check("--time-limit=-1", "", (1, "", "'--time-limit' needs seconds, as in 2.5, not '-1'"));
    check("--memory-limit=1X", "", (1, "", "'--memory-limit' needs a size, as in 64M, not '1X'"));
}
