// Every link and form works without this. It opens panels over the page, and sends forms without leaving it.

import { applyFilters } from "./filter.js";
import { follow, refresh } from "./live.js";
import { closePanel, showPanel, showResult, warn } from "./overlay.js";
import { load, part } from "./parts.js";

/** Another press within this long is the second half of a double tap. */
const DOUBLE_TAP = 600;
const RETRIES = [300, 1000, 2500];

/**
 * Each change that was sent and never confirmed, by what it does. Sending it again with the same token is safe.
 * @type {Map<string, [string, URLSearchParams]>}
 */
const unconfirmed = new Map();
/** What is on its way. */
const sending = new Set();
let last = { at: -Infinity, x: 0, y: 0, change: "" };

/** @param {import("./parts.js").Fetched} fetched */
async function show(fetched) {
  const { page, kind, url } = fetched;
  if (kind === "panel" || kind === "question") {
    showPanel(fetched);
    applyFilters();
  } else if (kind === "result") {
    showResult(page);
    await refresh().catch(() => {});
  } else if (kind !== "page") {
    warn([...part("panel", page).childNodes]);
  } else if (url === location.href) {
    closePanel();
    await refresh().catch(() => {});
  } else {
    location.assign(url);
  }
}

/** @param {string} url */
function open(url) {
  load(url).then(show, () => warn("The game cannot be reached just now."));
}

/**
 * @param {string} change
 * @param {[string, URLSearchParams]} request
 */
async function send(change, request) {
  const [url, form] = unconfirmed.get(change) ?? request;
  unconfirmed.set(change, [url, form]);
  // Only a change with a token can be told from its own repeat.
  for (const pause of [0, ...(`${url}&${form}`.includes("token=") ? RETRIES : [])]) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const fetched = await load(url, form).catch(() => null);
    if (fetched) {
            // The page is up to date again, so the next press of anything is meant afresh.
      unconfirmed.clear();
      return fetched;
    }
  }
  return null;
}

document.addEventListener("submit", async (event) => {
  const [form, button] = [event.target, event.submitter];
  if (!(form instanceof HTMLFormElement) || form.method === "dialog") return;
  if (form.method === "get" && !form.classList.contains("open")) return;
  event.preventDefault();
  const url = new URL(button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", location.href).href;
  const fields = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  if (button instanceof HTMLButtonElement && button.name) fields.append(button.name, button.value);
  if (form.method === "get") return open(`${url}?${fields}`);

  const change = `${url}&${fields}`.replace(/\b(token|was)=[^&]*/g, "");
  if (sending.has(change) || (change === last.change && event.timeStamp - last.at < DOUBLE_TAP)) return;
  last = { ...last, at: event.timeStamp, change };
  sending.add(change);
  button?.setAttribute("aria-busy", "true");
  const fetched = await send(change, [url, fields]);
  if (fetched?.kind === "result" && form.querySelector("textarea")) form.reset();
  if (fetched) await show(fetched);
  else warn("No answer came, so this may not have happened. Press it again: it will not happen twice.");
  button?.removeAttribute("aria-busy");
  sending.delete(change);
});

// The second half of a double tap would land on whatever has come to be under the finger.
document.addEventListener(
  "click",
  (event) => {
    const isNear = Math.hypot(event.clientX - last.x, event.clientY - last.y) < 24;
    if (event.detail > 0 && isNear && event.timeStamp - last.at < DOUBLE_TAP / 2) {
      event.preventDefault();
      event.stopPropagation();
    } else {
      last = { ...last, x: event.clientX, y: event.clientY };
    }
  },
  { capture: true },
);

document.addEventListener("click", (event) => {
  const pressed = event.target instanceof Element ? event.target.closest("a, [data-copy]") : null;
  if (!pressed || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const sections = document.getElementById("sections");
  if (pressed instanceof HTMLAnchorElement && pressed.matches(".open")) {
    event.preventDefault();
    open(pressed.href);
  } else if (sections?.togglePopover && pressed.matches("#sections a, #tabs [aria-current]")) {
    if (!sections.contains(pressed)) event.preventDefault();
    sections.togglePopover(!sections.contains(pressed));
  } else if (pressed.matches("[data-copy]")) {
    // A page on a local network has no `navigator.clipboard`.
    pressed.closest("form")?.querySelector("input")?.select();
    pressed.textContent = document.execCommand("copy") ? "Copied" : "Copy it by hand";
  }
});

document.addEventListener("input", ({ target }) => {
  applyFilters();
  if (target === part("finder")) scrollTo(0, Math.min(scrollY, part("main").offsetTop));
});

document.documentElement.classList.add("has-script");
applyFilters();
follow();
