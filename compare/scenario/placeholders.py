"""${name} in scenarios and agent files."""

import re
from collections.abc import Mapping
from typing import Any

from compare.api.raw import compact, map_text

PLACEHOLDER = re.compile(r"\$\{(\w+)\}")
DOLLAR = "${$}"  # Stands for a plain $, so that ${$}{name} gives ${name}.


def names_in(value: Any) -> list[str]:
    return list(dict.fromkeys(PLACEHOLDER.findall(compact(value))))


def is_one(value: Any) -> bool:
    """Whether the value is a single ${name}, and nothing else."""
    return isinstance(value, str) and PLACEHOLDER.fullmatch(value) is not None


def fill(value: Any, values: Mapping[str, object]) -> Any:
    """Replace each known ${name}, at any depth, in one pass. Other `$` signs are text."""

    def value_for(found: re.Match[str]) -> str:
        return str(values.get(found[1], found[0]))

    def filled(text: str) -> str:
        return "$".join(PLACEHOLDER.sub(value_for, part) for part in text.split(DOLLAR))

    return map_text(value, filled)


def unfill(template: Any, value: Any) -> dict[str, Any] | None:
    """The values that would fill `template` to give `value`, or None if there are none."""
    if isinstance(template, list) and isinstance(value, list):
        return unfill(dict(enumerate(template)), dict(enumerate(value)))
    if isinstance(template, dict) and isinstance(value, dict):
        values: dict[str, Any] = {}
        for key in template.keys() & value.keys():
            found = unfill(template[key], value[key])
            if found is None:
                return None
            values |= found
        return values
    if not isinstance(template, str):
        return {} if template == value else None
    if whole := PLACEHOLDER.fullmatch(template):
        return {whole[1]: value}
    parts = PLACEHOLDER.split(template)  # Fixed text and names take turns.
    fixed = [re.escape(text.replace(DOLLAR, "$")) for text in parts[::2]]
    match = re.fullmatch("(.*?)".join(fixed), str(value), re.DOTALL)
    return dict(zip(parts[1::2], match.groups(), strict=True)) if match else None


def escape(text: str) -> str:
    """Text that `fill` turns back into this text."""
    return re.sub(r"\$(?=\{(\w+|\$)\})", DOLLAR, text)


def how_to_escape(name: str) -> str:
    return f"To keep it as text, write {DOLLAR}{{{name}}}."
