"""What a bug report recalls of the conversation that settled its rule, and what it does without it.

    python benchmarks/reminders.py fleet/test
    python benchmarks/reminders.py shop/tune --misses

The vault holds every conversation in that folder of `prompts/`. Only the file's reports are asked.
"""

import argparse
import os
import random
import re
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import product
from pathlib import Path
from statistics import mean
from uuid import uuid4

from vault_librarian import Librarian
from vault_librarian.context.tokens import count_tokens
from vault_librarian.conversations.saving import capture
from vault_librarian.conversations.turns import Conversation, Turn, key_of
from vault_librarian.model.words import words_of
from vault_librarian.reminders.reminder import remind
from vault_librarian.session import Session

SETS = Path(__file__).with_name("prompts")
SPEAKERS = {"U": "person", "A": "assistant"}
REPORTERS = {"?": "developer", "~": "outsider"}


@dataclass
class Rule:
    name: str
    talks: list[list[Turn]] = field(default_factory=lambda: [[]])  # and then any amendment
    reports: dict[str, str] = field(default_factory=dict)  # by whose it is

    @property
    def keys(self):
        """What ends the name of each conversation's note."""
        return [key_of(f"{self.name}-{number}") for number in range(len(self.talks))]


def read_set(file):
    """A set's rules, and its prompts that should get silence."""
    rules, idle = [], []
    for line in file.read_text("utf-8").splitlines():
        mark, text = line[0], line[2:].replace(r"\n", "\n")
        if mark == "=":
            rules.append(Rule(text))
        elif mark == "+":
            rules[-1].talks.append([])
        elif mark in REPORTERS:
            rules[-1].reports[REPORTERS[mark]] = text
        elif mark == "!":
            idle += text.split(" | ")
        elif mark in SPEAKERS:
            rules[-1].talks[-1].append(Turn(SPEAKERS[mark], text))
    return rules, idle


def write_vault(root, folder):
    root.mkdir()
    (root / "AGENTS.md").write_text("---\ntimezone: UTC\n---\n")
    days = random.Random(0)
    for rule in (one for file in sorted(folder.glob("*.txt")) for one in read_set(file)[0]):
        time = datetime(2026, 1, 1, 9, tzinfo=UTC)
        for number, talk in enumerate(rule.talks):
            time += timedelta(days=days.randrange(1, 180))
            turns = [turn._replace(time=time) for turn in talk]
            capture(root, Conversation("claude-code", f"{rule.name}-{number}", turns=turns))


@contextmanager
def without(root, rule):
    """Take a rule's conversations out of the vault for a while."""
    notes = {one: one.read_bytes() for key in rule.keys for one in root.rglob(f"*({key}).md")}
    for note in notes:
        note.unlink()
    try:
        yield
    finally:
        for note, content in notes.items():
            note.write_bytes(content)


def recalled(session, *prompts):
    """What the last of a new conversation's prompts gets."""
    asked = partial(remind, project=None, conversation_id=str(uuid4()))
    return [session.read(partial(asked, prompt=prompt)) for prompt in prompts][-1]


def share_passed_on(talk, reply):
    """The share of the person's words that stand in turns that are whole in the reply."""
    shown = " ".join(words_of(reply))
    said = [words_of(turn.text) for turn in talk if turn.speaker == "person"]
    return sum(len(words) for words in said if " ".join(words) in shown) / sum(map(len, said))


def measure(root, file, reporter, shows_misses=False):
    """Each measure's outcomes."""
    (rules, idle), session, results = read_set(file), Session(root), defaultdict(list)
    later = partial(recalled, session, "Explain zebras and xylophones")
    for rule in (one for one in rules if reporter in one.reports):
        reply = recalled(session, report := rule.reports[reporter])
        keys = re.findall(r"(?m)^## .*\((\w{10})\)\.md", reply)
        is_found = rule.keys[0] in keys
        results["The right conversation"].append(is_found)
        if is_found:
            results["  the person's words in it"].append(share_passed_on(rule.talks[0], reply))
            results["  another conversation too"].append(bool({*keys} - {*rule.keys}))
            results["  tokens"].append(count_tokens(reply))
        if is_found and rule.keys[1:]:
            is_before = rule.keys[1] in keys[: keys.index(rule.keys[0])]
            results["  its amendment, and before it"].append(is_before)
        results["On a later prompt"].append(rule.keys[0] in later(report))
        with without(root, rule):
            alarm = recalled(session, report)
            results["False alarms without it"].append(bool(alarm))
            results["False alarms on a later prompt"].append(bool(later(report)))
        if shows_misses and (alarm or not is_found):
            print(rule.name, "" if is_found else "missed", re.findall("(?m)^## (.*)", alarm))
    results["Silence on prompts such as 'go ahead'"] = [not recalled(session, one) for one in idle]
    session.close()
    return results


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("name", help="a file in prompts/, without .txt")
    parser.add_argument("--misses", action="store_true", help="name each miss and false alarm")
    parser.add_argument("--scratch", type=Path, help="keep the vault, index and model here")
    arguments = parser.parse_args()
    file = SETS / f"{arguments.name}.txt"
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (arguments.scratch or Path(temporary)).resolve()
        os.environ.update(LIBRARIAN_HOME=str(scratch / "home"), LIBRARIAN_EMBEDDINGS="on")
        if not (root := scratch / file.parent.name).exists():
            write_vault(root, file.parent)
        with Librarian(root) as librarian:
            librarian.index()
        for reporter, setting in product(read_set(file)[0][0].reports, ["on", "off"]):
            os.environ["LIBRARIAN_EMBEDDINGS"] = setting
            print(f"\nThe {reporter}'s reports, with search by meaning {setting}")
            for outcome, found in measure(root, file, reporter, arguments.misses).items():
                figure = f"{mean(found):.0f}" if "tokens" in outcome else f"{mean(found):.0%}"
                print(f"{outcome:<40}{figure:>6} of {len(found)}")


if __name__ == "__main__":
    main()
