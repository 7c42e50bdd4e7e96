"""Failures across threads: their groups, regressions, CI runs, triage and insights."""
