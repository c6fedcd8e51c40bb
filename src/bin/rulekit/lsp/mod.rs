//! The language server, on the same compiler as `check`.

mod client;
mod names;
mod protocol;
mod reading;
mod transport;
mod workspace;

use std::io;
use std::sync::mpsc;

use client::Client;
use gen_lsp_types::{self as lsp, Uri};
use indexmap::IndexSet;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::de::DeserializeOwned;
use serde_json::json;
use workspace::Workspace;

use protocol::CommandReader;
use rulekit::Files;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Starting,
    Serving,
    ShutDown,
}

struct Server<'d> {
    stage: Stage,
    workspace: Workspace<'d>,
    client: Client,
    read_command: CommandReader,
    /// The documents that have changed since they were last compiled.
    stale: IndexSet<Uri>,
}

/// Serves one editor over standard input and output, and says whether it took its leave properly.
pub fn serve(disk: &dyn Files, read_command: CommandReader) -> io::Result<bool> {
    let (sender, incoming) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| transport::read(&mut input).ok()?).try_for_each(|message| sender.send(message).ok())
    });
    let mut server = Server {
        stage: Stage::Starting,
        workspace: Workspace::new(disk),
        client: Client::default(),
        read_command,
        stale: IndexSet::new(),
    };
    loop {
        // Keys that were typed during one compilation share the next.
        let waiting = incoming.try_recv().ok();
        if waiting.is_none() {
            server.publish()?;
        }
        match waiting.or_else(|| incoming.recv().ok()) {
            None => return Ok(server.stage == Stage::ShutDown),
            Some(Ok(Message::Notification(notice))) if notice.method == "exit" => {
                return Ok(server.stage == Stage::ShutDown);
            }
            Some(Ok(Message::Notification(notice))) if server.stage == Stage::Serving => {
                server.stale.extend(server.workspace.notice(notice).unwrap_or_default());
            }
            Some(Ok(Message::Request(request))) => {
                server.publish()?;
                let response = server.answer(request)?;
                transport::write(response)?;
            }
            Some(Ok(Message::Notification(_) | Message::Response(_))) => {}
            Some(Err(failure)) => transport::write(failure)?,
        }
    }
}

impl Server<'_> {
    fn publish(&mut self) -> io::Result<()> {
        std::mem::take(&mut self.stale).iter().try_for_each(|uri| {
            transport::write(Notification::new(
                "textDocument/publishDiagnostics".to_owned(),
                self.workspace.refresh(uri, &self.client),
            ))
        })
    }

    /// The arguments are a document, and perhaps where one test starts.
    fn run_tests(&mut self, arguments: &serde_json::Value) -> io::Result<Option<String>> {
        let Ok(uri) = serde_json::from_value::<Uri>(arguments[0].clone()) else { return Ok(None) };
        let only = serde_json::from_value(arguments[1].clone()).ok().map(protocol::read_position);
        let Some(document) = self.workspace.document_mut(&uri) else { return Ok(None) };
        let run = document.run_tests(only, &self.read_command);
        let has_passed = run.as_ref().is_some_and(|run| run.failures.is_empty());
        let summary = run.map_or("mend the errors, and then the tests can run".to_owned(), |run| run.summary());
        let notice = |method: &str, params| transport::write(Notification::new(method.to_owned(), params));
        notice("textDocument/publishDiagnostics", json!(self.workspace.diagnostics(&uri, &self.client)))?;
        notice("window/showMessage", json!({ "type": if has_passed { 3 } else { 2 }, "message": summary }))?;
        Ok(Some(summary))
    }

    fn answer(&mut self, request: Request) -> io::Result<Response> {
        fn with<P: DeserializeOwned, R: serde::Serialize>(request: Request, handle: impl FnOnce(P) -> R) -> Response {
            match serde_json::from_value(request.params) {
                Ok(params) => Response::new_ok(request.id, handle(params)),
                Err(error) => Response::new_err(request.id, ErrorCode::InvalidParams as i32, error.to_string()),
            }
        }
        let refuse =
            |code: ErrorCode, message: &str| Response::new_err(request.id.clone(), code as i32, message.to_owned());
        let (workspace, client) = (&self.workspace, &self.client);
        let at = |params: &lsp::TextDocumentPositionParams| {
            Some((workspace.document(&params.text_document.uri)?, protocol::read_position(params.position)))
        };
        let document = serde_json::from_value(request.params["textDocument"]["uri"].clone()).ok();
        let document = document.as_ref().and_then(|uri| Some((uri, workspace.document(uri)?)));
        Ok(match (self.stage, &*request.method) {
            (Stage::Starting, "initialize") => {
                (self.stage, self.client) = (Stage::Serving, Client::new(&request.params["capabilities"]));
                self.workspace.folders = names::folders(&request.params);
                Response::new_ok(request.id, introduction(&self.client))
            }
            (Stage::Starting, _) => refuse(ErrorCode::ServerNotInitialized, "`initialize` comes first"),
            (Stage::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "the server has been shut down"),
            (_, "initialize") => refuse(ErrorCode::InvalidRequest, "`initialize` comes only once"),
            (_, "shutdown") => {
                self.stage = Stage::ShutDown;
                Response::new_ok(request.id, ())
            }
            (_, "textDocument/completion") => with(request, |params| {
                let offers = at(&params).map(|(document, position)| document.completions(position))?;
                Some(offers.into_iter().map(|offer| protocol::completion(offer, client)).collect::<Vec<_>>())
            }),
            (_, "textDocument/hover") => with(request, |params| {
                at(&params).and_then(|(document, position)| Some(protocol::hover(document.hover(position)?, client)))
            }),
            (_, "textDocument/definition") => with(request, |params| {
                let (document, position) = at(&params)?;
                protocol::location(&document.definition(position)?, &params.text_document.uri)
            }),
            (_, "textDocument/codeAction") => {
                let only = request.params["context"]["only"].as_array();
                let is_wanted = only.is_none_or(|kinds| kinds.iter().any(|kind| kind == "quickfix" || kind == ""));
                with(request, |lsp::CodeActionParams { text_document, range, .. }| {
                    let document = workspace.document(&text_document.uri).filter(|_| is_wanted && client.takes_fixes);
                    protocol::fixes(
                        &document.map(|document| document.findings()).unwrap_or_default(),
                        range,
                        &text_document.uri,
                        client,
                    )
                })
            }
            (_, "textDocument/semanticTokens/full") => {
                Response::new_ok(request.id, document.map(|(_, document)| reading::tokens(document)))
            }
            (_, "textDocument/documentSymbol") => {
                Response::new_ok(request.id, document.map(|(uri, document)| reading::outline(document, uri, client)))
            }
            (_, "textDocument/codeLens") => {
                Response::new_ok(request.id, document.map(|(uri, document)| reading::lenses(document, uri)))
            }
            (_, "textDocument/inlayHint") => with(request, |params: lsp::InlayHintParams| {
                document.map(|(_, document)| reading::hints(document, params.range))
            }),
            (_, "textDocument/references") => with(request, |params| names::references(workspace, &params)),
            (_, "textDocument/prepareRename") => with(request, |params| {
                at(&params).and_then(|(document, position)| document.name_range(position)).map(protocol::range)
            }),
            (_, "textDocument/rename") => {
                match serde_json::from_value(request.params.clone())
                    .map(|params| names::rename(workspace, &params, self.read_command))
                {
                    Ok(Ok(edit)) => Response::new_ok(request.id, edit),
                    Ok(Err(why)) => refuse(ErrorCode::RequestFailed, &why),
                    Err(error) => refuse(ErrorCode::InvalidParams, &error.to_string()),
                }
            }
            (_, "workspace/executeCommand") if request.params["command"] == reading::RUN_TESTS => {
                Response::new_ok(request.id, self.run_tests(&request.params["arguments"])?)
            }
            (_, method) => refuse(ErrorCode::MethodNotFound, &format!("rulekit does not answer {method}")),
        })
    }
}

fn introduction(client: &Client) -> serde_json::Value {
    let fixes = if client.takes_fixes { json!({ "codeActionKinds": ["quickfix"] }) } else { json!(false) };
    json!({
        "serverInfo": { "name": "rulekit", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "textDocumentSync": { "openClose": true, "change": 1, "save": true },
            "completionProvider": { "triggerCharacters": [".", "#", "\"", "[", "{"] },
            "hoverProvider": true,
            "definitionProvider": true,
            "codeActionProvider": fixes,
            "semanticTokensProvider": { "legend": { "tokenTypes": reading::TOKEN_TYPES, "tokenModifiers": [] }, "full": true },
            "documentSymbolProvider": true,
            "inlayHintProvider": true,
            "codeLensProvider": {},
            "executeCommandProvider": { "commands": [reading::RUN_TESTS] },
            "referencesProvider": true,
            "renameProvider": if client.prepares_rename { json!({ "prepareProvider": true }) } else { json!(true) },
        },
    })
}
