"""A hook's command on Windows, as each shell that a client may use reads it."""

import json
import shutil
import subprocess
import sys

import pytest

from vault_librarian import LibrarianError
from vault_librarian.clients.launch import windows_line

NAMES = ["José García", "Zoë", "O'Brien & Søn (2)", "a$b c$", "50%OS% #1;x,y", "李 明", "e\u0301~1"]
SHELLS = {"bash": ["-c"], "pwsh": ["-NoProfile", "-Command"], "cmd": None}


@pytest.mark.parametrize("shell", SHELLS)
def test_each_shell_starts_a_program_in_an_odd_folder_and_passes_the_event(shell, tmp_path):
    if not shutil.which(shell) or (shell, sys.platform) == ("bash", "win32"):  # that may be WSL's
        pytest.skip(f"there is no {shell}")
    folder = tmp_path / " ".join(NAMES)
    folder.mkdir()
    program = sys.executable  # which under Wine has a space and an accent in its path
    if sys.platform != "win32":
        (program := folder / "python").symlink_to(sys.executable)
    (folder / "echo.py").write_text("import json, sys; print(json.dumps([input(), *sys.argv[1:]]))")
    words = [*(f"C:/Users/{name}/notes" for name in NAMES), "https://[::1]:8/a%20b/mcp", "--of"]
    line = windows_line([str(program), str(folder / "echo.py"), *words])
    command = [shutil.which(shell), *SHELLS[shell], line] if SHELLS[shell] else line
    printed = subprocess.check_output(command, shell=not SHELLS[shell], input=b"event\n")
    assert json.loads(printed) == ["event", *words]


def test_a_line_never_starts_with_a_quote_and_a_plain_one_has_none():
    assert windows_line([r"C:\Users\Zoë\python.exe", "-P"]) == "C:/Users/Zoë/python.exe -P"
    assert windows_line([r"C:\Users\Ana Díaz\python.exe"]) == 'C:/Users/"Ana Díaz"/python.exe'


@pytest.mark.parametrize("name", ["a`b", "a$(b)", "a${b}", "a“b"])
def test_a_name_that_a_shell_would_run_is_refused(name):
    with pytest.raises(LibrarianError, match="Rename it"):
        windows_line(["C:/python.exe", f"C:/{name}/notes"])
