// `rulekit serve`, in a panel beside the text.

import { spawn } from "node:child_process";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import * as vscode from "vscode";
import { SAFE_FOLDER, program } from "./program";

const panels = new Map<string, vscode.WebviewPanel>();

function frame(link: vscode.Uri): string {
  const escaped = (text: string) => text.replace(/[&"<]/g, (letter) => `&#${letter.charCodeAt(0)};`);
  const policy = `default-src 'none'; style-src 'unsafe-inline'; frame-src ${link.scheme}://${link.authority}`;
  return `<!doctype html>
    <meta http-equiv="Content-Security-Policy" content="${escaped(policy)}">
    <iframe title="The workbench" src="${escaped(link.toString(true))}" style="position: fixed; inset: 0; width: 100%; height: 100%; border: 0"></iframe>`;
}

export async function openWorkbench(document: vscode.TextDocument): Promise<void> {
  // The workbench shows the file, and not the text in the editor.
  if (!(await document.save()) && document.isDirty) return;
  const [file, path] = [document.uri.fsPath, await program()];
  if (!path || document.isUntitled) return;
  if (panels.has(file)) return panels.get(file)?.reveal(undefined, true);

  const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
  const options = { enableScripts: true, enableForms: true, retainContextWhenHidden: true };
  const panel = vscode.window.createWebviewPanel("rulekit.workbench", `Workbench: ${basename(file)}`, place, options);
  // With `--embedded` it stops when its input does, so it cannot outlive the editor.
  const server = spawn(path, ["serve", file, "--port", "0", "--embedded"], { cwd: SAFE_FOLDER });
  let complaint = "";
  panels.set(file, panel);
  panel.onDidDispose(() => {
    panels.delete(file);
    server.kill();
  });
  server.stderr.on("data", (text) => (complaint += text));
  server.on("error", (error) => (complaint += error.message));
  server.on("close", () => {
    if (panels.get(file) !== panel) return;
    panel.dispose();
    void vscode.window.showErrorMessage(`The workbench stopped. ${complaint}`);
  });
  createInterface(server.stdout).once("line", async (link) => {
    // An editor that runs elsewhere forwards the port, and may drop the path as it does.
    const { origin, pathname } = new URL(link);
    panel.webview.html = frame(vscode.Uri.joinPath(await vscode.env.asExternalUri(vscode.Uri.parse(origin)), pathname));
  });
}
