"""Regular expressions that are compiled on first use. A command needs few of the hundreds."""

import re
from typing import Any, cast


class _Uncompiled:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        """An attribute of the compiled pattern. It is kept, so this runs once for each."""
        value = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        return regex, (self.pattern, self._flags)


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """A pattern for a module's top level. Call its methods: `re`'s functions do not take it."""
    return cast(re.Pattern[str], _Uncompiled(pattern, flags))
