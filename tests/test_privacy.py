"""Private notes never appear, and doubt about the settings stops the command."""

import pytest
from conftest import symlink

from vault_librarian import NotFoundError, SettingsError

SECRET = "## Decisions\n- Quokka wins #quokkatag [[Open]]\n- [ ] Feed the quokka\n"
MARKED = [
    "private: true",
    "Private: yes",
    "private:",
    "private: maybe",
    "private: true\nx: [",
    '"private": 1',
]


def everything(vault):
    librarian = vault.librarian
    replies = [
        librarian.load_context(),
        librarian.load_context("wins feed"),
        librarian.search("wins feed", include_content=True),
        librarian.search(),
        librarian.search(kind="decision"),
        librarian.links("Open", depth=3),
        librarian.tasks(checklists=True),
        librarian.graph(),
        librarian.stats(),
        librarian.review(),
        librarian.report(),
        librarian.load_all(),
    ]
    return "\n".join(map(str, replies))


@pytest.mark.parametrize(
    ("settings", "path", "text"),
    [
        ("", "private/Hid.md", SECRET),
        ("", "daily/PRIVATE/Hid.md", SECRET),
        ("private_folders: [diary/]", "Diary/Hid.md", SECRET),
        ("visible_folders: [daily, Open.md]", "elsewhere/Hid.md", SECRET),
        *(("", "notes/Hid.md", f"---\n{marked}\n---\n{SECRET}") for marked in MARKED),
        ("", "notes/Hid.md", f"\ufeff---\r\nprivate: true\r\n---\r\n{SECRET}"),
        ("", "notes/Hid.md", f"\n---\nprivate: true\n---\n{SECRET}"),
        ("", "notes/Hid.md", f"---\nprivate: true\n{SECRET}"),
        ("", "notes/Hid.md", f"---\nprivate: true\n---\n{SECRET}".encode("utf-16")),
        ("", "notes/Hid.md", f"---\nprivate: true\n---\n{SECRET}".encode("utf-16-le")),
        ("", "notes/Hid.md", f"---\n- private: true\n---\n{SECRET}"),
    ],
)
def test_a_private_note_is_as_if_it_were_not_there(vault, settings, path, text):
    (vault.root / path).parent.mkdir(parents=True)
    vault.configure(settings, "Read [[Hid]] and ![[Hid]].\n")
    vault.write("Open.md", "About [[Hid]]\n")
    without = everything(vault)
    vault.write(path, text)
    assert everything(vault) == without
    with pytest.raises(NotFoundError) as refusal:
        vault.librarian.read_note(path)
    assert "Hid" not in str(refusal.value)


@pytest.mark.parametrize("value", ["false", "False", "no", '"false" # shared'])
def test_a_note_that_is_plainly_not_private_shows(vault, value):
    vault.write("Note.md", f"---\nprivate: {value}\n---\nHello")
    assert "Hello" in vault.librarian.load_all()


def test_links_out_of_the_vault_or_into_private_are_not_followed(vault, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/Far.md").write_text(SECRET)
    vault.write("private/Hid.md", SECRET)
    vault.write("Open.md", "")
    symlink(vault.root / "Far.md", tmp_path / "outside/Far.md")
    symlink(vault.root / "Near.md", vault.root / "private/Hid.md")
    symlink(vault.root / "folder", tmp_path / "outside")
    assert "uokka" not in everything(vault)
    for name in (
        "Far",
        "Near",
        "folder/Far.md",
        "../outside/Far.md",
        str(tmp_path / "outside/Far.md"),
    ):
        with pytest.raises(NotFoundError):
            vault.librarian.read_note(name)


def test_a_private_note_can_win_a_link_which_then_is_unresolved(vault):
    vault.write("private/N.md", "")
    vault.write("a/long/path/to/N.md", "")
    vault.write("Open.md", "[[N]]")
    assert [edge.target for edge in vault.librarian.graph().links] == [None]


def test_a_change_of_privacy_holds_from_the_next_call(vault):
    vault.write("Open.md", "")
    vault.write("diary/Day.md", SECRET)
    assert "Quokka" in everything(vault)
    vault.configure("private_folders: diary")
    assert "uokka" not in everything(vault)
    vault.configure()
    vault.write("diary/Day.md", f"---\nprivate: true\n---\n{SECRET}")
    assert "uokka" not in everything(vault)


def test_an_emptied_agents_file_does_not_open_the_vault(vault):
    vault.write("diary/Day.md", SECRET)
    vault.configure("private_folders: [diary]")
    vault.context()
    vault.write("AGENTS.md", "")
    with pytest.raises(SettingsError, match="is empty or cut short, and it had privacy settings"):
        vault.context()


@pytest.mark.parametrize(
    ("agents", "message"),
    [
        ("---\nprivate_folders: [a\n---\n", "line 3: broken properties"),
        ("---\ndays: many\n---\n", "line 2: days must be a whole number"),
        ("---\ntimezone: Mars/Base\n---\n", "line 2: timezone"),
        ("---\ndays: 1\nprivate_folder: diary\n---\n", "line 3: private_folder is not a setting"),
        ("---\nVisible Folders: [daily]\n---\n", "Did you mean visible_folders"),
        ("---\nprivate: [diary]\n---\n", "line 2: private is not a setting"),
        ("---\nlibrarian:\n  private_folders: [diary]\n---\n", "settings are flat"),
        ("---\nprivate_folders: [gone]\n---\n", "line 2: a folder listed in private_folders"),
        ("---\nprivate_folders: a, b\n---\n", "Write a list"),
        ("---\nprivate_folders: ['diary/*']\n---\n", "no wildcard"),
        ("\n---\nprivate_folders: [diary]\n---\n", "line 3: private_folders is outside"),
    ],
)
def test_doubtful_settings_stop_the_command(vault, agents, message):
    vault.write("AGENTS.md", agents)
    with pytest.raises(SettingsError, match=message):
        vault.context()
