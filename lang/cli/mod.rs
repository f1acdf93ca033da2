//! The command line: that of the reference's `lua`, and options for the compiler.

mod diagnostic;
mod host;
mod invocation;
mod profiler;
mod prompt;
mod repl;
mod session;
mod signals;
mod terminal;

use crate::{
    library::StdLib,
    nodes::native,
    runtime::{Activation, At, Vm},
    settings::Settings,
    values::Userdata,
};
use invocation::{Invocation, Request};
use profiler::{Profiler, Report};
use std::{
    cell::Cell,
    io::{Write, stderr, stdout},
    mem::ManuallyDrop,
    os::unix::ffi::OsStringExt,
    process::ExitCode,
    time::Duration,
};

/// Tools look for `Lua 5.4` at the start of this line, and for the name of the language's home at its end.
const VERSION: &str =
    concat!("Lua 5.4 (Trufa ", env!("CARGO_PKG_VERSION"), ")  The Lua language is by Lua.org, PUC-Rio\n");

thread_local! {
    /// `os.exit` must find it too.
    static PROFILER: Cell<Option<Profiler>> = const { Cell::new(None) };
}

/// Runs the `trufa` command. If it runs any Lua code, it ends the process itself.
pub fn main() -> ExitCode {
    signals::end_on_closed_pipe();
    let mut words: Vec<_> = std::env::args_os().map(OsStringExt::into_vec).collect();
    if words.is_empty() {
        words.push(b"trufa".into());
    }
    let program = String::from_utf8_lossy(&words[0]).into_owned();
    let text = match Invocation::parse(words) {
        Ok(Request::Run(invocation)) => run(*invocation),
        Ok(Request::Help) => invocation::usage(&program),
        Ok(Request::Version) => VERSION.into(),
        Err(problem) => {
            _ = write!(stderr(), "{program}: {problem}\n{}", invocation::usage(&program));
            return ExitCode::FAILURE;
        }
    };
    if stdout().write_all(text.as_bytes()).is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn run(invocation: Invocation) -> ! {
    let settings = Settings { ignores_environment: invocation.ignores_environment, ..invocation.settings.clone() };
    // Not even a panic frees it, since the profiler's signal may come until the process ends.
    let vm = ManuallyDrop::new(settings.open(StdLib::ALL)).vm();
    vm.shutdown.farewell.set(Some(if invocation.shows_statistics { show_statistics } else { finish_profile }));
    if let Err(problem) = start_tools(vm, &invocation) {
        fail(&problem);
    }
    vm.start_clock(Duration::ZERO);
    let session = native(vm, session::run, &[]);
    let invocation = Userdata::new(vm.heap, invocation, None, 0);
    let has_succeeded = vm.runtime.on_large_stack(|| {
        let at = At { vm, activation: Activation::NONE };
        let outcome = at.call_fenced(session.into(), &mut [invocation.into()]);
        let is_reported = outcome.is_ok() && vm.halt().is_some();
        at.close_state();
        if let Some(halt) = vm.halt().filter(|_| !is_reported) {
            _ = writeln!(stderr(), "trufa: {}", halt.message());
        }
        outcome.is_ok_and(|results| results.first.is_truthy()) && vm.halt().is_none()
    });
    vm.exit((!has_succeeded).into())
}

fn start_tools(vm: &'static Vm, invocation: &Invocation) -> Result<(), String> {
    if invocation.keeps_perf_map {
        profiler::perf_map::keep(vm)?;
    }
    if let Some(report) = &invocation.profile {
        let words = invocation.script.map_or(&[][..], |script| &invocation.words[script..]);
        let real = |path: &std::path::Path| path.canonicalize().ok();
        if let (Report::Page(page), [script, ..]) = (report, words)
            && real(page).is_some_and(|page| Some(page) == real(crate::system::path(script)))
        {
            return Err("the report would overwrite the script".into());
        }
        let title =
            if words.is_empty() { "(command line)".into() } else { String::from_utf8_lossy(&words.join(&b' ')).into() };
        PROFILER.set(Some(Profiler::start(vm, report, title)?));
    }
    Ok(())
}

/// Writes the report, unless that has been done.
fn finish_profile(vm: &Vm) {
    if let Some(Err(problem)) = PROFILER.take().map(Profiler::finish) {
        vm.streams.flush_all();
        fail(&problem);
    }
}

fn fail(problem: &str) -> ! {
    _ = writeln!(stderr(), "trufa: {problem}");
    std::process::exit(1)
}

fn show_statistics(vm: &Vm) {
    finish_profile(vm);
    let (collections, pause) = (vm.heap.pacing.collections(), vm.heap.pacing.longest_pause().as_secs_f64() * 1e3);
    _ = writeln!(stderr(), "{}collections: {collections}\nlongest collection ms: {pause:.1}", vm.runtime.statistics());
}
