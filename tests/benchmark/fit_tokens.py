"""Fit the rates in compare/api/tokens.py: python -m tests.benchmark.fit_tokens RECORDINGS"""

import sys
from pathlib import Path

from scipy.optimize import least_squares

from compare.analysis import calibration
from compare.api.decode import Decoder
from compare.api.tokens import RATES
from compare.api.usage import tokens_in


def usable(recording):
    groups = calibration.groups_of(recording, Decoder().request(recording.body))
    is_text = groups[0] in (calibration.PROMPTS, "smaller prompts")
    return recording.usage and is_text and not calibration.is_held_out(recording)


def misses(rates, recordings):
    vars(RATES).update(zip(vars(RATES), rates, strict=True))
    pairs = [(Decoder().request(r.body).size, tokens_in(r.usage).prompt) for r in recordings]
    return [(estimate - real) / max(real, 100) for estimate, real in pairs]


if __name__ == "__main__":
    recordings = list(filter(usable, calibration.load(Path(sys.argv[1]))))
    start = list(vars(RATES).values())
    # The steps are large because estimates are whole numbers, and the loss forgives edited data.
    fit = least_squares(
        misses, start, args=(recordings,), diff_step=0.3, loss="soft_l1", f_scale=0.02
    )
    print(
        len(recordings),
        {name: round(float(n), 2) for name, n in zip(vars(RATES), fit.x, strict=True)},
    )
