//! Reading the command line. As in the reference, letters cannot be joined, and options end at the script's name.

use super::profiler::Report;
use crate::settings::Settings;

const OPTIONS_VARIABLE: &str = "TRUFA_OPTIONS";

pub enum Request {
    Run(Box<Invocation>),
    Help,
    Version,
}

#[derive(Default)]
pub struct Invocation {
    /// The whole command line, from the program's name on.
    pub words: Vec<Vec<u8>>,
    /// The index of the script's name.
    pub script: Option<usize>,
    pub steps: Vec<Step>,
    pub is_interactive: bool,
    pub shows_version: bool,
    pub ignores_environment: bool,
    pub shows_statistics: bool,
    pub profile: Option<Report>,
    pub keeps_perf_map: bool,
    pub settings: Settings,
}

/// The options whose order matters.
pub enum Step {
    Execute(Vec<u8>),
    Require(Vec<u8>),
    Warn,
}

impl Invocation {
    /// Fails with a message.
    pub fn parse(words: Vec<Vec<u8>>) -> Result<Request, String> {
        let (mut invocation, mut long_options) = (Invocation::default(), Vec::new());
        let mut rest = words.iter().map(Vec::as_slice).enumerate().skip(1);
        while let Some((index, word)) = rest.next() {
            let shown = String::from_utf8_lossy(word);
            match word {
                b"--help" => return Ok(Request::Help),
                b"--version" => return Ok(Request::Version),
                b"--" => {
                    invocation.script = rest.next().map(|(index, _)| index);
                    break;
                }
                b"-E" => invocation.ignores_environment = true,
                b"-W" => invocation.steps.push(Step::Warn),
                b"-i" => (invocation.is_interactive, invocation.shows_version) = (true, true),
                b"-v" => invocation.shows_version = true,
                [b'-', letter @ (b'e' | b'l'), attached @ ..] => {
                    let value = match attached {
                        [] => rest.next().map(|(_, value)| value).filter(|value| !value.starts_with(b"-")),
                        _ => Some(attached),
                    };
                    let value = value.ok_or_else(|| format!("'{shown}' needs argument"))?.to_vec();
                    invocation.steps.push(if *letter == b'e' { Step::Execute(value) } else { Step::Require(value) });
                }
                [b'-', b'-', ..] => long_options.push(shown),
                [b'-', _, ..] => return Err(format!("unrecognized option '{shown}'")),
                _ => {
                    invocation.script = Some(index);
                    break;
                }
            }
        }
        if let Some(options) = std::env::var_os(OPTIONS_VARIABLE).filter(|_| !invocation.ignores_environment) {
            for option in options.to_string_lossy().split_whitespace() {
                invocation.apply(option).map_err(|problem| format!("{problem} in {OPTIONS_VARIABLE}"))?;
            }
        }
        long_options.iter().try_for_each(|option| invocation.apply(option))?;
        Ok(Request::Run(Box::new(Invocation { words, ..invocation })))
    }

    /// Takes one `--name=value`. Fails with a message.
    fn apply(&mut self, option: &str) -> Result<(), String> {
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        match name {
            "--stats" if name == option => self.shows_statistics = true,
            "--profile" if name == option => self.profile = Some(Report::Summary),
            "--profile" if value.is_empty() => return Err("'--profile=' needs a file name, as in report.html".into()),
            "--profile" => self.profile = Some(Report::Page(value.into())),
            "--perf-map" if name == option => self.keeps_perf_map = true,
            _ => return self.settings.apply(option),
        }
        Ok(())
    }

    /// Whether nothing has been asked for, so that the program is on standard input.
    pub fn is_idle(&self) -> bool {
        self.script.is_none() && !self.shows_version && !self.steps.iter().any(|step| matches!(step, Step::Execute(_)))
    }
}

pub fn usage(program: &str) -> String {
    format!(
        "\
usage: {program} [options] [script [args]]
Available options are:
  -e stat   execute string 'stat'
  -i        enter interactive mode after executing 'script'
  -l mod    require library 'mod' into global 'mod'
  -l g=mod  require library 'mod' into global 'g'
  -v        show version information
  -E        ignore environment variables
  -W        turn warnings on
  --        stop handling options
  -         stop handling options and execute stdin
  --help    show this text and exit
  --version show version information and exit
These are also read from {OPTIONS_VARIABLE}:
  --time-limit=seconds                end the run after so long
  --memory-limit=size                 refuse memory beyond so many bytes, K, M or G
  --sandbox                           allow no files, processes, debug or binary chunks
  --profile                           sample the run, and print its top functions
  --profile=report.html               write a page that shows where the time went, and why
  --perf-map                          name compiled code for Linux perf
  --jit=on|off|eager                  compile hot code, nothing, or nearly everything
  --stress=deopt,gc                   deoptimize or collect at seeded random points
  --stats                             print counts on standard error at exit
  --trace=compilation,inlining,deopt,assumptions,splitting,policy,warnings
                                      print these events as they happen
  --dump=ast,inlining,graph,clif,asm  print these stages of each compilation
  --compile-only=file:line            compile only what starts at that position
  --policy=simple|stack-walking       compile the hot function, or a caller that inlines it
  --tune=name=value,...               set the compiler's thresholds and budgets
"
    )
}
