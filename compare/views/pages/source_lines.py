"""Find lines in an agent's source, for the talk to show."""

import ast
from functools import cache

from compare.store.setup import Listing


def heart_of(listing: Listing) -> list[int]:
    """The lines of its longest function."""
    nodes = ast.walk(ast.parse(listing.text))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    spans = [list(range(each.lineno, (each.end_lineno or 0) + 1)) for each in functions]
    return max(spans, key=len)


def first_lines(lines: list[int], listing: Listing) -> list[int]:
    """A statement that takes several lines is lit on its first."""
    return [line for line in lines if line in statement_starts(listing.text)]


@cache
def statement_starts(source: str) -> set[int]:
    nodes = ast.walk(ast.parse(source))
    return {node.lineno for node in nodes if isinstance(node, ast.stmt | ast.ExceptHandler)}
