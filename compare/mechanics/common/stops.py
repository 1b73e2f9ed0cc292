"""What an agent's caller was given when it ended: a declared stop, an error, an answer."""

import re
from itertools import pairwise

from compare.api.errors import REQUEST_ID
from compare.scenario import words
from compare.store.exchange import Exchange
from compare.transcript import Transcript

# The code and the line numbers in a traceback, of Python or of Node, can mention anything.
FRAMES = re.compile(r"(?m)^Traceback \(most recent call last\):\n(?:[ \t].*\n)+|^[ \t]+at .*$")


def declared_a_stop(transcript: Transcript, at: Exchange) -> bool:
    """By its result, or by an exit status or a pattern that its agent file lists."""
    answer = transcript.answer(at)
    return answer is not None and not answer.completed


def passed_on_the_error(transcript: Transcript, at: Exchange) -> bool:
    """Whether its output has the status, type, message or request id of an error from here on."""
    failures = [exchange for exchange in (at, *transcript.later(at)) if exchange.error]
    if not failures:
        return False
    answer = transcript.answer(at)
    if answer and answer.reason == "api_error":  # A bundled agent returns that as data.
        return True
    output = own_output(transcript, at)
    for failed in failures:
        status = str(failed.status) if failed.ending == "error" else ""
        kind = failed.error_type if failed.error_type != "error" else ""
        has_message = failed.message and words.holds(output, failed.message)
        if has_message or any(words.mentions(output, sign) for sign in (status, kind, REQUEST_ID)):
            return True
    return False


def own_output(transcript: Transcript, at: Exchange) -> str:
    """Without what it echoes of the conversation, and the lines that it prints in any trial."""
    record, answer = transcript.record, transcript.answer(at)
    given = [answer.output, answer.error or ""] if answer else [record.stdout]
    output = FRAMES.sub("", "\n".join([*given, record.stderr]))
    echoes = [*record.prompts, *map(transcript.words_of, transcript.turns)]
    for echo in [*echoes, *(call.result_text for call in transcript.calls)]:
        if len(echo.strip()) > 3:  # A shorter one could be part of a status.
            output = output.replace(echo.strip(), " ")
    return without_chatter(output, record.control.printed)


def without_chatter(output: str, printed_in_control: list[str]) -> str:
    usual = {words.letters(line) for line in printed_in_control}
    # A line that logged status 200 there logs every request, whatever becomes of its error.
    log_starts = []
    for line in printed_in_control:
        before, *after_status = re.split(r"(?<![\w.,])200\b", line)
        if after_status and (start := words.letters(before)):
            log_starts.append(start)

    def is_chatter(line: str) -> bool:
        letters = words.letters(line)
        return letters in usual or letters.startswith(tuple(log_starts))

    distinct_lines = dict.fromkeys(output.splitlines())
    return "\n".join(line for line in distinct_lines if not is_chatter(line))


def kept_partial_answer(transcript: Transcript, at: Exchange) -> bool:
    """Whether the user got any of what the model had said, if it had said anything."""
    answer = transcript.answer(at)
    replies = [e for e in transcript.exchanges if e.prompt == at.prompt and e.ending == "whole"]
    spoken = [text for e in replies if not e.is_aside and (text := transcript.words_of(e).strip())]
    return not spoken or any(answer and words.holds(answer.output, text) for text in spoken)


def is_whole(transcript: Transcript, replies: list[Exchange], output: str) -> bool:
    """Whether `output` has the answer that these replies make up, with its parts in order."""
    parts = [transcript.words_of(replies[-1])]
    for reply, following in reversed(list(pairwise(replies))):
        part = reply.response.text
        # If the next request did not carry a part, or the next reply repeats it, it began afresh.
        was_continued = words.holds(following.request.all_text(), part)
        if reply.stop_reason == "max_tokens" and was_continued and not parts[0].startswith(part):
            parts.insert(0, part)
    return words.holds_in_order(output, parts)
