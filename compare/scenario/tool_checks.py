"""Mistakes in a scenario's own tools, and in the calls that its script makes to them."""

from compare.errors import did_you_mean, suggestion
from compare.scenario import placeholders, schema_checks
from compare.scenario.format import Step, Task
from compare.scenario.own_tools import OwnTool, flaw_in_schema
from compare.scenario.tools import DELEGATE, STANDARD, Call
from compare.scenario.yaml.document import Location
from compare.scenario.yaml.validation import YamlFile
from handrolled.own_tools import schema_mistakes

ON_PURPOSE = "To send a wrong call on purpose, put it under `blocks`."


def check_tools(task: Task, source: YamlFile) -> None:
    offered = list(STANDARD if task.tools is None else task.tools)
    for name, patterns in task.settings.forbid.items():
        check_forbidden(name, list(patterns), offered, task, source)
    if schema := task.settings.output_schema:
        schema_checks.is_sound(schema, ("settings", "output_schema"), source)
    if task.tools is None:
        return check_counted_calls(task, source)
    sound = {name: tool for name, tool in task.tools.items() if is_sound(name, tool, source)}
    for name, tool in sound.items():
        check_results(name, tool, task, source)
    for index, step in enumerate(task.script or []):
        for inner in step.with_alternatives():
            check_calls(inner, task, sound, ("script", index, "call"), source)
    check_counted_calls(task, source)


def check_forbidden(
    name: str, arguments: list[str], offered: list[str], task: Task, source: YamlFile
) -> None:
    """A misspelt name would forbid nothing."""
    at = ("settings", "forbid", name)
    if name not in offered:
        return source.add(at, f"no such tool.{suggestion(name, offered)}")
    own = (task.tools or {}).get(name, OwnTool()).arguments_schema.get("properties", {})
    known = [*STANDARD.get(name, ()), *own]
    for argument in arguments:
        if argument not in known:
            source.add((*at, argument), f"no such argument.{suggestion(argument, known)}")


def is_sound(name: str, tool: OwnTool, source: YamlFile) -> bool:
    """Whether it is a tool of the scenario's own, against whose schema calls can be checked."""
    at = ("tools", name)
    if name in STANDARD:
        if tool.model_fields_set:
            source.add(at, f"this is a standard tool. Write `{name}: {{}}`, or use another name.")
        return False
    if tool.returns is None and tool.run is None and tool.results is None:
        source.add(at, f"expected `returns`, `run` or `results`.{did_you_mean(name, STANDARD)}")
    schema = tool.arguments_schema
    if why := flaw_in_schema(schema):
        source.add((*at, "input_schema"), why)
        return False
    if not schema_checks.is_sound(schema, (*at, "input_schema"), source):
        return False
    arguments = list(schema.get("properties", {}))
    for unknown in set(placeholders.names_in(tool.returns)) - set(arguments):
        hint = f"{suggestion(unknown, arguments)} {placeholders.how_to_escape(unknown)}"
        source.add((*at, "returns"), f"${{{unknown}}} is not one of its arguments.{hint}")
    try:
        compile(tool.run or "", name, "exec")
    except (SyntaxError, ValueError) as error:
        source.add((*at, "run"), f"this is not valid Python: {error}.")
    return True


def check_results(name: str, tool: OwnTool, task: Task, source: YamlFile) -> None:
    """A result whose input no call can have would never be given."""
    sent = [call.input for call in calls_in(task) if call.name == name]
    arguments = list(tool.arguments_schema.get("properties", {}))
    for index, result in enumerate(tool.results or []):
        if result.input in sent:  # Even a wrong call can be scripted, on purpose.
            continue
        at = ("tools", name, "results", index, "input")
        misspelt = [key for key in result.input.keys() - arguments if did_you_mean(key, arguments)]
        for key in misspelt:
            source.add((*at, key), f"no such argument.{did_you_mean(key, arguments)}")
        for why in [] if misspelt else wrong_arguments(tool, result.input):
            source.add(at, f"no call can have these arguments: {why}.")


def calls_in(task: Task) -> list[Call]:
    steps = [inner for step in task.script or [] for inner in step.with_alternatives()]
    return [call for step in steps for call in step.all_calls()]


def check_calls(
    step: Step, task: Task, sound: dict[str, OwnTool], at: Location, source: YamlFile
) -> None:
    declared = list(task.tools or {})
    for name, input in (item for call in step.call for item in call.items()):
        if name in sound:
            for why in wrong_arguments(sound[name], input):
                source.add(at, f"wrong arguments for {name}: {why}. {ON_PURPOSE}")
        elif name not in declared and not (name == DELEGATE and task.settings.subagents):
            source.add(at, f"{name} is not in `tools`.{did_you_mean(name, declared)} {ON_PURPOSE}")


def wrong_arguments(tool: OwnTool, input: dict[str, object]) -> list[str]:
    """A value that holds a ${fact} is not known yet, so it cannot be wrong."""
    mistakes = schema_mistakes(tool.arguments_schema, input)
    return [
        " ".join([*map(str, mistake.path), mistake.message])
        for mistake in mistakes
        if not (isinstance(mistake.instance, str) and placeholders.names_in(mistake.instance))
    ]


def check_counted_calls(task: Task, source: YamlFile) -> None:
    """A misspelt name would be called 0 times, and pass."""
    known = [call.name for call in calls_in(task)]
    known = list(dict.fromkeys([*known, *(STANDARD if task.tools is None else task.tools)]))
    for name in task.expect.calls:
        if name in known:
            continue
        if task.tools is not None or did_you_mean(name, known):
            source.add(("expect", "calls", name), f"no such tool.{suggestion(name, known)}")
        else:
            source.note(f"expect.calls counts {name}, which only an agent of your own can have.")
