"""Compares `mrcsum rouge` with rouge-score on every Lead-3/reference pair of a corpus."""

import argparse
import gzip
import json
import subprocess
from pathlib import Path
from typing import Any

from rouge_score.rouge_scorer import RougeScorer

MRCSUM = Path(__file__).resolve().parents[2] / "target" / "release" / "mrcsum"
METRICS = ["rouge1", "rouge2", "rougeL", "rougeLsum"]


def mrcsum(*arguments: str, text: str = "") -> list[Any]:
    command = [str(MRCSUM), *arguments, "--format", "json"]
    output = subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="gzipped JSON Lines with summaries")
    corpus = parser.parse_args().corpus

    with gzip.open(corpus) as lines:
        references = [json.loads(line)["summary"] for line in lines]
    leads = mrcsum("summarize", corpus, "--model", "lead", "--sentences", "3")
    pairs = list(zip(references, (row["summary"] for row in leads), strict=True))
    text = "".join(json.dumps({"reference": a, "candidate": b}) + "\n" for a, b in pairs)
    for flags in ([], ["--no-stem"]):
        scorer = RougeScorer(METRICS, use_stemmer=not flags)
        gap = max(
            abs(ours[metric][part] - value)
            for pair, ours in zip(pairs, mrcsum("rouge", "-", *flags, text=text), strict=True)
            for metric, theirs in scorer.score(*pair).items()
            for part, value in zip(("precision", "recall", "f1"), theirs, strict=True)
        )
        print(f"{len(pairs)} pairs, {'not ' if flags else ''}stemmed: largest difference {gap:.1e}")


if __name__ == "__main__":
    main()
