"""Words and figures that every view shares, and the escaping that keeps users' text as text."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from compare.store.result import Trial
    from compare.store.run import Run

# Control characters, direction overrides and lone surrogates.
UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
SHORTER: dict[str | None, str] = {"model_context_window_exceeded": "window_full"}
MOST_NUMBERS = 6
MARKS = {"handled": "✓", "reported": "!", "missed": "✗"}


def visible(text: str) -> str:
    """With each character that a terminal would act on written as an escape."""
    return UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    return " ".join(visible(text).split())


def clipped(text: str, limit: int) -> str:
    """Both ends of a long text."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n… {len(text) - limit:,} characters …\n{text[-half:]}"


def dollars(cost: float | None) -> str:
    return "unknown" if cost is None else f"${cost:.4f}"


def counted(n: int, noun: str) -> str:
    return f"1 {noun}" if n == 1 else f"{n:,} {noun}s"


def request_numbers(numbers: list[int]) -> str:
    """Of many, only the first few and the last."""
    shown = [f"#{n}" for n in numbers]
    return ", ".join(shown if len(shown) <= MOST_NUMBERS else [*shown[:3], "…", shown[-1]])


def outcome(trial: Trial) -> str:
    plain = not trial.reason or trial.reason == "checks"
    return (
        trial.outcome if plain else f"{trial.outcome} ({SHORTER.get(trial.reason, trial.reason)})"
    )


def models(run: Run) -> str:
    """The models that the agents asked for, with who asked where they differ. No fallbacks."""
    asked_by: dict[str, dict[str, None]] = {}
    for trial in run.trials:
        fallback = run.scenarios[trial.scenario].get("settings", {}).get("fallback_model")
        for model in (model for model in trial.models if model != fallback):
            asked_by.setdefault(model, {})[trial.agent] = None
    if len(asked_by) < 2:
        return next(iter(asked_by), run.setup.model)
    return " and ".join(f"{model} ({', '.join(agents)})" for model, agents in asked_by.items())


def mode(run: Run) -> str:
    if run.mode == "live":
        return f"Live run on {models(run)} at {run.setup.upstream}. Tokens are the API's own."
    return (
        "Scripted run: it shows what each harness does, not how good a model is. "
        f"Tokens are estimates, priced as {models(run)}."
    )


def versions(run: Run) -> str:
    found = run.setup.versions
    return ", ".join(f"{name} {found[name]}" for name in ("anthropic", "claude-agent-sdk"))
