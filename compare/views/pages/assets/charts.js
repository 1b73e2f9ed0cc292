const svg = (tag, attributes = {}, ...children) =>
  fillIn(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// rows: [name, [[part, tokens], ...]], all on one scale. Each figure is also written out.
function stackedBars(rows) {
  const total = (parts) => parts.reduce((sum, [, n]) => sum + n, 0);
  const most = Math.max(1, ...rows.map(([, parts]) => total(parts)));
  const colour = (i) => `background: var(--c${i})`;
  return rows.map(([name, parts]) =>
    el("div", { class: "stack" },
      el("strong", {}, name), el("small", {}, ` ${number(total(parts))} tokens`),
      el("div", { class: "bar" }, parts.map(([part, n], i) =>
        n && el("div", { style: `${colour(i)}; width: ${(100 * n) / most}%`, title: `${part}: ${number(n)}` }))),
      el("div", { class: "legend" }, parts.map(([part, n], i) =>
        n && el("span", {}, el("i", { style: colour(i) }), `${part} ${number(n)}`)))));
}

function contextChart(lanes) {
  const [width, height, left, top, bottom] = [580, 215, 62, 14, 36];
  const sizes = lanes.flatMap((lane) => lane.requests.map((request) => request.size));
  const largest = Math.max(1, ...sizes);
  const window = lanes[0].window <= 1.5 * largest ? lanes[0].window : 0;
  const rough = Math.max(largest, window) / 4;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const tick = [1, 2, 2.5, 5, 10].map((n) => n * unit).find((n) => n >= rough);
  const ticks = Math.ceil(Math.max(largest, window) / tick);
  const count = Math.max(2, ...lanes.map((lane) => lane.requests.length));
  const x = (n) => left + 12 + ((n - 1) / (count - 1)) * (width - left - 26);
  const y = (size) => height - bottom - (size / (tick * ticks)) * (height - bottom - top);
  const rule = (size, style) => svg("line", { x1: left, x2: width, y1: y(size), y2: y(size), ...style });
  const label = (words, at) => svg("text", at, words);

  const series = lanes.map((lane, i) => {
    const stroke = `var(--c${i})`;
    const points = lane.requests.map((request) => `${x(request.n)},${y(request.size)}`).join(" ");
    const marks = lane.requests.map((request) => {
      const [cx, cy] = [x(request.n), y(request.size)];
      const size = count > 60 ? 1.5 : 4;
      const paint = { stroke, "stroke-width": 2, fill: request.ending === "whole" ? stroke : "var(--card)" };
      const title = svg("title", {}, `${lane.agent}, request ${request.n} (${request.kind}): ${number(request.size)} tokens`);
      return i
        ? svg("rect", { x: cx - size, y: cy - size, width: 2 * size, height: 2 * size, ...paint }, title)
        : svg("circle", { cx, cy, r: size + 1.5, ...paint }, title);
    });
    return [svg("polyline", { points, stroke, fill: "none", "stroke-width": 2, "stroke-dasharray": i ? "6 4" : null }), marks];
  });

  return [
    el("div", { class: "legend" },
      lanes.map((lane, i) => el("span", {}, el("b", { style: `color: var(--c${i})` }, i ? "■ " : "● "), lane.agent)),
      el("span", {}, "○ failed, so its size is an estimate")),
    svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Context size per request" },
      Array.from({ length: ticks + 1 }, (_, i) => [
        rule(i * tick, { class: "grid" }),
        label(number(i * tick), { x: left - 6, y: y(i * tick) + 4, "text-anchor": "end" }),
      ]),
      Array.from({ length: count }, (_, i) =>
        i % Math.ceil(count / 12) === 0 && label(`${i + 1}`, { x: x(i + 1), y: height - 19, "text-anchor": "middle" })),
      label("request", { x: (width + left) / 2, y: height - 3, "text-anchor": "middle" }),
      window && [rule(window, { stroke: "var(--bad)", "stroke-dasharray": "2 3" }), label("context window", { x: left + 4, y: y(window) - 5 })],
      series),
  ];
}
