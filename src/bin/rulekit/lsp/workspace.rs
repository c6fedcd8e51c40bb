//! The open documents, which stand in for their files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gen_lsp_types::{self as lsp, TextDocumentContentChangeEvent as Change, Uri};
use lsp_server::Notification;
use rulekit::Files;
use rulekit::editor::{Document, Range};

use super::client::Client;
use super::protocol;

struct Open {
    document: Document,
    /// Whether it is the file at its path, and not another version of it, as under `git:`.
    is_the_file: bool,
    version: i32,
}

pub struct Workspace<'d> {
    disk: &'d dyn Files,
    open: HashMap<Uri, Open>,
    /// Those that the editor has open.
    pub folders: Vec<PathBuf>,
}

impl Files for Workspace<'_> {
    fn read(&self, path: &Path, limit: usize) -> std::io::Result<Vec<u8>> {
        let wanted = self.identify(path);
        match self.open.values().find(|open| open.is_the_file && self.identify(open.document.path()) == wanted) {
            Some(open) => Ok(open.document.text().into()),
            None => self.disk.read(path, limit),
        }
    }

    fn identify(&self, path: &Path) -> PathBuf {
        self.disk.identify(path)
    }
}

impl<'d> Workspace<'d> {
    pub fn new(disk: &'d dyn Files) -> Self {
        Self { disk, open: HashMap::new(), folders: Vec::new() }
    }

    pub fn document(&self, uri: &Uri) -> Option<&Document> {
        self.open.get(uri).map(|open| &open.document)
    }

    pub fn document_mut(&mut self, uri: &Uri) -> Option<&mut Document> {
        self.open.get_mut(uri).map(|open| &mut open.document)
    }

    /// What the editor calls a file that it has open. Its spelling of the path may not be the system's.
    pub fn uri_of(&self, path: &Path) -> Option<&Uri> {
        self.open
            .iter()
            .find(|(_, open)| open.is_the_file && self.identify(open.document.path()) == path)
            .map(|(uri, _)| uri)
    }

    /// Takes in a change, and gives the documents that it may affect, itself first.
    pub fn notice(&mut self, notification: Notification) -> Option<Vec<Uri>> {
        if notification.method == "workspace/didChangeWatchedFiles" {
            return Some(self.open.keys().cloned().collect());
        }
        let uri: Uri = serde_json::from_value(notification.params["textDocument"]["uri"].clone()).ok()?;
        let path = uri.to_file_path().unwrap_or_else(|()| uri.path().into());
        match &*notification.method {
            "textDocument/didOpen" => {
                let lsp::DidOpenTextDocumentParams { text_document } =
                    serde_json::from_value(notification.params).ok()?;
                let document = Document::new(path.clone(), &text_document.text);
                self.open.insert(
                    uri.clone(),
                    Open { document, is_the_file: uri.scheme() == "file", version: text_document.version },
                );
            }
            "textDocument/didChange" => {
                let params: lsp::DidChangeTextDocumentParams = serde_json::from_value(notification.params).ok()?;
                let open = self.open.get_mut(&uri)?;
                open.version = params.text_document.version;
                params.content_changes.into_iter().for_each(|change| apply(&mut open.document, change));
            }
            "textDocument/didClose" => drop(self.open.remove(&uri)),
            "textDocument/didSave" => {}
            _ => return None,
        }
        let others =
            self.open.iter().filter(|(other, open)| **other != uri && open.document.may_read(&path, self.disk));
        Some(std::iter::once(uri.clone()).chain(others.map(|(other, _)| other.clone())).collect())
    }

    /// Compiles a document again, and gives its diagnostics.
    pub fn refresh(&mut self, uri: &Uri, client: &Client) -> lsp::PublishDiagnosticsParams {
        let analysis = self.document(uri).map(|document| document.analyse(self));
        self.document_mut(uri).into_iter().zip(analysis).for_each(|(document, analysis)| document.accept(analysis));
        self.diagnostics(uri, client)
    }

    pub fn diagnostics(&self, uri: &Uri, client: &Client) -> lsp::PublishDiagnosticsParams {
        let (version, findings) =
            self.open.get(uri).map(|open| (Some(open.version), open.document.findings())).unwrap_or_default();
        let diagnostics = findings.iter().map(|finding| protocol::diagnostic(finding, uri, client)).collect();
        lsp::PublishDiagnosticsParams { uri: uri.clone(), version, diagnostics }
    }
}

fn apply(document: &mut Document, change: Change) {
    match change {
        Change::TextDocumentContentChangeWholeDocument(whole) => document.edit(None, &whole.text),
        Change::TextDocumentContentChangePartial(part) => {
            let [start, end] = [part.range.start, part.range.end].map(protocol::read_position);
            document.edit(Some(Range { start, end }), &part.text);
        }
    }
}
