//! What the editor has said that it understands.

use serde_json::Value as Json;

#[derive(Clone, Debug, Default)]
pub struct Client {
    pub reads_markdown: bool,
    /// Whether it takes a fix as an edit. One that does not is offered none.
    pub takes_fixes: bool,
    pub marks_preferred_fix: bool,
    pub shows_related_places: bool,
    /// The kinds of completion that it knows besides those of the first protocol.
    pub knows_newer_kinds: bool,
    pub nests_symbols: bool,
    pub prepares_rename: bool,
}

impl Client {
    pub fn new(capabilities: &Json) -> Self {
        let of = &capabilities["textDocument"];
        Self {
            reads_markdown: of["hover"]["contentFormat"][0] == "markdown",
            takes_fixes: of["codeAction"]["codeActionLiteralSupport"].is_object(),
            marks_preferred_fix: of["codeAction"]["isPreferredSupport"] == true,
            shows_related_places: of["publishDiagnostics"]["relatedInformation"] == true,
            knows_newer_kinds: of["completion"]["completionItemKind"]["valueSet"].is_array(),
            nests_symbols: of["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            prepares_rename: of["rename"]["prepareSupport"] == true,
        }
    }
}
