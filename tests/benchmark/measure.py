"""Time the product beside the bare script, and on large inputs. `make bench` runs it all.

python -m tests.benchmark.measure [tasks] [commands] [large] [steady]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import psutil
import yaml

import compare
from tests.benchmark.bare import PROMPT
from tests.upstream import Upstream, call, say

COMMAND = [sys.executable, "-m", "compare"]
NOTES = {f"note{n}.md": f"Note {n} says that the count is {n}." for n in range(3)}
NUMBERS = count()


def seconds(command, env=None):
    began = time.perf_counter()
    subprocess.run(command, env=env, check=True, capture_output=True)
    return time.perf_counter() - began


def peak_mb(command, env=None):
    """Proportional set size over all processes. Sampling costs time, so this is its own run."""
    process = psutil.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        total = 0
        with suppress(psutil.Error):
            for member in (process, *process.children(recursive=True)):
                with suppress(psutil.Error):
                    total += member.memory_full_info().pss
        peak = max(peak, total)
        time.sleep(0.03)
    return peak / 1e6


def scenarios(n, **keys):
    folder = Path(f"scenarios{next(NUMBERS)}")
    folder.mkdir()
    script = [*({"call": {"read_file": {"path": name}}} for name in NOTES), {"say": "Done."}]
    text = yaml.safe_dump({"prompt": PROMPT, "files": NOTES, "script": script} | keys)
    for index in range(n):
        (folder / f"task{index}.yaml").write_text(text)
    return str(folder)


def tasks():
    def instant(body):
        turn = sum(message["role"] == "assistant" for message in body["messages"])
        return call(body, "read_file", path=f"note{turn}.md") if turn < 3 else say("Done.")

    Path("workspace").mkdir()
    for name, text in NOTES.items():
        Path("workspace", name).write_text(text)
    with Upstream(instant) as server, tempfile.TemporaryDirectory() as home:
        env = {"PATH": os.environ["PATH"], "HOME": home, **server.env}
        for n, rounds in ((1, 11), (40, 5)):
            bare = [sys.executable, str(Path(__file__).with_name("bare.py")), str(n), "workspace"]
            ours = [*COMMAND, "run", scenarios(n)]
            pairs = [(seconds(bare, env), seconds(ours, env)) for _ in range(rounds)]
            base, product = (statistics.median(times) for times in zip(*pairs, strict=True))
            pss = f"{peak_mb(bare, env):.0f} MB against {peak_mb(ours, env):.0f} MB"
            print(
                f"{n} tasks: bare {base:.2f} s, ours {product:.2f} s ({product / base:.2f}); {pss}"
            )


def commands():
    print(f"the bundled set: {statistics.median(seconds(COMMAND) for _ in range(3)):.1f} s")
    views = ["diff context_overflow", "diff overload --request 1", "report", "talk"]
    rest = ["script overload --agent sdk", "export --out exported"]
    for words in ["--help", "list", "check", *views, *rest]:
        median = statistics.median(seconds([*COMMAND, *words.split()]) for _ in range(7))
        print(f"{words}: {median:.2f} s")
    print(f"report.html: {os.path.getsize('report.html') / 1e6:.2f} MB")


def long_trial(turns):
    read = {"call": {"read_file": {"path": "note0.md"}}, "times": turns - 1}
    return scenarios(
        1, script=[read, {"say": "Done."}], limits={"max_turns": turns, "seconds": 600}
    )


def large_result(size):
    files = {
        **NOTES,
        "note0.md": {
            "text": "Fifty bytes of a log, written again and again....\n",
            "times": size // 50,
        },
    }
    return scenarios(1, files=files, limits={"context_window": 10**7})


def many_files(n):
    folder = scenarios(1, workspace="files")
    for index in range(n):
        path = Path(folder, "files", f"folder{index % 40}", f"file{index}.txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"File {index}.\n" * 100)
    return folder


def large():
    kinds = {"scenarios": (scenarios, 200), "turns": (long_trial, 300)}
    kinds |= {"bytes in a result": (large_result, 5_000_000), "files": (many_files, 2000)}
    for name, (make, size) in kinds.items():
        for n in (size // 10, size):
            folder = make(n)
            times = {"run": seconds([*COMMAND, "run", folder])}
            began = time.perf_counter()
            run = compare.open_run()
            assert all(trial.outcome == "passed" and run.record(trial) for trial in run.trials)
            times["Python API, reading all"] = time.perf_counter() - began
            for words in (f"check {folder}", "diff task0", "report", "talk", "export --out e"):
                times[words.split()[0]] = seconds([*COMMAND, *words.split()])
            disk = sum(path.stat().st_size for path in run.folder.rglob("*") if path.is_file())
            shown = ", ".join(f"{what} {took:.2f} s" for what, took in times.items())
            print(f"{n:,} {name}: {shown}; {disk / 1e6:.1f} MB on disk")


def steady(rounds=3):
    """The bundled set, with a busy process for each core beside it."""
    hogs = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count())
    ]
    seen = {}
    try:
        for _ in range(rounds):
            ran = subprocess.run([*COMMAND, "--format", "json"], check=True, capture_output=True)
            for trial in json.loads(ran.stdout)["trials"]:
                verdicts = {name: found["verdict"] for name, found in trial["mechanics"].items()}
                result = json.dumps([trial["outcome"], trial["reason"], trial["turns"], verdicts])
                seen.setdefault((trial["scenario"], trial["agent"]), set()).add(result)
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    varying = {key: results for key, results in seen.items() if len(results) > 1}
    print(f"{rounds} runs under load: {len(varying)} of {len(seen)} trials varied. {varying or ''}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (tasks, commands, large, steady)}
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in sys.argv[1:] or parts:
            parts[name]()
