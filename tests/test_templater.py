"""Templater's tags in daily and weekly templates: rendered, or else left out and named."""

import json
from datetime import UTC, datetime

import pytest
from conftest import TODAY
from hypothesis import given
from hypothesis import strategies as st

from vault_librarian.periods.locales import Locale
from vault_librarian.rendering.templater.host import Host
from vault_librarian.rendering.templater.moments import Clock
from vault_librarian.rendering.templater.render import render
from vault_librarian.rendering.templater.values import GAP

DAY = """<%*
const day = moment(tp.file.title, "YYYY-MM-DD");
const link = (days) => `[[${day.clone().add(days, "d").format("YYYY-MM-DD")}]]`;
-%>
---
created: <% tp.file.creation_date() %>
---
# <% day.format("dddd Do") %>

<% link(-1) %> | <% link(1) %>

Weather: <% tp.user.weather() %>

## Habits

- [ ] Stretch 📅 <% tp.date.now() %>
<%* if (day.isoWeekday() < 6) { -%>
- [ ] Stand-up
<%* } else { tR += "- [ ] Long run\\n" } -%>
<% tp.file.include("[[Chores]]") %>
Written on {{date:dddd}}, <% tp.date.now("D MMMM") %>.

## 📌 Decisions
<% tp.file.cursor() %>"""


def use(vault, template):
    vault.write(".obsidian/daily-notes.json", json.dumps({"folder": "daily", "template": "T/Day"}))
    vault.write("T/Day.md", template)
    vault.write("T/Chores.md", "- [ ] Feed the cat\n")


def rendered(vault, source):
    now = datetime(2027, 1, 6, 10, 30, tzinfo=UTC)
    clock = Clock(now, Locale.named("en"), "2027-01-06", now.replace(hour=0, minute=0))
    return render(source, Host(vault.librarian.session.vault(), TODAY, clock))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_day_has_the_owners_layout(vault, newline):
    use(vault, "\ufeff" + DAY.replace("\n", newline))
    vault.run("remember", "Use Redis", "--kind", "decision")
    assert vault.read(TODAY) == (
        "---\ncreated: 2027-01-06 10:00\n---\n# Wednesday 6th\n\n"
        "[[2027-01-05]] | [[2027-01-07]]\n\nWeather: \n\n## Habits\n\n"
        "- [ ] Stretch 📅 2027-01-06\n- [ ] Stand-up\n- [ ] Feed the cat\n\n"
        "Written on Wednesday, 6 January.\n\n## 📌 Decisions\n\n- Use Redis\n\n"
    )


def test_doctor_names_a_tag_that_would_be_left_out(vault):
    use(vault, DAY)
    assert "`<% tp.user.weather() %>`" in vault.run("doctor")


def test_the_reply_names_a_tag_that_was_left_out_once(vault):
    use(vault, DAY)
    assert "T/Day.md, as only Templater can run it: `<% tp.user.weather() %>`." in vault.run(
        "today"
    )
    assert "Left out" not in vault.run("remember", "Use Redis")


def test_a_templates_routine_is_no_backlog(vault):
    use(vault, DAY)
    routine = "- [ ] Stretch 📅 2027-01-02\n* [ ] Long run\n- [ ] Stand-up\n- [ ] Feed the cat\n"
    vault.write("daily/2027-01-02.md", routine + "- [ ] Stretch the rope\n")
    listed = vault.run("tasks")
    assert "Stretch the rope" in listed
    assert not any(word in listed for word in ("📅", "Long run", "Stand-up", "cat"))


def test_a_logseq_templates_routine_is_no_backlog(vault):
    vault.write("logseq/config.edn", '{:default-templates {:journals "day"}}')
    vault.configure("daily_folder: journals\ndaily_format: YYYY_MM_DD")
    vault.write("pages/T.md", "- Day\n  template:: day\n\t- TODO Stretch\n")
    vault.write("journals/2027_01_05.md", "- TODO Stretch\n- TODO Buy rope\n")
    listed = vault.run("tasks")
    assert ("rope" in listed, "Stretch" in listed) == (True, False)


def test_a_week_has_the_owners_layout_on_any_day(vault):
    vault.configure("weekly_format: GGGG-[W]WW")
    vault.write(
        "templates/weekly.md",
        '# {{ week.label }}\n<%* if (true) {%><% moment(tp.file.title).format("D MMM") %><%* } %>, '
        '<% tp.date.now("YYYY-MM-DD HH:mm", 0, "{{friday:YYYY-MM-DD}}") %>, <% tp.date.now() %>\n',
    )
    vault.write("daily/2026-12-30.md", "- Decided to use Redis\n")
    vault.run("summarize", "last")
    opening = "# 2026-W53\n28 Dec, 2027-01-01 00:00, 2026-12-28\n"
    assert vault.read("weekly/2026-W53.md").startswith(opening)


def test_what_the_template_wrote_is_not_memory(vault):
    use(vault, DAY)
    vault.librarian.remember("Use Redis", kind="decision")
    vault.write("daily/2027-01-05.md", "Written on Tuesday, 5 January. A quiet day.\n")
    context = vault.context()
    assert "A quiet day" in context
    assert "Wednesday, 6 January" not in context


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('<% tp.date.now("D MMM", -7) %> <% tp.date.tomorrow() %>', "30 Dec 2027-01-07"),
        ('<% tp.date.now("YYYY-MM", "P-1M", tp.file.title, "YYYY-MM-DD"), %>', "2026-12"),
        ('<% tp.date.weekday("ddd D", 8, "2027-W02", "YYYY-[W]ww") %>', "Mon 11"),
        ('<% tp.date.now("gggg-[W]ww", 0, "06.01.27 Wed", "DD.MM.YY ddd") %>', "2027-W02"),
        ('<% moment("2027-W01").endOf("isoWeek").format("D HH:mm") %>', "10 23:59"),
        ('<% moment("2027-01-05").endOf("date").format("D HH:mm") %>', "5 23:59"),
        ('<% moment("2027-01-31").add(1, "months").format("L") %>', "02/28/2027"),
        ('<% moment().locale("de").startOf("week").format("dddd") %>', "Montag"),
        ('<% moment("2027-03-01").diff(moment(tp.file.title), "days") %>', "54"),
        ("<%* const d = new Date(); d.setDate(d.getDate() - 7) %><% d.getFullYear() %>", "2026"),
        ('<% tp.file.title.split("-").slice(0, 2).join("/") + "!" %>', "2027/01!"),
        (r'<% tp.file.title.replace(/(\d+)-(\d+)-(\d+)/, "$3.$2") %>', "06.01"),
        ("<% tp.file.folder() %> <% tp.file.path(true) %>", f"daily {TODAY}"),
        ('<% "07" - -1 %> <% Math.ceil(7 / 3) %> <% String(7).padStart(2, "0") %>', "8 3 07"),
        ('<%* const [year] = tp.file.title.split("-") %><% year == 2027 ? "y" : "n" %>', "y"),
        ("<%* for (let n = 0; n < 3; n++) { %><% n %>,<%* } %>", "0,1,2,"),
        ('<%* switch (2) { case 1: tR += "a"; case 2: tR += "b"; break; default: f() } %>', "b"),
        ("<%* function f(n) { return n ? n * f(n - 1) : 1 } %><% f(4) %>", "24"),
        ("<% if (1 < 2) { %>a<% } else { %>b<% } %><%\\* tR += 1 \\_%> ", "a1"),
        ("a\n\n<%- 1 -%>\n\nb \n<%_ 2 _%> \n c", "a\n1\nb2c"),
        ('<%* await tp.file.move("/daily/" + tp.file.title) // here already %>a', "a"),
        (r'<%+ tp.file.last_modified_date("H:mm") %> <% "\ud83d\ude00 <%" %>', r"10:30 😀 <\%"),
    ],
)
def test_a_tag_gives_what_templater_would(vault, source, expected):
    assert rendered(vault, source) == (expected, [])


@pytest.mark.parametrize(
    ("source", "expected", "left_out"),
    [
        ("a <% tp.web.daily_quote() %> <% 1 %>", "a  1", 1),
        ('<%* const m = await tp.system.prompt("?") %>a [[<% m %>]] <% 1 %>', "a  1", 2),
        ("<%* tR += `# A\\n${tp.user.f()}\\n# B ${1 + 1}` %>", "# A\n\n# B 2", 1),
        ("<%* let n = 1; if (tp.user.f()) { n = 2 %># A<%* } %> <% n %>", "# A ", 2),
        ("<%* app.vault.getFiles().forEach(f => { %>a<%* }) %>b", "ab", 1),
        ("<%* for (const n of [1, 2]) { %>a<%* if (n > 1) g() } %>b", "ab", 1),
        ("a<%* let tR = '' %>b", "ab", 1),
        ("a<%* tR = tp.user.f(tR) %>b", "ab", 1),
        ("<% tp.frontmatter.mood %>a<% moment('soon').format() %>", "a", 2),
        ('<%* await tp.file.move("Elsewhere") %>a', "a", 1),
        ("<% ) %>a<%* if ( %>b<% 1 %><% %>", "ab1", 3),
        ("<% 1 %> a <% b\nc", "1 a <\\% b\nc", 1),
        ('<% "".constructor.constructor("return 1")() %>a<% tp.__class__ %>', "a", 2),
        ("<%* while (true) {} %>a<% 1 %>", "a1", 1),
        ('<%* let s = "ab"; for (let n = 0; n < 99; n++) s += s %>a', "a", 1),
        ("<%* const f = () => f(); f() %>a", "a", 1),
        ('<% "a".repeat(40).match(/(a+)+b/) %>a', "a", 1),
        ('<% "a".repeat(5000).repeat(5000) %>a', "a", 1),
        pytest.param("<% " + "(" * 5000 + "1" + ")" * 5000 + " %>a", "a", 1, id="deep"),
        pytest.param("<%* " + "a\n/*" * 25_000 + " %>a", "a", 1, id="comments"),
    ],
)
def test_any_other_tag_is_left_out_and_the_text_stays(vault, source, expected, left_out):
    text, tags = rendered(vault, source)
    assert (text, len(tags)) == (expected, left_out)
    assert all(tag in source for tag in tags)


def test_a_private_note_is_neither_included_nor_seen(vault):
    source = (
        '<% tp.file.include("[[Diary]]") %><% tp.file.include("[[Plan]]") %>'
        '<% tp.file.exists("Plan.md") %><% tp.file.find_tfile("Diary") ? 1 : 0 %>'
        '<% app.metadataCache.getFileCache({path: "Plan.md"}).frontmatter.private %>'
        '<% tp.file.include("[[../home/Out]]") %>'
    )
    without = rendered(vault, source)
    vault.write("private/Diary.md", "Secret")
    vault.write("Plan.md", "---\nprivate: true\n---\nSecret")
    vault.write("../home/Out.md", "Secret")
    assert rendered(vault, source) == without
    assert without.text == "false0"


def test_a_template_may_read_another_notes_properties(vault):
    vault.write("Habits.md", "---\nhabits: [{name: Run, km: 5}]\n---\n")
    source = """<%* const cache = app.metadataCache.getFileCache(tp.file.find_tfile("Habits"))
        for (const {name, km} of cache?.frontmatter.habits ?? []) tR += `${name} ${km + 1}` %>"""
    assert rendered(vault, source) == ("Run 6", [])


def test_a_template_that_includes_itself_ends(vault):
    vault.write("Loop.md", source := 'a<% tp.file.include("[[Loop]]") %>')
    assert rendered(vault, source).text == "a" * 11


ATOMS = "x|y|tR|1|0|-1|1e308|''|'d'|'YYYY'|'2027-02-30'|null|[]|[x,y]|({a:x})|/a/g|moment()|tp.user"
CALLS = "add|startOf|format|diff|week|locale|slice|split|replace|map|join|padEnd|push|isSame|at|set"
EXPRESSIONS = st.recursive(
    st.sampled_from(ATOMS.split("|")),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [f"({{}}).{name}({{}})" for name in CALLS.split("|")]
            + [f"({{}}).{name}({{}}, {{}})" for name in CALLS.split("|")]
            + [f"({{}} {sign} {{}})" for sign in ("+", "-", "/", "**", "==", "<", "&&", "??")]
            + ["(x = {})", "(x += {})", "(x[{}] = {})", "`${{{}}}`", "(x => {})", "({})({})"]
            + ["moment({}, {})", "new Date({}, {})", "tp.date.now({}, {}, {})", "({})[{}]"]
        ),
        *[inner] * 3,
    ),
    max_leaves=9,
)
STATEMENTS = ["<% {} %>", "<%* var y = {} %>", "<%* if ({}) x = 1 %>", "<%* for (x of {}) y++ %>"]
SCRAPS = (
    "<%|<%*|%>|-%>|_%>|{|}|(|)|`|${|'|\\|/|/*|\n|if (x)|else|for (;;)|let x|=>|=|x|.|é|\0|return"
)


def test_any_code_leaves_the_layout_whole(vault):
    @given(st.lists(st.builds(str.format, st.sampled_from(STATEMENTS), EXPRESSIONS), max_size=4))
    def check(tags):
        headings = [f"\n# Part {n}\n" for n in range(len(tags))]
        source = "<%* let x = [1], y = 'a' %>" + "".join(map(str.__add__, tags, headings))
        text = rendered(vault, source).text
        assert all(heading in text for heading in headings)

    check()


def test_any_text_renders_with_no_tag_left_in_it(vault):
    @given(st.lists(st.sampled_from(SCRAPS.split("|")) | st.text(max_size=2)).map("".join))
    def check(source):
        text = rendered(vault, f"# Top\n\n{source}").text
        assert text.startswith("# Top")
        assert "<%" not in text
        assert GAP not in text

    check()
