"""Reads a note as entries: what each block is, which say nothing, and who spoke them."""
