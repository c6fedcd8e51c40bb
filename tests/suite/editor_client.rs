//! An editor, as the language server meets one over its real transport.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value as Json, json};

use crate::support::Table;

pub struct Editor {
    pub table: Table,
    pub server: Child,
    replies: BufReader<ChildStdout>,
}

impl Editor {
    pub fn start() -> Self {
        Self::with(json!({ "textDocument": {
        "hover": { "contentFormat": ["markdown"] },
        "codeAction": { "codeActionLiteralSupport": {}, "isPreferredSupport": true },
        "publishDiagnostics": { "relatedInformation": true },
    } }))
    }

    pub fn with(capabilities: Json) -> Self {
        let table = Table::new();
        let mut server = table.command("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut editor = Self { replies: BufReader::new(server.stdout.take().unwrap()), table, server };
        assert_eq!(
            editor.ask("initialize", json!({ "capabilities": capabilities }))["capabilities"]["hoverProvider"],
            true
        );
        editor.tell("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        url::Url::from_file_path(self.table.path("").canonicalize().unwrap().join(name)).unwrap().into()
    }

    pub fn tell(&mut self, method: &str, params: Json) {
        Message::from(Notification::new(method.to_owned(), params)).write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    /// Sends any bytes as one message.
    pub fn send(&mut self, body: &str) {
        write!(self.server.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    pub fn next(&mut self) -> Json {
        let header: Vec<String> =
            (&mut self.replies).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let length = header[0].strip_prefix("Content-Length: ").unwrap().parse().unwrap();
        serde_json::from_reader(std::io::Read::take(&mut self.replies, length)).unwrap()
    }

    pub fn ask(&mut self, method: &str, params: Json) -> Json {
        Message::from(Request::new(1.into(), method.to_owned(), params))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
        let mut reply = std::iter::repeat_with(|| self.next()).find(|message| message["id"] == 1).unwrap();
        let part = if reply["error"].is_null() { "result" } else { "error" };
        reply[part].take()
    }

    pub fn diagnostics(&mut self, name: &str) -> Json {
        let uri = self.uri(name);
        std::iter::repeat_with(|| self.next()).find(|message| message["params"]["uri"] == uri).unwrap()["params"]["diagnostics"].take()
    }

    pub fn open(&mut self, name: &str, text: &str) -> Json {
        self.tell(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": self.uri(name), "languageId": "toml", "version": 1, "text": text } }),
        );
        self.diagnostics(name)
    }

    pub fn change(&mut self, name: &str, text: &str) -> Json {
        self.tell(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": self.uri(name), "version": 2 }, "contentChanges": [{ "text": text }] }),
        );
        self.diagnostics(name)
    }

    /// Opens a text, and asks at the place that `‸` marks in it.
    pub fn ask_at(&mut self, method: &str, text: &str) -> Json {
        let before = text.split('‸').next().unwrap();
        let position = json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count() });
        self.open("asked.toml", &text.replace('‸', ""));
        self.ask(
            &format!("textDocument/{method}"),
            json!({ "textDocument": { "uri": self.uri("asked.toml") }, "position": position }),
        )
    }

    pub fn stop(mut self) {
        self.ask("shutdown", json!(null));
        self.tell("exit", json!(null));
        assert!(self.server.wait().unwrap().success());
    }
}
