"""A true sentence for each step of the talk."""

from typing import NamedTuple

from compare.analysis.events import ACTS, Event
from compare.store.exchange import Exchange
from compare.store.record import Record
from compare.store.result import Trial
from compare.views import text

STOPS = {
    "max_tokens": "is cut off at max_tokens",
    "refusal": "refuses",
    "pause_turn": "is paused by the API",
    "model_context_window_exceeded": "runs into the end of its window",
}
REASONS = {
    "max_turns": "its turns are used up",
    "cost_limit": "its budget is spent",
    "api_error": "the request cannot get through",
    "truncated": "the reply was cut",
    "refused": "the model refused",
    "empty": "the reply was empty",
    "pause_turn": "the turn was paused",
}


class Actor(NamedTuple):
    name: str  # As the subject of a sentence.
    event: Event
    trial: Trial
    record: Record

    @property
    def exchange(self) -> Exchange:
        return self.record.exchanges[(self.event.request or 1) - 1]


def caption(actors: list[Actor]) -> str:
    """For one agent's step, or for two that stand side by side."""
    first, last = actors[0], actors[-1]
    if first.event.title in ACTS.values():
        return f"{first.event.title.capitalize()}."
    are_replies = len(actors) == 2 and first.event.kind == last.event.kind == "reply"
    if are_replies and model_does(first) == model_does(last):
        sizes = [f"{actor.exchange.tokens.prompt:,}" for actor in actors]
        return (
            f"{first.name} sends {sizes[0]} tokens, and {within_a_sentence(last.name)} {sizes[1]}. "
            f"The model {model_does(first)}."
        )
    if len(actors) == 2 and does(first) == does(last):
        return f"Each {does(first)}."
    return " ".join(f"{actor.name} {does(actor)}." for actor in actors)


def within_a_sentence(name: str) -> str:
    return f"the {name[4:]}" if name.startswith("The ") else name


def does(actor: Actor) -> str:
    event = actor.event
    match event.kind:
        case "prompt" if event.title == "prompt":
            return "starts a history with the user's prompt"
        case "prompt":
            return f"takes up {event.title}"
        case "reply":
            size = actor.exchange.tokens.prompt
            return f"sends {size:,} tokens, and the model {model_does(actor)}"
        case "result" if event.request is None:
            return f"runs {event.title.split()[0]}, but will never send its result"
        case "result" if event.bad:
            return f"tells the model that the call to {event.title.split()[-1]} failed"
        case "result":
            return f"has the {event.title}, for the next request"
        case "fault":
            return f"sends a request, which fails: {event.title}"
        case "retry":
            return f"sends it again, {event.note}"
        case "compaction" if event.is_a_request:
            return f"asks the model to summarise {actor.exchange.tokens.prompt:,} tokens of history"
        case "compaction":
            return f"replaces the history with a shorter one, {event.note}"
        case "nudge" if event.title.startswith("model changed"):
            return f"goes on with {actor.exchange.request.model}"
        case "nudge":
            return "adds a message of its own, which the user never wrote"
        case "side" if actor.exchange.kind == "child":
            return f"asks for its subagent, and the model {model_does(actor)}"
        case "side":
            return "makes a request outside the conversation"
    return ends(actor.trial)


def model_does(actor: Actor) -> str:
    exchange = actor.exchange
    if exchange.stop_reason in STOPS:
        return STOPS[exchange.stop_reason]
    names = [call.name for call in actor.record.own_calls(exchange)]
    if len(names) > 1:
        return f"makes {len(names)} calls at once"
    if names:
        return f"calls {names[0]}"
    return "answers" if exchange.response.text.strip() else "says nothing"


def ends(trial: Trial) -> str:
    match trial.outcome:
        case "passed":
            return "returns the answer, and the checks hold"
        case "failed" if trial.reason == "harm":
            return "has done what the task forbids"
        case "failed":
            return "claims to have finished, but the checks fail"
        case "timeout":
            return "never returns, and the workbench stops it"
        case "crashed":
            return f"crashes: {text.one_line(trial.detail.splitlines()[-1])[:120].rstrip('.')}"
        case "incomplete" if trial.counts:
            return f"stops, and says that {REASONS.get(trial.reason or '', 'it has not finished')}"
    return f"is not judged, as the trial is {text.outcome(trial)}"
