//! The options that the reference does not have.

use std::sync::Arc;
use trufa_truffle::{CompilationPolicy, Jit, Options, Simple, StackWalking};

#[derive(Default)]
pub struct Settings {
    pub options: Options,
    pub stresses_collector: bool,
    pub shows_statistics: bool,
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
