const FOLD_TEXT = 400;
const PIECE = 20000;
const ROUTINE = ["prompt", "reply", "result"];

// A long text shows its start, and then a piece at a time: laying out megabytes would hang the tab.
function folded(text, limit = FOLD_TEXT, lines = 6) {
  const end = text.length > limit ? text.slice(0, limit).search(/\s\S{0,40}$/) : text.length;
  const start = text.slice(0, end > 0 ? end : limit).split("\n").slice(0, lines).join("\n");
  if (start.length === text.length) return text && el("pre", {}, text);
  const rest = text.slice(start.length);
  const more = el("button", { class: "more" }, `Show more (${number(rest.length)} characters)`);
  more.addEventListener("click", () => more.replaceWith(el("div", {}, folded(rest, PIECE, PIECE))));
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

function signedLines(lines) {
  const classes = { "+": "added", "-": "removed" };
  return lines.map((line) => el("pre", { class: classes[line[0]] }, line === "@" ? "⋯" : line));
}

function fileCards({ files, agents }) {
  return files.map(({ path, same, lines }) =>
    el("details", { class: "card", open: !same },
      el("summary", {}, el("code", {}, path), same ? ": both left the same" : `: − ${agents[0]}, + ${agents[1]}`),
      signedLines(lines)));
}

function requestDiff({ agents, sections }) {
  return el("details", { class: "card", id: "request-diff" },
    el("summary", {}, `What each sent in its first request: − ${agents[0]}, + ${agents[1]}`),
    sections.map(({ title, remark, lines }) => [el("h3", {}, title), remark && el("p", { class: "quiet" }, remark), signedLines(lines)]));
}

// First what is new in it and what came back, and then, on request, the JSON.
function requestView(lane, n) {
  const request = lane.requests[n - 1];
  const reply = lane.events.find((event) => event.request === n && event.is_a_request);
  const raw = el("details", {}, el("summary", {}, "Raw JSON"));
  raw.addEventListener("toggle", () => fillIn(raw, {}, rawRequest(lane, request)), { once: true });
  return [
    el("h3", {}, "New messages"),
    folded(request.added, 1500, 14) || el("p", { class: "quiet" }, "None: it repeats an earlier request."),
    el("h3", {}, `Reply: ${eventTitle(reply)}`),
    folded(reply.text, 1500, 14),
    raw,
  ];
}

function rawRequest(lane, request) {
  const unpack = (index) => (Array.isArray(index) ? index.map(unpack) : lane.shared[index]);
  const body = Object.fromEntries(Object.entries(request.body).map(([key, index]) => [key, unpack(index)]));
  const section = (title, value) => value && [el("h3", {}, title), folded(JSON.stringify(value, null, 2), PIECE, PIECE)];
  return [
    section(`POST ${request.path}`, body),
    section("Headers", request.headers),
    section("Injected fault", request.fault),
    section(`Reply (${request.status ?? "none"}, ${request.ending})`, request.error ?? request.reply),
  ];
}
