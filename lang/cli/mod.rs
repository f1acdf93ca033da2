//! The command line.

use crate::{
    library,
    runtime::{Activation, At, OwnedVm},
    tables::Table,
};
use std::process::ExitCode;
use trufa_truffle::{Jit, Options};

/// Runs the `trufa` command.
pub fn main() -> ExitCode {
    let environment = std::env::var("TRUFA_OPTIONS").unwrap_or_default();
    let words = environment.split_whitespace().map(String::from).chain(std::env::args().skip(1));
    let (flags, script): (Vec<String>, Vec<String>) = words.partition(|word| word.starts_with("--"));
    let has = |flag: &str| flags.iter().any(|given| given == flag);
    let mut options = Options { stress_deoptimization: has("--stress=deopt"), ..Options::default() };
    options.jit = if has("--jit=off") {
        Jit::Off
    } else if has("--jit=eager") {
        Jit::Eager
    } else {
        Jit::On
    };
    (options.trace.compilation, options.trace.inlining, options.trace.deoptimization) =
        (has("--trace=compilation"), has("--trace=inlining"), has("--trace=deopt"));
    (options.dump.tree, options.dump.graph, options.dump.clif, options.dump.assembly) =
        (has("--dump=ast"), has("--dump=graph"), has("--dump=clif"), has("--dump=asm"));
    let owner = OwnedVm::new(options, has("--stress=gc"));
    let vm = owner.vm();
    library::open(vm);
    vm.globals().set_named(vm, "arg", Table::of(vm, script[1..].iter().map(|word| vm.string(word).into())));
    let text = std::fs::read(&script[0]).expect("the script");
    let outcome = vm
        .load(&text, format!("@{}", script[0]).as_bytes(), vm.globals().into())
        .map(|main| vm.runtime.on_new_segment(|| At { vm, activation: Activation::NONE }.call(main.into(), &mut [])));
    if has("--stats") {
        eprintln!("{}collections: {}", vm.runtime.statistics(), vm.heap.pacing.collections());
    }
    match outcome {
        Ok(Some(Ok(_))) => return ExitCode::SUCCESS,
        Err(error) => eprintln!("trufa: {}", String::from_utf8_lossy(&error.0)),
        _ => eprintln!("trufa: {:?}", vm.pending.get().1),
    }
    ExitCode::FAILURE
}
