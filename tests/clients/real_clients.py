"""Runs each real client headless: our own install, a scratch home, no environment, a dummy key."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from mock_api import MockApi, text_of

PACKAGES = Path(os.environ["TEST_CLIENTS"], "node_modules")
NODE = shutil.which("node")


@dataclass
class RealClient:
    home: Path
    api: MockApi
    prefix = ""

    def prepare(self):
        """Write the settings of someone who has used this client before."""

    def trust(self):
        """Do what `setup` leaves to the user."""

    def environment(self):
        kept = ("HOME", "LIBRARIAN_HOME", "LIBRARIAN_NOW", "LIBRARIAN_EMBEDDINGS")
        kept += tuple({"PYTHONPATH", "PYTHONPYCACHEPREFIX"} & os.environ.keys())
        path = {"PATH": f"{Path(NODE).parent}:/usr/bin:/bin"}
        return {name: os.environ[name] for name in kept} | path | self.variables()

    def variables(self):
        return {}

    def run(self, *arguments, cwd=None):
        done = subprocess.run(
            [*self.program(), *arguments],
            cwd=cwd or self.home,
            env=self.environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def converse(self, cwd, *calls, prompt="hello", resume=False):
        """The text of each request that the model gets in one conversation."""
        self.api.requests, self.api.calls = [], list(calls)
        self.api.prefix = self.prefix
        self.run(*self.arguments(prompt, resume), cwd=cwd)
        (self.home / "requests.json").write_text(json.dumps(self.api.requests))  # for a post-mortem
        return [text_of(request) for request in self.api.requests]


class ClaudeCode(RealClient):
    name = mcp_name = "claude-code"

    def program(self):
        return [next(PACKAGES.glob("@anthropic-ai/claude-code-*/claude"))]

    def variables(self):
        return {
            "ANTHROPIC_BASE_URL": self.api.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def arguments(self, prompt, resume):
        return ["-p", prompt, *["--continue"] * resume, "--allowedTools", "mcp__vault-librarian"]


class Codex(RealClient):
    name, mcp_name = "codex", "codex-mcp-client"
    model = ""

    def program(self):
        return [NODE, PACKAGES / "@openai/codex/bin/codex.js"]

    def variables(self):
        return {"MOCK_KEY": "dummy"}

    def prepare(self):
        (self.home / ".codex").mkdir()
        (self.home / ".codex/config.toml").write_text(
            f'{self.model}\nmodel_provider = "mock"\n\n[model_providers.mock]\nname = "mock"\n'
            f'base_url = "{self.api.url}/v1"\nwire_api = "responses"\nenv_key = "MOCK_KEY"\n'
        )

    def arguments(self, prompt, resume):
        # It clears its servers' environment, and with it the tests' fixed clock.
        clock = ["-c", 'mcp_servers.vault-librarian.env_vars=["LIBRARIAN_NOW"]']
        return [*clock, "exec", "--skip-git-repo-check", *["resume", "--last"] * resume, prompt]

    def trust(self):
        """As /hooks does: record the hash that Codex itself gives for each hook."""
        with open(self.home / ".codex/config.toml", "a") as config:
            for hook in self.hooks():
                config.write(f'\n[hooks.state."{hook["key"]}"]\n')
                config.write(f'trusted_hash = "{hook["currentHash"]}"\n')

    def hooks(self):
        hello = {"clientInfo": {"name": "test", "version": "0"}}
        messages = [
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.home)]}},
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(
            [*self.program(), "app-server"], env=self.environment(), text=True, **pipes
        ) as server:
            print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
            reply = next(one for one in map(json.loads, server.stdout) if one.get("id") == 2)
            server.communicate()
        return reply["result"]["data"][0]["hooks"]


class CodexWithDirectCalls(Codex):
    model = 'model = "gpt-5.5"'


class Gemini(RealClient):
    name, mcp_name = "gemini", "gemini-cli-mcp-client"

    def program(self):
        return [NODE, PACKAGES / ".bin/gemini"]

    def variables(self):
        return {"GOOGLE_GEMINI_BASE_URL": self.api.url, "GEMINI_API_KEY": "dummy"}

    def prepare(self):
        folder = self.home / ".gemini"
        folder.mkdir()
        (folder / "trustedFolders.json").write_text(
            json.dumps({str(self.home.parent): "TRUST_FOLDER"})
        )
        (folder / "settings.json").write_text(
            '{\n  // It allows comments.\n  "privacy": {"usageStatisticsEnabled": false},\n'
            '  "security": {"auth": {"selectedType": "gemini-api-key"}}\n}\n'
        )

    def arguments(self, prompt, resume):
        allowed = ["--allowed-mcp-server-names", "vault-librarian"]
        resumed = ["--resume", "latest"] * resume
        return ["-m", "gemini-2.5-pro", *allowed, *resumed, "-p", prompt]


class Copilot(RealClient):
    name, mcp_name, prefix = "copilot", "copilot-cli", "vault-librarian-"

    def program(self):
        return [next(PACKAGES.glob("@github/copilot-*/copilot"))]

    def variables(self):
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{self.api.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "gpt-4.1",
            "COPILOT_CACHE_HOME": str(PACKAGES.parent / "cache"),  # it unpacks 235 MB there
        }

    def arguments(self, prompt, resume):
        return ["-p", prompt, *["--continue"] * resume, "--allow-tool", "vault-librarian"]


class Opencode(RealClient):
    name, mcp_name, prefix = "opencode", "opencode", "vault-librarian_"

    def program(self):
        return [min(PACKAGES.glob("opencode-linux-*/bin/opencode"))]

    def variables(self):
        switches = ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS")
        return {f"OPENCODE_DISABLE_{one}": "1" for one in switches} | {"npm_config_offline": "true"}

    def prepare(self):
        options = {"baseURL": f"{self.api.url}/v1", "apiKey": "dummy"}
        model = {"limit": {"context": 200_000, "output": 1000}}
        mock = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": model}}
        settings = json.dumps({"provider": {"mock": mock}, "model": "mock/m"}, indent=2)
        (self.home / ".config/opencode").mkdir(parents=True)
        (self.home / ".config/opencode/opencode.jsonc").write_text(f"// Mine.\n{settings}")

    def arguments(self, prompt, resume):
        return ["run", *["--continue"] * resume, *prompt.split()]  # it quotes a word with a space


class Inspector(RealClient):
    def program(self):
        return [NODE, PACKAGES / ".bin/mcp-inspector", "--cli"]
