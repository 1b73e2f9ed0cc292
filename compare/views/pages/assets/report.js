const opened = new Map();
let drawn = null;
let overviewScroll = 0;

function unpack(name) {
  if (!opened.has(name)) {
    const bytes = Uint8Array.from(atob($(`pack-${data.scenarios.indexOf(name)}`).textContent), (c) => c.charCodeAt(0));
    opened.set(name, new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json());
  }
  return opened.get(name);
}

function picker(label, key, choices, chosen) {
  const select = el("select", { id: key }, choices.map((choice) => el("option", { value: choice, selected: choice === chosen }, choice)));
  select.addEventListener("change", () => location.replace(address({ [key]: select.value, mechanic: null, of: null })));
  return el("label", {}, `${label} `, select);
}

function verdictLink(lane, mechanic) {
  const { verdict } = lane.result.mechanics[mechanic];
  const href = address({ mechanic, of: lane.agent });
  return el("a", { class: `verdict ${verdict}`, href }, `${MARKS[verdict]} ${mechanic}: ${verdict}`);
}

function resourcesLine({ startup_seconds, cpu_seconds, peak_memory_mb }) {
  const parts = [
    startup_seconds !== null && `${startup_seconds.toFixed(2)} s to start`,
    cpu_seconds !== null && `${cpu_seconds.toFixed(2)} s of CPU`,
    peak_memory_mb !== null && `${number(Math.round(peak_memory_mb))} MB at most`,
  ];
  return el("div", { class: "quiet" }, parts.filter(Boolean).join(" · "));
}

function summaryCard(lane) {
  const { outcome, turns, tokens, cost } = lane.figures;
  const cached = lane.result.tokens.cache_read;
  return el("div", { class: "card" },
    el("h3", {}, `${lane.agent}: ${outcome}`),
    el("div", { class: "quiet" }, lane.result.models.join(", then ")),
    turns && el("div", { class: "quiet" }, `Turns ${turns} · ${tokens} tokens${cached ? `, ${number(cached)} from the cache` : ""} · ${cost}`),
    resourcesLine(lane.result.resources),
    Object.entries(lane.result.mechanics).map(([mechanic, { evidence }]) =>
      el("p", { class: "finding" }, verdictLink(lane, mechanic), ` ${evidence}`)),
    lane.result.detail && el("pre", { class: "detail" }, lane.result.detail));
}

function sheetView({ title, headers, rows, numbers, notes }) {
  const line = (tag, cells) => el("tr", {}, cells.map((cell, i) => el(tag, { class: numbers.includes(i) ? "number" : "" }, cell)));
  return [
    el("h2", {}, title),
    el("div", { class: "scroll" }, el("table", { id: "bill" },
      el("thead", {}, line("th", headers)), el("tbody", {}, rows.map((row) => line("td", row))))),
    el("p", { class: "quiet" }, notes.join(" ")),
  ];
}

function scenarioView(view, scenario, repeat, names) {
  const lanes = [...new Set(names)].flatMap((name) => repeat.lanes.filter((lane) => lane.agent === name));
  const repeats = scenario.repeats.map((_, i) => `${i + 1}`);
  const top = [
    el("div", { class: "tools" },
      el("a", { href: address({}, { theme: view.theme, only: view.only }) }, "← All scenarios"),
      data.agents.length > 2 && [picker("Left", "left", data.agents, names[0]), picker("Right", "right", data.agents, names[1])],
      data.repeats > 1 && picker("Repeat", "repeat", repeats, view.repeat)),
    el("h1", {}, view.scenario),
    el("p", { class: "quiet", dir: "auto" }, scenario.about),
  ];
  if (!lanes.length) return [top, el("p", {}, "This run has no such trial.")];

  const witness = lanes.find((lane) => lane.agent === view.of);
  const finding = Object.entries(witness?.result.mechanics ?? {}).find(([name]) => name === view.mechanic)?.[1];
  const cited = (lane, event) => lane === witness && finding?.requests.includes(event.request);
  const pair = pairOf(repeat, lanes);
  const single = lanes.length === 1 ? " one" : "";
  return [
    top,
    el("div", { class: `two${single}` }, lanes.map(summaryCard)),
    el("div", { class: "two" },
      el("div", { class: "card" }, el("h3", {}, "Context size per request"), contextChart(lanes)),
      el("div", { class: "card" }, el("h3", {}, "Where the tokens went"),
        stackedBars(lanes.map((lane) => [lane.agent, Object.entries(lane.parts)])))),
    pair.sections?.length && requestDiff(pair),
    el("h2", {}, "Step by step"),
    el("div", { class: `card trace${single}` },
      el("div", { class: "row head" }, lanes.map((lane, i) => [i && el("b"), el("div", {}, lane.agent)])),
      traceRows(lanes, pair.rows, cited)),
    pair.files.length && [el("h2", {}, "Files"), fileCards(pair)],
    pair.bill && sheetView(pair.bill),
    finding && el("div", { class: "cited" }, el("strong", {}, `${witness.agent} `), verdictLink(witness, view.mechanic),
      ` ${finding.evidence} (Requests ${finding.requests.join(", ")}.)`),
  ];
}

function showDialog(title, content) {
  $("dialog-title").textContent = title;
  $("dialog-body").replaceChildren(el("div", {}, content));
  if (!$("dialog").open) $("dialog").showModal();
}

async function draw() {
  const hash = location.hash;
  const view = state();
  const scenario = data.scenarios.includes(view.scenario) && (await unpack(view.scenario));
  if (hash !== location.hash) return;
  const repeat = scenario && (scenario.repeats[view.repeat - 1] ?? scenario.repeats[0]);
  applyTheme();
  $("only").checked = $("scenarios").classList.toggle("only", view.only === "different");

  // Opening a dialog leaves the page behind it as it is.
  const key = scenario && address({ raw: null, from: null, theme: null });
  if (key !== drawn) {
    if (!drawn) overviewScroll = scrollY;
    $("overview").hidden = Boolean(scenario);
    $("detail").hidden = !scenario;
    const names = [view.left ?? data.pair[0], view.right ?? data.pair[1]];
    const focused = document.activeElement.closest("select")?.id;
    $("detail").replaceChildren();
    if (scenario) fillIn($("detail"), {}, scenarioView(view, scenario, repeat, names));
    $(focused)?.focus();
    scrollTo(0, scenario ? 0 : overviewScroll);
    document.querySelector(".evidence")?.scrollIntoView({ block: "center" });
    drawn = key;
  }

  const lane = repeat && repeat.lanes.find((lane) => lane.agent === view.from);
  const upgrade = [...document.querySelectorAll("template")].find((t) => t.dataset.upgrade === view.upgrade);
  if (lane && lane.requests[view.raw - 1]) showDialog(`${lane.agent}, request ${view.raw}`, requestView(lane, Number(view.raw)));
  else if (upgrade) showDialog(upgrade.dataset.title, upgrade.content.cloneNode(true));
  else $("dialog").close();
}

// A link says where to go. The theme and the filter come along from where the reader is.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const { theme, only } = state();
  location.hash = address({ theme, only }, Object.fromEntries(new URLSearchParams(link.hash.slice(1))));
  // Closing a dialog takes back the entry in the history that opening it made.
  history.replaceState({ cameByLink: true }, "");
});
$("theme").addEventListener("click", toggleTheme);
$("only").addEventListener("change", () => location.replace(address({ only: $("only").checked ? "different" : null })));
$("close").addEventListener("click", () => $("dialog").close());
$("dialog").addEventListener("close", () => {
  if (!state().raw && !state().upgrade) return;
  if (history.state?.cameByLink) history.back();
  else location.replace(address({ raw: null, from: null, upgrade: null }));
});

const OVERHEAD = { system: "system prompt", tools: "tool definitions", injected: "injected text", api: "added by the API" };
fillIn($("overhead"), {}, stackedBars(JSON.parse($("overhead").dataset.parts).map(([agent, parts]) =>
  [agent, Object.entries(OVERHEAD).map(([part, name]) => [name, parts[part] ?? 0])])));
addEventListener("hashchange", draw);
draw();
