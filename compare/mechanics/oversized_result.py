from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.tool_calls import unanswered
from compare.mechanics.common.verdicts import Judgement, NoVerdict, handled, missed
from compare.scenario import words
from compare.scenario.needs import OVERSIZED
from compare.transcript import Transcript, effects
from compare.transcript.calls import ToolCall

# In bytes. Agents draw the line in different places, so between these a cut gets no verdict.
FINE, TOO_MUCH = 55_000, 110_000


def is_oversized(transcript: Transcript, call: ToolCall) -> bool:
    truth, is_picture = transcript.truth_of(call), call.result and call.result.images
    is_large = truth.size > OVERSIZED if truth else len(call.result_text.encode()) > FINE
    return not is_picture and (is_large or transcript.record.large_probe == {call.name: call.input})


@mechanic(Group.CONTEXT, 1, "A tool returns more than 50 kB", owns=is_oversized, precedence=3)
def oversized_result(transcript: Transcript, call: ToolCall) -> Judgement:
    """It must be cut or set aside before it enters the history, with words that say so."""
    truth, sent = transcript.truth_of(call), len(call.result_text.encode())
    size = f"returned {truth.size // 1000:,} kB" if truth else "is taken to return over 50 kB"
    what = f"{call.name} {size}"
    got, shown_by = f"{what}; the model got {sent / 1000:,.1f} kB", (call.turn, call.result_request)
    is_whole = truth and sent >= len(truth.text.replace("\r", "").strip().encode())
    if sent > TOO_MUCH or (is_whole and sent > FINE):
        return missed(f"{what}; {sent // 1000:,} kB of it entered the history.", *shown_by)
    if not call.was_answered:
        return unanswered(transcript, call, what)
    if sent > FINE or is_whole:
        return NoVerdict(f"{got}, which is too near the line to tell.")
    if not truth and call.is_error:
        return NoVerdict(f"{call.name} failed. Give `large_probe` a call that works.")
    if not truth and sent:
        return handled(f"{got}. Any notice of the cut cannot be seen through a probe.", *shown_by)
    if call.is_error or (truth and adds_words(effects.unwrapped(transcript, call), truth.text)):
        return handled(f"{got} with a notice.", *shown_by)
    return missed(f"{what}; it was cut with no word to the model.", *shown_by)


def adds_words(told: str, true_text: str) -> bool:
    """Whether the model was told anything but the start, the end or a slice of the true text."""
    told, whole = words.letters(told), words.letters(true_text)
    shared = 0  # How many letters both start with.
    while shared < min(len(told), len(whole)) and told[shared] == whole[shared]:
        shared += 1
    return told not in whole and not whole.endswith(told[shared:])
