//! A table's file as a ruleset of its own.

use std::path::{Path, PathBuf};

use crate::diagnostic::FileId;
use crate::ruleset::Files;

/// Some files, and beside the table a ruleset that only names it.
pub struct Beside<'f> {
    files: &'f dyn Files,
    pub ruleset: PathBuf,
    text: String,
    pub table: String,
}

impl<'f> Beside<'f> {
    pub fn new(path: &Path, files: &'f dyn Files, rolls_text: bool) -> Self {
        // A person may name any file, wherever its links lead.
        let real = files.identify(path);
        let path = if real.parent() == Some(&files.identify(crate::ruleset::folder_of(path))) { path } else { &real };
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().replace([' ', '-'], "_");
        let is_free = crate::formula::is_name(&stem) && !crate::compile::is_own_name(&stem);
        let table = if is_free { stem } else { "table".to_owned() };
        let file = toml::Value::from(&*path.file_name().unwrap_or_default().to_string_lossy());
        let text = format!("tables.'{table}' = {{ file = {file}, roll_text = {rolls_text} }}");
        Self { files, ruleset: path.with_file_name("--table"), text, table }
    }

    /// The ruleset is nobody's file, so nothing points into it.
    pub fn hide_from(problem: &mut crate::diagnostic::Problem) {
        problem.labels.retain(|label| label.span.file != FileId::default());
    }
}

impl Files for Beside<'_> {
    fn read(&self, path: &Path, limit: usize) -> std::io::Result<Vec<u8>> {
        if path == self.ruleset { Ok(self.text.clone().into()) } else { self.files.read(path, limit) }
    }

    fn identify(&self, path: &Path) -> PathBuf {
        self.files.identify(path)
    }
}
