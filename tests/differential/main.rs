//! Runs generated programs in every mode. All must print the same, and the compiler may bail out only for size.
//! `docs/testing.md` lists the environment variables that widen the run.

mod shrink;

use libtest_mimic::{Arguments, Failed, Trial};
use std::{
    env, fs,
    ops::Range,
    path::Path,
    process::{Command, ExitCode},
};

const FOLDER: &str = env!("CARGO_TARGET_TMPDIR");
const SEEDS: Range<u64> = 0..40;
/// So many programs share a process, and with it the compiled code of the prelude.
const BATCH: usize = 20;
const COMPILING_MODES: [&str; 6] = [
    "--jit=eager",
    "--jit=eager --stress=deopt",
    "--jit=eager --stress=gc",
    "--tune=background=false,threshold=40,full_threshold=200",
    // The decoder stops at each statement, and a program runs again and again, so that the code arrives in time.
    "--tune=threshold=40,full_threshold=200,slice=0 -e repeats=12",
    "--jit=on -e repeats=12",
];
/// A shrunken program may never end.
const INTERPRETER: [&str; 2] = ["--jit=off", "--jit=off --time-limit=5 --memory-limit=256M"];
/// Only code that is compiled wrongly takes so long.
const LONGEST_RUN: &str = "--time-limit=900";

/// What is compared with the interpreter.
#[derive(Clone, Debug)]
enum Subject {
    Mode(&'static str),
    Reference(String),
}

fn main() -> ExitCode {
    let seeds = env::var("TRUFA_SEEDS").map_or(SEEDS, |text| parse_range(&text).expect("TRUFA_SEEDS is FIRST..END"));
    let modes = env::var("TRUFA_MODES").map_or(usize::MAX, |text| text.parse().expect("TRUFA_MODES is a count"));
    let trials = seeds.clone().step_by(BATCH).map(|first| {
        let in_turn = COMPILING_MODES.into_iter().cycle().skip(first as usize / BATCH % COMPILING_MODES.len());
        let reference = env::var("TRUFA_REFERENCE").ok().map(Subject::Reference);
        let subjects = reference.into_iter().chain(in_turn.take(modes.min(COMPILING_MODES.len())).map(Subject::Mode));
        let (subjects, batch) = (subjects.collect::<Vec<_>>(), first..seeds.end.min(first + BATCH as u64));
        Trial::test(format!("seeds_{}_{}", batch.start, batch.end), move || check(batch, &subjects))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn parse_range(text: &str) -> Option<Range<u64>> {
    let (first, end) = text.split_once("..")?;
    Some(first.parse().ok()?..end.parse().ok()?)
}

/// A file that fails is shrunk and kept. Its name is short, since implementations may abridge a long one in messages.
fn check(seeds: Range<u64>, subjects: &[Subject]) -> Result<(), Failed> {
    let generator = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/differential/generate.lua");
    let source = run(trufa(INTERPRETER[0]).arg(generator).args([seeds.start, seeds.end - 1].map(|it| it.to_string())))?;
    let name = format!("seed_{}.lua", seeds.start);
    let file = Path::new(FOLDER).join(&name);
    fs::write(&file, &source)?;

    let expected = run(trufa(INTERPRETER[0]).arg(&name))?;
    for subject in subjects {
        let Err(problem) = subject.agrees(&name, &expected) else { continue };
        let smallest = shrink::shrink(&source, |candidate| {
            fs::write(&file, candidate).expect("the file has been written before");
            run(trufa(INTERPRETER[1]).arg(&name)).is_ok_and(|expected| subject.agrees(&name, &expected).is_err())
        });
        fs::write(&file, smallest)?;
        return Err(format!("{subject:?}: {problem}\nshrunk to {}", file.display()).into());
    }
    Ok(fs::remove_file(file)?)
}

impl Subject {
    /// A line that starts with `own` has what `docs/compatibility.md` lets differ from the reference.
    fn agrees(&self, name: &str, expected: &str) -> Result<(), String> {
        let actual = match self {
            Subject::Mode(mode) => run(trufa(mode).args([LONGEST_RUN, "--trace=compilation", name]))?,
            Subject::Reference(binary) => run(Command::new(binary).arg(name))?,
        };
        let counts = |line: &&str| matches!(self, Subject::Mode(_)) || !line.starts_with("own ");
        let [actual, expected] = [&actual, expected].map(|text| text.lines().filter(counts).chain(["the end"]));
        match actual.zip(expected).find(|(actual, expected)| actual != expected) {
            Some((actual, expected)) => Err(format!("printed {actual:.200} where --jit=off has {expected:.200}")),
            None => Ok(()),
        }
    }
}

fn trufa(options: &str) -> Command {
    let mut command = Command::new(env::var_os("TRUFA_BINARY").unwrap_or(env!("CARGO_BIN_EXE_trufa").into()));
    command.arg("-E").args(options.split(' '));
    command
}

/// Gives what it prints.
fn run(command: &mut Command) -> Result<String, String> {
    let output = command.current_dir(FOLDER).output().map_err(|error| format!("{command:?}: {error}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    let is_expected = |line: &&str| line.starts_with("compiled ") || line.contains("too large");
    let errors: Vec<_> = errors.lines().filter(|line| !is_expected(line)).collect();
    if !output.status.success() || !errors.is_empty() {
        return Err(format!("{command:?}: {}\n{}", output.status, errors.join("\n")));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
