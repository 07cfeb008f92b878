import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event

import pytest

from knowledge import formats
from knowledge.availability import Turnstile, UnavailableError
from knowledge.retrieval.library import StaleIndexError

FILES = {"a.md": "# A\n\nFirst rule.\n\nSecond rule.", "sub/b.txt": "Third rule."}


def test_only_changed_text_is_embedded_again(shelf):
    assert (shelf.ingest(FILES).added, shelf.ingest().embedded) == (["a.md", "sub/b.txt"], 0)
    (shelf.docs / "sub/b.txt").unlink()
    report = shelf.ingest({"a.md": "# A\n\nFirst rule.\n\nNew rule."})
    assert (report.changed, report.removed, report.embedded) == (["a.md"], ["sub/b.txt"], 1)
    assert shelf.texts() == ["First rule.", "New rule."]


def test_a_refused_file_keeps_its_last_good_version(shelf, monkeypatch):
    shelf.ingest(FILES)
    monkeypatch.setattr(formats, "MAX_MEGABYTES", 1)
    report = shelf.ingest({"a.md": "x " * 2**20, "sub/b.txt": "", "c.md": "Fourth rule.", "d.pptx": "x", "e.docx": "x"})
    causes = {
        "a.md": "larger than 1 MB",
        "sub/b.txt": "no text",
        "d.pptx": "isn't supported",
        "e.docx": "can't be read",
    }
    assert report.refused.keys() == causes.keys() and all(causes[name] in report.refused[name] for name in causes)
    assert shelf.texts() == ["First rule.", "Fourth rule.", "Second rule.", "Third rule."]


def test_lock_files_and_hidden_files_are_ignored(shelf):
    report = shelf.ingest(
        {"a.md": "Rule.", "~$a.docx": "x", ".~lock.a.odt#": "x", ".old/a.md": "Old.", "logo.png": "x"}
    )
    assert (report.added, report.refused) == (["a.md"], {})


def test_a_missing_or_empty_folder_clears_the_index_only_when_asked(shelf):
    shelf.ingest(FILES)
    shutil.rmtree(shelf.docs)
    assert "--allow-empty" in shelf.ingest().refused["docs/"]
    shelf.docs.mkdir()
    assert shelf.ingest().refused and len(shelf.texts()) == 3
    assert len(shelf.ingest(allow_empty=True).removed) == 2 and shelf.texts() == []


def test_a_change_of_embedder_rebuilds_the_index(shelf, quick_embedder):
    shelf.ingest(FILES)
    vector = shelf.embedder.embed(["rule"])[0]
    with shelf.library() as running:
        shelf.embedder = quick_embedder
        assert shelf.ingest().embedded == 3
        with pytest.raises(StaleIndexError, match="restart"):
            running.candidates(vector, set())
    with shelf.library() as library:
        assert len(library.candidates(quick_embedder.embed(["rule"])[0], {"rule"}).passages) == 3


def test_more_passages_than_chroma_takes_at_once(shelf, quick_embedder):
    shelf.embedder = quick_embedder
    assert shelf.ingest({"a.md": "\n\n".join(f"Rule {n}." for n in range(6000))}).embedded == 6000
    assert len(shelf.texts()) == 6000


def test_disk_use_does_not_grow_with_the_runs(shelf, quick_embedder):
    shelf.embedder, sizes = quick_embedder, []
    for run in range(24):
        shelf.ingest({"a.md": "\n\n".join(f"Rule {n} of run {run if n < 30 else 0}." for n in range(300))})
        sizes.append(sum(path.stat().st_size for path in shelf.root.rglob("*")))
    assert max(sizes[12:]) <= 1.1 * max(sizes[:12]) and len(shelf.texts()) == 300


def test_two_at_once_leave_a_whole_index(shelf):
    shelf.ingest(FILES)
    (shelf.docs / "c.md").write_text("Fourth rule.")
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(lambda _: shelf.ingest(), range(2)))
    assert sorted(report.embedded for report in reports) == [0, 1] and len(shelf.texts()) == 4


KILLED = """
import os, pathlib, shutil, sys
import chromadb
from langchain_core.embeddings import DeterministicFakeEmbedding
from knowledge import embedder
from knowledge.indexing import index
from knowledge.indexing import ingest

owner, name = sys.argv[3].rsplit(".", 1)
real = getattr(eval(owner), name)
setattr(eval(owner), name, lambda *arguments, **options: (real(*arguments, **options), os._exit(9)))
docs, root = map(pathlib.Path, sys.argv[1:3])
ingest.ingest(docs, index.Index(root), embedder.Embedder(DeterministicFakeEmbedding(size=16), "quick", 512, None))
"""


@pytest.mark.parametrize(
    "after", ["index.Draft.put", "chromadb.Collection.add", "pathlib.Path.write_text", "pathlib.Path.replace"]
)
def test_a_killed_ingest_leaves_a_whole_index(shelf, quick_embedder, after):
    shelf.embedder = quick_embedder
    shelf.ingest({"a.md": "Old rule."})
    (shelf.docs / "a.md").write_text("New rule.")
    assert subprocess.run([sys.executable, "-c", KILLED, shelf.docs, shelf.root, after]).returncode == 9
    assert shelf.texts() == ["New rule." if after.endswith("replace") else "Old rule."]
    shelf.ingest()
    assert shelf.texts() == ["New rule."]


def test_a_folder_that_cannot_be_entered_keeps_its_documents(shelf, tmp_path):
    shelf.ingest(FILES)
    (shelf.docs / "sub").symlink_to((shelf.docs / "sub").rename(tmp_path / "elsewhere"))
    report = shelf.ingest()
    assert "link to a folder" in report.refused["sub"] and not report.removed and len(shelf.texts()) == 3


def test_lost_vectors_are_made_again(shelf):
    shelf.ingest(FILES)
    shutil.rmtree(*shelf.root.glob("*/chroma"))
    assert shelf.ingest().embedded == 3 and len(shelf.texts()) == 3


def test_callers_do_not_queue_for_a_server_that_has_failed():
    turnstile, inside, hung = Turnstile(), Event(), Event()

    def call():
        with turnstile.entered():
            inside.set()
            hung.wait()
            raise TimeoutError

    with ThreadPoolExecutor() as pool:
        for _ in range(2):  # the second caller waits behind the first try, and not at all behind a later one
            inside.clear(), hung.clear()
            first = pool.submit(call)
            inside.wait()
            second = pool.submit(call)
            wait([second], 0.3)
            hung.set()
            assert (type(first.exception()), type(second.exception())) == (TimeoutError, UnavailableError)
    for _ in range(2):
        with turnstile.entered():
            pass
