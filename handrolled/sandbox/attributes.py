"""Change a file's mode or times for a confined process, as shutil.copy needs.

Landlock cannot limit these calls to a folder. So seccomp hands them to the
launcher, which opens the file, sees where it really is, and acts on that very
file. Letting the call go on instead would let the caller swap its path.
"""

import ctypes
import errno
import os
from pathlib import Path

CALLS = ("chmod", "fchmod", "fchmodat", "utimensat")
# Numbers from the headers of Linux.
AT_FDCWD, AT_SYMLINK_NOFOLLOW = -100, 0x100
PATH_MAX, SIZE_OF_TIMES = 4096, 4 * ctypes.sizeof(ctypes.c_long)
ORDINARY_BITS = 0o777  # Never setuid.


def change(call: str, args: list[int], caller: int, allowed: list[str]) -> None:
    """Raises OSError as the call would, or if the file is not in `allowed`."""
    folder, address, value, flags = {
        "chmod": (AT_FDCWD, args[0], args[1], 0),
        "fchmod": (args[0], 0, args[1], 0),
        "fchmodat": (args[0], args[1], args[2], 0),
        "utimensat": (args[0], args[1], args[2], args[3]),
    }[call]
    follow = os.O_NOFOLLOW if flags & AT_SYMLINK_NOFOLLOW else 0
    file = os.open(path_for(caller, folder, address), os.O_PATH | follow)
    try:
        opened = f"/proc/self/fd/{file}"
        place = Path(os.readlink(opened))
        if not any(place.is_relative_to(os.path.realpath(p)) for p in allowed):
            raise OSError(errno.EPERM, "outside the policy")
        if call == "utimensat":
            set_times(opened, read(caller, value, SIZE_OF_TIMES))
        else:
            os.chmod(opened, value & ORDINARY_BITS)
    finally:
        os.close(file)


def path_for(caller: int, folder: int, address: int) -> str:
    """The caller's path, as the launcher must spell it."""
    folder = ctypes.c_int(folder).value
    start = "cwd" if folder == AT_FDCWD else f"fd/{folder}"
    path = os.fsdecode(read(caller, address, PATH_MAX).partition(b"\0")[0])
    if address and not path:
        raise OSError(errno.ENOENT, "an empty path")
    path = path.replace("/proc/self/", f"/proc/{caller}/", 1)
    return os.path.join(f"/proc/{caller}/{start}", *filter(None, [path]))


def read(caller: int, address: int, size: int) -> bytes:
    """From the caller's memory. A null pointer gives nothing."""
    if not address:
        return b""
    with open(f"/proc/{caller}/mem", "rb", buffering=0) as memory:
        return os.pread(memory.fileno(), size, ctypes.c_int64(address).value)


def set_times(path: str, times: bytes) -> None:
    """`times` is as the caller gave it, since os.utime cannot omit one."""
    given = times.ljust(SIZE_OF_TIMES, b"\0") if times else None
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.utimensat(AT_FDCWD, path.encode(), given, 0):
        raise OSError(ctypes.get_errno(), "utimensat")
