"""Projects: saving them, finding them from a repository, and keeping their memories apart."""

import json
import re
import shutil
import subprocess
import sys
from datetime import date, timedelta

import pytest
from conftest import need_git

from vault_librarian.errors import InputError, NotFoundError, RefusedError


def git(folder, *arguments):
    need_git()
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def repository(folder, remote=None):
    (folder / "src/deep").mkdir(parents=True)
    if not shutil.which("git"):  # the product only reads git's files
        (folder / ".git").mkdir()
        (folder / ".git/config").write_text(f'[remote "origin"]\nurl = {remote}' * bool(remote))
        return folder
    git(folder, "init")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def scope_in(vault, folder):
    return vault.librarian.for_client(None, folder).tasks().project


def save_from(vault, folder, name, repo="."):
    vault.librarian.for_client(None, folder).save_project(name, repo=repo)


def test_a_project_from_creation_to_the_trash_and_back(vault):
    vault.run("project", "save", "Tide Pool", "--summary", "Gauges: a | b")
    vault.librarian.remember("Calibrate the gauge", "task", "tide-pool")
    vault.librarian.remember("Store UTC", "decision", "tide pool", why="Clocks change")

    listed = "- Tide Pool (active, last active 2027-01-06, 1 open task): Gauges: a | b\n"
    assert vault.run("project", "list") == listed
    shown = vault.run("project", "show", "tide pool")
    assert re.findall(r"# projects/Tide Pool/(\w+)", shown) == ["context", "decisions", "notes"]
    assert "Store UTC" in shown
    assert "Clocks change" in shown

    before = vault.snapshot()
    vault.run("project", "delete", "Tide Pool")
    assert ".trash/Tide Pool/context.md" in vault.snapshot()
    assert "Tide Pool" not in vault.read("INDEX.md")
    vault.librarian.undo()
    assert vault.snapshot() == before


def test_saving_again_changes_only_what_is_given(vault):
    vault.librarian.save_project("api", summary="Billing", repo="git@example.com:team/api.git")
    context = vault.read("projects/api/context.md") + "\nTyped by hand.\n"
    vault.write("projects/api/context.md", context)

    assert "Updated project api" in str(vault.librarian.save_project("API", status="paused"))
    assert vault.read("projects/api/context.md") == context.replace("active", "paused")


def test_the_vaults_own_template_is_used(vault):
    vault.write(
        "templates/project/notes.md", "{{ name }}, {{ tag }}, {{ status }}: {{ summary }}.\n"
    )
    vault.librarian.save_project("My App")
    assert vault.read("projects/My App/notes.md") == "My App, #project/my-app, active: .\n"


@pytest.mark.parametrize(
    "name", ["", "../up", "a/b", "a.b", ".git", "-x", "ALL", "Private", "2027", "CON", "x" * 61]
)
def test_an_unsafe_name_is_refused(vault, name):
    with pytest.raises(InputError):
        vault.librarian.save_project(name)
    assert list(vault.snapshot()) == ["AGENTS.md"]


@pytest.mark.parametrize("name", ["潮汐", "हिन्दी", "Café 2"])
def test_a_name_in_any_script_holds_its_entries(vault, name):
    vault.librarian.save_project(name)
    vault.librarian.remember("Ship it", "task", name)
    assert len(vault.librarian.tasks(name).tasks) == 1


def test_an_unknown_name_gets_the_near_matches(vault):
    vault.librarian.save_project("tidepool")
    assert "Did you mean tidepool?" in vault.run("remember", "x", "--project=tidpool", fails=True)


def test_a_private_project_is_unknown_and_an_unreadable_one_is_not(vault):
    vault.write("projects/merger/context.md", "---\nprivate: true\n---\n")
    vault.write("projects/legacy/context.md", b"caf\xe9")
    assert str(vault.librarian.list_projects()) == "- legacy (active)"
    with pytest.raises(NotFoundError) as error:
        vault.librarian.show_project("merge")
    assert "merger" not in str(error.value)


def test_the_overview_puts_work_under_way_first(vault):
    for name, status in [("old", None), ("new", None), ("shipped", "done")]:
        vault.librarian.save_project(name, status=status)
    vault.write("daily/2026-11-02.md", "- [x] Fix it #project/old ✅ 2026-11-09\n")
    vault.write("daily/2027-03-01.md", "- Planned #project/old\n")

    rows = json.loads(vault.run("project", "list", "--format", "json"))["projects"]
    assert [(row["project"]["name"], row["last_active"]) for row in rows] == [
        ("new", "2027-01-06"),
        ("old", "2026-11-09"),
        ("shipped", "2027-01-06"),
    ]
    assert "- new (active" in vault.context()


@pytest.mark.parametrize("remote", [None, "https://example.com/team/api.git"])
def test_subfolders_and_worktrees_are_one_project(vault, tmp_path, remote):
    main = repository(tmp_path / "api", remote)
    git(main, "commit", "--allow-empty", "-m", "First")
    git(main, "worktree", "add", tmp_path / "feature")
    save_from(vault, tmp_path / "feature", "api")

    for folder in (main, main / "src/deep", tmp_path / "feature"):
        assert scope_in(vault, folder) == "api"
    assert scope_in(vault, tmp_path) is None
    assert scope_in(vault, None) is None
    assert "for api" in vault.run("remember", "Found it", cwd=main / "src")
    assert "for all" in vault.run("remember", "Anywhere", "--project", "all", cwd=main)


@pytest.mark.parametrize("remote", [None, "git@example.com:{}/api.git"])
def test_two_repositories_with_one_name_are_two_projects(vault, tmp_path, remote):
    owners = ["work", "hobby", "other"]
    folders = [repository(tmp_path / one / "api", remote and remote.format(one)) for one in owners]
    save_from(vault, folders[0], "api")
    save_from(vault, folders[1], "toy")
    assert [scope_in(vault, folder) for folder in folders] == ["api", "toy", "other-api"]


def test_every_spelling_of_a_remote_finds_the_project(vault, tmp_path):
    folder = repository(tmp_path / "api", "git@example.com:42/API.git")
    for repo in ["https://example.com/42/api/", "ssh://git@example.com:22/42/api", "42/api"]:
        vault.librarian.save_project("api", repo=repo)
        assert scope_in(vault, folder) == "api", repo
    vault.librarian.save_project("api", repo="api")
    assert scope_in(vault, folder) == "42-api"


@pytest.mark.parametrize("host", ["example.com", "gitserver", "gitserver:8443"])
def test_a_remotes_credentials_stay_out_of_the_vault(vault, tmp_path, host):
    folder = repository(tmp_path / "api", f"https://me:hunter2@{host}/team/api.git")
    save_from(vault, folder, "api")
    assert b"hunter2" not in b"".join(vault.snapshot().values())
    assert scope_in(vault, folder) == "api"


def test_the_closest_project_wins_within_a_repository(vault, tmp_path):
    main = repository(tmp_path / "mono", "https://example.com/team/mono")
    save_from(vault, main, "mono")
    save_from(vault, main, "deep", "src/deep")
    library = repository(tmp_path / "library")
    git(library, "commit", "--allow-empty", "-m", "First")
    git(main, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendor")

    assert scope_in(vault, main / "src/deep") == "deep"
    assert scope_in(vault, main / "vendor") == "mono"
    assert scope_in(vault, repository(main / "unrelated")) == "unrelated"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows deletes no working directory")
def test_a_working_directory_that_is_gone_has_no_project(vault, tmp_path, monkeypatch):
    folder = repository(tmp_path / "api")
    save_from(vault, folder, "api")
    monkeypatch.chdir(folder)
    shutil.rmtree(folder)
    assert vault.librarian.tasks().project is None


def test_here_means_nothing_without_a_working_directory(vault):
    with pytest.raises(InputError, match="git URL"):
        save_from(vault, None, "api")


def test_a_project_that_holds_a_private_note_is_not_deleted(vault):
    vault.librarian.save_project("api")
    vault.write("projects/api/private/pay.md", "Secret")
    with pytest.raises(RefusedError):
        vault.librarian.delete_project("api")


@pytest.fixture
def fifteen(vault):
    """Fifteen projects over twenty days. Each entry ends in a mark such as `p03-task-7`."""
    names = [f"p{n:02}" for n in range(15)]
    for name in names:
        vault.write(f"projects/{name}/context.md", f"---\nsummary: About {name}-summary-0\n---\n")
    for n in range(20):
        lines = []
        for heading, kind in [("Key Decisions", "rule"), ("Action Items", "task"), ("Log", "chat")]:
            lines.append(f"## {heading}")
            for k, name in enumerate(names):
                owner = f"#project/{name}" if (n + k) % 2 else f"[[projects/{name}/context|it]]"
                lines.append(f"- {'[ ] ' * (kind == 'task')}{owner} gateway {name}-{kind}-{n}")
        lines += ["## Handoff", *(f"- 17:00 #project/{name} {name}-handoff-{n}" for name in names)]
        vault.write(f"daily/{date(2027, 1, 5) - timedelta(n)}.md", "\n".join(lines))
    return names


def owners(text):
    return set(re.findall(r"\b(p\d\d)-[a-z]+-\d+", str(text)))


def test_a_scoped_context_has_all_its_own_and_none_of_the_others(vault, fifteen):
    vault.librarian.summarize_week("2026-W52")
    for name in fifteen:
        text = vault.context(project=name)
        assert f"Project: {name}." in text
        assert owners(text) == {name}
        for kind in ("task", "rule"):
            assert sorted(map(int, re.findall(rf"{name}-{kind}-(\d+)", text))) == [*range(20)]


def test_every_scoped_reply_names_its_project_and_keeps_to_it(vault, fifteen):
    librarian = vault.librarian
    for reply in (
        librarian.load_context("gateway", "p07", budget=1500),
        librarian.search("gateway", "p07", limit=30),
        librarian.tasks("p07"),
    ):
        assert owners(reply) == {"p07"}
        assert "p07" in str(reply).partition("\n")[0]
    assert owners(librarian.review("p07")) <= {"p07"}


def test_generated_lists_follow_writes_and_keep_what_was_typed(vault):
    librarian = vault.librarian
    librarian.save_project("api", summary="Billing")
    path = "projects/api/decisions.md"
    vault.write(path, vault.read(path) + "\n- 2026-03-15: Invoices are immutable\n")
    librarian.remember("Use SQLite", "decision", "api")
    librarian.remember("Use Postgres", project="api", supersedes="SQLite")
    librarian.write_note("Money", "Count in cents.", create=True)

    assert re.search(r"\|.*api.*\| active \| Billing \|", vault.read("INDEX.md"))
    assert "Money" in vault.read("INDEX.md")
    assert re.search(r"Use Postgres.*2027-01-06", vault.read(path))
    assert "~~Use SQLite~~" in vault.read(path)
    context = vault.context(project="api")
    assert context.count("Use Postgres") == context.count("Invoices are immutable") == 1

    vault.write("daily/2027-01-05.md", "## Decisions\n- Bill monthly #project/api\n")
    librarian.rotate()
    assert "Bill monthly" in vault.read(path)
