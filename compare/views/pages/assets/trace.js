const FOLD_TEXT = 400;
const ROUTINE = ["prompt", "reply", "result"];

// A long text shows its start, and the rest on request.
function folded(text, limit = FOLD_TEXT, lines = 6) {
  const end = text.length > limit ? text.slice(0, limit).search(/\s\S{0,40}$/) : text.length;
  const start = text.slice(0, end > 0 ? end : limit).split("\n").slice(0, lines).join("\n");
  if (start.length === text.length) return text && el("pre", {}, text);
  const more = el("details", {}, el("summary", {}, "Show more"));
  more.addEventListener("toggle", () => more.append(el("pre", {}, text.slice(start.length))), { once: true });
  return [el("pre", {}, start), more];
}

function eventCard(lane, index, cited) {
  const event = lane.events[index];
  if (!event) return el("div");
  const classes = ["event", event.kind, event.bad && "bad", cited(lane, event) && "evidence"];
  const raw = event.request && el("a", { href: address({ raw: event.request, from: lane.agent }) }, `request ${event.request}`);
  return el("div", { class: classes.filter(Boolean).join(" ") },
    el("div", {}, el("strong", {}, eventTitle(event)), el("span", { class: "quiet" }, event.note), raw),
    folded(event.text));
}

function traceRows(lanes, rows, cited) {
  const [left, right] = lanes;
  const first = rows.find(([, , same]) => !same);
  const draw = (row) => {
    const [i, j, same] = row;
    const mark = same ? "" : i === null ? "›" : j === null ? "‹" : "≠";
    return [
      row === first && el("div", { class: "divergence" }, "first divergence"),
      el("div", { class: "row" }, eventCard(left, i, cited), right && [el("b", {}, mark), eventCard(right, j, cited)]),
    ];
  };
  const foldable = ([i, j, same]) =>
    right && same && ROUTINE.includes(left.events[i].kind) && !cited(left, left.events[i]) && !cited(right, right.events[j]);

  const stretches = [];
  for (const row of rows) {
    if (foldable(row) && stretches.length && foldable(stretches.at(-1)[0])) stretches.at(-1).push(row);
    else stretches.push([row]);
  }
  return stretches.map((stretch) => {
    if (stretch.length < 5) return stretch.map(draw);
    const hidden = stretch.slice(1, -1);
    const fold = el("details", { class: "fold" }, el("summary", {}, `${hidden.length} equal steps`));
    fold.addEventListener("toggle", () => fillIn(fold, {}, hidden.map(draw)), { once: true });
    return [draw(stretch[0]), fold, draw(stretch.at(-1))];
  });
}

// Alignments are stored once for each two agents, so the other order is its mirror.
function pairOf(repeat, lanes) {
  const [left, right] = lanes.map((lane) => lane.agent);
  const pair = repeat.pairs.find(({ agents }) => agents.includes(left) && agents.includes(right));
  if (!pair) return { rows: lanes[0].events.map((_, i) => [i, null, true]), files: lanes[0].files, agents: ["before", "after"] };
  return pair.agents[0] === left ? pair : { ...pair, rows: pair.rows.map(([i, j, same]) => [j, i, same]) };
}

function fileCards({ files, agents }) {
  const classes = { "+": "added", "-": "removed" };
  return files.map(({ path, same, lines }) =>
    el("details", { class: "card", open: !same },
      el("summary", {}, el("code", {}, path), same ? ": both left the same" : `: − ${agents[0]}, + ${agents[1]}`),
      lines.map((line) => el("pre", { class: classes[line[0]] }, line === "@" ? "⋯" : line))));
}

function rawRequest(lane, n) {
  const request = lane.requests[n - 1];
  const unpack = (index) => (Array.isArray(index) ? index.map(unpack) : lane.shared[index]);
  const body = Object.fromEntries(Object.entries(request.body).map(([key, index]) => [key, unpack(index)]));
  const section = (title, value) =>
    value && [el("h3", {}, title), folded(JSON.stringify(value, null, 2), 20000, 2000)];
  return [
    section(`POST ${request.path}`, body),
    section("Headers", request.headers),
    section("Injected fault", request.fault),
    section(`Reply (${request.status ?? "none"}, ${request.ending})`, request.error ?? request.reply),
  ];
}
