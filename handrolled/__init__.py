"""An agent written by hand. Read loop.py, tools.py and prompts.py."""
