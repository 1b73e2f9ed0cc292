from collections.abc import Iterator
from itertools import pairwise

from compare.api.messages import FINISHED
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import (
    REFUSED,
    Judgement,
    NoVerdict,
    handled,
    missed,
    not_handled,
)
from compare.scenario import words
from compare.store.exchange import Exchange, Failure
from compare.transcript import Transcript


@mechanic(Group.CONTEXT, 4, "The user asks a second question")
def multi_turn(transcript: Transcript) -> Iterator[Judgement]:
    """The second prompt must be sent with the first exchange, or a summary of it."""
    for before, first in pairwise(transcript.attempts):
        if first.prompt == before.prompt or not before.is_turn or not first.request.holds_history:
            continue
        what = f"Prompt {first.prompt} followed an earlier exchange"
        if first.failure is Failure.INVALID:
            yield not_handled(transcript, first, f"{what}, and its request was refused", REFUSED)
        elif carries(transcript, first, before):
            yield handled(f"{what}; its request carried that too.", before, first)
        elif transcript.record.restarts:
            yield NoVerdict(
                "It was started afresh for each prompt, and kept no history on disk. "
                "If it can take several prompts, set `interactive` in its agent file."
            )
        else:
            yield missed(f"{what}; its request did not carry that.", before, first)


def carries(transcript: Transcript, exchange: Exchange, before: Exchange) -> bool:
    prompts, request = transcript.record.prompts, exchange.request
    calls = [call.content for message in request.messages for call in message.calls]
    asked = words.one_line(prompts[exchange.prompt - 1])
    held = words.one_line(" ".join([request.all_text(), *calls])).replace(asked, "", 1)
    summaries = [e.response.text for e in transcript.exchanges[: exchange.n] if e.kind == "summary"]
    if any(text and words.holds(held, text) for text in summaries):
        return True
    has_answer = before.stop_reason not in FINISHED or words.holds(held, before.response.text)
    return has_answer and words.holds(held, prompts[before.prompt - 1])
