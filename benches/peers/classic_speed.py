"""Times ROUGE against rouge-score and rougers, and the baselines against sumy, on one thread.

mrcsum's time is the whole process, with reading and writing. A peer's is only its calls, on text
that is in memory, and for sumy already split into sentences.
"""

import argparse
import gzip
import itertools
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

import rouge_score.rouge_scorer
import rouge_score_rs.rouge_scorer
from rouge_parity import METRICS, mrcsum
from sumy.nlp.stemmers import Stemmer
from sumy.parsers.plaintext import PlaintextParser
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.summarizers.lsa import LsaSummarizer
from sumy.summarizers.text_rank import TextRankSummarizer
from sumy.utils import get_stop_words
from worker import RELEASE, in_turns, timed

SUMY = {"lexrank": LexRankSummarizer, "lsa": LsaSummarizer, "textrank": TextRankSummarizer}


class Presplit:
    """sumy's tokenizer for a sentence a paragraph. It is faster than its own, which is NLTK's."""

    def to_sentences(self, paragraph: str) -> list[str]:
        return [paragraph]

    def to_words(self, sentence: str) -> list[str]:
        return re.findall(r"[^\W\d_]+", sentence)


def seconds_each(items: list[Any], work: Callable[[Any], object]) -> float:
    return timed(lambda: [work(item) for item in items]) / len(items)


def our_seconds_each(rows: list[Any], *arguments: str) -> float:
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
        file.flush()
        command = [str(RELEASE / "mrcsum"), *arguments, file.name, "--threads=1", "--quiet"]
        run = partial(subprocess.run, command, stdout=subprocess.DEVNULL, check=True)
        return timed(run) / len(rows)


def compare(name: str, ours: Callable[[], float], theirs: Callable[[], float]) -> None:
    mine, peers = in_turns(3, ours, theirs)
    print(
        f"| {name} | {mine * 1e3:.3f} ms | {peers * 1e3:.3f} ms | {peers / mine:.1f} |", flush=True
    )


def score(scorer: Any, pair: dict[str, str]) -> object:
    return scorer.score(pair["reference"], pair["candidate"])


def summarize(summarizer: Any, count: int, row: dict[str, list[str]]) -> object:
    parser = PlaintextParser.from_string("\n\n".join(row["sentences"]), Presplit())
    return summarizer(parser.document, count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="gzipped JSON Lines with summaries")
    parser.add_argument("--sentences", type=int, default=3)
    parser.add_argument("--documents", type=int, default=100, help="how many sumy is timed on")
    args = parser.parse_args()
    os.environ["RAYON_NUM_THREADS"] = "1"

    with gzip.open(args.corpus) as lines:
        references = [json.loads(line)["summary"] for line in lines]
    length = f"--sentences={args.sentences}"
    leads = mrcsum("summarize", args.corpus, "--model=lead", length)
    pairs = [
        {"reference": reference, "candidate": lead["summary"]}
        for reference, lead in zip(references, leads, strict=True)
    ]
    # The fast ones get ten rounds, so that starting up does not decide it.
    for name, module, own in [
        ("rouge-score", rouge_score.rouge_scorer, pairs[: args.documents * 3]),
        ("rougers", rouge_score_rs.rouge_scorer, pairs * 10),
    ]:
        scorer = module.RougeScorer(METRICS, use_stemmer=True)
        ours = partial(our_seconds_each, pairs * 10, "rouge", "--format=json")
        compare(f"ROUGE, {name}", ours, partial(seconds_each, own, partial(score, scorer)))

    rows = [
        {"sentences": [sentence["text"] for sentence in lead["sentences"]]}
        for lead in itertools.islice(leads, args.documents)
    ]
    for name, kind in SUMY.items():
        summarizer = kind(Stemmer("english"))
        summarizer.stop_words = get_stop_words("english")
        ours = partial(our_seconds_each, rows * 10, "summarize", f"--model={name}", length)
        theirs = partial(seconds_each, rows, partial(summarize, summarizer, args.sentences))
        compare(f"`{name}`, sumy", ours, theirs)


if __name__ == "__main__":
    main()
