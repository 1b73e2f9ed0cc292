const shownTokens = new Map();

// The alignment ends on one row. On stage, an agent that gives up early must be seen to do so then.
function inTime(rows) {
  const [left, right] = rows.at(-1);
  const alone = rows.findLastIndex((row, i) => i < rows.length - 1 && row[0] !== null) + 1;
  if (alone === rows.length - 1) return rows;
  return [...rows.slice(0, alone), [left, null, false], ...rows.slice(alone, -1), [null, right, false]];
}

// The whole talk as a flat list, for the agent that is on the right.
function slides(other) {
  const inside = data.scenarios.flatMap((scenario, index) => {
    const rows = inTime(scenario.rows[Math.max(data.others.indexOf(other), 0)]);
    const steps = [...rows.map((_, row) => ({ row })), ...scenario.verdicts.map((verdict) => ({ row: rows.length - 1, verdict }))];
    return steps.map((step, i) => ({ ...step, scenario, rows, at: index + 1, step: i + 1, steps: steps.length }));
  });
  return [{ at: 0, step: 1 }, ...inside, { at: data.scenarios.length + 1, step: 1 }];
}

function where() {
  const view = state();
  const other = data.others.includes(view.agent) ? view.agent : data.others[0];
  const all = slides(other);
  const index = all.findLastIndex((slide) => slide.at === Number(view.scene) && slide.step <= Number(view.step ?? 1));
  return { other, all, index: Math.max(index, 0) };
}

function counter(agent, tokens) {
  const node = el("b", {}, number(tokens));
  const from = Math.min(shownTokens.get(agent) ?? 0, tokens);
  const began = performance.now();
  shownTokens.set(agent, tokens);
  const run = () => {
    const done = Math.min((performance.now() - began) / 350, 1);
    node.textContent = number(from + (tokens - from) * done);
    if (done < 1) requestAnimationFrame(run);
  };
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) run();
  return el("span", {}, node, " tokens");
}

function lanePanel(lane, side, slide) {
  const seen = slide.rows.slice(0, slide.row + 1).map((row) => row[side]).filter((i) => i !== null);
  const now = slide.rows[slide.row][side];
  let content = seen.slice(-16).map((i) => {
    const event = lane.events[i];
    const note = i === now && event.note && el("div", {}, event.note);
    const classes = `event${i === now ? " now" : ""}${event.bad ? " bad" : ""}`;
    return el("div", { class: classes }, el("strong", {}, eventTitle(event)), note, el("p", {}, event.text));
  });
  if (slide.verdict) {
    const found = lane.mechanics[slide.verdict.mechanic];
    content = found
      ? [el("span", { class: `verdict ${found.verdict}` }, `${MARKS[found.verdict]} ${found.verdict}`), el("p", {}, found.evidence)]
      : el("span", { class: "verdict quiet" }, "not reached");
  }
  return el("div", { class: "panel lane" },
    el("h3", {}, lane.agent, slide.verdict && el("span", {}, lane.figures.outcome)),
    el("div", { class: "window" }, content),
    el("div", { class: "counter" }, counter(lane.agent, lane.events[seen.at(-1)]?.spent ?? 0), slide.verdict && lane.figures.cost));
}

// Brings `lines` into view, and lights them if they are what is running now.
function light(lines, running) {
  const all = [...document.querySelectorAll("#loop [data-line]")];
  const lit = all.filter((line) => lines.includes(Number(line.dataset.line)));
  for (const line of all) line.classList.toggle("lit", running && lit.includes(line));
  if (!lit.length) return;
  // Scroll by whole lines, and only when the lit ones are out of sight.
  const window = lit[0].closest(".window");
  const [top, bottom] = [lit[0].offsetTop, lit.at(-1).offsetTop + lit.at(-1).offsetHeight];
  if (top >= window.scrollTop && bottom <= window.scrollTop + window.clientHeight) return;
  const wanted = Math.min((top + bottom - window.clientHeight) / 2, top);
  window.scrollTop = all.find((line) => line.offsetTop >= wanted).offsetTop;
}

// An upgrade is shown whole, in slightly smaller type if need be.
function shrinkToFit(window) {
  for (let rem = 0.8; rem > 0.5; rem -= 0.02) {
    window.firstElementChild.style.fontSize = `${rem}rem`;
    if (window.scrollHeight <= window.clientHeight) return;
  }
}

function caption(slide, lanes, moment) {
  if (slide.verdict) {
    const { mechanic, upgrade } = slide.verdict;
    return `The verdict on ${mechanic}.${upgrade ? ` One small file closes the gap: +${upgrade}.` : ""}`;
  }
  if (moment) return moment.say;
  const side = slide.rows[slide.row][0] === null ? 1 : 0;
  const event = lanes[side].events[slide.rows[slide.row][side]];
  const who = slide.rows[slide.row][2] && lanes.length > 1 ? "Both" : lanes[side].agent;
  return `${who}: ${event.title}${event.note ? ` (${event.note})` : ""}`;
}

function draw() {
  const { other, all, index } = where();
  const slide = all[index];
  applyTheme();
  document.body.dataset.slide = index;
  $("opening").hidden = index !== 0;
  $("closing").hidden = index !== all.length - 1;
  $("scene").hidden = !slide.scenario;
  $("position").textContent = slide.scenario ? `Scenario ${slide.at} of ${data.scenarios.length} · step ${slide.step} of ${slide.steps}` : "";
  if (!slide.scenario) return;

  const lanes = [data.ours, other].flatMap((name) => slide.scenario.lanes.filter((lane) => lane.agent === name));
  const moment = data.moments[lanes[0].events[slide.rows[slide.row][0]]?.moment];
  $("name").textContent = slide.scenario.name;
  $("about").textContent = slide.scenario.about;
  $("caption").textContent = caption(slide, lanes, moment);
  $("scene").classList.toggle("judged", Boolean(slide.verdict));
  $("lanes").replaceChildren(...lanes.map((lane, side) => lanePanel(lane, side, slide)));
  for (const listing of document.querySelectorAll(".listing")) {
    listing.hidden = (listing.dataset.upgrade ?? null) !== (slide.verdict?.upgrade ?? null);
  }
  for (const window of document.querySelectorAll(".upgrade:not([hidden]) .window")) shrinkToFit(window);
  for (const window of slide.verdict ? [] : document.querySelectorAll(".lane .window")) {
    while (window.scrollHeight > window.clientHeight && window.children.length > 1) window.firstChild.remove();
  }
  const latest = slide.rows.slice(0, slide.row + 1).findLast(([left]) => left !== null)?.[0];
  if (slide.verdict?.lines.length) light(slide.verdict.lines, true);
  else light(data.moments[lanes[0].events[latest]?.moment]?.lines ?? [], Boolean(moment) && !slide.verdict);
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const { other, all, index } = where();
  const go = (slide) => slide && location.replace(address({ scene: slide.at, step: slide.step }));
  const scene = (by) => go(all.find((slide) => slide.at === all[index].at + by));
  const [forward, back] = [() => go(all[index + 1]), () => go(all[index - 1])];
  const action = {
    arrowright: forward, " ": forward, pagedown: forward,
    arrowleft: back, pageup: back,
    arrowdown: () => scene(1), arrowup: () => scene(-1),
    home: () => go(all[0]), end: () => go(all.at(-1)),
    t: toggleTheme,
    f: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
    a: () => location.replace(address({ agent: data.others[(data.others.indexOf(other) + 1) % data.others.length] })),
  }[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener("hashchange", draw);
addEventListener("resize", draw);
draw();
