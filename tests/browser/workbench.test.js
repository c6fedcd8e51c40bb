// The workbench beside a text editor.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { LAPTOP, Table, button, checkAccess, link, shows } from "./support.js";

test("the pages follow the file, keep the last good one, and lead to a campaign", async (context) => {
  const table = new Table(context);
  const write = (/** @type {string} */ formula) => {
    writeFileSync(join(table.folder, "mine.toml"), `extends = "hyrule"\nremove = ["tests"]\nformulas.AC = "${formula}"\n`);
  };
  write("41");
  const [master = ""] = await table.serve("mine.toml");
  const [sample, odds] = [await table.open(master, LAPTOP), await table.open(`${master}odds`, LAPTOP)];
  await shows(sample, "li", "Armour class 41");
  write("12 + mod(DXE)");
  await shows(sample, "#mistake", "did you mean `DEX`?");
  await shows(sample, "li", "Armour class 41");
  await checkAccess(sample);
  write("6 / (STR - STR)");
  await shows(sample, "#mistake", "zero");
  await shows(sample, "li", "Armour class 41");
  write("52");
  await shows(sample, "li", "Armour class 52");
  await shows(odds, "figcaption", "mean 52.00");

  await link(sample, "Build").click();
  await button(sample, "Next").click();
  await button(sample, "‹ Back").click();
  await sample.getByRole("textbox").fill("Tam");
  await sample.keyboard.press("Enter");
  await button(sample, "Finish it for me").click();
  await button(sample, "Start a campaign").click();
  await shows(sample, ".member", "Tam");
  table.run("show mine-campaign.toml --who Tam");
});
