//! Opening saves, and changing them one command at a time.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use super::disk::{self, Disk};
use super::{Done, Failure, output};
use crate::compile::Rules;
use crate::diagnostic::{Code, Problem, Report};
use crate::limits;
use crate::ruleset::{Files, Origin};
use crate::save::{Save, SaveFile};

pub fn read(path: &Path) -> Done<SaveFile> {
    let name = path.display().to_string();
    if !path.exists() && Origin::bundled(&name).is_some() {
        let problem = Problem::new(Code::WrongFile, format!("{name} is a ruleset, not a save"));
        return Err(problem
            .help(format!(
                "make a save with `rulekit gen {} --save hero.toml`",
                crate::diagnostic::words::argument(&name)
            ))
            .into());
    }
    Ok(SaveFile::parse(&name, disk::read(path, limits::SAVE_BYTES)?)?)
}

pub fn load_ruleset(file: &SaveFile, path: &Path) -> Result<Rules, Report> {
    let real = if path.is_symlink() { Disk.identify(path) } else { path.to_owned() };
    let origin = match file.ruleset.contains(['.', '/', '\\']) {
        true => Origin::File(real.parent().unwrap_or(Path::new("")).join(file.ruleset.replace('\\', "/"))),
        false => Origin::File(real).follow(&file.ruleset).map_err(|problem| file.report(problem))?,
    };
    Rules::load(&origin, &Disk).map_err(|report| match &report.problems[..] {
        [problem] if problem.labels.is_empty() => {
            file.report(problem.clone().or_help("put the ruleset back, or write its new path here"))
        }
        _ => report,
    })
}

pub fn tell_notices(save: &Save) {
    save.notices.iter().for_each(|notice| output::note(format!("note: {notice}")));
}

/// A save that is only read.
pub fn open(path: &Path) -> Done<Save> {
    let file = read(path)?;
    let rules = load_ruleset(&file, path)?;
    let save = Save::open(file, rules)?;
    tell_notices(&save);
    Ok(save)
}

/// A save that no other command can change until this is dropped.
pub struct LockedSave {
    pub save: Save,
    path: PathBuf,
    _lock: File,
}

impl LockedSave {
    /// The save itself is replaced at each write, so the lock is on a file beside it.
    pub fn lock(path: &Path) -> Done<File> {
        let beside = super::replace::beside(path, "lock");
        let lock = || {
            // Windows locks only a file that is open for reading or writing, which appending is not.
            let file = File::options()
                .read(true)
                .write(true)
                .create(true)
                .truncate(false)
                .open(&beside)
                .or_else(|error| File::open(&beside).map_err(|_| error))?;
            match file.try_lock() {
                Ok(()) => Ok(file),
                Err(TryLockError::Error(error)) => Err(error),
                Err(TryLockError::WouldBlock) => {
                    if std::io::IsTerminal::is_terminal(&std::io::stderr()) {
                        output::note("waiting for another rulekit command to finish with this save");
                    }
                    file.lock().map(|()| file)
                }
            }
        };
        lock().map_err(|error| Failure::writing(&path.display().to_string(), &error))
    }

    pub fn open(path: &Path) -> Done<Self> {
        // A wrong name should not leave a lock file behind.
        if !Disk.read(path, 100_000).is_ok_and(|start| crate::save::is_save(&String::from_utf8_lossy(&start))) {
            read(path)?;
        }
        let lock = Self::lock(path)?;
        Ok(Self { save: open(path)?, path: path.to_owned(), _lock: lock })
    }

    pub fn write(self) -> Done {
        write(&self.path, &self.save)
    }
}

/// The caller holds the save's lock.
pub fn write(path: &Path, save: &Save) -> Done {
    disk::replace(path, &save.to_text()?)
}
