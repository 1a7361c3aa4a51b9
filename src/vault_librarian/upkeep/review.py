"""Runs every check, and ranks what they find."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ..index.store import Index
from ..journal.projects import Project
from . import damage, duplicates, links, neglect, overwritten, repeats
from .findings import Finding
from .survey import Survey

MAX_FINDINGS = 20
_MENDS_SHOWN = 2
_OWN_PROJECT = 3  # how much more a finding counts if it is the project's own

# A check yields its best finding first, and its nth scores the weight over n. So no check floods
# the list, and since a score under 1 is not listed, a weight is also the most places it can take.
_CHECKS: dict[Callable[[Survey], Iterable[Finding]], int] = {
    overwritten.lost_writes: 400,
    damage.conflict_copies: 300,
    damage.unreadable_notes: 200,
    damage.crowding_instructions: 100,
    repeats.rival_decisions: 60,
    repeats.recurring_lessons: 30,
    neglect.stale_projects: 30,
    neglect.old_tasks: 30,
    links.mistyped_links: 30,
    duplicates.near_duplicates: 15,
    links.ambiguous_links: 10,
    links.wanted_notes: 5,
    neglect.orphans: 5,
    links.dead_ends: 5,
}
# A few of these are slips. Many are the way that the vault is kept, and one example will do.
_HABITS = (neglect.orphans, links.dead_ends)


@dataclass(frozen=True)
class Review:
    project: str | None
    findings: list[Finding]
    more: list[Finding]  # those that did not make the list

    def __str__(self) -> str:
        lines = [f"# Review of {self.project or 'all projects'}"]
        for number, finding in enumerate(self.findings, 1):
            place = f"{finding.note}:{finding.line}" if finding.line else finding.note
            lines.append(f"{number}. {finding.kind.capitalize()}, {place}: {finding.message}")
            lines += [f"   {mend}" for mend in finding.mends[:_MENDS_SHOWN]]
            if rest := finding.mends[_MENDS_SHOWN:]:
                lines.append(f"   and {len(rest)} more, which the next review gives")
        if self.more:
            kinds = Counter(finding.kind for finding in self.more).most_common()
            counts = ", ".join(f"{kind} ({count:,})" for kind, count in kinds)
            lines.append(f"Less pressing: {counts}. `librarian review --format json` has all.")
        return "\n".join(lines if self.findings else [*lines, "Nothing needs attention."])


def review(index: Index, scope: Project | None) -> Review:
    survey = Survey(index, scope.name if scope else None)

    def boost(finding: Finding) -> int:
        return _OWN_PROJECT if scope and survey.projects_at(finding.note, finding.line) else 1

    scored = []
    for check, weight in _CHECKS.items():
        found = sorted(check(survey), key=boost, reverse=True)
        if check in _HABITS and len(found) > weight:
            weight = 1
        scored += [(boost(one) * weight / place, one) for place, one in enumerate(found, 1)]
    scored.sort(key=lambda pair: pair[0], reverse=True)
    ranked = [finding for _, finding in scored]
    listed = sum(score >= 1 for score, _ in scored[:MAX_FINDINGS])
    return Review(survey.project, ranked[:listed], ranked[listed:])
