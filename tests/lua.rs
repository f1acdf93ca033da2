//! Runs each program under `tests/lua` in all five modes. It must succeed, and print its `.out` file if it has one.

use libtest_mimic::{Arguments, Failed, Trial};
use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

const MODES: [(&str, &str); 5] = [
    ("off", "--jit=off"),
    ("on", "--jit=on"),
    ("eager", "--jit=eager"),
    ("deopt", "--jit=eager --stress=deopt"),
    ("gc", "--jit=eager --stress=gc"),
];

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lua");
    let mut trials = Vec::new();
    for program in entries(&root).iter().filter(|path| path.is_dir()).flat_map(|folder| entries(folder)) {
        if program.extension().is_some_and(|extension| extension == "lua") {
            let name = program.strip_prefix(&root).unwrap().with_extension("");
            trials.extend(MODES.map(|(mode, options)| {
                let program = program.clone();
                Trial::test(format!("{}::{mode}", name.display()), move || check(&program, options))
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// A program runs in its own folder, and can `require` the helpers in the one above.
fn check(program: &Path, options: &str) -> Result<(), Failed> {
    let output = Command::new(env!("CARGO_BIN_EXE_trufa"))
        .arg(program.file_name().unwrap())
        .current_dir(program.parent().unwrap())
        .env("TRUFA_OPTIONS", options)
        .env("LUA_PATH", "../?.lua")
        .output()?;
    if !output.status.success() {
        return Err(format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr)).into());
    }
    match fs::read(program.with_extension("out")) {
        Ok(expected) if expected != output.stdout => {
            Err(format!("printed:\n{}", String::from_utf8_lossy(&output.stdout)).into())
        }
        _ => Ok(()),
    }
}
