// Narrows a long list down to what has the typed words.

/** @param {HTMLInputElement} field */
function applyFilter(field) {
  const within = field.closest(field.dataset.within ?? "main") ?? document.body;
  const words = field.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const row of within.querySelectorAll(":is(.rows, .offers, .paragraphs) > li")) {
    const text = `${row.closest(".card")?.querySelector("h2")?.textContent} ${row.textContent}`.toLowerCase();
    row.classList.toggle("filtered", !words.every((word) => text.includes(word)) && !row.querySelector(":checked:is(input)"));
  }
  for (const card of within.querySelectorAll(".panels > .card")) {
    card.classList.toggle("filtered", words.length > 0 && !card.querySelector("li:not(.filtered)"));
  }
}

export function applyFilters() {
  for (const field of document.querySelectorAll("input")) {
    if (field.type === "search") applyFilter(field);
  }
  for (const button of document.querySelectorAll("button[data-count]")) {
    const picked = button.closest("form")?.querySelectorAll("[name=pick]:checked").length;
    const count = button.getAttribute("data-count");
    button.textContent = `${picked}` === count ? `Take these ${count}` : `${picked} of ${count} picked`;
  }
}
