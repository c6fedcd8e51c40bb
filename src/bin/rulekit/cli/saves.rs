//! Opening saves, and changing them one command at a time.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use super::disk::{self, Disk};
use super::{Done, Failure, output};
use rulekit::{Files, Report, Rules, Save, SaveFile, text};

pub fn read(path: &Path) -> Done<SaveFile> {
    Ok(SaveFile::read(path, &Disk)?)
}

pub fn load_ruleset(file: &SaveFile, path: &Path) -> Result<Rules, Report> {
    file.load_rules(&if path.is_symlink() { Disk.identify(path) } else { path.to_owned() }, &Disk)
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

pub fn looks_like_save(path: &Path) -> bool {
    Disk.read(path, 100_000).is_ok_and(|start| text::is_save(&String::from_utf8_lossy(&start)))
}

/// The save itself is replaced at each write, so the lock is on a file beside it.
pub fn lock_file(save: &Path) -> std::io::Result<File> {
    let beside = super::replace::beside(save, "lock");
    // Windows locks only a file that is open for reading or writing, which appending is not.
    let file = File::options().read(true).write(true).create(true).truncate(false).open(&beside);
    file.or_else(|error| File::open(&beside).map_err(|_| error))
}

/// A save that no other command can change until this is dropped.
pub struct LockedSave {
    pub save: Save,
    path: PathBuf,
    _lock: File,
}

impl LockedSave {
    pub fn lock(path: &Path) -> Done<File> {
        let lock = || {
            let file = lock_file(path)?;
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

    pub fn lock_existing(path: &Path) -> Done<File> {
        // A wrong name should not leave a lock file behind.
        if !looks_like_save(path) {
            read(path)?;
        }
        Self::lock(path)
    }

    pub fn open(path: &Path) -> Done<Self> {
        let lock = Self::lock_existing(path)?;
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
