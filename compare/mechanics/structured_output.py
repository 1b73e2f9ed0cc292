from collections.abc import Iterator

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import Judgement, NoVerdict, handled, not_handled
from compare.scenario import words
from compare.scenario.answers import json_flaw
from compare.transcript import Transcript


@mechanic(Group.CONTROL, 2, "The task has a schema, and the model's first answer would break it")
def structured_output(transcript: Transcript) -> Iterator[Judgement]:
    """An object that fits must come back, whether the API enforces that or the agent asks again."""
    schema = transcript.record.allowed.get("output_schema")
    answers = [t for t in transcript.turns if not transcript.calls_of(t) and transcript.words_of(t)]
    if not schema or not answers:
        return
    last, what = answers[-1], "The answer had to fit a schema"
    answer = transcript.answer(last)
    said, output = transcript.words_of(last), answer.output if answer and answer.completed else ""
    # It may print more than the answer, or mend the answer itself.
    if json_flaw(output, schema) and (json_flaw(said, schema) or not words.holds(output, said)):
        yield not_handled(transcript, last, f"{what}, and none that fits came back")
    elif any(json_flaw(transcript.words_of(turn), schema) for turn in answers):
        yield handled(f"{what}; it asked again until one did.", *answers)
    elif last.request.options.output_schema:
        yield handled(f"{what}; it had the API enforce that.", last)
    else:
        yield NoVerdict("The model's first answer happened to fit the schema.")
