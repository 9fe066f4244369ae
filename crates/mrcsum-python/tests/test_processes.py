"""Threads, processes, signals and downloads."""

import multiprocessing
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import mrcsum
import pytest
from conftest import ARTICLE
from mrcsum import Model


@pytest.mark.parametrize("start", multiprocessing.get_all_start_methods())
@pytest.mark.parametrize("name", ["lite", "news"])
def test_models_and_summaries_cross_between_processes(start: str, name: str) -> None:
    model = Model.load(name)
    # The parent's threads are running by now, and a forked child has none of them.
    expected = model.summarize(ARTICLE)
    with multiprocessing.get_context(start).Pool(1) as pool:
        [summary] = pool.map_async(model.summarize, [ARTICLE]).get(timeout=300)
        with pytest.raises(mrcsum.InputError):
            pool.apply_async(model.summarize, [""]).get(timeout=300)
    assert (summary, summary._repr_html_()) == (expected, expected._repr_html_())


def test_a_model_always_pickles_alike(lite: Model) -> None:
    lite.summarize(ARTICLE)
    assert pickle.dumps(lite) == pickle.dumps(Model.load("lite"))


def test_other_threads_run_while_it_works(lite: Model, tmp_path: Path) -> None:
    # Reading a pipe ends only if the thread that writes it gets the GIL.
    os.mkfifo(path := tmp_path / "pipe.txt")
    writer = threading.Thread(target=path.write_text, args=[ARTICLE, "utf-8"], daemon=True)
    writer.start()
    assert lite.summarize_file(path).text == lite.summarize(ARTICLE).text


def test_ctrl_c_stops_work_that_would_never_end(tmp_path: Path) -> None:
    os.mkfifo(path := tmp_path / "pipe.txt")
    # A shell's background job inherits an ignored SIGINT, and Python then sets no handler.
    script = (
        "import mrcsum, signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "mrcsum.Model.load('lite').summarize_file(sys.argv[1])"
    )
    with (
        subprocess.Popen([sys.executable, "-c", script, path], stderr=subprocess.PIPE) as child,
        path.open("w"),
    ):
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate(timeout=60)[1]


def test_a_download_is_announced_with_its_size(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, caplog: pytest.LogCaptureFixture
) -> None:
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        with pytest.raises(mrcsum.DownloadError, match="encoder="):
            Model.load("news")
    assert "all-MiniLM-L6-v2 (91 MB)" in caplog.messages[0]
