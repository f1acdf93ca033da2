//! The REPL.

use crate::terminal::{Terminal, trufa};
use std::fs;
use tempfile::{TempDir, tempdir};
use vt100::Color;

const UP: &str = "\x1b[A";
pub const CTRL_C: &str = "\x03";
pub const CTRL_D: &str = "\x04";
const CTRL_R: &str = "\x12";

fn start(options: &[&str]) -> (Terminal, TempDir) {
    let home = tempdir().unwrap();
    (Terminal::repl(trufa(home.path()).args(options)), home)
}

/// Each line is entered, and shows exactly that.
#[track_caller]
fn check(repl: &mut Terminal, dialogue: &[(&str, &str)]) {
    for (line, expected) in dialogue {
        assert_eq!(repl.enter(line), *expected, "after {line}");
    }
}

#[track_caller]
fn shows(repl: &mut Terminal, line: &str, parts: &[&str]) {
    let shown = repl.enter(line);
    assert!(parts.iter().all(|part| shown.contains(part)), "after {line}:\n{shown}");
}

/// Tab makes the line longer by this much. The line is then dropped.
pub fn completes(repl: &mut Terminal, typed: &str, added: &str) {
    repl.edit(&format!("{typed}\t"), &format!("> {typed}{added}"));
    repl.press(CTRL_C, 1);
}

#[test]
fn expressions_show_their_values_as_lua() {
    check(
        &mut start(&[]).0,
        &[
            ("1 + 1, nil, 2^53", "2       nil     9.007199254741e+15"),
            ("x = 1", ""),
            (r#"'é "\n\27[2J\255'"#, r#""é \"\n\x1b[2J\xff""#),
            ("{ colour = 'red' }", r#"{ colour = "red" }"#),
            (
                "{1, {}, z = 1, ['end'] = true, [9] = 0, a = {b = {}}}",
                r#"{ 1, {}, [9] = 0, a = { b = {} }, ["end"] = true, z = 1 }"#,
            ),
            ("{setmetatable({}, {__tostring = function() return 'own' end})}", "{ own }"),
            ("setmetatable({1}, {__index = error, __pairs = error, __len = error})", "{ 1 }"),
            (
                "{a = ('x'):rep(40), b = {('y'):rep(40)}}",
                &format!("{{\n  a = \"{}\",\n  b = {{ \"{}\" }}\n}}", "x".repeat(40), "y".repeat(40)),
            ),
        ],
    );
}

#[test]
fn cycles_are_marked_and_huge_values_are_cut() {
    let (repl, _home) = &mut start(&[]);
    check(repl, &[("t = {} t.t, t[t] = t, 1", ""), ("t", "{ t = <cycle>, [<cycle>] = 1 }")]);
    repl.enter("for i = 1, 1e6 do t[i] = i end t.t, t[t] = nil");
    shows(repl, "t", &["{\n  1, 2, 3,", " 100,", "--[[ 999900 more ]]\n}"]);
    shows(repl, "{('x'):rep(1e6)}", &["--[[ 999800 more bytes ]]"]);
    for tree in ["t = {t}", "t = {t, t, t}"] {
        repl.enter(&format!("t = {{}} for i = 1, 1e5 do {tree} end"));
        shows(repl, "t", &["{ ... }"]);
    }
}

#[test]
fn a_value_survives_a_description_that_collects_or_fails() {
    let (repl, _home) = &mut start(&["--stress=gc"]);
    repl.enter("m = {__tostring = function(v) t[1], t[2] = nil collectgarbage() return v.n end}");
    check(repl, &[("t = {setmetatable({n = 'a'}, m), setmetatable({n = 'b'}, m)}", ""), ("t", "{ a, b }")]);
    shows(repl, "setmetatable({}, m)", &["'__tostring' must return a string"]);
}

#[test]
fn locals_last_as_they_would_in_one_chunk() {
    for mode in ["--jit=on", "--jit=eager", "--stress=gc"] {
        let (repl, _home) = &mut start(&[mode]);
        check(
            repl,
            &[
                ("local x, y = 1", ""),
                ("x, y, _G.x", "1       nil     nil"),
                ("local function get() return x end", ""),
                ("for _ = 1, 1e5 do get() end x = 2 collectgarbage()", ""),
                ("get()", "2"),
                ("local x = x * 10", ""),
                ("x, get()", "20      2"),
                ("do local inner = 1 end", ""),
                ("inner", "nil"),
                ("local k <const> = 7", ""),
                ("k", "7"),
                ("load(string.dump(function() return 5 end))()", "5"),
            ],
        );
        shows(repl, "k = 8", &["attempt to assign to const variable 'k'"]);
        shows(repl, "local before = 1 error('stop') local x = 0", &["stop"]);
        check(repl, &[("before, x", "1       20"), ("local _ENV = {z = 3}", ""), ("z", "3")]);
    }
}

#[test]
fn underscore_holds_the_last_result() {
    check(&mut start(&[]).0, &[("6 * 7, 0", "42      0"), ("x = 1", ""), ("_ + 1", "43"), ("_, _G._", "43      nil")]);
}

#[test]
fn an_unfinished_entry_continues_and_is_recalled_whole() {
    let (repl, _home) = &mut start(&[]);
    assert_eq!(repl.press("for i = 1, 2 do\r\tprint(i)\rend\r", 3), "> for i = 1, 2 do\n>>   print(i)\n>> end\n1\n2");
    assert_eq!(repl.press(&format!("{UP}\r"), 1), "> for i = 1, 2 do\n  print(i)\nend\n1\n2");
    check(repl, &[("1 +", ""), ("2", "3"), ("if true then", "")]);
    repl.press(CTRL_C, 1);
    check(repl, &[("_PROMPT = 'lua> '", "")]);
    assert_eq!(repl.press("4\r", 1), "lua> 4\n4");
}

#[test]
fn history_is_saved_at_once_and_can_be_searched() {
    let (mut first, home) = start(&[]);
    first.press("'needle' ..\r'!'\r1 + 1\r", 3);
    first.send("os.exit(3)\r");
    assert_eq!(first.finish().0.code(), Some(3));

    let mut second = Terminal::repl(trufa(home.path()));
    assert_eq!(second.press(&format!("{CTRL_R}need\r"), 1), "> 'needle' ..\n'!'\n\"needle!\"");

    let saved = fs::read(home.path().join(".trufa_history")).unwrap();
    Terminal::repl(trufa(home.path()).env("TRUFA_HISTORY", "")).enter("'secret'");
    assert_eq!(fs::read(home.path().join(".trufa_history")).unwrap(), saved);
    let mut homeless = Terminal::repl(trufa(home.path()).env("TRUFA_HISTORY", "missing/history"));
    shows(&mut homeless, "1 + 1", &["cannot save the history in missing/history", "\n2"]);
}

#[test]
fn pasted_text_runs_whole_or_entry_by_entry() {
    let (repl, _home) = &mut start(&[]);
    let paste = |text: &str| format!("\x1b[200~{text}\x1b[201~\r");
    assert!(repl.press(&paste("local function f(n)\n\treturn n + 1\nend\nprint(f(1))\n"), 1).ends_with("\n2"));
    assert!(repl.press(&paste("x = f(2)\nx\nx * 2"), 1).ends_with("\n3\n6"));
    assert_eq!(repl.press("y = 5\ry + 1\r", 2), "> y = 5\n> y + 1\n6");
}

#[test]
fn output_without_a_line_end_is_not_erased() {
    check(&mut start(&[]).0, &[("io.write 'kept';;", "kept")]);
}

#[test]
fn what_is_typed_is_highlighted_unless_colour_is_off() {
    let (mut repl, home) = start(&[]);
    let colours = |repl: &mut Terminal| {
        repl.edit("if x == 1 or 'a'", "> if x == 1 or 'a'");
        [2, 5, 10, 15].map(|column| repl.colour(repl.row(), column))
    };
    assert_eq!(colours(&mut repl), [Color::Idx(5), Color::Default, Color::Idx(3), Color::Idx(2)]);
    assert_eq!(colours(&mut Terminal::repl(trufa(home.path()).env("NO_COLOR", "1"))), [Color::Default; 4]);
}

#[test]
fn tab_completes_variables_fields_and_methods() {
    let (repl, _home) = &mut start(&[]);
    repl.enter("local velocity = {items = {{weight = 1}}}");
    repl.enter("object = setmetatable({size = 1}, {__index = {sing = print}})");
    for (typed, added) in [
        ("velo", "city"),
        ("1 + setmeta", "table"),
        ("whi", "le"),
        ("string.rev", "erse"),
        ("velocity.items[1].w", "eight"),
        ("object:s", "ing"),
        ("object.siz", "e"),
        ("('a'):up", "per"),
        ("io.stdout:setv", "buf"),
        ("for counter = 1, 2 do print(cou", "nter"),
        (".ti", "me"),
        (".ast math.flo", "or"),
    ] {
        completes(repl, typed, added);
    }
    repl.send("utf8.c\t");
    repl.wait_for("codepoint");
}

#[test]
fn tab_completes_modules_and_files() {
    let (repl, home) = &mut start(&[]);
    for file in ["zebra.lua", "zoo/keeper.lua", "yak/init.lua"] {
        fs::create_dir_all(home.path().join(file).parent().unwrap()).unwrap();
        fs::write(home.path().join(file), "").unwrap();
    }
    repl.enter("package.path = './?.lua;./?/init.lua'");
    for (typed, added) in [
        ("require 'ze", "bra"),
        ("require(\"zo", "o."),
        ("require 'zoo.", "keeper"),
        ("require 'y", "ak"),
        ("require 'lf", "s"),
        (".load zoo/k", "eeper.lua"),
    ] {
        completes(repl, typed, added);
    }
}

#[test]
fn completion_runs_no_guest_code() {
    let (repl, _home) = &mut start(&[]);
    repl.enter("runs = 0 function run() runs = runs + 1 return string end");
    repl.enter("trap = setmetatable({}, {__index = run, __pairs = run, __call = run})");
    repl.enter("setmetatable(_G, {__index = run}) ring = {} setmetatable(ring, {__index = ring})");
    for typed in ["trap.rev", "trap.x.rev", "run().rev", "missing.rev", "ring.rev"] {
        repl.edit(&format!("{typed}\t!"), &format!("> {typed}!"));
        repl.press(CTRL_C, 1);
    }
    check(repl, &[("runs", "0")]);
}

#[test]
fn ctrl_c_stops_any_endless_loop_and_keeps_the_state() {
    let (repl, _home) = &mut start(&["--jit=eager"]);
    repl.enter("local kept = 'state'");
    repl.enter("function spin(id) for i = 1, math.huge do if i == 1e6 then print('in', id) end end end");
    let endless = [
        "spin(0)",
        "while true do pcall(spin, 1) end",
        "while true do coroutine.resume(coroutine.create(spin), 2) end",
        "setmetatable({}, {__tostring = function() spin(3) end})",
        "print('in', 4) string.find(('a'):rep(1e5), ('.-'):rep(9) .. 'b')",
    ];
    for (id, line) in endless.into_iter().enumerate() {
        repl.send(&format!("{line}\r"));
        repl.wait_for(&format!("in      {id}"));
        assert!(repl.press(CTRL_C, 1).contains("interrupted!"));
        check(repl, &[("kept", "\"state\"")]);
    }
}

#[test]
fn a_time_limit_is_for_each_entry() {
    let (repl, _home) = &mut start(&["--time-limit=1"]);
    shows(repl, "while true do end", &["time limit exceeded"]);
    check(repl, &[("1 + 1", "2")]);
}

#[test]
fn ctrl_d_leaves_and_closes_the_state() {
    for keys in [CTRL_D, ".exit\r"] {
        let (repl, _home) = &mut start(&[]);
        repl.enter("local kept = setmetatable({}, {__gc = function() print 'finalized' end})");
        repl.send(keys);
        let (status, screen) = repl.finish();
        assert!(status.success() && screen.ends_with("\nfinalized"), "{screen}");
    }
}

#[test]
fn commands_help_load_and_time() {
    let (repl, home) = &mut start(&[]);
    fs::write(home.path().join("a b.lua"), "#!/bin/lua\nlocal secret = 41\nreturn {secret}\n").unwrap();
    shows(repl, ".help", &[".load FILE", ".time EXPR", ".ast", ".asm", "Ctrl-R"]);
    check(
        repl,
        &[
            (".load a b.lua", "{ 41 }"),
            ("secret + .5", "41.5"),
            (".load missing", "error: cannot open missing: No such file or directory"),
            (".time", "error: usage: .time EXPR"),
            (".nope", "error: unknown command '.nope' (try .help)"),
            (".time for i = 1, 2 do", ""),
        ],
    );
    shows(repl, "collectgarbage() end", &["time: ", "collections: 2"]);
    shows(repl, ".time secret + 1", &["42\ntime: "]);
}

#[test]
fn ast_and_asm_look_into_a_function() {
    let (repl, _home) = &mut start(&[]);
    repl.enter("local function f(t) if t.x > 0 then return t.x * 1.5 end end");
    if cfg!(feature = "jit") {
        shows(repl, ".asm f", &["the function has not run yet"]);
    }
    repl.enter("for i = 1, 9 do f{x = i} end");
    shows(
        repl,
        ".ast f",
        &["operator: Multiply", "[always Table]", "[floats with operand 1 converted]", "key: \"x\"", "9 true, 0 false"],
    );
    shows(repl, ".asm f", if cfg!(feature = "jit") { &["block0:", "mul"] } else { &["lacks the 'jit' feature"] });
    check(
        repl,
        &[
            ("f{x = 2}, f{x = 0}", "3.0"),
            (".ast print", "error: a Lua function is expected, not a built-in one"),
            (".asm 1", "error: a Lua function is expected, not a number value"),
        ],
    );
}
