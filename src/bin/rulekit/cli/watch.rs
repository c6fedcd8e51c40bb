//! Runs a command again whenever one of its files changes.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use super::disk::{self, Disk};
use super::{Done, Failure, output};
use rulekit::{Care, Files, Rules, Watched, limits};

/// The files are looked at this often. Unlike a system's notices, that outlasts a folder that is deleted or renamed.
const PAUSE: Duration = Duration::from_millis(50);

fn files_of(rulesets: &[PathBuf], others: &[PathBuf]) -> Watched {
    let read = |files: &dyn Files| {
        rulesets.iter().chain(others).for_each(|path| drop(files.read(path, limits::FILE_BYTES)));
        for origin in rulesets.iter().filter_map(|ruleset| disk::origin(ruleset).ok()) {
            drop(Rules::load(&origin, files));
        }
    };
    Watched::during(&Disk, read).0
}

fn changes_in_a_pause(watched: &mut Watched) -> bool {
    std::thread::sleep(PAUSE);
    watched.has_changed(&Disk, Care::Stamps)
}

pub fn repeat(rulesets: &[PathBuf], others: &[PathBuf], run: impl Fn() -> Done) -> Done {
    let mut watched = files_of(rulesets, others);
    loop {
        if std::io::stdout().is_terminal() {
            output::print("\x1b[2J\x1b[H")?;
        }
        match run() {
            Err(failure @ (Failure::ClosedPipe | Failure::Usage(_))) => return Err(failure),
            done => drop(done.map_err(output::tell)),
        }
        output::note("\nwatching for changes; Ctrl-C stops");
        while !changes_in_a_pause(&mut watched) {}
        // An editor saves in several steps, so the files have to stand still first.
        watched = files_of(rulesets, others);
        while changes_in_a_pause(&mut watched) {
            watched = files_of(rulesets, others);
        }
    }
}
