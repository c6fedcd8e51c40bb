//! This machine, as the pages of `rulekit serve` need it.

use std::fs::{self, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rand::TryRng;

use super::disk::{self, Disk};
use super::{refusal, replace, saves};
use rulekit::web::Host;
use rulekit::{Files, Origin, Report, text};

/// A command that is waiting at a prompt holds the save, and a player should hear of that.
const LOCK_PATIENCE: Duration = Duration::from_secs(10);
const MOST_NEARBY: usize = 200;

pub struct Machine {
    /// Where new files go.
    pub folder: PathBuf,
    /// The folder of keys.
    pub private: PathBuf,
    /// The port, if the local network can reach it.
    pub open_port: Option<u16>,
    pub turn: Mutex<()>,
}

fn unwritten(path: &Path, error: &io::Error) -> Report {
    refusal(format!("cannot write {}: {}", path.display(), text::cause(error)))
}

/// A folder that only this user can open. It is not beside a save, whose folder is often shared.
pub fn private_folder() -> Result<PathBuf, Report> {
    let home = dirs::state_dir()
        .or_else(dirs::data_local_dir)
        .ok_or_else(|| refusal("there is no home folder to keep keys in"))?;
    let (folder, mut builder) = (home.join("rulekit"), fs::DirBuilder::new());
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&folder).map_err(|error| unwritten(&folder, &error))?;
    Ok(folder)
}

/// A file in the folder of keys, for whatever is at a path. The name is the same in every release.
pub fn private_file(private: &Path, of: &Path, ending: &str) -> PathBuf {
    let whole = Disk.identify(of);
    let fnv = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    let hash = whole.as_os_str().as_encoded_bytes().iter().fold(0xcbf2_9ce4_8422_2325, fnv);
    let stem: String = whole.file_stem().unwrap_or_default().to_string_lossy().chars().take(40).collect();
    private.join(format!("{stem}-{hash:016x}.{ending}"))
}

pub fn write_private(path: &Path, text: &str) -> Result<(), Report> {
    // A temporary file is its owner's alone from the start.
    let write = || {
        let mut draft = tempfile::NamedTempFile::new_in(replace::folder(path))?;
        io::Write::write_all(&mut draft, text.as_bytes())?;
        draft.as_file().sync_all()?;
        Ok(draft.persist(path).map(drop)?)
    };
    write().map_err(|error| unwritten(path, &error))
}

impl Files for Machine {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        disk::read(path, limit)
    }

    fn identify(&self, path: &Path) -> PathBuf {
        Disk.identify(path)
    }

    fn stamp(&self, path: &Path) -> Option<u64> {
        Disk.stamp(path)
    }
}

impl Host for Machine {
    fn random(&self) -> Result<u128, Report> {
        let mut bytes = [0; 16];
        rand::rngs::SysRng
            .try_fill_bytes(&mut bytes)
            .map_err(|error| refusal(format!("the system gives no random numbers: {error}")))?;
        Ok(u128::from_le_bytes(bytes))
    }

    fn locked(&self, save: &Path, work: &mut dyn FnMut()) -> Result<(), Report> {
        let (asked, _turn) = (Instant::now(), self.turn.lock().unwrap_or_else(PoisonError::into_inner));
        let lock = saves::lock_file(save).map_err(|error| unwritten(save, &error))?;
        while let Err(error) = lock.try_lock() {
            match error {
                TryLockError::Error(error) => return Err(unwritten(save, &error)),
                TryLockError::WouldBlock if asked.elapsed() > LOCK_PATIENCE => {
                    return Err(refusal(
                        "a command at the game master's terminal is using the save; try again in a moment",
                    ));
                }
                TryLockError::WouldBlock => std::thread::sleep(Duration::from_millis(2)),
            }
        }
        work();
        Ok(())
    }

    fn replace(&self, save: &Path, text: &str) -> Result<(), Report> {
        replace::replace(save, &mut text.as_bytes()).map_err(|error| unwritten(save, &error))
    }

    fn free_path(&self, stem: &str) -> PathBuf {
        let names = std::iter::once(format!("{stem}.toml")).chain((2..).map(|number| format!("{stem}-{number}.toml")));
        names.map(|name| self.folder.join(name)).find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
    }

    fn reference(&self, ruleset: &Origin, save: &Path) -> String {
        disk::reference(ruleset, replace::folder(&replace::target(save)))
    }

    fn nearby(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<PathBuf> =
            entries.filter(|path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"))).collect();
        paths.sort();
        paths.truncate(MOST_NEARBY);
        paths
    }

    fn keys_path(&self, of: &Path) -> PathBuf {
        private_file(&self.private, of, "keys")
    }

    fn replace_keys(&self, path: &Path, text: &str) -> Result<(), Report> {
        write_private(path, text)
    }

    fn address(&self) -> Option<String> {
        Some(format!("http://{}:{}", crate::serve::addresses().first()?, self.open_port?))
    }
}
