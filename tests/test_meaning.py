"""Search by meaning, with the real models. Each is fetched once, into pytest's cache."""

import os
import shutil
import subprocess
import weakref
from functools import cache

import numpy as np
import pytest
from conftest import COMMAND, need_models
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st

from vault_librarian import Librarian, user
from vault_librarian.index.filters import Filters
from vault_librarian.search.bert.pieces import Pieces
from vault_librarian.search.encoder import Encoder, is_loaded, load_encoder, unload_encoders
from vault_librarian.search.model import ENGLISH, MULTILINGUAL, PIECE_TABLE, PIECES, Model
from vault_librarian.search.query import Query
from vault_librarian.search.retrieval import Retrieval
from vault_librarian.search.vectors import Vectors
from vault_librarian.search.weights import STRONG


@pytest.fixture
def notes(vault, monkeypatch):
    need_models()
    monkeypatch.delenv("LIBRARIAN_EMBEDDINGS")
    vault.write("Car.md", "The automobile would not start, so a mechanic replaced its battery.")
    vault.write("Food.md", "Simmer the lentils with cumin for twenty minutes.")
    vault.write("Tax.md", "File the quarterly return before the deadline.")
    return vault


def installed(request, model):
    """Put a model in the scratch home, and return the folder in which it is kept between runs."""
    need_models()
    kept = request.config.cache.mkdir("model") / model.key
    with FileLock(kept.with_suffix(".lock")):
        if not model._replace(model=str(kept)).is_here:
            model.fetch()
            shutil.copytree(model.folder, kept, dirs_exist_ok=True)
            return kept
    shutil.copytree(kept, model.folder, dirs_exist_ok=True, copy_function=link_or_copy)
    return kept


def link_or_copy(source, target):
    """Only the multilingual weights are linked, since they are large and no test changes them."""
    if source.endswith(".safetensors") and os.name == "posix":
        return os.symlink(source, target)
    return shutil.copy(source, target)


@pytest.fixture
def model(request, notes):
    return installed(request, ENGLISH)


@pytest.fixture
def multilingual(request, notes):
    return installed(request, MULTILINGUAL)


def configure(text):
    user.folder("config").mkdir(parents=True, exist_ok=True)
    user.config_file().write_text(text)


def test_until_there_are_vectors_keywords_answer_and_say_so(notes):
    reply = notes.run("search", "lentils")
    assert "Food.md" in reply
    assert "Keywords only" in reply
    assert not ENGLISH.folder.exists()


def test_a_paraphrase_is_found_once_indexed(notes, model):
    assert notes.librarian.search("vehicle repair").results == []
    assert "embedded 100%" in notes.run("index")
    results = notes.librarian.search("vehicle repair")
    assert [hit.path for hit in results.results] == ["Car.md"]
    assert "Keywords only" not in str(results)
    assert "mechanic" in notes.context(query="vehicle repair")
    notes.write("Dog.md", "The puppy needs a walk every morning.")
    assert notes.librarian.search("exercising a pet").results[0].path == "Dog.md"


def test_unchanged_text_is_never_embedded_twice(notes, model, monkeypatch):
    notes.librarian.index()
    embedded, passage = [], Encoder.passage
    monkeypatch.setattr(
        Encoder, "passage", lambda self, text: embedded.append(text) or passage(self, text)
    )
    notes.write("Tax.md", notes.read("Tax.md") + "\n\nKeep the receipts.")
    with Librarian(notes.root) as other:
        other.index(rebuild=True)
    assert embedded == ["Tax: Keep the receipts."]


def test_vectors_follow_a_file_that_grows_is_deleted_or_is_damaged(tmp_path):
    writer, reader = Vectors(tmp_path / "vectors"), Vectors(tmp_path / "vectors")
    units = np.random.default_rng(0).choice(np.float32([-0.1, 0.1]), (4, 100))

    def keys_after_adding(*keys):
        writer.add((key, units[key]) for key in keys)
        reader.catch_up()
        assert np.allclose(reader.values(np.arange(len(reader.keys))), units[reader.keys], 0.03)
        assert reader.distances(units[reader.keys[-1]]).argmin() == len(reader.keys) - 1
        return reader.keys.tolist()

    assert keys_after_adding(0, 1) == [0, 1]
    with writer.path.open("ab") as file:
        file.write(b"a record that a crash cut short")
    assert keys_after_adding(2) == [0, 1, 2]
    writer, reader = Vectors(tmp_path / "other"), Vectors(tmp_path / "other")
    writer.path.write_bytes(b"nonsense" * 999)
    reader.catch_up()
    assert keys_after_adding(2, 0) == [2, 0]
    if os.name == "posix":  # Windows does not let a mapped file go
        writer.path.unlink()
        assert keys_after_adding() == [2, 0]
        assert keys_after_adding(3) == [3]


def test_the_model_can_be_a_folder(notes, model):
    configure(f"[embeddings]\nmodel = '{model}'\n")
    assert f"{model} has embedded 100%" in notes.run("index")
    assert "Car.md" in notes.run("search", "vehicle repair")


def test_offline_the_index_is_still_built(notes, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "Search runs on keywords alone. Cannot fetch" in notes.run("index")


@pytest.mark.anyio
async def test_the_server_embeds_in_the_background(notes, model):
    import anyio

    async with notes.client() as client:
        for _ in range(20):
            reply = (await client.call_tool("search", {"query": "vehicle repair"})).content[0].text
            if "Keywords only" not in reply:
                break
            await anyio.sleep(3)
    assert "Car.md" in reply


def test_an_idle_model_is_unloaded_and_comes_back(notes, model):
    notes.librarian.index()
    unload_encoders(idle_seconds=600)
    assert is_loaded(ENGLISH, ENGLISH.folder)
    encoder = weakref.ref(load_encoder(ENGLISH, ENGLISH.folder))
    unload_encoders(idle_seconds=0)
    assert encoder() is None
    assert notes.librarian.search("vehicle repair").results[0].path == "Car.md"


@pytest.mark.parametrize("name", ["*.onnx", "*.weights"])
def test_a_damaged_copy_of_the_optimised_graph_is_made_again(notes, model, name):
    notes.run("index")
    [kept] = ENGLISH.folder.parent.glob(name)
    kept.write_bytes(b"nonsense")
    assert "Car.md" in notes.run("search", "vehicle repair")
    assert kept.stat().st_size > 10**5


def test_a_vault_in_another_language_is_searched_in_any(notes, multilingual):
    notes.write("Собака.md", "Щенка нужно выгуливать каждое утро, даже в дождь.")
    notes.write("歯.md", "来週の火曜日に歯医者の予約があります。")
    assert f"{MULTILINGUAL.model} has embedded 100%" in notes.run("index")
    for query, path in [
        ("cómo cocinar lentejas", "Food.md"),
        ("прогулка с собакой", "Собака.md"),
        ("cita con el dentista", "歯.md"),
        ("자동차 수리", "Car.md"),
    ]:
        assert notes.librarian.search(query).results[0].path == path
    assert notes.librarian.search("medieval falconry").results == []


@given(st.text(max_size=60) | st.text("数据库的迁移 abcing.\u3000ﬁé🙂\n", max_size=60))
def test_a_text_is_cut_as_the_whole_vocabulary_would_cut_it(multilingual, text):
    few, whole = vocabularies(multilingual)
    assert few.ids(text) == whole.ids(text)


@cache
def vocabularies(folder):
    few, whole = (Pieces(folder / PIECES, folder / PIECE_TABLE) for _ in range(2))
    whole.load_all()
    return few, whole


def test_the_choice_of_model_follows_the_notes_and_does_not_swing(notes, model, multilingual):
    def model_in_use():
        return str(notes.librarian.index().search).partition(" ")[0]

    def write_in_german(count):
        for n in range(6):
            text = "Der Zug ist spät, und wir warten." if n < count else "The train is late."
            notes.write(f"Train {n}.md", text)

    for n in range(30):
        notes.write(f"Note {n}.md", f"This is the note with the number {n}.")
    write_in_german(2)
    assert model_in_use() == ENGLISH.model
    write_in_german(6)
    assert model_in_use() == MULTILINGUAL.model
    write_in_german(2)
    assert model_in_use() == MULTILINGUAL.model
    configure("[embeddings]\nmodel = 'english'\n")
    assert model_in_use() == ENGLISH.model
    write_in_german(0)
    configure("[embeddings]\nmodel = 'multilingual'\n")
    assert model_in_use() == MULTILINGUAL.model


def test_the_size_of_a_download_is_said_before_it_starts(notes, monkeypatch):
    notes.write("Собака.md", "Щенка нужно выгуливать каждое утро.")
    assert "(219 MB)" in notes.run("search", "щенок")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    done = subprocess.run(
        [*COMMAND, "index", "--vault", notes.root], capture_output=True, text=True
    )
    assert f"Fetching {MULTILINGUAL.model} (219 MB)" in done.stderr


@pytest.mark.skipif(os.name != "posix", reason="Windows has other keys, made with backslashes")
def test_earlier_settings_keep_their_files_in_the_cache(notes):
    assert ENGLISH.key == "5a35892f189f3734"
    configure("[embeddings]\nmodel = 'some/model'\nquery_prefix = 'query: '\n")
    assert Model.configured().key == "d36886d0a4d68999"


@pytest.mark.parametrize("line", ["pooling = 'max'", "unrelated = 1", "model = 3", "size = 1"])
def test_a_bad_setting_is_named(notes, line):
    configure(f"[embeddings]\n{line}\n")
    assert "[embeddings]" in notes.run("search", "lentils", fails=True)


def test_evidence_tells_an_answer_from_a_guess(notes, model):
    def evidence(text):
        query = Query.parse(text)
        return notes.librarian.session.read(
            lambda index: Retrieval(index, query, Filters()).evidence
        )

    notes.librarian.index()
    assert evidence("why did the car not start") > STRONG > evidence("dinner recipe") > 0
    assert evidence("medieval falconry") == evidence("qwfp zxcv") == 0
    assert "# Passages" not in notes.context(query="medieval falconry")


def test_a_purge_takes_the_vector_too(notes, model, scratch_home):
    notes.run("index")
    [vectors] = map(Vectors, scratch_home.rglob("*.vectors"))
    vectors.catch_up()
    assert vectors.keys.all()
    notes.run("forget", "lentils", "--purge")
    vectors.catch_up()
    [wiped] = vectors.values(np.flatnonzero(vectors.keys == 0))
    assert not wiped.any()
    assert "Car.md" in notes.run("search", "vehicle repair")
