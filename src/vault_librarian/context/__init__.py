"""Gathers memory and packs it into a token budget."""
