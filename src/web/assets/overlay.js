// What is shown over a page: a panel in a dialog, and the latest result.

import { inPlace, morph } from "./morph.js";
import { load, part } from "./parts.js";

/** A result goes away after this long, unless it is being read. It stays in the log. */
const RESULT_TIME = 15_000;

const dialog = /** @type {HTMLDialogElement} */ (part("dialog"));
/** The address of the open panel, unless it is a question, which cannot be fetched again. */
let source = "";
let timer = 0;

export function hideToast() {
  part("toast").replaceChildren();
}

function hideToastLater() {
  clearTimeout(timer);
  timer = setTimeout(() => (part("toast").matches(":hover, :focus-within") ? hideToastLater() : hideToast()), RESULT_TIME);
}

/** @param {Node[]} contents */
function toast(contents) {
  const [body, close] = [document.createElement("div"), document.createElement("button")];
  body.append(...contents);
  body.querySelector("#panel-title")?.removeAttribute("id");
  Object.assign(close, { className: "close", textContent: "✕", ariaLabel: "Close", onclick: hideToast });
  part("toast").replaceChildren(body, close);
  hideToastLater();
}

/**
 * Says what went wrong, and leaves the form as it was typed.
 * @param {Node[] | string} why
 */
export function warn(why) {
  const words = Object.assign(document.createElement("p"), { className: "mistake", textContent: String(why) });
  const contents = typeof why === "string" ? [words] : why;
  if (dialog.open) part("dialog-alert").replaceChildren(...contents);
  else toast(contents);
}

/** @param {import("./parts.js").Fetched} fetched */
export function showPanel({ page, url, kind }) {
    source = kind === "panel" ? url : "";
  hideToast();
  part("dialog-alert").replaceChildren();
  part("dialog-body").replaceChildren(...part("panel", page).childNodes);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  /** @type {HTMLElement} */ (dialog.querySelector("[autofocus]") ?? part("panel-title")).focus();
}

/** @param {Document} page */
export function showResult(page) {
  dialog.close();
  toast([...part("panel", page).childNodes]);
}

export function closePanel() {
  dialog.close();
}

export async function refreshPanel() {
  const asked = source;
  if (!dialog.open || !asked) return;
  const { page, kind } = await load(asked);
  if (!dialog.open || source !== asked) return;
  if (kind === "panel") inPlace(dialog, dialog, () => morph(part("dialog-body"), part("panel", page)));
  else warn([...part("panel", page).childNodes]);
}

// A press that starts and ends beside the dialog closes it.
let isBeside = false;
dialog.addEventListener("pointerdown", ({ target, clientX: x, clientY: y }) => {
  const box = dialog.getBoundingClientRect();
  isBeside = target === dialog && (y < box.top || y > box.bottom || x < box.left || x > box.right);
});
dialog.addEventListener("click", ({ target }) => isBeside && target === dialog && dialog.close());
