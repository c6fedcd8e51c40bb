//! What helps in reading a ruleset: colours, the outline, the odds of rolls, and a way to run each test.

use gen_lsp_types::{self as lsp, SymbolKind, Uri};
use rulekit::editor::{Colour, CompletionKind as Kind, Document, Range, Symbol};
use serde_json::{Value as Json, json};

use super::client::Client;
use super::protocol::{range, read_position};

pub const RUN_TESTS: &str = "rulekit.runTests";

/// Only the protocol's own types, which every theme has a colour for.
pub const TOKEN_TYPES: [&str; 12] = [
    "regexp",
    "number",
    "operator",
    "keyword",
    "parameter",
    "variable",
    "function",
    "struct",
    "enumMember",
    "type",
    "property",
    "method",
];

fn token_type(colour: Colour) -> &'static str {
    match colour {
        Colour::Dice => "regexp",
        Colour::Number => "number",
        Colour::Operator => "operator",
        Colour::Hole | Colour::Name(Kind::Keyword) => "keyword",
        Colour::Local => "parameter",
        Colour::Name(Kind::Value) => "variable",
        Colour::Name(Kind::Function) => "function",
        Colour::Name(Kind::Table) => "struct",
        Colour::Name(Kind::Thing | Kind::Word) => "enumMember",
        Colour::Name(Kind::Group | Kind::Ruleset) => "type",
        Colour::Name(Kind::Field | Kind::Key) => "property",
        Colour::Name(Kind::Action) => "method",
    }
}

/// Each token is given from where the one before starts.
pub fn tokens(document: &Document) -> Json {
    let (mut data, mut last) = (Vec::new(), (0, 0));
    for (Range { start, end }, colour) in document.colours() {
        let column = if start.line == last.0 { start.column.saturating_sub(last.1) } else { start.column };
        let kind = TOKEN_TYPES.iter().position(|&name| name == token_type(colour)).unwrap_or(0);
        data.extend([
            start.line.saturating_sub(last.0),
            column,
            end.column.saturating_sub(start.column),
            kind as u32,
            0,
        ]);
        last = (start.line, start.column);
    }
    json!({ "data": data })
}

fn symbol_kind(kind: Kind) -> SymbolKind {
    match kind {
        Kind::Value => SymbolKind::Variable,
        Kind::Function => SymbolKind::Function,
        Kind::Table => SymbolKind::Array,
        Kind::Thing => SymbolKind::Constant,
        Kind::Action => SymbolKind::Method,
        Kind::Group => SymbolKind::Enum,
        Kind::Ruleset => SymbolKind::Module,
        Kind::Field | Kind::Key | Kind::Word | Kind::Keyword => SymbolKind::Property,
    }
}

pub fn outline(document: &Document, uri: &Uri, client: &Client) -> Vec<Json> {
    fn nested(symbol: &Symbol) -> Json {
        let (kind, children) = (symbol_kind(symbol.kind), symbol.parts.iter().map(nested).collect::<Vec<_>>());
        json!({ "name": symbol.name, "detail": symbol.detail, "kind": kind, "range": range(symbol.range), "selectionRange": range(symbol.at), "children": children })
    }
    let flat = |symbol: &Symbol| json!({ "name": symbol.name, "kind": symbol_kind(symbol.kind), "location": { "uri": uri, "range": range(symbol.at) } });
    let sections = document.outline();
    match client.nests_symbols {
        true => sections.iter().map(nested).collect(),
        false => sections.iter().flat_map(|section| std::iter::once(section).chain(&section.parts)).map(flat).collect(),
    }
}

pub fn hints(document: &Document, lines: lsp::Range) -> Vec<Json> {
    let hints = document.hints(Range { start: read_position(lines.start), end: read_position(lines.end) });
    hints.into_iter().map(|(at, label)| json!({ "position": range(Range { start: at, end: at }).start, "label": label, "paddingLeft": true })).collect()
}

pub fn lenses(document: &Document, uri: &Uri) -> Vec<Json> {
    let lens = |at: lsp::Range, title, arguments| json!({ "range": at, "command": { "title": title, "command": RUN_TESTS, "arguments": arguments } });
    let tests = document.tests().into_iter().map(range);
    tests
        .flat_map(|at| [lens(at, "Run this test", json!([uri, at.start])), lens(at, "Run all", json!([uri]))])
        .collect()
}
