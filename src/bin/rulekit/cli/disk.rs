//! Reading rulesets, and writing files so that nothing is lost.

use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use super::replace::folder;
use super::{Done, Failure, refusal};
use rulekit::{Code, Files, Origin, Report, Rules, bundled_names};

/// Reads rulesets from the file system.
pub struct Disk;

/// The files that this run has read, tables among them, which its output must not replace.
static READ: std::sync::Mutex<Vec<PathBuf>> = std::sync::Mutex::new(Vec::new());

pub fn was_read(path: &Path) -> bool {
    READ.lock().is_ok_and(|read| read.iter().any(|table| same_file(table, path)))
}

impl Files for Disk {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        if let Ok(mut read) = READ.lock()
            && !read.iter().any(|known| known == path)
        {
            read.push(path.to_owned());
        }
        read(path, limit)
    }

    fn identify(&self, path: &Path) -> PathBuf {
        dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
    }

    fn stamp(&self, path: &Path) -> Option<u64> {
        let metadata = path.metadata().ok()?;
        let modified = metadata.modified().ok()?;
        // A file that is changed again within one tick of its clock keeps its time. Some tick every two seconds.
        let is_fine = modified.duration_since(UNIX_EPOCH).ok()?.subsec_nanos() > 0;
        let tick = Duration::from_millis(if is_fine { 50 } else { 2_500 });
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let identity = metadata.created().ok();
        let stamp = BuildHasherDefault::<DefaultHasher>::new().hash_one((metadata.len(), modified, identity));
        modified.elapsed().is_ok_and(|age| age > tick).then_some(stamp)
    }
}

pub fn read(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait, and a device could be read for ever.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other(if metadata.is_dir() { "it is a folder" } else { "it is not an ordinary file" }));
    }
    let mut bytes = Vec::with_capacity(metadata.len().min(limit as u64) as usize + 1);
    File::open(path)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A file if there is one, else a bundled ruleset.
pub fn origin(ruleset: &Path) -> Result<Origin, Report> {
    let name = ruleset.to_string_lossy();
    match Origin::bundled(&name) {
        Some(bundled) if !ruleset.is_file() => Ok(bundled),
        _ if ruleset.exists() => Ok(Origin::File(ruleset.to_owned())),
        _ => {
            let problem =
                Report::new(Code::UnreadableFile, format!("`{name}` is neither a file nor a bundled ruleset"));
            let with_ending = [".toml", ".txt", ".toml.txt"]
                .map(|ending| format!("{name}{ending}"))
                .into_iter()
                .find(|path| Path::new(path).is_file());
            Err(match with_ending {
                Some(path) => problem.help(format!("did you mean `{path}`?")),
                None => problem.among(&ruleset.file_stem().unwrap_or_default().to_string_lossy(), bundled_names()),
            })
        }
    }
}

pub fn load(ruleset: &Path) -> Done<Rules> {
    Ok(Rules::load(&origin(ruleset)?, &Disk)?)
}

/// How a file in the folder `home` names a ruleset.
pub fn reference(origin: &Origin, home: &Path) -> String {
    let path = match origin {
        Origin::Bundled(path) => return Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        Origin::File(path) => Disk.identify(folder(path)).join(path.file_name().unwrap_or_default()),
    };
    let home = Disk.identify(home);
    // No relative path leads from one drive to another.
    let relative = pathdiff::diff_paths(&path, &home)
        .filter(|_| path.components().next() == home.components().next())
        .unwrap_or(path);
    let text = relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    // A name with no ending would be taken for a bundled one.
    if text.contains(['.', '/']) { text } else { format!("./{text}") }
}

pub fn replace(path: &Path, text: &str) -> Done {
    super::replace::replace(path, &mut text.as_bytes())
        .map_err(|error| Failure::writing(&path.display().to_string(), &error))
}

pub fn refuse_existing(path: &Path, overwrite: bool, instead: &str) -> Done {
    match path.symlink_metadata() {
        Ok(_) if !overwrite => Err(refusal(format!("{} exists already", path.display()))
            .help(format!("choose another name{instead}, or replace it with `--overwrite`"))
            .into()),
        Ok(_) if super::replace::is_stream(path) => {
            Err(refusal(format!("{} is not an ordinary file", path.display())).into())
        }
        _ => Ok(()),
    }
}

pub fn same_file(a: &Path, b: &Path) -> bool {
    let whole = |path: &Path| {
        let path = &super::replace::target(path);
        Disk.identify(&Disk.identify(folder(path)).join(path.file_name().unwrap_or_default()))
    };
    whole(a) == whole(b)
}
