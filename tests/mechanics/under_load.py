"""Count the verdicts on back-off on a busy machine: `python -m tests.mechanics.under_load 4`.

The argument is the number of busy processes for each core. As it measures timing, it is no test.
"""

import os
import subprocess
import sys
import tempfile
from collections import Counter

import compare
from tests.mechanics import cases
from tests.support import verdicts

HABITS = ("hasty", "careful", "jitters")
REPEATS = 25


def main():
    named = compare.load_scenarios(["overload", "overload_once"])
    scenarios = [cases.with_habit(scenario, habit) for scenario in named for habit in HABITS]
    count = int(sys.argv[1]) * os.cpu_count()
    busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        with tempfile.TemporaryDirectory() as out:
            run = compare.run(scenarios, [cases.HERE / "agent.yaml"], repeat=REPEATS, out=out)
            found = Counter((t.scenario, verdicts(t).get("overload", "none")) for t in run.trials)
    finally:
        for process in busy:
            process.kill()
    for (scenario, verdict), times in sorted(found.items()):
        print(f"{scenario:24} {verdict:9} {times} of {REPEATS}")


if __name__ == "__main__":
    main()
