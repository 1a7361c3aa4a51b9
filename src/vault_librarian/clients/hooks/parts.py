"""Gets a whole context past a cap on each hook's output, by sending it through several hooks."""

import hashlib
import math
from collections.abc import Callable

from ... import user
from ...model.caps import Cap

_LEAD = "[Memory from Vault Librarian{part}. This is load_context, already called for you.]\n"
_LEAD_ROOM = 120
_CHARACTERS_A_TOKEN = 4  # more than the estimate gives any prose
_MOST_PARTS = 50
_STALE_SECONDS = 30


def parts_needed(budget: int, cap: Cap | None) -> int:
    """How many hooks it takes to send a context of this many tokens."""
    if cap is None:
        return 1
    return min(math.ceil(budget * _CHARACTERS_A_TOKEN / (cap.limit - _LEAD_ROOM)), _MOST_PARTS)


def joint_cap(cap: Cap | None, count: int) -> Cap | None:
    """The limit on a text that `split` is to fit into `count` parts."""
    return cap and cap._replace(limit=(cap.limit - _LEAD_ROOM) * count)


def split(text: str, cap: Cap | None, count: int) -> list[str]:
    """The text in at most `count` parts. Each is numbered, because they arrive in any order."""
    parts: list[str] = []
    while cap and cap.size(text) > cap.limit - _LEAD_ROOM and len(parts) + 1 < count:
        later_room = (cap.limit - _LEAD_ROOM) * (count - len(parts) - 1)
        most = len(cap.fit(text.replace("\n", " "), _LEAD_ROOM))
        tidy = (text.rfind(mark, most // 2, most) + 1 for mark in ("\n# ", "\n#", "\n- ", "\n"))
        cut = next((at for at in tidy if at and cap.size(text[at:]) <= later_room), most)
        parts.append(text[:cut])
        text = text[cut:]
    if not parts:
        return [_LEAD.format(part="") + text]
    return [
        _LEAD.format(part=f", part {number} of {len(parts) + 1}") + part
        for number, part in enumerate([*parts, text], 1)
    ]


def take_part(event: str, number: int, count: int, make: Callable[[], list[str]]) -> str:
    """One part of what `make` returns. The first hook of an event runs it, and caches the rest.

    If each made its own, a write between them would lose or repeat lines where the parts meet.
    """
    digest = hashlib.sha256(ascii(event).encode()).hexdigest()
    store = user.Store(user.folder("cache") / "hook.json", is_durable=False, is_optional=True)
    with store.editing() as waiting:
        for key, (made, _) in list(waiting.items()):
            if user.now().timestamp() - made > _STALE_SECONDS:  # its hook never ran
                del waiting[key]
        if f"{digest}-{number}" not in waiting:
            parts, made = iter(make()), user.now().timestamp()
            waiting |= {f"{digest}-{n + 1}": (made, next(parts, "")) for n in range(count)}
        return str(waiting.pop(f"{digest}-{number}")[1])
