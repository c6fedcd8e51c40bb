//! Messages from the editor. One that cannot be read is answered with an error, and the next is read as usual.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value as Json, json};

/// Bytes in one message, which may hold a whole file with every character escaped.
const LONGEST_MESSAGE: u64 = 64_000_000;

/// A message, or the answer to one that is not valid.
pub type Incoming = Result<Message, Json>;

/// Nothing at the end of the input.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    let mut length = None;
    loop {
        let mut header = Vec::new();
        if input.take(LONGEST_MESSAGE).read_until(b'\n', &mut header)? == 0 {
            return Ok(None);
        }
        let header = String::from_utf8_lossy(&header).to_lowercase();
        // After a wrong length, the rest of that message runs into the next header.
        match (header.rsplit_once("content-length:"), length) {
            (Some((_, number)), _) => length = number.trim().parse::<u64>().ok(),
            (None, Some(length)) if header.trim().is_empty() => {
                let mut body = Vec::new();
                input.take(length.min(LONGEST_MESSAGE)).read_to_end(&mut body)?;
                io::copy(&mut input.take(length.saturating_sub(LONGEST_MESSAGE)), &mut io::sink())?;
                return Ok(Some(decode(&String::from_utf8_lossy(&body))));
            }
            _ => {}
        }
    }
}

fn decode(text: &str) -> Incoming {
    let failure = |id: &Json, code: ErrorCode, error: serde_json::Error| json!({ "id": id, "error": { "code": code as i32, "message": error.to_string() } });
    let json: Json = serde_json::from_str(text)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(text)))
        .map_err(|error| failure(&Json::Null, ErrorCode::ParseError, error))?;
    let id = json.get("id").cloned().unwrap_or_default();
    serde_json::from_value(json).map_err(|error| failure(&id, ErrorCode::InvalidRequest, error))
}

/// An editor's text is UTF-16, and can hold half of a pair. The stand-in is as long, so positions still fit.
fn without_lone_surrogates(text: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::new(), text);
    while let Some(at) = rest.find('\\') {
        let escape = &rest[at..];
        let (length, is_lone) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, false),
            (Some(0xd800..0xe000), _) => (6, true),
            _ => (escape.ceil_char_boundary(2), false),
        };
        mended.extend([&rest[..at], if is_lone { "\u{fffd}" } else { &escape[..length] }]);
        rest = &escape[length..];
    }
    mended + rest
}

pub fn write(message: impl serde::Serialize) -> io::Result<()> {
    let mut message = json!(message);
    message["jsonrpc"] = "2.0".into();
    let (text, mut output) = (message.to_string(), io::stdout().lock());
    write!(output, "Content-Length: {}\r\n\r\n{text}", text.len())?;
    output.flush()
}
