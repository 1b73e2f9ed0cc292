"""The defaults that the command line and the Python API share. Importing this costs nothing."""

AGENTS = ("handrolled", "sdk")
MAX_COST = 5.0  # USD, for a live run.
TOLERANCE = 10.0  # Percent of token growth against a baseline.
