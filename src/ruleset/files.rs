//! Where rulesets come from: the bundle in the binary, or files read through a trait.

use std::io;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use crate::diagnostic::{Code, Key, Problem, Sources, Span};

static BUNDLE: Dir = include_dir!("$CARGO_MANIFEST_DIR/rulesets");

/// How the loader reads files, so that it needs no file system of its own.
pub trait Files {
    /// Reads a regular file. Of one longer than `limit` bytes, any `limit + 1` bytes will do.
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>>;

    /// One spelling for all the paths that lead to the same file.
    fn identify(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    /// A number that is the same only while a file is. Without one, the file is read to find out.
    fn stamp(&self, _path: &Path) -> Option<u64> {
        None
    }
}

/// For when there are only the bundled rulesets.
pub struct NoFiles;

impl Files for NoFiles {
    fn read(&self, _: &Path, _: usize) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }
}

/// Where a ruleset is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// In the binary, at this path under `rulesets/`.
    Bundled(String),
    /// In a file.
    File(PathBuf),
}

fn bundled_files() -> impl Iterator<Item = (&'static str, &'static Path)> {
    let variants = BUNDLE.get_dir("variants").into_iter().flat_map(Dir::files);
    BUNDLE
        .files()
        .chain(variants)
        .filter_map(|file| Some((file.path().file_name()?.to_str()?.strip_suffix(".toml")?, file.path())))
}

/// The bundle's own search compares every path, part by part.
fn bundled_file(folder: &'static Dir, path: &str) -> Option<&'static include_dir::File<'static>> {
    let inner = || folder.dirs().find_map(|inner| bundled_file(inner, path));
    folder.files().find(|file| file.path().as_os_str() == path).or_else(inner)
}

/// The names of the bundled rulesets: the games, then the variants.
pub fn bundled_names() -> impl Iterator<Item = &'static str> {
    bundled_files().map(|(name, _)| name)
}

impl Origin {
    /// The bundled ruleset of this name.
    pub fn bundled(name: &str) -> Option<Self> {
        let (_, path) = bundled_files()
            .find(|(known, _)| Key::loose(known) == Key::loose(name) && !name.contains(['/', '\\', '.']))?;
        Some(Self::Bundled(path.to_string_lossy().replace('\\', "/")))
    }

    /// What a bundled name or a relative path means, when it is written in this file.
    pub(crate) fn follow(&self, written: &str) -> Result<Self, Problem> {
        let path = written.replace('\\', "/");
        if !path.to_lowercase().ends_with(".toml") {
            return Self::bundled(written).ok_or_else(|| {
                Problem::new(Code::UnreadableFile, format!("no bundled ruleset is called `{written}`"))
                    .among(written, bundled_names())
                    .also("a file of your own is named with its ending, as in `mine.toml`")
            });
        }
        Ok(self.beside(path))
    }

    /// The table's file that a path means, when it is written in this one. Rulesets come from strangers, so it has to
    /// be in this one's folder or below it.
    pub(crate) fn table_file(&self, written: &str, files: &dyn Files) -> Result<Self, Problem> {
        let (path, outside) = (written.replace('\\', "/"), || {
            Problem::new(Code::UnreadableFile, format!("`{written}` is outside the ruleset's folder"))
                .help("a table's file has to be beside the ruleset, or in a folder below it; copy it there")
        });
        let step = |depth: usize, part| match part {
            "" | "." => Some(depth),
            ".." => depth.checked_sub(1),
            _ => Some(depth + 1),
        };
        let is_rooted = path.starts_with('/') || path.get(1..2) == Some(":");
        path.split('/').try_fold(0, step).filter(|_| !is_rooted).ok_or_else(outside)?;
        let beside = self.beside(path);
        if let (Self::File(ruleset), Self::File(table)) = (self, &beside) {
            let real = files.identify(table);
            // One that is missing has no other spelling, and is reported when it is read.
            if real != *table && !real.starts_with(files.identify(folder_of(ruleset))) {
                return Err(outside());
            }
        }
        Ok(beside)
    }

    fn beside(&self, path: String) -> Self {
        match self {
            Self::File(file) => Self::File(file.parent().unwrap_or(Path::new("")).join(path)),
            Self::Bundled(file) => {
                let mut parts: Vec<&str> = file.split('/').collect();
                parts.pop();
                path.split('/').for_each(|part| if part == ".." { _ = parts.pop() } else { parts.push(part) });
                Self::Bundled(parts.join("/"))
            }
        }
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        match self {
            Self::Bundled(path) => path.clone(),
            Self::File(path) => path.display().to_string(),
        }
    }

    pub(crate) fn identity(&self, files: &dyn Files) -> Self {
        match self {
            Self::File(path) => Self::File(files.identify(path)),
            bundled => bundled.clone(),
        }
    }

    pub(crate) fn read(&self, files: &dyn Files, limit: usize) -> Result<Vec<u8>, Problem> {
        let bytes = match self {
            Self::Bundled(path) => {
                bundled_file(&BUNDLE, path).map(|file| file.contents().to_vec()).ok_or(io::ErrorKind::NotFound.into())
            }
            Self::File(path) => files.read(path, limit),
        };
        let bytes = bytes.map_err(|error| Problem::unreadable(&self.name(), &error))?;
        if bytes.len() > limit {
            return Err(Problem::over_limit(&format!("{} is too large", self.name()), limit, "byte"));
        }
        Ok(bytes)
    }

    /// Whether two are the same file, or have the same text.
    pub fn is_same_as(&self, other: &Self, files: &dyn Files) -> bool {
        let text = |origin: &Self| origin.read(files, crate::limits::FILE_BYTES).ok();
        self.identity(files) == other.identity(files) || text(self) == text(other)
    }
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

impl Problem {
    pub fn unreadable(name: &str, error: &io::Error) -> Self {
        Problem::new(Code::UnreadableFile, format!("cannot read {name}: {}", crate::diagnostic::words::cause(error)))
    }
}

/// The text of a file. One that is not UTF-8 joins the sources, so that the problem can point into it.
pub fn decode(bytes: Vec<u8>, name: &str, path: Option<&Path>, sources: &mut Sources) -> Result<String, Problem> {
    let problem = || {
        Problem::new(Code::NotUtf8, format!("{name} is not saved as UTF-8 text"))
            .help("in your editor choose Save As, with plain text and the encoding UTF-8")
    };
    match String::from_utf8(bytes) {
        Ok(text) if text.contains('\0') || text.starts_with("{\\rtf") => Err(problem()),
        Ok(text) => Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text)),
        Err(error) if error.as_bytes().contains(&0) => Err(problem()),
        Err(error) => {
            let at = error.utf8_error().valid_up_to();
            let file =
                sources.add(name, String::from_utf8_lossy(error.as_bytes()).into_owned(), path.map(Path::to_owned));
            Err(problem().label(Span::new(file, at..at + '\u{fffd}'.len_utf8()), "this letter is in another encoding"))
        }
    }
}

/// Whether most of a text's headings, and keys above them, are a ruleset's. It need not be valid TOML.
pub fn looks_like_ruleset(text: &str) -> bool {
    let (mut lead, mut is_top) = (0, true);
    for line in text.trim_start_matches('\u{feff}').lines().filter(|line| !line.starts_with('#')) {
        let is_heading = line.starts_with('[');
        is_top &= !is_heading;
        if is_heading || is_top && line.contains('=') {
            let key = line.trim_start_matches('[').split(['.', ']', '=']).next().unwrap_or_default().trim();
            let mut known = super::declarations::Ruleset::RECORD.keys.iter().map(|key| key.name);
            lead += if known.any(|known| known == key || crate::diagnostic::is_slip(key, known)) { 2 } else { -1 };
        }
    }
    lead > 0 || text.starts_with("#:schema ./rulekit")
}
