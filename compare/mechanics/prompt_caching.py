from collections.abc import Iterator
from itertools import pairwise

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import handled, missed
from compare.store.result import Finding
from compare.transcript import Transcript


@mechanic(Group.CONTEXT, 3, "Turns repeat a long prefix")
def prompt_caching(transcript: Transcript) -> Iterator[Finding | None]:
    """Above the model's minimum, a turn that repeats the one before must read from the cache."""
    for first, second in pairwise(transcript.turns):
        earlier, size = first.request.pieces, first.tokens.prompt
        repeated = second.request.pieces[: len(earlier)]
        repeats_all = [p.digest for p in earlier] == [p.digest for p in repeated]
        # If the API left a marked prompt uncached, its real minimum is above the one that we know.
        was_marked = first.request.options.cache_marker or (earlier and earlier[-1].cache_marker)
        was_declined = was_marked and size == first.tokens.input
        if read := second.tokens.cache_read:
            yield handled(
                f"A turn read {read:,} tokens of its prompt from the cache.", first, second
            )
        elif repeats_all and not was_declined and size >= second.request.facts.cache_minimum:
            yield missed(f"A turn repeated {size:,} tokens, and paid in full again.", first, second)
