"""Patterns that are compiled on first use."""

import importlib
import pickle
import pkgutil
import re

import vault_librarian
from vault_librarian.patterns import regex


def test_a_pattern_keeps_its_flags_in_another_process():
    assert pickle.loads(pickle.dumps(regex("a+", re.IGNORECASE))).sub("-", "bAab") == "b-b"


def test_every_pattern_compiles():
    modules = pkgutil.walk_packages(vault_librarian.__path__, "vault_librarian.")
    names = [one.name for one in modules if not one.name.endswith("__main__")]
    values = [one for name in names for one in vars(importlib.import_module(name)).values()]
    patterns = [one for one in values if type(one) is type(regex(""))]
    assert len(patterns) > 100
    assert all(one.groups >= 0 for one in patterns)
