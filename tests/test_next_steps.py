"""On the command line, a reply's next step is a command that can be pasted into a shell."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from conftest import COMMAND
from test_recurrence import use_plugin

from vault_librarian import AmbiguousError
from vault_librarian.cli.shell import ShellSyntax
from vault_librarian.model.calls import call

needs_sh = pytest.mark.skipif(sys.platform == "win32", reason="a POSIX shell")


def paste(line):
    assert line.startswith("librarian ")
    line = shlex.join(COMMAND) + line.removeprefix("librarian")
    return subprocess.run(line, shell=True, check=True, capture_output=True, text=True).stdout


@needs_sh
@pytest.mark.parametrize("task", ["Renew the lease", 'Quote "$HOME", `id` and it\'s 5% \\ off!'])
def test_an_errors_next_step_runs_on_the_same_vault(vault, task):
    vault.librarian.remember(task, "task")
    message = vault.run("done", "something else", fails=True)
    assert task in paste(message.splitlines()[-1].removeprefix("- "))
    assert not vault.librarian.tasks().tasks


@needs_sh
def test_a_rival_is_superseded_by_the_command_in_the_reply(vault):
    vault.librarian.remember("Queue readings in Redis", "decision")
    reply = vault.run("remember", "Queue readings in SQLite", "--kind", "decision")
    assert "Superseded: Queue readings in Redis" in paste(re.search("librarian .*", reply)[0])


@needs_sh
def test_a_reviews_fix_may_hold_lines_and_start_with_a_dash(vault):
    vault.write("daily/2027-01-04.md", "## Decisions\n\n- Queue readings in Redis\n")
    vault.write("daily/2027-01-05.md", "## Decisions\n\n- Queue readings in SQLite\n")
    paste(re.search(r"(?s)librarian edit .*'", vault.run("review"))[0])
    assert "(superseded) Queue readings in Redis" in vault.context()


@pytest.mark.parametrize(
    ("made", "line"),
    [
        (call("move_note", note="a b.md", to=".trash/"), 'delete "a b.md"'),
        (call("move_note", note="a", to="b"), "move a b"),
        (call("write_note", note="a", text="b", create=True), "create a b"),
        (call("write_note", note="a", text="b"), "append a b"),
        (call("search", kind="task", offset=3), "list --kind task --offset 3"),
        (call("search", query="tide"), "search tide"),
        (call("save_project", name="boat", repo=""), 'project save boat --repo ""'),
        (call("finish_task", task="--help", cancelled=True), "done --cancelled -- --help"),
    ],
)
def test_each_call_has_its_command(made, line):
    assert ShellSyntax(None).call(made) == f"librarian {line}"


@needs_sh
@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "fish"])
def test_each_shell_reads_a_text_as_it_was(shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    text = "Mount \\\\nas\\it's $HOME; at C:\\temp\\"
    line = ShellSyntax(None).call(call("search", query=text))
    printed = subprocess.check_output([shell, "-c", line.replace("librarian search", "printf %s")])
    assert printed.decode() == text


def test_a_sentence_names_commands_and_options(vault):
    assert "`librarian project save` adds" in vault.run("context", "--project", "x", fails=True)


def test_a_context_and_json_stay_as_the_assistant_gets_them(vault):
    for day in range(1, 5):
        vault.write(f"daily/2027-01-0{day}.md", f"- Day {day}\n")
    assert 'load_context(date="' in vault.run("context", "--days", "1")
    vault.librarian.remember("Queue readings in Redis", "decision")
    words = ["Queue readings in SQLite", "--kind", "decision", "--format", "json"]
    assert "remember(text=" in str(json.loads(vault.run("remember", *words)))


@needs_sh
@pytest.mark.parametrize("now", ["2027-01-06", "2027-01-07", "2027-09-01"])
@pytest.mark.parametrize("tool", [None, "dataview", "logseq"])
def test_another_due_date_names_the_first_task_and_the_call_that_moves_it(
    vault, monkeypatch, now, tool
):
    if tool == "logseq":
        vault.write("logseq/config.edn", "{}")
    elif tool:
        use_plugin(vault, taskFormat=tool, globalFilter="#task")
    vault.librarian.remember("Submit report", due="2027-10-08")
    monkeypatch.setenv("LIBRARIAN_NOW", f"{now}T11:00:00Z")
    reply = vault.run("remember", "Submit report", "--due", "2027-10-20")
    with pytest.raises(AmbiguousError, match="2 open tasks"):
        vault.librarian.remember("Skip it", supersedes="Submit report")
    for said in ("Superseded: ", "already stands"):
        assert said in paste(re.search("librarian .*", reply)[0])
    assert [task.due for task in vault.librarian.tasks().tasks] == ["2027-10-20"]
