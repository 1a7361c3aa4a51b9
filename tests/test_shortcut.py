"""A plain command skips the parser, and has to do just what the parser would."""

import re
import subprocess
import sys
from unittest import mock

import pytest
from conftest import COMMAND
from hypothesis import event, given, settings
from hypothesis import strategies as st

from vault_librarian.cli.commands import librarian
from vault_librarian.cli.shortcut import run_if_plain
from vault_librarian.cli.table import READS

values = st.sampled_from(["tides", "", "7", "٧", "²", "-", "-1", "two words", "a=b", "--"])


@st.composite
def command_lines(draw):
    name = draw(st.sampled_from(list(READS)))
    flags = [one.opts[0] for one in librarian.get_command(None, name).params] + ["--query"]
    options = draw(st.lists(st.tuples(st.sampled_from(flags), values), max_size=2))
    return [name, *draw(st.lists(values, max_size=2)), *(word for one in options for word in one)]


@settings(max_examples=600)
@given(command_lines())
def test_it_makes_the_call_that_the_parser_makes(words):
    with mock.patch("vault_librarian.cli.running.run") as quick:
        event(is_plain := run_if_plain(words, None))
    assert quick.called == is_plain
    if is_plain:
        with mock.patch("vault_librarian.cli.derived.run") as parsed:
            librarian.main(words, standalone_mode=False)
        row, given, invocation = parsed.call_args.args
        given = {name: value for name, value in given.items() if value is not False}
        assert quick.call_args.args == (row, given, invocation)


@pytest.mark.parametrize(
    "words", [["context"], ["search", "tides", "--limit", "3"], ["hook", "codex", "--of", "2"]]
)
def test_a_plain_command_loads_no_parser(vault, words):
    vault.librarian.remember("Spring tides.")
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *words, "--vault", vault.root]
    done = subprocess.run(command, input="{}", capture_output=True, encoding="utf-8", check=True)
    assert "Spring tides." in done.stdout
    assert not re.search(r"(?m)\| +click$", done.stderr)


@pytest.mark.skipif(sys.platform == "win32", reason="a closed pipe is another error there")
def test_a_reader_that_leaves_early_gets_no_message(vault):
    command = [*COMMAND, "context", "--vault", vault.root]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
