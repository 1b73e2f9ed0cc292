"""The agents under test: what their names mean, and the processes that they run in."""
