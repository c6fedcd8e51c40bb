// A real server in a folder of its own, and real Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const PROGRAM = process.env.RULEKIT ?? fileURLToPath(new URL("../../target/debug/rulekit", import.meta.url));
/** Chromium takes this for a machine on a network, as a phone does, and is told to find it on this one. */
const ADDRESS = "203.0.113.7";

export const PHONE = { viewport: { width: 360, height: 700 }, isMobile: true, hasTouch: true };
export const LAPTOP = { viewport: { width: 1366, height: 800 } };

const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath.find(existsSync),
  args: [`--host-resolver-rules=MAP ${ADDRESS} 127.0.0.1`, "--no-proxy-server", "--disable-background-networking"],
});
after(() => browser.close());

export class Table {
  folder = mkdtempSync(join(tmpdir(), "rulekit-"));
  options = { cwd: this.folder, env: { ...process.env, XDG_STATE_HOME: this.folder, HOME: this.folder } };
  /** @type {import("node:child_process").ChildProcess | undefined} */
  server;
  /** @type {Page[]} */
  pages = [];
  /** @type {string[]} */
  faults = [];

  /** @param {import("node:test").TestContext} test */
  constructor(test) {
    test.after(async () => {
      await Promise.all(this.pages.map((page) => page.context().close()));
      await this.stop();
      rmSync(this.folder, { recursive: true });
      assert.deepEqual(this.faults, []);
    });
  }

  /** @param {string} line */
  run(line) {
    return execFileSync(PROGRAM, line.split(" "), { ...this.options, encoding: "utf8", stdio: "pipe" });
  }

  /**
   * A value of a character, as the save has it.
   * @param {string} name
   * @returns {number}
   */
  value(name, place = 0) {
    return JSON.parse(this.run("show party.toml --format json")).characters[place].values[name];
  }

  /**
   * The game master's link, the invitation, and each player's.
   * @param {string[]} words
   * @returns {Promise<string[]>}
   */
  async serve(...words) {
    const server = spawn(PROGRAM, ["serve", ...words, "--port", "0"], { ...this.options, stdio: ["ignore", "pipe", "ignore"] });
    this.server = server;
    const [printed] = await once(server.stdout, "data");
    return `${printed}`.trim().split("\n").map((line) => line.replace(/ .*/, "").replace("127.0.0.1", ADDRESS));
  }

  async stop() {
    if (this.server?.kill("SIGKILL")) await once(this.server, "exit");
    this.server = undefined;
  }

  /**
   * Opens a link on a device of its own. Any error of the script or its policy, or a request elsewhere, fails the test.
   * @param {string} link
   * @param {import("playwright-core").BrowserContextOptions} device
   */
  async open(link, device) {
    const page = await (await browser.newContext(device)).newPage();
    this.pages.push(page);
    page.setDefaultTimeout(15_000);
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("console", (message) => /Content Security Policy/.test(message.text()) && this.faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(new URL(link).origin) || this.faults.push(request.url()));
    await page.goto(link);
    return page;
  }
}

/**
 * @param {Page | import("playwright-core").Locator} within
 * @param {string | RegExp} name
 */
export const button = (within, name) => within.getByRole("button", { name, exact: true }).first();

/**
 * @param {Page | import("playwright-core").Locator} within
 * @param {string | RegExp} name
 */
export const link = (within, name) => within.getByRole("link", { name, exact: true }).first();

/**
 * Waits for some words to be shown.
 * @param {Page} page
 * @param {string} where
 * @param {string | RegExp} words
 */
export const shows = (page, where, words) => page.locator(where).filter({ hasText: words }).first().waitFor();

/**
 * Checks a page with axe, and for what a small screen and a thumb need.
 * @param {Page} page
 */
export async function checkAccess(page) {
  await page.evaluate(() => Promise.all(document.getAnimations().map((animation) => animation.finished)));
  await page.evaluate(axe.source);
  /** @type {import("axe-core").AxeResults} */
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html.slice(0, 120)}`);
  const own = await page.evaluate(() => {
    const shown = (/** @type {string} */ parts) => [...document.querySelectorAll(parts)].filter((part) => part.checkVisibility());
    const least = matchMedia("(pointer: coarse)").matches ? 43.5 : 24;
    const small = shown("a, button, select, input:not([type=checkbox], [type=radio]), label.toggle, label.option").filter(
      (part) => part.getBoundingClientRect().height < least,
    );
    const zooming = shown("input, select, textarea").filter((field) => parseFloat(getComputedStyle(field).fontSize) < 16);
    const wide = [document.documentElement, ...shown("dialog")].filter((part) => part.scrollWidth > part.clientWidth);
    return [...small, ...zooming, ...wide].map((part) => `too small or too wide: ${part.outerHTML.slice(0, 120)}`);
  });
  assert.deepEqual([...found, ...own], [], page.url());
}
