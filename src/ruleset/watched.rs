//! Files that something was made from, and whether they have changed since.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use super::files::Files;

#[derive(Clone)]
struct Seen {
    path: PathBuf,
    limit: usize,
    stamp: Option<u64>,
    /// Nothing where it could not be read.
    contents: Option<Vec<u8>>,
}

/// The files that something was made from, as they were then.
#[derive(Clone, Default)]
pub struct Watched(Vec<Seen>);

/// Whether a file's stamp is taken at its word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Care {
    /// It is.
    Stamps,
    /// Each file is read again.
    Contents,
}

struct Recorder<'f>(&'f dyn Files, RefCell<Vec<Seen>>);

impl Files for Recorder<'_> {
    fn read(&self, path: &Path, limit: usize) -> std::io::Result<Vec<u8>> {
        // The stamp comes first, so that a change in the middle of reading shows as one.
        let (stamp, read) = (self.0.stamp(path), self.0.read(path, limit));
        self.1.borrow_mut().push(Seen { path: path.to_owned(), limit, stamp, contents: read.as_ref().ok().cloned() });
        read
    }

    fn identify(&self, path: &Path) -> PathBuf {
        self.0.identify(path)
    }
}

impl Watched {
    /// Notes each file that some work asks for, including those that are missing.
    pub fn during<T>(files: &dyn Files, work: impl FnOnce(&dyn Files) -> T) -> (Self, T) {
        let recorder = Recorder(files, RefCell::default());
        let made = work(&recorder);
        (Self(recorder.1.into_inner()), made)
    }

    /// A file that has just been written.
    pub fn written(path: &Path, text: String) -> Self {
        Self(vec![Seen { path: path.to_owned(), limit: text.len(), stamp: None, contents: Some(text.into_bytes()) }])
    }

    /// Whether any of them differs now.
    pub fn has_changed(&mut self, files: &dyn Files, care: Care) -> bool {
        self.0.iter_mut().any(|seen| {
            let stamp = files.stamp(&seen.path);
            let is_same = care == Care::Stamps && stamp.is_some() && stamp == seen.stamp
                || files.read(&seen.path, seen.limit).ok() == seen.contents;
            seen.stamp = stamp.filter(|_| is_same);
            !is_same
        })
    }
}

impl Hash for Watched {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.iter().for_each(|seen| seen.contents.hash(state));
    }
}
