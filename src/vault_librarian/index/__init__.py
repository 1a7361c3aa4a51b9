"""The disposable cache of the notes: refresh, search and the link graph."""
