//! Errors with their source.

use crate::terminal::{Terminal, trufa};
use std::fs;
use tempfile::tempdir;

/// The screen after `main.lua` has failed, and whether anything on it had a style.
fn fail(files: &[(&str, &[u8])], no_color: &str) -> (String, bool) {
    let home = tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(home.path().join(name), text).unwrap());
    let mut terminal = Terminal::start(trufa(home.path()).arg("main.lua").env("NO_COLOR", no_color));
    let (status, screen) = terminal.finish();
    assert_eq!(status.code(), Some(1), "{screen}");
    (screen, terminal.received.contains(&0x1b))
}

/// The text above the carets.
fn marked(screen: &str) -> String {
    let lines: Vec<&str> = screen.lines().collect();
    let pair = lines.windows(2).find(|pair| pair[1].contains("^")).unwrap_or_else(|| panic!("no mark in\n{screen}"));
    pair[0].chars().zip(pair[1].chars()).filter(|(_, mark)| *mark == '^').map(|(character, _)| character).collect()
}

#[test]
fn a_runtime_error_shows_its_line_and_then_the_traceback() {
    let script = b"local function area(shape)\n  return shape.size.width\nend\nprint(pcall(area))\narea({})\n";
    let expected = "\
false   main.lua:2: attempt to index a nil value (local 'shape')
error: main.lua:2: attempt to index a nil value (field 'size')
 --> main.lua:2:16
  |
2 |   return shape.size.width
  |                ^^^^
stack traceback:
        main.lua:2: in local 'area'
        main.lua:5: in main chunk
        [C]: in ?";
    assert_eq!(fail(&[("main.lua", script)], ""), (expected.into(), true));
    assert_eq!(fail(&[("main.lua", script)], "1"), (expected.into(), false));
}

#[test]
fn a_syntax_error_shows_the_block_that_is_open() {
    let expected = "\
error: main.lua:3: 'end' expected (to close 'if' at line 1) near <eof>
 --> main.lua:2:8
  |
1 | if x then
  | -- opened here
2 |   f(x);
  |        ^";
    assert_eq!(fail(&[("main.lua", b"if x then\n  f(x);\n")], "1").0, expected);
}

#[test]
fn the_mark_is_under_what_went_wrong() {
    for (script, expected) in [
        (&b"x = = 1"[..], "="),
        (b"x = 'open\ny = 1", "'open"),
        ("x = 'é' é".as_bytes(), "é"),
        (b"x = '\xff\xfe' .. missing", "missing"),
        (b"\xef\xbb\xbf#!lua\r\nlocal t = {}\r\nt:absent()\r\n", "absent"),
        (b"print(('x'):rep({}))", "rep"),
        (b"local function check() error('no', 2) end\ncheck()", "check"),
        (b"  x = 1 < {} -- why", "x = 1 < {}"),
        (b"error({})", "error"),
        (b"require 'broken'", "nil"),
        (b"assert(load 'return 1 +* 2')", "*"),
        (b"load 'x = = 1' undefined()", "undefined"),
    ] {
        let (screen, _) = fail(&[("main.lua", script), ("broken.lua", b"local nil")], "1");
        assert_eq!(marked(&screen), expected, "{screen}");
    }
}

#[test]
fn of_two_uses_of_a_name_the_one_that_fails_is_marked() {
    let (screen, _) = fail(&[("main.lua", b"local t; print(t, t.x)")], "1");
    assert!(screen.contains("main.lua:1:19"), "{screen}");
}

#[test]
fn the_repl_shows_the_entry_that_defined_the_function() {
    let home = tempdir().unwrap();
    let mut repl = Terminal::repl(trufa(home.path()));
    repl.enter("function half(n) return n / 2 end");
    assert!(repl.enter("half()").contains("1 | function half(n) return n / 2 end\n  |                         ^\n"));
    assert!(repl.enter("1 + nothing").contains("1 | 1 + nothing\n  |     ^^^^^^^\n"));
}
