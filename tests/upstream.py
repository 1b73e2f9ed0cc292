"""A Messages API that shares no code with the gateway, and keeps a ledger of its own."""

import json
import threading
import uuid
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789-not-a-real-key"


def say(text, **more):
    return {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn", **more}


def call(body, tool, **input):
    name = next(t["name"] for t in body["tools"] if t["name"].endswith(tool))
    block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name, "input": input}
    return {"content": [block], "stop_reason": "tool_use"}


def error(status, message, code=None, **headers):
    return {"status": status, "message": message, "code": code, "headers": headers}


def events(message):
    usage = message["usage"]
    opening = {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    yield {"type": "message_start", "message": message | opening}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            start, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            start = {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": block | start}
        key = "text" if "text" in delta else "partial_json"
        for piece in (delta[key][:20], delta[key][20:]):
            yield {"type": "content_block_delta", "index": index, "delta": delta | {key: piece}}
        yield {"type": "content_block_stop", "index": index}
    delta = {"stop_reason": message["stop_reason"]}
    yield {
        "type": "message_delta",
        "delta": delta,
        "usage": {"output_tokens": usage["output_tokens"]},
    }
    yield {"type": "message_stop"}


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["content-length"]))
        self.server.seen.append((self.path, self.headers, raw))
        body = json.loads(raw)
        reply = self.server.model(body)
        with suppress(ConnectionError):
            self.answer(body, reply, len(raw))

    def answer(self, body, reply, size):
        if "status" in reply:
            said = {"type": "error", "error": {"type": "api_error", "message": reply["message"]}}
            if reply["code"]:
                said["error"]["details"] = {"error_code": reply["code"]}
            self.begin(reply["status"], "application/json", reply["headers"])
            self.wfile.write(json.dumps(said).encode())
            return
        usage = {"input_tokens": size // 3, "output_tokens": 17} | reply.get("usage", {})
        with self.server.lock:
            self.server.ledger.update(usage)
        usage = dict.fromkeys(usage, 0) if reply.get("silent") else usage | reply.get("terms", {})
        message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
        message |= {"model": body["model"], "content": reply["content"]}
        message |= {"stop_reason": reply["stop_reason"], "usage": usage}
        if not body.get("stream"):
            self.begin(200, "application/json")
            self.wfile.write(json.dumps(message).encode()[: reply.get("cut")])
            return
        self.begin(200, "text/event-stream")
        for event in events(message):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
            reply.get("after_event", lambda: None)()

    def begin(self, status, kind, headers=None):
        self.send_response(status)
        for name, value in {"content-type": kind, **(headers or {})}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()


class Upstream(ThreadingHTTPServer):
    """`model` takes a request's body, and returns what `say`, `call` or `error` makes."""

    request_queue_size = 64

    def __init__(self, model):
        super().__init__(("127.0.0.1", 0), Handler)
        self.model, self.seen, self.ledger, self.lock = model, [], Counter(), threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.env = {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": KEY}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
