"""Times the installed Python package against the Rust call, sumy and sentence-transformers.

    python_speed.py ARTICLES QUESTIONS

ARTICLES is gzipped JSON Lines of {text}, and QUESTIONS is JSON Lines of {question, sentences}.
The peers are given sentences, and mrcsum has to find them. Encoders must be in the cache.
"""

import argparse
import gzip
import itertools
import json
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

import mrcsum
from classic_speed import Presplit
from packaging.requirements import Requirement
from sentence_transformers import CrossEncoder
from sumy.nlp.stemmers import Stemmer
from sumy.parsers.plaintext import PlaintextParser
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.utils import get_stop_words
from worker import RELEASE, Worker, in_turns, timed

PEER = "cross-encoder/ms-marco-MiniLM-L6-v2"
TEXT = "The pier closed. The council pays for it."
FIRST = {
    "`lite`": f"import mrcsum; mrcsum.Model.load('lite').summarize({TEXT!r})",
    "sumy": "from sumy.summarizers.lex_rank import LexRankSummarizer as S; "
    "from sumy.parsers.plaintext import PlaintextParser as P; "
    "T = type('T', (), {'to_sentences': lambda _, t: t.split('. '), "
    f"'to_words': lambda _, t: t.split()}}); S()(P.from_string({TEXT!r}, T()).document, 1)",
    "`focus`": f"import mrcsum; mrcsum.Model.load().summarize({TEXT!r}, question='Who pays?')",
    "sentence-transformers": "from sentence_transformers import CrossEncoder as C; "
    f"C({PEER!r}, local_files_only=True).predict([('Who pays?', {TEXT!r})])",
}


def each(items: list[Any], work: Callable[[Any], object]) -> Callable[[], float]:
    def run() -> None:
        for item in items:
            work(item)

    return lambda: timed(run) / len(items)


def report(title: str, runs: int, contenders: dict[str, Callable[[], float]], **how: float) -> None:
    times = in_turns(runs, *contenders.values(), **how)
    for name, seconds in zip(contenders, times, strict=True):
        print(f"{title}, {name}: {seconds * 1e3:.3f} ms ({seconds / times[0]:.3f})", flush=True)


def articles(texts: list[str]) -> None:
    rust, lite = Worker(str(RELEASE / "summary-worker"), "lite"), mrcsum.Model.load("lite")
    contenders = {
        "the Rust call": lambda: rust.ask("summarize", texts) / len(texts),
        "`lite`": each(texts, lambda text: str(lite.summarize(text, sentences=3))),
        "with `.sentences`": each(texts, lambda text: lite.summarize(text, sentences=3).sentences),
    }
    # A few percent show only over many turns in quick succession.
    report("an article", 200, contenders, pause=0.01)

    sumy, lexrank = LexRankSummarizer(Stemmer("english")), mrcsum.Model.load("lexrank")
    sumy.stop_words = get_stop_words("english")
    split = ["\n\n".join(one.text for one in lite.summarize(text).sentences) for text in texts]
    contenders = {
        "`lite`": contenders["`lite`"],
        "`lexrank`": each(texts, lambda text: str(lexrank.summarize(text, sentences=3))),
        "sumy": each(split, lambda text: sumy(PlaintextParser(text, Presplit()).document, 3)),
    }
    report("an article", 3, contenders)


def questions(records: list[dict[str, Any]]) -> None:
    focus, peer = mrcsum.Model.load("focus"), CrossEncoder(PEER)

    def ours(record: dict[str, Any]) -> object:
        return focus.summarize(" ".join(record["sentences"]), question=record["question"]).selected

    def theirs(record: dict[str, Any]) -> object:
        return peer.predict([(record["question"], one) for one in record["sentences"]])

    contenders = {"`focus`": each(records, ours), "sentence-transformers": each(records, theirs)}
    report("a question", 3, contenders)


def megabytes(*packages: str) -> float:
    """Of the installed packages, with all that they require."""
    waiting, files = list(packages), set[Path]()
    while waiting:
        found = metadata.distribution(waiting.pop())
        own = {Path(str(file.locate())) for file in found.files or []}
        if not own <= files:
            files |= own
            needs = map(Requirement, found.requires or [])
            waiting += [one.name for one in needs if not one.marker or one.marker.evaluate()]
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("questions", type=Path)
    args = parser.parse_args()
    with gzip.open(args.articles) as lines:
        articles([json.loads(line)["text"] for line in itertools.islice(lines, 100)])
    questions([json.loads(line) for line in args.questions.read_bytes().splitlines()[:20]])
    start = partial(subprocess.run, check=True, capture_output=True)
    starts = {name: partial(start, [sys.executable, "-c", code]) for name, code in FIRST.items()}
    report("the first result", 3, {name: partial(timed, run) for name, run in starts.items()})
    # sumy's LexRank needs NumPy, and does not ask for it.
    for packages in ["mrcsum"], ["sumy", "numpy"], ["sentence-transformers"]:
        print(f"installed, {packages[0]}: {megabytes(*packages):.0f} MB")


if __name__ == "__main__":
    main()
