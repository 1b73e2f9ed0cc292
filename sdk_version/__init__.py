"""The same research agent, on the Claude Agent SDK. Read bare.py first."""
