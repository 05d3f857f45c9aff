// Tables that sort, hide models and download, and the look-up of pairs.

const ownText = (cell) => [...cell.childNodes].filter((node) => node.nodeName !== "SMALL").map((node) => node.textContent).join("").trim();
const plainNumber = (text) => text.replaceAll("−", "-").replace(/[,+]/g, "").replace(/^–$/, "");

function mountTable(box) {
  for (const title of box.querySelectorAll("th")) {
    const label = `Sort by ${title.textContent}`;
    add(d3.select(title), "button", { type: "button", "aria-label": label }).on("click", () => sortBy(title));
  }
  add(d3.select(box).select("p.files"), "button", { type: "button" }, "Download CSV").lower().on("click", () => download(box));
}

/** Empty values go last either way. */
function sortBy(title) {
  const direction = title.ariaSort === "ascending" ? -1 : 1, isNumeric = title.classList.contains("n");
  const tables = [...title.closest(".scroll").children];
  tables.forEach((table) => table.querySelectorAll("th").forEach((other) => other.removeAttribute("aria-sort")));
  title.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const keys = [...title.closest("table").tBodies[0].rows].map((row) => ownText(row.cells[title.cellIndex]));
  const values = keys.map((key) => (isNumeric ? parseFloat(plainNumber(key).replace("< ", "")) : 0));
  const order = (a, b) => (isNumeric ? values[a] - values[b] : keys[a].localeCompare(keys[b], undefined, { numeric: true }));
  const places = d3.range(keys.length).sort((a, b) => isNaN(values[a]) - isNaN(values[b]) || direction * order(a, b));
  for (const { tBodies: [body] } of tables) {
    const rows = [...body.rows];
    body.append(...places.map((place) => rows[place]));
  }
}

function hideModels(table) {
  const titles = [...table.tHead.rows[0].cells].map(ownText);
  const naming = d3.range(titles.length).filter((column) => /^Model( [ab])?$/.test(titles[column]));
  for (const row of table.rows) {
    row.hidden = row.parentNode !== table.tHead && naming.some((column) => !isShown(row.cells[column].textContent));
    titles.forEach((title, column) => (row.cells[column].hidden = column > 0 && !isShown(title)));
  }
  table.hidden = titles.length > 1 && titles.slice(1).every((title) => !isShown(title));
}

function hintAtScrolling(box) {
  const scroll = box.querySelector(".scroll"), isCut = scroll.scrollWidth > scroll.clientWidth + 1;
  if (isCut === scroll.classList.contains("more")) return;
  scroll.classList.toggle("more", isCut);
  if (isCut) scroll.insertAdjacentHTML("beforebegin", '<p class="hint">Scroll sideways for more columns →</p>');
  else scroll.previousElementSibling.remove();
}

/** The table as it is shown, with the ends of its intervals in columns of their own. */
function download(box) {
  const columns = new Map();
  for (const table of box.querySelectorAll("table")) {
    const [head, ...rows] = [...table.rows].filter((row) => !row.hidden);
    for (const title of [...head.cells].filter((cell) => !cell.hidden)) {
      const cells = rows.map((row) => row.cells[title.cellIndex]), name = ownText(title);
      const put = (key, values) => columns.set(title.cellIndex && !title.matches(".n") ? `${key}\n${values}` : key, [asText(key), ...values]);
      put(name, cells.map((cell) => (title.matches(".n") ? plainNumber : asText)(ownText(cell))));
      const intervals = cells.map((cell) => cell.querySelector("small")?.textContent.trim().split(" to ") ?? ["", ""]);
      if (intervals.some(([low]) => low)) ["low", "high"].forEach((end, side) => put(`${name} ${end}`, intervals.map((ends) => plainNumber(ends[side]))));
    }
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff", d3.csvFormatRows(d3.transpose([...columns.values()]))], { type: "text/csv" }));
  link.download = `${box.dataset.name}.csv`;
  link.click();
}

/** Text that no spreadsheet runs as a formula, as in spreadsheet.py. */
const asText = (text) => text.replace(/(^|[;\t])(['" ]*[=+\-@])/g, "$1'$2");

let chosenPair = [];

function mountPairs(box) {
  const { models, start, shortlist, ruledOut, words, label, level, places, columns } = JSON.parse(box.dataset.pairs);
  const tested = new Map(columns[0].map((a, row) => [a * models.length + columns[1][row], row]));
  const fixed = (units) => (units / 10 ** places).toLocaleString("en", { minimumFractionDigits: Math.max(places, 0), maximumFractionDigits: Math.max(places, 0) }).replace(/^-(?=.*[1-9])/, "−").replace("-", "");
  function contrast(a, b) {
    const isReversed = !tested.has(a * models.length + b), row = tested.get(isReversed ? b * models.length + a : a * models.length + b);
    if (row === undefined) return { relation: "not tested", phrase: words.at(-1)[1], difference: "–", p: "–" };
    const [, , verdict, difference, low, high, p] = columns.map((column) => column[row]);
    const [relation, phrase] = words[isReversed && verdict < 2 ? 1 - verdict : verdict], sign = isReversed ? -1 : 1;
    const ends = isReversed ? [-high, -low] : [low, high];
    return {
      relation, phrase, difference: (sign * difference > 0 ? "+" : "") + fixed(sign * difference),
      interval: ends.map(fixed).join(" to "), p: p < 1 ? "< 0.001" : (p / 1000).toFixed(p < 100 ? 3 : 2),
    };
  }

  const isOpen = (found, out, kept) => found.relation === "unclear" && ruledOut.includes(out) && shortlist.includes(kept);

  const host = d3.select(box).html(""), shown = d3.range(models.length).filter((place) => isShown(models[place]));
  if (shown.length < 2) return note(host, "Choose two models or more to compare them.");
  const pair = distinct([...chosenPair.map((name) => models.indexOf(name)), ...start, ...shown]).filter((place) => shown.includes(place));
  const selects = ["Compare ", "with "].map((word, side) => {
    const select = add(add(host, "label", {}, word), "select");
    shown.forEach((place) => add(select, "option", { value: place }, models[place]));
    return select.property("value", pair[side]).on("change", () => {
      chosenPair = selects.map((each) => models[each.property("value")]);
      show();
    });
  });
  const sentence = add(host, "p", { role: "status" }), folded = add(host, "details"), summary = add(folded, "summary");
  const table = add(folded, "div", { class: "table", "data-name": "pairs" });

  function show() {
    const [a, b] = selects.map((select) => +select.property("value")), found = contrast(a, b);
    const [out] = [a, b].filter((place) => isOpen(found, place, a + b - place));
    let words = [[a], ` ${found.phrase} `, [b], "."];
    if (a === b) words = ["Choose two different models."];
    if (out !== undefined) {
      words = [[out], " is ruled out as the best model, but the stricter test of all pairs leaves open whether ", [a + b - out], " beats it."];
    }
    const p = `p ${found.p[0] === "<" ? "" : "= "}${found.p}`;
    if (found.interval) words.push(` The difference in ${label} is ${found.difference} (${level} interval ${found.interval}; ${p}).`);
    sentence.html("");
    for (const each of words) Array.isArray(each) ? add(sentence, "b", {}, models[each[0]]) : add(sentence, "span", {}, each);
    summary.text(`${models[a]} against every other model`);
    const grid = add(add(table.html(""), "div", { class: "scroll", tabindex: 0, role: "group", "aria-label": summary.text() }), "table");
    const head = add(add(grid, "thead"), "tr"), body = add(grid, "tbody");
    ["Against", "Verdict", "Difference", "p"].forEach((title, column) => add(head, "th", { scope: "col", class: column > 1 ? "n" : null }, title));
    for (const other of shown.filter((place) => place !== a)) {
      const { relation, difference, interval, p } = contrast(a, other), row = add(body, "tr");
      const remark = isOpen({ relation }, other, a) ? ", but ruled out as the best" : "";
      [models[other], relation + remark].forEach((text) => add(row, "td", {}, text));
      const cell = add(row, "td", { class: "n" }, `${difference} `);
      if (interval) add(cell, "small", {}, interval);
      add(row, "td", { class: "n" }, p);
    }
    add(table, "p", { class: "files" });
    mountTable(table.node());
  }
  show();
}
