"""The MCP server: arguments in, text out."""
