"""How far the scripted API is from real exchanges."""

from statistics import median, quantiles

from compare.analysis.calibration import Calibration
from compare.views import text
from compare.views.sheet import Sheet
from compare.views.terminal.screen import Screen
from compare.views.terminal.table import table_of


def render(result: Calibration, width: int) -> str:
    screen = Screen(width)
    screen.line(f"Our token estimates, against {text.counted(result.exchanges, 'real exchange')}")
    headers = ["count", "median error", "9 in 10 within", "bias", "of"]
    rows = [row(group, errors) for group, errors in sorted(result.errors.items())]
    screen.show(table_of(Sheet("", headers, rows, range(4)), width))
    screen.line()
    screen.line(
        f"Of {result.accepted} that the API accepted, we refuse {len(result.wrongly_refused)}."
    )
    for where in result.wrongly_refused:
        screen.line(f"  {where}")
    screen.line(f"Of {result.refused} that got a 400, we accept {len(result.wrongly_accepted)}.")
    for where in result.wrongly_accepted:
        screen.line(f"  {where}")
    return screen.result()


def row(group: str, errors: list[float]) -> list[str]:
    sizes = [abs(error) for error in errors]
    ninth_decile = quantiles(sizes, n=10, method="inclusive")[-1] if len(sizes) > 1 else sizes[0]
    figures = [f"{median(sizes):.1%}", f"{ninth_decile:.1%}", f"{median(errors):+.1%}"]
    return [str(len(errors)), *figures, group]
