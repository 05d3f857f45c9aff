"use strict";

// Sort a table by the column whose title is clicked. Empty values go last either way.
document.addEventListener("click", (event) => {
  const title = event.target.closest("th");
  if (!title) return;
  const direction = title.ariaSort === "ascending" ? -1 : 1;
  for (const other of title.parentNode.cells) other.removeAttribute("aria-sort");
  title.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const body = title.closest("table").tBodies[0];
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[title.cellIndex];
    return { row, key: cell.dataset.v ?? cell.textContent, isNumber: "v" in cell.dataset };
  });
  const order = (a, b) => (a.isNumber ? a.key - b.key : a.key.localeCompare(b.key, undefined, { numeric: true }));
  keyed.sort((a, b) => (a.key === "") - (b.key === "") || direction * order(a, b));
  body.append(...keyed.map(({ row }) => row));
});

// Most of a large report is embedded compressed. What nears the screen is unpacked first, and then the rest, for print.
async function unpack(element) {
  const packed = element.dataset.packed;
  if (!packed) return;
  delete element.dataset.packed;
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  if (element.tagName === "IMG") element.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
  else element.innerHTML = text;
}
const packedElements = document.querySelectorAll("[data-packed]");
const watcher = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && unpack(entry.target)),
  { rootMargin: "2000px" },
);
packedElements.forEach((element) => watcher.observe(element));
addEventListener("load", async () => {
  for (const element of packedElements) {
    await new Promise((resume) => (window.requestIdleCallback ?? setTimeout)(resume));
    await unpack(element);
  }
});

// Paper cannot unfold or scroll: open everything, and shrink the tables that are wider than it.
const PAPER_PIXELS = 680;
let folded = [];
addEventListener("beforeprint", () => {
  folded = document.querySelectorAll("details:not([open], .timed)");
  folded.forEach((details) => (details.open = true));
  const tables = [...document.querySelectorAll("table")];
  tables.forEach((table) => (table.style.width = "min-content"));
  const widths = tables.map((table) => table.offsetWidth * 0.8);
  tables.forEach((table, place) => (table.style.cssText = `zoom: ${Math.min(1, PAPER_PIXELS / widths[place])}`));
});
addEventListener("afterprint", () => {
  folded.forEach((details) => (details.open = false));
  document.querySelectorAll("table").forEach((table) => table.removeAttribute("style"));
});
