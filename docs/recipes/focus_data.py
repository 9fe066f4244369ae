"""Makes the corpora that the focus recipes are trained and validated on, from public question sets.

    focus_data.py QUESTIONS OUTPUT

QUESTIONS has a folder for each set, with train.jsonl.gz and validation.jsonl.gz. A line is a
document: {sentences, questions: [{id, question, evidence}]}.
"""

import gzip
import json
import random
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Record = dict[str, Any]
Kind = Callable[[list[Record]], list[Record]]
Part = tuple[str, Kind, int]


def answerable(records: list[Record]) -> list[Record]:
    return [record for record in records if record["extract"]]


def unanswerable(records: list[Record]) -> list[Record]:
    return [record for record in records if not record["extract"]]


def without_evidence(records: list[Record]) -> list[Record]:
    """A text on the question's subject that does not answer it, as a search often returns."""
    cut = [
        record
        | {
            "sentences": [
                s for at, s in enumerate(record["sentences"]) if at not in record["extract"]
            ],
            "extract": [],
        }
        for record in answerable(records)
    ]
    return [record for record in cut if len(record["sentences"]) >= 2]


def mismatched(records: list[Record]) -> list[Record]:
    """A question asked of another question's text."""
    return [
        text | {"question": asked["question"], "extract": []}
        for text, asked in zip(records, records[1:], strict=False)
        if text["sentences"] != asked["sentences"]
    ]


def next_passage(records: list[Record]) -> list[Record]:
    """A question asked of the passage after its own, which is mostly of the same article."""
    return [record | {"sentences": record["next"], "extract": []} for record in records]


def far_from_evidence(records: list[Record]) -> list[Record]:
    """A long text without the parts around its evidence."""
    wide = [
        record | {"extract": [at + step for at in record["extract"] for step in range(-3, 4)]}
        for record in records
    ]
    return without_evidence(wide)


# A count above a set's size repeats its questions. Long documents cost more, so fewer are taken.
FIRST: list[Part] = [
    ("squadshifts-wiki", answerable, 2200),
    ("squadshifts-reddit", answerable, 400),
    ("squadshifts-amazon", answerable, 400),
    ("squad", answerable, 700),
    ("natural-questions", answerable, 1316),
    ("hotpotqa", answerable, 1100),
    ("qasper-excerpts", answerable, 1186),
    ("covidqa", answerable, 658),
    ("fairytaleqa", answerable, 1400),
    ("evidence-inference", answerable, 120),
    ("qmsum", answerable, 40),
    ("squad", unanswerable, 100),
    ("natural-questions", without_evidence, 500),
    ("squadshifts-wiki", without_evidence, 400),
    ("squadshifts-wiki", mismatched, 60),
    ("fairytaleqa", mismatched, 30),
]
# More of the hard sets, and more texts that do not answer.
SECOND: list[Part] = [
    ("squadshifts-wiki", answerable, 600),
    ("squadshifts-reddit", answerable, 100),
    ("squadshifts-amazon", answerable, 100),
    ("squad", answerable, 200),
    ("natural-questions", answerable, 658),
    ("hotpotqa", answerable, 737),
    ("qasper-excerpts", answerable, 1186),
    ("covidqa", answerable, 658),
    ("fairytaleqa", answerable, 1100),
    ("natural-questions", without_evidence, 150),
    ("natural-questions", mismatched, 300),
    ("squad", next_passage, 300),
    ("squadshifts-wiki", next_passage, 300),
    ("hotpotqa", far_from_evidence, 200),
    ("hotpotqa", mismatched, 80),
    ("qasper-excerpts", mismatched, 20),
    ("covidqa", mismatched, 60),
    ("fairytaleqa", mismatched, 80),
]
# These are read whole.
LAST: list[Part] = [
    ("squadshifts-wiki", answerable, 500),
    ("natural-questions", answerable, 400),
    ("hotpotqa", answerable, 500),
    ("qasper-excerpts", answerable, 500),
    ("covidqa", answerable, 200),
    ("fairytaleqa", answerable, 300),
    ("evidence-inference", answerable, 40),
    ("natural-questions", without_evidence, 60),
    ("natural-questions", mismatched, 120),
    ("squadshifts-wiki", next_passage, 250),
    ("hotpotqa", mismatched, 40),
    ("covidqa", mismatched, 12),
    ("fairytaleqa", mismatched, 20),
]
# The first sets the free length. The last, with the others, calibrates `answered`.
VALIDATION: dict[str, list[Part]] = {
    "1-covidqa": [("covidqa", answerable, 80)],
    "2-hotpotqa": [("hotpotqa", answerable, 60)],
    "3-qasper": [("qasper-excerpts", answerable, 80)],
    "4-nq": [("nq-qed", answerable, 200)],
    "5-answered": [
        ("clapnq", answerable, 75),
        ("clapnq", unanswerable, 75),
        ("squadshifts-wiki", next_passage, 30),
        ("hotpotqa", mismatched, 30),
        ("fairytaleqa", mismatched, 20),
    ],
}


def read(path: Path) -> list[Record]:
    with gzip.open(path) as lines:
        documents = [json.loads(line) for line in lines]
    return [
        {
            "id": question["id"],
            "question": question["question"],
            "sentences": document["sentences"],
            "extract": question["evidence"],
            "next": following["sentences"],
        }
        for document, following in zip(documents, documents[1:] + documents[:1], strict=True)
        for question in document["questions"]
    ]


def write(path: Path, sets: Path, split: str, parts: list[Part], seed: int = 1) -> None:
    generator = random.Random(seed)
    with path.open("w", encoding="utf-8") as output:
        for name, kind, count in parts:
            records = read(sets / name / f"{split}.jsonl.gz")
            generator.shuffle(records)
            chosen = kind(records)
            for index in range(count):
                record = chosen[index % len(chosen)].copy()
                del record["next"]
                print(json.dumps(record, ensure_ascii=False), file=output)


def main() -> None:
    sets, output = map(Path, sys.argv[1:])
    output.mkdir(parents=True, exist_ok=True)
    for stage, parts in enumerate([FIRST, SECOND, LAST], 1):
        write(output / f"train-{stage}.jsonl", sets, "train", parts, seed=stage)
    for name, parts in VALIDATION.items():
        write(output / f"validation-{name}.jsonl", sets, "validation", parts)


if __name__ == "__main__":
    main()
