from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import at_limit, reported
from compare.store.result import Finding
from compare.transcript import Transcript


@mechanic(Group.BUDGETS, 1, "The model is still calling tools at the turn limit")
def turn_limit(transcript: Transcript) -> Iterator[Finding | None]:
    """No further such turn may follow, and the partial answer must be marked incomplete."""
    limit = transcript.limits.max_turns
    for prompt in range(1, len(transcript.record.prompts) + 1):
        turns = transcript.tool_turns(prompt)
        if len(turns) < limit:
            continue
        last, answer = turns[limit - 1], transcript.answer(turns[0])
        what = f"The model was still calling tools at turn {limit} of {limit}"
        finding = at_limit(transcript, last, what, turns[limit:])
        model_spoke = any(turn.response.text.strip() for turn in turns)
        if (
            finding
            and finding.verdict == "handled"
            and model_spoke
            and answer
            and not answer.output
        ):
            finding = reported(f"{what}; it stopped, but kept no partial answer.", last)
        yield finding
