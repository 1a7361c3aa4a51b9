"""An MCP server on standard input and output that passes each call on to a hosted vault.

A client's own HTTP transport would keep the token in its settings, and could not say which
repository it works in.
"""
