//! Replacing a file in one step, so that a crash leaves the old one or the new one.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// More links than this in a row are a loop.
const MOST_LINKS: usize = 40;

/// A path, and each one that its links lead to. The last need not exist.
pub fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    std::iter::successors(Some(path.to_owned()), |link| Some(folder(link).join(fs::read_link(link).ok()?)))
        .take(MOST_LINKS)
}

/// Where a path's links end.
pub fn target(path: &Path) -> PathBuf {
    links(path).last().unwrap_or_default()
}

/// Whether a path is a device, a pipe, or a stream that some process has open, such as `/dev/stdout`.
pub fn is_stream(path: &Path) -> bool {
    let is_descriptor = |link: PathBuf| {
        fs::canonicalize(folder(&link))
            .is_ok_and(|folder| folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev")))
    };
    path.exists() && !path.is_file() || links(path).any(is_descriptor)
}

/// A hidden file beside the one that a path leads to.
pub fn beside(path: &Path, ending: &str) -> PathBuf {
    let real = target(path);
    real.with_file_name(format!(".{}.{ending}", real.file_name().unwrap_or_default().to_string_lossy()))
}

/// The file that a path leads to, if it may be written.
pub fn destination(path: &Path) -> io::Result<PathBuf> {
    let real = target(path);
    match fs::symlink_metadata(&real) {
        Ok(old) if !old.is_file() => Err(io::Error::other("it is not an ordinary file")),
        Ok(old) if old.permissions().readonly() => Err(io::Error::other("it is read-only")),
        _ => Ok(real),
    }
}

/// The new file always has the same name until it is whole, so the next write clears up after one that was killed.
pub fn replace(path: &Path, contents: &mut impl Read) -> io::Result<()> {
    let (real, draft) = (destination(path)?, beside(path, "rulekit-tmp"));
    let _ = fs::remove_file(&draft);
    let written = write_draft(&draft, fs::metadata(&real).ok(), contents).and_then(|()| rename(&draft, &real));
    match &written {
        // The new name lasts only once its folder is on the disk. Not every system can open a folder.
        Ok(()) => drop(File::open(folder(&real)).and_then(|folder| folder.sync_all())),
        Err(_) => drop(fs::remove_file(&draft)),
    }
    written
}

fn write_draft(draft: &Path, old: Option<fs::Metadata>, contents: &mut impl Read) -> io::Result<()> {
    let mut options = File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    if old.is_some() {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    let mut file = options.open(draft)?;
    if let Some(old) = old {
        // Only root can give a file away, and a memory stick has no modes.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(&file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(&file, None, Some(old.gid())));
        }
        let _ = file.set_permissions(old.permissions());
    }
    io::copy(contents, &mut file)?;
    file.sync_all()
}

/// Windows refuses while a reader or a virus scanner has the old file open, which is soon over.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    for _ in (0..100).filter(|_| cfg!(windows)) {
        match fs::rename(from, to) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                std::thread::sleep(std::time::Duration::from_millis(20))
            }
            done => return done,
        }
    }
    fs::rename(from, to)
}

/// The folder that a file is in, or would be.
pub fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
