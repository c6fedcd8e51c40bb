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
        const boxes = [...(button.closest("form")?.querySelectorAll("input") ?? [])].filter((box) => box.name === "pick");
    const [picked, count] = [boxes.filter((box) => box.checked).length, Number(button.getAttribute("data-count"))];
    for (const box of boxes) box.disabled = !box.checked && picked >= count;
    button.toggleAttribute("disabled", picked === 0);
    button.textContent = picked === count ? `Take these ${count}` : picked ? `Take ${picked} of ${count}` : `Pick ${count}`;
  }
}
