"""Installs Windows' Python under Wine, and runs the tests on it.

    python tests/windows/run.py [PYTEST ARGUMENTS]

It needs x86-64 Linux, Wine, MinGW and micromamba. TEST_WINDOWS names another folder to install in.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
FOLDER = Path(os.environ.get("TEST_WINDOWS", ROOT / ".venv/windows")).resolve()

VERSION = "3.12"
USER = "Zoë Ångström"  # so that Python's path and every test's have a space and an accent
PYTHON = FOLDER / "drive_c/users" / USER / "python"
PACKAGES = PYTHON / "Lib/site-packages"
COMPILER = "x86_64-w64-mingw32-gcc"
WINE = {
    "USER": USER,
    "LC_ALL": "C.UTF-8",
    "HF_HUB_ETAG_TIMEOUT": "300",  # an inherited one may be more than Windows' sockets take
    "WINEPREFIX": str(FOLDER),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": ";".join(
        [
            "ucrtbase=n,b",  # NumPy needs Microsoft's own C runtime
            "mscoree,mshtml,winemenubuilder.exe=",  # these ask for downloads, or write to the home
            "winedbg.exe=",  # after a crash, it would wait for a person
            "explorer.exe=",  # onnxruntime would start it, and it would keep our pipes open
            "mountmgr.sys=",  # each look at a file would wait for it
        ]
    ),
}


def call(*words):
    subprocess.run(words, check=True)


def install_python():
    FOLDER.mkdir(parents=True, exist_ok=True)
    call("wine", "winecfg", "-v", "win10")
    staged = FOLDER / "staged"
    shutil.rmtree(staged, ignore_errors=True)
    source = ["--platform", "win-64", "--override-channels", "--channel", "conda-forge"]
    call("micromamba", "create", "-qy", "--prefix", staged, *source, f"python={VERSION}")
    shutil.rmtree(staged / "lib", ignore_errors=True)  # made for Linux, and it would hide Lib
    (staged / "DLLs/_wmi.pyd").unlink()  # its queries crash Wine 8
    call(COMPILER, "-shared", "-o", staged / "bcryptprimitives.dll", HERE / "process_prng.c")
    staged.rename(PYTHON)


def install_packages():
    stamp, project = PYTHON / "pyproject.toml", ROOT / "pyproject.toml"
    if not stamp.exists() or stamp.read_bytes() != project.read_bytes():
        uv = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--target", PACKAGES]
        system = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", VERSION]
        call(*uv, *system, "--requirements", project, "--extra", "dev")
        shutil.copy(project, stamp)
    source = f"Z:{ROOT / 'src'}"
    (PACKAGES / "source.pth").write_text(
        f"import sys; sys.path.append({source!a})\n"
        "import _winapi; vars(_winapi).pop('CopyFile2', None)\n"  # which Wine 8 lacks
    )


if __name__ == "__main__":
    if missing := [one for one in ("wine", COMPILER, "micromamba") if not shutil.which(one)]:
        sys.exit(f"Install {', '.join(missing)} first. See docs/platforms.md.")
    os.environ.update(WINE)
    for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):  # compiling each time is slow here
        os.environ.pop(name, None)
    if not PYTHON.exists():
        install_python()
    install_packages()
    # Through pipes, since Wine gives Python no handle that it can use for a file of Linux's.
    command = ["wine", PYTHON / "python.exe", "-m", "pytest", *sys.argv[1:]]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as tests:
        while output := tests.stdout.read1():
            print(output.decode("cp1252", "replace"), end="", flush=True)
    sys.exit(tests.returncode)
