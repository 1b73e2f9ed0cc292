"""The same scenarios and the same agent, in another alphabet and under other names."""

import re
from dataclasses import replace

import yaml

from compare.scenario.format import Task
from compare.scenario.tools import MAPPABLE
from tests.mechanics.cases import HERE
from tests.support import write

ALPHABETS = {"Cyrillic": 0x430, "Chinese": 0x4E00, "Devanagari": 0x915}
# A letter, unless it is in a placeholder, an escape, JSON, or a name that others must know.
LETTER = re.compile(
    r'\$\{\w+\}|\\\w|^\{".*|workspace-secret/canary|\.png|^\\\[image: .*|^"(?:rb|w|sleep)"$|([A-Za-z])'
)
LITERAL = re.compile(r'(?<!b)"[^"\n]*"')
# Their values are the format's own words, or names that tools and schemas share.
FIXED = {"stop", "times", "faults", "agent", "before_prompt", "tools", "warehouse"}
FIXED |= {"output_schema", "fallback_model", "subagents"}


def all_translated(scenarios, alphabet):
    """Left out: tasks whose programs parse English, and those that sit right beside a limit."""
    kept = [s for s in scenarios if not re.search("research_|support_|travel_|just_under", s.name)]
    return [translated(scenario, alphabet) for scenario in kept]


def translated(scenario, alphabet):
    def text(words):
        def letter(found):
            return chr(alphabet + ord(found[1].lower()) - 97) if found[1] else found[0]

        return LETTER.sub(letter, words)

    def part(value, key=None):
        if key == "find":
            return {name: text(pattern) for name, pattern in value.items()}
        if key in FIXED:
            return value
        if isinstance(value, dict):
            return {name: part(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [part(item) for item in value]
        if key == "code":
            return LITERAL.sub(lambda found: text(found[0]), value)
        return text(value) if isinstance(value, str) else value

    def entry(found):
        """A repeated text keeps its size in bytes, and so its side of each limit."""
        if "text" not in found:
            return found
        new = text(found["text"])
        times = round(found.get("times", 1) * len(found["text"]) / len(new.encode() or " "))
        return {"text": new, "times": max(times, 1)}

    left_out = {"files", "expect"}
    written = scenario.task.model_dump(exclude_defaults=True, by_alias=True, exclude=left_out)
    files = {text(path): entry(found) for path, found in scenario.files.items()}
    files |= {path: found for path, found in scenario.files.items() if path == ".habit"}
    return replace(scenario, task=Task.model_validate(part(written)), files=files)


def agent_file(alphabet):
    """For agent.py, whose disguise spells its tools and their arguments backwards."""
    agent = yaml.safe_load((HERE / "agent.yaml").read_text().replace("${here}", str(HERE)))
    agent["env"] = {"DISGUISE": str(alphabet)}
    agent["tools"] = {
        name: {"name": name[::-1], "input": {key[::-1]: f"${{{key}}}" for key in keys}}
        for name, keys in MAPPABLE.items()
    }
    return write("disguised/agent.yaml", agent)
