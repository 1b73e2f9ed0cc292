"""Figures and verdicts, computed from records. Nothing here knows which agent it is looking at."""
