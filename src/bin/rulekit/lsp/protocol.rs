//! The library's help for editors, as the protocol wants it.

use gen_lsp_types::{self as lsp, CompletionItemKind as Kind, Uri};
use rulekit::Severity;
use rulekit::editor::{Completion, CompletionKind, Finding, Hover, HoverPart, Location, Position, Range};

use super::client::Client;

/// Reads a test's command as the command line would.
pub type CommandReader = fn(&str) -> Result<rulekit::Order, String>;

pub fn read_position(position: lsp::Position) -> Position {
    Position { line: position.line, column: position.character }
}

pub fn range(range: Range) -> lsp::Range {
    let [start, end] = [range.start, range.end].map(|position| lsp::Position::new(position.line, position.column));
    lsp::Range::new(start, end)
}

pub fn location(location: &Location, own: &Uri) -> Option<lsp::Location> {
    let uri = match &location.file {
        None => own.clone(),
        Some(path) => url::Url::from_file_path(dunce::canonicalize(path).ok()?).ok()?,
    };
    Some(lsp::Location::new(uri, range(location.range)))
}

pub fn diagnostic(finding: &Finding, uri: &Uri, client: &Client) -> lsp::Diagnostic {
    let related = finding.related.iter().filter_map(|(place, message)| {
        Some(lsp::DiagnosticRelatedInformation { location: location(place, uri)?, message: message.clone() })
    });
    lsp::Diagnostic {
        range: range(finding.range),
        severity: Some(match finding.severity {
            Severity::Error => lsp::DiagnosticSeverity::Error,
            Severity::Warning => lsp::DiagnosticSeverity::Warning,
        }),
        code: Some(lsp::Code::String(finding.code.to_owned())),
        source: Some("rulekit".to_owned()),
        message: lsp::Message::String(finding.message.clone()),
        related_information: Some(related.collect::<Vec<_>>())
            .filter(|related| !related.is_empty() && client.shows_related_places),
        ..Default::default()
    }
}

/// The fixes of the findings on some lines.
pub fn fixes(findings: &[Finding], lines: lsp::Range, uri: &Uri, client: &Client) -> Vec<lsp::CodeAction> {
    let near = findings
        .iter()
        .filter(|finding| finding.range.start.line <= lines.end.line && lines.start.line <= finding.range.end.line);
    let actions = near.flat_map(|finding| {
        finding.fixes.iter().enumerate().map(move |(index, fix)| {
            let changes = [(uri.clone(), vec![lsp::TextEdit::new(range(fix.range), fix.text.clone())])].into();
            lsp::CodeAction {
                title: fix.title.clone(),
                kind: Some(lsp::CodeActionKind::QuickFix),
                diagnostics: Some(vec![diagnostic(finding, uri, client)]),
                is_preferred: client.marks_preferred_fix.then_some(index == 0),
                edit: Some(lsp::WorkspaceEdit { changes: Some(changes), ..Default::default() }),
                ..Default::default()
            }
        })
    });
    actions.collect()
}

pub fn completion(Completion { label, kind, detail, .. }: Completion, client: &Client) -> lsp::CompletionItem {
    let newer = |kind| if client.knows_newer_kinds { kind } else { Kind::Value };
    let kind = match kind {
        CompletionKind::Value => Kind::Variable,
        CompletionKind::Group => Kind::Enum,
        CompletionKind::Field => Kind::Field,
        CompletionKind::Function => Kind::Function,
        CompletionKind::Keyword => Kind::Keyword,
        CompletionKind::Key => Kind::Property,
        CompletionKind::Ruleset => Kind::Module,
        CompletionKind::Table => newer(Kind::Struct),
        CompletionKind::Thing => newer(Kind::Constant),
        CompletionKind::Word => newer(Kind::EnumMember),
        CompletionKind::Action => newer(Kind::Event),
    };
    lsp::CompletionItem {
        label,
        kind: Some(kind),
        detail: Some(detail).filter(|detail| !detail.is_empty()),
        ..Default::default()
    }
}

pub fn hover(hover: Hover, client: &Client) -> lsp::Hover {
    let part = |part: HoverPart| match (part, client.reads_markdown) {
        (HoverPart::Toml(text), true) => format!("```toml\n{text}\n```"),
        (HoverPart::Figures(text), true) => format!("```\n{text}\n```"),
        (HoverPart::Plain(text), true) => rulekit::text::escape_markdown(&text),
        (HoverPart::Toml(text) | HoverPart::Figures(text) | HoverPart::Plain(text) | HoverPart::Manual(text), _) => {
            text
        }
    };
    let contents = lsp::Contents::MarkupContent(lsp::MarkupContent {
        kind: if client.reads_markdown { lsp::MarkupKind::Markdown } else { lsp::MarkupKind::PlainText },
        value: hover.parts.into_iter().map(part).collect::<Vec<_>>().join("\n\n"),
    });
    lsp::Hover { contents, range: Some(range(hover.range)) }
}
