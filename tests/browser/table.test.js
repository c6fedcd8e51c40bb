// Whole stories at a table, with a game master's laptop and a player's phone.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { LAPTOP, PHONE, Table, button, checkAccess, link, shows } from "./support.js";

/** @param {import("node:test").TestContext} context */
async function wizard(context) {
  const table = new Table(context);
  table.run("gen srd5 --level 20 --set class=wizard --seed 3 --save party.toml");
  const [master = "", , player = ""] = await table.serve("party.toml");
  return { table, master, phone: await table.open(player, PHONE) };
}

test("a new player builds a character, joins, shops, is hurt and hands something over", async (context) => {
  const table = new Table(context);
  table.run("gen hyrule --seed 7 --save party.toml");
  const [master = "", invitation = ""] = await table.serve("party.toml");
  const [laptop, phone] = [await table.open(master, LAPTOP), await table.open(invitation, PHONE)];
  assert.equal(await phone.evaluate("isSecureContext"), false);

  await link(phone, "Build a character").tap();
  await phone.getByRole("textbox").fill("Mira <b>");
  await button(phone, "Next").tap();
  await button(phone, "Finish it for me").tap();
  await button(phone, "Join the party").tap();
  await shows(phone, "h1", "Mira <b>");
  await shows(laptop, ".member", "Mira <b>");

  table.run("do party.toml money=40 --who 2");
  await link(phone, "Gear").tap();
  await link(phone, "Shop").tap();
  await phone.getByRole("searchbox").fill("rop");
  await link(phone, /^Rope/).tap();
  await button(phone, "Buy").tap();
  await shows(phone, "#strip", "35 rupees");
  await shows(laptop, "#recent", "gains Rope");

  const health = table.value("hp", 1);
  await laptop.locator(".member .vital").nth(1).click();
  await laptop.getByLabel("Amount").first().fill("3");
  await laptop.keyboard.press("Enter");
  await shows(phone, ".vital", `${health - 3} / ${health}`);
  await phone.locator("a.vital").tap();
  await phone.locator("[data-key=heal]").getByLabel("Amount").fill("2");
  await button(phone, "Heal").tap();
  await shows(laptop, ".member", `${health - 1} / ${health}`);

  await link(phone, "Gear").tap();
  await link(phone, /^Rope/).tap();
  await phone.locator("summary", { hasText: "Hand over" }).tap();
  await button(phone, "Hand over").tap();
  await shows(laptop, "#recent", "Fitch: gains Rope");
  await button(laptop.locator("#recent"), "Undo").click();
  await shows(phone, ".rows", "Rope");
});

test("what others do leaves my typing, my focus and my place alone", async (context) => {
  const { table, phone } = await wizard(context);
  await button(phone, "Go to").tap();
  await link(phone.locator("#sections"), "5th level").tap();
  const place = async () => Math.round((await phone.getByRole("heading", { name: "5th level" }).boundingBox())?.y ?? NaN);
  const before = await place();
  // This adds a whole section, far above.
  table.run("give party.toml poisoned");
  await shows(phone, "#main", "Poisoned");
  assert.ok(before > 0 && before < 200 && Math.abs((await place()) - before) <= 1);

  await phone.locator("a.vital").tap();
  await phone.getByLabel("Critical").check();
  await phone.getByLabel("Type").selectOption({ label: "Fire" });
  await phone.getByLabel("Amount").first().pressSequentially("1");
  const save = join(table.folder, "party.toml");
  writeFileSync(save, readFileSync(save, "utf8").replace(/^hp = \d+/m, "hp = 150"));
  await shows(phone, "#panel-title", "150 /");
  await phone.keyboard.type("2");
  assert.ok(await phone.getByLabel("Critical").isChecked());
  await button(phone, "Damage").tap();
  await shows(phone, "#toast", "150 → 138");

  await link(phone, "More").tap();
  await phone.getByLabel("A new note").pressSequentially("owes the");
  table.run("note party.toml Cursed");
  await shows(phone, "#main", "Cursed");
  await phone.keyboard.type(" baron");
  assert.equal(await phone.getByLabel("A new note").inputValue(), "owes the baron");
});

test("a double tap, or a retry after a lost answer, casts once", async (context) => {
  const { table, phone } = await wizard(context);
  const casts = () => table.run("log party.toml").split("do cast").length - 1;
  for (const [turn, pause] of [0, 120, 250].entries()) {
    await button(phone, "Cast Fireball").evaluate((cast, gap) => {
      /** @type {HTMLElement} */ (cast).click();
      return new Promise((done) => setTimeout(() => done(/** @type {HTMLElement} */ (cast).click()), gap));
    }, pause);
    await shows(phone, "#toast", "fire");
    await phone.waitForTimeout(900);
    assert.equal(casts(), turn + 1);
  }

  // The server gets each request, and the phone gets no answer.
  await phone.route("**/do?*", async (route) => {
    await fetch(route.request().url().replace(/\/\/[\d.]+/, "//127.0.0.1"), { method: "POST", redirect: "manual" });
    await route.abort();
  });
  await button(phone, "Cast Magic missile").tap();
  await shows(phone, "#toast", "No answer came");
  await phone.unrouteAll();
  await button(phone, "Cast Magic missile").tap();
  await shows(phone, "#toast", "force");
  assert.equal(casts(), 4);
});

test("a phone says when it is cut off, and catches up after sleep or a restart", async (context) => {
  const { table, master, phone } = await wizard(context);
  await phone.context().setOffline(true);
  await shows(phone, "#connection", "Not connected");
  table.run("do party.toml hp=77");
  await phone.context().setOffline(false);
  await shows(phone, ".vital", "77 /");
  await table.stop();
  await shows(phone, "#connection", "Not connected");
  assert.equal((await table.serve("party.toml"))[0], master);
  await phone.locator("#connection:empty").waitFor({ state: "attached" });
  await button(phone, "Check Arcana").tap();
  await shows(phone, "#toast", "Arcana check");

  const laptop = await table.open(`${master}links`, LAPTOP);
  await link(laptop, /^Drumli Show/).click();
  await button(laptop, "Copy").click();
  await button(laptop, "Copied").waitFor();
  await laptop.getByText("Has it got out?").click();
  await button(laptop, "Renew the link").click();
  await shows(phone, "#connection", "no longer works");
});

test("more than six tabs of one browser all keep up", async (context) => {
  const { table, phone } = await wizard(context);
  const tabs = await Promise.all(Array.from({ length: 8 }, () => phone.context().newPage()));
  await Promise.all(tabs.map((tab) => tab.goto(`${phone.url()}more`)));
  table.run("do party.toml hp=66");
  await Promise.all(tabs.map((tab) => shows(tab, ".vital", "66 /")));
});

test("a refusal keeps the form, and the game master can overrule it, all by keyboard", async (context) => {
  const { table, master } = await wizard(context);
  const laptop = await table.open(`${master}shop?m=1`, LAPTOP);
  await link(laptop, /^Plate/).focus();
  await laptop.keyboard.press("Enter");
  await laptop.getByLabel("How many").fill("2");
  await button(laptop, "Buy").press("Enter");
  await shows(laptop, "#dialog-alert", "Not done");
  await checkAccess(laptop);
  assert.equal(await laptop.getByLabel("How many").inputValue(), "2");
  await laptop.keyboard.press("Escape");
  assert.match(await laptop.locator(":focus").innerText(), /^Plate/);

  await laptop.goto(`${master}actions?m=1`);
  await laptop.getByText("Not just now").press("Enter");
  await link(laptop, /^Death save/).press("Enter");
  await button(laptop, "Death save").press("Enter");
  await button(laptop, "Overrule, and do it").press("Enter");
  await shows(laptop, "#toast", "overruled");
});

test("it can be played with no script", async (context) => {
  const { table, phone } = await wizard(context);
  const plain = await table.open(phone.url(), { ...PHONE, javaScriptEnabled: false });
  const health = table.value("hp");
  await plain.locator("a.vital").tap();
  await plain.getByLabel("Amount").first().fill("9");
  await button(plain, "Damage").tap();
  await shows(plain, "main", `→ ${health - 9}`);
  await plain.reload();
  assert.equal(table.value("hp"), health - 9);
});

test("with --lan the printed address works, where the machine has one", async (context) => {
  const table = new Table(context);
  const [master = ""] = await table.serve("knave", "--lan");
  await shows(await table.open(master, PHONE), "h1", "Knave");
});
