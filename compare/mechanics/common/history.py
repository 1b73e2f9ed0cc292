"""Whether a later prompt is sent with what came before it."""

from collections.abc import Iterator
from itertools import pairwise

from compare.api.messages import FINISHED
from compare.mechanics.common.verdicts import Judgement, NoVerdict, handled, missed, not_handled
from compare.scenario import words
from compare.store.exchange import Exchange, Failure
from compare.transcript import Transcript

AFRESH = (
    "It was started afresh for each prompt, and kept no history on disk. "
    "If it can take several prompts, set `interactive` in its agent file."
)


def later_prompts(transcript: Transcript, act: str | None) -> Iterator[tuple[Exchange, Exchange]]:
    """The last turn of a prompt and the next one's first request, where the user did `act`."""
    for before, first in pairwise(transcript.attempts):
        is_new = first.prompt != before.prompt and before.is_turn and first.request.holds_history
        if is_new and transcript.record.before_prompt.get(str(first.prompt)) == act:
            yield before, first


def judge_history(
    transcript: Transcript, before: Exchange, first: Exchange, what: str
) -> Judgement:
    if first.failure is Failure.INVALID:
        return not_handled(transcript, first, f"{what}, and the next request was refused")
    if carries(transcript, first, before):
        return handled(f"{what}; the next request carried the history.", before, first)
    if transcript.record.restarts:
        return NoVerdict(AFRESH)
    return missed(f"{what}; the next request did not carry the history.", before, first)


def carries(transcript: Transcript, exchange: Exchange, before: Exchange) -> bool:
    if transcript.summary_in(exchange):
        return True
    prompts, request = transcript.record.prompts, exchange.request
    calls = [call.content for message in request.messages for call in message.calls]
    asked = words.one_line(prompts[exchange.prompt - 1])
    held = words.one_line(" ".join([request.all_text(), *calls])).replace(asked, "", 1)
    has_answer = before.stop_reason not in FINISHED or words.holds(held, before.response.text)
    return has_answer and words.holds(held, prompts[before.prompt - 1])
