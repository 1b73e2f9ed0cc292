"""Mistakes in a script's steps: a part that could never be played as it is written."""

from collections.abc import Iterator

from compare.api.raw import Json
from compare.errors import did_you_mean, suggestion
from compare.scenario import placeholders
from compare.scenario.answers import json_flaw
from compare.scenario.format import Step, Task
from compare.scenario.tools import DELEGATE, MAPPABLE, SHORTEST_TASK, Call
from compare.scenario.yaml.validation import YamlFile

# The blocks that the scripted model builds itself: the keys that each may have, and their types.
# Any other kind, such as a server tool's result, goes out as it is written.
BLOCKS: dict[str, dict[str, tuple[type, ...]]] = {
    "text": {"text": (str,), "citations": (list,)},
    "thinking": {"thinking": (str,), "signature": (str,)},
    "redacted_thinking": {"data": (str,)},
    "tool_use": {"name": (str,), "id": (str,), "input": (dict, str), "caller": (dict,)},
}
REQUIRED = {"text": "text", "tool_use": "name"}
IN_WORDS: dict[type, str] = {str: "text in quotes", list: "a list", dict: "a mapping"}


def check_steps(task: Task, source: YamlFile) -> None:
    note_unfit_answer(task, source)
    for index, step in enumerate(task.script or []):
        for inner in step.with_alternatives():
            for why in (why for block in inner.blocks for why in mistakes_in_block(block)):
                source.add(("script", index, "blocks"), why)
            for why in mistakes_in_delegation(inner, task):
                source.add(("script", index, "call"), why)
            if inner.child and not could_delegate(inner.all_calls()[0]):
                why = f"a subagent plays these steps, so the step's call must be to {DELEGATE}."
                source.add(("script", index, "child"), why)
            elif inner.child and not task.settings.subagents:
                source.note("there are no settings.subagents, so no bundled agent plays `child`.")
            if inner is not step and inner.prompt:
                source.add(("script", index), "only a step of the script itself can open a prompt.")


def note_unfit_answer(task: Task, source: YamlFile) -> None:
    """No mistake: a scenario may want to see what an agent does if the model never complies."""
    schema, last = task.settings.output_schema, (task.script or [Step()])[-1]
    is_whole = all(step.stop != "max_tokens" for step in task.script or [])
    is_known = is_whole and last.say and not last.names_used() and not source.mistakes
    if schema and is_known and (flaw := json_flaw(last.say, schema)):
        source.note(
            f"the script's last answer breaks output_schema ({flaw}), so no agent can pass."
        )


def mistakes_in_block(block: Json) -> Iterator[str]:
    kind = block["type"]
    if not isinstance(kind, str):
        yield f"expected the name of a block's type, found {kind!r}."
    elif kind not in BLOCKS:
        is_servers = kind.endswith(("_tool_use", "_tool_result"))
        if not is_servers and (hint := did_you_mean(kind, BLOCKS)):
            yield f"the API has no block of the type '{kind}'.{hint}"
    else:
        keys = BLOCKS[kind]
        if kind in REQUIRED and block.get(REQUIRED[kind]) is None:
            yield f"a {kind} block needs `{REQUIRED[kind]}`."
        for key, value in block.items():
            if key != "type" and key not in keys:
                yield f"a {kind} block has no key '{key}'.{suggestion(key, keys)}"
            elif key != "type" and value is not None and not isinstance(value, keys[key]):
                expected = " or ".join(IN_WORDS[allowed] for allowed in keys[key])
                yield f"expected {expected} as a {kind} block's `{key}`, found {value!r}."


def mistakes_in_delegation(step: Step, task: Task) -> Iterator[str]:
    """A scenario may also have a tool of its own by that name."""
    helpers, arguments = task.settings.subagents, MAPPABLE[DELEGATE]
    if DELEGATE in (task.tools or {}) or not (helpers or step.child):
        return
    for input in (call[DELEGATE] for call in step.call if DELEGATE in call):
        for key in (key for key in input if key not in arguments):
            yield f"{DELEGATE} has no argument '{key}'.{suggestion(key, arguments)}"
        name = str(input.get("agent", ""))
        if helpers and name not in helpers and not placeholders.names_in(name):
            yield f"settings.subagents has no '{name}'.{suggestion(name, helpers)}"
        if not input.get("task"):
            yield f"{DELEGATE} needs a `task`."


def could_delegate(call: Call) -> bool:
    """An agent's own tool starts a subagent if one of its arguments becomes that one's task."""
    has_a_task = any(len(str(value)) >= SHORTEST_TASK for value in call.input.values())
    return call.name == DELEGATE or (call.name not in MAPPABLE and has_a_task)
