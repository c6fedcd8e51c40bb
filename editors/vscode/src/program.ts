// Finding the rulekit program.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import * as vscode from "vscode";

/** Windows looks for a program in the working folder first, so that is never one that a stranger's ruleset is in. */
export const SAFE_FOLDER = homedir();

/** The program, if it runs. Otherwise the user is told how to get it. */
export async function program(): Promise<string | undefined> {
  const path = vscode.workspace.getConfiguration("rulekit").get<string>("path") || "rulekit";
  try {
    await promisify(execFile)(path, ["--version"], { cwd: SAFE_FOLDER });
    return path;
  } catch {
    const message =
      `The rulekit program was not found at "${path}". It is in the same download as this extension: unpack that, ` +
      "and point to it. With Rust, `cargo install --locked --path .` in rulekit's source installs it.";
    void vscode.window.showErrorMessage(message, "Find it…").then((pressed) => pressed && findProgram());
    return undefined;
  }
}

export async function findProgram(): Promise<void> {
  const [file] = (await vscode.window.showOpenDialog({ title: "The rulekit program", openLabel: "Use it" })) ?? [];
  if (file) await vscode.workspace.getConfiguration("rulekit").update("path", file.fsPath, true);
}
