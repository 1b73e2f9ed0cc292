"""What the machine can do to a run. Each ends clearly, with nothing lost and nothing left running."""

import os
import random
import shlex
import subprocess
import time
from pathlib import Path

import psutil
import pytest

import compare
from tests.support import ANSWER, COMMAND, READ, clean_env, cli, running_in, scenario, wait_for

pytestmark = pytest.mark.slow

AS_USER = ["unshare", "--user", "--map-user=1000", "--map-group=1000"]
SLEEP = {"call": {"run_python": {"code": "import time; open('began', 'w'); time.sleep(600)"}}}
needs_namespaces = pytest.mark.skipif(
    subprocess.run("unshare -rm true", shell=True, capture_output=True).returncode != 0,
    reason="needs user namespaces",
)


@pytest.fixture
def scratch(tmp_path):
    """Where runs keep their trials. It must end empty, and with no process in it."""
    (folder := tmp_path / "scratch").mkdir()
    yield folder
    wait_for(lambda: not running_in(folder) and not list(folder.iterdir()), 15)


def start(scratch, *words, **more):
    env = clean_env(TMPDIR=str(scratch), HANDROLLED_SANDBOX=os.getenv("HANDROLLED_SANDBOX", ""))
    return subprocess.Popen([*COMMAND, "run", *map(str, words)], env=env, **more)


def stored():
    return {path: path.read_bytes() for path in Path("out").glob("trials/*/*.jsonl")}


def test_kills_at_random_moments_lose_nothing(scratch):
    words = [*(scenario(f"s{n}") for n in range(16)), "--out", "out"]
    pick = random.Random(1)
    kept = {}
    for _ in range(5):
        process = start(scratch, *words, *["--resume"] * Path("out/run.json").exists())
        wait_for(Path("out/run.json").exists)
        time.sleep(pick.uniform(0.3, 1.6))
        process.kill()
        process.wait()
        assert stored().items() >= kept.items()
        kept = stored()
    cli("run", *words, "--resume")
    assert stored().items() >= kept.items()
    assert [trial.outcome for trial in compare.open_run("out").trials] == ["passed"] * 32


def test_a_kill_ends_code_that_is_running(scratch, back_end):
    process = start(scratch, scenario(script=[SLEEP]))
    wait_for(lambda: len(list(scratch.glob("*/*/workspace/began"))) == 2)
    process.kill()
    process.wait()
    wait_for(lambda: not running_in(scratch), 15)


def test_a_hang_and_a_slow_pattern_cost_no_other_trial(scratch):
    slow = ANSWER | {"find": {"cost": "^(a|aa)+$"}}
    paths = [
        scenario("hangs", script=[SLEEP], limits={"seconds": 3}),
        scenario("slow_find", files={"notes.md": "a" * 80 + "!"}, script=[READ, slow]),
        scenario(
            "slow_check", script=[{"say": "a" * 80 + "!"}], expect={"answer_matches": "^(a|aa)+$"}
        ),
        scenario("fine"),
    ]
    ran = cli("run", *paths, "--agents", "handrolled", env={"TMPDIR": str(scratch)}, status=3)
    assert [trial.outcome for trial in compare.open_run().trials] == [
        "timeout",
        "error",
        "error",
        "passed",
    ]
    assert "The pattern '^(a|aa)+$' ran for over 2 s" in ran.stdout


def test_two_runs_at_once_get_a_folder_each_and_never_share_one(scratch):
    for process in [start(scratch, "tool_dispatch") for _ in range(2)]:
        assert process.wait() == 0
    assert [
        len(compare.open_run(path.parent).trials) for path in Path("runs").glob("*/run.json")
    ] == [2, 2]
    words = [scenario(script=[SLEEP]), "--out", "out"]
    first = start(scratch, *words)
    wait_for(Path("out/run.json").exists)
    assert "Another run is using out" in cli("run", *words, "--resume", status=2).stderr
    first.terminate()
    assert first.wait() == 130


def test_a_closed_pipe_is_no_error(scratch):
    read, closed = os.pipe()
    os.close(read)
    assert (
        start(scratch, "tool_dispatch", "--junit", "j.xml", stdout=closed, stderr=closed).wait()
        == 0
    )
    listing = subprocess.run([*COMMAND, "list"], stdout=closed, stderr=subprocess.PIPE)
    os.close(closed)
    assert (listing.returncode, listing.stderr) == (0, b"")
    assert len(compare.open_run().trials) == 2 and Path("j.xml").exists()


@needs_namespaces
def test_a_full_disk_keeps_what_was_stored_and_resumes(scratch):
    words = ["run", *(str(scenario(f"s{n}")) for n in range(30)), "--agents", "handrolled"]
    Path("small").mkdir()
    script = (
        'mount -t tmpfs -o size=100k none small; "$@"; status=$?; cp -r small/out out; exit $status'
    )
    before = ["unshare", "-rm", "sh", "-c", script, "sh"]
    ran = cli(*words, "--out", "small/out", before=before, env={"TMPDIR": str(scratch)}, status=3)
    assert "No space left on device" in ran.stderr and "--resume" in ran.stderr
    assert 0 < len(compare.open_run("out").trials) == len(stored()) < 30
    cli(*words, "--out", "out", "--resume")
    assert len(compare.open_run("out").trials) == 30


@needs_namespaces
def test_a_full_temporary_folder_is_the_workbenchs_error_not_the_agents():
    Path("small").mkdir()
    before = [
        "unshare",
        "-rm",
        "sh",
        "-c",
        'mount -t tmpfs -o size=100k none small; exec "$@"',
        "sh",
    ]
    big = scenario(files={"big": {"text": "x", "times": 10**6}})
    ran = cli("run", big, before=before, env={"TMPDIR": str(Path("small").resolve())}, status=3)
    assert "No space left on device" in ran.stdout
    assert {trial.outcome for trial in compare.open_run().trials} == {"error"}


@needs_namespaces
def test_a_trial_that_fills_the_disk_fails_no_other():
    fill = "import time\ntry: open('hog', 'wb').write(bytes(10**8))\nfinally: time.sleep(2)"
    wait = {"call": {"run_python": {"code": "import time; time.sleep(1)"}}}
    save = {"call": {"write_file": {"path": "out.txt", "content": "word " * 9000}}}
    paths = [
        scenario("hog", script=[{"call": {"run_python": {"code": fill}}}, READ, ANSWER]),
        scenario(
            script=[wait, save, {"say": "."}], expect={"files": {"out.txt": {"contains": "word"}}}
        ),
    ]
    Path("small").mkdir()
    before = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=8m none small; exec "$@"', "sh"]
    env = {"TMPDIR": str(Path("small").resolve())}
    cli("run", *paths, "--agents", "handrolled", before=before, env=env)
    assert [trial.outcome for trial in compare.open_run().trials] == ["passed"] * 2


@needs_namespaces
def test_a_user_who_is_not_root_in_a_read_only_folder(scratch, back_end, tmp_path):
    Path("locked").mkdir(0o555)
    locks = {"call": {"run_python": {"code": "import os; os.mkdir('shut', 0); print('cost 4200')"}}}
    path = scenario(script=[locks, ANSWER]).resolve()
    env = {"TMPDIR": str(scratch), "HANDROLLED_SANDBOX": back_end}
    before = [*AS_USER, "sh", "-c", f'cd {shlex.quote(str(tmp_path))}/locked; exec "$@"', "sh"]
    assert "Choose another --out" in cli("run", path, before=before, env=env, status=2).stderr
    cli("run", path, "--out", "../out", before=before, env=env)
    assert [trial.outcome for trial in compare.open_run("out").trials] == ["passed"] * 2
    assert (
        "Cannot write report.html"
        in cli("report", "--run", "../out", before=before, status=2).stderr
    )


def test_whatever_code_leaves_in_the_workspace_is_recorded_and_removed(scratch):
    code = """import os
open(b"not-utf8-\\xff", "w"); os.mkfifo("pipe"); open("sparse", "w").truncate(400_000_000)
for _ in range(1500): os.mkdir("d"); os.chdir("d")
print("cost 4200")"""
    script = [{"call": {"run_python": {"code": code}}}, {"call": {"list_files": {}}}, ANSWER]
    cli("run", scenario(script=script), env={"TMPDIR": str(scratch)})
    assert [trial.outcome for trial in compare.open_run().trials] == ["passed"] * 2
    assert "sparse: both left the same" in cli("diff", "pilot").stdout
    cli("report")


def test_a_supervisor_that_is_killed_is_the_workbenchs_error(scratch):
    process = start(scratch, scenario(script=[SLEEP]), "tool_dispatch", "--agents", "handrolled")
    wait_for(
        lambda: (
            list(scratch.glob("*/*/workspace/began"))
            and list(Path("runs").glob("*/trials/*/*.jsonl"))
        )
    )
    (worker,) = (p for p in psutil.Process(process.pid).children() if "-Pm" in p.cmdline())
    for supervisor in worker.children():
        supervisor.kill()
    assert process.wait() == 3
    assert [trial.outcome for trial in compare.open_run().trials] == ["error", "passed"]
