// Draws the pictures of the README and the manual: `node screenshots.js`.

import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { LAPTOP, PHONE, Table, button, link, shows } from "./support.js";

const picture = (/** @type {string} */ name) => fileURLToPath(new URL(`../../docs/${name}.png`, import.meta.url));

test("screenshots", async (context) => {
  const table = new Table(context);
  table.run("gen srd5 --level 9 --set class=wizard --seed 3 --save party.toml");
  table.run("do party.toml prepare spell=fireball");
  for (const [seed, calling] of ["fighter", "rogue", "cleric"].entries()) {
    table.run(`gen srd5 --level 9 --set class=${calling} --seed ${seed + 5} --join party.toml`);
  }
  const [master = "", invitation = "", wizard = "", fighter = ""] = await table.serve("party.toml");
  const [laptop, phone] = [await table.open(master, LAPTOP), await table.open(wizard, { ...PHONE, colorScheme: "dark" })];
  const [other, guest] = [await table.open(fighter, PHONE), await table.open(`${invitation}build`, PHONE)];
  await other.locator("a.vital").tap();
  await other.getByLabel("Amount").first().fill("17");
  await button(other, "Damage").tap();
  await shows(other, "#toast", "→");
  await other.locator("a.vital").tap();
  await other.locator("dialog[open]").waitFor();
  const shots = [await phone.screenshot()];
  await button(phone, "Go to").tap();
  await link(phone.locator("#sections"), "3rd level").tap();
  await button(phone, "Cast Fireball").tap();
  await shows(laptop, "#recent", "fire");
  await laptop.waitForTimeout(2000);
  shots.push(await phone.screenshot(), await other.screenshot(), await guest.screenshot());
  await laptop.screenshot({ path: picture("table"), clip: { x: 0, y: 0, width: 1366, height: 600 } });

  const strip = await laptop.context().newPage();
  const images = shots.map((shot) => `<img src="data:image/png;base64,${shot.toString("base64")}" style="border-radius: 14px; border: 1px solid #888">`);
  await strip.setContent(`<div style="display: flex; gap: 14px; width: max-content">${images.join("")}</div>`);
  await strip.locator("div").screenshot({ path: picture("phones"), omitBackground: true });
});
