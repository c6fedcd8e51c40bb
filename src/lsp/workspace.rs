//! The open documents, which stand in for their files, and what the compiler made of each.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gen_lsp_types::{self as lsp, Uri};
use lsp_server::Notification;

use super::client::Client;
use super::positions;
use crate::check::{Effort, check};
use crate::compile::Rules;
use crate::diagnostic::{FileId, Report, SourceFile, Sources, Span};
use crate::ruleset::{Files, Origin, looks_like_ruleset};

/// How many unreadable lines are blanked in the hope that the rest compiles.
const MOST_REPAIRS: usize = 4;

pub struct Document {
    path: PathBuf,
    /// Whether it is the file at its path, and not another version of it, as under `git:`.
    is_the_file: bool,
    version: i32,
    /// Holds just this document's text.
    own: Sources,
    pub report: Report,
    /// The latest rules that could be compiled, with or without errors.
    pub rules: Option<Rules>,
    /// Whether the spans of `rules` fit today's text.
    is_current: bool,
}

pub struct Workspace<'d> {
    disk: &'d dyn Files,
    pub documents: HashMap<Uri, Document>,
    pub client: Client,
}

/// A place in a document.
pub struct Cursor<'w> {
    pub client: &'w Client,
    pub uri: &'w Uri,
    pub document: &'w Document,
    pub offset: usize,
}

impl Document {
    pub fn file(&self) -> &SourceFile {
        self.own.get(FileId::default())
    }

    pub fn current_rules(&self) -> Option<&Rules> {
        self.rules.as_ref().filter(|_| self.is_current)
    }

    fn set_text(&mut self, text: &str) {
        self.own = Sources::default();
        self.own.add("", text.strip_prefix('\u{feff}').unwrap_or(text).to_owned(), None);
    }
}

/// The workspace, with one document's text replaced.
struct Repaired<'a>(&'a Workspace<'a>, &'a Path, &'a str);

impl Files for Repaired<'_> {
    fn read(&self, path: &Path, limit: usize) -> std::io::Result<Vec<u8>> {
        let wanted = self.identify(path);
        let open =
            self.0.documents.values().find(|document| document.is_the_file && self.identify(&document.path) == wanted);
        match open {
            _ if path == self.1 => Ok(self.2.into()),
            Some(document) => Ok(document.file().text.clone().into()),
            None => self.0.disk.read(path, limit),
        }
    }

    fn identify(&self, path: &Path) -> PathBuf {
        self.0.disk.identify(path)
    }
}

impl<'d> Workspace<'d> {
    pub fn new(disk: &'d dyn Files) -> Self {
        Self { disk, documents: HashMap::new(), client: Client::default() }
    }

    /// Takes in a change, and gives the documents that it may affect, itself first.
    pub fn notice(&mut self, notification: Notification) -> Option<Vec<Uri>> {
        if notification.method == "workspace/didChangeWatchedFiles" {
            return Some(self.documents.keys().cloned().collect());
        }
        let uri: Uri = serde_json::from_value(notification.params["textDocument"]["uri"].clone()).ok()?;
        let path = uri.to_file_path().unwrap_or_else(|()| uri.path().into());
        match &*notification.method {
            "textDocument/didOpen" => {
                let lsp::DidOpenTextDocumentParams { text_document } =
                    serde_json::from_value(notification.params).ok()?;
                let mut document = Document {
                    path: path.clone(),
                    is_the_file: uri.scheme() == "file",
                    version: text_document.version,
                    own: Sources::default(),
                    report: Report::default(),
                    rules: None,
                    is_current: false,
                };
                document.set_text(&text_document.text);
                self.documents.insert(uri.clone(), document);
            }
            "textDocument/didChange" => {
                let params: lsp::DidChangeTextDocumentParams = serde_json::from_value(notification.params).ok()?;
                let document = self.documents.get_mut(&uri)?;
                document.version = params.text_document.version;
                params
                    .content_changes
                    .into_iter()
                    .for_each(|change| document.set_text(&changed(document.file(), change)));
            }
            "textDocument/didClose" => drop(self.documents.remove(&uri)),
            "textDocument/didSave" => {}
            _ => return None,
        }
        let changed = self.disk.identify(&path);
        let reads_it = |document: &Document| {
            document
                .report
                .sources
                .iter()
                .any(|(_, file)| file.path.as_ref().is_some_and(|path| self.disk.identify(path) == changed))
        };
        let others = self
            .documents
            .iter()
            .filter(|(other, document)| **other != uri && (reads_it(document) || !document.is_current))
            .map(|(other, _)| other.clone());
        Some(std::iter::once(uri.clone()).chain(others).collect())
    }

    /// Compiles a document again, and gives its diagnostics.
    pub fn refresh(&mut self, uri: &Uri) -> lsp::PublishDiagnosticsParams {
        let analysis = self.documents.get(uri).map(|document| self.analyse(document));
        let document = self.documents.get_mut(uri).zip(analysis).map(|(document, (rules, report))| {
            (document.is_current, document.report) = (rules.is_some(), report);
            document.rules = rules.or(document.rules.take());
            &*document
        });
        let diagnostics = document.map(|document| {
            document.report.problems.iter().map(|problem| document.diagnostic(uri, problem, &self.client)).collect()
        });
        lsp::PublishDiagnosticsParams {
            uri: uri.clone(),
            version: document.map(|document| document.version),
            diagnostics: diagnostics.unwrap_or_default(),
        }
    }

    /// A half-typed line would hide every name in the file, so it is blanked, keeping all the offsets.
    fn analyse(&self, document: &Document) -> (Option<Rules>, Report) {
        let (origin, mut text) = (Origin::File(document.path.clone()), document.file().text.clone());
        let (mut rules, mut report) = check(&origin, &Repaired(self, &document.path, &text), Effort::Lints);
        let mut latest = report.clone();
        for _ in 0..MOST_REPAIRS {
            let own: Vec<Span> = latest
                .problems
                .iter()
                .filter_map(|problem| problem.span())
                .filter(|span| span.file == FileId::default())
                .collect();
            if rules.is_some() || own.is_empty() {
                break;
            }
            for line in own.iter().map(|span| document.file().line_range(document.file().line_at(span.start as usize)))
            {
                text.replace_range(line.clone(), &" ".repeat(line.len()));
            }
            (rules, latest) = Rules::analyse(&origin, &Repaired(self, &document.path, &text));
        }
        // An editor may send every TOML file that it opens.
        if !looks_like_ruleset(&document.file().text) {
            report.problems.clear();
        }
        (rules, report)
    }

    pub fn cursor(&self, params: &lsp::TextDocumentPositionParams) -> Option<Cursor<'_>> {
        let (uri, document) = self.documents.get_key_value(&params.text_document.uri)?;
        Some(Cursor {
            client: &self.client,
            uri,
            document,
            offset: positions::offset(document.file(), params.position),
        })
    }
}

fn changed(file: &SourceFile, change: lsp::TextDocumentContentChangeEvent) -> String {
    match change {
        lsp::TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(whole) => whole.text,
        lsp::TextDocumentContentChangeEvent::TextDocumentContentChangePartial(part) => {
            let (start, end) = (positions::offset(file, part.range.start), positions::offset(file, part.range.end));
            format!("{}{}{}", &file.text[..start], part.text, &file.text[end.max(start)..])
        }
    }
}

/// Where a span is, unless it is in a bundled file. The document's own file is the first of its sources.
pub fn location(sources: &Sources, span: Span, own: &Uri) -> Option<lsp::Location> {
    let file = sources.get(span.file);
    let uri = if span.file == FileId::default() {
        own.clone()
    } else {
        url::Url::from_file_path(std::fs::canonicalize(file.path.as_ref()?).ok()?).ok()?
    };
    Some(lsp::Location::new(uri, positions::range(file, span)))
}
