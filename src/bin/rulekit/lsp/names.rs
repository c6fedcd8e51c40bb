//! References and renaming, which reach into files that are not open.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};

use gen_lsp_types::{self as lsp, Uri};
use rulekit::editor::Location;
use serde_json::Value as Json;

use super::protocol::{self, CommandReader};
use super::workspace::Workspace;

/// Folders are looked through from the nearest, until this many entries have been seen.
const MOST_ENTRIES: usize = 20_000;

/// The folders that an editor says it has open.
pub fn folders(introduction: &Json) -> Vec<PathBuf> {
    let listed = introduction["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
    listed
        .chain([&introduction["rootUri"]])
        .filter_map(|uri| url::Url::parse(uri.as_str()?).ok()?.to_file_path().ok())
        .collect()
}

/// The TOML files under a ruleset's own folder, and under the editor's.
fn around(workspace: &Workspace, ruleset: &Path) -> Vec<PathBuf> {
    let mut waiting: VecDeque<PathBuf> =
        ruleset.parent().map(Path::to_owned).into_iter().chain(workspace.folders.clone()).collect();
    let (mut found, mut room, mut visited) = (Vec::new(), MOST_ENTRIES, std::collections::HashSet::new());
    while let Some(folder) = waiting.pop_front() {
        let entries = visited.insert(folder.clone()).then(|| std::fs::read_dir(folder).ok()).flatten();
        for entry in entries.into_iter().flatten().flatten().take(room) {
            room -= 1;
            match (entry.file_type().is_ok_and(|kind| kind.is_dir()), entry.path()) {
                _ if entry.file_name().as_encoded_bytes().starts_with(b".") => {}
                (true, path) => waiting.push_back(path),
                (false, path) => {
                    found.extend(Some(path).filter(|path| path.extension().is_some_and(|ending| ending == "toml")))
                }
            }
        }
    }
    found
}

fn located(workspace: &Workspace, own: &Uri, found: &[Location]) -> Vec<lsp::Location> {
    let locate = |location: &Location| match location.file.as_ref().and_then(|file| workspace.uri_of(file)) {
        Some(open) => Some(lsp::Location::new(open.clone(), protocol::range(location.range))),
        None => protocol::location(location, own),
    };
    found.iter().filter_map(locate).collect()
}

pub fn references(workspace: &Workspace, params: &lsp::TextDocumentPositionParams) -> Option<Vec<lsp::Location>> {
    let (uri, position) = (&params.text_document.uri, protocol::read_position(params.position));
    let document = workspace.document(uri)?;
    Some(located(workspace, uri, &document.references(position, workspace, &around(workspace, document.path()))))
}

pub fn rename(
    workspace: &Workspace,
    params: &lsp::RenameParams,
    read_command: CommandReader,
) -> Result<lsp::WorkspaceEdit, String> {
    let lsp::TextDocumentPositionParams { text_document, position } = &params.text_document_position_params;
    let (document, new) =
        (workspace.document(&text_document.uri).ok_or("the file is not open")?, params.new_name.trim());
    let found = document.rename(
        protocol::read_position(*position),
        new,
        workspace,
        &around(workspace, document.path()),
        &read_command,
    )?;
    let mut changes = HashMap::<Uri, Vec<_>>::new();
    for lsp::Location { uri, range } in located(workspace, &text_document.uri, &found) {
        changes.entry(uri).or_default().push(lsp::TextEdit::new(range, new.to_owned()));
    }
    Ok(lsp::WorkspaceEdit { changes: Some(changes), ..Default::default() })
}
