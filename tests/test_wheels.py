"""Where a compiled package has no wheel, the product installs and searches by keyword."""

import os
import runpy
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
MEANING = {"onnx", "onnxruntime", "sentencepiece", "tokenizers"}


@pytest.fixture
def uninstall(tmp_path, monkeypatch):
    """Hides modules from the commands that a test runs."""

    def hide(*names):
        (tmp_path / "site").mkdir()
        code = f"import sys; sys.modules.update(dict.fromkeys({names!r}))"
        (tmp_path / "site/sitecustomize.py").write_text(code)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)

    return hide


def required(monkeypatch, tag, python, system, machine):
    """The names of the packages that an install asks for."""
    monkeypatch.setattr("packaging.tags.platform_tags", lambda: [tag])
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    runpy.run_path(str(ROOT / "src/hatch_build.py"))["OnlyWheels"](str(ROOT), {}).update(project)
    place = {"python_version": python, "sys_platform": system, "platform_machine": machine}
    wanted = map(Requirement, project["dependencies"])
    return {one.name for one in wanted if not one.marker or one.marker.evaluate(place)}


@pytest.mark.parametrize(
    ("place", "has_wheel"),
    [
        ("manylinux_2_27_x86_64 3.11 linux x86_64", True),
        ("manylinux_2_27_aarch64 3.14 linux aarch64", True),
        ("win_amd64 3.14 win32 AMD64", True),
        ("macosx_13_0_arm64 3.14 darwin arm64", True),
        ("macosx_13_0_x86_64 3.13 darwin x86_64", True),
        ("macosx_13_0_x86_64 3.14 darwin x86_64", False),
        ("macosx_12_0_arm64 3.13 darwin arm64", False),
        ("manylinux_2_27_x86_64 3.15 linux x86_64", False),
        ("musllinux_1_2_x86_64 3.12 linux x86_64", False),
        ("musllinux_1_2_aarch64 3.12 linux aarch64", False),
        ("win32 3.13 win32 AMD64", False),
    ],
)
def test_onnxruntime_is_asked_for_only_where_it_has_a_wheel(monkeypatch, place, has_wheel):
    names = required(monkeypatch, *place.split())
    assert names >= MEANING if has_wheel else "onnxruntime" not in names
    assert ("tree-sitter" in names) != place.startswith("musllinux_1_2_aarch64")
    assert len(names & {"pystemmer", "snowballstemmer"}) == 1


def test_without_onnxruntime_keywords_search_and_doctor_says_why(vault, uninstall, monkeypatch):
    monkeypatch.delenv("LIBRARIAN_EMBEDDINGS")
    uninstall(*MEANING)
    vault.run("remember", "The boiler is serviced in March", "--kind", "decision")
    vault.run("index")

    found = vault.run("search", "boilers")
    assert "serviced in March" in found
    assert "librarian index" not in found
    assert "keywords alone: onnxruntime is not installed" in vault.run("doctor")
