//! The examples in the README and the manual. Those in Rust are doctests.

use crate::terminal::{Terminal, command, trufa};
use std::{fs, path::Path};
use tempfile::tempdir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(Path::new(ROOT).join(page)).unwrap();
    text.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(&format!("{language}\n")))
        .map(Into::into)
        .collect()
}

/// An ellipsis stands for anything.
fn matches(text: &str, pattern: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('…') else { return text == pattern };
    text.strip_prefix(start)
        .is_some_and(|text| (0..=text.len()).any(|skipped| text.get(skipped..).is_some_and(|text| matches(text, rest))))
}

#[test]
fn each_dialogue_is_what_the_repl_says() {
    for page in ["README.md", "docs/repl.md"] {
        let dialogues = blocks(page, "text");
        assert!(!dialogues.is_empty(), "{page}");
        for dialogue in dialogues {
            let home = tempdir().unwrap();
            let mut repl = Terminal::repl(trufa(home.path()));
            let typed = dialogue.lines().filter_map(|line| line.strip_prefix("> ").or(line.strip_prefix(">> ")));
            let shown: Vec<String> = typed.map(|line| repl.press(&format!("{line}\r"), 1)).collect();
            assert!(matches(&shown.join("\n"), dialogue.trim_end()), "{page}:\n{}", shown.join("\n"));
            assert!(!cfg!(feature = "jit") || !shown.join("\n").contains("error"), "{page}:\n{}", shown.join("\n"));
        }
    }
}

#[test]
fn each_command_succeeds() {
    let (home, binary) = (tempdir().unwrap(), Path::new(env!("CARGO_BIN_EXE_trufa")));
    std::os::unix::fs::symlink(Path::new(ROOT).join("examples"), home.path().join("examples")).unwrap();
    for page in ["README.md", "docs/profiler.md"] {
        let script = blocks(page, "sh").concat();
        let lines: Vec<&str> = script.lines().filter(|line| line.starts_with("trufa ")).collect();
        assert!(!lines.is_empty(), "{page}");
        for line in lines {
            let shell = command("/bin/sh", home.path()).env("PATH", binary.parent().unwrap()).args(["-c", line]);
            let (status, screen) = Terminal::start(shell).finish();
            assert!(status.success() && !screen.is_empty(), "{line}\n{screen}");
        }
    }
}
