"""Closed-loop runs, their metrics and their reports."""
