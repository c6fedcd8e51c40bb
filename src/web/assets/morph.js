// Brings a part of the page up to date, and leaves alone what the reader has typed, opened, focused or scrolled to.

/** Attributes that are the reader's, or the script's. */
const KEPT = new Set(["open", "aria-busy"]);

/**
 * What tells a node from its siblings, from one drawing of the page to the next.
 * @param {Node} node
 * @returns {string}
 */
function identity(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const link = node.tagName === "LI" ? node.querySelector(":scope > a")?.getAttribute("href") : null;
  const field = node.matches("label, .field") ? node.querySelector("[name]") : node;
  const choice = field?.matches("option, [type=radio], [type=checkbox], button") ? field.getAttribute("value") : "";
  const key = node.getAttribute("data-key") ?? (node.id || link);
  return [node.nodeName, key ?? `${node.classList.item(0)} ${field?.getAttribute("name")} ${choice}`].join(" ");
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function copyAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !KEPT.has(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value && !KEPT.has(name)) old.setAttribute(name, value);
  }
}

/**
 * @param {Node} old
 * @param {Node} fresh
 */
function update(old, fresh) {
  if (old instanceof Element && fresh instanceof Element) {
    const hasChanged = old.matches("b, .boxes") && old.innerHTML !== fresh.innerHTML;
    copyAttributes(old, fresh);
    morph(old, fresh);
    if (hasChanged) old.animate([{ background: "#d9a52099" }, {}], 1500);
  } else if (old.nodeValue !== fresh.nodeValue) {
    old.nodeValue = fresh.nodeValue;
  }
}

/**
 * Gives one element the children of another. A node that stays is never taken out, which would lose its focus.
 * @param {Element} old
 * @param {Element} fresh
 */
export function morph(old, fresh) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of old.childNodes) spare.set(identity(node), [...(spare.get(identity(node)) ?? []), node]);
  const pairs = [...fresh.childNodes].map((node) => ({ node, match: spare.get(identity(node))?.shift() }));
  for (const node of [...spare.values()].flat()) node.remove();
  let next = old.firstChild;
  for (const { node, match } of pairs) {
    if (match) update(match, node);
    if (match && (match === next || match.contains(document.activeElement))) next = match.nextSibling;
    else old.insertBefore(match ?? node, next);
  }
}

/**
 * Makes a change without moving what the reader is looking at.
 * @param {Element} part
 * @param {Element} scroller
 * @param {() => void} change
 */
export function inPlace(part, scroller, change) {
  const isInView = (/** @type {Element} */ element) => {
    const { top, height } = element.getBoundingClientRect();
    return height > 0 && top >= 0 && top < innerHeight && !element.closest("#strip, #mistake, #recent, #tabs");
  };
  const focused = part.contains(document.activeElement) ? document.activeElement : null;
  const typing = focused?.matches("input, textarea") ? [focused] : [];
  const marks = [...typing, ...(scroller.scrollTop > 0 ? part.querySelectorAll("li, h2, p, .field") : [])];
  const tops = marks.filter(isInView).map((mark) => ({ mark, top: mark.getBoundingClientRect().top }));
  change();
  const kept = tops.find(({ mark }) => mark.isConnected);
  if (kept) scroller.scrollTop += kept.mark.getBoundingClientRect().top - kept.top;
}
