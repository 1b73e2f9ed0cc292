// The JavaScript twin of toolbox.py.
import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";

function inside(path) {
  let existing = resolve(path);
  while (!existsSync(existing)) existing = dirname(existing);
  if (relative(".", realpathSync(existing)).split(sep)[0] === "..") {
    throw new Error(`${path} is outside the workspace.`);
  }
  return path;
}

export function readFile({ path }) {
  return readFileSync(inside(path), "utf8");
}

export function writeFile({ path, content }) {
  writeFileSync(inside(path), content);
  return "Written.";
}

export function stop(why, partialAnswer) {
  console.log(partialAnswer);
  console.error(`Stopped: ${why}`);
  process.exit(3);
}

export function finish(answer) {
  if (!answer) stop("the answer is empty", "");
  console.log(answer);
}
