// Lines that can be isolated, and read by pointer or keyboard.

let clips = 0;

function drawLines(host, shape, width, title) {
  const all = shape.lines.map(([series, xs, ys, lows, highs, facet, remark]) => ({ series, xs, ys, lows, highs, facet, remark }));
  const facets = distinct(all.map((line) => line.facet));
  if (facets.length > 1) {
    const select = add(add(host, "label", {}, "Class "), "select");
    facets.forEach((facet) => add(select, "option", { value: facet }, facet));
    select.property("value", shape.facet ?? facets[0]).on("change", () => {
      shape.facet = select.property("value");
      drawLines(host.html(""), shape, width, title);
      host.select("select").node().focus();
    });
  }
  const lines = all.filter((line) => line.facet === (shape.facet ?? facets[0]) && isShown(line.series));
  if (!lines.length) return note(host, "None of the chosen models has this curve.");
  let isolated = lines.find((line) => line.series === shape.isolated), point = -1;
  let current = isolated ?? lines.find((line) => line.series === measure?.recommended) ?? lines[0];
  // A diagonal figure widens to hold the whole of an isolated line.
  const beyond = shape.diagonal && isolated ? [...isolated.xs, ...isolated.ys, ...isolated.highs] : [];
  const domains = ["xs", "ys"].map((side, place) => (
    padded([...(shape.limits[place] ?? lines.flatMap((line) => d3.extent(line[side]))), ...beyond], 0.02)
  ));
  const { svg, x, y } = addFrame(host, width, Math.round(Math.min(0.82 * width, 380)), domains, shape.labels, title);
  const [[left, right], [bottom, top]] = [x.range(), y.range()], clip = `clip-${clips++}`;
  add(add(svg, "clipPath", { id: clip }), "rect", { x: left, y: top, width: right - left, height: bottom - top });
  const plot = add(svg, "g", { "clip-path": `url(#${clip})`, fill: "none" });
  const trace = (xs, ys) => d3.line().x((value) => x(value)).y((_, place) => y(ys[place]))(xs);

  const hullStyle = { stroke: "#e2e5e8", "stroke-width": 7, "stroke-linejoin": "round" };
  const guideStyle = (place) => ({ stroke: MUTED, ...(place ? {} : DASHED) });
  if (shape.hull) add(plot, "path", { d: trace(shape.hull[1], shape.hull[2]), ...hullStyle });
  if (shape.diagonal) add(plot, "path", { d: trace([0, 1], [0, 1]), ...guideStyle(0) });
  shape.guides.forEach(([, xs, ys], place) => add(plot, "path", { d: trace(xs, ys), ...guideStyle(place) }));
  const band = add(plot, "path", { class: "band", "fill-opacity": 0.16 });
  for (const line of [...lines].reverse()) {
    line.path = add(plot, "g", { class: "curve" });
    const look = lookOf(line.series);
    add(line.path, "path", { d: trace(line.xs, line.ys), ...strokeOf(look) });
    if (line.xs.length <= 12) line.xs.forEach((value, place) => addMarker(line.path, look, x(value), y(line.ys[place])));
  }
  if (shape.ring) add(svg, "circle", { cx: x(shape.ring[0]), cy: y(shape.ring[1]), r: 7, fill: "none", stroke: INK });
  const cursor = add(svg, "circle", { r: 4.5, fill: "#fff", "stroke-width": 2.5, visibility: "hidden" });
  const help = "Point at a line, or use the arrow keys, to read it. Click a name to see that model alone.";
  const readout = add(host, "p", { class: "readout", "aria-live": "polite" }, help);

  function emphasise() {
    for (const line of lines) {
      const opacity = line === current ? 1 : isolated ? 0 : lines.length > 8 ? 0.35 : lines.length > 3 ? 0.65 : 0.9;
      line.path.attr("opacity", opacity).attr("stroke-width", line === current ? 2.4 : 1.3);
      line.key.attr("aria-pressed", line === isolated);
    }
    const { xs, lows, highs } = current;
    const area = d3.area().defined((_, place) => isNumber(lows[place]) && isNumber(highs[place]));
    band.attr("fill", lookOf(current.series).colour);
    band.attr("d", area.x((value) => x(value)).y0((_, place) => y(lows[place])).y1((_, place) => y(highs[place]))(xs));
  }
  function read(line, place) {
    [current, point] = [line, Math.max(0, Math.min(place, line.xs.length - 1))];
    const [across, up, low, high] = [line.xs, line.ys, line.lows, line.highs].map((values) => values[point]);
    cursor.attr("cx", x(across)).attr("cy", y(up)).attr("stroke", lookOf(line.series).colour);
    cursor.attr("visibility", x(across) <= right && y(up) <= bottom ? null : "hidden");
    const interval = isNumber(low) && isNumber(high) ? ` (${short(low)} to ${short(high)})` : "";
    const [xLabel, yLabel] = shape.labels;
    readout.classed("read", true).text(`${line.series}. ${xLabel}: ${short(across)}. ${yLabel}: ${short(up)}${interval}.`);
    emphasise();
  }
  function nearest(candidates, [across, up]) {
    let best = [Infinity];
    for (const line of candidates) line.xs.forEach((value, place) => {
      const distance = Math.hypot(x(value) - across, up === undefined ? 0 : y(line.ys[place]) - up);
      if (distance < best[0]) best = [distance, line, place];
    });
    return best.slice(1);
  }
  function isolate(line, focused) {
    shape.isolated = line === isolated ? undefined : line.series;
    drawLines(host.html(""), shape, width, title);
    host.selectAll(focused).nodes()[focused === "button" ? lines.indexOf(line) : 0].focus({ preventScroll: true });
  }

  svg.attr("tabindex", 0).attr("role", "application").attr("aria-label", `${title}. ${help}`);
  svg.on("pointermove pointerdown", () => read(...nearest(isolated ? [isolated] : lines, d3.mouse(svg.node()))));
  svg.on("keydown", () => {
    const { key } = d3.event, along = { ArrowLeft: -1, ArrowRight: 1 }[key], between = { ArrowUp: -1, ArrowDown: 1 }[key];
    if (along) read(current, point + along);
    else if (between) {
      const next = lines.at((lines.indexOf(current) + between) % lines.length);
      if (isolated) [isolated, shape.isolated] = [next, next.series];
      read(...nearest([next], [x(current.xs[Math.max(point, 0)])]));
    } else if (key === "Enter") isolate(current, "svg");
    else return;
    d3.event.preventDefault();
  });

  const legend = add(host, "div", { class: "legend" });
  for (const line of lines) {
    const look = lookOf(line.series), sample = (key) => add(key, "path", { d: "M0 7H26", "stroke-width": 2, ...strokeOf(look) });
    line.key = addKey(legend, "button", line.series, sample, line.remark).on("click", () => isolate(line, "button"));
  }
  shape.guides.forEach(([name], place) => addKey(legend, "span", name, (key) => add(key, "path", { d: "M0 7H26", ...guideStyle(place) })));
  emphasise();
}
