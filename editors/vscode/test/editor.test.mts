// The packaged extension in the real editor: code-server, through Chromium. Both have to be on the PATH.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

const PROGRAM = resolve(process.env.RULEKIT ?? "../../target/debug/rulekit");
const home = mkdtempSync(join(tmpdir(), "rulekit-"));
const [folder, settings] = [join(home, "games"), join(home, "data", "User", "settings.json")];
const folders = (process.env.PATH ?? "").split(delimiter);
const holding = (name: string) => folders.find((path) => existsSync(join(path, name))) ?? "";
// code-server runs only on the Node that comes with it, and is to find rulekit only by being shown.
const PATH = [holding("code-server"), ...folders.filter((path) => !existsSync(join(path, "rulekit")))].join(delimiter);
const env = { ...process.env, PATH, HOME: home, XDG_STATE_HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, EXTENSIONS_GALLERY: "{}" };

[folder, join(home, "data", "User")].forEach((path) => mkdirSync(path, { recursive: true }));
execFileSync(PROGRAM, ["new", "my-game.toml"], { cwd: folder, stdio: "ignore" });
execFileSync(PROGRAM, ["gen", "my-game.toml", "--save", "hero.toml"], { cwd: folder, stdio: "ignore" });
writeFileSync(join(folder, "Cargo.toml"), '[package]\nname = "other"\n\n[features]\ndefault = []\n');
writeFileSync(join(folder, "tough.toml"), 'extends = "my-game.toml"\nformulas.defence = "12 + bonus(wits)"\n');
const quiet = { "workbench.startupEditor": "none", "files.autoSave": "off", "workbench.secondarySideBar.defaultVisibility": "hidden" };
const plain = { "editor.minimap.enabled": false, "workbench.colorTheme": "Default Dark Modern", "chat.disableAIFeatures": true };
writeFileSync(settings, JSON.stringify({ ...quiet, ...plain }));

const own = ["--user-data-dir", join(home, "data"), "--extensions-dir", join(home, "extensions")];
execFileSync("code-server", [...own, "--install-extension", resolve("rulekit.vsix")], { env, stdio: "ignore", timeout: 120_000 });
const flags = ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"];
const server = spawn("code-server", [...own, ...flags], { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
const address = await new Promise<string>((found) => {
  createInterface(server.stdout).on("line", (line) => /http:\/\/127\S+/.exec(line)?.forEach((link) => found(link)));
});
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? join(holding("chromium"), "chromium"), args: ["--disable-background-networking"] });
const page = await browser.newPage({ viewport: { width: 1400, height: 860 }, colorScheme: "dark" });
page.setDefaultTimeout(30_000);
after(async () => {
  await browser.close();
  if (server.pid) process.kill(-server.pid, "SIGKILL");
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
});
await page.goto(`${address}?folder=${folder}`);

const shows = (where: string, words: string | RegExp) => page.locator(where).filter({ hasText: words }).first().waitFor();

/** Types in the box at the top: a file's name, `>` and a command, `@` and a symbol, or `:` and a place. */
async function quick(words: string, offered: string | RegExp = words.replace(/^[>@]/, "")): Promise<void> {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(words);
  await shows(".quick-input-list .monaco-list-row.focused", offered);
  await page.keyboard.press("Enter");
}

async function open(name: string): Promise<void> {
  await page.locator(".explorer-item").getByText(name, { exact: true }).dblclick();
  await shows(".tab.active", name);
}

test("other TOML is left alone, and a ruleset says how to get the program", async () => {
  for (const name of ["Cargo.toml", "hero.toml"]) {
    await open(name);
    await page.waitForTimeout(2500);
    await shows("#status\\.editor\\.mode", "Plain Text");
  }
  assert.equal(await page.locator(".notification-toast", { hasText: "rulekit" }).count(), 0);
  await open("my-game.toml");
  await shows("#status\\.editor\\.mode", "rulekit ruleset");
  await shows(".notification-toast", "was not found");
  await page.getByRole("button", { name: "Find it…" }).click();
  await shows(".quick-input-list", "hero.toml");
  await page.locator(".quick-input-box input").fill(PROGRAM);
  await page.locator(".quick-input-list").getByText("rulekit", { exact: true }).waitFor();
  await page.keyboard.press("Enter");
});

test("dice are coloured, and have their odds beside them", async () => {
  await shows(".view-line", /3d6.*3.to.18,.mean.10\.5/);
  const colours = () => page.locator(".view-line", { hasText: /^ability/ }).locator("span span").evaluateAll((parts) => {
    return ["3d6", '"'].map((text) => getComputedStyle(parts.find((part) => part.textContent?.trim() === text) ?? document.body).color);
  });
  await page.locator(".view-line span span").getByText("3d6", { exact: true }).waitFor();
  assert.equal(new Set(await colours()).size, 2);
});

test("the workbench opens beside the text, and follows it", async () => {
  await quick(">rulekit: Open the Workbench Beside", "Open the Workbench");
  const bench = page.frameLocator("iframe.webview").frameLocator("#active-frame").frameLocator("iframe");
  await bench.getByRole("heading", { name: "My game" }).waitFor();
  await quick(">View: Toggle Primary Side Bar Visibility");
  await page.waitForTimeout(1000);
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
  await quick(">View: Toggle Primary Side Bar Visibility");
  await page.locator(".view-line", { hasText: /^name/ }).click();
  await page.keyboard.press("End");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.type("!");
  await page.keyboard.press("Control+s");
  await bench.getByRole("heading", { name: "My game!" }).waitFor();
  await bench.getByRole("button", { name: "Start a campaign" }).click();
  await bench.getByRole("link", { name: "Invite players" }).waitFor();
  await page.locator(".view-line", { hasText: /^name/ }).click();
  await quick(">View: Close Editors in Other Groups", "Close Editors in Other Groups");
});

test("a name is found in the outline, and renamed in a variant too", async () => {
  await open("my-game.toml");
  await quick("@wits");
  await page.keyboard.press("Shift+F12");
  await shows(".peekview-title", /References \(\d\)/);
  await page.keyboard.press("Escape");
  await page.keyboard.press("F2");
  await page.locator(".rename-input").fill("cunning");
  await page.keyboard.press("Enter");
  await shows(".view-line", /cunning.=."Wits"/);
  await quick(">File: Save All", "Save All");
  await page.locator(".tab.dirty").first().waitFor({ state: "detached" });
  assert.match(readFileSync(join(folder, "tough.toml"), "utf8"), /bonus\(cunning\)/);
});

test("tests run from the file, and a snippet adds one", async () => {
  await open("my-game.toml");
  await page.keyboard.press("Control+End");
  // The editor replaces its lenses a moment after an edit.
  await page.waitForTimeout(3000);
  await page.locator(".codelens-decoration a", { hasText: "Run this test" }).click();
  await shows(".notification-toast", "1 test passed");
  await quick(">Snippets: Insert Snippet", "Insert Snippet");
  await page.locator(".quick-input-box input").fill("worked example");
  await shows(".quick-input-list .monaco-list-row.focused", "worked example");
  await page.keyboard.press("Enter");
  for (const words of ["wounds", "do damage 100", "hp", "1"]) {
    await page.keyboard.insertText(words);
    await page.keyboard.press("Tab");
  }
  await quick(">rulekit: Run This Ruleset's Tests", "Run This Ruleset");
  await shows(".notification-toast", "1 test passed, 1 failed");
  await page.locator(".squiggly-error").first().waitFor();
});
