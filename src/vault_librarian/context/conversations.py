"""What a context shows of conversations: how the last one ended, and the titles of recent ones."""

from ..index.queries import Index, Talk
from ..markdown.resolver import stem
from ..markdown.text import shorten
from ..memory.daily import minutes_into_day, time_of
from ..model.entry import Entry, project_key

_PROMPTS = 3  # of the ending
_LENGTHS = {"person": 400, "assistant": 900}  # characters
_MOST_ASIDES = 3  # conversations of one prompt, after which a longer one is no longer shown
_MOST_TITLES = 200
_PAST_ANY_PROJECT = 1 << 30  # other parts have lines with no path too


def talks_in(index: Index, project: str | None, last_day: str, days: int) -> list[Talk]:
    """The conversations of the last few days that had any, newest first, or a project's own."""
    key = project_key(project) if project else None
    spoken = index.days_of_talks(last_day, key)[: max(days, 1 + _MOST_ASIDES)]
    return index.talks(spoken[-1], last_day, key) if spoken else []


def endings(index: Index, talks: list[Talk], handoff: list[Entry]) -> list[Entry]:
    """How the last conversation ended and, if that was one question, a longer one just before.

    A quick question on the side would otherwise hide the work that it interrupted.
    """
    last = talks[0]
    before = (one for one in talks[1 : 1 + _MOST_ASIDES] if one.path != last.path)
    longer = next((one for one in before if one.prompts > 1), None) if last.prompts == 1 else None
    return [turn for one in (last, longer) if one for turn in _ending(index, one, handoff)]


def _ending(index: Index, talk: Talk, handoff: list[Entry]) -> list[Entry]:
    """The last prompts and the last reply, newest first, unless a handoff came after them.

    It is the last prompt that counts: a reply follows the very handoff that it reports.
    """
    if handoff and not handoff[0].is_undated:
        spoken = talk.day, minutes_into_day(index, talk.last_prompt[-5:])
        if spoken <= (handoff[0].date, minutes_into_day(index, time_of(handoff[0]))):
            return []
    entries = (one for one in reversed(index.entries_in(talk.path)) if one.date <= talk.day)
    turns = [(one, said) for one in entries if (said := one.said) and said.speaker != "summary"]
    prompts = [turn for turn in turns if turn[1].speaker == "person"][:_PROMPTS]
    replies = [turn for turn in turns if turn[1].speaker == "assistant"][:1]
    shown = []
    for entry, said in [*prompts[:1], *replies, *prompts[1:]]:
        words = shorten(entry.words, _LENGTHS[said.speaker])
        shown.append(entry._replace(text=f"- {said.name}, {said.time}: {words}", heading=""))
    return shown


def titles(talks: list[Talk], days: int, after: str) -> list[Entry]:
    """A line for each conversation of the last few days that had any, with its note's name."""
    recent = list(dict.fromkeys(one.day for one in talks if one.day > after))[:days]
    paths = list(dict.fromkeys(one.path for one in talks if one.day in recent))
    names = map(stem, paths[:_MOST_TITLES])
    return [Entry("", n, f"- [[{name}]]") for n, name in enumerate(names, _PAST_ANY_PROJECT)]
