//! Runs a command again whenever one of its files is saved.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use notify::{RecursiveMode, Watcher};

use super::disk::{self, Disk};
use super::{Done, Failure, output};
use crate::compile::Rules;
use crate::diagnostic::Problem;
use crate::ruleset::Files;

/// An editor's save is several events. This much quiet means that it is over.
const QUIET: Duration = Duration::from_millis(60);

/// Notes every file that the loader asks for, including those that are not there yet.
struct Recorder(std::cell::RefCell<Vec<PathBuf>>);

impl Files for Recorder {
    fn read(&self, path: &std::path::Path, limit: usize) -> std::io::Result<Vec<u8>> {
        self.0.borrow_mut().push(path.to_owned());
        Disk.read(path, limit)
    }

    fn identify(&self, path: &std::path::Path) -> PathBuf {
        Disk.identify(path)
    }
}

fn files_of(rulesets: &[PathBuf], others: &[PathBuf]) -> HashSet<PathBuf> {
    let recorder = Recorder([rulesets, others].concat().into());
    rulesets
        .iter()
        .filter_map(|ruleset| disk::origin(ruleset).ok())
        .for_each(|origin| drop(Rules::analyse(&origin, &recorder)));
    let both_ends = |path: PathBuf| {
        [Disk.identify(disk::folder(&path)).join(path.file_name().unwrap_or_default()), Disk.identify(&path)]
    };
    recorder.0.into_inner().into_iter().flat_map(both_ends).filter(|path| path.is_absolute()).collect()
}

/// It is the folders that are watched, since many editors save by renaming a new file over the old.
pub fn repeat(rulesets: &[PathBuf], others: &[PathBuf], run: impl Fn() -> Done) -> Done {
    let cannot = |error: notify::Error| Problem::refusal(format!("cannot watch for changes: {error}"));
    let (sender, events) = mpsc::channel::<notify::Result<notify::Event>>();
    let mut watcher = notify::recommended_watcher(sender).map_err(cannot)?;
    let mut watched = HashSet::new();
    loop {
        let files = files_of(rulesets, others);
        for folder in files
            .iter()
            .map(|file| disk::folder(file))
            .filter(|folder| folder.is_dir() && watched.insert(folder.to_path_buf()))
        {
            watcher.watch(folder, RecursiveMode::NonRecursive).map_err(cannot)?;
        }
        if std::io::stdout().is_terminal() {
            output::print("\x1b[2J\x1b[H")?;
        }
        match run() {
            Err(failure @ (Failure::ClosedPipe | Failure::Usage(_))) => return Err(failure),
            done => drop(done.map_err(Failure::tell)),
        }
        output::note("\nwatching for changes; Ctrl-C stops");
        let is_change =
            |event: &notify::Event| !event.kind.is_access() && event.paths.iter().any(|path| files.contains(path));
        if !events.iter().any(|event| event.is_ok_and(|event| is_change(&event))) {
            return Ok(());
        }
        let started = std::time::Instant::now();
        while started.elapsed() < 10 * QUIET && events.recv_timeout(QUIET).is_ok() {}
    }
}
