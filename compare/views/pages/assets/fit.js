// Nothing on a slide may be clipped. These make things fit, in the order that loses the least.
const overflows = (node) => node.scrollHeight > node.clientHeight + 1 || node.scrollWidth > node.clientWidth + 1;

// Everything inside is sized in em, so one font size scales it all.
function shrink(node, smallest) {
  node.style.fontSize = "";
  for (let rem = 0.96; rem >= smallest && overflows(node); rem -= 0.04) node.style.fontSize = `${rem}rem`;
}

// Folds away the lines that are furthest from those wanted. With none wanted, it keeps the top.
function fitCode(window, wanted) {
  const lines = [...window.querySelectorAll("[data-line]")];
  const distance = (line) => Math.min(...(wanted.length ? wanted : [0]).map((n) => Math.abs(n - line.dataset.line)));
  // The line that names a method stays with that method's wanted lines.
  const names = new Set(lines.filter((line) => !distance(line)).map((line) =>
    lines.slice(0, lines.indexOf(line) + 1).findLast((above) => /^\s*(async )?def /.test(above.textContent))));
  const rank = (line) => (names.has(line) ? 0 : distance(line));
  if (!wanted.length) shrink(window, 0.6);
  const spare = lines.filter(rank).sort((a, b) => rank(b) - rank(a));
  for (const line of spare) {
    if (!overflows(window)) break;
    line.hidden = true;
  }
  if (wanted.length) shrink(window, 0.4);
}

// A text that is too long even in smaller type says how much of it is left out.
function fitText(window, node, text, length) {
  const show = (size) => (node.textContent = size < length ? `${text.slice(0, size)}… (${number(length)} characters in all)` : text);
  show(text.length);
  shrink(window, 0.72);
  for (let size = text.length; size > 0 && overflows(window); ) show((size = Math.floor(size * 0.85)));
}
