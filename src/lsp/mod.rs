//! The language server, on the same compiler as `check`.

#![allow(clippy::disallowed_methods)]

mod completion;
mod context;
mod diagnostics;
mod hover;
mod positions;
mod workspace;

use gen_lsp_types as lsp;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde::de::DeserializeOwned;
use serde_json::json;
use workspace::Workspace;

use crate::ruleset::Files;

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Serves one editor over standard input and output, and says whether it took its leave properly.
pub fn serve(disk: &dyn Files) -> Result<bool, Failure> {
    let (connection, threads) = Connection::stdio();
    connection.initialize(json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "completionProvider": { "triggerCharacters": [".", "#", "\"", "[", "{"] },
        "hoverProvider": true,
        "definitionProvider": true,
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
    }))?;
    let mut workspace = Workspace::new(disk);
    let mut was_shut_down = false;
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => was_shut_down = true,
            Message::Request(request) => connection.sender.send(answer(&workspace, request).into())?,
            Message::Notification(notification) if notification.method == "exit" => break,
            Message::Notification(notification) => {
                for uri in workspace.notice(notification).unwrap_or_default() {
                    let published =
                        Notification::new("textDocument/publishDiagnostics".to_owned(), workspace.refresh(&uri));
                    connection.sender.send(published.into())?;
                }
            }
            Message::Response(_) => {}
        }
        if was_shut_down {
            break;
        }
    }
    drop(connection);
    threads.join()?;
    Ok(was_shut_down)
}

fn answer(workspace: &Workspace, request: Request) -> Response {
    fn with<P: DeserializeOwned, R: serde::Serialize>(request: Request, handle: impl FnOnce(P) -> R) -> Response {
        match serde_json::from_value(request.params) {
            Ok(params) => Response::new_ok(request.id, handle(params)),
            Err(error) => Response::new_err(request.id, ErrorCode::InvalidParams as i32, error.to_string()),
        }
    }
    let at = |params: lsp::TextDocumentPositionParams| workspace.cursor(&params);
    match &*request.method {
        "textDocument/completion" => with(request, |params| at(params).map(|cursor| cursor.completions())),
        "textDocument/hover" => with(request, |params| at(params)?.hover()),
        "textDocument/definition" => with(request, |params| at(params)?.definition()),
        "textDocument/codeAction" => {
            with(request, |params: lsp::CodeActionParams| workspace.fixes(&params.text_document.uri, params.range))
        }
        method => Response::new_err(
            request.id.clone(),
            ErrorCode::MethodNotFound as i32,
            format!("rulekit does not answer {method}"),
        ),
    }
}
