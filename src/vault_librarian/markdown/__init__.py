"""Parses and splices text as Obsidian reads it. No I/O."""
