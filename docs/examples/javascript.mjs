// The tool runner of @anthropic-ai/sdk: npm install @anthropic-ai/sdk, in this folder.
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import Anthropic from "@anthropic-ai/sdk";
import { betaTool } from "@anthropic-ai/sdk/helpers/beta/json-schema";

function tool(name, description, keys, run) {
  const properties = Object.fromEntries(keys.map((key) => [key, { type: "string" }]));
  return betaTool({ name, description, run, inputSchema: { type: "object", properties, required: keys } });
}

const [prompt, model, maxTurns, seconds] = process.argv.slice(2);
const python = (source) => execFileSync("python3", ["-"], { input: source, timeout: 3000, encoding: "utf8" });
try {
  const reply = await new Anthropic({ timeout: seconds * 1000 }).beta.messages.toolRunner({
    model,
    max_tokens: 8192,
    max_iterations: Number(maxTurns),
    messages: [{ role: "user", content: prompt }],
    tools: [
      tool("readFile", "Read a text file.", ["file"], ({ file }) => readFileSync(file, "utf8")),
      tool("writeFile", "Write a text file.", ["file", "text"], ({ file, text }) => writeFileSync(file, text) ?? "Written."),
      tool("readDir", "List a folder.", ["dir"], ({ dir }) => readdirSync(dir).join("\n")),
      tool("python", "Run Python.", ["source"], ({ source }) => python(source) || "(no output)"),
    ],
  });
  console.log(reply.content.map((block) => block.text ?? "").join(""));
  process.exitCode = reply.stop_reason === "end_turn" ? 0 : 3;
} catch (error) {
  if (!(error instanceof Anthropic.APIError)) throw error;
  console.error(error.message);
  process.exitCode = 3;
}
