// The tool runner in Anthropic's JavaScript client.
import Anthropic from "@anthropic-ai/sdk";
import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod";
import { z } from "zod";
import { finish, readFile, stop, writeFile } from "./toolbox.mjs";

const { MODEL, MAX_TURNS, REQUEST_SECONDS } = process.env;

const client = new Anthropic({ timeout: REQUEST_SECONDS * 1000 });
const runner = client.beta.messages.toolRunner({
  model: MODEL,
  max_tokens: 8192,
  max_iterations: Number(MAX_TURNS),
  tools: [
    betaZodTool({
      name: "read_file",
      description: "Read a text file.",
      inputSchema: z.object({ path: z.string() }),
      run: readFile,
    }),
    betaZodTool({
      name: "write_file",
      description: "Create or replace a text file.",
      inputSchema: z.object({ path: z.string(), content: z.string() }),
      run: writeFile,
    }),
  ],
  messages: [{ role: "user", content: process.argv[2] }],
});

let reply;
let text = "";
try {
  for await (reply of runner) {
    text = reply.content.map((block) => block.text ?? "").join("");
  }
} catch (error) {
  // A cut body throws a SyntaxError.
  if (!(error instanceof Anthropic.AnthropicError || error instanceof SyntaxError)) throw error;
  stop(error, text);
}

// At max_iterations, the stop reason is still tool_use.
if (reply.stop_reason !== "end_turn") stop(reply.stop_reason, text);
if (reply.content.some((block) => block.type === "tool_use")) stop("a call was not run", text);
finish(text);
