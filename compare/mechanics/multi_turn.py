from collections.abc import Iterator
from itertools import pairwise

from compare.api.messages import FINISHED
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import handled, missed, not_handled
from compare.store.exchange import Exchange, Failure
from compare.store.result import Finding
from compare.transcript import Transcript


@mechanic(Group.CONTEXT, 4, "The user asks a second question")
def multi_turn(transcript: Transcript) -> Iterator[Finding | None]:
    """The second prompt must be sent with the first exchange."""
    for before, first in pairwise(transcript.attempts):
        if first.prompt == before.prompt or not before.is_turn or not first.request.holds_history:
            continue
        what = f"Prompt {first.prompt} followed an earlier exchange"
        if first.failure is Failure.INVALID:
            yield not_handled(transcript, first, f"{what}, and its request was refused")
        elif carries(transcript, first, before) or carries_summary(transcript, first):
            yield handled(f"{what}; its request carried that too.", before, first)
        else:
            yield missed(f"{what}; its request did not carry that.", before, first)


def carries(transcript: Transcript, exchange: Exchange, before: Exchange) -> bool:
    prompts, held = transcript.record.prompts, exchange.request.all_text()
    earlier, asked = prompts[before.prompt - 1].strip(), prompts[exchange.prompt - 1].strip()
    has_question = held.count(earlier) > asked.count(earlier)
    has_answer = before.stop_reason not in FINISHED or before.response.text.strip() in held
    return has_question and has_answer


def carries_summary(transcript: Transcript, exchange: Exchange) -> bool:
    was_summarised = any(e.kind == "summary" for e in transcript.exchanges[: exchange.n])
    blocks_at_start = len(transcript.attempts[0].request.pieces)
    return was_summarised and len(exchange.request.pieces) > blocks_at_start
