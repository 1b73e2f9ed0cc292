"""Scenarios: their format, and how they are found, checked and loaded."""
