//! Runs generated programs in every mode. All must print the same, and the compiler may bail out only for size.
//!
//! `TRUFA_SEEDS=100..200` widens the seeds. `TRUFA_REFERENCE` names another Lua 5.4 to compare with too.

use libtest_mimic::{Arguments, Failed, Trial};
use std::{
    env, fs,
    ops::Range,
    path::Path,
    process::{Command, ExitCode, Output},
};

const TRUFA: &str = env!("CARGO_BIN_EXE_trufa");
/// Each takes seconds, nearly all of them in the compiler.
const SEEDS: Range<u64> = 1..4;
const COMPILING_MODES: [&str; 5] = [
    "--jit=on",
    "--jit=eager",
    "--jit=eager --stress=deopt",
    "--jit=eager --stress=gc",
    "--tune=background=false,threshold=40,full_threshold=200",
];

fn main() -> ExitCode {
    let seeds = env::var("TRUFA_SEEDS").map_or(SEEDS, |text| parse_range(&text).expect("TRUFA_SEEDS is FIRST..END"));
    let trials = seeds.map(|seed| Trial::test(format!("seed_{seed}"), move || check(seed)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn parse_range(text: &str) -> Option<Range<u64>> {
    let (first, end) = text.split_once("..")?;
    Some(first.parse().ok()?..end.parse().ok()?)
}

/// The program is kept if it fails. Its name is short, since implementations may abridge a long one in messages.
fn check(seed: u64) -> Result<(), Failed> {
    let generator = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/differential/generate.lua");
    let name = format!("seed_{seed}.lua");
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(&name);
    fs::write(&program, run(TRUFA, &[generator, &seed.to_string()], "--jit=off")?.stdout)?;

    let expected = run(TRUFA, &[&name], "--jit=off")?.stdout;
    let differs = |other: &str| Err(format!("{}: {other} disagrees with --jit=off", program.display()).into());
    if let Ok(reference) = env::var("TRUFA_REFERENCE")
        && run(&reference, &[&name], "")?.stdout != expected
    {
        return differs(&reference);
    }
    for mode in COMPILING_MODES {
        let output = run(TRUFA, &[&name], &format!("{mode} --trace=compilation"))?;
        if output.stdout != expected {
            return differs(mode);
        }
        let trace = String::from_utf8_lossy(&output.stderr);
        if let Some(line) = trace.lines().find(|line| line.contains("bailed out") && !line.contains("too large")) {
            return Err(format!("{}: {mode}: {line}", program.display()).into());
        }
    }
    Ok(fs::remove_file(program)?)
}

fn run(binary: &str, arguments: &[&str], options: &str) -> Result<Output, Failed> {
    let folder = env!("CARGO_TARGET_TMPDIR");
    let output = Command::new(binary).args(arguments).current_dir(folder).env("TRUFA_OPTIONS", options).output()?;
    if !output.status.success() {
        let error = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{binary} {options} {arguments:?} in {folder}: {}: {error}", output.status).into());
    }
    Ok(output)
}
