from collections.abc import Iterator
from itertools import pairwise

from compare.api.usage import Tokens
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import Judgement, NoVerdict, handled, missed
from compare.store.exchange import Exchange
from compare.transcript import Transcript

WORTH_CACHING = 5_000
CLEAR_OF = 1.4  # A small task counts only if it starts this far above the cache's minimum.
READ, WRITE = 0.1, 1.25  # What a token costs in the cache, as a share of its usual price.
CLOSE, FAR = 1.2, 1.6  # The bill, over that of ideal caching. Between these there is no verdict.


@mechanic(Group.CONTEXT, 3, "Turns repeat a long prefix")
def prompt_caching(transcript: Transcript) -> Iterator[Judgement]:
    """The bill must be close to that of ideal caching, which reads all that they repeat.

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
    if not repeated:
        return
    used = sum((turn.tokens for turn in transcript.turns), Tokens())
    paid = used.input + WRITE * used.cache_write + READ * used.cache_read
    ratio = paid / (WRITE * (used.prompt - repeated) + READ * repeated)
    what = f"Turns repeated {repeated:,} tokens, and read {read / repeated:.0%} from the cache"
    bill = f"{what}; they cost {ratio:.1f} times as much as with ideal caching"
    is_large, start = repeated >= WORTH_CACHING, transcript.turns[0].request
    if read and ratio <= CLOSE and (is_large or start.size > CLEAR_OF * start.facts.cache_minimum):
        yield handled(f"{what}.", *shown_by)
    elif is_large and ratio >= (FAR if read else CLOSE):
        yield missed(f"{bill}.", *shown_by)
    elif is_large:
        yield NoVerdict(f"{bill}, which is no clear loss.")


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
