"""Runs every check, and ranks what they find."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import InitVar, dataclass, field
from functools import partial
from itertools import chain
from typing import Any

from ..generated.views import read_note
from ..index.background import in_background
from ..index.queries import Index
from ..markdown.text import normalise
from ..memory.projects.project import Project
from ..reports.garbage import collector_paused
from ..session import Session
from . import damage, duplicates, limits, overwritten, repeats, stale
from .dismissals import dismissed
from .findings import Finding, Found, Kind
from .links import checks as links
from .links.guessing import likely_targets
from .survey import Survey

MAX_FINDINGS = 20
_FIXES_SHOWN = 2
_OWN_PROJECT = 3  # how much more a finding counts if it is the project's own

_Check = Callable[[Survey], Iterable[Found]]
_CHECKS: tuple[_Check, ...] = (
    limits.secrets,
    limits.crowding_pins,
    overwritten.lost_writes,
    damage.conflict_copies,
    damage.unreadable_notes,
    damage.crowding_instructions,
    damage.held_back_text,
    repeats.rival_decisions,
    repeats.recurring_lessons,
    stale.unknown_projects,
    stale.stale_projects,
)
_CHECKS_AFTER_DUPLICATES: tuple[_Check, ...] = (  # which pass over the notes that are leaving
    stale.old_tasks,
    stale.orphans,
    links.broken_links,
    links.ambiguous_links,
)
# A check yields its best first, and the nth finding of a kind scores its weight over n. So no kind
# floods the list, and since a score under 1 is not listed, the weight is also its most places.
_WEIGHTS: dict[Kind, int] = {
    "secret": 400,
    "merge conflict": 400,
    "overwritten write": 400,
    "sync conflict copy": 300,
    "unreadable note": 200,
    "broken properties": 100,
    "long instructions": 100,
    "too many pins": 100,
    "held-back text": 60,
    "rival decisions": 60,
    "recurring lesson": 30,
    "unknown project": 30,
    "stale project": 30,
    "old task": 30,
    "broken link": 30,
    "duplicate": 15,
    "ambiguous link": 10,
    "missing note": 5,
    "orphan": 5,
    "unresolved link": 5,
}


@dataclass
class Review:
    project: str | None
    findings: list[Finding]
    more: list[Finding] = field(init=False, repr=False, compare=False)  # that are not listed
    left_out: InitVar[Counter[Kind]]
    find_all: InitVar[Callable[[], list[Finding]]]

    def __post_init__(self, left_out: Counter[Kind], find_all: Callable[[], list[Finding]]) -> None:
        self._left_out, self._find_all = left_out, find_all

    def __getattr__(self, name: str) -> Any:
        """Work out `more` when it is first read. On a large vault, that is most of the work."""
        if name != "more":
            raise AttributeError(name)
        self.more = [one for one in self._find_all() if one not in self.findings]
        return self.more

    def __str__(self) -> str:
        lines = [f"# Review of {self.project or 'all projects'}"]
        for number, finding in enumerate(self.findings, 1):
            place = f"{finding.note}:{finding.line}" if finding.line else finding.note
            lines.append(f"{number}. {finding.kind.capitalize()}, {place}: {finding.message}")
            lines[-1] += f" [{finding.id}]"
            lines += [f"   {fix}" for fix in finding.mends[:_FIXES_SHOWN]]
            if rest := finding.mends[_FIXES_SHOWN:]:
                lines.append(f"   and {len(rest)} more, which the next review gives")
        if kinds := self._left_out.most_common():
            counts = ", ".join(f"{kind} ({count:,})" for kind, count in kinds)
            lines.append(f"Less pressing: {counts}. `librarian review --format json` has all.")
        advice = "To hear no more of one: `librarian review --dismiss ID`, with its [id]."
        return "\n".join([*lines, advice if self.findings else "Nothing needs attention."])


def review(session: Session, scope: Project | None) -> Review:
    @collector_paused()  # until what it ranked has been freed
    def first(index: Index) -> Review:
        listed, rest = ranked(index, scope)
        left_out = Counter(one.kind for one in rest)
        again = partial(session.read, whole) if rest else list
        return Review(scope.name if scope else None, _finished(index, listed), left_out, again)

    def whole(index: Index) -> list[Finding]:
        return _finished(index, chain(*ranked(index, scope)))

    return session.read(first)


@collector_paused()
def ranked(index: Index, scope: Project | None) -> tuple[list[Found], list[Found]]:
    """What makes the list, and the rest, the most pressing first."""
    survey = Survey(index, scope.name if scope else None)
    unwanted = dismissed(index.vault)

    def is_wanted(one: Found) -> bool:
        return not unwanted or one.id not in unwanted

    def boost(one: Found) -> int:
        return _OWN_PROJECT if scope and survey.projects_at(one.note, one.line) else 1

    def run(checks: Iterable[_Check]) -> list[Found]:
        return [one for check in checks for one in check(survey) if is_wanted(one)]

    with in_background(index, partial(_likenesses, project=survey.project)) as likenesses:
        wanted, references = run(_CHECKS), survey.references
        pairs, guesses = likenesses()
    copies = list(filter(is_wanted, duplicates.near_duplicates(survey, pairs)))
    survey.guesses.update(guesses)
    survey.leaving.update({one.note for one in copies} - references.sole_targets)
    wanted += run(_CHECKS_AFTER_DUPLICATES)
    by_kind = defaultdict(list)
    for one in sorted([*wanted, *copies], key=boost, reverse=True):
        by_kind[one.kind].append(one)
    scored = []
    for kind, found in by_kind.items():
        weight = _WEIGHTS[kind]
        if kind == "unresolved link" and len(found) > weight:
            weight = 1  # a few are slips, but many are notes to write some day
        scored += [(boost(one) * weight / place, one) for place, one in enumerate(found, 1)]
    scored.sort(key=lambda pair: pair[0], reverse=True)
    listed = sum(score >= 1 for score, _ in scored[:MAX_FINDINGS])
    return [one for _, one in scored[:listed]], [one for _, one in scored[listed:]]


def _likenesses(index: Index, project: str | None) -> tuple[list[duplicates.Pair], dict[str, str]]:
    """The notes that are alike, and the files whose names are like those in links."""
    survey = Survey(index, project)
    return duplicates.alike_notes(survey), likely_targets(index, survey.roles)


def _finished(index: Index, found: Iterable[Found]) -> list[Finding]:
    """The findings. One has no calls if its edits would not find their text after those above."""
    findings = [one.finished() for one in found]
    texts: dict[str, str] = {}
    for finding in findings:
        edited: dict[str, str] = {}
        for edit in (one.arguments for one in finding.mends if one.tool == "edit_note"):
            path = edit["note"]
            text = edited.get(path) or texts.get(path) or normalise(read_note(index, path))
            if path in texts and text.count(edit["find"]) != 1:
                finding.message += " The next review gives the calls, once those above are made."
                finding.mends = []
                break
            edited[path] = text.replace(edit["find"], edit["text"])
        else:
            texts |= edited
    return findings
