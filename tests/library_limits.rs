//! The limits inside single calls of the library. A time limit that did not hold would hang its test, or let it print.

use std::process::Command;

/// The output, and the first line of the error output.
fn run(options: &[&str], source: &str) -> (String, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_trufa")).arg("-E").args(options).args(["-e", source]).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    let error = errors.lines().next().and_then(|line| line.split_once("trufa: ")).map_or("", |(_, error)| error);
    (String::from_utf8_lossy(&output.stdout).into(), error.into())
}

#[test]
fn no_call_outlasts_the_time_limit() {
    let backtracks = "local s, p = ('a'):rep(60), ('a*'):rep(30) .. 'b' for _ = 1, 9 do ('ab'):find(p) end";
    for source in [
        &format!("{backtracks} s:find(p)"),
        &format!("{backtracks} s:match('^' .. p)"),
        &format!("{backtracks} s:gsub(p, '')"),
        &format!("{backtracks} s:gmatch(p)()"),
        "('('):rep(1e7):find '%b()'",
        "('a'):rep(1e7):find '(a*)%1b'",
        "('a'):rep(1e6):gsub('()', ('%0'):rep(1e6))",
        "table.move({}, 1, math.maxinteger - 1, 2)",
        "table.insert(setmetatable({}, { __len = function() return math.maxinteger - 1 end }), 1, 0)",
        "table.remove(setmetatable({}, { __len = function() return math.maxinteger end }), 1)",
        "local t, s = {}, ('a'):rep(1e7) for i = 1, 1e5 do t[i] = s:sub(i) end table.sort(t)",
    ] {
        for mode in ["--jit=off", "--jit=eager"] {
            let source = format!("pcall(function() local _; {source} end) print 'caught'");
            assert_eq!(
                run(&[mode, "--time-limit=0.2"], &source),
                ("".into(), "time limit exceeded".into()),
                "{source}"
            );
        }
    }
}

#[test]
fn a_result_that_would_pass_the_memory_limit_is_refused() {
    for call in [
        "('x'):rep(1e9, 'y')",
        "s:gsub('.', s)",
        "s:gsub('.+', ('%0'):rep(1e5))",
        "s:gsub('.', function() return s end)",
        "('%s'):rep(1e5):format(table.unpack(list))",
        "('%q'):format(('\\0001'):rep(1e6))",
        "string.pack('c2000000000', '')",
        "table.concat(list)",
        "table.concat(list, s, 1, 1e3)",
        "s:find(('.'):rep(1e6))",
        "os.date(('%c'):rep(1e6))",
        "package.searchpath(s, ('?;'):rep(1e5))",
        "io.open '/dev/zero':read 'a'",
        "io.open '/dev/zero':read 'l'",
        "error(select(2, load(function() return s end)), 0)",
    ] {
        let source = format!(
            "local s, list = ('x'):rep(1e5), {{}} for i = 1, 1e5 do list[i] = s end
             print(pcall(function() local _; {call} end)) print(#s:rep(10))"
        );
        let expected = ("false\tnot enough memory\n1000000\n".into(), "".into());
        assert_eq!(run(&["--memory-limit=8M"], &source), expected, "{call}");
    }
}

#[test]
fn a_long_name_in_a_message_is_no_reason_to_abort() {
    let source = "local o = setmetatable({}, { __name = ('n'):rep(3e6) })
        print((pcall(tostring, o)), (pcall(math.abs, o)), (pcall(function() return -o end)))";
    assert_eq!(run(&["--memory-limit=4M"], source), ("false\tfalse\tfalse\n".into(), "".into()));
}
