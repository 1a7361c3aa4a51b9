"""Renders the notes that the product creates, from Jinja, Obsidian or Templater templates."""

import re
from collections.abc import Mapping
from datetime import date, datetime, time
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import LibrarianError, NotFoundError, RefusedError, SettingsError
from ..markdown.resolver import stem
from ..markdown.text import normalise, shorten
from ..model.headings import HEADINGS
from ..model.secrets import without_secrets
from ..patterns import regex
from ..periods.moment import counts_iso_weeks
from ..vault.draft import Draft
from ..vault.files import TEMPLATES, Vault
from .obsidian import TAG as OBSIDIAN_TAG
from .obsidian import expand_tags
from .sources import period_templates
from .templater.tags import TAG as TEMPLATER_TAG

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the templates inside the package, and a checkout has them at its top.
_PACKAGED = (_PACKAGE / TEMPLATES, _PACKAGE.parents[1] / TEMPLATES)
_NOT_JINJA = regex(f"(?s:{TEMPLATER_TAG.pattern})|{OBSIDIAN_TAG.pattern}", re.IGNORECASE)
_LINKS = ("previous_link", "next_link", "week_link", "carried_over")
_TAGS_NAMED = 8
# A vault may have a template of this name for purposes of its own, which would drop the content.
_NEEDS = {"summary.md": "sections"}


def render(vault: Vault, name: str, values: Mapping[str, Any]) -> str:
    """Render `templates/NAME` from the vault, or else the packaged one."""
    path = f"{TEMPLATES}/{name}"
    source = _read_template(vault, path)
    is_usable = source and _NEEDS.get(name, "") in source and "<%" not in source
    own = (path, source) if source and is_usable else None
    return _render(vault, name, own, vault.periods.today(), values)


def create_period(
    draft: Draft, period: str, path: str, day: date, values: Mapping[str, Any]
) -> str:
    """Draft a `daily` or `weekly` note from its template, and return its path."""
    text, remark = _render_period(draft.vault, period, path, day, values)
    return draft.create(path, text, is_scaffold=True, remark=remark)


def template_problems(vault: Vault) -> list[str]:
    """A sentence for each daily or weekly template that cannot be followed in full."""
    periods, problems = vault.periods, []
    today, week = periods.today(), periods.week(periods.today())
    notes = {
        "daily": (periods.day_path(today), today),
        "weekly": (periods.week_path(week), week.start),
    }
    for period, (path, day) in notes.items():
        values = {"day": day, "week": week, "headings": HEADINGS} | dict.fromkeys(_LINKS, "")
        try:
            problems.append(_render_period(vault, period, path, day, values)[1])
            named = getattr(vault.settings, f"{period}_template")
            if named and not own_template(vault, period):
                problems.append(
                    f"The {period} template {named} is missing, empty or private, so it is "
                    "not used."
                )
        except LibrarianError as error:
            problems.append(str(error))
    return list(filter(None, problems))


def own_template(vault: Vault, period: str) -> tuple[str, str] | None:
    """The path and text of the vault's template for a period."""
    found = ((path, _read_template(vault, path)) for path in period_templates(vault, period))
    return next(((path, source) for path, source in found if source), None)


def _render_period(
    vault: Vault, period: str, path: str, day: date, values: Mapping[str, Any]
) -> tuple[str, str]:
    """A new note's text, and a sentence that names the Templater tags left out of it, if any."""
    own, periods = own_template(vault, period), vault.periods
    text = _render(vault, f"{period}.md", own, day, {"title": stem(path), **values})
    if not own or "<%" not in own[1]:
        return text, ""
    from .templater import render as templater
    from .templater.host import Host
    from .templater.moments import Clock

    # A `W` in the weeks' format does not change the weeks of Obsidian's language.
    follows_weeks = period == "weekly" and not counts_iso_weeks(vault.settings.weekly_format)
    start = datetime.combine(day, time(), periods.now().tzinfo)
    now = datetime.combine(day, values.get("now", periods.now()).time(), start.tzinfo)
    clock = Clock(now, periods.weeks if follows_weeks else periods.locale, stem(path), start)
    text, left_out = templater.render(text, Host(vault, path, clock))
    if not left_out:
        return text, ""
    tags = [f"`{shorten(without_secrets(tag), 80)}`" for tag in left_out[:_TAGS_NAMED]]
    if len(left_out) > _TAGS_NAMED:
        tags.append(f"and {len(left_out) - _TAGS_NAMED} more")
    remark = f"Left out of the template {own[0]}, as only Templater can run it"
    return text, f"{remark}: {', '.join(tags)}."


def _render(
    vault: Vault, name: str, own: tuple[str, str] | None, day: date, values: Mapping[str, Any]
) -> str:
    """Render the vault's `own` template, or the packaged one. Templater's tags stay in the text."""
    values = {"date": day, **values}
    if not own:
        packaged = next(folder for folder in _PACKAGED if folder.is_dir()) / name
        return _render_jinja(vault, None, packaged.read_text("utf-8"), values)

    # A vault's template may be written for Obsidian, for Jinja, or for both.
    path, source = own
    title = values.get("title") or values.get("name") or name.removesuffix(".md")
    locale = vault.periods.weeks if name == "weekly.md" else vault.periods.locale
    expanded = partial(expand_tags, vault=vault, locale=locale, day=day, title=title)
    jinja_tag = rf"\{{%|\{{##|\{{\{{-?\s*(?:now|{'|'.join(values)})\b"
    if not re.search(jinja_tag, _NOT_JINJA.sub("", source)):
        return expanded(source)
    # The other tags become variables, so Jinja neither trips on them nor runs their output.
    variables = {tag[0]: f"other_tag_{n}" for n, tag in enumerate(_NOT_JINJA.finditer(source))}
    source = _NOT_JINJA.sub(lambda tag: "{{ " + variables[tag[0]] + " }}", source)
    values |= {variable: expanded(tag) for tag, variable in variables.items()}
    return _render_jinja(vault, path, source, values)


def _read_template(vault: Vault, path: str) -> str | None:
    """A vault's template, or None if it is missing, hidden or blank."""
    if "/." in f"/{path}":
        return None
    try:
        source = normalise(vault.read(path))
    except NotFoundError:
        return None
    return source.removesuffix("\n") + "\n" if source.strip() else None


def _render_jinja(vault: Vault, path: str | None, source: str, values: Mapping[str, Any]) -> str:
    """What a template makes. A packaged one has no `path`, and fails only if given too much."""
    from jinja2 import TemplateSyntaxError  # which a template for Obsidian alone never loads

    from .sandbox import run_template

    known = {"now": vault.periods.now(), "locale": vault.periods.locale}
    try:
        return run_template(source, known | dict(values))
    except Exception as error:  # a template is the user's program, and can raise anything
        line = f", line {error.lineno}" if isinstance(error, TemplateSyntaxError) else ""
        cause = str(error).rstrip(".") or type(error).__name__
        if not path:
            raise RefusedError(f"That is too much for one note's template: {cause}.") from error
        raise SettingsError(f"The template {path}{line} failed: {cause}. Fix it.") from error
