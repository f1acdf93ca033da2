//! The options that the reference does not have.

use super::profiler::Report;
use std::{sync::Arc, time::Duration};
use trufa_truffle::{CompilationPolicy, Jit, Options, Simple, StackWalking};

#[derive(Default)]
pub struct Settings {
    pub options: Options,
    pub stresses_collector: bool,
    pub shows_statistics: bool,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<usize>,
    pub is_sandboxed: bool,
    pub profile: Option<Report>,
    pub keeps_perf_map: bool,
}

impl Settings {
    /// Takes one `--name=value`. Fails with a message.
    pub fn apply(&mut self, option: &str) -> Result<(), String> {
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        let Options { jit, stress_deoptimization, trace, dump, compile_only, policy, tuning, .. } = &mut self.options;
        match name {
            "--jit" => *jit = *choose(name, value, &mut [("on", Jit::On), ("off", Jit::Off), ("eager", Jit::Eager)])?,
            "--compile-only" if !value.is_empty() => *compile_only = Some(value.into()),
            "--policy" => {
                let mut policies: [(_, Arc<dyn CompilationPolicy>); 2] =
                    [("simple", Arc::new(Simple)), ("stack-walking", Arc::new(StackWalking))];
                *policy = Arc::clone(choose(name, value, &mut policies)?);
            }
            "--tune" => value.split(',').try_for_each(|setting| {
                let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
                tuning.set(name, value).map_err(|problem| format!("'--tune': {problem}"))
            })?,
            "--stats" if name == option => self.shows_statistics = true,
            "--profile" if name == option => self.profile = Some(Report::Summary),
            "--profile" if value.is_empty() => return Err("'--profile=' needs a file name, as in report.html".into()),
            "--profile" => self.profile = Some(Report::Page(value.into())),
            "--perf-map" if name == option => self.keeps_perf_map = true,
            "--sandbox" if name == option => self.is_sandboxed = true,
            "--time-limit" => {
                let time = value.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
                self.time_limit =
                    Some(time.ok_or_else(|| format!("'{name}' needs seconds, as in 2.5, not '{value}'"))?);
            }
            "--memory-limit" => {
                self.memory_limit =
                    Some(size(value).ok_or_else(|| format!("'{name}' needs a size, as in 64M, not '{value}'"))?);
            }
            "--stress" => {
                switch_on(name, value, &mut [("deopt", stress_deoptimization), ("gc", &mut self.stresses_collector)])?
            }
            "--trace" => switch_on(
                name,
                value,
                &mut [
                    ("compilation", &mut trace.compilation),
                    ("inlining", &mut trace.inlining),
                    ("deopt", &mut trace.deoptimization),
                    ("assumptions", &mut trace.assumptions),
                    ("splitting", &mut trace.splitting),
                    ("policy", &mut trace.policy),
                    ("warnings", &mut trace.warnings),
                ],
            )?,
            "--dump" => switch_on(
                name,
                value,
                &mut [
                    ("ast", &mut dump.tree),
                    ("inlining", &mut dump.inlining),
                    ("graph", &mut dump.graph),
                    ("clif", &mut dump.clif),
                    ("asm", &mut dump.assembly),
                ],
            )?,
            _ => return Err(format!("unrecognized option '{option}'")),
        }
        Ok(())
    }
}

/// Bytes, or so many times a power of 1024.
fn size(text: &str) -> Option<usize> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let power = ["", "K", "M", "G"].iter().position(|unit| unit.eq_ignore_ascii_case(&text[digits.len()..]))?;
    digits.parse::<usize>().ok()?.checked_mul(1 << (10 * power))
}

fn switch_on(option: &str, list: &str, switches: &mut [(&str, &mut bool)]) -> Result<(), String> {
    list.split(',').try_for_each(|value| choose(option, value, switches).map(|switch| **switch = true))
}

fn choose<'a, T>(option: &str, value: &str, choices: &'a mut [(&str, T)]) -> Result<&'a mut T, String> {
    let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
    match names.iter().position(|name| *name == value) {
        Some(index) => Ok(&mut choices[index].1),
        None => Err(format!("'{option}' needs one of {}, not '{value}'", names.join(", "))),
    }
}
