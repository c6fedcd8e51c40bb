//! Problems as the protocol wants them, and their quick fixes.

use gen_lsp_types::{self as lsp, Uri};

use super::positions;
use super::workspace::{Document, Workspace, location};
use crate::diagnostic::{FileId, Fix, Problem, Severity, Span};

impl Document {
    pub fn diagnostic(&self, uri: &Uri, problem: &Problem, client: &super::client::Client) -> lsp::Diagnostic {
        let (sources, own) = (&self.report.sources, FileId::default());
        let here = problem.labels.iter().map(|label| label.span).find(|span| span.file == own);
        // A problem that is all in a base is shown at `extends`.
        let extends = self.file().text.match_indices("extends").find(|(at, _)| {
            self.file().text[..*at].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| c == '\n')
        });
        let span = here.unwrap_or_else(|| Span::new(own, extends.map_or(0..0, |(at, key)| at..at + key.len())));
        let elsewhere = problem
            .span()
            .filter(|_| here.is_none())
            .and_then(|span| sources.place(span))
            .map(|place| format!("in {place}: "));
        let related = problem.labels.iter().filter(|label| label.span != span).filter_map(|label| {
            let message = if label.text.is_empty() { problem.message.clone() } else { label.text.clone() };
            Some(lsp::DiagnosticRelatedInformation { location: location(sources, label.span, uri)?, message })
        });
        let help = problem.help.as_ref().map(|help| format!("\n{help}"));
        lsp::Diagnostic {
            range: positions::range(self.file(), span),
            severity: Some(if problem.severity == Severity::Error {
                lsp::DiagnosticSeverity::Error
            } else {
                lsp::DiagnosticSeverity::Warning
            }),
            code: Some(lsp::Code::String(problem.code.name().to_owned())),
            source: Some("rulekit".to_owned()),
            message: lsp::Message::String(format!(
                "{}{}{}",
                elsewhere.unwrap_or_default(),
                problem.message,
                help.unwrap_or_default()
            )),
            related_information: Some(related.collect::<Vec<_>>())
                .filter(|related| !related.is_empty() && client.shows_related_places),
            ..Default::default()
        }
    }
}

impl Workspace<'_> {
    pub fn fixes(&self, uri: &Uri, range: lsp::Range) -> Vec<lsp::CodeAction> {
        let Some(document) = self.documents.get(uri) else { return Vec::new() };
        let action = |(problem, (index, fix)): (&Problem, (usize, &Fix))| {
            let diagnostic = document.diagnostic(uri, problem, &self.client);
            let title = match (fix.span.range().is_empty(), &*fix.replacement) {
                (_, "") => "Remove it".to_owned(),
                (true, text) => format!("Add `{text}`"),
                (false, text) => format!("Change to `{text}`"),
            };
            let edit = lsp::TextEdit::new(positions::range(document.file(), fix.span), fix.replacement.clone());
            let edit = lsp::WorkspaceEdit { changes: Some([(uri.clone(), vec![edit])].into()), ..Default::default() };
            let is_near =
                diagnostic.range.start.line <= range.end.line && range.start.line <= diagnostic.range.end.line;
            (is_near && fix.span.file == FileId::default()).then(|| lsp::CodeAction {
                title,
                kind: Some(lsp::CodeActionKind::QuickFix),
                diagnostics: Some(vec![diagnostic]),
                is_preferred: self.client.marks_preferred_fix.then_some(index == 0),
                edit: Some(edit),
                ..Default::default()
            })
        };
        let problems = document.report.problems.iter();
        problems
            .flat_map(|problem| std::iter::repeat(problem).zip(problem.fixes.iter().enumerate()))
            .filter_map(action)
            .collect()
    }
}
