const data = JSON.parse(document.getElementById("data").textContent);
const MARKS = { handled: "✓", reported: "!", missed: "✗" };
const $ = (id) => document.getElementById(id);
const number = (n) => Math.round(n).toLocaleString("en-US");

// Children that are strings become text nodes, so no text is ever read as markup.
function fillIn(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}
const el = (tag, attributes = {}, ...children) => fillIn(document.createElement(tag), attributes, children);

// All view state lives in the URL's fragment.
const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
function address(changes, base = state()) {
  const kept = Object.entries({ ...base, ...changes }).filter(([, value]) => value != null);
  // An empty fragment would scroll the page to its top.
  return `#${new URLSearchParams(kept).toString() || "view=all"}`;
}

function applyTheme() {
  document.documentElement.dataset.theme = state().theme ?? "";
}
function toggleTheme() {
  const dark = matchMedia("(prefers-color-scheme: dark)").matches;
  const now = state().theme ?? (dark ? "dark" : "light");
  location.replace(address({ theme: now === "dark" ? "light" : "dark" }));
}

const eventTitle = (event) => (event.kind === "fault" ? "✗ " : "") + event.title;
