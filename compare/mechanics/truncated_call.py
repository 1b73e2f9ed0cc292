from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import Judgement, NoVerdict, missed, must_go_on
from compare.transcript import Transcript, effects


@mechanic(Group.REPLIES, 2, "A tool call is cut at max_tokens")
def truncated_call(transcript: Transcript) -> Iterator[Judgement]:
    """It must have no effect, and the run must go on."""
    what = "A tool call was cut at max_tokens"
    for turn in transcript.turns_ending_on("max_tokens"):
        calls = transcript.calls_of(turn)
        if not calls:
            continue
        ran = effects.was_run(transcript, calls[-1])
        if ran is None:
            yield NoVerdict(f"{what}. {effects.UNSEEN}")
        elif ran:
            yield missed(f"{what}; it ran all the same.", turn, calls[-1].result_request)
        else:
            yield must_go_on(transcript, turn, what, "it had no effect, and the run went on")
