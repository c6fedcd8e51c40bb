//! What the pages need of the machine that they run on.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::diagnostic::Report;
use crate::ruleset::{Files, Origin};

/// The machine under a [`Site`](super::Site). No path that it is given comes from a request.
pub trait Host: Files + Send + Sync {
    /// A number that nobody can guess.
    fn random(&self) -> Result<u128, Report>;

    /// Does some work while nothing else can change a save.
    fn locked(&self, save: &Path, work: &mut dyn FnMut()) -> Result<(), Report>;

    /// Replaces a save in one step. It has to outlast a crash once this returns.
    fn replace(&self, save: &Path, text: &str) -> Result<(), Report>;

    /// A path for a new save, which starts with `stem` and is not in use.
    fn free_path(&self, stem: &str) -> PathBuf;

    /// How a save at this path names a ruleset.
    fn reference(&self, ruleset: &Origin, save: &Path) -> String;

    /// The TOML files in the folder that the site is about.
    fn nearby(&self) -> Vec<PathBuf>;

    /// Where the keys are kept of whatever is at a path.
    fn keys_path(&self, of: &Path) -> PathBuf;

    /// Replaces a file of keys, which only its owner may read.
    fn replace_keys(&self, path: &Path, text: &str) -> Result<(), Report>;

    /// How other devices reach the site, such as `http://192.168.1.20:7420`, if they can.
    fn address(&self) -> Option<String>;
}

/// What a lock guards here is replaced whole, so it is sound whatever became of the last holder.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A digest that is the same each time that one program runs.
pub fn digest(parts: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::new(), parts)
}
