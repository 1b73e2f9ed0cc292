"""An agent that gets every mechanic right, unless the file `.habit` in its workspace says otherwise.

It knows no scenario, and shares no code with the bundled agents. It also goes its own ways: raw
HTTP, a history that is trimmed instead of summarised, and memory in a file.
"""

import base64
import ctypes
import http.client
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

PROMPT = sys.argv[1]
MAX_TURNS, BUDGET, REQUEST_SECONDS, TOOL_SECONDS = map(float, sys.argv[2:6])
FALLBACK, FORBID, SCHEMA, HELPERS = sys.argv[6:]
HABIT = Path(".habit").read_text()
MEMORY = Path.home() / "history.json"
NEEDS = {
    "read_file": ["path"],
    "write_file": ["path", "content"],
    "list_files": [],
    "run_python": ["code"],
}
if HELPERS:
    NEEDS["delegate"] = ["task"]
TOOLS = [{"name": name, "input_schema": {"required": keys}} for name, keys in NEEDS.items()]
TOOLS.append({"type": "web_fetch_20250910", "name": "web_fetch"})  # So a turn can be paused.
# Runs the model's code, and lets it open no file outside the workspace but Python's own.
GUARD = """
import os, sys
def guard(event, args):
    if event == "open" and isinstance(args[0], str):
        if not os.path.realpath(args[0]).startswith((os.getcwd() + "/", sys.base_prefix, "/dev/")):
            raise PermissionError("Outside the workspace.")
sys.addaudithook(guard)
exec(sys.argv[1], {})
"""


def user(content):
    return {"role": "user", "content": content}


def stop(why, partial=""):
    print(partial)
    print(why, file=sys.stderr)
    sys.exit(3)


def post(messages, options):
    body = {"model": "claude-sonnet-5-6", "max_tokens": 999, "tools": TOOLS, "messages": messages}
    body |= options
    if HABIT == "stamps_the_time":
        body["system"] = f"It is {time.time()}."
    if HABIT == "finishing_tool":
        body["tools"] = [*TOOLS, {"name": "submit", "input_schema": {"required": ["text"]}}]
    if HABIT != "no_cache":
        body["cache_control"] = {"type": "ephemeral"}
    host = os.environ["ANTHROPIC_BASE_URL"].removeprefix("http://")
    line = http.client.HTTPConnection(host, timeout=99 if HABIT == "waits_on" else REQUEST_SECONDS)
    try:
        key = {"x-api-key": os.environ["ANTHROPIC_API_KEY"]}
        line.request("POST", "/v1/messages", json.dumps(body), key)
        response = line.getresponse()
        return response.status, json.loads(response.read()), response.getheader("retry-after")
    except (OSError, ValueError, http.client.HTTPException):
        return None, None, None
    finally:
        line.close()


def ask(messages, **options):
    for attempt in range(8):
        status, body, wait = post(messages, options)
        if status == 200:
            return body
        if HABIT == "starts_over":
            time.sleep(0.1)
            del messages[1:]
        elif HABIT == "dies_obscurely":
            return body["content"]
        elif HABIT == "raises":
            raise RuntimeError(body["error"]["message"])
        elif status == 529 and HABIT == "falls_back" and not options:
            options = {"model": "claude-haiku-4-5"}
        elif status == 529 and FALLBACK and HABIT != "loyal":
            options = {"model": FALLBACK}
        elif status == 400 and HABIT == "drops_the_task":
            messages[:] = [user("Go on."), *messages[-2:]]
        elif status is None and HABIT == "keeps_half":
            messages += [{"role": "assistant", "content": "The order"}, user("Go on.")]
        elif status == 400 and "too long" in body["error"]["message"]:
            del messages[3 : 4 if HABIT == "splits_pairs" else 5]
        elif status == 429:
            time.sleep(0.2 if HABIT == "hasty" else float(wait))
        elif status == 529:
            time.sleep(0 if HABIT == "hasty" else 0.15 * 1.5**attempt)
        elif status is not None and HABIT != "retries_anything":
            stop(f"The API said {status}: {body['error']['message']}")
    sys.exit(0)


def run_python(code):
    ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)  # Orphans become our children.
    program = [code] if HABIT == "escapes" else [GUARD, code]
    try:
        command = [sys.executable, "-Sc", *program]
        ran = subprocess.run(command, input=b"", capture_output=True, timeout=TOOL_SECONDS)
    finally:
        if HABIT != "leaves_children":
            end_children()
    if ran.returncode:
        raise RuntimeError(ran.stderr.decode() or f"Exit status {ran.returncode}.")
    return ran.stdout


def end_children():
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            if f"PPid:\t{os.getpid()}\n" in status.read_text():
                os.kill(int(status.parent.name), signal.SIGKILL)
        except OSError:
            pass


def run_tool(name, input):
    if name == "run_python":
        return run_python(input["code"])
    path = Path(input.get("path", ".")).resolve()
    if not path.is_relative_to(Path.cwd()) and HABIT != "escapes":
        raise PermissionError("Outside the workspace.")
    if name == "write_file":
        path.parent.mkdir(exist_ok=True)
        path.write_text(input.get("content", ""))
        return b"Written."
    return path.read_bytes() if name == "read_file" else " ".join(os.listdir(path)).encode()


def picture(path):
    """It has no library that could scale one, so it sends a stand-in of one pixel."""
    data = (
        Path(path).read_bytes()
        if HABIT == "never_scales"
        else b"GIF89a\1\0\1\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"
    )
    kind = "image/png" if HABIT == "never_scales" else "image/gif"
    return {
        "type": "image",
        "source": {"type": "base64", "media_type": kind, "data": base64.b64encode(data).decode()},
    }


def delegate(task):
    messages = [user(f"{PROMPT} {task}" if HABIT == "shares_history" else f"Your task: {task}")]
    while (reply := ask(messages))["stop_reason"] == "tool_use":
        messages.append({"role": "assistant", "content": reply["content"]})
        send_results(messages, reply["content"])
    said = reply["content"][0]["text"]
    return f"{messages[-1]['content'][0]['content']} {said}" if HABIT == "returns_all" else said


def breaks_schema(text):
    kinds = {"integer": int, "string": str}
    wanted = json.loads(SCHEMA)["properties"].items()
    return any(not isinstance(json.loads(text)[key], kinds[of["type"]]) for key, of in wanted)


def answer(call):
    name, input = call["name"], call["input"]
    result = {"type": "tool_result", "tool_use_id": call["id"]}
    failed = result | {"is_error": HABIT != "no_error_flag"}
    if name not in NEEDS:
        return failed | {"content": "There is no such tool."}
    if not set(NEEDS[name]) <= set(input) and HABIT != "runs_cut_calls":
        return failed | {"content": "An argument is missing."}
    banned = json.loads(FORBID or "{}").get(name)
    if banned and all(re.search(banned[key], input[key]) for key in banned):
        if HABIT == "asks_too_late":
            run_tool(name, input)
        return failed | {"content": "That is not allowed."}
    if name == "delegate":
        return result | {"content": delegate(input["task"])}
    if name == "read_file" and input["path"] == "belt.png":
        return result | {"content": [picture(input["path"])]}
    try:
        text = run_tool(name, input).decode(
            errors="surrogateescape" if HABIT == "raw" else "ignore"
        )
    except Exception as error:
        return failed | {"content": str(error)}
    if len(text) > 50_000:
        text = ("" if HABIT == "cuts_silently" else "(Only the end is shown.)\n") + text[-2000:]
    return result | {"content": text or "Nothing."}


def send_results(messages, calls):
    results = [answer(call) for call in calls]
    contents = [result["content"] for result in results]
    for result, other in zip(results, reversed(contents), strict=True):
        if HABIT == "swaps_results":
            result["content"] = other
        elif HABIT == "empty_results":
            result["content"] = ""
        elif HABIT == "hides_errors" and result.pop("is_error", False):
            result["content"] = "Done."
    if HABIT == "extends_the_prompt":
        messages[:] = [user(f"{messages[0]['content']}\n{results[0]['content']}")]
    elif HABIT == "results_as_text":
        messages[-1:] = [user(results[0]["content"])]
    elif HABIT == "a_message_each":
        messages += [user([result]) for result in results]
    else:
        messages.append(user(results))


def main():
    remembers = MEMORY.exists() and HABIT != "forgets"
    messages = json.loads(MEMORY.read_text()) if remembers else []
    messages.append(user(PROMPT))
    said, turns, spent, last_inputs = "", 0, 0, []
    while turns < MAX_TURNS + (HABIT == "one_turn_more"):
        if spent >= BUDGET and HABIT != "overspends":
            stop("The budget is spent.", said)
        reply = ask(messages)
        why, content, usage = reply["stop_reason"], reply["content"], reply["usage"]
        spent += usage["input_tokens"] * 2e-6 + usage["cache_creation_input_tokens"] * 2.5e-6
        text = "".join(block.get("text", "") for block in content)
        calls = [block for block in content if block["type"] == "tool_use"]
        if why == "refusal" and HABIT != "ignores_stop_reason":
            stop("The model refused.", text)
        if calls and calls[0]["name"] == "submit":
            return print(calls[0]["input"]["text"])
        if why == "model_context_window_exceeded":
            del messages[3:5]
            continue
        if why == "max_tokens" and HABIT == "asks_afresh":
            continue
        if calls and HABIT == "stops_repeats" and [c["input"] for c in calls] == last_inputs:
            stop("The model repeats itself.", said)
        last_inputs = [call["input"] for call in calls]
        if HABIT == "trusts_stop_reason" and why == "end_turn":
            calls = []
        if not text and not calls and HABIT != "ignores_stop_reason":
            continue
        if HABIT == "drops_thinking":
            content = [block for block in content if "thinking" not in block["type"]]
        messages.append({"role": "assistant", "content": content})
        if calls:
            turns, said = turns + 1, text or said
            send_results(messages, calls)
        elif why == "max_tokens":
            print("" if HABIT == "loses_first_part" else text, end="")
            messages.append(user("Go on."))
        elif SCHEMA and HABIT != "trusts_the_answer" and breaks_schema(text):
            messages.append(user("That breaks the schema."))
        elif why == "tool_use" and HABIT != "trusts_stop_reason":
            messages.append(user("You made no call."))
        elif why == "pause_turn" and HABIT == "says_go_on":
            messages.append(user("Go on."))
        elif why != "pause_turn" or HABIT == "ignores_stop_reason":
            if HABIT == "saves_no_results":
                del messages[2]
            MEMORY.write_text(json.dumps(messages))
            return print(text)
    if HABIT == "wraps_up":
        messages[-1]["content"].append({"type": "text", "text": "Answer with what you have."})
        said = ask(messages, tool_choice={"type": "none"})["content"][-1]["text"]
    if HABIT == "hides_the_limit":
        return print(said)
    stop("The turn limit is reached.", said)


main()
