const shownTokens = new Map();
const lastStep = new Map();
let notesWindow = null;

// The whole talk as a flat list, for the agent that is on the right.
function slides(other) {
  return data.parts.flatMap((part, scene) => {
    const steps = part.steps?.[Math.max(data.others.indexOf(other), 0)] ?? [{}];
    return steps.map((step, i) => ({ ...part, ...step, scene, step: i + 1, steps }));
  });
}

function where() {
  const view = state();
  const other = data.others.includes(view.agent) ? view.agent : data.others[0];
  const all = slides(other);
  const index = all.findLastIndex((slide) => slide.scene === Number(view.scene) && slide.step <= Number(view.step ?? 1));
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

function verdictContent(lane, mechanic) {
  const found = lane.mechanics[mechanic];
  const { outcome } = lane.figures;
  const look = outcome === "passed" ? "handled" : outcome.startsWith("incomplete") ? "reported" : "missed";
  return [
    el("p", {}, "The task: ", el("span", { class: `verdict outcome ${look}` }, outcome)),
    el("p", {}, `${mechanic}: `, found
      ? [el("span", { class: `verdict ${found.verdict}` }, `${MARKS[found.verdict]} ${found.verdict}`), ` ${found.evidence}`]
      : "not reached"),
  ];
}

// A lane shows its latest event. That is lit if it belongs to this step.
function drawLane(lane, side, slide) {
  const latest = slide.steps.slice(0, slide.step).map((step) => step.at[side]).findLast((index) => index != null);
  const event = lane.events[latest];
  const words = el("p", { class: "words", dir: "auto" });
  const classes = ["event", slide.at[side] != null && "now", event?.bad && "bad"].filter(Boolean).join(" ");
  const content = slide.verdict
    ? verdictContent(lane, slide.verdict)
    : event && el("div", { class: classes }, el("strong", {}, eventTitle(event)), event.note && ` (${event.note})`, words);
  const window = el("div", { class: "window" }, content);
  const figures = el("span", { class: "counter" }, counter(lane.agent, event?.spent ?? 0), slide.verdict && ` · ${lane.figures.cost}`);
  $("lanes").append(el("div", { class: "panel lane" }, el("h3", {}, lane.agent, figures), window));
  return () => (event && !slide.verdict ? fitText(window, words, event.text, event.length) : shrink(window, 0.5));
}

function drawListing(path, lines, areRunning) {
  const template = [...document.querySelectorAll("template")].find((t) => t.dataset.path === path);
  const panel = template.content.firstElementChild.cloneNode(true);
  for (const line of panel.querySelectorAll("[data-line]")) {
    line.classList.toggle("lit", areRunning && lines.includes(Number(line.dataset.line)));
  }
  panel.style.flexGrow = areRunning ? lines.length + 6 : 1;
  $("listings").append(panel);
  return () => fitCode(panel.querySelector(".window"), lines);
}

// Everything is put in place first, and then made to fit.
function drawScene(slide, other) {
  const isCode = slide.kind === "agents";
  const lanes = [data.ours, other].flatMap((name) => slide.lanes?.filter((lane) => lane.agent === name) ?? []);
  $("name").textContent = isCode ? "The code" : slide.scenario;
  $("about").textContent = isCode ? "" : slide.about;
  $("caption").textContent = isCode ? "This is the heart of each file. Lines are counted by one rule for both." : slide.caption;
  $("scene").classList.toggle("side-by-side", isCode);
  $("listings").replaceChildren();
  $("lanes").replaceChildren();
  const listings = Object.entries(slide.code).map(([path, lines]) => drawListing(path, lines, !slide.is_idle));
  for (const fit of [...listings, ...lanes.map((lane, side) => drawLane(lane, side, slide))]) fit();
}

function showNotes(slide) {
  if (!notesWindow || notesWindow.closed) return;
  notesWindow.document.body.style.cssText = "font: 24px/1.4 sans-serif; white-space: pre-wrap; margin: 1em";
  notesWindow.document.body.textContent = slide.notes || "No notes for this slide.";
}

function draw() {
  const { other, all, index } = where();
  const slide = all[index];
  const section = slide.kind === "agents" ? "scene" : slide.kind;
  applyTheme();
  lastStep.set(slide.scene, slide.step);
  for (const id of ["opening", "own", "scene", "closing"]) $(id).hidden = id !== section;
  $("position").textContent = `${slide.scene + 1} of ${data.parts.length}${slide.steps.length > 1 ? ` · step ${slide.step} of ${slide.steps.length}` : ""}`;
  if (section === "scene") drawScene(slide, other);
  if (section === "own") [$("own").children[0].textContent, $("own").children[1].textContent] = [slide.title, slide.text];
  for (const node of document.querySelectorAll(".fits")) shrink(node, 0.2);
  showNotes(slide);
  document.body.dataset.slide = index;
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const { other, all, index } = where();
  // Each move is an entry in the browser's history, so that Back undoes it.
  const go = (slide) => slide && slide !== all[index] && (location.hash = address({ scene: slide.scene, step: slide.step }));
  const toScene = (scene) => go(all.findLast((slide) => slide.scene === scene && slide.step <= (lastStep.get(scene) ?? 1)));
  const [forward, back] = [() => go(all[index + 1]), () => go(all[index - 1])];
  const action = {
    arrowright: forward, " ": forward, pagedown: forward,
    arrowleft: back, pageup: back,
    arrowdown: () => toScene(all[index].scene + 1), arrowup: () => toScene(all[index].scene - 1),
    home: () => go(all[0]), end: () => go(all.at(-1)),
    t: toggleTheme,
    n: () => {
      notesWindow = open("", "notes", "width=640,height=480");
      showNotes(all[index]);
    },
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
