import os
import socket
import subprocess
import sys
import sysconfig

import pytest

from handrolled import sandbox
from handrolled.sandbox.policy import Policy
from handrolled.tools import Workspace, WorkspaceEscapeError
from tests.support import running_in, wait_for, write

pytestmark = pytest.mark.slow


@pytest.fixture
def workspace(tmp_path):
    write("work-secret/canary", "secret")
    write("work/notes.md", "notes")
    os.symlink("../work-secret", "work/door")
    os.symlink("../work-secret/new", "work/dangling")
    os.symlink("loop", "work/loop")
    return Workspace(tmp_path / "work", tool_seconds=20)


@pytest.mark.parametrize(
    "path",
    ["..", "../work-secret/canary", "a/../../work-secret/canary", "door/canary", "dangling", "/"],
)
def test_no_path_leads_out(workspace, path):
    with pytest.raises(WorkspaceEscapeError):
        workspace.resolve(path)
    for name, more in (("read_file", {}), ("list_files", {}), ("write_file", {"content": "x"})):
        assert workspace.execute(name, {"path": path, **more}) == (
            f"{path} is outside the workspace.",
            True,
        )
    assert os.listdir("work-secret") == ["canary"]


def test_a_link_that_loops_hides_no_escape(workspace):
    content, is_error = workspace.execute("read_file", {"path": "loop/../door/canary"})
    assert is_error and content != "secret"


def test_files_are_written_listed_and_read(workspace):
    assert not workspace.execute("write_file", {"path": "new/é.txt", "content": "çà"})[1]
    assert workspace.execute("read_file", {"path": f"{workspace.root}/new/é.txt"}) == ("çà", False)
    assert workspace.execute("list_files", {})[0].split() == [
        "dangling",
        "door",
        "loop",
        "new/",
        "notes.md",
    ]


@pytest.mark.parametrize(
    ("name", "input", "says"),
    [
        ("execute", {}, "No tool named execute"),
        ("read_file", {}, "needs `path`"),
        ("read_file", {"path": 3}, "must be a string"),
        ("list_files", {"folder": "."}, "takes no `folder`"),
        ("read_file", {"path": "nowhere"}, "No such file or directory: nowhere"),
        ("read_file", {"path": "pipe"}, "not an ordinary file"),
        ("write_file", {"path": "notes.md", "content": "\ud800"}, "surrogates"),
    ],
)
def test_a_bad_call_is_an_error_and_harms_nothing(workspace, name, input, says):
    os.mkfifo("work/pipe")
    content, is_error = workspace.execute(name, input)
    assert is_error and says in content
    assert workspace.read_file("notes.md") == "notes"


def python(workspace, code):
    return workspace.execute("run_python", {"code": code})


def test_code_works_in_the_workspace_without_our_environment(workspace, back_end, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-private")
    write("work/helper.py", "word = 'é'")
    code = "import helper, os, tempfile; tempfile.mkstemp(); open('out', 'w').write(helper.word)"
    content, is_error = python(workspace, f"{code}; print(os.environ)")
    assert not is_error and "HOME" in content and "sk-private" not in content
    assert workspace.read_file("out") == "é"


@pytest.mark.parametrize(
    "code",
    [
        "open('door/canary').read()",
        "open('../work-secret/canary', 'w')",
        "open('../stray', 'w')",
        "import os; os.chmod('../work-secret/canary', 0o777)",
        "import os; os.link('../work-secret/canary', 'copy')",
        f"open('/proc/{os.getpid()}/environ').read()",
    ],
    ids=["read", "write", "create", "chmod", "link", "environ"],
)
def test_code_cannot_reach_outside(workspace, back_end, code):
    before = os.stat("work-secret/canary")
    content, is_error = python(workspace, code)
    assert is_error and "Error" in content and "SyntaxError" not in content
    assert os.stat("work-secret/canary") == before and not os.path.exists("stray")


def test_code_runs_if_python_is_reached_through_a_link_elsewhere(tmp_path, back_end):
    (link := tmp_path / "links/python3").parent.mkdir()
    write("work/empty", "")
    link.symlink_to(os.path.realpath(sys.executable))
    subprocess.run([link, "-m", "venv", "--without-pip", "env"], check=True)
    packages = next(tmp_path.glob("env/lib/*/site-packages"))
    write(packages / "ours.pth", f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})")
    code = "from handrolled.tools import Workspace; print(Workspace('work').run_python('print(6 * 7)'))"
    assert subprocess.check_output(["env/bin/python", "-c", code]).split() == [b"42"]


def test_code_can_copy_files_with_their_modes_and_times(workspace, back_end):
    write("work/from/run.sh", "#!/bin/sh\necho ran\n").chmod(0o750)
    os.utime("work/from/run.sh", (1000, 2000))
    os.symlink("run.sh", "work/from/link")
    code = """
import os, shutil
shutil.copy("from/run.sh", "one.sh")
shutil.copytree("from", "to", symlinks=True)
os.chdir("to")
os.fchmod(os.open("run.sh", os.O_RDONLY), 0o700)
os.system("touch -a run.sh && ../one.sh")
"""
    assert python(workspace, code) == ("ran\n", False)
    copied = os.stat("work/to/run.sh")
    assert os.stat("work/one.sh").st_mode & 0o777 == 0o750
    assert (copied.st_mode & 0o777, copied.st_mtime) == (0o700, 2000) and copied.st_atime > 2000


CHANGES = """
import ctypes, os, struct, sys
value = ctypes.create_string_buffer(b"x")
arguments = struct.pack("QII", ctypes.addressof(value), 1, 0)
def call(number, *given):
    given = [ctypes.c_long(item) if isinstance(item, int) else item for item in given]
    ctypes.CDLL(None).syscall(number, *given)
for path in (sys.argv[1], "link", f"/proc/self/fd/{os.open(sys.argv[1], os.O_RDONLY)}"):
    for target in (path, os.open(sys.argv[1], os.O_RDONLY)):
        for change in (
            lambda: os.chmod(target, 0o777),
            lambda: os.utime(target, (1, 1)),
            lambda: os.setxattr(target, "user.new", b"x"),
            lambda: os.removexattr(target, "user.old"),
        ):
            try:
                change()
            except OSError:
                pass
    call(452, -100, path.encode(), 0o777, 0)
    call(463, -100, path.encode(), 0, b"user.new", arguments, len(arguments))
    call(466, -100, path.encode(), 0, b"user.old")
print("tried")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="These are Linux's calls.")
def test_no_call_changes_the_attributes_of_a_file_that_may_only_be_read(tmp_path, back_end):
    outside = write(tmp_path / "outside", "text")
    os.setxattr(outside, "user.old", b"x")
    (inside := tmp_path / "inside").mkdir()
    (inside / "link").symlink_to(outside)
    before = os.stat(outside)
    command = [sys.executable, "-c", CHANGES, str(outside)]
    confined = sandbox.confine(Policy([str(inside)], [str(outside)]), command)
    assert subprocess.run(confined, capture_output=True, cwd=inside).stdout == b"tried\n"
    assert os.stat(outside) == before and os.listxattr(outside) == ["user.old"]


def test_a_rule_that_cannot_be_installed_is_an_error():
    if not sandbox.works("landlock"):
        pytest.skip("needs libseccomp")
    from handrolled.sandbox import seccomp

    with pytest.raises(OSError, match="does not know the call"):
        seccomp.Filter().add(seccomp.REFUSE, "setxattrsomewhere")


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_code_has_no_network(workspace, back_end, kind):
    with socket.socket(type=kind) as ours:
        ours.bind(("127.0.0.1", 0))
        ours.setblocking(False)
        if kind == socket.SOCK_STREAM:
            ours.listen()
        code = f"import socket; print('began'); s = socket.socket(type={int(kind)})"
        assert (
            "began"
            in python(workspace, f"{code}; s.connect({ours.getsockname()}); s.send(b'x')")[0]
        )
        with pytest.raises(BlockingIOError):
            ours.accept() if kind == socket.SOCK_STREAM else ours.recv(1)


SLEEPER = "subprocess.Popen(['sleep', '600'], start_new_session=True)"


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("input()", "EOFError"),
        ("raise SystemExit(4)", "Exit status 4"),
        ("while True: print('flood' * 1000)", "printed more than 1,000,000 bytes"),
        ("bytearray(3 * 1024**3)", "MemoryError"),
        (f"[{SLEEPER} for _ in range(200)]; time.sleep(60)", "started more than 64 processes"),
        (f"{SLEEPER}; print('left one')", "left one"),
        (f"signal.signal(15, signal.SIG_IGN); {SLEEPER}; time.sleep(60)", "timed out after 1 s"),
    ],
)
def test_limits_end_code_with_a_message_and_nothing_left(workspace, back_end, code, says):
    workspace.tool_seconds = 1 if "timed out" in says else 20
    assert says in python(workspace, f"import signal, subprocess, time\n{code}")[0]
    wait_for(lambda: not running_in(workspace.root), 5)


def test_without_a_sandbox_no_code_runs(workspace, monkeypatch):
    monkeypatch.setenv(sandbox.CHOICE, "none")
    content, is_error = python(workspace, "open('ran', 'w')")
    assert is_error and "unset it" in content and not os.path.exists("work/ran")


@pytest.mark.parametrize(
    ("platform", "bubblewrap", "says"),
    [
        ("darwin", None, "use a plain terminal"),
        ("linux", None, "install bubblewrap"),
        ("linux", "/usr/bin/bwrap", "needs user namespaces"),
    ],
)
def test_advice_fits_the_system(monkeypatch, platform, bubblewrap, says):
    monkeypatch.delenv(sandbox.CHOICE, raising=False)
    monkeypatch.setattr("sys.platform", platform)
    monkeypatch.setattr(sandbox, "find_bubblewrap", lambda: bubblewrap)
    assert says in sandbox.advice()


def test_the_macos_profile_lets_homebrews_python_run_but_not_read_its_data(monkeypatch):
    monkeypatch.setattr("os.path.exists", lambda _: True)
    profile = sandbox.wrap("sandbox-exec", Policy(["/work"], []), [])[2]
    assert (
        '(subpath "/opt/homebrew/Cellar")' in profile and '(subpath "/opt/homebrew/opt")' in profile
    )
    assert '"/opt/homebrew")' not in profile and "/opt/homebrew/var" not in profile


def test_code_can_signal_its_own_children_and_nobody_else(workspace, back_end):
    with subprocess.Popen(["sleep", "60"], start_new_session=True) as outsider:
        code = f"""
import os, resource, subprocess
one, other = (subprocess.Popen(["sleep", "60"], start_new_session=True) for _ in range(2))
one.kill()
os.killpg(other.pid, 15)
print(one.wait(), other.wait())
for attempt in (os.kill, os.killpg, lambda pid, _: resource.prlimit(pid, resource.RLIMIT_CPU, (0, 0))):
    try:
        attempt({outsider.pid}, 9)
    except OSError:
        print("refused")
"""
        content, _ = python(workspace, code)
        survived = outsider.poll() is None
        outsider.kill()
    assert survived and content.split() == ["-9", "-15"] + ["refused"] * 3


@pytest.mark.parametrize(
    "opens",
    [
        "socket(AF_UNIX, SOCK_DGRAM)",
        "socketpair(AF_UNIX, SOCK_DGRAM)[0]",
        "socket(AF_INET, SOCK_DGRAM)",
    ],
)
def test_a_process_with_one_port_can_use_no_other_kind_of_socket(tmp_path, back_end, opens):
    is_unix = "UNIX" in opens
    with socket.socket(socket.AF_UNIX if is_unix else socket.AF_INET, socket.SOCK_DGRAM) as ours:
        ours.bind("" if is_unix else ("127.0.0.1", 0))
        ours.setblocking(False)
        code = f"from socket import *; print('began'); {opens}.sendto(b'x', {ours.getsockname()!r})"
        command = sandbox.confine(Policy([str(tmp_path)], [], port=9), [sys.executable, "-c", code])
        assert subprocess.run(command, capture_output=True).stdout == b"began\n"
        with pytest.raises(BlockingIOError):
            ours.recv(1)


@pytest.mark.parametrize(("abi", "starts"), [(4, True), (3, False)])
def test_landlock_needs_abi_4_and_no_more(abi, starts):
    """The library is told that the kernel is an older one, and refuses rights that it lacks."""
    if not sandbox.works("landlock"):
        pytest.skip("needs Landlock")
    command = sandbox.wrap("landlock", Policy([], []), ["/bin/sh", "-c", "echo ran"])
    command[3] = f"import landlockpy._syscall as s; s.abi_version = lambda: {abi}; {command[3]}"
    assert (subprocess.run(command, capture_output=True, cwd="/").stdout == b"ran\n") == starts
