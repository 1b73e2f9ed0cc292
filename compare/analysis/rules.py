"""A fingerprint of the code that judges. Each result has it, so an outdated one can be told."""

from functools import cache
from hashlib import sha256
from pathlib import Path

JUDGES = ("mechanics/**/*.py", "transcript/*.py", "analysis/*.py", "scenario/words.py")


@cache
def todays_rules() -> str:
    package = Path(__file__).parent.parent
    paths = sorted(path for pattern in JUDGES for path in package.glob(pattern))
    return sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]
