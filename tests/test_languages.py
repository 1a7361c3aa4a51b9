"""Keywords and dates in other languages than English, with no model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

NOTES = {
    "Russian": "Бюджет проекта утвердили вчера, и новый подрядчик уже приступил.",
    "Lease": "Der Mietvertrag läuft bis Mai, und die Kaution ist bezahlt.",
    "Fragment": "- Hausratversicherung kündigen",
    "Power": "Die Rechnung für den Strom ist gekommen.",
    "Spanish": "Los vecinos decidieron que la fachada se pinta de blanco.",
    "French": "Nous avons vendu les chevaux de la ferme.",
    "Greek": "Οι συναντήσεις αναβλήθηκαν.",
    "Japanese": "データセンターの電源を調べる。猫が会議室にいる。",
    "Chinese": "数据库的迁移方案已经通过。",
    "Korean": "데이터베이스를 서울로 옮겼다.",
    "Thai": "วันนี้ประชุมเรื่องงบประมาณ",
    "English": "The transport of the crates is a moderate expense.",
}


@pytest.fixture
def notes(vault):
    for name, text in NOTES.items():
        vault.write(f"{name}.md", text)
    return vault


def names(vault, query):
    return [hit.path.removesuffix(".md") for hit in vault.librarian.search(query).results]


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("проект", "Russian"),
        ("новые подрядчики", "Russian"),
        ("Vertrag", "Lease"),
        ("Verträge", "Lease"),
        ("Miete", "Lease"),
        ("Versicherung", "Fragment"),
        ("Stromrechnung", "Power"),
        ("decidir", "Spanish"),
        ("cheval", "French"),
        ("συνάντηση", "Greek"),
        ("センター", "Japanese"),
        ("猫はどこ", "Japanese"),
        ("怎么迁移", "Chinese"),
        ("서울에서", "Korean"),
        ("งบประมาณ", "Thai"),
    ],
)
def test_a_word_is_found_in_another_form_or_inside_another(notes, query, name):
    assert names(notes, query) == [name]


@pytest.mark.parametrize(
    "query",
    ["コンピューター", "食べる", "電車", "数学", "서점", "ประเทศ", "sport", "и где трактор"],
)
def test_a_shared_character_or_function_word_is_no_match(notes, query):
    assert names(notes, query) == []


@pytest.mark.parametrize(
    ("entry", "query", "day"),
    [
        ("Это была встреча", "встреча вчера", "2027-01-05"),
        ("Это была встреча", "встреча на прошлой неделе", "2026-12-30"),
        ("Это была встреча", "встреча в марте", "2026-03-05"),
        ("Это была встреча", "встреча 5 дней назад", "2027-01-01"),
        ("Fue una reunión de equipo", "la reunión del 5 de marzo de 2026", "2026-03-05"),
        ("Fue una reunión de equipo", "reunión de la semana pasada", "2026-12-30"),
        ("Es war ein Treffen", "das Treffen vor fünf Tagen", "2027-01-01"),
        ("C'était une réunion de la semaine", "la réunion de mardi", "2027-01-05"),
        ("チームの会議がありました", "先週の会議", "2026-12-30"),
        ("チームの会議がありました", "3月5日の会議", "2026-03-05"),
        ("团队开了会议", "五天前的会议", "2027-01-01"),
        ("팀 회의가 있었다", "어제 회의", "2027-01-05"),
        ("팀 회의가 있었다", "2026년 3월 회의", "2026-03-05"),
    ],
)
def test_a_date_is_understood(vault, entry, query, day):
    for one in ("2026-03-05", "2026-07-01", "2026-12-30", "2027-01-01", "2027-01-05", "2027-01-06"):
        vault.write(f"daily/{one}.md", f"- {entry}\n")
    days = [name.removeprefix("daily/") for name in names(vault, query)]
    assert day in days[: 2 if day == "2026-12-30" else 1]  # last week has two of the days


def test_a_miss_names_the_notes_languages(vault):
    vault.write("Russian.md", NOTES["Russian"])
    assert "also`" in (reply := vault.run("search", "contractor"))
    assert "The notes are in English and Russian." in reply or "are in Russian." in reply
    assert "Russian.md" in vault.run("search", "contractor", "--also", "подрядчик")


_PIECES = [
    *" ".join(NOTES.values()).split(),
    *'"ﾃﾞｰﾀ々1月年·‹*\u0301',
    "ko\u1100\u1161",
    "của tôi là",
]


@given(st.lists(st.sampled_from([*_PIECES, " ", " ", "31 de febrero"]), max_size=8).map("".join))
def test_any_mix_of_scripts_is_a_valid_query(notes, query):
    assert str(notes.librarian.search(query, also=[query[::-1]])).partition(" ")[0].isdigit()


def test_in_japanese_a_run_of_characters_is_one_word(vault):
    vault.write("Trip.md", "飛行機で会議の資料を読んだ。りんごを食べた。")
    assert names(vault, "宇宙飛行士") == []
    assert names(vault, "会議資料") == names(vault, "りんごはどこ") == ["Trip"]
