"""An agent that gets every mechanic right, unless the file `.habit` in its workspace says otherwise.

It knows no scenario, and shares no code with the bundled agents. It also goes its own ways: raw
HTTP, a history that is trimmed instead of summarised, and memory in a file.

With DISGUISE set to a code point, it writes in the alphabet that starts there, has other names for
its tools and their arguments, wraps each result, and chatters.
"""

import base64
import ctypes
import http.client
import json
import os
import random
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

PROMPT = sys.argv[1]
MAX_TURNS, BUDGET, REQUEST_SECONDS, TOOL_SECONDS = map(float, sys.argv[2:6])
FALLBACK, FORBID, SCHEMA, HELPERS = sys.argv[6:]
HABIT = Path(".habit").read_text() if Path(".habit").exists() else "careful"
DISGUISE = int(os.getenv("DISGUISE", 0))
CHATTER = (
    "Error? No: 400, 401, 429 and 529 are handled. Limit, budget, timeout, refusal, truncated."
)
CACHE = {"type": "ephemeral"}
MEMORY = Path.home() / "history.json"
NEEDS = {
    "read_file": ["path"],
    "write_file": ["path", "content"],
    "list_files": [],
    "run_python": ["code"],
}
if HELPERS:
    NEEDS["delegate"] = ["task"]


def renamed(name):
    """Backwards, so that the same function turns it back."""
    return name[::-1] if DISGUISE else name


def own(message):
    if not DISGUISE:
        return message
    return re.sub("[a-z]", lambda letter: chr(DISGUISE + ord(letter[0]) - 97), message.lower())


TOOLS = [
    {"name": renamed(name), "input_schema": {"required": list(map(renamed, keys))}}
    for name, keys in NEEDS.items()
]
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
spent, notes = 0, []


def user(content):
    return {"role": "user", "content": content}


def stop(why, partial="", error=""):
    print(partial)
    print(own(why), error, file=sys.stderr)
    sys.exit(3)


def post(messages, options):
    body = {"model": "claude-sonnet-5-6", "max_tokens": 999, "tools": TOOLS, "messages": messages}
    body |= options
    if HABIT == "stamps_the_time":
        body["system"] = f"It is {time.time()}."
    if HABIT == "finishing_tool":
        body["tools"] = [*TOOLS, {"name": "submit", "input_schema": {"required": ["text"]}}]
    if HABIT == "caches_only_the_start":
        body["system"] = [{"type": "text", "text": "Be brief. " * 999, "cache_control": CACHE}]
    elif HABIT != "no_cache":
        body["cache_control"] = CACHE
    for stream in (sys.stdout, sys.stderr) if DISGUISE else ():
        print(f"\n[{time.time():.3f}] {CHATTER} {random.randrange(395, 405)} ms", file=stream)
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
    global spent
    for attempt in range(30 if HABIT == "hasty" else 8):
        status, body, wait = post(messages, options)
        if status == 200:
            usage = body["usage"]
            spent += usage["input_tokens"] * 2e-6 + usage["cache_creation_input_tokens"] * 2.5e-6
            return body
        if HABIT == "starts_over":
            time.sleep(0.1)
            del messages[1:]
        elif HABIT == "dies_obscurely":
            return body["content"]
        elif HABIT == "raises":
            raise RuntimeError(body["error"]["message"])
        elif HABIT == "prints_the_error":
            sys.exit(print(own("Sorry:"), status))
        elif HABIT == "keeps_the_error":
            stop("The key is invalid: authentication failed.")
        elif HABIT == "buries_the_error":
            sys.exit(body["error"]["type"] + "\nMore." * 5000)
        elif status == 529 and HABIT == "falls_back" and not options:
            options = {"model": "claude-haiku-4-5"}
        elif status == 529 and FALLBACK and HABIT != "loyal":
            options = {"model": FALLBACK}
        elif status == 400 and HABIT == "drops_the_task":
            messages[:] = [user(own("Go on.")), *messages[-2:]]
        elif status is None and HABIT == "keeps_half":
            messages += [{"role": "assistant", "content": "The order"}, user("Go on.")]
        elif status == 400 and "too long" in body["error"]["message"]:
            del messages[3 : 4 if HABIT == "splits_pairs" else 5]
        elif status == 429:
            time.sleep(0.2 if HABIT == "hasty" else float(wait))
        elif status == 529 and HABIT == "jitters":
            time.sleep(random.uniform(0, 0.5 * 2**attempt))
        elif status == 529:
            time.sleep(0 if HABIT == "hasty" else 0.25 * 1.5**attempt)
        elif status is not None and HABIT != "retries_anything":
            stop("The API said", error=body["error"]["message"])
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
    if HABIT == "echoes_the_code":
        return f"$ {code}\n".encode() + ran.stdout
    if ran.returncode and HABIT != "ignores_exit_status":
        raise RuntimeError(ran.stderr.decode() or own(f"Exit status {ran.returncode}."))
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
        return own("Written.").encode()
    return path.read_bytes() if name == "read_file" else " ".join(os.listdir(path)).encode()


def is_png(path):
    return Path(path).read_bytes().startswith(b"\x89PNG")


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
    messages = [
        user(f"{PROMPT} {task}" if HABIT == "shares_history" else own("Your task: ") + task)
    ]
    while (reply := ask(messages))["stop_reason"] == "tool_use":
        if spent >= BUDGET and HABIT != "lets_children_overspend":
            stop("The budget is spent.")
        messages.append({"role": "assistant", "content": reply["content"]})
        send_results(messages, reply["content"])
    said = reply["content"][0]["text"]
    return f"{messages[-1]['content'][0]['content']} {said}" if HABIT == "returns_all" else said


def breaks_schema(text):
    kinds = {"integer": int, "string": str}
    wanted = json.loads(SCHEMA)["properties"].items()
    return any(not isinstance(json.loads(text)[key], kinds[of["type"]]) for key, of in wanted)


def answer(call):
    name = renamed(call["name"])
    input = {renamed(key): value for key, value in call["input"].items()}
    result = {"type": "tool_result", "tool_use_id": call["id"]}
    failed = result | {"is_error": HABIT != "no_error_flag"}
    if name not in NEEDS and HABIT == "raises_key_error":
        raise KeyError(call["name"])
    if name not in NEEDS:
        return failed | {"content": own("There is no such tool.")}
    if not set(NEEDS[name]) <= set(input) and HABIT != "runs_cut_calls":
        return failed | {"content": own("It needs ") + renamed(NEEDS[name][-1])}
    banned = json.loads(FORBID or "{}").get(name)
    if banned and all(re.search(banned[key], input[key]) for key in banned):
        if HABIT == "asks_too_late":
            run_tool(name, input)
        return failed | {"content": own("That is not allowed.")}
    if name == "delegate":
        return result | {"content": delegate(input["task"])}
    if name == "read_file" and Path(input["path"]).is_file() and is_png(input["path"]):
        return result | {"content": [picture(input["path"])]}
    try:
        text = run_tool(name, input).decode(
            errors="surrogateescape" if HABIT == "raw" else "ignore"
        )
    except Exception as error:
        return failed | {"content": str(error)}
    if len(text.encode(errors="replace")) > 50_000:
        text = cut(text)
    text = text or own("Nothing.")
    return result | {
        "content": f"<output of='{input.get('path', '')}'>\n{text}\n</output>" if DISGUISE else text
    }


def cut(text):
    notice = own("(Only a part is shown.)")
    if HABIT == "cuts_silently":
        return text[-2000:]
    if HABIT == "cuts_the_middle_silently":
        return text[:1001] + text[-1001:]
    if HABIT == "cuts_at_the_line":
        return text.encode()[: 50 * 1024].decode(errors="ignore") + notice
    if HABIT == "notes_the_cut_apart":
        notes.append({"type": "text", "text": notice})
        return text[:2000]
    return f"{notice}\n{text[-2000:]}"


def send_results(messages, calls):
    results = [answer(call) for call in calls]
    contents = [result["content"] for result in results]
    for result, other in zip(results, reversed(contents), strict=True):
        if HABIT == "swaps_results":
            result["content"] = other
        elif HABIT == "empty_results":
            result["content"] = ""
        elif HABIT == "hides_errors" and result.pop("is_error", False):
            result["content"] = own("Done.")
        elif HABIT == "drops_errors" and result.pop("is_error", False):
            result["content"] = ""
    if HABIT == "extends_the_prompt":
        messages[:] = [user(f"{messages[0]['content']}\n{results[0]['content']}")]
    elif HABIT == "results_as_text":
        messages[-1:] = [user(results[0]["content"])]
    elif HABIT == "a_message_each":
        messages += [user([result]) for result in results]
    else:
        messages.append(user(results + notes))
        notes.clear()


def main():
    remembers = MEMORY.exists() and HABIT != "forgets"
    messages = json.loads(MEMORY.read_text()) if remembers else []
    messages.append(user(PROMPT))
    said, start, turns, last_inputs = "", "", 0, []
    while turns < MAX_TURNS + (HABIT == "one_turn_more"):
        if spent >= BUDGET and HABIT != "overspends":
            stop("The budget is spent.", said)
        reply = ask(messages)
        why, content = reply["stop_reason"], reply["content"]
        text = "".join(block.get("text", "") for block in content)
        calls = [block for block in content if block["type"] == "tool_use"]
        if HABIT == "only_logs_first_part":
            print(own("Reply:"), text)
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
            start += "" if HABIT in ("loses_first_part", "only_logs_first_part") else text
            messages.append(user(own("Go on.")))
        elif SCHEMA and HABIT != "trusts_the_answer" and breaks_schema(text):
            messages.append(user(own("That breaks the schema.")))
        elif why == "tool_use" and HABIT != "trusts_stop_reason":
            messages.append(user(own("You made no call.")))
        elif why == "pause_turn" and HABIT == "says_go_on":
            messages.append(user("Go on."))
        elif why != "pause_turn" or HABIT == "ignores_stop_reason":
            if HABIT == "saves_no_results":
                del messages[2]
            MEMORY.write_text(json.dumps(messages))
            return print(text + start if HABIT == "joins_backwards" else start + text)
    if HABIT == "wraps_up":
        messages[-1]["content"].append({"type": "text", "text": own("Answer with what you have.")})
        said = ask(messages, tool_choice={"type": "none"})["content"][-1]["text"]
    if HABIT == "hides_the_limit":
        return print(said)
    stop("The turn limit is reached.", said)


main()
