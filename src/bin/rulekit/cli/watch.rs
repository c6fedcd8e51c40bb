//! Runs a command again whenever one of its files is saved.

use std::cell::RefCell;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::disk::{self, Disk};
use super::{Done, Failure, output};
use rulekit::{Files, Rules};

/// The files are looked at this often. Unlike a system's notices, that outlasts a folder that is deleted or renamed.
const PAUSE: Duration = Duration::from_millis(50);

/// What tells one version of a file from the next, or nothing while there is no such file.
type Stamp = Option<(u64, Option<SystemTime>, Option<SystemTime>)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok(), metadata.created().ok()))
}

/// Notes every file that the loader asks for, including those that are not there yet.
struct Recorder(RefCell<Vec<(PathBuf, Stamp)>>);

impl Files for Recorder {
    fn read(&self, path: &Path, limit: usize) -> std::io::Result<Vec<u8>> {
        self.0.borrow_mut().push((path.to_owned(), stamp(path)));
        Disk.read(path, limit)
    }

    fn identify(&self, path: &Path) -> PathBuf {
        Disk.identify(path)
    }
}

fn files_of(rulesets: &[PathBuf], others: &[PathBuf]) -> (Vec<PathBuf>, Vec<Stamp>) {
    let recorder =
        Recorder(RefCell::new(rulesets.iter().chain(others).map(|path| (path.clone(), stamp(path))).collect()));
    for origin in rulesets.iter().filter_map(|ruleset| disk::origin(ruleset).ok()) {
        drop(Rules::load(&origin, &recorder));
    }
    recorder.0.into_inner().into_iter().unzip()
}

/// Waits until the files have changed, and then stood still for a moment, since an editor saves in several steps.
fn wait_for_change(files: &[PathBuf], old: &[Stamp]) {
    let mut last = old.to_vec();
    loop {
        std::thread::sleep(PAUSE);
        let now: Vec<Stamp> = files.iter().map(|file| stamp(file)).collect();
        if now == last && now != old {
            return;
        }
        last = now;
    }
}

pub fn repeat(rulesets: &[PathBuf], others: &[PathBuf], run: impl Fn() -> Done) -> Done {
    loop {
        let (files, stamps) = files_of(rulesets, others);
        if std::io::stdout().is_terminal() {
            output::print("\x1b[2J\x1b[H")?;
        }
        match run() {
            Err(failure @ (Failure::ClosedPipe | Failure::Usage(_))) => return Err(failure),
            done => drop(done.map_err(output::tell)),
        }
        output::note("\nwatching for changes; Ctrl-C stops");
        wait_for_change(&files, &stamps);
    }
}
