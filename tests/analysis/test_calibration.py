import json

import pytest

from tests.support import cli, write

BODY = {
    "model": "claude-haiku-4-5",
    "max_tokens": 9,
    "messages": [{"role": "user", "content": "word " * 991}],
}
STREAM = 'data: {"type": "message_start", "message": {"usage": {"input_tokens": 1250}}}\n\n'


def test_errors_and_disagreements_are_counted_and_named():
    lines = [
        {"request": BODY, "status": 200, "response": STREAM},
        {
            "request": BODY,
            "status": 200,
            "response": {"input_tokens": 1250},
            "path": "/count_tokens",
        },
        {"request": BODY | {"max_tokens": 10**6}, "status": 200, "response": {}, "source": "odd"},
        {"request": BODY, "status": 400, "response": {}, "source": "strict"},
    ]
    write("real/a.jsonl", "\n".join(map(json.dumps, lines)))
    said = " ".join(cli("calibrate", "real").stdout.split())
    assert "2 20.0% 20.0% -20.0% prompts of 200" in said
    assert "we refuse 1. odd #3: max_tokens" in said and "we accept 1. strict #4" in said


@pytest.mark.parametrize(("text", "says"), [("[]", "a.jsonl:1: expected"), ("", "neither a run")])
def test_what_is_no_recording_is_named(text, says):
    assert says in cli("calibrate", write("a.jsonl", text), status=2).stderr


def test_a_scripted_run_is_no_ground_truth(stored):
    assert "our own estimates" in cli("calibrate", stored.folder, status=2).stderr
