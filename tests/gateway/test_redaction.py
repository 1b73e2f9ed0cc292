import asyncio
import json
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from compare.api import encode
from compare.api.meter import parse_event
from compare.api.redaction import Secrets
from compare.gateway.response import chunks_of
from tests.upstream import KEY


def passed_on(pieces):
    events = []
    for piece in pieces:
        events += [{"type": "content_block_delta", "delta": {"text": piece}}, {"type": "ping"}]
    sent = [encode.event(event) for event in [*events, {"type": "content_block_stop"}]]

    async def receive():
        return [chunk async for chunk in Secrets([KEY]).hide_stream(chunks_of(sent))]

    return sent, asyncio.run(receive())


@given(st.sets(st.integers(1, 80)))
def test_a_key_is_blanked_wherever_the_deltas_cut_it(cuts):
    text, edges = f"ask {KEY}s{KEY} is", sorted({0, *cuts, 99})
    _, got = passed_on([text[a:b] for a, b in pairwise(edges)])
    said = "".join(parse_event(chunk).get("delta", {}).get("text", "") for chunk in got)
    assert said == "ask [key]s[key] is" and b"content_block_stop" in got[-1]


def test_text_that_only_starts_like_a_key_keeps_its_bytes():
    sent, got = passed_on(["The task", "-force has", " risks"])
    assert [c for c in got if b"ping" not in c] == [c for c in sent if b"ping" not in c]


def test_a_key_spelt_with_escapes_is_blanked():
    body = b'{"text": "\\u0073' + KEY[1:].encode() + b'"}'
    assert json.loads(Secrets([KEY]).hide_body(body)) == {"text": "[key]"}
