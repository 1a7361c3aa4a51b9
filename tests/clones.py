"""Two git clones of a vault, each on a machine of its own, and a simulation of months of work."""

import os
import random
import re
import subprocess
from collections import Counter
from contextlib import contextmanager
from datetime import date, timedelta
from unittest import mock

from conftest import need_git

from vault_librarian import Librarian

FIRST_DAY = date(2027, 1, 4)
KINDS = ("note", "focus", "discovery", "decision", "preference", "task", "handoff")


class Clone:
    """A clone, with its own home, clock and git settings."""

    def __init__(self, folder, name, style):
        need_git()
        self.root, self.home, self.day = folder / name, folder / f"{name}-home", FIRST_DAY
        self.hour = 10
        self.home.mkdir()
        (self.home / ".gitconfig").write_text(
            f"[user]\nname = {name}\nemail = {name}@example.com\n[init]\ndefaultBranch = main\n"
            f"[merge]\nconflictStyle = {style}\n[gc]\nauto = 0\n"
        )

    @contextmanager
    def machine(self):
        variables = {
            "HOME": str(self.home),
            "XDG_CONFIG_HOME": str(self.home),
            "LIBRARIAN_HOME": str(self.home),
            "LIBRARIAN_NOW": f"{self.day}T{self.hour:02}:00:00",
            "LIBRARIAN_EMBEDDINGS": "off",
        }
        with mock.patch.dict(os.environ, variables):
            yield

    def __getattr__(self, method):
        """A method of `Librarian`, run on this machine."""

        def call(*arguments, **options):
            with self.machine(), Librarian(self.root) as librarian:
                return getattr(librarian.for_client(None, None), method)(*arguments, **options)

        return call

    def git(self, *arguments, check=True):
        with self.machine():
            folder = self.root if self.root.exists() else self.home
            words = ["git", *map(str, arguments)]
            done = subprocess.run(words, cwd=folder, capture_output=True, encoding="utf-8")
        assert not (check and done.returncode), done.stdout + done.stderr
        return done.stdout

    def sync(self, how="--no-rebase"):
        """Commit what was typed, pull and push. A conflict fails."""
        if self.git("status", "--porcelain"):
            self.git("add", "--all")
            self.git("commit", "--message", "Typed")
        self.git("pull", "--no-edit", how, "origin", "main")
        self.git("push", "origin", "main")

    def notes(self):
        files = (file for file in self.root.rglob("*.md") if ".trash" not in file.parts)
        return {file.relative_to(self.root).as_posix(): file.read_text("utf-8") for file in files}

    def entries(self, path=None):
        """The entries of a note, or else of every day, as the index has them."""
        with self.machine(), Librarian(self.root) as librarian:
            return librarian.session.read(
                lambda index: index.entries_in(path) if path else index.entries_of_days("", "9999")
            )


def two_clones(folder, style="merge"):
    """Two clones of a new vault with one project. Nothing is configured in the second."""
    one, other = (Clone(folder, name, style) for name in ("laptop", "desktop"))
    one.git("init", "--bare", folder / "origin")
    with one.machine():
        Librarian.init(one.root, git=True).close()
    one.save_project("shop", "Sells seeds")
    one.git("remote", "add", "origin", folder / "origin")
    one.git("push", "origin", "main")
    other.git("clone", folder / "origin", other.root)
    return one, other


def meet(one, other, how="--no-rebase"):
    for clone in (one, other, one):
        clone.sync(how)


class Simulation:
    """Seeded work on two clones. Each entry holds a word of its own, by which it is counted."""

    def __init__(self, folder, seed, how, style="merge"):
        self.random, self.how, self.clones = random.Random(seed), how, two_clones(folder, style)
        self.written = {}  # each word's kind, and the text that has to stand with it
        self.closed, self.undone, self.counts = set(), set(), Counter()
        self.appended = []

    def run(self, days):
        actions = {
            self.remember: 14,
            self.finish: 3,
            self.supersede: 2,
            self.undo: 1,
            self.note: 2,
            self.project: 1,
            self.summarize: 1,
            self.rotate: 2,
            self.type: 1,
        }
        for number in range(days):
            eagerness = self.random.choice([0, 0.1, 0.3])
            for clone in self.clones:
                clone.day = FIRST_DAY + timedelta(number)
            for _ in range(self.random.randint(2, 9)):
                clone = self.random.choice(self.clones)
                self.random.choices([*actions], [*actions.values()])[0](clone)
                self.counts["actions"] += 1
                if self.random.random() < eagerness:
                    clone.sync(self.how)
                    self.counts["pulls"] += 1
        meet(*self.clones, self.how)
        return self

    def faults(self):
        """What is wrong, right after the last pull and again after both have rotated."""
        one, other = self.clones
        faults = list(self._faults_in_replies())
        one.rotate()
        other.rotate()
        if one.notes() != other.notes():
            faults.append("the two rotations differ")
        meet(one, other, self.how)
        days = "".join(text for path, text in one.notes().items() if path.startswith("daily/"))
        typed = re.sub(r"(?m)^.*\]\]\)$", "", days)  # less the carried-over copies
        faults += [f"{word} is not on disk once" for word in self.written if typed.count(word) != 1]
        return [*faults, *self._faults_in_replies()]

    def returned(self):
        """The undone entries that a merge has put back."""
        text = " ".join(entry.text for entry in self.clones[0].entries())
        return [word for word in self.undone if word in text]

    def _faults_in_replies(self):
        one, other = self.clones
        if one.load_context(budget=100_000).text != other.load_context(budget=100_000).text:
            yield "the contexts differ"
        for path in one.notes():
            if re.match(r"weekly/|INDEX|.*/decisions", path) and (own := one.entries(path)):
                yield f"generated text has become memory: {own}"
        for path in ("projects/shop/notes.md", "knowledge/Preferences.md"):
            text = one.notes()[path]
            yield from (f"{x} is not once in {path}" for x in self.appended if text.count(x) != 1)
        entries = one.entries()
        still_open = str(one.tasks())
        for word, (kind, rest) in self.written.items():
            found = [entry for entry in entries if word in entry.text]
            if [entry.kind for entry in found] != [kind] or rest not in found[0].text:
                yield f"{word}, a {kind} with {rest!r}, is {found}"
            elif kind == "task" and (word in still_open) == (word in self.closed):
                yield f"the task {word} is wrongly {found[0].status}"
            elif kind == "decision" and bool(found[0].status) != (word in self.closed):
                yield f"the decision {word} is wrongly {found[0].status or 'standing'}"

    def _word(self):
        self.counts["words"] += 1
        return f"w{self.counts['words']:04}x"

    def _pick(self, texts):
        """One of the last few words, since work on recent lines is what collides."""
        words = sorted(set(re.findall(r"w\d{4}x", " ".join(texts))) - self.undone)
        return self.random.sample(words[-5:], min(len(words), 1))

    def remember(self, clone):
        word, kind = self._word(), self.random.choice([*KINDS, "task", "decision"])
        project = self.random.choice([None, "shop"])
        why = self.random.choice([None, "it is simpler"]) if kind == "decision" else None
        rest = "Decided: nothing" if kind == "handoff" else why or ""
        text = f"Done: {word}\nNext: more\n{rest}" if kind == "handoff" else f"About {word}"
        clone.remember(text, kind, project, why)
        self.written[word] = kind, rest

    def finish(self, clone):
        for word in self._pick(task.text for task in clone.tasks().tasks):
            clone.finish_task(word, cancelled=self.random.random() < 0.2)
            self.closed.add(word)

    def supersede(self, clone):
        entries = clone.entries()
        for old in self._pick(x.text for x in entries if x.kind == "decision" and not x.status):
            clone.remember(f"Rather {(word := self._word())}", supersedes=old)
            self.written[word] = "decision", "Supersedes"
            self.closed.add(old)

    def undo(self, clone):
        clone.remember(f"A slip, {(word := self._word())}", "discovery")
        clone.undo() if self.random.random() < 0.5 else clone.forget(word)
        self.undone.add(word)

    def note(self, clone):
        """Make a note, and change it while the other machine cannot have it. Or add to a log."""
        name = f"Topic {self._word()}"
        clone.write_note("projects/shop/notes", f"- Logged {name}")
        clone.write_note("Preferences", f"- Likes {name}")
        self.appended.append(name)
        clone.write_note(name, "First words", create=True)
        clone.edit_note(name, "Second", find="First")
        if to := self.random.choice([None, "archive/", ".trash/", f"knowledge/New {name}"]):
            clone.move_note(name, to)

    def project(self, clone):
        if clone is self.clones[0]:
            clone.save_project("shop", status=self.random.choice(["active", "busy"]))
        else:
            clone.save_project(self.random.choice(["boat", "barn"]), f"Since {clone.day}")

    def summarize(self, clone):
        week = self.random.choice(["this", "last"])
        if "no notes" not in str(clone.summarize_week(week)):
            clone.summarize_week(week, f"As {clone.root.name} saw it on {clone.day}.")

    def rotate(self, clone):
        clone.rotate()

    def type(self, clone):
        """Type a task in today's note, as in an editor."""
        file, word = clone.root / clone.today().message, self._word()
        heading = "## Action Items\n"
        file.write_text(
            file.read_text("utf-8").replace(heading, f"{heading}\n- [ ] Do {word}\n", 1)
        )
        self.written[word] = "task", ""
