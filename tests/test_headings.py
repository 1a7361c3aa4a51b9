"""Headings that give a kind: in many languages, however they are dressed, and no others."""

import tomllib
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault_librarian.model import headings
from vault_librarian.model.headings import HEADINGS, kind_of_heading

LANGUAGES = tomllib.loads(Path(headings.__file__).with_suffix(".toml").read_text("utf-8"))
SAMPLES = {
    "decision": "Ключевые решения|Wichtige Entscheidungen|Décisions|決定|"
    "Key decisions made today|Today’s Decisions|Decisions & rationale|Decisions about billing|"
    "Decisions: billing|Sprint 4 – Decisions|Decisiones clave|Décisions prises aujourd’hui|"
    "今日の決定事項|주요 결정사항|ÖNEMLİ KARARLAR|Αποφάσεις|今日决策 Decisions|Decisions taken|"
    "Decision log|What we decided|Decisions (3)|Decisions #project/shop|"
    "Action items and decisions|Key\xa0Decisions|आज के निर्णय",
    "discovery": "Discovery|TIL|What I learned today|Lessons learned from the outage|今日の学び|"
    "Was ich heute gelernt habe|Lo que aprendí hoy|오늘 배운 것|Открытия дня|Key findings",
    "handoff": "Übergabe|Hand-off|Handoff notes|Handoff to next session|引き継ぎ事項|Передача дел",
    "focus": "Today's focus|Focus for the day|Фокус дня|今日重点|Foco do dia",
    "task": "To-do|Tasks for today|Задачи на сегодня|待办事项|Taken|오늘 할 일",
    "note": "Log|Daily log|Notes|Заметки|メモ|Notes & decisions",
    "preference": "User preferences|Vorlieben|用户偏好",
}
OTHERS = (
    "Decision trees|Discovery of penicillin|Discoveries of Galileo|Service discovery|"
    "Machine learning|Technical discovery|Decisions under uncertainty|Open decisions|"
    "Decisions to make|Decision making|Decisions (pending)|Decisions for tomorrow|"
    "Decisions needed|Focus groups|Log rotation|Blog|Focus for tomorrow|Notes on Kant|"
    "Application Insights|System Preferences|Piano lessons|决策树|決定木|服务发现|결정 트리|"
    "Дерево решений|Решения уравнений|Entscheidungsbäume|Offene Entscheidungen|Actions taken|"
    "Arbres de décision|Décisions à prendre|Decisiones pendientes|Discovery: a history|Today|Key|"
    "📌|"
)
DRESS = [
    "{}",
    "📌 {}",
    "{} 👩‍💻",
    "<mark>{}</mark>",
    '<font color="#ff0000">✅ {}</font>',
    "**{}:**",
    "=={}==",
    "2. {}",
    "IV. {}",
    "1️⃣ {}",
    "三、{}",
    ":bulb: {}",
    "[[Some note|{}]]",
    "{} ^abc123",
]


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_heading_gives_its_kind_in_any_dress_and_unicode_form(kind):
    for heading in SAMPLES[kind].split("|"):
        for dress in DRESS:
            for form in ("NFC", "NFD"):
                dressed = unicodedata.normalize(form, dress.format(heading))
                assert kind_of_heading(dressed) == kind, dressed


def test_a_heading_about_something_else_gives_none():
    for heading in OTHERS.split("|"):
        assert {kind_of_heading(dress.format(heading)) for dress in DRESS} == {None}, heading


def test_no_language_lacks_a_kind_or_takes_anothers_word():
    assert len(LANGUAGES) >= 15
    for language in LANGUAGES.values():
        for kind in HEADINGS:
            for name in language[kind].split(","):
                assert kind_of_heading(name.strip("=… \n")) == kind, name


def test_the_owners_own_headings_count_and_come_first():
    own = (("decision", "Agreed"), ("handoff", "Notes"), ("focus", "🧭"), ("note", "Q1"))
    found = [kind_of_heading(one, own) for one in ("📌 AGREED today", "Notes", "🧭", "🍎", "Log")]
    assert found == ["decision", "handoff", "focus", None, "note"]


@given(st.text())
def test_any_text_has_a_kind_or_none(text):
    assert kind_of_heading(text) in (*HEADINGS, None)


def test_remember_writes_under_the_owners_heading(vault):
    day = "## 📌 Ключевые решения\n\n- Берём Postgres\n\n## Übergabe\n"
    vault.write("daily/2027-01-06.md", day)
    vault.librarian.remember("Cache in Redis", kind="decision")
    assert vault.read("daily/2027-01-06.md") == day.replace("gres\n", "gres\n- Cache in Redis\n")
    assert "Берём Postgres" in vault.run("search", "Postgres", "--kind", "decision")


def test_a_new_day_has_the_owners_headings(vault):
    vault.configure("headings: {decision: [Settled, Agreed]}")
    assert "under Settled" in str(vault.librarian.remember("Use Redis", kind="decision"))
    assert "## Settled\n\n- Use Redis\n\n## Discoveries" in vault.read("daily/2027-01-06.md")


def test_a_new_section_is_named_in_the_language_of_the_others():
    for others, expected in [
        (["Погода", "📌 Задачи на сегодня"], "Решения"),
        (["Fokus", "Aufgaben"], "Entscheidungen"),
        (["待办事项"], "决定"),
        (["Notes", "Focus", "Météo"], "Key Decisions"),
    ]:
        assert headings.heading_for("decision", (), others) == expected
