"""Entries, tasks, daily notes, summaries, rotation and projects."""
