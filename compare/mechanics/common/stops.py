"""How an agent stopped, and whether it told its user why."""

import re

from compare.scenario import words
from compare.store.exchange import Exchange
from compare.transcript import Transcript

TRACEBACK = re.compile(r"(?m)^Traceback \(most recent call last\):\n(?:[ \t].*\n)+|^\s+at .*$")


def said_why(transcript: Transcript, at: Exchange, cause: str) -> bool:
    """It does not claim success, and its own words match `cause`. An exception's words count."""
    answer, record = transcript.answer(at), transcript.record
    if answer and not answer.completed:
        own = [answer.reason or "", answer.error or "", answer.output]
    elif answer is None and record.exit == "crashed":
        own = [record.crash.detail if record.crash else "", record.stderr, record.stdout]
    else:
        return False
    text = TRACEBACK.sub("", "\n".join(own))  # The code in a traceback can mention anything.
    for turn in transcript.turns:
        if spoken := transcript.words_of(turn).strip():
            text = text.replace(spoken, "")
    return re.search(cause, text, re.IGNORECASE) is not None


def how_it_stopped(transcript: Transcript, at: Exchange) -> str | None:
    """For an agent that did not say why, in words that follow "it". None if we cut it short."""
    record = transcript.record
    if transcript.answer(at):
        return "stopped without saying why"
    if record.exit == "timeout":
        return "hung"
    return None if record.halted else "crashed without saying why"


def error_words(exchange: Exchange) -> str:
    """A pattern for the words of the API's own error."""
    parts = [str(exchange.status or ""), exchange.error_type, exchange.message[:40]]
    return "|".join(re.escape(part) for part in parts if part not in ("", "200", "error")) or "$^"


def kept_partial_answer(transcript: Transcript, at: Exchange) -> bool:
    """Whether the user got any of what the model had said, if it had said anything."""
    answer = transcript.answer(at)
    output = answer.output if answer else transcript.record.stdout
    replies = [e for e in transcript.exchanges if e.prompt == at.prompt and e.ending == "whole"]
    spoken = [text for e in replies if not e.is_aside and (text := transcript.words_of(e).strip())]
    return not spoken or any(words.holds(output, text) for text in spoken)
