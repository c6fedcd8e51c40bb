// Every bundled game on a small phone in the dark, and on a laptop in the light.

import { readdirSync } from "node:fs";
import { test } from "node:test";
import { LAPTOP, PHONE, Table, button, checkAccess, link } from "./support.js";

const files = readdirSync(new URL("../../rulesets", import.meta.url)).filter((name) => name.endsWith(".toml"));
const DEVICES = [{ ...PHONE, colorScheme: /** @type {const} */ ("dark") }, LAPTOP];

for (const game of files.map((name) => name.replace(".toml", ""))) {
  test(`the sheet of ${game} can be used by anyone`, async (context) => {
    const table = new Table(context);
    table.run(`gen ${game} -n 2 --seed 4 --save party.toml`);
    const [, , player = ""] = await table.serve("party.toml");
    for (const device of DEVICES) {
      const page = await table.open(player, device);
      await checkAccess(page);
      await page.locator("#main a.open").first().click();
      await page.locator("dialog[open]").waitFor();
      await checkAccess(page);
      await page.goto(`${player}actions`);
      await button(page, "d20").click();
      await page.locator("#toast .die").waitFor();
      await checkAccess(page);
    }
  });
}

test("so can every other page", async (context) => {
  const table = new Table(context);
  table.run("gen ironsworn --seed 4 --save iron.toml");
  table.run("gen knave -n 2 --seed 4 --save party.toml");
  const [master = "", invitation = ""] = await table.serve("party.toml");
  const pages = ["", "log", "tables", "links", "tools", "build", "handout", "gear?m=1", "shop?m=1", "find?m=1", "more?m=1", "log?m=1"];
  for (const device of DEVICES) {
    const page = await table.open(invitation, device);
    await checkAccess(page);
    for (const own of [...pages, "money?m=1", "link?id=1"]) await page.goto(master + own).then(() => checkAccess(page));
  }
  await table.stop();
  const [games = ""] = await table.serve();
  for (const device of DEVICES) {
    const page = await table.open(games, device);
    await checkAccess(page);
    await link(page, /^Heroic Hyrule/).click();
    for (const tab of ["Sample", "Handout", "Tables", "Odds", "Build"]) {
      await link(page, tab).click();
      await page.waitForLoadState();
      await checkAccess(page);
    }
    await page.goto(`${games}srd5/build`).then(() => checkAccess(page));
  }
});
