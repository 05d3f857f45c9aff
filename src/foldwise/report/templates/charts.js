// The figures of shapes.py, drawn with D3 at the width that they have. Lines are in curves.js.

const SETTINGS = JSON.parse(document.body.dataset.settings);
const LOOKS = new Map(SETTINGS.looks.map(([name, colour, dashes, marker]) => [name, { colour, dashes, marker }]));
const hiddenModels = new Set();
let measure; // What Python wrote for the chosen dataset, scheme and measure.
const isShown = (name) => !hiddenModels.has(name);
const distinct = (values) => [...new Set(values)];
const isNumber = (value) => value !== null && value !== undefined;
const short = (value) => (+value.toPrecision(3)).toLocaleString("en", { maximumSignificantDigits: 3 }).replace("-", "−");
const INK = "#262626", MUTED = "#56606a", GRID = "#e9ecef";

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;
const textWidth = (text) => ruler.measureText(text).width;
const widest = (texts) => d3.max(texts, textWidth) ?? 0;

/** The text, with its middle left out if it is wider than the room. */
function fitted(text, room) {
  const letters = [...text];
  for (let kept = letters.length - 1; textWidth(text) > room && kept > 1; kept--) {
    text = [...letters.slice(0, Math.ceil(kept / 2)), "…", ...letters.slice(letters.length - (kept >> 1))].join("");
  }
  return text;
}

function add(parent, tag, attributes = {}, text) {
  const child = parent.append(tag);
  for (const name in attributes) child.attr(name, attributes[name]);
  return text === undefined ? child : child.text(text);
}

const addSvg = (parent, width, height, label) =>
  add(parent, "svg", { width, height, viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label });
const addText = (svg, x, y, text, anchor = "middle", more = {}) =>
  add(svg, "text", { x, y, dy: "0.35em", "text-anchor": anchor, ...more }, text);
const addRule = (svg, x1, y1, x2, y2, stroke, more = {}) => add(svg, "line", { x1, y1, x2, y2, stroke, ...more });
const DASHED = { "stroke-dasharray": "4 3" };

// Matplotlib's markers, so that a model looks as it does in the figures for a paper.
const MARKERS = {
  o: [d3.symbolCircle, 0], s: [d3.symbolSquare, 0], D: [d3.symbolSquare, 45], d: [d3.symbolDiamond, 0],
  "^": [d3.symbolTriangle, 0], v: [d3.symbolTriangle, 180], "<": [d3.symbolTriangle, 270], ">": [d3.symbolTriangle, 90],
  P: [d3.symbolCross, 0], X: [d3.symbolCross, 45], "*": [d3.symbolStar, 0], p: [d3.symbolWye, 0], h: [d3.symbolWye, 180],
};
const lookOf = (name, place = 0) => LOOKS.get(name) ?? { colour: INK, dashes: [], marker: "os^DvP"[place % 6] };
const strokeOf = (look) => ({ stroke: look.colour, "stroke-dasharray": look.dashes.map((each) => 2 * each).join(" ") || null });

function addMarker(svg, look, x, y, hollow = false) {
  const [type, turn] = MARKERS[look.marker];
  return add(svg, "path", {
    d: d3.symbol().type(type).size(42)(), transform: `translate(${x},${y}) rotate(${turn})`,
    fill: hollow ? "#fff" : look.colour, stroke: look.colour, "stroke-width": 1.2,
  });
}

/** An entry of a legend, whose sample is drawn by `sample`. */
function addKey(legend, tag, name, sample, remark) {
  const key = add(legend, tag, tag === "button" ? { type: "button" } : {});
  sample(add(key, "svg", { width: 26, height: 14, "aria-hidden": true }));
  add(key, "span", {}, name);
  if (remark) add(key, "small", {}, remark);
  return key;
}

function ticksOf(scale, count) {
  if (!scale.base) return scale.ticks(count);
  const powers = scale.ticks().filter((tick) => Number.isInteger(+Math.log10(tick).toFixed(9)));
  return powers.filter((_, place) => place % Math.ceil(powers.length / count) === 0);
}
const tickText = (tick) => (Math.abs(tick) >= 1e5 ? d3.format("~s")(tick) : `${+tick.toPrecision(6)}`.replace("-", "−"));

function addXAxis(svg, x, top, bottom, title, room) {
  const [left, right] = x.range();
  for (const tick of ticksOf(x, Math.max(2, (right - left) / 75))) {
    addRule(svg, x(tick), top, x(tick), bottom, GRID);
    const text = tickText(tick);
    addText(svg, Math.min(x(tick), room - textWidth(text) / 2), bottom + 11, text, "middle", { class: "muted" });
  }
  addRule(svg, left, bottom, right, bottom, MUTED);
  const text = fitted(title, room - 4), half = textWidth(text) / 2 + 2;
  addText(svg, Math.max(half, Math.min((left + right) / 2, room - half)), bottom + 28, text);
}

/** A frame with both axes. Returns the picture and its scales. */
function addFrame(parent, width, height, domains, labels, label, top = 8) {
  const svg = addSvg(parent, width, height, label), bottom = height - 38;
  const y = d3.scaleLinear().domain(domains[1]).range([bottom, top]);
  const ticks = y.ticks(5), left = 26 + widest(ticks.map(tickText));
  const x = d3.scaleLinear().domain(domains[0]).range([left, width - 16]);
  for (const tick of ticks) {
    addRule(svg, left, y(tick), width - 16, y(tick), GRID);
    addText(svg, left - 5, y(tick), tickText(tick), "end", { class: "muted" });
  }
  addXAxis(svg, x, top, bottom, labels[0], width);
  addText(svg, 0, 0, fitted(labels[1], bottom), "middle", { transform: `translate(9,${(top + bottom) / 2}) rotate(-90)` });
  return { svg, x, y };
}

function padded(values, share = 0.04) {
  const [low, high] = d3.extent(values.filter(isNumber)), margin = share * (high - low) || Math.abs(low) / 10 || 1;
  return [low - margin, high + margin];
}

/** A picture with these rows' names on its left. */
function addRows(parent, width, names, pitch, label, spare = 16) {
  const labels = names.map((name) => fitted(name, 0.42 * width)), bottom = pitch * names.length + 4;
  const svg = addSvg(parent, width, bottom + 38, label), left = widest(labels) + 12;
  const y = (row) => 4 + (row + 0.5) * pitch;
  labels.forEach((text, row) => addText(svg, left - 10, y(row), text, "end"));
  return { svg, y, bottom, range: [left, width - spare] };
}

const note = (host, text) => add(host, "p", { class: "hint" }, text);

function firstModels(host, items, most) {
  if (items.length > most) note(host, `The first ${most} of ${items.length} models. Choose models to see others.`);
  return items.slice(0, most);
}

function drawDots(host, shape, width, title) {
  const all = shape.dots.map(([row, value, low, high, series, facet, hollow, remark]) => (
    { row, value, low, high, series, facet, hollow, remark }
  ));
  const dots = all.filter((dot) => isShown(dot.series) && isNumber(dot.value));
  const rows = distinct(dots.map((dot) => dot.row)), series = distinct(dots.map((dot) => dot.series));
  const isDodged = distinct(dots.map((dot) => `${dot.row}\n${dot.facet}`)).length < dots.length;
  let facets = distinct(dots.map((dot) => dot.facet));
  if (facets.every((facet) => LOOKS.has(facet))) facets = firstModels(host, facets, 4);
  const box = add(host, "div", { class: "facets" });
  const across = Math.floor(width / Math.max(1, Math.min(facets.length, Math.floor(width / 320))));
  for (const facet of facets) {
    const isLog = shape.logarithmic.includes(facet);
    const own = dots.filter((dot) => dot.facet === facet && (!isLog || dot.value > 0));
    const pitch = isDodged ? 8 + 11 * series.length : rows.length > 24 ? 16 : 21;
    const { svg, y, bottom, range } = addRows(box, across, rows, pitch, `${title} ${facet}`);
    const ends = (shape.axis ? dots : own).flatMap((dot) => [dot.value, dot.low, dot.high]);
    if (!ends.length) continue;
    const x = isLog ? d3.scaleLog().domain(d3.extent([...ends, 1, 10])).nice() : d3.scaleLinear().domain(padded([...ends, shape.reference]));
    x.range(range).clamp(true);
    if (shape.margin) {
      add(svg, "rect", { x: x(-shape.margin), width: x(shape.margin) - x(-shape.margin), y: 0, height: bottom, fill: GRID });
    }
    addXAxis(svg, x, 0, bottom, [facet, shape.axis].filter(Boolean).join(": "), across);
    rows.forEach((_, row) => addRule(svg, range[0], y(row + 0.5 * isDodged), range[1], y(row + 0.5 * isDodged), GRID));
    if (isNumber(shape.reference)) addRule(svg, x(shape.reference), 0, x(shape.reference), bottom, MUTED, DASHED);
    for (const dot of own) {
      const place = series.indexOf(dot.series), look = lookOf(dot.series, place);
      const height = y(rows.indexOf(dot.row) + isDodged * 0.8 * ((place + 0.5) / series.length - 0.5));
      const mark = add(svg, "g"), interval = isNumber(dot.low) && isNumber(dot.high);
      if (interval) addRule(mark, x(dot.low), height, x(dot.high), height, look.colour, { "stroke-width": 2 });
      addMarker(mark, look, x(dot.value), height, dot.hollow);
      const numbers = dot.remark || short(dot.value) + (interval ? ` (${short(dot.low)} to ${short(dot.high)})` : "");
      add(mark, "title", {}, `${distinct([dot.row, dot.series].filter(Boolean)).join(", ")}: ${numbers}`);
    }
  }
  const legend = add(host, "div", { class: "legend" });
  (isDodged ? series : []).forEach((name, place) => {
    const hollow = dots.every((dot) => dot.series !== name || dot.hollow);
    addKey(legend, "span", name, (svg) => addMarker(svg, lookOf(name, place), 13, 7, hollow));
  });
  if (shape.reference_name) addKey(legend, "span", shape.reference_name, (svg) => addRule(svg, 0, 7, 26, 7, MUTED, DASHED));
}

function drawRankDiagram(host, shape, width, title) {
  const places = d3.range(shape.models.length).filter((place) => isShown(shape.models[place]));
  const spare = 16 + Math.min(7 * shape.groups.length, width / 5), step = (spare - 16) / shape.groups.length;
  const { svg, y, bottom, range } = addRows(host, width, places.map((place) => shape.models[place]), 21, title, spare);
  const x = d3.scaleLinear().domain([0.7, shape.models.length + 0.3]).range(range);
  addXAxis(svg, x, 0, bottom, "Mean rank (1 is best)", width);
  places.forEach((place, row) => {
    addRule(svg, range[0], y(row), range[1], y(row), GRID);
    add(addMarker(svg, lookOf(shape.models[place]), x(shape.ranks[place]), y(row)), "title", {}, short(shape.ranks[place]));
  });
  shape.groups.forEach(([first, last], group) => {
    const rows = d3.range(places.length).filter((row) => places[row] >= first && places[row] <= last);
    const across = range[1] + 10 + step * group;
    if (rows.length > 1) addRule(svg, across, y(rows[0]) - 4, across, y(rows.at(-1)) + 4, INK, { "stroke-width": 0.55 * step });
  });
}

function drawRecords(host, shape, width, title) {
  const outcomes = [["wins", "#0173b2", "#fff"], ["ties", "#dfe3e7", INK], ["losses", "#e9a23b", INK]];
  const { svg, y, bottom, range } = addRows(host, width, shape.rows.map((row) => row[0]), 22, title);
  const x = d3.scaleLinear().domain([0, d3.max(shape.rows, (row) => d3.sum(row.slice(1)))]).range(range);
  addXAxis(svg, x, 0, bottom, "Datasets", width);
  shape.rows.forEach(([, ...counts], row) => counts.forEach((count, place) => {
    const left = x(d3.sum(counts.slice(0, place))), length = x(count) - x(0);
    add(svg, "rect", { x: left, y: y(row) - 9, width: length, height: 18, fill: outcomes[place][1] });
    if (length > 16) addText(svg, left + length / 2, y(row), count, "middle", { style: `fill:${outcomes[place][2]}` });
  }));
  const legend = add(host, "div", { class: "legend" });
  for (const [name, fill] of outcomes) addKey(legend, "span", name, (key) => add(key, "rect", { width: 26, height: 14, fill }));
}

function drawClouds(host, shape, width, title) {
  const clouds = firstModels(host, shape.clouds.filter(([series]) => isShown(series)), width < 500 ? 2 : 6);
  const domains = [1, 2].map((side) => padded(clouds.flatMap((cloud) => d3.extent(cloud[side]))));
  const across = Math.floor(width / Math.max(1, Math.min(3, Math.floor(width / 290)))), box = add(host, "div", { class: "facets" });
  for (const [series, xs, ys] of clouds) {
    const { svg, x, y } = addFrame(box, across, 250, domains, shape.labels, `${title}: ${series}`, 22);
    addText(svg, d3.mean(x.range()), 10, fitted(series, across - 90), "middle", { "font-weight": 600 });
    if (shape.zero) addRule(svg, x.range()[0], y(0), x.range()[1], y(0), MUTED);
    const d = xs.map((value, place) => `M${x(value).toFixed(1)} ${y(ys[place]).toFixed(1)}h.01`).join("");
    add(svg, "path", { d, stroke: lookOf(series).colour, "stroke-width": 4, "stroke-linecap": "round", "stroke-opacity": 0.55 });
  }
}

const SHADES = {
  diverging: (share) => d3.interpolateRdBu(0.92 - 0.84 * share),
  share: (share) => d3.interpolateBlues(Math.sqrt(share)),
  rank: (share) => d3.interpolateBlues(0.95 - 0.85 * share),
};

function drawHeatmaps(host, shape, width, title) {
  const kept = (names, ofModels) => d3.range(names.length).filter((place) => !ofModels || isShown(names[place]));
  const isSquare = shape.rows.join() === shape.columns.join();
  let rows = kept(shape.rows, shape.of_models), columns = isSquare ? rows : kept(shape.columns, false);
  const count = Math.max(1, Math.min(3, Math.floor(width / (140 + 34 * columns.length))));
  const matrices = firstModels(host, shape.matrices.filter((matrix) => isShown(matrix[3])), Math.max(count, 2));
  const across = Math.floor(width / count), edge = shape.labels ? 20 : 0;
  const left = edge + 8 + Math.min(widest(rows.map((row) => shape.rows[row])), 0.3 * across);
  const most = Math.floor((across - left - 4) / 13);
  if (columns.length > most) {
    note(host, `There is room for ${most} of the ${columns.length} columns. A wider window shows more.`);
    const order = shape.priority.length ? shape.priority : columns.map((column) => shape.columns[column]);
    columns = columns.filter((column) => order.indexOf(shape.columns[column]) < most);
    if (isSquare) rows = columns;
  }
  const side = Math.min((across - left - 4) / columns.length, 72), tall = Math.max(13, Math.min(side, columns.length > 4 ? 26 : 44));
  const names = columns.map((column) => fitted(shape.columns[column], 120)), isLevel = widest(names) < side - 2;
  const share = d3.scaleLinear().domain(shape.limits).clamp(true), box = add(host, "div", { class: "facets" });
  for (const [values, texts, marks, series] of matrices) {
    const top = series ? 22 : 2, bottom = top + tall * rows.length, middle = left + (side * columns.length) / 2;
    const foot = bottom + 8 + (isLevel ? 14 : widest(names));
    const svg = addSvg(box, across, foot + edge, `${title} ${series}`);
    if (series) addText(svg, middle, 10, fitted(series, 2 * Math.min(middle, across - middle) - 20), "middle", { "font-weight": 600 });
    const fits = shape.shades !== "rank" && widest(distinct(texts.flat())) * 0.92 < side - 2;
    rows.forEach((row, i) => {
      addText(svg, left - 6, top + (i + 0.5) * tall, fitted(shape.rows[row], 0.3 * across), "end");
      columns.forEach((column, j) => {
        if (!isNumber(values[row][column])) return;
        const fill = SHADES[shape.shades](share(values[row][column])), [x, y] = [left + j * side, top + i * tall];
        const cell = add(svg, "rect", { x, y, width: side - 1, height: tall - 1, fill });
        const [text, mark] = [texts[row][column], SETTINGS.marks[marks[row]?.[column]]];
        if (text) add(cell, "title", {}, `${shape.rows[row]}, ${shape.columns[column]}: ${text}`);
        const style = `font-size:11px;pointer-events:none;fill:${d3.lab(fill).l < 58 ? "#fff" : INK}`;
        if (fits ? text : mark) addText(svg, x + side / 2, y + tall / 2, fits ? text : mark, "middle", { style });
      });
    });
    names.forEach((name, j) => {
      const transform = `translate(${left + (j + 0.5) * side},${bottom + (isLevel ? 11 : 4)}) rotate(${isLevel ? 0 : -90})`;
      addText(svg, 0, 0, name, isLevel ? "middle" : "end", { transform });
    });
    if (shape.labels) {
      addText(svg, 0, 0, shape.labels[0], "middle", { class: "muted", transform: `translate(9,${(top + bottom) / 2}) rotate(-90)` });
      addText(svg, middle, foot + 8, shape.labels[1], "middle", { class: "muted" });
    }
  }
  const scale = add(host, "p", { class: "hint" }), ramp = d3.range(0, 1.01, 0.1).map(SHADES[shape.shades]);
  add(scale, "span", {}, `${shape.scale}: ${shape.ends[0]} ${tickText(shape.limits[0])} `);
  add(scale, "span", { style: `display:inline-block;width:5rem;height:.7rem;background:linear-gradient(90deg,${ramp})` });
  add(scale, "span", {}, ` ${tickText(shape.limits[1])} ${shape.ends[1]}`);
}

/** Those with facets take the page's whole width. */
function isWide(shape) {
  if (shape.kind === "Dots") return distinct(shape.dots.map((dot) => dot[5])).length > 1;
  return shape.kind !== "Lines";
}

function drawFigure(figure, width) {
  const draw = { Dots: drawDots, Lines: drawLines, Clouds: drawClouds, Heatmaps: drawHeatmaps, Records: drawRecords, RankDiagram: drawRankDiagram };
  const host = d3.select(figure).select(".chart").html("");
  draw[figure.shape.kind](host, figure.shape, Math.max(Math.floor(width), 260), figure.querySelector("h3").textContent);
}
