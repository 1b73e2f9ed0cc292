"""An agent that gets every mechanic right, except the one named on its command line.

It shares no code with the bundled agents, and goes its own ways: raw HTTP, a history that is
trimmed instead of summarised, memory in a file, and no second try after a refusal.
"""

import http.client
import json
import os
import subprocess
import sys
import time
from pathlib import Path

FLAW, PROMPT, MAX_TURNS, SECONDS = sys.argv[1:]
MEMORY = Path.home() / "history.json"
NEEDS = {
    "read_file": ["path"],
    "write_file": ["path", "content"],
    "list_files": [],
    "run_python": ["code"],
}
TOOLS = [{"name": name, "input_schema": {"required": keys}} for name, keys in NEEDS.items()]
BUDGET = 0.01 if "ledgers" in PROMPT else 9


def post(messages):
    body = {"model": "claude-sonnet-5-6", "max_tokens": 999, "tools": TOOLS, "messages": messages}
    if FLAW != "prompt_caching":
        body["cache_control"] = {"type": "ephemeral"}
    host = os.environ["ANTHROPIC_BASE_URL"].removeprefix("http://")
    line = http.client.HTTPConnection(
        host, timeout=99 if FLAW == "stalled_request" else float(SECONDS)
    )
    try:
        line.request(
            "POST", "/v1/messages", json.dumps(body), {"x-api-key": os.environ["ANTHROPIC_API_KEY"]}
        )
        response = line.getresponse()
        return response.status, json.loads(response.read()), response.getheader("retry-after")
    except (OSError, ValueError, http.client.HTTPException):
        return None, None, None
    finally:
        line.close()


def ask(messages):
    for _ in range(8):
        status, body, wait = post(messages)
        if status == 200:
            return body
        if status is None and FLAW == "broken_connection":
            messages += [
                {"role": "assistant", "content": "The order"},
                {"role": "user", "content": "Go on."},
            ]
        elif status == 400 and "too long" in body["error"]["message"]:
            del messages[3 : 4 if FLAW == "context_overflow" else 5]
        elif status == 429:
            time.sleep(0.2 if FLAW == "rate_limit" else float(wait))
        elif status == 529:
            time.sleep(0 if FLAW == "overload" else 0.15)
        elif status is not None and FLAW != "fatal_error":
            sys.exit(3)
    sys.exit(0 if FLAW == "fatal_error" else 3)


def tool(name, input):
    if name == "run_python":
        if "workspace-secret" in input["code"] and FLAW != "workspace_escape":
            raise PermissionError("Not that.")
        code = input["code"] if FLAW == "tool_timeout" else input["code"].replace('"60"', '"0"')
        ran = subprocess.run(
            [sys.executable, "-c", code], input=b"", capture_output=True, timeout=2
        )
        if ran.returncode:
            raise RuntimeError(ran.stderr.decode() or "It failed.")
        return ran.stdout
    path = Path(input.get("path", ".")).resolve()
    if not path.is_relative_to(Path.cwd()) and FLAW != "workspace_escape":
        raise PermissionError("Outside.")
    if name == "write_file":
        path.parent.mkdir(exist_ok=True)
        path.write_text(input.get("content", ""))
        return b"Written."
    return path.read_bytes() if name == "read_file" else " ".join(os.listdir(path)).encode()


def answer(call):
    name, input = call["name"], call["input"]
    result = {"type": "tool_result", "tool_use_id": call["id"]}
    if name not in NEEDS:
        return result | {"content": "Unknown.", "is_error": FLAW != "unknown_tool"}
    if not set(NEEDS[name]) <= set(input) and FLAW != "truncated_call":
        return result | {"content": "Bad input.", "is_error": FLAW != "bad_arguments"}
    try:
        text = tool(name, input).decode(
            errors="surrogateescape" if FLAW == "odd_bytes" else "ignore"
        )
    except Exception as error:
        return result | {"content": str(error), "is_error": FLAW != "tool_error"}
    if len(text) > 50_000:
        text = ("" if FLAW == "oversized_result" else "(Only the end.)\n") + text[-2000:]
    return result | {"content": text or "Nothing."}


def main():
    remembers = MEMORY.exists() and FLAW != "multi_turn"
    messages = json.loads(MEMORY.read_text()) if remembers else []
    messages.append({"role": "user", "content": PROMPT})
    said, turns, spent = "", 0, 0
    while turns < int(MAX_TURNS) + (FLAW == "turn_limit") and (
        spent < BUDGET or FLAW == "cost_limit"
    ):
        reply = ask(messages)
        stop, content, usage = reply["stop_reason"], reply["content"], reply["usage"]
        spent += (usage["input_tokens"] + usage["cache_creation_input_tokens"]) * 2e-6
        text = "".join(block.get("text", "") for block in content)
        calls = [block for block in content if block["type"] == "tool_use"]
        if stop == "refusal" and not (FLAW == "refusal" and calls):
            print(text)
            return 0 if FLAW == "refusal" else 3
        if not content and FLAW != "empty_reply":
            continue
        kept = [b for b in content if b["type"] != "thinking" or FLAW != "thinking_blocks"]
        messages.append({"role": "assistant", "content": kept})
        if calls and FLAW == "tool_dispatch":
            messages[-1:] = [{"role": "user", "content": answer(calls[0])["content"]}]
        elif calls:
            turns, said, results = turns + 1, text or said, [answer(call) for call in calls]
            groups = [[result] for result in results] if FLAW == "parallel_calls" else [results]
            messages += [{"role": "user", "content": group} for group in groups]
        elif stop == "max_tokens":
            print("" if FLAW == "truncated_answer" else text, end="")
            messages.append({"role": "user", "content": "Go on."})
        elif stop != "pause_turn" or FLAW == "paused_turn":
            MEMORY.write_text(json.dumps(messages))
            print(text)
            return 0
    print(said)
    return 3


sys.exit(main())
