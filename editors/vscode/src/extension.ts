// Starts `rulekit lsp` once there is a ruleset to help with.

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { SAFE_FOLDER, findProgram, program } from "./program";
import { LANGUAGE, watchForRulesets } from "./rulesets";
import { openWorkbench } from "./workbench";

let client: Promise<LanguageClient | undefined> | undefined;

async function start(context: vscode.ExtensionContext): Promise<LanguageClient | undefined> {
  const command = await program();
  if (!command) return undefined;
  // A ruleset's bases and tables can change while they are not open.
  const fileEvents = vscode.workspace.createFileSystemWatcher("**/*.{toml,csv,tsv,md,txt}");
  context.subscriptions.push(fileEvents);
  const server = { command, args: ["lsp"], options: { cwd: SAFE_FOLDER } };
  const started = new LanguageClient("rulekit", server, { documentSelector: [{ language: LANGUAGE }], synchronize: { fileEvents } });
  await started.start();
  return started;
}

export function activate(context: vscode.ExtensionContext): void {
  const forRuleset = (name: string, work: (document: vscode.TextDocument) => unknown) =>
    vscode.commands.registerCommand(name, () => {
      const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
      const editor = editors.find((own) => own?.document.languageId === LANGUAGE);
      return editor && work(editor.document);
    });
  context.subscriptions.push(
    vscode.commands.registerCommand("rulekit.findProgram", findProgram),
    forRuleset("rulekit.openWorkbench", openWorkbench),
    forRuleset("rulekit.runAllTests", async (document) => {
      client = Promise.resolve((await client) ?? start(context));
      return (await client) && vscode.commands.executeCommand("rulekit.runTests", document.uri.toString());
    }),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("rulekit.path") && client) client = deactivate().then(() => start(context));
    }),
  );
  watchForRulesets(context, () => (client ??= start(context)));
}

export async function deactivate(): Promise<void> {
  await (await client?.catch(() => undefined))?.stop();
}
