"""Renders new notes from Jinja, Obsidian and Templater templates."""
