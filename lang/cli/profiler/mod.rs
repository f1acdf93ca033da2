//! The sampling profiler. The timer ticks, the recorder makes samples of ticks, and the profile sums them for a report.

mod notes;
mod page;
pub mod perf_map;
mod places;
mod profile;
mod recorder;
mod summary;
mod timer;

use crate::{runtime::Vm, system::describe};
use profile::Profile;
use recorder::Recorder;
use std::{
    fs::File,
    io::{Write, stderr},
    path::{Path, PathBuf},
    rc::Rc,
};
use timer::Timer;

/// Where the profile goes.
#[derive(Clone)]
pub enum Report {
    /// The top functions, on standard error.
    Summary,
    Page(PathBuf),
}

pub struct Profiler {
    timer: Timer,
    recorder: Rc<Recorder>,
    title: String,
    page: Option<(PathBuf, File)>,
}

impl Profiler {
    /// The page is created at once, so that a bad path fails before the run and the script may change its folder. Fails
    /// with a message.
    pub fn start(vm: &'static Vm, report: &Report, title: String) -> Result<Profiler, String> {
        let page = match report {
            Report::Summary => None,
            Report::Page(path) => Some((path.clone(), File::create(path).map_err(|error| cannot_write(path, error))?)),
        };
        let recorder = Rc::new(Recorder::new());
        let listener = Rc::clone(&recorder);
        vm.runtime.prepare_for_sampling(&timer::LAST_CALL);
        vm.runtime.listen(move |event| listener.listen(event));
        vm.watch.sampler.get_or_init(|| recorder.clone());
        let timer = Timer::start(vm).map_err(|error| format!("cannot start the profiler: {}", describe(&error)))?;
        Ok(Profiler { timer, recorder, title, page })
    }

    /// Stops sampling, and writes the report. Fails with a message.
    pub fn finish(self) -> Result<(), String> {
        drop(self.timer);
        let profile = Profile::of(self.recorder.finish());
        let Some((path, mut file)) = self.page else {
            _ = stderr().write_all(summary::Summary(&profile).to_string().as_bytes());
            return Ok(());
        };
        let page = page::Page { profile: &profile, title: &self.title }.to_string();
        file.write_all(page.as_bytes()).map_err(|error| cannot_write(&path, error))
    }
}

fn cannot_write(path: &Path, error: std::io::Error) -> String {
    format!("cannot write {}: {}", path.display(), describe(&error))
}
