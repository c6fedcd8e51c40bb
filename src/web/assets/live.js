// Keeps the page as the game is. It asks, and holds no connection open: a browser has only six for one host, and
// one that a sleeping phone has lost looks no different from a quiet one.

import { applyFilters } from "./filter.js";
import { inPlace, morph } from "./morph.js";
import { refreshPanel } from "./overlay.js";
import { load, part, patience } from "./parts.js";

const PAUSE = 400;
/** With no word from the server for this long, the page says so. */
const SILENCE = 2500;

let revision = document.body.dataset.revision ?? "";
let heard = Date.now();
let isLocked = false;
let latest = 0;

function showConnection() {
  const lost = Date.now() - heard > SILENCE ? "Not connected. Trying again…" : "";
  const words = isLocked ? "This link no longer works. Ask the game master for a new one." : lost;
  if (part("connection").textContent !== words) part("connection").textContent = words;
  document.body.classList.toggle("is-cut-off", words !== "");
}

export async function refresh() {
  const turn = ++latest;
  const [{ page, kind }] = await Promise.all([load(location.href), refreshPanel()]);
  if (turn !== latest) return;
  if (kind !== document.body.dataset.kind && document.body.dataset.kind !== "page") return location.reload();
  revision = page.body.dataset.revision ?? "";
  inPlace(part("main"), document.scrollingElement ?? document.body, () => {
    // A page that cannot be drawn now stays as it was, under the reason.
    if (kind !== "page") return part("mistake").replaceChildren(...part("panel", page).childNodes);
    morph(part("app"), part("app", page));
    document.title = page.title;
    applyFilters();
  });
}

async function listen() {
  const response = await fetch("pulse", { signal: patience(SILENCE) });
  const told = await response.text();
  isLocked = response.status === 403;
  if (!response.ok) return;
  heard = Date.now();
  showConnection();
  if (told === revision) return;
  // Drawing a page can take a while, and that is not silence.
  const waiting = setInterval(() => (heard = Date.now()), PAUSE);
  await refresh().finally(() => clearInterval(waiting));
}

export async function follow() {
  if (!revision) return;
  document.addEventListener("visibilitychange", showConnection);
  setInterval(() => document.hidden || showConnection(), PAUSE);
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE));
    if (!document.hidden) await listen().catch(showConnection);
  }
}
