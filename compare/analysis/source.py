"""Count lines of logic: the rule behind the 81, and behind each upgrade's figure."""

import ast


def logic_lines(text: str) -> int:
    """Lines that are not blank, a comment or a docstring. Imports count."""
    docstrings: set[int] = set()
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            docstrings.update(range(node.lineno, (node.end_lineno or node.lineno) + 1))
    lines = (line.strip() for n, line in enumerate(text.splitlines(), 1) if n not in docstrings)
    return sum(1 for line in lines if line and not line.startswith("#"))
