"""Compares `mrcsum keywords --method keybert` with Python's keybert on short texts."""

import argparse
import gzip
import json
import subprocess
from itertools import islice

from keybert import KeyBERT
from sklearn.feature_extraction.text import CountVectorizer
from worker import MINILM, RELEASE


def ours(texts: list[str], *flags: str) -> list[dict[str, float]]:
    command = [str(RELEASE / "mrcsum"), "keywords", "--method=keybert", "--format=json", *flags]
    corpus = "".join(json.dumps({"sentences": [text]}) + "\n" for text in texts)
    lines = subprocess.run(command, input=corpus.encode(), capture_output=True, check=True).stdout
    rows = (json.loads(line)["keywords"] for line in lines.splitlines())
    return [{keyword["text"]: keyword["score"] for keyword in row} for row in rows]


def report(name: str, found: list[dict[str, float]], expected: list[dict[str, float]]) -> None:
    pairs = list(zip(found, expected, strict=True))
    shared = [abs(a[word] - b[word]) for a, b in pairs for word in a if word in b]
    same = sum(a.keys() == b.keys() for a, b in pairs)
    print(
        f"{name}: the same five on {same} of {len(pairs)} texts,"
        f" {len(shared) / len(pairs):.2f} in common, scores within {max(shared):.1e}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="gzipped JSON Lines; the first 100 words of each are used")
    parser.add_argument("--texts", type=int, default=50)
    args = parser.parse_args()
    with gzip.open(args.corpus) as lines:
        articles = (json.loads(line)["text"] for line in islice(lines, args.texts))
        texts = [" ".join(article.split()[:100]) for article in articles]

    peer = KeyBERT(MINILM)
    report("each with its defaults", ours(texts), [dict(peer.extract_keywords(t)) for t in texts])
    for words in (1, 2):
        flag = f"--phrase-words={words}"
        # The same candidates: mrcsum's have one form of a stem, and no phrase the text lacks.
        candidates = [list(row) for row in ours(texts, flag, "--count=4096")]
        for diversity in (0.0, 0.5):
            expected = [
                peer.extract_keywords(
                    text,
                    vectorizer=CountVectorizer(analyzer=lambda _, own=own: own),
                    use_mmr=diversity > 0,
                    diversity=diversity,
                )
                for text, own in zip(texts, candidates, strict=True)
            ]
            found = ours(texts, flag, *[f"--diversity={diversity}"] * (diversity > 0))
            name = f"up to {words} words, diversity {diversity}"
            report(name, found, [dict(row) for row in expected])


if __name__ == "__main__":
    main()
