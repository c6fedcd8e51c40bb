//! The language server, on the same compiler as `check`.

mod client;
mod protocol;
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
    /// The documents that have changed since they were last compiled.
    stale: IndexSet<Uri>,
}

/// Serves one editor over standard input and output, and says whether it took its leave properly.
pub fn serve(disk: &dyn Files) -> io::Result<bool> {
    let (sender, incoming) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| transport::read(&mut input).ok()?).try_for_each(|message| sender.send(message).ok())
    });
    let mut server = Server {
        stage: Stage::Starting,
        workspace: Workspace::new(disk),
        client: Client::default(),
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
                transport::write(server.answer(request))?;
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

    fn answer(&mut self, request: Request) -> Response {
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
        match (self.stage, &*request.method) {
            (Stage::Starting, "initialize") => {
                (self.stage, self.client) = (Stage::Serving, Client::new(&request.params["capabilities"]));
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
            (_, method) => refuse(ErrorCode::MethodNotFound, &format!("rulekit does not answer {method}")),
        }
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
        },
    })
}
