// The parts that every page has, and the fetching of other pages.

/**
 * @param {string} id
 * @param {Document} page
 * @returns {HTMLElement}
 */
export function part(id, page = document) {
  return page.getElementById(id) ?? page.createElement("div");
}

/**
 * A page that has been fetched.
 * @typedef {object} Fetched
 * @property {Document} page
 * @property {string} url Where it was found in the end.
 * @property {string} kind A `page`, `panel`, `question`, `result`, `refusal`, or `locked` for a key that is none.
 */

/**
 * Fails where the server cannot be reached, or turns the request away unread.
 * @param {string} url
 * @param {URLSearchParams} [form]
 * @returns {Promise<Fetched>}
 */
export async function load(url, form) {
  const response = await fetch(url, { signal: patience(30_000), ...(form && { method: "POST", body: form }) });
  const [text, isHtml] = [await response.text(), response.headers.get("content-type")?.startsWith("text/html")];
  if (response.status === 429 || response.status === 503) throw new Error(text);
  const page = new DOMParser().parseFromString(isHtml ? text : '<body data-kind="refusal"><p id="panel">', "text/html");
  if (!isHtml) part("panel", page).textContent = text;
  return { page, url: response.url, kind: page.body.dataset.kind ?? "page" };
}

/**
 * @param {number} milliseconds
 * @returns {AbortSignal}
 */
export function patience(milliseconds) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), milliseconds);
  return controller.signal;
}
