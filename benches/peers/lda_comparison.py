"""Fits topics with `mrcsum topics` and with scikit-learn, and judges both by the same code."""

import argparse
import gzip
import json
import re
import subprocess
import tempfile
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from nltk.stem.porter import PorterStemmer
from safetensors.numpy import load_file
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
from worker import RELEASE, timed

STOP_WORDS = ENGLISH_STOP_WORDS | {"said", "says", "say", "just", "did", "does", "having"}
stem = cache(PorterStemmer().stem)


def read(path: str) -> list[list[str]]:
    with gzip.open(path) as lines:
        texts = (json.loads(line)["text"].lower() for line in lines)
        words = (re.findall(r"\w+(?:['’]\w+)?", text) for text in texts)
        # A stop word can have the stem of another word, as `will` has that of `willing`.
        return [
            [stem(re.sub("['’]s$", "", word)) for word in own if word not in STOP_WORDS]
            for own in words
        ]


def perplexity(topics: Any, seen: Any, unseen: Any) -> float:
    """Of every other word of a document, under the shares that the rest give its topics."""
    total = 0.0
    for first, second in zip(seen, unseen, strict=True):
        shares, rows = np.full(len(topics), 1 / len(topics)), topics[:, first.indices]
        for _ in range(50):
            shares = shares * (rows @ (first.data / (shares @ rows))) + 1 / len(topics)
            shares /= shares.sum()
        total += second.data @ np.log(shares @ topics[:, second.indices])
    return float(np.exp(-total / unseen.sum()))


def coherence(topics: Any, counts: Any) -> float:
    """The mean NPMI of the pairs among each topic's top ten words, by document."""
    present, scores = (counts > 0).astype(float).tocsc(), []
    for top in np.argsort(-topics)[:, :10]:
        joint = (present[:, top].T @ present[:, top]).toarray() / counts.shape[0] + 1e-12
        npmi = np.log(joint / np.outer(joint.diagonal(), joint.diagonal())) / -np.log(joint)
        scores.append(npmi[np.triu_indices(10, 1)].mean())
    return float(np.mean(scores))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", help="gzipped JSON Lines")
    parser.add_argument("held_out")
    parser.add_argument("--topics", type=int, default=65)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        command = [str(RELEASE / "mrcsum"), "topics", args.train, f"--output={folder}"]
        command.append(f"--topics={args.topics}")
        seconds = timed(lambda: subprocess.run(command, capture_output=True, check=True))
        stems = json.loads(Path(folder, "vocabulary.json").read_text())["stems"]
        logs = load_file(Path(folder, "topics.safetensors"))["log_word_given_topic"]
    fitted = [("mrcsum, the whole process", seconds, np.exp(logs.astype(float)).T)]

    count = CountVectorizer(analyzer=list, vocabulary=stems).transform
    train, held = count(read(args.train)), read(args.held_out)
    # mrcsum's passes and batch size. The time leaves out reading and stemming.
    peer = LatentDirichletAllocation(
        args.topics, learning_method="online", max_iter=6, batch_size=1024, n_jobs=2, random_state=0
    )
    peer.set_params(total_samples=train.shape[0])
    fitted.append(
        ("scikit-learn, the fit alone", timed(partial(peer.fit, train)), peer.components_)
    )

    halves = [count([words[start::2] for words in held]) for start in (0, 1)]
    for name, seconds, weights in fitted:
        topics = weights / weights.sum(axis=1, keepdims=True)
        judged = perplexity(topics, *halves), coherence(topics, count(held))
        print(f"{name}: {seconds:.1f} s, perplexity {judged[0]:.0f}, NPMI {judged[1]:.3f}")


if __name__ == "__main__":
    main()
