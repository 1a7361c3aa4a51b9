"""The manual keeps up: its examples run, its output is real, and nothing is missing from it."""

import ast
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from conftest import Vault, run
from test_capture import Client, saved

from vault_librarian import Librarian
from vault_librarian.cli.commands import librarian
from vault_librarian.server.prompts import PROMPTS
from vault_librarian.server.tools import TOOLS
from vault_librarian.vault.settings import READERS

ROOT = Path(__file__).parents[1]
README, DOCS = ROOT / "README.md", ROOT / "docs"
PAGES = [README, *sorted(DOCS.rglob("*.md"))]
# These would change the system or wait for a client. Their arguments are still checked.
NOT_RUN = ("serve", "schedule", "setup", "hook", "doctor", "init", "token", "import")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


def each(pages):
    return pytest.mark.parametrize(
        "page", pages, ids=lambda page: page.relative_to(ROOT).as_posix()
    )


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def anchors(page):
    """The ids that GitHub gives a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def check_output(shown, printed):
    """Compare the lines that a page shows with real ones. `…` stands for lines, or part of one."""
    lines = [re.sub(r"(?<=^Undo id: )\w+", "…", line) for line in shown.splitlines()]
    pattern = "".join(
        r"(?:.*\n)*?" if line == "…" else re.escape(line).replace("…", ".*") + r"\n"
        for line in lines
    )
    assert re.fullmatch(pattern, printed.rstrip("\n") + "\n"), f"{shown}\nis not\n\n{printed}"


def commands(group=librarian, prefix=""):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix}{name} ")
        elif not command.hidden:
            yield prefix + name, command


@pytest.fixture
def example(scratch_home, monkeypatch):
    root = shutil.copytree(ROOT / "vault-example", scratch_home / "memory")
    monkeypatch.setenv("LIBRARIAN_VAULT", str(root))
    monkeypatch.setenv("LIBRARIAN_NOW", "2027-01-01T18:00:00")
    return root


class Terminal:
    """Plays a page's `console` blocks. `claude -p` is a conversation that runs the real hooks."""

    def __init__(self, home, monkeypatch):
        self.home, self.monkeypatch = home, monkeypatch
        monkeypatch.setenv("LIBRARIAN_NOW", "2027-01-04T17:44:00")

    def play(self, page):
        session = "".join(blocks(page, "console"))
        for line, shown in re.findall(r"(?ms)^\$ (.*?)\n(.*?)(?=^\$ |\Z)", session):
            match shlex.split(line, comments=True):
                case ["cd", folder]:
                    repository = Path(folder).expanduser()
                    (repository / ".git").mkdir(parents=True)
                    self.monkeypatch.chdir(repository)
                case ["claude", "-p", prompt]:
                    self.converse(prompt)
                case ["librarian", *words]:
                    printed = run(*words).replace(str(self.home), "/home/you")
                    check_output(shown, printed.replace(os.sep, "/"))
                case _:
                    pytest.fail(f"Cannot play {line}")

    def converse(self, prompt):
        """What the prompt's hook adds in a new conversation, which is then saved."""
        with Librarian() as librarian:
            client = Client("claude-code", Vault(librarian.root, librarian), Path.cwd())
            added = client.send("prompt", prompt, session_id=prompt)
            client.send("reply", "Understood.", session_id=prompt)
            assert prompt in saved(client.vault)
        return added


@pytest.fixture
def terminal(scratch_home, monkeypatch):
    return Terminal(scratch_home.resolve(), monkeypatch)


def test_the_quick_start_shows_real_output(terminal):
    page = DOCS / "quickstart.md"
    terminal.play(page)
    (prompt,) = re.findall(r'Later on, ask "(.*?)"', prose(page))
    (shown,) = blocks(page, "text")
    check_output(shown, terminal.converse(prompt))


@each([README, DOCS / "guides/projects.md", DOCS / "guides/privacy.md"])
def test_a_page_that_follows_the_quick_start_shows_real_output(page, terminal):
    run("init", "~/memory")
    run("setup", "claude-code", "--capture")
    terminal.play(page)


def test_the_guide_to_an_existing_vault_shows_real_output(terminal):
    settings = '{"folder": "Daily", "template": "Templates/Daily Note Template"}'
    for path, text in {
        ".obsidian/daily-notes.json": settings,
        "Templates/Daily Note Template.md": "## Notes\n",
        "Daily/2023-09-12.md": "## Notes\n\n- Rained\n",
    }.items():
        file = terminal.home / "notes" / path
        file.parent.mkdir(parents=True)
        file.write_text(text, "utf-8")
    terminal.play(DOCS / "guides/existing-vault.md")


def test_troubleshooting_quotes_real_messages():
    trees = [ast.parse(file.read_text("utf-8")) for file in (ROOT / "src").rglob("*.py")]
    nodes = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    texts = "\n".join(str(node.value) for node in nodes)
    for message in re.findall("“(.*?)”", prose(DOCS / "troubleshooting.md")):
        for part in message.split("…"):
            assert part.strip(" .") in texts, message


def test_every_command_tool_and_option_is_listed():
    listed = (DOCS / "reference/commands.md").read_text("utf-8")
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    for name in (*TOOLS, *PROMPTS, *dict(commands())):
        assert re.search(rf"`{name}[ `]", listed), name
    for name, command in commands():
        for option in command.params:
            if isinstance(option, click.Option) and not option.hidden:
                flag = option.opts[0]
                assert flag in manual or f"`{flag[2:].replace('-', '_')}`" in listed, (name, flag)


def test_every_setting_and_variable_is_listed():
    page = (DOCS / "reference/settings.md").read_text("utf-8")
    source = "".join(file.read_text("utf-8") for file in (ROOT / "src").rglob("*.py"))
    for name in (*READERS, *re.findall(r'"(LIBRARIAN_[A-Z]+)"', source)):
        assert f"| `{name}` |" in page, name


@each([*PAGES, ROOT / "CHANGELOG.md"])
def test_a_page_is_linked_and_its_links_work(page):
    assert page == README or f"({page.relative_to(ROOT).as_posix()})" in prose(README)
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", re.sub("`.*?`", "", prose(page))):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_pages_that_the_code_names_exist():
    files = [*(ROOT / "src").rglob("*.py"), *(ROOT / "benchmarks").glob("*.py")]
    for file in files:
        for path in re.findall(r"\bdocs/[\w/-]+\.md", file.read_text("utf-8")):
            assert (ROOT / path).exists(), (file, path)


@each(PAGES)
def test_the_examples_of_a_page_run(page, example):
    known = dict(commands())
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        if line.startswith("librarian "):
            words = shlex.split(re.split(r" [>|] ", line)[0], comments=True)[1:]
            if words[0] in NOT_RUN:
                name = words[0] if words[0] in known else " ".join(words[:2])
                known[name].make_context(name, words[len(name.split()) :])
            else:
                assert run(*words), line
    for code in blocks(page, "python"):
        subprocess.run(
            [sys.executable, "-c", code], check=True, capture_output=True, env=os.environ
        )


def test_the_example_is_current_and_tidy(example):
    assert run("rotate") == "Nothing to do.\n"
    assert "Nothing needs attention" in run("review")
