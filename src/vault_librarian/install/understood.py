"""Says how a vault is understood, so that its owner can see a mistake before the first write."""

from collections.abc import Iterator

from ..periods.locales import WEEKDAYS
from ..rendering.templates import own_template
from ..vault.files import Vault


def understood(vault: Vault) -> Iterator[str]:
    """A sentence or two on each of days, weeks, links and tasks."""
    settings, periods = vault.settings, vault.periods
    today = periods.today()
    week, named = periods.week(today), periods.locale.name
    source = f" (from {settings.days_source})" if settings.days_source else ""
    yield f"Today's note is {periods.day_path(today)}{source}{_made(vault, 'daily')}."
    yield f"This week's is {periods.week_path(week)}{_made(vault, 'weekly')}."
    is_iso = (periods.weeks.first_weekday, periods.weeks.week_one_holds) == (0, 4)
    weeks = "are ISO weeks" if is_iso else f"start on {WEEKDAYS[week.start.weekday()].title()}"
    found = ", going by the notes' names" * bool(settings.language)
    yield f"Weeks {weeks}, and the locale is {named}{found}. To change that, set week_locale."
    kind = "Markdown links" if settings.markdown_links else "wikilinks"
    yield f"New links are {kind}, with the {settings.link_paths} path."
    if (tasks := settings.tasks).has_plugin:
        style = "Dataview" if tasks.is_dataview else "emoji"
        needed = f", and need {tasks.global_filter}" if tasks.global_filter else ""
        yield f"Tasks follow the Tasks plugin, in its {style} format{needed}."
    elif tasks.logseq_keyword:
        yield f"Tasks are Logseq's, and a new one starts with {tasks.logseq_keyword}."
    if headings := ", ".join(f"{own} ({kind})" for kind, own in settings.headings):
        yield f"Your own headings: {headings}."


def _made(vault: Vault, period: str) -> str:
    return f", made from {own[0]}" if (own := own_template(vault, period)) else ""
