"""The assistants that conversations come from."""

from typing import Literal

_Readable = Literal["claude-code", "codex", "gemini", "chatgpt", "claude-ai"]
Source = Literal[_Readable, "copilot", "opencode"]  # these two are only captured
Importable = Literal[_Readable, "auto-memory"]

ASSISTANTS: dict[Source, str] = {
    "claude-code": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini",
    "copilot": "Copilot",
    "opencode": "opencode",
    "chatgpt": "ChatGPT",
    "claude-ai": "Claude",
}
