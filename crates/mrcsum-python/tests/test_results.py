"""The results are the command line's, with offsets that index Python's strings."""

import random
from pathlib import Path
from typing import Any

import mrcsum
import pytest
from conftest import ARTICLE, DATA, PASSAGES, QUESTION, command, printed
from mrcsum import Model


def without_places(row: dict[str, Any]) -> dict[str, Any]:
    sentences = [one | {"start": 0, "end": 0} for one in row["sentences"]]
    return row | {"id": "", "sentences": sentences}


@pytest.mark.parametrize("name", ["auto", "general", "lite", "lexrank"])
@pytest.mark.parametrize("length", [{}, {"sentences": 3}, {"tokens": 90}, {"ratio": 0.25}])
def test_a_text_is_summarized_as_by_the_command(name: str, length: dict[str, Any]) -> None:
    flags = [f"--{flag}={value}" for flag, value in length.items()]
    expected = printed("summarize", DATA / "article.txt", "-m", name, "--format=json", *flags)
    summary = Model.load(name).summarize(ARTICLE, **length)
    assert without_places(summary.to_dict()) == without_places(expected)
    assert str(summary) == expected["summary"] == "\n".join(one.text for one in summary.selected)


def test_a_file_is_read_as_by_the_command() -> None:
    path = DATA / "paper.md"
    expected = printed("summarize", path, "--format=json", "--with-text", "--by-section")
    summary = Model.load().summarize_file(path, by_section=True)
    assert summary.texts == {None: expected.pop("text")}
    assert without_places(summary.to_dict()) == without_places(expected)


def test_passages_answer_a_question_as_a_records_documents_do() -> None:
    documents = [{"text": PASSAGES[0], "title": "Birds"}, {"text": PASSAGES[2], "id": "news"}]
    flags = ["--question", QUESTION, "--tokens=12", "--format=json"]
    expected = printed("summarize", *flags, record={"documents": documents})
    summary = Model.load().summarize(documents, question=QUESTION, tokens=12)
    assert without_places(summary.to_dict()) == without_places(expected)
    [answer] = summary.selected
    assert (answer.source, answer.start, answer.end) == ("news", 18, 51)


def test_offsets_index_any_string(lite: Model) -> None:
    words = [
        "pier",
        "café",
        "e\u0301",
        "🐦",
        "항구",
        "港",
        "\r\n",
        "\n\n",
        ". The",
        "\u00a0",
        "\ufeff",
    ]
    generator = random.Random(1)
    for _ in range(200):
        texts = ["Ships sail. " + " ".join(generator.choices(words, k=30)) for _ in range(2)]
        for summary in lite.summarize(texts[0]), lite.summarize(["", *texts]):
            for one in summary.sentences:
                text = texts[int(one.source or 1) - 1][one.start : one.end]
                assert "".join(text.split()) == "".join(one.text.split())


def test_a_batch_keeps_its_order_and_its_failures(bm25: Model) -> None:
    texts, questions = [PASSAGES[2], " ", PASSAGES], [QUESTION, QUESTION, "When do they leave?"]
    with pytest.raises(mrcsum.InputError, match=r"texts\[1\]"):
        bm25.summarize_batch(texts, question=questions)
    results = bm25.summarize_batch(texts, question=questions, sentences=1, return_exceptions=True)
    assert isinstance(results[1], mrcsum.InputError)
    assert [*map(str, results[::2])] == ["The council pays for the repairs.", "They leave in May."]


def test_a_notebook_shows_the_text_as_text(bm25: Model) -> None:
    passage = {"id": "<i>", "text": "Use <b> & see. The council pays <all> repairs."}
    page = bm25.summarize([passage], question=QUESTION, sentences=1)._repr_html_()
    assert "[&lt;i&gt;]</b> Use &lt;b&gt; &amp; see. <mark" in page
    assert ">The council pays &lt;all&gt; repairs.</mark>" in page


def test_keywords_are_the_commands() -> None:
    for method, model in [("textrank", None), ("keybert", Model.load("news"))]:
        flags = ["--method", method, "--count=4", "--format=json"]
        expected = printed("keywords", DATA / "article.txt", *flags)["keywords"]
        found = mrcsum.keywords(ARTICLE, 4, model=model)
        assert found == [(one["text"], pytest.approx(one["score"])) for one in expected]


def test_rouge_is_as_worked_by_hand() -> None:
    scores = mrcsum.rouge("the piers closed early", "the pier closed")
    assert scores["rouge1"] == pytest.approx((1, 3 / 4, 6 / 7))
    assert scores["rouge2"] == pytest.approx((1, 2 / 3, 4 / 5))
    assert mrcsum.rouge("the piers closed early", "the pier closed", stem=False)["rouge2"].f1 == 0


@pytest.mark.parametrize("method", ["greedy", "beam", "soft"])
def test_labels_are_the_commands(method: Any) -> None:
    record = {"text": PASSAGES[2], "summary": "The council pays."}
    expected = printed("label", "-", "--method", method, record=record)
    labels = mrcsum.oracle(*record.values(), method=method)
    assert (labels.sentences, labels.extract) == (expected["sentences"], expected["extract"])
    assert (labels.targets or []) == pytest.approx(expected.get("targets", []), abs=1e-4)
    assert labels.spans[1] == (18, 51)


def test_each_failure_has_its_class(lite: Model, bm25: Model, tmp_path: Path) -> None:
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.7\nnothing")
    failures = [
        (mrcsum.SettingError, "not a model folder", lambda: Model.load("nws")),
        (mrcsum.SettingError, "at least 1", lambda: lite.summarize(ARTICLE, words=-1)),
        (mrcsum.SettingError, "only one", lambda: lite.summarize(ARTICLE, words=9, tokens=9)),
        (mrcsum.SettingError, "question", lambda: lite.summarize(ARTICLE, question=QUESTION)),
        (mrcsum.Error, "question=", lambda: bm25.summarize(ARTICLE)),
        (mrcsum.InputError, "empty", lambda: lite.summarize("")),
        (mrcsum.InputError, "a.pdf", lambda: lite.summarize_file(tmp_path / "a.pdf")),
        (mrcsum.InputError, "two passages", lambda: lite.summarize(["A.", {"id": 0, "text": ""}])),
        (mrcsum.FileError, "b.txt", lambda: lite.summarize_file(tmp_path / "b.txt")),
        (mrcsum.ModelError, "config.json", lambda: Model.load(tmp_path)),
        (TypeError, "not bytes", lambda: lite.summarize(ARTICLE.encode())),
        (mrcsum.InputError, "character 1 is half", lambda: lite.summarize("A\ud83d.")),
        (mrcsum.InputError, r"texts\[1\]", lambda: lite.summarize_batch([ARTICLE, None])),
        (TypeError, "a list of texts", lambda: lite.summarize_batch({"a": ARTICLE})),
        (TypeError, "words must be an integer", lambda: lite.summarize(ARTICLE, words=20.5)),
        (TypeError, "Model.load", lambda: Model("lite")),
        (TypeError, "passage 1", lambda: lite.summarize([ARTICLE, None])),
    ]
    for kind, message, call in failures:
        with pytest.raises(kind, match=message):
            call()


def test_a_text_that_python_refuses_costs_a_batch_only_itself(lite: Model) -> None:
    results = lite.summarize_batch([None, ARTICLE, "A\ud83d.", ""], return_exceptions=True)
    assert results.pop(1).text == lite.summarize(ARTICLE).text
    assert [str(error)[:8] for error in results] == ["texts[0]", "texts[2]", "texts[3]"]


def test_a_path_given_as_text_is_warned_of(lite: Model) -> None:
    with pytest.warns(UserWarning, match="summarize_file"):
        lite.summarize(__file__)


def test_the_command_gives_its_exit_status() -> None:
    assert command("summarize", "missing.txt").returncode == 1
    assert command("summarize", "--words=0").returncode == 2
