// Which TOML files are rulesets. This is decided here, since it has to work while the program is missing.

import * as vscode from "vscode";

export const LANGUAGE = "rulekit";

const SECTIONS = new Set(
  "extends game switches stats formulas rolls tables money create items features every fields slots limits actions party kinds sheet tests remove".split(
    " ",
  ),
);
/** Other programs' files have these too, so they count for nothing. */
const COMMON = new Set(["extends", "features", "tests", "remove", "fields", "limits", "actions"]);

function looksLikeRuleset(text: string): boolean {
  let [lead, isTop] = [0, true];
  for (const line of text.split("\n")) {
    const [, bracket, key] = /^(\[*)\s*([\w-]+)\s*[.=\]]/.exec(line) ?? [];
    isTop &&= !bracket;
    if (key && (bracket || isTop)) lead += COMMON.has(key) ? 0 : SECTIONS.has(key) ? 1 : -1;
    // A save has these at its top, and would otherwise pass for a ruleset with `[party]`.
    if (isTop && key === "ruleset") return false;
  }
  return lead > 0 || (lead === 0 && /^extends\s*=/m.test(text)) || text.startsWith("#:schema ./rulekit");
}

/** Gives each ruleset its language as it is opened or typed, unless the user has since given it another. */
export function watchForRulesets(context: vscode.ExtensionContext, onRuleset: () => void): void {
  const claimed = new Set<string>();
  const look = (document: vscode.TextDocument) => {
    const isToml = /\.toml$/i.test(document.uri.path) && ["plaintext", "toml"].includes(document.languageId);
    if (document.languageId === LANGUAGE) {
      claimed.add(document.uri.toString());
      onRuleset();
    } else if (isToml && !claimed.has(document.uri.toString()) && looksLikeRuleset(document.getText())) {
      void vscode.languages.setTextDocumentLanguage(document, LANGUAGE);
    }
  };
  // A change of language closes a document and opens it again at once.
  const forget = (document: vscode.TextDocument) =>
    setTimeout(() => vscode.workspace.textDocuments.includes(document) || claimed.delete(document.uri.toString()));
  context.subscriptions.push(
    vscode.workspace.onDidOpenTextDocument(look),
    vscode.workspace.onDidChangeTextDocument(({ document }) => document.languageId === LANGUAGE || look(document)),
    vscode.workspace.onDidCloseTextDocument(forget),
  );
  vscode.workspace.textDocuments.forEach(look);
}
