"""A vault that release 0.1.0 wrote, and what it installed for the user, keep working.

The release's own command wrote everything in released-vault/, so never regenerate or reformat it.
By hand, two lines were typed in regions, and 2026-12-23 was deleted after it was summarised.
"""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from conftest import Vault, run
from hosting import Caller, hosted
from views import change, decisions, mark_private, markers, on_disk, quoted_in, replies

from vault_librarian import Librarian

RELEASED = Path(__file__).with_name("released-vault")
W51, W52, W53 = (f"weekly/2026-W{number}-summary.md" for number in (51, 52, 53))
PROSE = {
    W51: "(May name a decision since superseded.) We chose SQLite and planned the beans.",
    W53: "The shop moved to Postgres, and its backups are quick.",
}
TYPED = {
    W53: "nine minutes ([[2026-12-30|Wed]])\n  - Too slow for the lunch break!\n",
    "projects/garden/decisions.md": "([[2026-12-16|2026-12-16]])\n  - Ask the neighbour first.\n",
}
DELETED = ("Price seeds by the gram", "Invoices need a sequence number")
QUERY = "database seeds shop week"

is_rotated = pytest.mark.parametrize(
    "vault", [False, True], ids=["as released", "after a rotate"], indirect=True
)
needs_a_shell = pytest.mark.skipif(sys.platform == "win32", reason="these are POSIX commands")


@pytest.fixture
def vault(tmp_path, request):
    root = shutil.copytree(RELEASED / "vault", tmp_path / "vault")
    # History is kept for 90 days by the real clock, so the file gets today's name.
    history = root / ".librarian/history"
    history.mkdir(parents=True)
    shutil.copy(RELEASED / "history.jsonl", history / f"{datetime.now(UTC).date()}.jsonl")
    (root / ".librarian/.gitignore").write_text("*\n")
    with Librarian(root) as librarian:
        if getattr(request, "param", False):
            librarian.rotate()
        yield Vault(root, librarian)


@pytest.fixture
def user(vault, scratch_home):
    """Installs the user's files, with this machine's paths. Returns each one's text, by name."""
    key = hashlib.sha256(os.fsencode(vault.root)).hexdigest()[:16]
    values = {
        "@PYTHON@": Path(sys.executable).as_posix(),
        "@VAULT@": vault.root.as_posix(),
        "@HOME@": scratch_home.as_posix(),
        "@PATH@": (scratch_home / "bin").as_posix(),
        "@KEY@": key,
    }
    texts = {file.name: file.read_text() for file in (RELEASED / "user").iterdir()}
    for placeholder, value in values.items():
        texts = {name: text.replace(placeholder, value) for name, text in texts.items()}
    for name, path in {
        "config.toml": "librarian/config/config.toml",
        "tokens.json": "librarian/config/tokens.json",
        "rotation.json": f"librarian/state/{key}-rotation.json",
        "schedule.json": f"librarian/state/vault-librarian-{key}.json",
        "schedule.sh": f"librarian/state/vault-librarian-{key}.sh",
    }.items():
        (scratch_home / path).parent.mkdir(parents=True, exist_ok=True)
        (scratch_home / path).write_text(texts[name], "utf-8")
    return texts


@is_rotated
def test_the_tasks_are_the_same(vault):
    assert [task.text for task in vault.librarian.tasks(closed=True).tasks] == [
        "- [ ] Order a spare disk #project/shop",
        "- [x] Write the schema #project/shop ✅ 2026-12-16",
        "- [ ] Mend the water butt #project/garden",
        "- [ ] Label the seed trays #project/garden",
    ]


@is_rotated
def test_the_decisions_are_the_same(vault):
    for words in ("Water at dawn", "Use Postgres", "Ship orders", "Plant beans"):
        assert decisions(vault, words) == ["standing"]
    assert decisions(vault, "Use SQLite") == ["superseded"]
    assert "Why: the courier is cheaper" in vault.context(project="shop", days=0)


@is_rotated
def test_the_prose_and_the_typed_lines_show(vault):
    for path, text in [*PROSE.items(), *TYPED.items()]:
        assert vault.librarian.read_note(path).text.count(text) == 1
        assert vault.read(path).count(text) == 1
    assert "We chose SQLite and planned the beans." in vault.context(days=0)
    assert W53 in [hit.path for hit in vault.librarian.search("lunch break").results]


@is_rotated
def test_a_deleted_days_lines_are_held_back_until_they_are_kept(vault):
    assert all(line in vault.read(W52) for line in DELETED)
    assert quoted_in(replies(vault, QUERY), DELETED) == {}
    review = str(vault.librarian.review())
    assert [path for path in (W51, W52, W53) if path in review] == [W52]
    vault.run("summarize", "2026-W52", "--keep")
    assert decisions(vault, DELETED[0]) == ["standing"]


@is_rotated
def test_released_copies_and_prose_are_hidden_with_their_day(vault):
    mark_private(vault, "daily/2026-12-28.md")
    assert quoted_in(replies(vault, QUERY), ["Postgres", "two writers"]) == {}


@pytest.mark.parametrize("vault", [True], indirect=True)
def test_released_prose_is_held_back_by_a_later_correction(vault):
    change(vault, "daily/2026-12-30.md", "nine", "ninety")
    assert quoted_in(replies(vault, QUERY), ["backups are quick"]) == {}


def test_reading_changes_nothing(vault):
    before = vault.snapshot()
    replies(vault, QUERY)
    assert vault.snapshot() == before


def test_rotate_shortens_the_markers_and_then_has_nothing_to_do(vault):
    def words_outside_markers(path):
        lines = (line for line in vault.read(path).splitlines() if not line.startswith("<!--"))
        return sorted(line.partition("<!--")[0].strip() for line in lines if line)

    paths = (W51, W53, "INDEX.md", "projects/garden/decisions.md", "daily/2027-01-05.md")
    before = list(map(words_outside_markers, paths))
    longest = max(markers(vault), key=len)
    vault.librarian.rotate()
    assert longest not in markers(vault)
    assert max(map(len, markers(vault))) <= 110
    assert list(map(words_outside_markers, paths)) == before

    rotated = vault.snapshot()
    assert vault.librarian.rotate().id is None
    assert vault.snapshot() == rotated


def test_a_marker_of_any_length_opens_and_is_shortened(vault):
    change(vault, W51, "end summary ", "end summary " + "abcdef" * 200)
    assert decisions(vault, "Plant beans") == ["standing"]
    vault.librarian.rotate()
    assert max(map(len, markers(vault))) <= 110
    assert vault.read(W51).count("Plant beans") == 1


@is_rotated
def test_released_writes_can_be_undone(vault):
    assert "Water at dawn" in str(vault.librarian.history("daily/2027-01-05.md"))
    vault.librarian.undo("150515cc")  # a decision, and its line in the project's list
    vault.librarian.undo("d1a25885")  # a task
    vault.librarian.undo("7be01c42")  # a new note, and its line in the index
    assert quoted_in({"disk": on_disk(vault)}, ["at dawn", "seed trays", "Composting"]) == {}
    assert all(text in vault.read(path) for path, text in TYPED.items())


@is_rotated
def test_a_released_reversal_can_be_undone(vault):
    vault.librarian.undo("1e2932dc")
    assert decisions(vault, "Use SQLite") == ["standing"]
    assert decisions(vault, "Use Postgres") == []
    assert "~~" not in vault.librarian.read_note(W51).text


@is_rotated
def test_a_released_rotation_can_be_undone(vault):
    vault.librarian.undo("1d0e8ac7")
    assert "Ship orders on Fridays" in vault.read("daily/2026-12-21.md")
    assert all(line in vault.read(W52) for line in DELETED)


def test_the_upgrading_rotation_can_be_undone(vault):
    before = vault.snapshot()
    vault.librarian.undo(vault.librarian.rotate().id)
    assert vault.snapshot() == before


def test_the_default_vault_and_the_token_are_accepted(user):
    assert "Order a spare disk" in run("tasks")
    assert run("token", "list").split()[:3] == ["laptop", "read-write", "2027-01-05"]
    with hosted() as port:
        assert "Water at dawn" in Caller(port, user["token.txt"].strip()).call("load_context")
        assert Caller(port, "vlt_another").post().status == 401


@needs_a_shell
def test_the_installed_hook_runs(user, scratch_home):
    [group] = json.loads(user["claude-settings.json"])["hooks"]["SessionStart"]
    event = json.dumps({"session_id": "one", "source": "startup", "cwd": str(scratch_home)})
    outputs = [
        subprocess.check_output(hook["command"], shell=True, input=event, encoding="utf-8")
        for hook in group["hooks"]
    ]
    parts = [json.loads(one)["hookSpecificOutput"]["additionalContext"] for one in outputs if one]
    assert "".join(parts).count("Water at dawn") == 1


@pytest.mark.anyio
async def test_the_installed_server_starts(user):
    from mcp import Client, StdioServerParameters

    entry = json.loads(user["claude.json"])["mcpServers"]["vault-librarian"]
    env = os.environ | entry["env"]
    server = StdioServerParameters(command=entry["command"], args=entry["args"], env=env)
    async with Client(server) as client:
        assert "Water at dawn" in (await client.call_tool("load_context", {})).content[0].text


@needs_a_shell
def test_the_installed_schedule_runs_and_is_recognised(vault, user, scratch_home, monkeypatch):
    crontab = scratch_home / "bin/crontab"  # a stand-in, and all that is on PATH
    crontab.parent.mkdir()
    crontab.write_text(f"#!/bin/sh\nprintf %s {shlex.quote(user['crontab'])}\n")
    crontab.chmod(0o755)
    monkeypatch.setenv("PATH", str(crontab.parent))
    status = vault.run("schedule", "status")
    assert "Scheduled with cron" in status
    assert "Last run: 2027-01-05T10:00:00+00:00, ok" in status

    monkeypatch.setenv("LIBRARIAN_NOW", "2027-01-11T09:17:00+00:00")
    subprocess.run(["/bin/sh", "-c", user["crontab"].split(maxsplit=5)[5]], check=True)
    assert "Water at dawn" in vault.read("weekly/2027-W01-summary.md")
    assert "Last run: 2027-01-11T09:17:00+00:00, ok" in vault.run("schedule", "status")
