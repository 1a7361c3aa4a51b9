"""Which languages the notes are in. It loads no NumPy, so that any context can say."""

from ..model.languages import ENGLISH, LANGUAGES, Language
from .database import memoized
from .queries import Index

_WORTH_NAMING = 0.05


@memoized
def languages_of(index: Index) -> list[tuple[Language, float]]:
    """Each language with its share of the notes whose language is known, the commonest first."""
    counts = {LANGUAGES[place]: n for place, n in index.passages.languages().items() if place and n}
    shares = ((language, count / sum(counts.values())) for language, count in counts.items())
    return sorted(shares, key=lambda pair: (-pair[1], pair[0].code))


def main_code(index: Index) -> str:
    """The code of the language that most notes are in, or else of the vault's dates."""
    most = (language.code for language, share in languages_of(index) if share > 0.5)
    return next(most, index.vault.periods.locale.language)


def languages_line(index: Index) -> str | None:
    """A sentence that names the notes' languages, unless they are all in English."""
    names = [language.name for language, share in languages_of(index) if share >= _WORTH_NAMING]
    if names in ([], [ENGLISH.name]):
        return None
    return f"The notes are in {' and '.join(filter(None, [', '.join(names[:-1]), names[-1]]))}."
