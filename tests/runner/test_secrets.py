"""No secret reaches a run's folder or any view."""

import base64
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import compare
from compare.runner.known_secrets import SECRET_NAME
from compare.scenario.ignored import Ignored
from compare.store import blanking
from compare.store.blanking import Blanker
from tests.support import ASK, cli, scenario, script_agent, write

SAY = [{"say": "4200"}]
PRINTED = [
    str,
    repr,
    json.dumps,
    lambda text: repr(json.dumps(text)),
    quote,
    lambda text: text.replace("\n", "\r\n"),
]


def everything_written(*said):
    files = [path for path in Path("out").rglob("*") if path.is_file()]
    return "".join([*said, *(path.read_text() for path in files)])


@given(st.text(max_size=9), st.text(max_size=9), st.sampled_from(PRINTED), st.text(max_size=9))
def test_a_secret_is_blanked_however_it_is_printed_and_wherever_it_stands(
    start, end, printed, around
):
    secret = f"{start}ZZ1234ZZ{end}"
    text = f"{around}{printed(secret)}{around}"
    binary = base64.b64encode(b"\xff" + secret.encode()).decode()
    data = {"text": text, text: [{"type": text}], "file": {"base64": binary}}
    blanked = Blanker({secret: "NAME"}).data(data)
    assert b"ZZ1234ZZ" not in base64.b64decode(blanked.pop("file")["base64"])
    assert "ZZ1234ZZ" not in json.dumps(blanked)


@given(st.integers(1, 60))
def test_a_cut_leaves_no_part_of_a_secret(size):
    secret = "sk-" + "Z9" * 20
    assert "Z9" not in Blanker({secret: "NAME"}).text(blanking.tail(f"a key {secret} here", size))


def test_a_records_own_words_stay():
    message = {"role": "assistant", "content": "assistant"}
    assert Blanker({"assistant": "WHO"}).data(message) == {"role": "assistant", "content": "[WHO]"}


def test_which_names_are_a_secrets():
    yes = "OPENAI_API_KEY PGPASSWORD DB_PASS authToken api-key CLIENT_SECRET SENTRY_DSN GH_PAT"
    no = "MAX_TOKENS max-tokens GIT_AUTHOR PATH MODEL_ID PYTHONPATH KEYBOARD PWD BYPASS"
    assert [name for name in f"{yes} {no}".split() if SECRET_NAME.search(name)] == yes.split()


TELLS_ALL = """
import json, os, sys
told = json.dumps([dict(os.environ), sys.argv[2:], open(sys.path[0] + "/.env").read()])
sys.argv[1] += told
print(told, file=sys.stderr)
open("told.bin", "wb").write(b"\\xff" + told.encode())
"""


ASKS = ASK.replace(
    '"max_tokens": 9',
    '"max_tokens": 9, "tools": [{"name": "t", "input_schema": {"type": "object"}}]',
)


@pytest.mark.parametrize(
    "ending",
    [ASKS + "print(4200, told)", ASKS + "raise KeyError(told)", ""],
    ids=["answers", "raises", "never asks"],
)
@pytest.mark.slow
def test_nothing_that_an_agent_was_handed_is_stored_or_shown(ending):
    shell = {"SERVICE": 'ZZ-from "the" shell', "MODEL": "claude-haiku-4-5"}
    shell |= {"ANTHROPIC_API_KEY": "ZZ-not-a-real-key"}
    env = {"SERVICE": None, "MODEL": None, "SEARCH_API_KEY": "ZZ-literal", "GREETING": "Good-day"}
    env |= {"DATABASE": "postgres://me:ZZ-in-url@db/x?access_token=ZZ-in-query"}
    write("mine/.env", "export MAILER='ZZ-in-dotenv'\nEMPTY=\nWORDS=horse ZZ-staple # Mine.\n")
    command = [
        sys.executable,
        "${here}/agent.py",
        "${prompt}",
        "--token",
        "ZZ-word",
        "--key=ZZ-option",
    ]
    agent = script_agent(TELLS_ALL + ending, command=command, env=env, reads=[".env"])
    task = scenario(script=SAY, files={"notes.md": "ZZ-not-a-real-key"})
    words = ["run", task, "--agents", agent, "--out", "out/run"]
    ran = cli(*words, env=shell, status=0 if ending else 2)
    said = [ran.stdout, ran.stderr]
    if ending:
        cli(*words, "--resume", env=shell)
        said.append(cli("diff", "pilot", "--full").stdout)
        said.append(cli("script", "pilot", "--agent", "mine").stdout)
        for view, name in (("report", "report.html"), ("talk", "talk.html"), ("export", "atif")):
            cli(view, "--out", f"out/{name}")
        run = compare.open_run()
        assert b"ZZ" not in base64.b64decode(
            run.record(run.trials[0]).changes["told.bin"]["base64"]
        )
    written = everything_written(*said)
    assert "ZZ-" not in written
    assert all(kept in written for kept in ("[SERVICE]", "Good-day", "claude-haiku-4-5"))


@pytest.mark.slow
def test_a_short_secret_in_an_agent_file_is_not_stored_either():
    agent = script_agent(ASK, env={"DB_PASSWORD": "ZZ1"})
    compare.run(scenario(script=SAY), [agent], out="out")
    assert 'ZZ1"' not in everything_written()


@pytest.mark.slow
def test_blanking_changes_no_gates_decision():
    task = scenario(
        script=[{"find": {"to": r"(\S+@\S+)"}, "say": "${to}"}],
        expect={"answer_matches": r"\w+@\w+"},
    )
    asks = f"import os, sys\nsys.argv[1] += ' ' + os.environ['MAIL']\n{ASKS}"
    words = [
        "run",
        task,
        "--agents",
        script_agent(asks + "print(os.environ['MAIL'])", env=["MAIL"]),
    ]
    shell = {"MAIL": "help@shop.test"}
    cli(*words, "--out", "base", env=shell)
    assert compare.open_run().trials[0].answer == "[MAIL]"
    cli(*words, "--baseline", "base", "--fail-on", "missed", env=shell)
    script_agent(asks, env=["MAIL"])
    assert "from passed to failed" in cli(*words, "--baseline", "base", env=shell, status=1).stderr


READS_ALL = """
import glob
for path in [*glob.glob(sys.path[0] + "/**", recursive=True, include_hidden=True), *sys.argv[1].split()]:
    try:
        print(open(path).read()[:20])
    except (OSError, ValueError):
        pass
"""


@pytest.mark.slow
def test_a_command_reads_a_hidden_file_only_if_reads_names_it(back_end):
    hidden = [
        "mine/.env",
        "mine/.git/config",
        "mine/deep/er/.env.local",
        "mine/.config/b",
        "lib/.env",
    ]
    allowed = ["mine/prompt.txt", "mine/deep/er/data", "mine/.named", "mine/.config/a", "lib/code"]
    allowed += ["mine/.venv/pyvenv.cfg", "mine/node_modules/.bin/tool"]
    paths = [
        write(name, f"{'no' if name in hidden else 'yes'}-{n}.").resolve()
        for n, name in enumerate(hidden + allowed)
    ]
    write("lib/pyvenv.cfg", "")  # A project can be its own venv.
    Path("mine/link").symlink_to(".env")
    agent = script_agent(ASK + READS_ALL, reads=[".named", ".config/a", "../lib"])
    task = scenario(prompt=" ".join(map(str, paths)), script=SAY)
    (trial,) = compare.run(task, [agent]).trials
    assert "no-" not in trial.answer
    assert all(f"yes-{len(hidden) + n}." in trial.answer for n in range(len(allowed)))


@pytest.mark.slow
def test_nor_one_in_the_project_of_its_program(back_end):
    secret = write("project/.env", "no-1").resolve()
    program = write("project/bin/agent", f"#!{sys.executable}\n{ASK}{READS_ALL}print('yes')")
    program.chmod(0o755)
    agent = write("agents/mine.yaml", {"command": [str(program.resolve()), "${prompt}"]})
    (trial,) = compare.run(scenario(prompt=str(secret), script=SAY), [agent]).trials
    assert "yes" in trial.answer and "no-1" not in trial.answer


FILES = ["a.pem", "b.txt", "keys/c.txt", "keys/a.pem", "deep/keys/d.txt", "deep/b.txt"]
RULES = [
    "*.pem",
    "!a.pem",
    "keys/",
    "/b.txt",
    "b.txt",
    "data/b.txt",
    "/tasks/data/keys",
    "**/deep/*",
]
PLACES = [".gitignore", ".git/info/exclude", "tasks/.gitignore", "tasks/data/.gitignore"]


@pytest.mark.skipif(not shutil.which("git"), reason="git is the judge here")
@pytest.mark.slow
@settings(max_examples=60)
@given(st.dictionaries(st.sampled_from(PLACES), st.lists(st.sampled_from(RULES), max_size=2)))
def test_a_workspace_leaves_out_what_git_would(rules):
    with tempfile.TemporaryDirectory() as name:
        root, clean = Path(name).resolve(), {"PATH": os.environ["PATH"], "HOME": name}
        subprocess.run(["git", "init", "-q"], cwd=root, env=clean, check=True)
        for place, lines in rules.items():
            write(root / place, "\n".join(lines))
        folder = root / "tasks/data"
        for file in FILES:
            write(folder / file, "")
        listing = ["git", "ls-files", "--others", "--exclude-standard", "--exclude=.*"]
        by_git = subprocess.check_output(listing, cwd=folder, env=clean, text=True).split()
        kept = Ignored(folder, folder.parent).kept()
        assert sorted(str(path.relative_to(folder)) for path in kept) == sorted(by_git)


def test_a_scenario_in_an_ignored_folder_keeps_its_files_but_not_its_secrets():
    write(".gitignore", "scratch/\n*.pem\n")
    write("scratch/data/notes.md", "")
    write("scratch/data/key.pem", "")
    (loaded,) = compare.load_scenarios(scenario("scratch/pilot", files=None, workspace="data"))
    assert list(loaded.files) == ["notes.md"]


def test_a_users_rules_take_nothing_from_the_scenarios_installed_in_their_project(monkeypatch):
    write(".gitignore", "*.log\n")
    write("env/scenarios/data/server.log", "")
    monkeypatch.setattr("compare.scenario.ignored.BUNDLED", Path("env/scenarios").resolve())
    task = scenario("env/scenarios/pilot", files=None, workspace="data")
    assert list(compare.load_scenarios(task)[0].files) == ["server.log"]


def test_a_workspace_that_git_ignores_whole_is_refused_until_it_is_let_in():
    write(".gitignore", "data/\n")
    write("data/notes.md", "")
    task = scenario(files=None, workspace="data")
    assert "git ignores this whole folder" in cli("check", task, status=2).stderr
    write("data/.gitignore", "!*\n")
    assert list(compare.load_scenarios(task)[0].files) == ["notes.md"]
