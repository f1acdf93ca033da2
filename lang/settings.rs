//! The settings of a state, as the command line and `LuaOptions` spell them.

use crate::{
    library::{self, StdLib},
    runtime::OwnedVm,
};
use std::{sync::Arc, time::Duration};
use trufa_truffle::{CompilationPolicy, Jit, Options, Simple, StackWalking};

#[derive(Clone, Default)]
pub struct Settings {
    pub options: Options,
    pub stresses_collector: bool,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<usize>,
    pub is_sandboxed: bool,
    /// `LUA_PATH` and its kin are not read.
    pub ignores_environment: bool,
}

impl Settings {
    /// A new state with these libraries, unless it is a sandbox.
    pub fn open(&self, libraries: StdLib) -> OwnedVm {
        let owner = OwnedVm::new(self.options.clone(), self.stresses_collector);
        let vm = owner.vm();
        if self.ignores_environment {
            vm.registry().set_named(vm, library::IGNORES_ENVIRONMENT, true);
        }
        if self.is_sandboxed {
            library::open_sandbox(vm)
        } else {
            library::open(vm, libraries)
        }
        vm.heap.set_limit(self.memory_limit);
        vm.limits.time.set(self.time_limit);
        owner
    }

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
