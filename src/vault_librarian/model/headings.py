"""The headings that give the entries under them a kind."""

import re
from functools import lru_cache
from typing import get_args

from .kinds import PROJECT_TAG, Kind, as_choice

HEADINGS: dict[Kind, str] = {
    "focus": "Focus",
    "decision": "Key Decisions",
    "discovery": "Discoveries",
    "preference": "Preferences",
    "task": "Action Items",
    "note": "Session Notes",
    "handoff": "Handoff",
}
_HEADING_WORDS: dict[Kind, str] = {
    "focus": "(?:todays |main |daily |current )?focus",
    "decision": "(?:key |major |design |technical |architecture |todays )?decisions?"
    "(?: made| taken| log| today| (?:and )?(?:rationale|reasons|reasoning|outcomes?|why))?"
    "|(?:what (?:we|i) )?decided|(?:关键|重要)?(?:决定|决策)|決定事項|결정(?: 사항)?|решения"
    "|entscheidungen|beschlüsse|décisions|decisiones|decisões|decisioni|besluiten|decyzje",
    "discovery": "(?:key )?(?:discover(?:y|ies)|learnings?|insights|findings)|til|gotchas"
    "|lessons(?: learn(?:ed|t))?|(?:today|things|what) i learn(?:ed|t)|发现|收获"
    "|erkenntnisse|découvertes|descubrimientos|открытия",
    "preference": "(?:my |user |assistant |working )?preferences|偏好",
    "task": "action items?|tasks?|to ?dos?|next actions|待办|任务",
    "note": "(?:session )?notes|log",
    "handoff": "(?:session )?hand ?(?:offs?|over)",
}


@lru_cache(maxsize=4096)
def kind_of_heading(heading: str) -> Kind | None:
    """The kind of the entries under a heading, if its words name one."""
    without_aside = re.sub(r"^([^(]*+)\(.*\)", r"\1", heading)
    bare = PROJECT_TAG.sub("", re.sub("['’]", "", without_aside))
    words = " ".join(re.findall(r"[^\W\d_]+", bare)).lower()
    return next((kind for kind, name in _HEADING_WORDS.items() if re.fullmatch(name, words)), None)


def as_kind(word: str) -> Kind | None:
    """The kind that a caller means by `Decision`, `todo` or `learnings`. Nothing means none."""
    named = kind_of_heading(word) or kind_of_heading(f"{word.strip()}s")
    kind: Kind | None = as_choice("kind", named or word, get_args(Kind))
    return kind
