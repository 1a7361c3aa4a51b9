"""The hooks of a turn, run by the very commands that `setup` installs."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest
from conftest import COMMAND, Vault, make_vault
from hypothesis import given
from hypothesis import strategies as st

from vault_librarian import user
from vault_librarian.clients.hooks import capture
from vault_librarian.clients.hooks import turn as turn_hook
from vault_librarian.clients.hooks.outcomes import outcomes
from vault_librarian.clients.known import CLIENTS
from vault_librarian.clients.registration import hook_commands
from vault_librarian.clients.settings_file import SettingsFile
from vault_librarian.clients.setup import connect
from vault_librarian.index.refresh import quietly
from vault_librarian.install.doctor import examine
from vault_librarian.vault import writer

RULE = "Invoice exports retry three times, since the ledger gateway bans a fourth attempt."
SYMPTOM = "Why does the ledger gateway ban our invoice exports when they retry a fourth time?"
KEY = "ghp_" + "a1B2c3" * 6
NAMES = ["claude-code", "codex", "gemini"]


@dataclass
class Client:
    """Sends events as a client does."""

    name: str
    vault: Vault
    cwd: Path

    def commands(self, moment):
        hook = CLIENTS[self.name]().turn_hooks[moment]
        return hook_commands(SettingsFile.read(hook.file), hook)

    def event(self, moment, text, **fields):
        known = CLIENTS[self.name]()
        hook = known.turn_hooks[moment]
        usual = {"hook_event_name": hook.event, hook.text_key: text, "session_id": "one"}
        places = {"cwd": str(self.cwd), "transcript_path": str(known.folder / "a/b.jsonl")}
        return usual | places | fields

    def send(self, moment, text, **fields):
        """What the hook adds to the model's context."""
        [command] = self.commands(moment)
        sent = json.dumps(self.event(moment, text, **fields))
        done = subprocess.run(command, shell=True, input=sent, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]

    def turn(self, prompt, reply="Done.", **fields):
        self.send("prompt", prompt, **fields)
        self.send("reply", reply, **fields)


@pytest.fixture
def client(vault, tmp_path):
    (tmp_path / "billing/.git").mkdir(parents=True)

    def connected(name="claude-code", **choices):
        options = {"read_only": False, "dry_run": False, "capture": True} | choices
        connect(name, str(vault.root), **options)
        return Client(name, vault, tmp_path / "billing")

    return connected


def saved(vault):
    """The text of the conversations' notes, once the hooks' own process has emptied the queue."""
    deadline = time.monotonic() + 60
    while capture.waiting(vault.root) and time.monotonic() < deadline:
        time.sleep(0.02)
    return "".join(file.read_text("utf-8") for file in vault.root.glob("conversations/*/*.md"))


def report(vault):
    return str(examine(str(vault.root), quietly))


def holding(text, *folders):
    files = (file for folder in folders for file in folder.rglob("*") if file.is_file())
    return [file for file in files if text.encode() in file.read_bytes()]


def exclude(text):
    user.config_file().parent.mkdir(parents=True, exist_ok=True)
    user.config_file().write_text(f"[capture]\n{text}\n", "utf-8")


@pytest.mark.parametrize("name", NAMES)
def test_a_turn_is_saved_and_reported(name, client, vault):
    talk = client(name)
    assert "Capture: None yet." in report(vault)
    talk.turn(RULE, "Ясно 🙂")
    assert re.search(f"(?s){RULE}.*Ясно 🙂", saved(vault))
    assert re.search(f"last was at 2027-01-0.*, from {CLIENTS[name]().title}", report(vault))


def test_a_turn_makes_no_commit_and_nothing_to_undo(client, vault):
    vault.run("init", "--git")
    vault.librarian.remember("Written on purpose.")
    log = ["git", "-C", vault.root, "log", "--all", "--oneline"]
    commits = subprocess.check_output(log)
    client().turn(RULE)
    assert RULE in saved(vault)
    assert subprocess.check_output(log) == commits
    vault.run("undo")
    assert RULE in saved(vault)
    assert "Written on purpose." not in vault.context()


def test_consent(vault, client, tmp_path):
    talk = Client("codex", vault, tmp_path)
    assert "not saved: --capture" in vault.run("setup", "codex")
    assert (len(talk.commands("prompt")), talk.commands("reply")) == (1, [])
    talk.send("prompt", RULE)
    assert holding("ledger", tmp_path) == []

    assert "Wrote the reply hook" in vault.run("setup", "codex", "--capture")
    assert "already connected" in vault.run("setup", "codex")
    assert "are not saved" in make_vault(tmp_path / "other").run("setup", "codex")
    vault.run("setup", "codex", "--capture")
    assert "Removed the reply hook" in vault.run("setup", "codex", "--no-capture", "--no-recall")
    assert talk.commands("prompt") == talk.commands("reply") == []
    assert "cannot be captured" in vault.run("setup", "cursor", "--capture", fails=True)


@pytest.mark.skipif(sys.platform == "win32", reason="a pseudo-terminal")
@pytest.mark.parametrize(("typed", "count"), [(b"y\n", 1), (b"n\n", 0), (b"\n", 0)])
def test_at_a_terminal_it_asks(typed, count, vault, tmp_path):
    ours, theirs = os.openpty()
    os.write(ours, typed)
    command = [*COMMAND, "setup", "gemini", "--vault", vault.root]
    subprocess.run(command, stdin=theirs, stdout=theirs, stderr=theirs, check=True, timeout=60)
    shown = os.read(ours, 65536)
    for end in (ours, theirs):
        os.close(end)
    assert b"Whatever syncs" in shown
    assert len(Client("gemini", vault, tmp_path).commands("reply")) == count


def test_setup_refuses_a_vault_with_no_place_for_them(vault, scratch_home):
    vault.configure("visible_folders: [daily]")
    assert "conversations/" in vault.run("setup", "codex", "--capture", fails=True)
    assert not (scratch_home / ".codex").exists()


def test_secrets_and_private_parts_reach_no_file(client, vault, tmp_path):
    talk = client()
    talk.send("prompt", f"Deploy with {KEY} <private>my salary</private> today.")
    assert holding("Deploy with", tmp_path)  # it waits for the reply
    assert holding(KEY, tmp_path) == holding("salary", tmp_path) == []
    talk.send("reply", f"Used {KEY}.")
    talk.send("summary", f"<analysis>Hm.</analysis><summary>They gave {KEY}.</summary>")
    assert re.search("(?s)Deploy with.*Used.*They gave", saved(vault))
    assert KEY not in saved(vault)


@pytest.mark.parametrize(
    "fields",
    [
        {"agent_id": "a1"},
        {"transcript_path": None},
        {"transcript_path": "/an/editor/transcripts/one.jsonl"},
        {"hook_event_name": "SubagentStop"},
    ],
)
def test_what_is_not_the_persons_conversation_is_left_out(fields, client, vault):
    client().turn(RULE, **fields)
    assert saved(vault) == ""


def test_what_gemini_adds_is_left_out(client, vault):
    files = (
        "\n--- Content from referenced files ---\nContent from @a:\nBody\n--- End of content ---"
    )
    client("gemini").turn(
        f"<hook_context>Ours</hook_context>\n\nRead @a{files}", "[no response text]"
    )
    assert re.findall(r"(?m)^> (?!\[!)(.*)", saved(vault)) == ["Read @a"]


@pytest.mark.parametrize("place", ["{tmp}", "{tmp}/billing", "git@example.org:Acme/billing.git"])
def test_an_excluded_project_leaves_no_trace(place, client, vault, tmp_path):
    talk = client()
    (talk.cwd / ".git/config").write_text(
        '[remote "origin"]\nurl = https://example.org/acme/billing'
    )
    exclude(f"exclude = ['{place.format(tmp=tmp_path)}']")
    talk.turn(RULE, cwd=str(talk.cwd / "src"))
    assert holding("ledger", tmp_path) == []
    assert "Excluded: " in report(vault)
    talk.turn(RULE, cwd=str(tmp_path.with_name(f"{tmp_path.name}-beside")))
    assert RULE in saved(vault)


@pytest.mark.parametrize(
    "text",
    ["excluded = ['/a']", "exclude = '/a'", "exclude = ['billing']", "[captur]\nexclude = ['/a']"],
)
def test_a_doubtful_exclusion_stops_capture(text, client, vault):
    talk = client()
    exclude(text)
    talk.turn(RULE)
    assert saved(vault) == ""
    assert "fault Capture: [capture] in" in report(vault)


def test_a_repeated_event_is_one_turn_and_repeated_words_are_two(client, vault):
    talk = client(recall=False)
    for id in "aab":
        talk.turn("Try again.", prompt_id=id)
    assert saved(vault).count("> Try again.") == saved(vault).count("> Done.") == 2


def test_a_busy_vault_holds_up_no_hook(client, vault):
    talk = client(recall=False)
    with writer.locked(vault.librarian.session.vault()):
        talk.turn(RULE)
        assert len(capture.waiting(vault.root)) == 2
    assert RULE in saved(vault)


def test_an_interrupted_prompt_is_in_the_next_start_context(client, vault):
    talk = client()
    talk.send("prompt", RULE)
    capture.catch_up(vault.root, 60)  # the hook's own limit would make this a test of speed
    event = json.dumps({"cwd": str(talk.cwd), "session_id": "two"})
    assert RULE in vault.run("hook", "codex", input=event)
    assert talk.send("prompt", SYMPTOM, session_id="two") == ""  # it has had that


def test_turns_that_cannot_be_saved_wait_and_are_reported(client, vault):
    talk = client(recall=False)
    vault.configure("read_only_folders: [conversations]")
    assert "fault Capture: No conversation is saved" in report(vault)
    vault.configure("budget: plenty")
    talk.turn(RULE)
    capture.catch_up(vault.root, 60)
    assert len(capture.waiting(vault.root)) == 2
    vault.configure()
    capture.catch_up(vault.root, 60)
    assert saved(vault).count(f"> {RULE}") == 1
    assert "fault" not in report(vault)


def test_a_kill_after_the_write_doubles_nothing(client, vault):
    talk = client(recall=False)
    talk.send("prompt", RULE)
    talk.send("prompt", "And then?")
    queue = {file: file.read_bytes() for file in capture.waiting(vault.root)}
    capture.save_waiting(vault.root)
    note = saved(vault)
    for file, content in queue.items():
        file.write_bytes(content)
    file.with_name("0-torn.json").write_bytes(content[:20])
    capture.save_waiting(vault.root)
    assert saved(vault) == note


def test_conversations_at_once_keep_their_order(client, vault):
    talk = client(recall=False)

    def converse(id):
        for n in range(2):
            talk.turn(f"Ask {id}{n}", f"Answer {id}{n}", session_id=id)

    with ThreadPoolExecutor() as pool:
        list(pool.map(converse, "abcd"))
    for id in "abcd":
        found = re.findall(rf"> (\w+) {id}(\d)", saved(vault))
        assert found == [("Ask", "0"), ("Answer", "0"), ("Ask", "1"), ("Answer", "1")]


def test_a_prompt_recalls_once_and_only_in_its_project(client, vault, tmp_path):
    talk = client()
    talk.turn(RULE)
    saved(vault)
    talk = client(capture=False)
    (tmp_path / "garden/.git").mkdir(parents=True)
    assert talk.send("prompt", SYMPTOM, session_id="2", cwd=str(tmp_path / "garden")) == ""
    assert talk.send("prompt", "go ahead", session_id="3") == ""
    assert RULE in talk.send("prompt", SYMPTOM, session_id="3")
    assert talk.send("prompt", SYMPTOM, session_id="3") == ""


def test_a_failure_is_silent_and_doctor_has_the_cause(client, vault):
    talk = client()
    assert talk.send("prompt", {"now": "an object"}) == ""
    assert re.search("fault Capture: A turn was missed .* no text in prompt", report(vault))
    assert "note  Recall: It failed" in report(vault)
    talk.turn(RULE)
    assert RULE in saved(vault)
    assert not re.search("missed|failed", report(vault))


@pytest.mark.parametrize("sent", [b"", b"[", b"\xff\xfe", b"[" * 100_000], ids=len)
@pytest.mark.parametrize("arguments", [[], ["--help"], ["codex", "gone", "recall", "capture"]])
def test_nothing_makes_it_fail(sent, arguments):
    command = [sys.executable, "-m", turn_hook.__package__, *arguments]
    done = subprocess.run(command, input=sent, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


FIELDS = st.sampled_from(["prompt", "cwd", "session_id", "prompt_id", "transcript_path"])
VALUES = st.none() | st.integers() | st.lists(st.none()) | st.text(st.characters(), max_size=9)


@given(fields=st.dictionaries(FIELDS, VALUES))
def test_no_event_jams_the_queue(fields, vault, tmp_path, monkeypatch):
    event = Client("codex", vault, tmp_path).event("prompt", "Hello there.", **fields)
    monkeypatch.setattr(turn_hook, "read_event", lambda: event)
    assert turn_hook.answer("codex", vault.root, ["capture"]) == ""
    if capture.waiting(vault.root):
        capture.save_waiting(vault.root)
    assert (capture.waiting(vault.root), outcomes(vault.root).get("saving")) == ([], None)


def test_it_can_be_turned_off(client, vault, monkeypatch):
    talk = client()
    monkeypatch.setenv("LIBRARIAN_HOOK", "off")
    talk.turn(RULE)
    assert saved(vault) == ""


@pytest.mark.parametrize(("moment", "more"), [("reply", "|vault_librarian.index"), ("prompt", "")])
def test_a_reply_and_a_bare_prompt_import_little(moment, more, client):
    talk = client()
    python, *words = shlex.split(talk.commands(moment)[0])
    sent = json.dumps(talk.event(moment, "go ahead"))
    command = [python, "-X", "importtime", *words]
    log = subprocess.run(command, input=sent, capture_output=True, text=True).stderr
    assert "cleaning" in log
    assert not re.findall(
        rf"\| +(click|numpy|filelock|vault_librarian.librarian{more})$", log, re.M
    )


def transcript(home, name, text):
    record = {"type": "user", "sessionId": name, "message": {"content": text}}
    (folder := home / ".claude/projects/a").mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.jsonl").write_text(json.dumps(record if text else {"type": "new-form"}))


def test_setup_counts_what_could_be_imported(vault, scratch_home):
    for name, text in {"a": RULE, "b": SYMPTOM, "c": ""}.items():
        transcript(scratch_home, name, text)
    before = vault.snapshot()
    said = vault.run("setup", "claude-code")
    assert "would import 2 past conversations" in said
    assert vault.snapshot() == before
    vault.run(*shlex.split(said.split("`")[1])[1:])
    assert "import" not in vault.run("setup", "claude-code").replace(str(vault.root), "")


def test_doctor_names_transcripts_that_yield_no_turns(vault, scratch_home):
    for name in "abc":
        transcript(scratch_home, name, "")
    assert "fault Claude Code's transcripts: No turns in 3 of the newest 3" in report(vault)
    for name in "ab":
        transcript(scratch_home, name, RULE)
    assert re.search(r"note  .*No turns in 1 of the newest 3, such as .*c\.jsonl", report(vault))
