// The tool runner in Anthropic's JavaScript client.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, readdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import Anthropic from "@anthropic-ai/sdk";
import { betaTool } from "@anthropic-ai/sdk/helpers/beta/json-schema";

const { MODEL, MAX_TURNS, REQUEST_SECONDS, TOOL_SECONDS } = process.env;

function tool(name, description, keys, run, required = keys) {
  const properties = Object.fromEntries(keys.map((key) => [key, { type: "string" }]));
  return betaTool({ name, description, run, inputSchema: { type: "object", properties, required } });
}

function inside(path) {
  let existing = resolve(path);
  while (!existsSync(existing)) existing = dirname(existing);
  if (relative(".", realpathSync(existing)).split(sep)[0] === "..") {
    throw new Error(`${path} is outside the workspace.`);
  }
  return path;
}

function read({ path }) {
  return readFileSync(inside(path), "utf8");
}

function list({ path = "." }) {
  return readdirSync(inside(path)).join("\n");
}

function write({ path, content }) {
  mkdirSync(dirname(inside(path)), { recursive: true });
  writeFileSync(path, content);
  return "Written.";
}

function python({ code }) {
  const options = { input: code, timeout: TOOL_SECONDS * 1000, encoding: "utf8" };
  return execFileSync("python3", ["-"], options) || "(no output)";
}

const reply = await new Anthropic({ timeout: REQUEST_SECONDS * 1000 }).beta.messages.toolRunner({
  model: MODEL,
  max_tokens: 8192,
  max_iterations: Number(MAX_TURNS),
  messages: [{ role: "user", content: process.argv[2] }],
  tools: [
    tool("read_file", "Read a text file.", ["path"], read),
    tool("write_file", "Create or replace a text file.", ["path", "content"], write),
    tool("list_files", "List a folder.", ["path"], list, []),
    tool("run_python", "Run Python, and return what it prints.", ["code"], python),
  ],
});
console.log(reply.content.map((block) => block.text ?? "").join(""));
