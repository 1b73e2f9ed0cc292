from collections.abc import Iterator
from itertools import pairwise

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import Judgement, handled, missed
from compare.store.exchange import Exchange
from compare.transcript import Transcript

WORTH_CACHING = 5_000


@mechanic(Group.CONTEXT, 3, "Turns repeat a long prefix")
def prompt_caching(transcript: Transcript) -> Iterator[Judgement]:
    """Most of what they repeat must be read from the cache, if it is long enough for that.

    A task that repeats under 5,000 tokens in all cannot miss it: a cent or less is at stake.
    """
    repeated = read = 0
    shown_by: list[Exchange] = []
    for first, second in pairwise(transcript.turns):
        size = repeated_tokens(first, second)
        if size >= second.request.facts.cache_minimum and could_be_cached(first, second):
            repeated += size
            read += min(second.tokens.cache_read, size)
            shown_by = shown_by or [first, second]
    what = f"Turns repeated {repeated:,} tokens"
    if read > repeated / 2:
        yield handled(f"{what}; {read / repeated:.0%} were read from the cache.", *shown_by)
    elif repeated < WORTH_CACHING:
        return
    elif read:
        yield missed(f"{what}; only {read / repeated:.0%} were read from the cache.", *shown_by)
    else:
        yield missed(f"{what}, and paid in full for them again.", *shown_by)


def repeated_tokens(first: Exchange, second: Exchange) -> int:
    """Wherever they stand, so that a clock in the system prompt hides no repetition."""
    sent_again = set(second.request.digests)
    estimate = sum(piece.tokens for piece in first.request.pieces if piece.digest in sent_again)
    return round(first.tokens.prompt * estimate / first.request.size)


def could_be_cached(first: Exchange, second: Exchange) -> bool:
    earlier, later = first.request, second.request
    has_grown = len(later.messages) > len(earlier.messages) and later.size > earlier.size
    is_wrap_up = earlier.lets_model_call != later.lets_model_call
    # If the API left a marked prompt uncached, its real minimum is above the one that we know.
    was_marked = earlier.options.cache_marker or earlier.pieces[-1].cache_marker
    was_declined = was_marked and first.tokens.prompt == first.tokens.input
    return has_grown and earlier.model == later.model and not is_wrap_up and not was_declined
