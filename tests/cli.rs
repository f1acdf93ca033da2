//! The command line, as a user meets it.

use std::{
    ffi::OsStr,
    fs,
    io::{BufRead, BufReader, Read, Write},
    os::unix::{
        ffi::OsStrExt,
        process::{CommandExt, ExitStatusExt},
    },
    process::{Command, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};

const VARIABLES: [&str; 5] = ["LUA_INIT", "LUA_INIT_5_4", "LUA_PATH", "LUA_PATH_5_4", "TRUFA_OPTIONS"];

fn trufa(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_trufa"));
    command.arg0("trufa").args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
    command
}

/// The status, the output and the error output.
fn run(command: &mut Command, input: &str) -> (i32, String, String) {
    let mut child = command.spawn().unwrap();
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    (output.status.code().expect("no signal ends it"), text(&output.stdout), text(&output.stderr))
}

#[track_caller]
fn prints(command: &mut Command, input: &str, expected: &str) {
    assert_eq!(run(command, input), (0, expected.into(), String::new()));
}

#[track_caller]
fn fails(command: &mut Command, input: &str, start: &str) {
    let (status, _, errors) = run(command, input);
    assert!(status == 1 && errors.starts_with(start), "status {status}: {errors}");
}

#[test]
fn options_run_in_order_before_the_script() {
    prints(&mut trufa(&["-ex=1", "-l", "m=math", "-e", "x=m.max(x,2)", "-", "-v"]), "print(x,...)", "2\t-v\n");
    prints(&mut trufa(&["-e", "package.preload['a-2']=load'return 7'", "-la-2", "-eprint(a)"]), "error()", "7\n");
    prints(&mut trufa(&["--"]), "\u{feff}#!lua\r\nprint(1)", "1\n");
    assert_eq!(run(&mut trufa(&["-ewarn'a'", "-W", "-ewarn('b',1)"]), "").2, "Lua warning: b1\n");
}

#[test]
fn arg_holds_the_whole_command_line_as_bytes() {
    let (folder, name) = (tempfile::tempdir().unwrap(), OsStr::from_bytes(b"-\xe9.lua"));
    fs::write(folder.path().join(name), "print(arg[-3], arg[-2], arg[-1], arg[0]:byte(2), #arg, (...):byte())")
        .unwrap();
    let mut command = trufa(&["--jit=off", "--"]);
    command.arg(name).arg(OsStr::from_bytes(b"\xff")).current_dir(&folder);
    prints(&mut command, "", "trufa\t--jit=off\t--\t233\t1\t255\n");
    prints(&mut trufa(&["-eprint(arg[0], #arg)"]), "", "trufa\t1\n");
}

#[test]
fn the_environment_counts_unless_it_is_ignored() {
    let variables = [("LUA_INIT", "x=1"), ("LUA_INIT_5_4", "x=2"), ("LUA_PATH", "a;;b")];
    let script = "print(x, package.path:match('^[^?]*'), package.path:match('[^;]*$'))";
    prints(trufa(&[]).envs(variables), script, "2\ta;/usr/local/share/lua/5.4/\tb\n");
    prints(trufa(&["-E"]).envs(variables), script, "nil\t/usr/local/share/lua/5.4/\t./?/init.lua\n");
    prints(trufa(&[]).envs(variables).env("LUA_PATH_5_4", "c"), script, "2\tc\tc\n");
    fails(trufa(&[]).env("LUA_INIT", "@missing"), "", "trufa: cannot open missing");
}

#[test]
fn help_and_version_go_to_standard_output() {
    for (option, start) in [("--help", "usage: trufa "), ("--version", "Lua 5.4 (Trufa "), ("-v", "Lua 5.4 (Trufa ")] {
        let (status, output, _) = run(&mut trufa(&[option]), "error()");
        assert!(status == 0 && output.starts_with(start), "{option}: {output}");
    }
}

#[test]
fn a_bad_option_is_named() {
    for (option, message) in [
        ("-vv", "unrecognized option '-vv'"),
        ("--fast", "unrecognized option '--fast'"),
        ("-e", "'-e' needs argument"),
        ("--jit=maybe", "'--jit' needs one of on, off, eager, not 'maybe'"),
        ("--policy=best", "'--policy' needs one of simple, stack-walking, not 'best'"),
        ("--tune=threshold=soon", "'--tune': threshold=soon: invalid digit found in string"),
        ("--stress=gc,", "'--stress' needs one of deopt, gc, not ''"),
    ] {
        fails(&mut trufa(&[option]), "", &format!("trufa: {message}\nusage: "));
    }
    fails(trufa(&[]).env("TRUFA_OPTIONS", "-i"), "", "trufa: unrecognized option '-i' in TRUFA_OPTIONS");
}

#[test]
fn failures_give_a_message_and_status_one() {
    let traceback = "stack traceback:\n\t[C]: in function 'error'\n\tstdin:1: in main chunk\n\t[C]: in ?\n";
    fails(&mut trufa(&["missing.lua"]), "", "trufa: cannot open missing.lua");
    for (script, message) in [
        ("x =", "stdin:1: unexpected symbol near <eof>\n"),
        ("error 'no'", &format!("stdin:1: no\n{traceback}")),
        ("error {}", &format!("(error object is a table value)\n{traceback}")),
        ("error(setmetatable({}, {__tostring = function() return 'own' end}))", "own\n"),
        ("local function f() f() end f()", "stdin:1: stack overflow"),
    ] {
        fails(&mut trufa(&["--jit=off"]), script, &format!("trufa: {message}"));
    }
}

#[test]
fn no_ending_loses_buffered_output() {
    let folder = tempfile::tempdir().unwrap();
    for (ending, expected) in [("", 0), ("error()", 1), ("os.exit(false)", 1), ("os.exit(7, true)", 7)] {
        let script = format!("io.write('out') file = io.open('file', 'w'):write('kept') {ending}");
        let (status, output, _) = run(trufa(&[]).current_dir(&folder), &script);
        assert_eq!((status, &output[..]), (expected, "out"));
        assert_eq!(fs::read(folder.path().join("file")).unwrap(), b"kept");
    }
}

#[test]
fn closing_the_state_closes_variables_and_then_finalizes() {
    let start = "local function say(text) return function(_, error) io.write(text, error or '', ' ') end end
        kept = setmetatable({}, {__gc = say 'gc'})
        local outer <close> = setmetatable({}, {__close = say 'outer'})
        local inner <close> = setmetatable({}, {__close = say 'inner'})";
    for (ending, expected) in [
        ("", "inner outer gc "),
        ("os.exit(0)", ""),
        ("pcall(os.exit, 0, true)", "inner outer gc "),
        ("coroutine.wrap(os.exit)(0, true)", "inner outer gc "),
        ("for _ in os.exit, 0, true, setmetatable({}, {__close = say 'loop'}) do end", "loop inner outer gc "),
        ("local _ <close> = setmetatable({}, {__close = load 'error(1)'}) os.exit(0, true)", "inner1 outer1 gc "),
        ("local _ <close> = setmetatable({}, {__close = load 'os.exit(0, 1)'}) os.exit(1, true)", "inner outer gc "),
    ] {
        prints(&mut trufa(&[]), &format!("{start} {ending}"), expected);
    }
}

#[test]
fn a_short_script_is_finalized_at_exit_even_under_stress() {
    let script = "for i = 1, 3 do setmetatable({}, {__gc = function() io.write(i) end}) end io.write 'end'";
    prints(&mut trufa(&["--stress=gc"]), script, "end321");
}

#[test]
fn the_prompt_shows_values_and_survives_errors() {
    let (status, output, errors) = run(&mut trufa(&["-i"]), "x =\n2\nx, nil\nerror('e', 0)\n_PROMPT = '$'\n=x");
    assert_eq!(status, 0);
    assert!(
        output.ends_with("> x =\n>> 2\n> x, nil\n2\tnil\n> error('e', 0)\n> _PROMPT = '$'\n$=x\n2\n$\n"),
        "{output}"
    );
    assert!(errors.starts_with("e\nstack traceback:"), "{errors}");
}

#[test]
fn statistics_follow_any_exit() {
    for script in ["collectgarbage()", "collectgarbage() os.exit(0)"] {
        let (_, _, errors) = run(trufa(&["--jit=off"]).env("TRUFA_OPTIONS", "--jit=eager --stats"), script);
        assert!(errors.starts_with("compilations: 0\n") && errors.contains("\ncollections: 1\n"), "{errors}");
    }
}

#[test]
fn an_interrupt_is_an_error_that_can_be_caught() {
    for mode in ["--jit=off", "--jit=eager"] {
        let script = "print(select(2, pcall(function() print 'ready' while true do end end)))";
        let mut child = trufa(&[mode, "-e", script]).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        assert_eq!(lines.next().unwrap(), "ready");
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        assert!(lines.next().unwrap().ends_with("interrupted!"));
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let mut child = trufa(&["-e", "while true do io.write 'y' end"]).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.signal(), &output.stderr[..]), (Some(Signal::PIPE.as_raw()), &b""[..]));
}
