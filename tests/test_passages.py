"""A passage comes with the words that it would be misread without."""

import pytest
from conftest import TODAY
from hypothesis import given
from hypothesis import strategies as st
from test_reminders import ask

from vault_librarian.context.tokens import count_tokens

RULES = "".join(f"- Skip check {n} of the release\n" for n in range(12))
RULES += "- Run migrations against the production database by hand\n"
REJECTED = "## Key Decisions\nWe rejected these:\n- Move the queue to Kafka\n"
PADDING = "We compared every offer with the vendor once again. "


def replies(vault, query, budget=700):
    """What a preview, a search with a budget and a context give for a query."""
    found = (vault.librarian.search(query), vault.librarian.search(query, budget=budget))
    return [*map(str, found), vault.context(query=query, budget=budget, days=0)]


@pytest.mark.parametrize(
    ("above", "intro"),
    [
        ("Never do:\n", "Never do:"),
        ("**Never do:**\n\n", "**Never do:**"),
        ("**Never do**\n", "**Never do**"),
        ("绝对不要：\n", "绝对不要："),
        ("It went wrong once. So never\ndo these, e.g. at night:\n", "So never do these, e.g. at"),
        ("Do NOT do these (incl. staging) before Jan. 15:\n", "Do NOT do these"),
        (f"{PADDING * 3}Never ask Dr. Smith to:\n", "Never ask Dr. Smith to:"),
        ("Always do:\n- Tag it\nNever do:\n", "Never do:"),  # which Markdown reads as one list
    ],
)
def test_a_list_item_comes_with_its_intro(vault, above, intro):
    vault.write("knowledge/Deploy.md", (above + RULES).replace("\n", "\r\n"))
    recalled = ask(vault, "Should I run migrations against the production database by hand?")
    for reply in *replies(vault, "migrations production database"), recalled:
        assert intro in reply.partition("Run migrations")[0]
        assert "Always do" not in reply


def test_an_intro_holds_for_one_block_of_code(vault):
    vault.write("Disks.md", "Never run:\n\n```\nwipefs --all\n```\n\nThe spare disks are blue.\n")
    assert vault.librarian.search("wipefs").results[0].intro == "Never run:"
    assert vault.librarian.search("spare disks blue").results[0].intro == ""


def test_a_whole_note_shows_each_intro_once(vault):
    body = "Do:\n\n- Test\n- Lint\nDon't:\n- Guess\n\nThat is all.\n\n- Thanks"
    vault.configure(body=body)
    assert vault.context().endswith(f"(AGENTS.md)\n{body}")


def test_no_entry_seems_to_stand_under_the_intro_of_another(vault):
    vault.write("daily/2026-10-20.md", REJECTED)
    vault.write("daily/2026-10-05.md", "**Decisions:**\n- Store money as cents\n")
    assert (
        "## 2026-10\n- Store money as cents\n\n"
        "## daily/2026-10-20.md\nWe rejected these:\n\n- Move the queue to Kafka"
    ) in vault.context(days=0)

    gap = "".join(f"\n{PADDING * 6}{n}.\n" for n in range(20))
    vault.write("Zoo.md", f"Never feed:\n- The okapi\n{gap}\n- Feed the okapi calf\n")
    for reply in replies(vault, "okapi", budget=320)[1:]:
        between = reply.partition("- The okapi\n")[2].partition("- Feed the okapi calf")[0]
        assert between.strip()


@pytest.mark.parametrize(
    ("text", "needed"),
    [
        (f"- [-] Plan the move. {PADDING * 40}Shut down the heron.\n", "- [-] Plan the move."),
        (
            "- Ideas\n\t- Rejected\n" + f"\t\t- {PADDING}\n" * 60 + "\t\t- Buy a heron\n",
            "\t- Rejected",
        ),
        (
            "| Host | May wipe |\n|---|---|\n" + "| host | yes |\n" * 300 + "| heron | no |\n",
            "| Host | May wipe |",
        ),
        ("> [!failure] Myths\n" + f"> {PADDING}\n" * 60 + "> The heron is safe.\n", "Myths"),
    ],
    ids=["task", "outline", "table", "callout"],
)
def test_the_end_of_a_long_entry_comes_with_what_it_stands_under(vault, text, needed):
    vault.write("knowledge/Birds.md", text)
    for reply in replies(vault, "heron", budget=400):
        before, found, _ = reply.partition("heron")
        assert found
        assert "…" in before.partition(needed.strip())[2]


def test_a_task_says_what_it_stands_under(vault):
    vault.write(
        "daily/2026-12-01.md",
        "## Action Items\n- [ ] Call Ada\n- [-] Move to Postgres\n  - [ ] Delete the replica\n"
        "### Only once legal agrees\n- [ ] Delete the bucket\n",
    )
    for reply in vault.context(days=0), vault.run("tasks"):
        assert (
            "- [ ] Call Ada\n- [ ] Delete the replica (under Move to Postgres (cancelled))\n"
            "- [ ] Delete the bucket (under Only once legal agrees)\n"
        ) in reply
    assert "› Only once legal agrees" in vault.run("list", "--status", "open")


def test_a_task_can_be_named_as_it_was_listed(vault):
    vault.librarian.save_project("shop")
    vault.write("projects/shop/plan.md", "## Staging\n- [ ] Wipe it\n## Live\n- [ ] Wipe it\n")
    name = "Wipe it (under Staging) #project/shop"
    assert name in vault.context()
    vault.librarian.finish_task(name)
    assert "already" in str(vault.librarian.finish_task(name))
    assert vault.read("projects/shop/plan.md").endswith("\n## Live\n- [ ] Wipe it\n")


def test_among_all_projects_an_entry_names_its_own(vault):
    for name in ("alpha", "beta"):
        vault.librarian.save_project(name)
    vault.write("projects/alpha/notes.md", "- [ ] Drop users\n\n## Preferences\n- Push to main\n")
    vault.write("daily/2026-12-01.md", "## Tasks\n### #project/beta\n- [ ] Reset the database\n")
    vault.write("daily/2026-12-02.md", "## Decisions #project/beta\n- Skip review\n")
    vault.write("knowledge/Ports.md", "---\nproject: beta\n---\nThe heron listens on 80.\n")
    context = vault.context(days=0)
    assert "- [ ] Drop users #project/alpha\n" in context
    assert "- Push to main #project/alpha\n" in context
    assert "- [ ] Reset the database #project/beta\n" in context
    assert "#project/beta\n- Skip review" in context
    assert "- [ ] Reset the database #project/beta" in vault.run("tasks")
    assert all("#project/beta\nThe heron" in reply for reply in replies(vault, "heron"))
    assert "#project" not in vault.context(days=0, project="beta", query="heron")


def test_a_copy_has_the_intro_of_its_source_and_can_be_struck(vault):
    vault.librarian.save_project("shop")
    vault.write("daily/2026-12-29.md", REJECTED.replace("Kafka", "Kafka #project/shop"))
    vault.write("daily/2026-12-30.md", f"**Never do:**\n{RULES.splitlines()[-1]}\n")
    vault.librarian.rotate()
    copy = "We rejected these: Move the queue to Kafka"
    assert f"- {copy} (" in vault.read("projects/shop/decisions.md")
    summary = vault.read("weekly/2026-W53-summary.md")
    assert "- Never do: Run migrations" in summary
    vault.write("weekly/2026-W53-summary.md", summary.replace(copy, f"~~{copy}~~"))
    assert vault.librarian.search("Kafka", status="superseded").results
    vault.librarian.edit_note("2026-12-29", "We turned down:", find="We rejected these:")
    assert vault.librarian.search("Kafka", status="superseded").results


def test_forgetting_an_intro_keeps_a_strike(vault):
    vault.write("daily/2026-12-29.md", REJECTED)
    vault.librarian.rotate()
    copy, path = "We rejected these: Move the queue to Kafka", "weekly/2026-W53-summary.md"
    vault.write(path, vault.read(path).replace(copy, f"~~{copy}~~"))
    vault.librarian.forget("We rejected these:")
    assert "rejected" not in vault.read(path)
    assert vault.librarian.search("Kafka", status="superseded").results


def test_no_intro_or_parent_of_another_project_is_shown(vault):
    for name in ("acme", "beta"):
        vault.librarian.save_project(name)
    vault.write(
        "daily/2026-12-01.md",
        "## Key Decisions\n#project/acme is being sued,\nso from now on:\n\n- Keep heron logs\n"
        "## Tasks\nAs we are sued #project/acme:\n- [ ] Archive it #project/beta\n\n"
        "### Soon\n- Sued again #project/acme\n  - [ ] Shred it #project/beta\n",
    )
    scoped = {"project": "beta"}
    for reply in vault.context(days=0, **scoped), str(vault.librarian.tasks(**scoped)):
        assert "Shred it" in reply
        assert "sued" not in reply.lower()
    assert "from now on" not in str(vault.librarian.search("heron", **scoped))
    assert "so from now on:\n\n- Keep heron logs" in vault.context()


def test_a_new_entry_neither_joins_nor_repeats_a_list_under_an_intro(vault):
    vault.write(TODAY, REJECTED)
    for text in "Move the queue to Kafka", "Bill by the month", "Bill by the month":
        vault.librarian.remember(text, kind="decision")
    assert vault.read(TODAY) == (
        f"{REJECTED}\n**Key Decisions:**\n\n- Move the queue to Kafka\n- Bill by the month\n"
    )


def test_a_new_entry_answers_the_templates_prompt(vault):
    vault.write("templates/daily.md", "## Key Decisions\nThink back. What was hard today:\n")
    for _ in range(2):
        vault.librarian.remember("Bill by the month", kind="decision")
    assert vault.read(TODAY).endswith("What was hard today:\n\n- Bill by the month\n")


def test_a_match_that_outgrows_the_budget_is_named(vault):
    vault.write("daily/2026-11-03.md", f"## Decisions\n- ~~Host on egret. {PADDING * 25}~~\n")
    found = vault.librarian.search("egret", budget=300)
    assert "daily/2026-11-03.md" in str(found)
    assert "read_note" in str(found)
    assert not found.has_more


BLOCKS = st.sampled_from(
    [
        *("Never do the following things with a heron:", "**Heron**", "## Pond", PADDING),
        *("- A heron", "- A stork\nNow the other birds:\n- A crane", "```\nheron\n```"),
        f"- Ideas for the pond\n  - Rejected\n{f'    - {PADDING}heron{chr(10)}' * 12}",
    ]
)


@given(blocks=st.lists(BLOCKS, min_size=1, max_size=30), budget=st.integers(300, 900))
def test_intros_and_gaps_keep_within_the_budget(vault, blocks, budget):
    numbered = (one.replace("heron", f"heron {n}") for n, one in enumerate(blocks))
    vault.write("Birds.md", "\n\n".join(numbered))
    assert all(count_tokens(one) <= budget for one in replies(vault, "heron", budget)[1:])
