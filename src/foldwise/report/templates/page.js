// The controls: they swap in what Python wrote for a dataset, scheme and measure, and hide models.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const form = document.getElementById("controls");
const isFolded = (element) => element.closest("details:not([open])") !== null;
let isPrinting = false;

/** Bring figures and tables up to date with the chosen models and the page's width. Folded ones wait. */
function refresh(root = document) {
  const state = [...hiddenModels].join("\n"), figures = all("figure", root).filter((figure) => !isFolded(figure));
  for (const figure of figures.filter((each) => !each.shape)) {
    figure.shape = JSON.parse(figure.dataset.chart);
    figure.classList.toggle("wide", isWide(figure.shape));
  }
  for (const box of all(".table", root).filter((each) => !each.closest(".pairs, #others"))) {
    if (box.state === undefined) mountTable(box);
    if ((box.state ?? "") !== state) all("table", box).forEach(hideModels);
    box.state = state;
  }
  for (const box of all(".pairs", root).filter((each) => each.state !== state)) {
    mountPairs(box);
    box.state = state;
  }
  // Widths are all read before anything is drawn, so that the page is laid out once.
  const widths = figures.map((figure) => (isPrinting ? (figure.matches(".wide") ? 680 : 340) : figure.clientWidth));
  all(".table", root).filter((box) => !isFolded(box)).forEach(hintAtScrolling);
  figures.forEach((figure, place) => {
    if (figure.state !== (figure.state = `${widths[place]}\n${state}`)) drawFigure(figure, widths[place]);
  });
}

function listSections() {
  const nav = d3.select("nav").html("");
  for (const section of all("section[id]")) add(nav, "a", { href: `#${section.id}` }, section.querySelector("h2").textContent);
}

const unpacked = new Map();
function unpack(key) {
  if (!unpacked.has(key)) {
    const bytes = Uint8Array.from(atob(document.getElementById(key).textContent), (letter) => letter.charCodeAt(0));
    unpacked.set(key, new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json());
  }
  return unpacked.get(key);
}

/** Fill a list of options, and keep its choice if that is among them. */
function offer(select, labels) {
  const place = labels.indexOf(select.selectedOptions[0]?.text);
  select.replaceChildren(...labels.map((label) => new Option(label)));
  select.selectedIndex = select.wasChosen ? Math.max(place, 0) : 0;
  select.parentNode.hidden = labels.length < 2;
}

/** Swap a part of the page, and keep open what was open. The page starts with its first view in place. */
function swap(name, key, html) {
  const part = document.querySelector(`[data-part=${name}]`);
  if (part.key !== undefined && part.key !== key) {
    const open = all("details[open] > summary", part).map((summary) => summary.textContent);
    part.innerHTML = html;
    all("summary", part).forEach((summary) => (summary.parentNode.open = open.includes(summary.textContent)));
  }
  part.key = key;
}

let turn = 0;
async function showView() {
  const mine = ++turn, dataset = form.data.selectedIndex;
  form.ariaBusy = true;
  offer(form.scheme, SETTINGS.datasets[dataset][1].map(([name, phrase]) => `${name}: ${phrase}`));
  const key = `views-${dataset}-${form.scheme.selectedIndex}`;
  const [view, ofDataset] = await Promise.all([unpack(key), unpack(`views-${dataset}-all`)]);
  if (mine !== turn) return;
  offer(form.measure, view.measures.map((each) => each.label));
  measure = view.measures[form.measure.selectedIndex];
  keepingPlace(() => {
    swap("answer", key + measure.label, measure.answer);
    swap("measure", key + measure.label, measure.sections);
    swap("scheme", key, view.sections);
    swap("dataset", dataset, ofDataset);
    showModels();
  });
  listSections();
  form.ariaBusy = false;
}

/** The section that is being read stays where it is on the screen. */
function keepingPlace(change) {
  const top = (section) => section.getBoundingClientRect().top;
  const read = all("#explorer section").findLast((section) => top(section) < 150), before = read && top(read);
  change();
  const same = read && document.getElementById(read.id);
  if (same) scrollBy(0, top(same) - before);
}

function showModels() {
  const count = LOOKS.size - hiddenModels.size, chosen = document.getElementById("chosen");
  form.querySelector("#models summary span").textContent = hiddenModels.size ? `(${count} of ${LOOKS.size})` : "(all)";
  all("#models input").forEach((box) => (box.checked = isShown(box.value)));
  const said = measure.verdicts.filter(([model]) => isShown(model)).map(([model, value, verdict]) => `${model} ${value} (${verdict})`);
  chosen.textContent = !hiddenModels.size ? "" : (
    `You are looking at ${count} of the ${LOOKS.size} models. ${measure.label}, best first: ${said.join(", ") || "none"}. ` +
    "The answer and the verdicts still allow for every model that was tried."
  );
  refresh();
}

function chooseModels(isChosen) {
  const hidden = [...LOOKS.keys()].filter((model) => !isChosen(model));
  hiddenModels.clear();
  hidden.forEach((model) => hiddenModels.add(model));
  keepingPlace(showModels);
}

function mountControls() {
  offer(form.data, SETTINGS.datasets.map(([name]) => name));
  form.data.selectedIndex = SETTINGS.start;
  all("select", form).forEach((select) => select.addEventListener("change", () => {
    select.wasChosen = true;
    showView();
  }));
  const panel = d3.select("#models > div"), buttons = add(panel, "p");
  const isOnShortlist = (model) => measure.verdicts.some(([name, , verdict]) => name === model && !/ruled out|not ranked|guessing/.test(verdict));
  for (const [text, isChosen] of [["All", () => true], ["The shortlist", isOnShortlist], ["None", () => false]]) {
    add(buttons, "button", { type: "button" }, text).on("click", () => chooseModels(isChosen));
  }
  for (const [model, look] of LOOKS) {
    const label = add(panel, "label"), box = add(label, "input", { type: "checkbox", value: model });
    addMarker(add(label, "svg", { width: 14, height: 14, "aria-hidden": true }), look, 7, 7);
    add(label, "span", {}, model);
    box.on("change", () => chooseModels((each) => (each === model ? box.property("checked") : isShown(each))));
  }
  const picker = document.getElementById("models");
  document.addEventListener("click", (event) => picker.contains(event.target) || (picker.open = false));
  picker.addEventListener("keydown", (event) => event.key === "Escape" && (picker.open = false));

  for (const cell of all("#study td:first-child")) {
    const name = cell.textContent;
    add(d3.select(cell).text(""), "button", { type: "button" }, name).on("click", async () => {
      form.data.selectedIndex = SETTINGS.datasets.findIndex(([each]) => each === name);
      await showView();
      document.getElementById("answer").scrollIntoView();
    });
  }
}

if (form) {
  mountControls();
  showView();
} else {
  refresh();
  listSections();
}
addEventListener("resize", () => isPrinting || refresh());
document.addEventListener("toggle", (event) => event.target.open && refresh(event.target), true);
document.addEventListener("click", (event) => {
  const target = event.target.closest("a[href^='#']")?.hash.slice(1);
  if (target) document.querySelector(`[id="${target}"] > details`)?.setAttribute("open", "");
});

// Paper cannot unfold, and has a width of its own.
let folded = [];
addEventListener("beforeprint", () => {
  folded = all("section details:not([open])");
  folded.forEach((details) => (details.open = true));
  isPrinting = true;
  refresh();
});
addEventListener("afterprint", () => {
  folded.forEach((details) => (details.open = false));
  isPrinting = false;
  refresh();
});
